"""The fit and the search, on simulated agents. `python -m benchmarks levels` runs many more."""

import re
from random import Random
from statistics import fmean, median

import pytest

from benchmarks.levels import AGENTS, search
from ebench.scoring.curves import MAX_TARGET_TRIALS, MAX_TRIALS, Curve

STEADY = AGENTS["slips equally often at each decision"]


def played(passes, count=4, target=None, **ends):
    """The outcomes and the last curve, for an agent that passes exactly the levels of which `passes` holds."""
    outcomes = []
    while batch := (curve := Curve(outcomes, **ends)).next_levels(count, target):
        assert len(batch) <= count
        outcomes = [*outcomes, *((level, passes(level)) for level in batch)]
    return outcomes, curve


def test_the_interval_holds_the_level_of_an_agent_that_slips_at_a_known_rate():
    runs = [search(STEADY, seed) for seed in range(150)]
    assert 0.93 <= fmean(run.holds for run in runs) < 0.99
    assert median(run.half_width for run in runs) <= 0.5
    assert max(run.trials for run in runs) == MAX_TRIALS


@pytest.mark.parametrize("name", ["every slip spoils several", "every miss shows one wrong decision"])
def test_slips_that_are_not_independent_do_not_shift_the_level(name):
    runs = [search(AGENTS[name], seed) for seed in range(50)]
    assert fmean(run.holds for run in runs) >= 0.9
    assert abs(fmean(run.estimate.level - run.true for run in runs)) < 0.15


def test_a_flatter_curve_gets_a_wider_interval():
    runs = [search(AGENTS["half as steep"], seed) for seed in range(60)]
    assert fmean(run.holds for run in runs) >= 0.8
    assert median(run.half_width for run in runs) > 0.8


@pytest.mark.parametrize("target", [0.2, 0.5, 0.8])
def test_the_mix_for_a_target_lands_within_ten_points(target):
    runs = [search(STEADY, seed, target, true=5.4) for seed in range(30)]
    assert fmean(abs(run.mix_rate - target) <= 0.1 for run in runs) >= 0.9
    assert max(run.trials for run in runs) <= MAX_TARGET_TRIALS


@pytest.mark.parametrize(
    ("passes", "ends", "shown"),
    [
        (True, {}, "above 10"),
        (False, {}, "below 1"),
        (True, {"top": 7, "bottom": 3}, "above 7"),
        (False, {"top": 7, "bottom": 3}, "below 3"),
        (True, {"top": 1}, "above 1"),
    ],
)
def test_an_agent_beyond_the_levels_gets_no_number_and_costs_few_trials(passes, ends, shown):
    outcomes, curve = played(lambda _: passes, target=0.5, **ends)
    found = curve.estimate()
    assert (str(found), found.level, found.low, found.high) == (shown, None, None, None)
    assert len(outcomes) <= 16
    assert all(found.bottom <= level <= found.top for level, _ in outcomes)
    assert curve.mix_for(0.5) == {found.top if passes else found.bottom: 1}


def test_the_search_climbs_two_levels_at_a_time_and_stops_early_at_a_sharp_break():
    outcomes, curve = played(lambda level: level <= 5)
    assert [level for level, _ in outcomes[:4]] == [1, 3, 5, 7]
    assert max(level for level, _ in outcomes) == 7 and len(outcomes) < MAX_TRIALS / 2
    assert 5 < curve.estimate().level < 6


@pytest.mark.parametrize(
    "outcomes",
    [[], [(1, True)], [(1, True), (3, True), (5, True)], [(level, 0.5) for level in range(1, 11)] * 20],
    ids=["no trial", "one trial", "still climbing", "one of each pair at every level"],
)
def test_trials_that_show_no_level_give_none(outcomes):
    assert Curve(outcomes).estimate() is None


def test_an_end_of_the_interval_beyond_the_levels_is_named_and_not_numbered():
    def shown(level, passed, *others):
        return str(Curve([*((level, number < passed) for number in range(20)), *others * 8]).estimate())

    assert re.fullmatch(r"9\.\d \(\d\.\d to above 10\)", shown(10, 7, (8, True)))
    assert shown(10, 9, (8, True)).startswith("10.0 (")
    assert re.fullmatch(r"above 10 \(at least 9\.\d\)", shown(10, 12, (8, True)))
    assert re.fullmatch(r"1\.\d \(below 1 to \d\.\d\)", shown(1, 13, (3, False)))
    assert re.fullmatch(r"below 1 \(at most 1\.\d\)", shown(1, 8, (3, False)))


def test_the_order_of_the_outcomes_changes_nothing():
    random = Random(0)
    outcomes = [(level, random.random() < STEADY.chance(level - 4)) for level in [2, 3, 4, 5, 6] * 5]
    one, other = Curve(outcomes), Curve(random.sample(outcomes, len(outcomes)))
    assert (one.estimate(), one.next_levels(4)) == (other.estimate(), other.next_levels(4))
