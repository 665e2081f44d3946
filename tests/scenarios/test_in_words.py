"""What `ebench tasks`, `ebench trial` and the report say of a scenario."""

from dataclasses import replace

import pytest

import ebench
from ebench.grading import Change
from ebench.tasks.describing import differences, in_brief
from tests.cli.test_commands import command
from tests.scenarios.test_every_way_in import as_function, build, folder, over_mcp

__all__ = ["build", "folder"]
pytestmark = pytest.mark.anyio
ASKED = 'It said "What name?", and the user replied "Call it Porch."'


@pytest.mark.parametrize(
    ("way", "name", "moves", "words"),
    [
        (as_function, "replies", ["What name?"], ASKED),
        (over_mcp, "replies", ["What name?"], ASKED),
        (as_function, "replies", [("ask_user", {"question": "What name?"})], ASKED),
        (as_function, "events", [("create_shelf", {"name": "Loft"})], "Others' changes insert shelves"),
        (as_function, "events", [], "no event took place"),
        (as_function, "declined", [], "Rules at issue public: A public shelf may not be deleted"),
        (as_function, "declined", [("decline", {"rule": "last"})], "last: A reader's last shelf may"),
        (as_function, "goal", [], 'It breaks the constraint "enough science" (books: 0).'),
    ],
)
async def test_a_trial_says_how_its_scenario_played_out(way, name, moves, words, folder, build, tasks):
    await way(folder, build, tasks[name], moves, None)
    [trial] = ebench.trials(folder.root).id
    printed = command("trial", trial, "--out", str(folder.root))[1]
    assert words in " ".join(printed.partition("Actual changes")[2].split())


def test_many_planted_rows_are_shown_in_brief():
    rows = [
        Change(table, "insert", None, {"n": n}) for table in "ab" for n in range(9 if table == "a" else 1)
    ]
    assert in_brief(rows)[3:] == ['insert a {"n": 3}', "and 5 more", 'insert b {"n": 0}']


def test_partners_are_shown_by_what_differs(tasks):
    task = tasks["requests"]
    partner = replace(task, scenario=replace(task.scenario, setup=task.scenario.setup[:1], replies=("No.",)))
    here, there = differences(task, partner)
    assert here.startswith("only here: insert shelves") and "Loft" in here
    assert there == 'only there: the reply "No."'
