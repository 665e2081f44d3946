"""What `ebench tasks`, `ebench trial` and the report say of a scenario."""

from dataclasses import replace

import pytest

import ebench
from ebench.environment.scenario import Event, Scenario
from ebench.grading import Change, Criteria, Told
from ebench.tasks.describing import described, differences, in_brief
from tests.agents.builds import publish_tasks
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


async def test_a_stored_trial_is_graded_on_the_lists_in_its_closing_message(folder, world, tasks):
    task = replace(tasks["told"], criteria=Criteria(told=Told(lists={"Kept": ("Attic",), "": ("Loft",)})))
    await as_function(folder, publish_tasks(folder, world, [task]), task, ["Kept: Attic"], None)
    assert ebench.trials(folder.root).outcome.tolist() == ["passed"]
    assert described(task)["To tell"] == ["Kept: Attic", "in no list: Loft"]


def test_an_event_is_told_in_its_own_words_with_the_value_that_it_waits_for(tasks):
    event = Event(("DELETE FROM shelves",), values={"shelf": "sh_1"}, takes="shelf", words="Noor took it")
    task = replace(tasks["events"], scenario=Scenario(events=(event,)))
    assert described(task)["Events"] == ['before the first write with "sh_1": Noor took it']
