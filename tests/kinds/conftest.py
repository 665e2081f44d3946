from functools import cache

import pytest

from ebench.checking import checked_domain
from ebench.domain.kinds import KIND_NAMES
from ebench.environment import Environment
from ebench.fill import fill
from ebench.tasks.gates.stream import validate
from ebench.tasks.kinds.stream import draw_candidates
from tests.conftest import DOMAINS


@pytest.fixture(scope="session")
def whole(tmp_path_factory):
    """A bundled domain's environment, with what every kind adds."""

    @cache
    def environment(name):
        domain = checked_domain(DOMAINS / (f"{name}.yaml" if name == "starter" else name), KIND_NAMES)
        fill(domain, file := tmp_path_factory.mktemp(name) / "database.sqlite", seed=0)
        return Environment(domain, file)

    return environment


@cache
def proved(environment, kind, level, count=2, seed=0):
    judgements = validate(environment, draw_candidates(environment, kind, level, seed=seed), count)
    tasks = [judgement.task for judgement in judgements if judgement.task]
    assert len(tasks) >= count
    return tasks
