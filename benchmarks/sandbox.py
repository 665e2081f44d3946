"""Code mode's sandbox, once its component is built and loaded."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import median

import psutil

from benchmarks.suite import Row, Suite, ratio
from ebench.sandbox import Limits, Session

_LIVE = 256
_CALLS = 500
_PAGE = {"items": [{"id": n, "name": f"Row {n}"} for n in range(20)], "page": 1, "has_more": False}
_TOOLS = {"list_rows": lambda page: _PAGE}
_SEARCH = """
def queens(size, row, columns, rising, falling):
    if row == size:
        return 1
    return sum(
        queens(size, row + 1, columns | {x}, rising | {row + x}, falling | {row - x})
        for x in range(size)
        if x not in columns and row + x not in rising and row - x not in falling
    )

assert queens(10, 0, set(), set(), set()) == 724
"""


def sandbox(_: Suite) -> Iterator[Row]:
    """The CPU time of a new session with its first run, of a call from code, and of a backtracking search.

    The tool returns a ready page of 20 rows, so a call's time is the sandbox's alone. The search takes turns
    with the same code on the host. Memory is measured in a new process, after each session has read five pages.
    """
    session = _session("pass")
    starts = [_milliseconds(lambda: _session("x = 1")) for _ in range(200)]
    yield Row("start a session of `exec_code` and run a line", "5 ms", f"{median(starts):.1f} ms", "200")
    loop = f"for page in range({_CALLS}): list_rows(page=page)"
    calls = [_milliseconds(lambda: session.run(loop, _TOOLS)) / _CALLS for _ in range(15)]
    yield Row("a tool call from code, above the tool's own time", "0.3 ms", f"{median(calls):.2f} ms", "15")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        growth = pool.submit(_live_megabytes).result()
    yield Row(f"{_LIVE} live sessions, above the idle process", "1,000 MB", f"{growth:.0f} MB", "1")
    pairs = [
        (_milliseconds(lambda: session.run(_SEARCH, {})), _milliseconds(lambda: exec(_SEARCH, {})))
        for _ in range(9)
    ]
    inside, outside = (median(times) for times in zip(*pairs, strict=True))
    yield Row("a search in the sandbox, against the host", "3x", ratio(inside, outside, "ms", 0), "9")


def _session(code: str) -> Session:
    session = Session("2025-01-01 09:00:00", Limits())
    session.run(code, _TOOLS)
    return session


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def _live_megabytes() -> float:
    """What is resident and private. The pages that sessions share would count once for each of them."""
    process, code = psutil.Process(), "pages = [list_rows(page=n) for n in range(5)]"
    sessions = [_session(code)]
    idle = process.memory_full_info().uss
    sessions += [_session(code) for _ in range(_LIVE)]
    return float(process.memory_full_info().uss - idle) / 1e6
