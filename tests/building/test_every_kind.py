"""One build of the starter with every kind, through each way of running it."""

import json
from contextlib import chdir

import pytest

import ebench
from ebench.domain.kinds import KIND_NAMES
from ebench.store import Folder
from ebench.store.plans import Plan
from ebench.tasks.kinds.registry import habit_kinds
from tests.agents.test_baselines import played
from tests.cli.test_commands import command
from tests.scenarios.conftest import anyio_backend  # noqa: F401
from tests.scenarios.test_every_way_in import connected
from tests.serving.conftest import ask

pytestmark = pytest.mark.slow
PERTURBED = ("interface", "intent", "output", "runtime")
TASKS = 24


def succeed(*arguments):
    code, printed = command(*map(str, arguments))
    assert code == 0, printed
    return printed


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("kinds")
    (root / "benchmark.yaml").write_text(
        f"domains: starter\nkinds: all\nlevels: 3-4\ntasks: {TASKS}\ntrials: 1\n"
    )
    with chdir(root):
        succeed("run")
    return root


@pytest.fixture
def build(root, monkeypatch):
    monkeypatch.chdir(root)
    return Folder(root / "ebench-out").current("starter")


def test_the_reference_passes_all_idle_none_and_each_habit_fails_in_its_kind(build):
    assert {task.kind for task in build.tasks} == set(KIND_NAMES)
    trials = ebench.trials("ebench-out")
    passed = (trials.outcome == "passed").groupby(trials.model).mean()
    assert (passed["baseline/reference"], passed["baseline/idle"]) == (1, 0)
    for habit, kind in habit_kinds().items():
        own = trials[trials.model == f"baseline/{habit}"]
        assert {build.task(task).kind for task in own.task_id} == {kind}
        assert passed[f"baseline/{habit}"] < 1


@pytest.mark.parametrize(("mode", "perturb"), [("code", ()), ("tools", PERTURBED), ("code", PERTURBED)])
def test_baselines_get_the_same_verdicts_in_code_and_under_perturbations(build, mode, perturb):
    for task in build.tasks:
        habits = {miss.habit for miss in task.near_misses if miss.habit}
        for name in ("reference", "careless", *habits):
            [(_, plain)] = played(build.environment, task, name)
            [(_, other)] = played(build.environment, task, name, mode=mode, perturb=perturb)
            assert plain.passed == other.passed, (task.kind, name, other)
            assert name == "careless" or plain.passed == (name == "reference"), (task.kind, name)


@pytest.mark.anyio
async def test_the_reference_passes_over_mcp(build, tmp_path):
    folder = Folder(tmp_path / "out")
    folder.create()
    async with connected(folder, build, Plan(trials=1)) as client:
        for task in build.tasks:
            assert (await ask(client, "next_task"))["task_id"] == task.id
            for call in task.reference:
                await client.call_tool(call.tool, call.arguments)
            assert (await ask(client, "finish"))["passed"], task.kind


def test_an_archive_is_estimated_played_and_run_at_night_elsewhere(build, tmp_path):
    succeed("export", "build", "--to", tmp_path / "kinds.zip")
    with chdir(tmp_path):
        estimate = succeed("run", "--build", "kinds.zip", "--model", "openai/test", "--dry-run")
        assert f"Dry run: {3 * TASKS} trials" in estimate
        assert Folder(tmp_path / "ebench-out").current("starter").tasks == build.tasks
        for kind in build.kinds:
            task = min((task for task in build.tasks if task.kind == kind), key=lambda t: len(t.reference))
            episode = json.loads(succeed("play", "start", "--domain", "starter", "--task", task.id))[
                "episode"
            ]
            for call in task.reference:
                succeed("play", "call", episode, call.tool, json.dumps(call.arguments))
            assert json.loads(succeed("play", "finish", episode))["passed"], task.kind
        (tmp_path / "benchmark.yaml").write_text("build: kinds.zip\nmodels: baseline/reference\ntrials: 1\n")
        assert "complete, with nothing to compare it to" in succeed("nightly")
