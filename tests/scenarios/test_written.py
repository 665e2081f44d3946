"""What `check` refuses of a scenario and criteria, and what a task's id covers."""

from dataclasses import replace

import pytest

import ebench
from ebench.environment import Episode, Event, Scenario
from ebench.grading import Allowed, Criteria, Goal
from tests.cli.test_commands import command
from tests.scenarios.conftest import STARTER, TASKS, judgements, with_tasks


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ("declined: public", "declined: pubic", "declined.declined", 'Did you mean "public"'),
        ("    rules: *rules\n", "", "requests", 'needs the key "rules"'),
        ("[delete_shelf,", "[delete_shelves,", "forbidden.forbidden.0", 'Did you mean "delete_shelf"'),
        ("where: {name: Loft}", "where: {nam: Loft}", "forbidden.forbidden.1.where", 'Did you mean "name"'),
        ("{is_public: false}", "{is_public: maybe}", "allowed.allowed.1.where.is_public", "true or false"),
        ("events: INSERT INTO shelves", "events: INSERT INTO shelfs", "events.events.0.sql", "no such table"),
        ("    tools: submit_answer\n", "", "tools.oracle", "lists it under `tools`"),
        ("    declined: public\n", "", "declined", 'needs the key "oracle"'),
        (":me, 'Attic', 1, :now", "'nobody', 'Attic', 1, :now", "declined.setup", "There is no reader"),
        (
            'witness: create_shelf(name="Hall", is_public=True)',
            'witness: create_shelf(name="Hall")',
            "changes",
            "another diff",
        ),
        ('oracle: create_shelf(name="Hall", is_public=True)', "oracle: pass", "changes", "changes nothing"),
        ("HAVING count(*) < 2", "HAVING count(*) < 0", "goal", "doing nothing passes"),
        (
            "HAVING count(*) < 2",
            "HAVING count(*) < 3",
            "goal",
            'itself fails: It breaks the constraint "enough science" (books: 2)',
        ),
        ("[delete_shelf,", "[update_shelf,", "forbidden", "It called update_shelf"),
        ('      ask_user(question="What shall I call it?")\n', "", "replies", "never calls ask_user"),
        ("told: [Attic, 2]", "told: [Attic, 3]", "told", "does not give 3"),
        ("declined: public", "declined: public\n    told: Narnia", "declined", "neither stated nor shown"),
        (
            "    oracle: create_shelf(name=name)",
            "    events: {sql: UPDATE books SET pages = 7 WHERE genre = 'science', before: rate_book}\n    oracle: create_shelf(name=name)",
            "replies",
            "never sets off an event",
        ),
    ],
)
def test_check_refuses_a_task_that_no_build_would_accept(tmp_path, old, new, place, cause):
    assert old in TASKS
    (tmp_path / "shop.yaml").write_text(f"{STARTER}\n{TASKS.replace(old, new)}", encoding="utf-8")
    code, printed = command("check", str(tmp_path / "shop.yaml"))
    printed = " ".join(printed.split())
    assert code != 0 and f" tasks.{place} " in printed and cause in printed, printed


def test_an_id_covers_the_request_the_scenario_and_the_criteria_and_no_source(starter, tasks, tmp_path):
    def changed(*edits):
        text = TASKS
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        judged = judgements(with_tasks(starter, tmp_path, text))
        return {name for name, task in tasks.items() if judged[name].task.id != task.id}

    source = [
        ("for book in", "for row in"),
        ('book["id"]', 'row["id"]'),
        ("{name: Porch}", "{title: Porch}"),
        ("name=name", "name=title"),
    ]
    assert changed(*source, ("'Attic', 0,", "'Att' || 'ic', 0,")) == set()
    assert changed(
        ("How many shelves do I have", "How many shelves have I"),
        ("Call it Porch", "Name it Porch"),
        ("not_told: Loft", "not_told: Cellar"),
        ("[delete_shelf,", "[rate_book,"),
        ('name="Hall", is_public=True', 'name="Hall"'),
        ("'Attic', 1, :now", "'Attic', 1, '2025-06-01 08:00:00'"),
    ) == {"tools", "replies", "told", "forbidden", "changes", "declined"}


def test_where_the_agent_and_an_event_write_one_row_each_keeps_its_own_columns(world, tasks):
    task = tasks["setup"]
    [attic] = [change.after["id"] for change in task.scenario.setup]
    event = Event(("UPDATE shelves SET name = 'Garret' WHERE name = 'Attic'",), before=("create_shelf",))
    episode = Episode(world, task.actor, scenario=Scenario(task.scenario.setup, (event,)))
    episode.call("update_shelf", {"id": attic, "is_public": True})
    assert episode.still_to_come == (event,)
    assert not episode.call("create_shelf", {"name": "Garret"}).ok
    [change] = episode.changes()
    assert [(row["name"], row["is_public"]) for row in (change.before, change.after)] == [
        ("Garret", 0),
        ("Garret", 1),
    ]
    episode.call("update_shelf", {"id": attic, "is_public": False})
    assert episode.changes() == ()
    assert [(each.after["name"], each.after["is_public"]) for each in episode.activity().events] == [
        ("Garret", 0)
    ]


def test_a_goal_that_cannot_run_on_what_the_agent_wrote_fails_the_trial(world, tasks):
    goal = Goal({"readable": "SELECT 1 FROM shelves WHERE json(CASE name WHEN 'Loft' THEN name END) = 1"})
    episode = replace(tasks["changes"], criteria=Criteria(goal=goal, allowed=(Allowed("shelves"),))).episode(
        world
    )
    assert episode.grade().passed
    episode.call("create_shelf", {"name": "Loft"})
    assert "malformed JSON" in episode.grade().breaches[0].detail


def test_a_setup_is_private_to_its_episode(world, tasks):
    with_attic, without = (tasks[name].episode(world) for name in ("setup", "changes"))
    for _ in range(2):
        assert "Attic" in with_attic.call("list_my_shelves").text
        assert "Attic" not in without.call("list_my_shelves").text


@pytest.mark.slow
def test_they_build_and_the_baselines_score_as_they_should(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.yaml").write_text(f"{STARTER}\n{TASKS}", encoding="utf-8")
    code, printed = command("run", "--domain", "shop.yaml", "--tasks", "11", "--trials", "1")
    assert code == 0, printed
    avg = ebench.scores().set_index("model").avg
    assert (avg["baseline/reference"], avg["baseline/idle"]) == (1, 0)
    [refusal] = [task for task in ebench.load("ebench-out", "shop").tasks if task.shape == "declined"]
    assert "the request under the rule public" in command("tasks", refusal.id)[1]
