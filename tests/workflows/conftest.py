import shutil
from contextlib import contextmanager
from itertools import islice

import pytest

from ebench.agents import Agent
from ebench.running.workflows import mine_workflows
from ebench.store import Folder
from ebench.tasks import compose, validate
from tests.agents.builds import publish_tasks
from tests.ci.played import played
from tests.scenarios.conftest import tasks, world

__all__ = ["tasks", "world"]
REFERENCE = Agent(model="baseline/reference")


@contextmanager
def no_progress(*_):
    yield lambda: None


@pytest.fixture(scope="package")
def mined(starter, tmp_path_factory):
    """An output folder with the reference's trials, and the workflows that they gave."""
    folder = Folder(tmp_path_factory.mktemp("mined"))
    judgements = validate(starter, islice(compose(starter, seed=0), 100), 16)
    build = publish_tasks(folder, starter, [each.task for each in judgements if each.task])
    played(folder, build, REFERENCE)
    return folder, mine_workflows(folder, build, None, no_progress)


@pytest.fixture
def folder(mined, tmp_path):
    return Folder(shutil.copytree(mined[0].root, tmp_path / "out"))


@pytest.fixture
def build(folder):
    return folder.current("starter")


@pytest.fixture
def source(mined):
    return mined[1].mined.source
