import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from ebench.building.draws import Draws
from ebench.building.mix import Share
from ebench.compute.mapping import HERE
from ebench.environment.journal import journal_after
from ebench.sandbox.subset import for_monty
from ebench.tasks import compose
from ebench.tasks.composer.sizing import decisions_for
from ebench.tasks.composer.stream import Composer
from ebench.tasks.composer.wording import echoes, fluent_conjunction, for_one
from ebench.tasks.context import context_tokens
from ebench.tasks.execution import execute
from ebench.tasks.gates.evidence import Evidence
from ebench.tasks.gates.stream import Gates
from ebench.tasks.levels import TOP_LEVEL, context_size, decisions_at
from tests.conftest import filled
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


@pytest.mark.slow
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


def test_a_slip_that_starts_at_its_own_job_ends_as_one_that_does_every_job(whole):
    starter = whole("starter")
    for task in proved(starter, "change", 7, 3):
        evidence = Evidence(starter, task)
        for switch in (switch for switch in task.switches if switch.program == "oracle"):
            quick, whole_run = evidence.slipped(switch), execute(starter, task, "oracle", switch.name)
            assert (quick.changes, quick.calls) == (whole_run.changes, whole_run.calls)
            assert quick.activity.log == whole_run.activity.log


def test_the_quick_test_of_a_slip_agrees_with_the_grader(whole):
    starter = whole("starter")
    for task in proved(starter, "change", 7, 3):
        evidence = Evidence(starter, task)
        runs = [evidence.witness, *map(evidence.slipped, task.switches)]
        accepted = [evidence.accepts(run) for run in runs]
        assert accepted == [evidence.verdict(run).passed for run in runs]
        assert set(accepted) == {True, False}


def test_a_later_job_is_drawn_on_the_rows_that_the_earlier_ones_left(whole):
    starter = whole("starter")
    task = proved(starter, "change", 7, 3)[0]
    composition, changes = Composer(starter).composition(Random(0), task.actor), task.criteria.changes
    sql, found = f"SELECT *, :me FROM {changes[0].table}", []
    for done in ((), changes[:1], ()):
        journal = journal_after(starter.domain, task.actor, done)
        composition = composition.after(journal)
        found.append(composition.query("rows", sql, {}))
        assert found[-1] == composition.query("rows", sql, {}) == starter.query(journal, sql)
    assert found[0] == found[2] != found[1]


def test_the_programs_of_several_jobs_need_no_python_sandbox(whole):
    for task in proved(whole("starter"), "change", 7, 3):
        assert for_monty(task.oracle, ())
        assert for_monty(task.witness, ())


def test_a_large_question_asks_for_the_sum_of_its_counts(whole):
    starter = whole("starter")
    for task in proved(starter, "question", 8):
        opening, *counts = task.instruction.split("\n\n")
        assert f" {len(counts)} " in opening
        assert [count.split()[0] for count in counts] == [f"{place}." for place in range(1, len(counts) + 1)]
        assert task.witness.splitlines()[-1].count("len(") == len(counts) > 1
        assert played(starter, task, task.reference)
        assert task.near_misses
        assert not any(played(starter, task, miss.writes) for miss in task.near_misses)


@pytest.mark.slow
def test_data_that_are_too_small_for_a_level_are_given_up_after_a_few_draws(tmp_path):
    office = filled(Path(__file__).parents[1] / "tasks" / "office.yaml", tmp_path)
    draws, share = Draws(office, 0, lambda: HERE), Share("question", TOP_LEVEL)
    assert draws.take({share: 100}) == []
    assert draws.places.draws == {str(share): 12}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["change", "question"])
@pytest.mark.parametrize("domain", ["moba", "music"])
def test_the_top_level_can_be_built(whole, domain, kind):
    [task] = proved(whole(domain), kind, TOP_LEVEL, 1)
    assert played(whole(domain), task, task.reference)


def test_the_context_holds_all_that_a_model_is_sent_and_sends(whole):
    starter = whole("starter")
    task = proved(starter, "change", 5)[0]
    episode = task.episode(starter)
    texts = [json.dumps(each, separators=(",", ":")) for each in (episode.messages, episode.tools)]
    for call in task.reference:
        texts += [call.tool, json.dumps(call.arguments), episode.call(call.tool, call.arguments).text]
    tokens = context_tokens(task, execute(starter, task, "witness"))
    assert 0 < tokens - sum(map(len, texts)) / 3 < 15 * len(task.reference)


@pytest.mark.parametrize("part", ["instruction", "guidance"])
def test_a_task_whose_prompt_outgrows_its_level_is_rejected(whole, part):
    task, words = proved(whole("starter"), "change", 2)[0], "Do. " * context_size(2)
    if part == "instruction":
        task = replace(task, instruction=f"{task.instruction} {words}")
    else:
        task = replace(task, scenario=replace(task.scenario, guidance=words))
    judgement = Gates(whole("starter")).judge(task)
    assert judgement.failed_gate == "fair"
    assert judgement.reason.endswith("too many for the context of 64,000 at level 2")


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
