import math
from itertools import combinations, product
from statistics import fmean

import pytest

from ebench.scoring.metrics import Tally, avg_at_k, pass_at_k, pass_hat_k

METRICS = (pass_hat_k, avg_at_k, pass_at_k)


def test_each_estimator_is_the_mean_over_every_choice_of_k_trials():
    for n in range(1, 8):
        for passed, k in product(range(n + 1), range(1, n + 1)):
            choices = list(combinations([True] * passed + [False] * (n - passed), k))
            values = [metric([Tally(passed, n - passed)], k).value for metric in METRICS]
            assert values == pytest.approx([fmean(map(rule, choices)) for rule in (all, fmean, any)])
            assert values == sorted(values)


def test_tasks_weigh_the_same_whatever_their_number_of_trials():
    assert avg_at_k([Tally(10, 0), Tally(0, 2)], 2).value == 0.5


def test_an_incomplete_score_is_a_range_and_has_no_value():
    scores = [metric([Tally(3, 0), Tally(2, 0, 1), Tally(0, 2, 1)], 3) for metric in METRICS]
    assert [(score.low, score.high) for score in scores] == [(1 / 3, 2 / 3), (5 / 9, 7 / 9), (2 / 3, 1)]
    assert all(math.isnan(score.value) for score in scores)


@pytest.mark.parametrize("tallies", [[], [Tally(2, 0)]])
def test_too_few_trials_give_nan(tallies):
    assert all(math.isnan(metric(tallies, 3).low) for metric in METRICS)
