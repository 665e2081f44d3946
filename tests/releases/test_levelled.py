"""What a release stored of kinds, levels and workflows opens, whole, in this one."""

import json
import shutil

import pytest

import ebench
from ebench.domain.kinds import KIND_NAMES
from ebench.store.files import FORMAT
from tests.releases.make import HERE, contents, levels, run, shown


@pytest.fixture(params=range(2, FORMAT + 1))
def release(request, tmp_path, monkeypatch):
    """The name of its expected contents. The folder itself is ./ebench-out."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(HERE / f"format-{request.param}-levels", "ebench-out")
    return f"format-{request.param}-levels"


def expected(name):
    return json.loads((HERE / f"{name}.json").read_bytes())


def test_its_scores_trials_and_levels_read_the_same_and_are_graded_the_same(release):
    assert contents("ebench-out") | {"levels": levels("ebench-out")} == expected(release)
    run("regrade")
    assert contents("ebench-out") | {"levels": levels("ebench-out")} == expected(release)


def test_its_tasks_of_every_kind_show_the_same_and_can_still_be_played(release):
    assert shown("ebench-out") == expected(f"{release}-shown")
    build = ebench.load("ebench-out", "starter")
    assert {task.kind for task in build.tasks} == set(KIND_NAMES)
    for task in build.tasks:
        with build.episode(task.id) as episode:
            assert not episode.grade().passed
            for call in task.reference:
                episode.call(call.tool, call.arguments)
            assert episode.grade().passed


def test_its_build_and_workflows_pay_for_no_trial_again(release):
    flags = ["--domain", "starter", "--build", ebench.load("ebench-out", "starter").id, "--trials", "1"]
    modes = ["--mode", "tools", "--mode", "search", "--mode", "workflows"]
    assert "Dry run: 0 trials" in run("run", *flags, *modes, "--model", "baseline/careless", "--dry-run")
