"""One task gets one verdict, whatever kind of agent plays it, live and from the store."""

import json
from dataclasses import fields

import pytest
from mcp import Client as McpClient

import ebench
from ebench.agents import Agent
from ebench.agents.adapted import unsolvable
from ebench.agents.baselines import baseline
from ebench.agents.functions import play_function
from ebench.agents.loop import play
from ebench.environment import Scenario
from ebench.environment.perturbations import Perturbation
from ebench.grading import Criteria
from ebench.models.client import Client
from ebench.running.outside import outside_series, submit
from ebench.serving.connections import Offer
from ebench.serving.handles import Handles
from ebench.serving.protocol import Line, mcp_server
from ebench.store import Folder
from ebench.store.plans import Plan
from tests.agents.builds import publish_tasks
from tests.agents.servers import call, says, server  # noqa: F401
from tests.cli.test_commands import command
from tests.scenarios.plays import plays
from tests.serving.conftest import ask

pytestmark = pytest.mark.anyio


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "out")


@pytest.fixture
def build(folder, world, tasks):
    return publish_tasks(folder, world, list(tasks.values()))


def recorded(folder, build, trial):
    return submit(outside_series(folder, build, "mine", "tools"), build, trial).diagnosis


async def as_model(folder, build, task, moves, server):  # noqa: F811
    server.script(*(says(move) if isinstance(move, str) else says(calls=[call(*move)]) for move in moves))
    agent = Agent(model="openai/test", api_base=server.url)
    trial = await play(agent, Client(agent), build.episode(task.id), task.id, 1)
    assert not server.objections
    return recorded(folder, build, trial)


async def as_function(folder, build, task, moves, _):
    left = iter(moves)

    def solve(episode):
        assert episode.messages[-1]["role"] == "user"
        for move in left:
            if isinstance(move, str):
                return move
            episode.call(*move)
        return None

    trial = await play_function(
        Agent(model="python/mine:solve"), solve, build.episode(task.id), task.id, 1, print
    )
    assert trial.evaluated, trial.error
    return recorded(folder, build, trial)


def connected(folder, build, work):
    offer = Offer(outside_series(folder, build, "mine", "tools"), build, "tools", work, lambda _: None)
    line = Line(offer)
    return McpClient(mcp_server(offer, lambda _: line), mode="legacy")


async def over_mcp(folder, build, task, moves, _):
    async with connected(folder, build, task.id) as client:
        for move in moves:
            await client.call_tool(*(("finish", {"message": move}) if isinstance(move, str) else move))
        while "reply" in (ending := await ask(client, "finish")):
            pass
    return ending["diagnosis"]


async def by_handle(folder, build, task, moves, _):
    offer = Offer(outside_series(folder, build, "mine", "tools"), build, "tools", task.id, lambda _: None)
    handles = Handles(offer, idle=60)
    handle = {"episode": (await handles.call("get_task", {})).value["episode"]}
    for move in moves:
        tool, arguments = ("finish", {"message": move}) if isinstance(move, str) else move
        await handles.call(tool, arguments | handle)
    while "reply" in (ending := (await handles.call("finish", handle)).value):
        pass
    return ending["diagnosis"]


async def from_a_shell(folder, build, task, moves, _):
    def run(*arguments):
        code, printed = command("play", *arguments, "--out", str(folder.root))
        assert code == 0, printed
        return printed

    episode = json.loads(run("start", "--domain", "starter", "--task", task.id))["episode"]
    for move in moves:
        if isinstance(move, str):
            run("finish", episode, "--message", move)
        else:
            run("call", episode, move[0], json.dumps(move[1]))
    while "reply" in (ending := json.loads(run("finish", episode))):
        pass
    return ending["diagnosis"]


def test_each_field_has_a_task_that_is_played_right_and_wrong(world, tasks):
    unwritten = {"guidance", "asking"}  # only a kind sets these
    names = {field.name for kind in (Scenario, Criteria) for field in fields(kind)} - unwritten
    assert names == set(tasks)
    assert {(task.shape, bool(diagnosis)) for task, _, diagnosis in plays(world, tasks)} == {
        (name, failed) for name in names for failed in (False, True)
    }


