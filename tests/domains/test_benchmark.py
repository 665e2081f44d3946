"""The default build is held to the figures that the docs give."""

from statistics import mean

import pytest

import ebench
from benchmarks.domains import PAGE, PAPER, figures, table
from ebench.tasks import CAPABILITIES
from tests.cli.test_commands import command

pytestmark = pytest.mark.slow
ROW_CHANGES = {"moba": 9, "music": 16, "meeting": 40}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The output folder for each seed."""
    folders = {seed: tmp_path_factory.mktemp("benchmark") for seed in (0, 1)}
    for seed, out in folders.items():
        code, printed = command("build", "--out", str(out), *(["--seed", str(seed)] if seed else []))
        assert code == 0, printed
    return folders


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", PAPER)
def test_a_domain_is_as_large_and_as_varied_as_promised(built, name, seed):
    found = figures(ebench.load(built[seed], name))
    least = PAPER[name] | {
        "tasks": 120,
        "mean row changes": ROW_CHANGES[name],
        "shapes": 60,
        "acting users": 30,
        "tasks with several actions or a branch": 30,
        **{f"tasks that {op}": 15 for op in ("insert", "update", "delete")},
        **{f"`{tag}`": 20 for tag in CAPABILITIES},
    }
    assert {row: found[row] for row in least if found[row] < least[row]} == {}
    assert found["most tasks of one shape"] <= 4


@pytest.mark.parametrize("seed", [0, 1])
def test_a_task_takes_forty_calls_on_average(built, seed):
    assert mean(len(task.reference) for name in PAPER for task in ebench.load(built[seed], name).tasks) >= 40


@pytest.mark.parametrize("name", PAPER)
def test_another_seed_shares_no_task(built, name):
    first, second = ({task.id for task in ebench.load(out, name).tasks} for out in built.values())
    assert not first & second


@pytest.mark.parametrize("seed", [0, 1])
def test_a_task_that_books_a_room_says_that_it_must_be_free_and_large_enough(built, seed):
    tasks = ebench.load(built[seed], "meeting").tasks
    booking = [task for task in tasks if any(call.tool == "book_room" for call in task.reference)]
    assert len(booking) >= 20
    for task in booking:
        about_rooms = task.instruction.split("the rooms in the", 1)[1]
        assert "can seat" in about_rooms and "free for" in about_rooms


def test_the_docs_show_the_default_build(built):
    assert table(built[0]) in PAGE.read_text(encoding="utf-8"), "Run benchmarks/domains.py."


def test_one_domain_yields_a_thousand_tasks(tmp_path):
    code, printed = command("build", "--domain", "music", "--tasks", "1000", "--out", str(tmp_path))
    assert code == 0, printed
    assert len({task.id for task in ebench.load(tmp_path, "music").tasks}) == 1000


def test_moba_builds_at_ten_times_its_rows_and_meeting_says_that_it_does_not_grow(tmp_path):
    flags = [
        "--domain",
        "moba",
        "--domain",
        "meeting",
        "--tasks",
        "2",
        "--scale",
        "10",
        "--out",
        str(tmp_path),
    ]
    code, printed = command("build", *flags)
    assert code == 0 and "meeting: the scale has no effect" in printed and "moba: the scale" not in printed
    assert figures(ebench.load(tmp_path, "moba"))["rows"] > 250_000
