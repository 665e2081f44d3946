"""Times model turns, concurrent trials and scoring: `python benchmarks/rollouts.py OUT`, after `ebench build`.

Each measure works on a scratch copy of OUT's first build, and returns (measure, target, result) rows.
"""

import asyncio
import json
import multiprocessing
import re
import resource
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

from ebench.agents import Agent
from ebench.agents.loop import converse
from ebench.compute.collector import rare_collections
from ebench.environment.turns import Tools
from ebench.messages import Message
from ebench.models.client import Client
from ebench.models.library import load_litellm
from ebench.running.planning import pending
from ebench.running.rollouts import roll_out
from ebench.scoring.scores import score
from ebench.store import Build, Folder
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series
from ebench.tasks.task import Call

Row = tuple[str, str, str]
_SPAWN = multiprocessing.get_context("spawn")
_CONCURRENT, _LATENCY = 256, 5.0


def turn_overhead(out: str | Path) -> list[Row]:
    """CPU of a turn through the agent loop, against `litellm.acompletion` with the same messages and tools.

    The transcripts are made of the build's reference calls and their results. A loopback server in another
    process answers at once, with a tool call. The tool's own time is left out. Each side takes ten turns,
    on the same growing transcript, and the sides alternate. The result is the median of fifteen ratios.
    """
    with _scratch(out) as (_, build), _server(_first_read(build), latency=0, calls=sys.maxsize) as agent:
        return asyncio.run(_turn_rows(build, agent))


def throughput(out: str | Path) -> list[Row]:
    """Turns per second of 256 trials at once, as a share of 256 for every 5 s.

    A loopback server in another process answers after 5 s. Each of 256 trials takes twelve turns, with a
    read in all but the last, and is stored durably. The clock runs from the first episode's opening until
    the last trial is in Parquet, so the ramps count. One request before it does LiteLLM's imports. There is
    one run, shown with its median trial. It needs a whole core, so the CPU that it got is shown too.
    """
    turns = 12
    with _scratch(out) as (folder, build), _server(_first_read(build), _LATENCY, turns - 1) as agent:
        series = Series.of(folder, build.fingerprint, agent)
        work = pending(series, build, Plan(trials=_CONCURRENT))
        work = sorted(work, key=lambda slot: slot[1])[:_CONCURRENT]
        asyncio.run(_warm_up(build, agent))
        with rare_collections():
            start, cpu = time.perf_counter(), time.process_time()
            roll_out(series, build, agent, work, _CONCURRENT)
            seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
        trials = list(series.attempts(["turns", "seconds"]))
    if [trial["turns"] for trial in trials] != [turns] * _CONCURRENT:
        raise RuntimeError("Some trials did not run to their end.")
    ideal, typical = turns * _LATENCY, median(trial["seconds"] for trial in trials)
    result = f"{ideal / seconds:.0%} (median trial {ideal / typical:.0%}, on {cpu / seconds:.0%} of a core)"
    return [
        ("256 concurrent trials against a server with 5 s latency", "85% of the ideal throughput", result)
    ]


def trial_scaling(out: str | Path) -> list[Row]:
    """CPU time and peak memory of rollouts and of scoring, at two trials of 30 tasks and at twenty.

    The agent is baseline/careless. Each size runs in a new process, with its imports done and the build
    loaded before the clock starts. The results are medians of three runs.
    """
    runs: dict[int, list[Sequence[float]]] = {2: [], 20: []}
    for _ in range(3):
        for trials, found in runs.items():
            with ProcessPoolExecutor(1, _SPAWN) as pool:
                found.append(pool.submit(_play_and_score, out, trials).result())
    few, many = ([median(each) for each in zip(*found, strict=True)] for found in runs.values())
    sizes = f"{many[0]:,.0f} trials against {few[0]:,.0f}"
    rows = [
        (f"{name}, {sizes}", "12x the time", f"{many[at] / few[at]:.1f}x ({many[at]:.2f} s, {few[at]:.2f} s)")
        for name, at in (("rollouts", 1), ("scoring", 2))
    ]
    return [*rows, (f"peak memory of both, {sizes}", "flat", f"{many[3]:.0f} MB, {few[3]:.0f} MB")]


def _play_and_score(out: str | Path, trials: int) -> tuple[int, float, float, float]:
    agent = Agent(model="baseline/careless")
    with _scratch(out) as (folder, build), rare_collections():
        for label, plan in (("warm-up", Plan(trials=1, limit=2)), ("timed", Plan(trials=trials, limit=30))):
            series = Series.of(folder, build.fingerprint, agent, label)
            start = time.process_time()
            work = pending(series, build, plan)
            save_plan(series, build, plan)
            roll_out(series, build, agent, work, 8)
            played = time.process_time()
            score(series, build, plan).publish()
            scored = time.process_time()
    return len(work), played - start, scored - played, _peak_megabytes()


