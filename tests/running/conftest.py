import pytest

from tests.agents.builds import build, folder
from tests.agents.servers import server
from tests.agents.test_assets import materialize
from tests.running.project import Project

__all__ = ["build", "folder", "materialize", "server"]


@pytest.fixture
def project(folder, build, server, tmp_path):
    return Project(folder, build, server, tmp_path / "benchmark.yaml")
