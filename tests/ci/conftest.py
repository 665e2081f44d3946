from tests.agents.builds import build, folder
from tests.agents.servers import server
from tests.scenarios.conftest import tasks, world

__all__ = ["build", "folder", "server", "tasks", "world"]
