import math
import random

import pytest

from ebench.scoring.statistics import interval, paired_difference


def test_on_single_trials_the_interval_is_agresti_and_coulls():
    # (7 + 1.9207) / 13.8415 = 0.6445, and 1.96 * sqrt(0.6445 * 0.3555 / 13.8415) = 0.2522.
    assert interval([1] * 7 + [0] * 3) == pytest.approx((0.3923, 0.8967), abs=1e-4)


@pytest.mark.parametrize("tasks", [1, 5, 120])
def test_tasks_that_all_agree_still_leave_doubt(tasks):
    exact = 1 - 0.05 ** (1 / tasks)
    low, high = interval([0] * tasks)
    assert low == 0 and high > 0.85 * exact
    assert interval([1] * tasks) == pytest.approx((1 - high, 1))
    same = dict.fromkeys(map(str, range(tasks)), 1.0)
    result = paired_difference(same, same)
    assert result.low < result.difference == 0 < result.high


@pytest.mark.parametrize("tasks", [3, 10, 40, 120])
@pytest.mark.parametrize("rate", [0.01, 0.1, 0.5, 0.8, 0.99])
def test_the_interval_covers_the_true_rate(tasks, rate):
    covered = 0
    for passes in range(tasks + 1):
        low, high = interval([1] * passes + [0] * (tasks - passes))
        chance = math.comb(tasks, passes) * rate**passes * (1 - rate) ** (tasks - passes)
        covered += chance * (low <= rate <= high)
    # The floors that docs/results.md states. A few tasks allow only a few intervals, so coverage jumps.
    assert covered > (0.92 if tasks >= 10 else 0.82)


@pytest.mark.parametrize("tasks", [4, 30])
@pytest.mark.parametrize("factor", [1, 0.6])
def test_the_paired_interval_covers_the_true_difference(tasks, factor):
    draw, covered = random.Random(0), 0
    for _ in range(500):
        chances = {str(task): draw.betavariate(0.5, 0.5) for task in range(tasks)}
        a, b = (
            {
                task: sum(draw.random() < chance * scale for _ in range(3)) / 3
                for task, chance in chances.items()
            }
            for scale in (1, factor)
        )
        result = paired_difference(a, b)
        covered += result.low <= 0.5 * (1 - factor) <= result.high
    assert covered / 500 > 0.93


def test_only_shared_tasks_are_paired():
    result = paired_difference({"x": 1, "y": 0.5, "ours": 0}, {"y": 0.5, "x": 0, "theirs": 1})
    assert (result.difference, result.tasks) == (0.5, 2)
    assert math.isnan(paired_difference({"x": 1}, {"y": 1}).difference)


def test_the_interval_holds_the_rate_when_partners_pass_and_fail_together():
    generator = random.Random(0)
    units = [f"pair {number // 2}" for number in range(40)] + [f"task {number}" for number in range(10)]
    held = {True: 0, False: 0}
    for _ in range(1000):
        passes = {unit: generator.random() < 0.4 for unit in dict.fromkeys(units)}
        for clustered in held:
            low, high = interval([passes[unit] for unit in units], units=units * clustered)
            held[clustered] += low <= 0.4 <= high
    assert held[False] < 900 and 930 <= held[True] <= 975
