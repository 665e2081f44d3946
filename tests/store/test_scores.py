import math

import pytest

from ebench.agents import Agent, Trial
from ebench.grading import GRADER_VERSION, Activity
from ebench.models.usage import Usage
from ebench.scoring import scores as scores_module
from ebench.scoring.frames import read_scores
from ebench.scoring.scores import all_scores, is_scored, score_agent
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series
from tests.agents.builds import build, folder, publish

__all__ = ["build", "folder"]

AGENT = Agent(model="a/b")


def scored(folder, build, outcomes=(), label="default", costs=None, **plan):
    """Stores a word of outcomes for each task (Passed, Failed, Not evaluated, or . for none), and scores."""
    series = Series.of(folder, build.fingerprint, AGENT, label)
    save_plan(series, build, Plan(**plan))
    for task, word in zip(build.tasks, outcomes, strict=False):
        for number, letter in enumerate(word, 1):
            if letter != ".":
                stop = "provider_fault" if letter == "N" else "finished"
                usage = (Usage(1, 2, 3, costs.pop(0) if costs else None),)
                series.add(
                    Trial(
                        task.id,
                        number,
                        stop,
                        Activity(() if letter == "F" else task.changes),
                        (),
                        usage,
                        turns=1,
                    )
                )
    for scoring in score_agent(folder, build, AGENT.slug):
        scoring.publish()
    [row] = read_scores(folder).query("label == @label and current").itertuples()
    return row


def test_scores_follow_from_the_stored_diffs(folder, build):
    row = scored(folder, build, ["PPP", "PFF", "FFF", "PPF"], trials=3, limit=4)
    assert (row.k, row.avg, row.pass_at_k, row.pass_hat_k, row.coverage) == (3, 0.5, 0.75, 0.25, 1)
    assert (row.tasks, row.build_tasks, row.grader_version) == (4, 6, GRADER_VERSION)


def test_trials_that_were_not_evaluated_or_never_stored_stay_in_the_denominator(folder, build):
    row = scored(folder, build, ["PP", "N."], trials=2, limit=2)
    assert (row.complete, row.coverage, row.avg_low, row.avg_high) == (False, 0.5, 0.5, 1)
    assert math.isnan(row.avg)
    assert all_scores(folder)[0].shown("avg") == "50.0% to 100.0%"
    assert not is_scored(Series.of(folder, build.fingerprint, AGENT), build, Plan(trials=2, limit=2))


def test_a_short_run_after_a_full_one_keeps_the_full_score(folder, build):
    scored(folder, build, ["PPP"] * 3 + ["FFF"] * 3, trials=3)
    row = scored(folder, build, trials=3, limit=1)
    assert (row.tasks, row.avg) == (6, 0.5)


def test_a_smaller_k_is_estimated_from_all_stored_trials(folder, build):
    row = scored(folder, build, ["PPF"], trials=2, limit=1)
    assert (row.k, row.trials, row.avg, row.pass_hat_k) == (2, 3, 2 / 3, 1 / 3)


def test_widening_never_passes_over_a_gap(folder, build):
    row = scored(folder, build, ["FP", "FN", "N", "P"], trials=1, limit=1)
    assert (row.tasks, row.trials, row.avg) == (2, 2, 0)


def test_labels_and_builds_are_scored_apart(folder, build, starter):
    scored(folder, build, ["P"], trials=1, limit=1)
    scored(folder, build, ["F"], label="later", trials=1, limit=1)
    scored(folder, publish(folder, starter, 6, "rows-2"), ["F"], trials=1, limit=1)
    rows = {(row.label, row.current): row.avg for row in read_scores(folder).itertuples()}
    assert rows == {("default", False): 1, ("later", False): 0, ("default", True): 0}


def test_cost_includes_broken_attempts_and_is_unknown_if_any_part_is(folder, build):
    scored(folder, build, ["N"], costs=[0.25], trials=1, limit=1)
    assert scored(folder, build, ["P"], costs=[0.5], trials=1, limit=1).cost == pytest.approx(0.75)
    assert math.isnan(scored(folder, build, [".", "P"], trials=1, limit=2).cost)


def test_a_score_is_out_of_date_after_another_plan_trial_or_grader(folder, build, monkeypatch):
    scored(folder, build, ["P"], trials=1, limit=1)
    assert is_scored(Series.of(folder, build.fingerprint, AGENT), build, Plan(trials=1, limit=1))
    assert not is_scored(Series.of(folder, build.fingerprint, AGENT), build, Plan(trials=2, limit=1))
    with monkeypatch.context() as patch:
        patch.setattr(scores_module, "GRADER_VERSION", GRADER_VERSION + 1)
        assert not is_scored(Series.of(folder, build.fingerprint, AGENT), build, Plan(trials=1, limit=1))
    Series.of(folder, build.fingerprint, AGENT).add(Trial(build.tasks[1].id, 1, "finished"))
    assert not is_scored(Series.of(folder, build.fingerprint, AGENT), build, Plan(trials=1, limit=1))
