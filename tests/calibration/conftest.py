import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from ebench.scoring.calibrations import calibrations
from ebench.store import Folder
from tests.agents.servers import server
from tests.calibration import simulated
from tests.cli.test_commands import command

__all__ = ["server"]

SLIPPING = "python/tests.calibration.simulated:slipping"


class Project:
    """The starter, in the working directory. `change` at levels 1 to 4 is quick to build."""

    @property
    def folder(self):
        return Folder("ebench-out")

    def configure(self, model=SLIPPING, **settings):
        config = {"domains": ["shop.yaml"], "kinds": ["change"], "levels": "1-4", "models": [model]}
        Path("benchmark.yaml").write_text(json.dumps(config | settings))

    def calibrate(self, *flags):
        simulated.met.clear()
        return command("calibrate", *map(str, flags))

    def calibration(self, label="default"):
        [found] = calibrations(self.folder, [label])
        return found


@pytest.fixture(scope="session")
def calibrated(tmp_path_factory):
    """The folder after a budget of ten trials, and then a run without one, with what each printed and played."""
    root, project = tmp_path_factory.mktemp("calibrated"), Project()
    with chdir(root):
        command("init", "shop.yaml")
        project.configure()
        runs = [(*project.calibrate(*flags), [*simulated.met]) for flags in (["--budget", 1], [])]
    return root, runs


@pytest.fixture
def project(calibrated, tmp_path, monkeypatch):
    """A copy, whose pool spares each test the building. Its report, which takes longer than a search, is left out."""
    monkeypatch.setattr("ebench.cli.calibration_step.update_report", lambda _: None)
    shutil.copytree(calibrated[0], tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.delenv("EBENCH_WEBHOOK_URL", raising=False)
    return Project()
