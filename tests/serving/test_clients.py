"""The official client against the real command."""

import json
import subprocess

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

import ebench
from ebench.serving.connections import Offer
from ebench.serving.handles import Handles
from ebench.store.plans import Plan
from ebench.store.retired import retire
from tests.serving.conftest import ask, refusal, solve

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("era", ["auto", pytest.param("legacy", marks=pytest.mark.slow)])
async def test_a_task_is_solved_over_stdio_and_scored(stdio, folder, build, era):
    task = build.tasks[1]
    async with Client(stdio("--task", task.id), mode=era) as client:
        assert all(message["content"] in client.instructions for message in build.episode(task.id).messages)
        kept = client.instructions[:200]
        assert "`get_task`" in kept and "`finish`" in kept
        given = await ask(client, "get_task")
        assert [given["system"], given["request"]] == [m["content"] for m in build.episode(task.id).messages]
        shown = client.instructions + (await client.list_tools()).model_dump_json()
        assert not any(change.row["book_id"] in shown for change in task.changes if "book_id" in change.row)
        assert "get_book" in await refusal(client, "get_bok")
        assert "name" in await refusal(client, "create_shelf")
        assert "no arguments" in await refusal(client, "finish", summary="done")
        verdict = await solve(client, task)
        assert verdict["passed"] and await ask(client, "finish") == verdict
        assert "is finished" in await refusal(client, "list_my_shelves")
    trials = ebench.trials(folder.root)[["model", "outcome", "calls", "failed_calls"]]
    assert trials.values.tolist() == [["mine", "passed", 6, 2]]
    assert ebench.scores(folder.root)[["model", "avg_low"]].values.tolist() == [["mine", 1 / 6]]


async def test_each_http_connection_has_its_own_episode(http, folder, build):
    task = build.tasks[0]
    url, _ = http("--task", task.id)
    async with Client(url) as one, Client(url) as two, Client(url, mode="legacy") as three:
        assert task.instruction in one.instructions
        before = await ask(two, "list_my_shelves")
        await ask(three, "create_shelf", name="Left unfinished")
        assert await ask(three, "list_my_shelves") != before
        assert await ask(two, "list_my_shelves") == before
        assert (await solve(one, task))["passed"]
        assert await ask(two, "list_my_shelves") == before
        assert (await ask(two, "finish"))["diagnosis"] == "no writes"
    trials = ebench.trials(folder.root)[["trial", "outcome"]]
    assert trials.values.tolist() == [[1, "passed"], [2, "failed"]]
    assert ebench.scores(folder.root)[["model", "avg_low"]].values.tolist() == [["mine", 1 / 6]]


async def test_a_domain_is_shared_out_among_connections_and_resumes(http, stdio, folder, build):
    flags = ("--trials", "2", "--limit", "4")
    retire(folder, "starter", build.tasks[2].id, "unclear")
    url, log = http(*flags)
    async with Client(url) as quitter:
        assert "next_task first" in await refusal(quitter, "finish")
        dropped = await ask(quitter, "next_task")
        assert await ask(quitter, "next_task") == dropped
        await ask(quitter, "create_shelf", name="Left unfinished")
    assert "abandoned" in log.readline() and ebench.trials(folder.root).empty
    async with Client(url) as client:
        assert await ask(client, "next_task") == dropped
        assert await solve(client, build.task(dropped["task_id"])) == {"passed": True}
    assert ebench.scores(folder.root)[["k", "coverage"]].values.tolist() == [[2, pytest.approx(1 / 6)]]

    async def work(server):
        async with Client(server) as client:
            while not (given := await ask(client, "next_task"))["done"]:
                task = build.task(given["task_id"])
                assert given["request"] == task.instruction
                await (solve(client, task) if given["trial"] == 1 else ask(client, "finish"))

    async with Client(url) as slow:
        await ask(slow, "next_task")
        async with anyio.create_task_group() as group:
            for server in (url, url, url, stdio(*flags)):
                group.start_soon(work, server)
        assert ebench.scores(folder.root).not_evaluated.tolist() == [1]
        await ask(slow, "finish")
        assert await ask(slow, "next_task") == {"done": True, "in_progress": 0}
    assert len(ebench.trials(folder.root)) == 6
    [row] = ebench.scores(folder.root).itertuples()
    assert (row.k, row.tasks, row.complete, row.avg) == (2, 3, True, pytest.approx(2 / 6))