def _peak_megabytes() -> float:
    # On Linux, `ru_maxrss` starts from the parent's size.
    with suppress(OSError):
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


async def _warm_up(build: Build, agent: Agent) -> None:
    with build.episode(build.tasks[0].id) as episode:
        await Client(agent).reply(episode.messages, episode.tools)
    await asyncio.sleep(0.5)  # LiteLLM logs in the background


async def _turn_rows(build: Build, agent: Agent) -> list[Row]:
    rows = []
    for calls in (0, 20, 150):
        opening, ours, bare = await _turn_times(build, agent, calls)
        ratio = median(mine / theirs for mine, theirs in zip(ours, bare, strict=True))
        size = f"{len(opening)} messages ({len(json.dumps(opening)) / 1e3:,.0f} kB)"
        result = f"{ratio:.2f}x ({median(ours):.1f} ms, {median(bare):.1f} ms)"
        rows.append((f"CPU per model turn after {size}, against a bare LiteLLM call", "1.25x", result))
    return rows


async def _turn_times(
    build: Build, agent: Agent, calls: int
) -> tuple[list[Message], list[float], list[float]]:
    litellm, client, read, turns = load_litellm(), Client(agent), _first_read(build), 10
    with build.episode(build.tasks[0].id) as episode:
        opening, tools, result = (
            list(episode.messages),
            episode.tools,
            episode.call(read.tool, read.arguments),
        )
        reads = (call for task in build.tasks for call in task.reference if not call.writes)
        for number, call in enumerate(islice(cycle(reads), calls)):
            key, text = f"earlier{number}", episode.call(call.tool, call.arguments).text
            opening += [_calling(call, key), {"role": "tool", "tool_call_id": key, "content": text}]

    async def through_loop() -> list[Message]:
        talk = await converse(client, opening, tools, Tools(lambda *_: result), turns=turns)
        if talk.stop != "turn_limit":
            raise RuntimeError(f"The conversation broke off: {talk.error}")
        return talk.messages

    transcript = await through_loop()

    async def directly() -> None:
        for turn in range(turns):
            messages = transcript[: len(opening) + 2 * turn]
            await litellm.acompletion(
                model=agent.model, messages=messages, tools=tools, api_base=agent.api_base, api_key="none"
            )

    async def milliseconds(side: Callable[[], Awaitable[Any]]) -> float:
        start = time.process_time()
        await side()
        await asyncio.sleep(0.02)  # LiteLLM logs in the background
        return (time.process_time() - start) * 1000 / turns

    await milliseconds(directly)
    pairs = [(await milliseconds(through_loop), await milliseconds(directly)) for _ in range(15)]
    return opening, [ours for ours, _ in pairs], [bare for _, bare in pairs]


@contextmanager
def _scratch(out: str | Path) -> Iterator[tuple[Folder, Build]]:
    source = Folder(out).existing()
    build = source.current(source.domains()[0])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(scratch)
        yield folder, Build(shutil.copytree(build.path, folder.build_path(build.id)))


def _first_read(build: Build) -> Call:
    return next(call for task in build.tasks for call in task.reference if not call.writes)


def _calling(call: Call, key: str) -> Message:
    function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
    return {"role": "assistant", "tool_calls": [{"id": key, "type": "function", "function": function}]}


@contextmanager
def _server(call: Call, latency: float, calls: int) -> Iterator[Agent]:
    """A model that makes this call so many times in each conversation, and then stops."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        process = _SPAWN.Process(target=_serve, args=(listener, _calling(call, "call"), latency, calls))
        process.start()
        try:
            with socket.create_connection(listener.getsockname(), timeout=60) as waiting:
                waiting.shutdown(socket.SHUT_WR)
                waiting.recv(1)  # until the server is up, and closes it
            yield Agent(model="openai/loopback", api_base=f"http://127.0.0.1:{listener.getsockname()[1]}/v1")
        finally:
            process.kill()
            process.join()


def _serve(listener: socket.socket, calling: Message, latency: float, calls: int) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                request = await reader.readexactly(int(re.findall(rb"(?i)content-length: *(\d+)", head)[0]))
                await asyncio.sleep(latency)
                done = request.count(b'"tool_call_id"') >= calls
                message = {"role": "assistant", "content": "Done."} if done else calling
                choice = {"index": 0, "message": message, "finish_reason": "stop" if done else "tool_calls"}
                usage = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}
                body = json.dumps({"id": "1", "model": "loopback", "choices": [choice], "usage": usage})
                fields = f"Content-Type: application/json\r\nContent-Length: {len(body)}"
                writer.write(f"HTTP/1.1 200 OK\r\n{fields}\r\n\r\n{body}".encode())

    async def forever() -> None:
        await (await asyncio.start_server(answer, sock=listener, backlog=1024)).serve_forever()

    asyncio.run(forever())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for benchmark in (turn_overhead, throughput, trial_scaling):
        for row in benchmark(sys.argv[1]):
            print(" | ".join(row), flush=True)
