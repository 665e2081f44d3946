from random import Random

import pytest

from ebench.tasks.kinds.cases.agreement import disagreements
from ebench.tasks.kinds.stream import draw_at

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["meeting", "moba", "music"])
def test_every_rule_decides_some_case(whole, name):
    environment = whole(name)
    idle = set(environment.domain.rules)
    for index in range(16):
        for candidate in draw_at("cases", 9, 0, environment, index) if idle else ():
            idle -= {*candidate.shape.removeprefix("cases(").removesuffix(")").split(", ")}
    assert environment.domain.rules and idle == set()


def test_the_sample_reaches_a_rule_that_waits_for_an_earlier_case(whole):
    assert [*disagreements(whole("moba"), Random(0))] == []