async def test_without_sessions_a_handle_stands_for_one_episode(http, folder, build):
    url, _ = http("--limit", "2")
    async with Client(f"{url}?stateless") as one, Client(url, mode="2026-07-28") as other:
        assert one.protocol_version == "2026-07-28" and "`next_task`" in one.instructions
        needing = {t.name: "episode" in t.input_schema["required"] for t in (await one.list_tools()).tools}
        assert not needing.pop("next_task") and all(needing.values())
        assert "is missing" in await refusal(one, "finish")
        assert "is unknown" in await refusal(one, "finish", episode="made up")
        first, second = await ask(one, "next_task"), await ask(one, "next_task")
        assert await ask(other, "next_task", episode=first["episode"]) == first
        assert await ask(other, "next_task") == {"done": True, "in_progress": 2}
        async with Client(url) as in_session:
            assert (await ask(in_session, "next_task"))["done"]
        verdict = await solve(other, build.task(first["task_id"]), episode=first["episode"])
        assert verdict["passed"]
        assert (await ask(one, "next_task", episode=first["episode"]))["done"]
        assert await ask(one, "finish", episode=first["episode"]) == verdict
        assert (await ask(one, "finish", episode=second["episode"]))["diagnosis"] == "no writes"
    assert sorted(ebench.trials(folder.root).outcome) == ["failed", "passed"]


async def test_an_idle_handle_loses_its_task_and_records_nothing(series, folder, build):
    said = []
    handles = Handles(Offer(series, build, "tools", Plan(trials=1), said.append), idle=0)
    lost = (await handles.call("next_task", {})).value
    async with anyio.create_task_group() as group:
        group.start_soon(handles.lines.sweep)
        while not said:
            await anyio.sleep(0.05)
        group.cancel_scope.cancel()
    assert said == [f"{lost['task_id']}: abandoned, not recorded"]
    assert "idle" in (await handles.call("finish", {"episode": lost["episode"]})).error
    assert (await handles.call("next_task", {})).value["task_id"] == lost["task_id"]
    assert ebench.trials(folder.root).empty


async def test_http_refuses_a_wrong_token_host_or_origin(http, build):
    url, _ = http("--task", build.tasks[0].id, token="s3cret")
    right = {"Authorization": "Bearer s3cret"}
    async with httpx2.AsyncClient(trust_env=False) as web:
        for headers, status in [
            ({}, 401),
            ({"Authorization": "Bearer s3cre"}, 401),
            ({"Authorization": b"Bearer \xe9"}, 401),
            (right | {"Host": "rebound.example"}, 421),
            (right | {"Origin": "http://rebound.example"}, 403),
        ]:
            for era in ({}, {"MCP-Protocol-Version": "2026-07-28"}):
                assert (await web.post(url, json={}, headers=headers | era)).status_code == status
        web.headers.update(right)
        async with Client(streamable_http_client(url, http_client=web)) as client:
            assert (await solve(client, build.tasks[0]))["passed"]


@pytest.mark.slow
async def test_a_client_that_vanishes_loses_its_task_and_a_quiet_one_does_not(http):
    url, log = http("--idle", "1")
    async with Client(url) as quiet:
        kept = await ask(quiet, "next_task")
        async with Client(streamable_http_client(url, terminate_on_close=False)) as vanishing:
            lost = await ask(vanishing, "next_task")
        assert await anyio.to_thread.run_sync(log.readline) == f"{lost['task_id']}: abandoned, not recorded\n"
        async with Client(url) as client:
            assert await ask(client, "next_task") == lost
        assert await ask(quiet, "next_task") == kept


@pytest.mark.slow
async def test_running_code_holds_up_no_other_connection(http, build):
    task, order = build.tasks[0], []
    url, _ = http("--task", task.id, "--mode", "code")

    async def spin(client):
        await refusal(client, "exec_code", code="while True: pass")
        order.append("stopped")

    async with Client(url) as busy, Client(url) as other, anyio.create_task_group() as group:
        group.start_soon(spin, busy)
        await anyio.wait_all_tasks_blocked()
        assert not (await other.call_tool("exec_code", {"code": task.solution})).is_error
        order.append((await ask(other, "finish"))["passed"])
    assert order == [True, "stopped"]


@pytest.mark.slow
def test_stdout_holds_nothing_but_protocol(stdio):
    server = stdio()
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    calls = [("tools/call", {"name": name}) for name in ("next_task", "finish")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([server.command, *server.args], text=True, **pipes) as process:
        for number, (method, params) in enumerate([("initialize", hello), *calls]):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(request), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline()).keys() == {"jsonrpc", "id", "result"}
        assert process.communicate()[0] == "" and process.returncode == 0
