from pathlib import Path

import pytest

from ebench.checking import checked_domain
from ebench.environment import Environment
from ebench.tasks.gates.stream import Gates
from ebench.tasks.written import written_candidates
from tests.conftest import DOMAINS

STARTER = (DOMAINS / "starter.yaml").read_text(encoding="utf-8")
TASKS = (Path(__file__).parent / "tasks.yaml").read_text(encoding="utf-8")


def with_tasks(starter, folder, text):
    (folder / "starter.yaml").write_text(f"{STARTER}\n{text}", encoding="utf-8")
    return Environment(checked_domain(folder / "starter.yaml"), starter.path)


def judgements(environment):
    return {
        each.candidate.shape: each for each in map(Gates(environment).judge, written_candidates(environment))
    }


@pytest.fixture(scope="session")
def world(starter, tmp_path_factory):
    return with_tasks(starter, tmp_path_factory.mktemp("written"), TASKS)


@pytest.fixture(scope="session")
def tasks(world):
    judged = judgements(world)
    assert {name: each.reason for name, each in judged.items() if not each.task} == {}
    return {name: each.task for name, each in judged.items()}


@pytest.fixture
def anyio_backend():
    return "asyncio"
