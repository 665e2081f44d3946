"""verifiers' own command. It cannot be installed beside Inspect's provider, so .ci/run gives it a venv."""

import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from platformdirs import user_cache_path

import ebench
from tests.agents.servers import call, says
from tests.harnesses.conftest import shown
from tests.harnesses.faults import with_faults
from tests.harnesses.policy import Policy

pytestmark = pytest.mark.apart


@pytest.fixture
def evaluate(server, tmp_path):
    def traces_of(*flags, **options):
        command = [Path(sys.executable).with_name("vf-eval"), "ebench-verifiers", *flags]
        for name, value in options.items():
            command += [f"--env.taskset.{name}", str(value)]
        command += ["--model", "policy", "--client.base-url", server.url, "--client.api-key-var", "LOCAL_KEY"]
        command += ["--no-push", "--no-rich"]
        variables = os.environ | {"LOCAL_KEY": "none", "HOME": str(tmp_path)}
        variables["XDG_CACHE_HOME"] = str(user_cache_path())  # the sandbox is slow to compile
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        [file] = tmp_path.glob("outputs/*/traces.jsonl")
        traces = (trace for line in file.read_bytes().splitlines() for trace in json.loads(line)["traces"])
        return {trace["task"]["data"]["id"]: trace for trace in traces}

    return traces_of


def passed(traces):
    return {id: trace["metrics"]["passed"] for id, trace in traces.items() if trace["ok"]}


def test_a_policy_is_shown_the_same_and_gets_the_same_verdicts(run, server, evaluate):
    server.respond = run.policy.respond
    traces = evaluate(out=run.out, domain="starter", mode=run.mode)
    assert passed(traces) == run.passed
    assert {id: trace["rewards"]["progress"]["score"] for id, trace in traces.items()} == run.progress
    assert shown(server.requests) == shown(run.requests)


def test_fresh_tasks_are_those_of_the_stream(server, evaluate):
    tasks = list(islice(ebench.stream("starter", "cases", 1, seed=3), 4))
    server.respond = Policy(tasks, "tools").respond
    traces = evaluate("-n", "4", domain="starter", kind="cases", level=1, seed=3)
    assert [passed(traces)[task.id] for task in tasks] == [1, 0, 1, 0]


def test_a_providers_fault_is_an_error_and_a_models_limit_is_graded(run_in, server, evaluate):
    run = run_in("tools")
    server.respond, expected = with_faults(run)
    traces = evaluate(out=run.out, domain="starter")
    faulted = run.passed.keys() - expected.keys()
    assert {id for id, trace in traces.items() if trace["errors"] and not trace["rewards"]} == faulted
    assert passed(traces) == expected


def test_a_malformed_call_is_the_models_fault_and_a_limit_still_gives_a_score(server, evaluate):
    server.respond = lambda _: says(calls=[call("list my shelves", '{"cut": ')])
    [trace] = evaluate("--env.agent.max-turns", "2", domain="starter", level=1, count=1).values()
    assert (len(server.requests), trace["stop_condition"], trace["metrics"]) == (
        2,
        "max_turns",
        {"passed": 0},
    )
