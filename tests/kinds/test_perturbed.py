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


def test_the_pages_of_a_long_handbook_name_them_so_too(whole):
    environment = whole("music")
    task = proved(environment, "cases", 7)[0]
    perturbation = Perturbation(environment, ("interface",))
    names, arguments = perturbation.disguise.tools, perturbation.disguise.arguments
    plain, perturbed = task.episode(environment), task.episode(environment, "tools", perturbation)

    def citing(episode, tool, query, name):
        return [page["rule"] for page in episode.call(tool, {query: name}).value["items"]]

    rules = citing(plain, "search_handbook", "query", "refer_to_legal")
    search = perturbed, names["search_handbook"], arguments["search_handbook"]["query"]
    assert rules and citing(*search, names["refer_to_legal"]) == rules
    assert citing(*search, "refer_to_legal") == []
    page = arguments["read_handbook"]["page"]
    read = str([perturbed.call(names["read_handbook"], {page: number}).value for number in (1, 2)])
    assert names["refer_to_legal"] in read and "refer_to_legal" not in read


@pytest.mark.parametrize("kind", ["cases", "ask", "live", "plan"])
def test_a_right_solver_passes_under_every_perturbation(whole, kind):
    environment = whole("starter")
    perturbation = Perturbation(environment, ("interface", "intent", "output", "runtime"))
    assert [fault for _, fault in unsolvable(perturbation, proved(environment, kind, 3))] == [None, None]
