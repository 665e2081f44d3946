"""What a release stored opens, whole, in this one."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import ebench
from ebench.agents import Agent
from ebench.building.choosing import pinned_builds
from ebench.building.specs import build_specs
from ebench.config import Config
from ebench.errors import InputError
from ebench.running.outside import outside_series
from ebench.running.request import RolloutRequest
from ebench.store import Folder
from ebench.store.files import FORMAT, digest
from ebench.store.nights import nights
from ebench.store.pins import pin
from ebench.store.replies import Replies
from ebench.store.series import Series
from ebench.training.trace import replays
from ebench.training.trace_sets import read_traces
from tests.releases.make import HERE, contents, run, shown


@pytest.fixture(params=range(1, FORMAT + 1))
def release(request, tmp_path, monkeypatch):
    """The expected contents. The folder itself is ./ebench-out."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(HERE / f"format-{request.param}", "ebench-out")
    expected = json.loads((HERE / f"format-{request.param}.json").read_bytes())
    return expected | {"shown": json.loads((HERE / f"format-{request.param}-shown.json").read_bytes())}


def test_its_scores_and_trials_read_the_same_and_are_graded_the_same(release):
    assert contents("ebench-out") == {name: release[name] for name in ("scores", "trials")}
    run("regrade")
    assert contents("ebench-out") == {name: release[name] for name in ("scores", "trials")}
    assert "Verdict" in run("trial", release["trials"][0][0])


def test_its_builds_show_the_same_prompts_and_tools(release):
    assert shown("ebench-out") == release["shown"]


def test_an_archive_of_its_builds_opens_and_its_pin_can_be_set_again(release):
    with zipfile.ZipFile("builds.zip", "w") as archive:
        for file in Path("ebench-out/builds").glob("*/*"):
            archive.write(file, f"{file.parent.name}/{file.name}")
    pinned_builds(Folder("elsewhere"), "builds.zip")
    assert shown("elsewhere") == release["shown"]
    folder = Folder("ebench-out")
    pin(folder, "v1", pinned_builds(folder, "v1"))


def test_its_tasks_can_still_be_played(release):
    builds = Folder("ebench-out").builds()
    assert {task.source for build in builds for task in build.tasks} == {"composer", "model"}
    for build in builds:
        assert build.intact and build.judgements
        for task in build.tasks:
            episode, rewards = build.episode(task.id), []
            for call in task.reference:
                rewards.append(episode.grade().progress)
                assert episode.call(call.tool, call.arguments).ok
            assert episode.grade().passed
            assert rewards == sorted(rewards) and rewards[0] == 0
            assert any(0 < each < 1 for each in rewards) or len(task.changes) == 1


def test_its_solutions_still_pass_in_code_mode(release):
    for build in Folder("ebench-out").builds():
        for task in build.tasks:
            episode = build.episode(task.id, mode="code")
            assert episode.call("exec_code", {"code": task.solution}).ok and episode.grade().passed


@pytest.mark.parametrize("release", [1], indirect=True)
def test_its_trials_in_code_mode_are_not_pooled_with_new_ones(release):
    folder, careless = Folder("ebench-out"), Agent(model="baseline/careless", mode="code")
    stored = [series for series in Series.stored(folder) if series.subject.mode == "code"]
    assert {series.subject.model for series in stored} == {careless.model}
    for old in stored:
        assert Series.of(folder, old.subject.environment, careless).key != old.key
    with pytest.raises(InputError, match="code mode of an earlier release"):
        RolloutRequest.load(folder, "starter", stored[0].subject.agent, Config(), None)
    outside = outside_series(folder, folder.builds()[0], "play", "code")
    assert outside.subject.identity != digest("outside", "play", "code")


def test_its_pinned_build_pays_for_no_trial_again(release):
    flags = ["--build", "v1", "--model", "baseline/careless", "--trials", "2"]
    assert "Dry run: 0 trials" in run("run", *flags, "--dry-run")


def test_the_rest_opens(release):
    folder = Folder("ebench-out")
    assert nights(folder)[0].report and set(build_specs(folder)) == {"starter", "starter-questions"}
    assert {Replies(folder).get(file.stem).role for file in folder.root.glob("replies/*")} >= {
        "author",
        "validator",
    }
    [traces] = folder.root.glob("traces/*")
    build = ebench.load(folder.root, "starter")
    assert [replays(build.environment, each) for each in read_traces(traces, build)] == [True] * 2


@pytest.mark.slow
def test_its_report_can_be_written(release):
    run("report")
    assert "baseline/careless" in Path("ebench-out/report.html").read_text(encoding="utf-8")
