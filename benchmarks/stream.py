"""What `ebench.stream` costs: to start, for each task, and in memory."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from statistics import median

import psutil

import ebench
from benchmarks.machine import Failed, on_one_core
from benchmarks.suite import Row, Suite
from ebench.domain.kinds import KIND_NAMES

_LEVEL = 3
_STARTS = _ROUNDS = 3
_FIRST_TASK = f"import ebench, sys; next(ebench.stream(*sys.argv[1:], {_LEVEL})).open().messages"
_LONG = 20_000  # tasks, at the default workload
_USUAL_TASKS = 120


def start(suite: Suite) -> Iterator[Row]:
    """The wall time of a new process that imports ebench, and opens a stream's first task at level 3.

    An earlier process has filled the cache. Each start has the default seed, and so draws the same task.
    """
    for name in suite.default.domains:
        seconds = [median([_started(name, kind) for _ in range(1 + _STARTS)][1:]) for kind in KIND_NAMES]
        yield Row(f"first task of a stream of {name}", "3 s", _by_kind(seconds, " s"), str(_STARTS))


def _started(domain: str, kind: str) -> float:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # an installed package has its bytecode
    began = time.perf_counter()
    ran = subprocess.run(
        [sys.executable, "-c", _FIRST_TASK, domain, kind], env=environment, capture_output=True, text=True
    )
    if ran.returncode:
        raise Failed(f"A stream of {kind} tasks of {domain} did not start:\n{ran.stderr[-2000:]}")
    return time.perf_counter() - began


def rate(suite: Suite) -> Iterator[Row]:
    """Proven train tasks at level 3 for each second, with this process and the interpreter's held to one core.

    After its first two tasks, each stream gives `--tasks` more in each of three rounds, so that a slow spell of the
    machine meets only one of them. The draws that came to nothing count too.
    """
    for name in suite.default.domains:
        streams = [ebench.stream(name, kind, _LEVEL) for kind in KIND_NAMES]
        for tasks in streams:
            _take(tasks, 2)
        with on_one_core():
            rounds = [[_rate(tasks, suite.default.tasks) for tasks in streams] for _ in range(_ROUNDS)]
        rates = [median(each) for each in zip(*rounds, strict=True)]
        shown = f"{_by_kind(rates)}; the slowest round {min(map(min, rounds)):.1f}"
        yield Row(f"tasks a second on one core, of {name}", "20", shown, str(_ROUNDS))


def _rate(tasks: Iterator[object], count: int) -> float:
    began = time.perf_counter()
    _take(tasks, count)
    return count / (time.perf_counter() - began)


def memory(suite: Suite) -> Iterator[Row]:
    """The resident memory of this process and its children, while streams of the first domain give 20,000 tasks.

    The six kinds take turns at level 3, and each task is opened and graded. `--tasks` scales the count.
    """
    name, quarter = suite.default.domains[0], _LONG * suite.default.tasks // _USUAL_TASKS // 4
    streams = [ebench.stream(name, kind, _LEVEL) for kind in KIND_NAMES]
    tasks = (task for turn in zip(*streams, strict=True) for task in turn)
    sizes = []
    for _ in range(4):
        for task in islice(tasks, quarter):
            with task.open() as episode:
                episode.grade()
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sizes.append(sum(each.memory_info().rss for each in processes) / 1e6)
    measure = f"memory after each quarter of {4 * quarter:,} streamed tasks of {name}"
    yield Row(measure, "flat", f"{', '.join(f'{size:.0f}' for size in sizes)} MB", "1")


def _take(tasks: Iterator[object], count: int) -> None:
    for _ in islice(tasks, count):
        pass


def _by_kind(figures: list[float], unit: str = "") -> str:
    return ", ".join(f"{kind} {figure:.1f}{unit}" for kind, figure in zip(KIND_NAMES, figures, strict=True))
