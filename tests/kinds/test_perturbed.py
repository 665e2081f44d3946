import re

import pytest

from ebench.agents.adapted import unsolvable
from ebench.environment.perturbations import Perturbation
from tests.kinds.conftest import proved


def test_a_handbook_names_the_tools_as_a_perturbation_shows_them(whole):
    environment = whole("starter")
    task = proved(environment, "cases", 1)[0]
    named = set(re.findall(r"\w+_\w+", task.scenario.guidance)) & environment.tools.keys()
    perturbation = Perturbation(environment, ("interface",))
    words = set(re.findall(r"\w+", task.episode(environment, "tools", perturbation).messages[0]["content"]))
    assert named and not named & words
    assert {perturbation.disguise.tools[name] for name in named} <= words


@pytest.mark.parametrize("kind", ["cases", "ask", "live", "plan"])
def test_a_right_solver_passes_under_every_perturbation(whole, kind):
    environment = whole("starter")
    perturbation = Perturbation(environment, ("interface", "intent", "output", "runtime"))
    assert [fault for _, fault in unsolvable(perturbation, proved(environment, kind, 3))] == [None, None]
