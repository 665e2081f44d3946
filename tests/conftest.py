import os
from itertools import islice
from pathlib import Path

import pytest

from ebench.checking import checked_domain
from ebench.environment import Environment
from ebench.fill import fill
from ebench.tasks import compose, validate

os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")

DOMAINS = Path(__file__).parents[1] / "configs" / "domains"


def filled(source, folder, seed=0, kinds=()):
    domain = checked_domain(source, kinds)
    fill(domain, folder / "database.sqlite", seed=seed)
    return Environment(domain, folder / "database.sqlite")


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    return filled(DOMAINS / "starter.yaml", tmp_path_factory.mktemp("starter"))


def _validated(environment, kind, count):
    candidates = islice(compose(environment, seed=0, kind=kind), 4 * count)
    return [judgement for judgement in validate(environment, candidates, count) if judgement.task]


@pytest.fixture(scope="session")
def composed(starter):
    """The judgements on ten tasks of the starter domain."""
    return _validated(starter, "change", 10)


@pytest.fixture(scope="session")
def questions(starter):
    return [judgement.task for judgement in _validated(starter, "question", 10)]
