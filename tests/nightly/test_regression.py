import random

import pytest

from ebench.scoring.drops import measure_drop, p_value
from ebench.scoring.metrics import Tally

ALPHA = 0.01


def played(chance, rates, trials):
    passes = [sum(chance.random() < rate for _ in range(trials)) for rate in rates]
    return [Tally(passed, trials - passed) for passed in passes]


@pytest.mark.parametrize(("tasks", "k", "earlier"), [(5, 3, 1), (20, 1, 1), (30, 3, 7), (120, 3, 1)])
@pytest.mark.parametrize("shape", [(1, 1), (0.3, 0.3), (9, 1)])
def test_an_unchanged_agent_is_flagged_at_most_once_in_a_hundred_nights(tasks, k, earlier, shape):
    chance, nights = random.Random(1), 1000
    rates = [chance.betavariate(*shape) for _ in range(tasks)]
    alarms = sum(
        p_value(list(zip(played(chance, rates, k * earlier), played(chance, rates, k), strict=True))) <= ALPHA
        for _ in range(nights)
    )
    assert alarms <= 17  # a true rate of 1% exceeds this in one seed of 70


def test_the_stated_drop_is_caught_about_four_times_in_five_and_a_third_of_it_is_not():
    chance = random.Random(2)
    rates = [chance.betavariate(2, 1) for _ in range(60)]
    before = played(chance, rates, 21)
    drop = measure_drop(dict(enumerate(before)), dict(enumerate(played(chance, rates, 3))), ALPHA)

    def caught(lost):
        worse = [rate * (1 - lost / drop.before) for rate in rates]
        pairs = (zip(played(chance, rates, 21), played(chance, worse, 3), strict=True) for _ in range(200))
        return sum(p_value(list(night)) <= ALPHA for night in pairs) / 200

    assert 0.65 < caught(drop.detectable) < 0.92
    assert caught(drop.detectable / 3) < 0.25


def test_one_task_gives_fishers_exact_test():
    assert p_value([(Tally(3, 1), Tally(1, 3))]) == pytest.approx(17 / 70)


def test_trials_that_were_not_evaluated_are_no_drop():
    before = {task: Tally(3, 0) for task in "abcd"}
    drop = measure_drop(before, {"a": Tally(1, 0, 2), "b": Tally(0, 0, 3), "new": Tally(0, 3)}, ALPHA)
    assert (drop.tasks, drop.now, drop.regressed, drop.detectable) == (1, 1, False, None)
    assert measure_drop(before, {"b": Tally(0, 0, 3)}, ALPHA) is None


def test_only_tasks_that_used_to_pass_are_named_and_a_rise_is_not_flagged():
    good = {"a": Tally(3, 0), "b": Tally(3, 0), "c": Tally(0, 3), "d": Tally(3, 0)}
    bad = {"a": Tally(0, 3), "b": Tally(0, 3), "c": Tally(0, 3), "d": Tally(2, 1)}
    drop = measure_drop(good, bad, ALPHA)
    assert (drop.regressed, drop.newly_failing) == (True, ("a", "b"))
    assert not measure_drop(bad, good, ALPHA).regressed
