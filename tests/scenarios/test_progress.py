"""The dense reward under each criterion that a written task can have."""

from dataclasses import replace

import pytest

from ebench.environment import Journal
from ebench.grading import Activity, Best, Goal, Told
from tests.scenarios.plays import plays


def reward(world, task, moves):
    with task.episode(world) as episode:
        for move in moves:
            episode.say(move) if isinstance(move, str) else episode.call(*move)
        return episode.grade().progress


def test_idling_earns_nothing_and_only_a_pass_everything(world, tasks):
    assert {task.grade(world, Activity()).progress for task in tasks.values()} == {0}
    for task, moves, diagnosis in plays(world, tasks):
        earned = reward(world, task, moves)
        assert earned == 1 if diagnosis is None else 0 <= earned <= 0.9
        if diagnosis in ("forbidden call", "wrong rule", "wrongly declined", "wrongly told"):
            assert earned == 0


def test_each_told_value_earns_its_share(world, tasks):
    assert reward(world, tasks["told"], ["Attic is the newest."]) == pytest.approx(0.45)


def test_a_feasible_plan_earns_less_the_further_it_is_from_the_best(world, tasks):
    task = tasks["goal"]
    [attic] = (change.after["id"] for change in task.scenario.setup)
    books = world.query(Journal(None), "SELECT id FROM books ORDER BY genre != 'science', id")
    adds = [("add_book_to_shelf", {"shelf_id": attic, "book_id": book["id"]}) for book in books]
    assert [reward(world, task, adds[:count]) for count in (2, 3, 4, len(adds))] == pytest.approx(
        [1, 0.45, 0, 0]
    )
    assert reward(world, task, adds[-2:]) == 0  # as few as the best, and none of them science

    goal = task.criteria.goal
    most = replace(
        task, criteria=replace(task.criteria, goal=replace(goal, best=Best(goal.best.sql, True, 5)))
    )
    two, three, four, five = (reward(world, most, adds[:count]) for count in (2, 3, 4, 5))
    assert 0.5 < two < three < four < 0.9 < five == 1


def test_a_best_value_that_idling_reaches_earns_nothing(world, tasks):
    criteria = tasks["goal"].criteria
    goal = Goal({}, replace(criteria.goal.best, value=0))
    task = replace(tasks["goal"], criteria=replace(criteria, goal=goal, told=Told(values=("Attic",))))
    assert reward(world, task, []) == 0


def test_an_update_of_several_cells_earns_for_each_unless_one_is_wrong(world, tasks):
    task = tasks["setup"]
    [change] = task.criteria.changes
    both = replace(change, after=change.after | {"name": "Garret"})
    task = replace(task, criteria=replace(task.criteria, changes=(both,)))
    publish, rename, misname = (
        ("update_shelf", {"id": change.row["id"], **cells})
        for cells in ({"is_public": True}, {"name": "Garret"}, {"name": "Loft"})
    )
    earned = [reward(world, task, moves) for moves in ([publish], [publish, rename], [publish, misname])]
    assert earned == pytest.approx([0.45, 1, 0])
