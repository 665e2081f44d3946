"""A trial that the budget or Ctrl-C stops goes on from its last turn."""

import os
import signal

import pytest

import ebench
from ebench.store.series import Series
from ebench.store.unfinished import UnfinishedTrials
from tests.agents.servers import HANG, call, says


@pytest.fixture
def solver(project, server):
    """Solves the first task in seven replies, a call at a time."""
    task = project.build.tasks[0]
    calls = [task.reference[0]] * 2 + list(task.reference)

    def respond(request):
        done = sum(message["role"] == "tool" for message in request["messages"])
        return says(
            calls=[call(each.tool, each.arguments) for each in calls[done : done + 1]], content="On it."
        )

    server.respond = respond
    return respond


def standing(project):
    [trial] = ebench.trials(project.folder.root).itertuples()
    [cost] = ebench.scores(project.folder.root).cost
    return trial.outcome, trial.turns, round(cost, 6)


def test_a_budget_stops_at_a_request_and_no_turn_is_paid_for_twice(project, server, solver):
    code, printed = project.run("--limit", 1, "--budget", 0.25)
    assert (code, len(server.requests), standing(project)) == (1, 3, ("not_evaluated", 3, 0.3))
    assert "Spent $0.30 of the budget of $0.25" in printed
    project.run("--limit", 1, "--budget", 0.2)
    assert (len(server.requests), standing(project)) == (5, ("not_evaluated", 5, 0.5))
    assert project.run("--limit", 1, "--budget", 1)[0] == 0
    assert (len(server.requests), standing(project)) == (7, ("passed", 7, 0.7))
    assert [len(request["messages"]) for request in server.requests] == list(range(2, 16, 2))
    assert not list(project.folder.root.glob("trials/*/unfinished/*"))


def test_a_request_that_was_billed_before_the_budget_stopped_its_retry_stays_in_the_cost(
    project, server, solver
):
    project.configure(retries=1)
    server.script(says("Half a", finish="error"))
    project.run("--limit", 1, "--budget", 0.1)
    server.respond = solver
    project.run("--limit", 1)
    assert (len(server.requests), standing(project)) == (8, ("passed", 7, 0.8))


def test_ctrl_c_keeps_the_turns_that_were_paid_for(project, server, solver):
    def respond(request):
        if len(server.requests) == 5:
            os.kill(os.getpid(), signal.SIGINT)
            return HANG
        return solver(request)

    server.respond = respond
    assert project.run("--limit", 1)[0] == 130
    assert project.run("--limit", 1)[0] == 0
    assert server.requests[5]["messages"] == server.requests[4]["messages"]
    assert (len(server.requests), standing(project)) == (8, ("passed", 7, 0.7))


def test_a_torn_line_loses_only_the_turns_from_there_on(project, server, solver):
    project.run("--limit", 1, "--budget", 0.3)
    [file] = project.folder.root.glob("trials/*/unfinished/*")
    file.write_bytes(file.read_bytes()[:-20])
    [series] = Series.stored(project.folder)
    assert len(UnfinishedTrials(series).read(project.build.tasks[0].id, 1)) == 2
    project.run("--limit", 1)
    assert (len(server.requests), standing(project)[:2]) == (8, ("passed", 7))
