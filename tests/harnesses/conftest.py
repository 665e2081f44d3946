"""What `ebench run` makes of one policy, which every adapter must make of it too."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

import ebench
from ebench.domain.kinds import KIND_NAMES
from ebench.store import Build
from tests.agents.servers import Server, server
from tests.cli.test_commands import command
from tests.harnesses.policy import Policy, told

__all__ = ["server"]


@dataclass(frozen=True)
class Run:
    out: Path
    build: Build
    mode: str
    policy: Policy
    passed: dict[str, bool]
    """By task id, as is `progress`."""
    progress: dict[str, float]
    requests: list[dict]


def shown(requests):
    """The prompts, results, replies and tool schemas of some requests, in no order."""

    def schemas(tools):  # whether a tool is `strict` is each client's own setting
        return json.dumps([tool["function"] | {"strict": None} for tool in tools], sort_keys=True)

    return sorted((told(request["messages"]), schemas(request["tools"])) for request in requests)


@pytest.fixture(scope="session")
def run_in(tmp_path_factory):
    """Gives the run in a mode, on a few tasks of every kind."""
    out = tmp_path_factory.mktemp("harnesses")
    where = ("--domain", "starter", "--out", str(out))
    code, printed = command("build", *where, "--kind", "all", "--level", "2", "--tasks", "12")
    assert code == 0, printed
    build = ebench.load(out, "starter")

    @cache
    def run(mode):
        policy = Policy(build.tasks, mode)
        with Server() as server, pytest.MonkeyPatch.context() as patch:
            patch.setenv("OPENAI_API_KEY", "none")
            server.respond = policy.respond
            agent = ("--model", "openai/policy", "--api-base", server.url, "--mode", mode)
            code, printed = command("run", *where, "--build", build.id, *agent, "--trials", "1")
        assert code == 0, printed
        trials = ebench.trials(out).query("model == 'openai/policy' and mode == @mode").set_index("task_id")
        passed = (trials.outcome == "passed").to_dict()
        outcomes = {(task.kind, passed[task.id]) for task in build.tasks}
        lacking = {(kind, outcome) for kind in KIND_NAMES for outcome in (True, False)} - outcomes
        assert lacking <= {
            ("live", False)
        }  # its partners open alike, so both may be solved before they differ
        progress = {task.id: _progress(task, mode, policy) for task in build.tasks}
        return Run(out, build, mode, policy, passed, progress, server.requests)

    return run


def _progress(task, mode, policy):
    with task.open(mode) as episode:
        messages = episode.messages
        while not episode.done:
            message = policy.reply(messages)
            messages += [message, *episode.step(message)]
        return episode.grade().progress


@pytest.fixture(params=["tools", "code"])
def run(run_in, request):
    return run_in(request.param)
