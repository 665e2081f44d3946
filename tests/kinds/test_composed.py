from dataclasses import replace

import pytest

from ebench.tasks import compose
from ebench.tasks.composer.sizing import decisions_for
from ebench.tasks.composer.wording import echoes, fluent_conjunction, for_one
from ebench.tasks.gates.stream import Gates
from ebench.tasks.levels import TOP_LEVEL, decisions_at
from tests.kinds.conftest import proved


def played(environment, task, calls):
    episode = task.episode(environment)
    for call in calls:
        episode.call(call.tool, call.arguments)
    return episode.grade().passed


def test_each_count_of_decisions_belongs_to_one_level():
    levels = range(1, TOP_LEVEL + 1)
    assert [count for level in levels for count in decisions_for(level)] == list(range(1, 769))
    assert all(decisions_at(level) in decisions_for(level) for level in levels)


@pytest.mark.parametrize("kind", ["change", "question"])
@pytest.mark.parametrize("level", [1, 2, 3, 4, 5])
def test_derived_parts_alone_give_each_of_the_first_levels(whole, kind, level):
    starter = whole("starter")
    for task in proved(starter, kind, level):
        assert (task.kind, task.level) == (kind, level)
        assert "true_to_kind" in task.checks
        assert played(starter, task, task.reference)
        assert not played(starter, task, ())


@pytest.mark.parametrize("kind", ["change", "question"])
def test_level_one_is_one_short_sentence_about_one_named_record(whole, kind):
    for task in proved(whole("music"), kind, 1, 4):
        assert [call.writes for call in task.reference].count(True) == 1
        assert len(task.reference) <= 3
        assert '"' in task.instruction
        assert len(task.instruction.split()) <= 20


@pytest.mark.parametrize("kind", ["change", "question"])
@pytest.mark.parametrize("claimed", [3, 5])
def test_a_task_of_another_size_is_rejected(whole, kind, claimed):
    task = proved(whole("starter"), kind, 4)[0]
    assert Gates(whole("starter")).judge(replace(task, level=claimed)).failed_gate == "true_to_kind"


def test_only_level_one_may_name_all_that_it_changes(whole):
    task = next(task for task in proved(whole("starter"), "change", 1) if task.instruction.count('"') == 4)
    assert Gates(whole("starter")).judge(replace(task, level=2)).reason == "the instruction lists its targets"


def test_without_a_level_a_task_meets_only_the_seven_gates(starter):
    assert "true_to_kind" not in Gates(starter).judge(next(compose(starter, seed=0))).gates


def test_a_later_job_goes_by_what_the_earlier_ones_changed(whole):
    starter = whole("starter")
    misses = [
        (task, miss)
        for task in proved(starter, "change", 7, 3)
        for miss in task.near_misses
        if miss.name == "went by how things stood before the earlier jobs"
    ]
    assert misses
    for task, miss in misses:
        assert "\n\n2. " in task.instruction
        assert played(starter, task, task.reference)
        assert not played(starter, task, miss.writes)
        episode = task.episode(starter, "code")
        assert episode.call("exec_code", {"code": task.solution}).ok
        assert episode.grade().passed


@pytest.mark.parametrize(
    ("phrase", "said"),
    [
        ("send {item} to each of {rows}", "send {item} to {rows}"),
        ("give {rows} {stars} stars each", "give {rows} {stars} stars"),
        ("clear my ratings for {rows}", "clear my rating for {rows}"),
        ("turn off notifications for {rows}", "turn off notifications for {rows}"),
        ("make sure none of {rows} is pinned", None),
    ],
)
def test_an_action_on_one_row_is_said_in_the_singular(phrase, said):
    assert for_one(phrase, "rows") == said


def test_clauses_are_joined_as_a_person_would():
    clauses = ["who are active", "who aren't me", "who were hired before May"]
    assert fluent_conjunction(clauses) == "other than me who are active and were hired before May"
    assert echoes("whom I blocked before May", ["whom I blocked for spam"])
    assert not echoes("who have starred me", ["who have a bond with me"])
