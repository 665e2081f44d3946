"""Opening, playing and grading episodes, on a build's own tasks with their reference calls."""

import json
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import median, quantiles

import psutil

import ebench
from benchmarks.machine import Failed
from benchmarks.suite import Row, Suite, ratio
from ebench.environment import Episode
from ebench.messages import Message
from ebench.store import Build
from ebench.tasks.task import Call, Task

_PASSES = 3
_LIVE = 1000
_STRIDE = 10
_CLOSING = {"role": "assistant", "content": "Done."}


def episode(suite: Suite) -> Iterator[Row]:
    """The time to open an episode and to grade it after its reference calls, and the time of each call.

    Every task is played three times, one episode after another, with the build already loaded. The
    medians are over all episodes and over all calls but each episode's first, which switches episode.
    """
    for domain in suite.default.domains:
        episodes, calls = _play(ebench.load(suite.folder(suite.default), domain), _PASSES)
        yield Row(
            f"open an episode and grade it, calls excluded: {domain}",
            "2 ms",
            _spread(episodes),
            f"{len(episodes):,}",
        )
        yield Row(f"one tool call: {domain}", "0.2 ms", _spread(calls), f"{len(calls):,}")


def steps(suite: Suite) -> Iterator[Row]:
    """`step` calls a second in one process, each with one reference call as JSON text, and a closing message.

    Every task is played three times. The time includes opening and grading the episodes.
    """
    for domain in suite.default.domains:
        build = ebench.load(suite.folder(suite.default), domain)
        _play(build, 0)
        plays = [(task, [*map(_turn, task.reference), _CLOSING]) for task in build.tasks] * _PASSES
        start = time.perf_counter()
        for task, turns in plays:
            attempt = build.episode(task.id)
            for turn in turns:
                attempt.step(turn)
            _require_pass(task, attempt)
        seconds, count = time.perf_counter() - start, sum(len(turns) for _, turns in plays)
        yield Row(f"`step` calls a second: {domain}", "5,000", f"{count / seconds:,.0f}", f"{count:,}")


def episode_scaling(suite: Suite) -> Iterator[Row]:
    """Opening and grading as in `episode`, at `--scale 10` against scale 1, on the builds of `growth`.

    The two builds have other tasks, and grading takes time by the row, so the measure names the median
    number of changed rows on each side.
    """
    small = suite.small
    builds = [ebench.load(suite.folder(each), small.domains[0]) for each in (replace(small, scale=10), small)]
    large, base = (_play(build, _PASSES)[0] for build in builds)
    rows = " and ".join(f"{median(len(task.changes) for task in build.tasks):g}" for build in builds)
    measure = f"open and grade at `--scale 10`, against scale 1: {small}, changing {rows} rows"
    yield Row(measure, "1.5x", ratio(median(large), median(base), "ms", 2), f"{len(base):,}")


def live(suite: Suite) -> Iterator[Row]:
    """The growth in resident memory while 1,000 episodes are open and take turns, for the worst domain.

    Each makes its task's reference calls, ten at a turn, and must pass. It is measured in a new process,
    from after the build is loaded and one episode is played, until all are graded but still open.
    """
    growths = {}
    for domain in suite.default.domains:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            growths[domain] = pool.submit(_live_megabytes, suite.folder(suite.default), domain).result()
    worst = max(growths, key=growths.__getitem__)
    yield Row(
        f"{_LIVE:,} live, interleaved episodes, above the idle process: {worst}",
        "200 MB",
        f"{growths[worst]:.0f} MB",
        "1",
    )


def _play(build: Build, passes: int) -> tuple[list[float], list[float]]:
    """Milliseconds for each episode's opening and grading, and for each call."""
    episodes, calls = [], []
    for task in build.tasks[:1] + build.tasks * passes:
        start = time.perf_counter()
        attempt = build.episode(task.id)
        marks = [time.perf_counter()]
        for call in task.reference:
            attempt.call(call.tool, call.arguments)
            marks.append(time.perf_counter())
        _require_pass(task, attempt)
        episodes.append(1000 * (marks[0] - start + time.perf_counter() - marks[-1]))
        calls += [1000 * (end - begin) for begin, end in pairwise(marks[1:])]
    return episodes[1:], calls[len(build.tasks[0].reference) - 1 :]  # the first loaded the database


def _turn(call: Call) -> Message:
    function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
    return {"role": "assistant", "tool_calls": [{"id": "call", "type": "function", "function": function}]}


def _live_megabytes(out: Path, domain: str) -> float:
    build, process = ebench.load(out, domain), psutil.Process()
    _play(build, 0)
    idle = process.memory_info().rss
    attempts = [(task, build.episode(task.id)) for task in islice(cycle(build.tasks), _LIVE)]
    for start in range(0, max(len(task.reference) for task in build.tasks), _STRIDE):
        for task, attempt in attempts:
            for call in task.reference[start : start + _STRIDE]:
                attempt.call(call.tool, call.arguments)
    for task, attempt in attempts:
        _require_pass(task, attempt)
    return float(process.memory_info().rss - idle) / 1e6


def _require_pass(task: Task, attempt: Episode) -> None:
    if not attempt.grade().passed:
        raise Failed(f"The reference calls of task {task.id} did not pass.")


def _spread(times: list[float]) -> str:
    return f"{median(times):.2f} ms (90% within {quantiles(times, n=10)[-1]:.2f})"
