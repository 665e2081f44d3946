"""Where criteria and events meet the order, the defaults and the other writes of a play."""

import json
from datetime import date

import pytest

from ebench.store.activities import activity_columns, activity_of
from tests.scenarios.conftest import judgements, with_tasks

ATTIC = "sql(\"SELECT id FROM shelves WHERE name = 'Attic'\")[0]['id']"
FOUND = "[s for s in pages(list_my_shelves) if s['name'] == 'Attic'][0]['id']"


def new_shelf(name):
    return f"INSERT INTO shelves VALUES (new_key('shelves'), :me, '{name}', 0, :now)"


@pytest.fixture
def judged(starter, tmp_path):
    """A task that makes Hall and renames Attic to Loft, with further keys."""

    def judged(**keys):
        work = "create_shelf(name='Hall', is_public=True)\nupdate_shelf(id={}, name='Loft')"
        task = {
            "instruction": "Make a public shelf Hall, and rename Attic to Loft.",
            "actor": {"sql": "SELECT id FROM readers ORDER BY name LIMIT 1"},
            "setup": new_shelf("Attic"),
            "oracle": work.format(ATTIC),
            "witness": work.format(FOUND),
        }
        world = with_tasks(starter, tmp_path, f"tasks: {json.dumps({'it': task | keys})}")
        return world, judgements(world)["it"]

    return judged


def played(world, task, *calls):
    episode = task.episode(world)
    for tool, arguments in calls:
        episode.call(
            tool, {"id": task.scenario.setup[0].after["id"], **arguments} if "update" in tool else arguments
        )
    return episode


HALL, LOFT = ("create_shelf", {"name": "Hall", "is_public": True}), ("update_shelf", {"name": "Loft"})


def test_an_update_that_the_oracle_makes_is_needed_though_its_column_is_allowed(judged):
    world, judgement = judged(allowed={"table": "shelves", "columns": ["name", "is_public"]})
    plays = [[LOFT, ("update_shelf", {"is_public": True})], [], [("update_shelf", {"name": "Junk"})]]
    assert [played(world, judgement.task, HALL, *each).grade().passed for each in plays] == [
        True,
        False,
        False,
    ]


def test_an_events_keys_do_not_depend_on_which_came_first(judged):
    events = [
        {"sql": new_shelf("Spam"), "before": "create_shelf"},
        {"sql": new_shelf("Keep"), "before": "update_shelf"},
    ]
    world, judgement = judged(events=events)
    one, other = (
        played(world, judgement.task, *calls).activity().events for calls in ([HALL, LOFT], [LOFT, HALL])
    )
    assert len(one) == 2 and one == other[::-1]


def test_a_task_whose_verdict_would_depend_on_when_its_event_comes_is_rejected(judged):
    event = {"sql": "UPDATE shelves SET name = name || '!' WHERE name = 'Loft'", "before": "create_shelf"}
    assert "create_shelf, which sets off an event, comes last" in judged(events=event)[1].reason


def test_an_argument_that_is_left_out_is_forbidden_as_its_default(judged):
    world, judgement = judged(forbidden={"tool": "create_shelf", "where": {"is_public": False}})
    assert played(world, judgement.task, HALL, LOFT).grade().passed
    assert (
        played(world, judgement.task, ("create_shelf", {"name": "Hall"})).grade().diagnosis
        == "forbidden call"
    )


def test_an_object_as_an_argument_is_graded_alike_live_and_stored(judged):
    world, judgement = judged(forbidden={"tool": "create_shelf", "where": {"name": "2025-06-15"}})
    episode = played(world, judgement.task, ("create_shelf", {"name": date(2025, 6, 15)}), HALL, LOFT)
    stored = judgement.task.grade(world, activity_of(activity_columns(episode.activity())))
    assert episode.grade().diagnosis == stored.diagnosis == "forbidden call"
