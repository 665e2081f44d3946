import shutil

import pytest

from ebench.errors import InputError
from ebench.harnesses.choosing import released, stored, streamed
from ebench.store.retired import retire
from tests.agents.builds import build, folder, publish
from tests.conftest import DOMAINS, filled

__all__ = ["build", "folder"]


@pytest.mark.parametrize(("kind", "count", "given"), [("change", 3, 3), ("ask", 2, 2), ("ask", 3, 4)])
def test_a_count_splits_no_pair(kind, count, given):
    tasks = list(streamed("starter", kind, 1, 0, "train", count))
    assert len(tasks) == given and {task.pair for task in tasks} <= {None, *(task.id for task in tasks)}


@pytest.mark.parametrize("count", [0, -1, 2.5, "many", True])
def test_a_bad_count_is_named(count):
    with pytest.raises(InputError, match="count must be a whole number"):
        next(streamed("starter", "change", 1, 0, "train", count))


def test_a_retired_task_is_left_out(folder, build):
    retire(folder, "starter", build.tasks[0].id, "unfair")
    assert stored(str(folder.root), "starter", None) == list(build.tasks[1:])


def test_real_rows_need_leave(folder, starter, tmp_path):
    shutil.copyfile(starter.path, tmp_path / "rows.sqlite")
    (source := tmp_path / "shop.yaml").write_text(
        "data: rows.sqlite\n" + (DOMAINS / "starter.yaml").read_text()
    )
    publish(folder, filled(source, tmp_path), 1)
    for tasks in (
        stored(str(folder.root), "starter", None),
        [*streamed(str(source), "change", 1, 0, "train", 1)],
    ):
        with pytest.raises(InputError, match="allow_real_data"):
            next(released(tasks, allow_real_data=False))
        assert list(released(tasks, allow_real_data=True)) == tasks