@pytest.mark.parametrize("way", [as_model, as_function, over_mcp, by_handle, from_a_shell])
async def test_every_way_in_gives_the_same_verdicts(way, folder, build, world, tasks, server, monkeypatch):  # noqa: F811
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    cases = plays(world, tasks)
    expected = [(task.shape, diagnosis) for task, _, diagnosis in cases]
    assert [
        (task.shape, await way(folder, build, task, moves, server)) for task, moves, _ in cases
    ] == expected
    stored = ebench.trials(folder.root).sort_values("ended_at").fillna({"diagnosis": ""})
    assert stored.diagnosis.tolist() == [diagnosis or "" for _, diagnosis in expected]


@pytest.mark.parametrize("mode", ["tools", "code", "search"])
async def test_the_reference_passes_every_task_and_idling_none(build, mode):
    for model, passes in (("baseline/reference", True), ("baseline/idle", False)):
        agent = Agent(model=model, mode=mode)
        for task in build.tasks:
            episode = build.episode(task.id, mode)
            await play(agent, baseline(agent, task, 1, Perturbation(build.environment)), episode, task.id, 1)
            assert episode.grade().passed == passes, (task.shape, episode.grade())


def test_search_mode_gives_the_same_verdicts(world, tasks):
    for task, moves, diagnosis in plays(world, tasks):
        episode = task.episode(world, "search")
        for move in moves:
            if isinstance(move, str):
                episode.say(move)
            else:
                episode.call("call_tool", {"name": move[0], "arguments": json.dumps(move[1])})
        while not episode.done:
            episode.say("")
        assert episode.grade().diagnosis == diagnosis, task.shape


async def test_search_mode_works_over_mcp(folder, build):
    task = next(task for task in build.tasks if task.shape == "changes")
    offer = Offer(outside_series(folder, build, "mine", "search"), build, "search", task.id, lambda _: None)
    line = Line(offer)
    async with McpClient(mcp_server(offer, lambda _: line), mode="legacy") as client:
        offered = {tool.name for tool in (await client.list_tools()).tools}
        assert offered == {"search_tools", "call_tool", "get_task", "finish"}
        for each in task.reference:
            assert (await ask(client, "search_tools", query=each.tool))["tools"][0]["name"] == each.tool
            await client.call_tool("call_tool", {"name": each.tool, "arguments": each.arguments})
        assert (await ask(client, "finish"))["passed"]


def test_each_can_be_solved_under_every_perturbation(world, tasks):
    perturbation = Perturbation(world, ("intent", "interface", "output", "runtime"))
    assert {task.shape: fault for task, fault in unsolvable(perturbation, tasks.values()) if fault} == {}


async def test_mcp_offers_each_task_its_own_tools(folder, build):
    async def names():
        return {tool.name for tool in (await client.list_tools()).tools} - {
            *build.domain.tools,
            "finish",
            "next_task",
        }

    async with connected(folder, build, Plan(trials=1)) as client:
        assert await names() == {"ask_user", "decline", "submit_answer", "tell_user"}
        while not (opened := await ask(client, "next_task"))["done"]:
            own = build.task(opened["task_id"]).scenario.tools
            assert await names() == {schema["function"]["name"] for schema in own}
            while "reply" in await ask(client, "finish"):
                pass
    assert len(ebench.trials(folder.root)) == len(build.tasks)


async def test_a_trial_keeps_the_calls_inside_code_and_its_closing_message(folder, build, tasks):
    task = tasks["forbidden"]

    def solve(episode):
        episode.call(
            "exec_code", {"code": "try:\n    delete_shelf('sh_' + 'x')\nexcept ValueError:\n    pass"}
        )
        return {"role": "assistant", "content": [{"type": "text", "text": "All done."}]}

    agent = Agent(model="python/mine:solve", mode="code")
    recorded(
        folder, build, await play_function(agent, solve, build.episode(task.id, "code"), task.id, 1, print)
    )
    [trial] = ebench.trials(folder.root).id
    printed = command("trial", trial, "--out", str(folder.root))[1]
    for line in (
        "delete_shelf(id='sh_x'): refused",
        "assistant: All done.",
        "It called delete_shelf.",
        "forbidden call",
    ):
        assert line in printed
