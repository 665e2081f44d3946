"""Inspect AI's own command, which finds the tasks by their entry point."""

import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

import ebench
from tests.agents.servers import call, says
from tests.conftest import DOMAINS
from tests.harnesses.conftest import shown
from tests.harnesses.faults import with_faults
from tests.harnesses.policy import Policy

pytestmark = pytest.mark.slow


@pytest.fixture
def evaluate(server, tmp_path):
    def log_of(task, *flags, **options):
        command = [Path(sys.executable).with_name("inspect"), "eval", task, *flags]
        command += [f"-T{name}={value}" for name, value in options.items()]
        command += ["--model", "openai-api/local/policy", "--log-format", "json", "--display", "plain"]
        variables = {"LOCAL_API_KEY": "none", "LOCAL_BASE_URL": server.url, "XDG_DATA_HOME": str(tmp_path)}
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        [file] = tmp_path.glob("logs/*_*.json")
        return json.loads(file.read_bytes())

    return log_of


def scores(log, name):
    return {
        each["id"]: each["scores"]["verdict"]["value"][name] for each in log["samples"] if each.get("scores")
    }


def test_a_policy_is_shown_the_same_and_gets_the_same_verdicts(run, server, evaluate):
    server.respond = run.policy.respond
    log = evaluate("ebench/build", out=run.out, domain="starter", mode=run.mode)
    assert log["status"] == "success", log.get("error")
    assert (scores(log, "passed"), scores(log, "progress")) == (run.passed, run.progress)
    assert shown(server.requests) == shown(run.requests)
    [passed] = (each["metrics"] for each in log["results"]["scores"] if each["name"] == "passed")
    assert passed["accuracy"]["value"] == pytest.approx(sum(run.passed.values()) / len(run.passed))


def test_fresh_tasks_are_those_of_the_stream(server, evaluate):
    tasks = list(islice(ebench.stream("starter", "cases", 1, seed=3, split="test"), 4))
    server.respond = Policy(tasks, "tools").respond
    log = evaluate("ebench/starter", kind="cases", level=1, count=4, seed=3)
    assert [scores(log, "passed")[task.id] for task in tasks] == [1, 0, 1, 0]


def test_a_providers_fault_is_an_error_and_a_models_limit_is_graded(run_in, server, evaluate):
    run = run_in("tools")
    server.respond, expected = with_faults(run)
    log = evaluate("ebench/build", "--no-fail-on-error", out=run.out, domain="starter")
    faulted = run.passed.keys() - expected.keys()
    assert {each["id"] for each in log["samples"] if each.get("error")} == faulted
    assert scores(log, "passed") == expected


def test_arguments_that_are_no_json_are_refused_and_a_limit_still_gives_a_score(server, evaluate):
    server.respond = lambda _: says(calls=[call("list_my_shelves", '{"cut": ')])
    log = evaluate("ebench/yaml", "--message-limit", "6", domain=DOMAINS / "starter.yaml", count=1, level=1)
    assert "error" in json.loads(server.requests[1]["messages"][-1]["content"])
    assert log["samples"][0]["limit"]["type"] == "message"
    assert list(scores(log, "progress").values()) == [0]
