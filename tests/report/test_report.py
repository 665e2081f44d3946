"""Writing the report, without a browser."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from ebench.agents import Trial
from ebench.cli.report import report
from ebench.errors import InputError
from ebench.grading import Activity, Verdict
from ebench.grading.answers import answer_row
from ebench.report import is_current, write_report
from ebench.report.audit import audit
from ebench.report.boards import boards
from ebench.report.content import gather_ahead
from ebench.report.diffs import Differ, answers
from ebench.report.health import unanimous
from ebench.report.side_files import SideFiles
from ebench.running.outside import outside_series, record
from ebench.scoring.scores import all_scores
from ebench.store import Folder
from ebench.store.retired import retire
from tests.agents.builds import build, folder, publish  # noqa: F401
from tests.store.outcomes import store

# ruff: noqa: F811


@pytest.fixture(autouse=True)
def no_charts(monkeypatch):
    """They take seconds to draw. The browser's tests have them."""
    monkeypatch.setattr("ebench.report.content.charts", lambda *_: [])


def shards(folder):
    return {file.name: file.stat().st_ino for file in folder.root.glob("report-files/*.js")}


def ranks(board):
    return [(row.model, row.rank) for row in board.models]


def test_only_complete_scores_of_models_on_the_same_tasks_are_ranked(folder, build, starter):
    store(folder, build, ["P"] * 3, model="acme/old")
    newer = publish(folder, starter, 3, "rows-2")
    words = {"good": "PPF", "equal": "FPP", "poor": "PFF", "short": "P", "broken": "PPN"}
    for name, letters in words.items():
        store(folder, newer, list(letters), model=name)
    store(folder, newer, ["P"] * 3, model="baseline/reference")
    current, other = boards(all_scores(folder), {})
    assert ranks(current) == [("equal", 1), ("good", 1), ("poor", 3), ("short", None), ("broken", None)]
    assert [(row.model, row.rank) for row in current.baselines] == [("baseline/reference", None)]
    assert (ranks(other), other.current) == ([("acme/old", 1)], False)


def test_the_report_uses_what_was_gathered_ahead(folder, build):
    series = store(folder, build, ["PF", "FF"])
    gather_ahead(series, build, *all_scores(folder))
    ahead = {file: file.stat().st_ino for file in folder.root.glob("report-files/*.js*")}
    write_report(folder)
    assert ahead == {file: file.stat().st_ino for file in folder.root.glob("report-files/*.js*")} != {}


def test_a_board_shows_each_agents_last_night(folder, build):
    nights = {"b": datetime(2025, 1, 1, tzinfo=UTC), "a": datetime(2025, 1, 2, tzinfo=UTC)}
    for label in nights:
        store(folder, build, ["P"], label=label)
    (board,) = boards(all_scores(folder), nights)
    assert [[row.label for row in rows] for rows in (board.models, board.earlier)] == [["a"], ["b"]]


def test_baselines_have_no_say_in_which_tasks_every_model_fails(folder, build):
    store(folder, build, ["P", "F", "F"], model="baseline/careless")
    assert unanimous(all_scores(folder)) is None
    store(folder, build, ["FF", "PP", "FF"])
    store(folder, build, ["FN", "PP", "FP"], model="acme/small")
    assert unanimous(all_scores(folder)) == {
        "failed": [{"task": build.tasks[0].id, "agents": 2, "trials": 3}],
        "passed": [{"task": build.tasks[1].id, "agents": 2, "trials": 4}],
    }


def test_it_is_current_until_what_it_shows_or_one_of_its_files_changes(folder, build):
    outside = outside_series(folder, build, "mine", "tools")
    for change in [
        lambda: None,
        lambda: store(folder, build, ["PF", "FF"]),
        lambda: record(outside, Trial(build.tasks[0].id, 1, "finished")),
        lambda: retire(folder, "starter", build.tasks[1].id, "unclear"),
        (folder.root / "scores.csv").unlink,
        lambda: next(folder.root.glob("report-files/*.js")).unlink(),
    ]:
        change()
        assert not is_current(folder)
        written = write_report(folder).stat().st_ino
        assert is_current(folder)
        assert write_report(folder).stat().st_ino == written
    assert [(row.evaluated, row.listed, row.unreadable) for row in audit(folder)] == [
        (2, 2, 0),
        (1, 1, 0),
    ]
    assert "mine" in (folder.root / "scores.csv").read_text()


