"""A model's context, its turns and its provider, over HTTP."""

from dataclasses import replace
from pathlib import Path

import pytest

from ebench.agents import Agent
from ebench.agents.context import context_need
from tests.agents.servers import call, fails, says
from tests.cli.test_commands import command

pytestmark = pytest.mark.slow


def served(server, **settings):
    return {"model": "openai/test", "api_base": server.url, "retries": 0} | settings


def test_the_usual_turn_limit_grows_with_a_level_and_a_users_own_does_not(project):
    task = project.calibration().pool.tasks[0]
    long = replace(task, reference=task.reference[:1] * 200)
    limits = [
        Agent(model="openai/test", max_turns=turns).for_task(each).turn_limit
        for turns, each in [(None, task), (None, long), (None, replace(long, level=None)), (30, long)]
    ]
    assert limits == [100, 600, 100, 30]


def test_a_level_that_takes_more_turns_than_allowed_is_not_played(project):
    printed = project.calibrate("--max-turns", 3, "--label", "short")[1]
    found = project.calibration("short")
    assert f"The search stays below level {found.search.unfit}" in printed and "max_turns is 3" in printed
    assert "turn_limit" not in {trial["stop_reason"] for trial in found.trials}


def test_a_context_that_holds_no_task_is_no_miss_and_a_larger_one_is_noticed(project, server):
    pool = project.calibration().pool
    need = context_need(Agent(model="openai/test"), pool.environment, pool.tasks[0])
    project.configure(served(server))
    server.models = [{"id": "test", "max_model_len": need - 1}]
    code, printed = project.calibrate("--label", "model")
    assert (code, server.requests) == (1, []) and f"the context holds {need - 1:,}" in printed
    server.models = [{"id": "test", "max_model_len": 100_000}]
    code, printed = project.calibrate("--label", "model")
    assert (code, len(server.probes)) == (0, 1) and "below 1" in printed and "the context" not in printed


def test_misses_that_ran_out_of_turns_are_told(project, server):
    project.configure(served(server), max_turns=4, levels="1")
    server.respond = lambda _: says(calls=[call("list_my_shelves", {})])
    printed = project.calibrate("--label", "model")[1]
    count = len(project.calibration("model").outcomes)
    assert count and f"{count} of the {count} misses ran out of turns" in printed


def test_a_provider_that_is_down_or_returns_no_call_ends_the_search(project, server):
    project.configure(served(server))
    server.respond = lambda _: fails(500)
    assert project.calibrate("--label", "model")[0] == 1 and 0 < len(server.requests) <= 10
    server.probed, server.requests = says("No."), []
    code, printed = project.calibrate("--label", "model")
    assert (code, server.requests) == (1, []) and "no usable tool call" in printed
    assert not project.calibration("model").outcomes


def test_real_rows_are_not_sent_to_an_agent_that_may_be_remote(project):
    database = project.calibration().pool.database
    assert command("init", "real.yaml", "--from", str(database), "--keep-data")[0] == 0
    code, printed = project.calibrate("--domain", Path("real.yaml"))
    assert code == 2 and "holds real data" in printed and len(project.calibration().outcomes)
