"""Each agent's level, from stored runs and calibrations."""

import math

import pytest

import ebench
from ebench.cli.level_table import show_levels, show_run_levels
from ebench.running.calibrating import next_levels
from ebench.scoring.levels import all_levels, outcomes_of
from ebench.scoring.records import TaskResult
from ebench.scoring.scores import all_scores
from ebench.store.retired import retire
from tests.agents.builds import build, folder
from tests.store.levelled import calibrated, levelled
from tests.store.outcomes import store

__all__ = ["build", "folder"]
LEVELS = [1, 2, 3, 4, 5] * 4
FALLING = "PPPFF" * 2 + "PPFFF" * 2
WORDS = {1: "P", 3: "PPPF", 4: "PPFF", 5: "PFFF", 7: "FF"}


def printed(capsys):
    return " ".join(capsys.readouterr().out.split())


def test_a_folder_without_levels_gives_the_columns_and_no_row(folder, build):
    store(folder, build, ["P", "F"])
    frame = ebench.levels(folder.root)
    assert frame.empty
    assert " ".join(frame.columns[:8]) == "domain model mode kind level level_low level_high trials"


def test_a_run_at_several_levels_gives_each_agent_a_level_or_the_end_that_it_lies_beyond(folder, starter):
    built = levelled(folder, starter, LEVELS)
    for model, words in {"a/falling": FALLING, "b/passing": "P" * 20, "c/failing": "F" * 20}.items():
        store(folder, built, words, model=model)
    falling, passing, failing = ebench.levels(folder.root).itertuples()
    assert 1 < falling.level_low < 2.8 < falling.level < 3.2 < falling.level_high < 5
    assert (falling.kind, falling.trials, falling.cost) == ("change", 20, 10)
    assert (passing.beyond, failing.beyond) == ("above 5", "below 1")
    assert all(map(math.isnan, (passing.level, passing.level_high, failing.level, failing.level_low)))


def test_repeating_a_task_that_always_ends_alike_narrows_nothing(folder, starter):
    built = levelled(folder, starter, LEVELS)
    store(folder, built, FALLING)
    store(folder, built, [letter * 3 for letter in FALLING], label="thrice")
    once, thrice = ebench.levels(folder.root).itertuples()
    assert (thrice.trials, thrice.level_low, thrice.level_high) == (60, once.level_low, once.level_high)


def test_a_pair_is_one_outcome():
    results = [
        TaskResult(task, (), False, outcomes, {}, {}, "ask", 2, pair)
        for task, pair, outcomes in [
            ("a", "b", {"passed": 2}),
            ("b", "a", {"passed": 1, "failed": 1}),
            ("c", "d", {"failed": 2}),
            ("d", "c", {}),
        ]
    ]
    assert outcomes_of(results) == [(2, 0.75), (2, 0)]


def test_builds_count_together_only_in_one_environment_and_a_shared_task_once(folder, starter):
    store(folder, levelled(folder, starter, [1, 2, 3]), "PPP")
    store(folder, levelled(folder, starter, [3, 4, 5, 5]), ".FFF", trials=1)
    [both] = all_levels(folder)
    assert (both.score.trials, list(both.by_level)) == (6, [1, 2, 3, 4, 5])
    store(folder, levelled(folder, starter, [1, 2], "rows-2"), "PF")
    assert list(ebench.levels(folder.root).trials) == [2]


def test_one_level_alone_or_with_the_other_retired_gives_no_row(folder, starter):
    built = levelled(folder, starter, [3, 3, 4])
    store(folder, built, "PPF")
    assert len(ebench.levels(folder.root)) == 1
    retire(folder, built.name, built.tasks[2].id, "unfair")
    assert ebench.levels(folder.root).empty


def test_a_calibration_takes_the_place_of_the_same_agents_run(folder, starter):
    built = levelled(folder, starter, LEVELS)
    store(folder, built, FALLING)
    calibrated(folder, built, WORDS)
    [row] = ebench.levels(folder.root).itertuples()
    assert row.trials == 15 and 3.5 < row.level < 4.5
    assert row.cost == pytest.approx(0.01 * sum(len(word) * 2**level for level, word in WORDS.items()))
    assert 0.01 * 2**3.5 < row.cost_at_level < 0.01 * 2**4.5


def test_trials_that_were_not_evaluated_widen_the_interval_both_ways(folder, build, capsys):
    calibrated(folder, build, WORDS)
    calibrated(folder, build, WORDS | {4: "PPFFNNNN"}, label="faulty")
    whole, faulty = ebench.levels(folder.root).itertuples()
    assert (faulty.level, faulty.trials, faulty.not_evaluated) == (whole.level, whole.trials, 4)
    assert faulty.level_low < whole.level_low and whole.level_high < faulty.level_high
    show_levels(all_levels(folder))
    assert "Trials not evaluated: 4." in printed(capsys)


def test_a_run_ends_with_the_models_levels_or_else_a_line_for_each_baseline(folder, starter, capsys):
    built = levelled(folder, starter, LEVELS)
    store(folder, built, "P" * 20, model="baseline/reference")
    show_run_levels(folder, all_scores(folder))
    text = printed(capsys)
    assert "scripted baseline mode change" in text and "starter baseline/reference tools above 5" in text

    store(folder, built, FALLING)
    show_run_levels(folder, all_scores(folder))
    text, found = printed(capsys), all_levels(folder)[0].estimate
    assert f"acme/big tools change {found.shown} {found.interval} 20 $10.00 1.50x" in text
    assert "change 4/4 4/4 2/4 0/4 0/4" in text and "baseline" not in text


def test_an_agent_that_passes_the_last_level_with_tasks_is_above_it(folder, build):
    calibrated(folder, build, {1: "P", 3: "P", 4: "", 5: "P", 6: "P" * 8, 7: "", 8: ""})
    [found] = all_levels(folder)
    assert str(found.estimate) == "above 6"
    assert next_levels(found.calibration, 4, None) == []