def test_an_unchanged_score_has_its_trials_neither_read_nor_written_again(folder, build):
    series = store(folder, build, ["PF", "FF"])
    series.gather()
    write_report(folder)
    before = shards(folder)
    next(series.path.glob("part-*.parquet")).write_text("unreadable")
    store(folder, build, ["P"], model="acme/small")
    write_report(folder)
    assert before.items() < shards(folder).items()


def test_a_new_trial_changes_one_shard_and_the_old_one_is_swept(folder):
    details = [(f"{number:012x}", str(number)) for number in range(600)]
    side_files = SideFiles(folder)
    before = dict(side_files.write_shards(details))
    after = dict(side_files.write_shards([("new", "0"), *details]))
    assert len(before) > 3
    assert len(after.keys() - before.keys()) == 1
    side_files.sweep(after)
    assert set(shards(folder)) == {f"{name}.js" for name in after}


def test_keys_get_names_even_of_rows_that_the_trial_created(build):
    task = build.tasks[1]
    made = task.near_misses[0].changes
    diff = Differ(build.environment).diff(
        task.changes, made, task.grade(build.environment, Activity(tuple(made)))
    )
    sides = [[fault[side] for fault in diff["faults"] if side in fault] for side in ("expected", "actual")]
    wanted, got = ({cell["column"]: cell["value"] for cell in view["cells"]} for (view,) in sides)
    assert wanted["shelf_id"][1] == got["shelf_id"][1] == "Pile 1"
    assert wanted["book_id"] != got["book_id"]
    assert got["book_id"][1] == build.environment.label("books", json.loads(got["book_id"][0]))
    assert len(diff["expected"]) == len(diff["actual"]) == len(task.changes) - 1


def test_a_wrong_answer_is_shown_with_its_exact_values_and_not_as_a_change(build):
    assert answers([2**60 + 1], "é") == {"expected": [str(2**60 + 1)], "given": ["é"], "right": False}
    verdict = Verdict(False, answer_row([2**60 + 1]), answer_row("é"))
    assert Differ(build.environment).diff([], [], verdict) == {"faults": [], "expected": [], "actual": []}


def test_the_command_names_the_file_or_the_cause(folder, build, tmp_path, capsys):
    report(folder.root)
    assert str(folder.root / "report.html") in capsys.readouterr().out
    with pytest.raises(InputError, match="not an output folder"):
        report(tmp_path / "typo")
    with pytest.raises(InputError, match="holds no build"):
        report(tmp_path)
    (folder.root / "report.html").unlink()
    (folder.root / "report.html").mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        report(folder.root)


def test_asking_whether_it_is_current_imports_nothing_heavy(folder, build):
    write_report(folder)
    script = (
        "import sys, ebench.report, ebench.store\n"
        "print(ebench.report.is_current(ebench.store.Folder(sys.argv[1])), *sys.modules)"
    )
    current, *modules = subprocess.check_output(
        [sys.executable, "-c", script, folder.root], text=True
    ).split()
    assert current == "True"
    assert not {"pandas", "altair", "dagster", "jinja2", "pyarrow"} & set(modules)


@pytest.mark.slow
def test_the_asset_fails_its_check_if_a_scores_trials_are_gone(folder, build, tmp_path):
    import dagster as dg

    from ebench.assets.report import report as asset
    from ebench.resources.store import Store

    def run(folder):
        resources = {"store": Store(root=str(folder.root))}
        return dg.materialize([asset], resources=resources, raise_on_error=False)

    assert run(Folder(tmp_path / "empty")).success
    store(folder, build, ["PF"])
    (written,) = run(folder).asset_materializations_for_node("report")
    assert written.metadata["path"].value == str(folder.root / "report.html")
    assert run(folder).success
    series = store(folder, build, ["PF"], model="acme/lost")
    next(series.path.glob("new/*.json")).unlink()
    result = run(folder)
    assert not result.success
    assert "acme/lost" in result.get_asset_check_evaluations()[0].description
