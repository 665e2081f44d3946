"""The machine, and what a command takes on it."""

import compileall
import io
import os
import platform
import re
import sqlite3
import subprocess
import sys
import tarfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.5


class Failed(Exception):
    """What was to be measured did not work."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the whole process tree. Zero if the command ended before the first sample."""
    lines: list[tuple[float, str]]
    """What it printed, and after how many seconds."""

    def seconds_to(self, words: str) -> float:
        return next(at for at, line in self.lines if words in line)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def on_one_core() -> Iterator[None]:
    """Holds every thread of this process and its children to one core, and any that they start meanwhile."""
    if sys.platform != "linux":
        raise Failed("Only Linux can hold the threads of a process to one core.")
    usual = os.sched_getaffinity(0)
    _hold_to({max(usual)})
    try:
        yield
    finally:
        _hold_to(usual)


def _hold_to(allowed: set[int]) -> None:
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error, ProcessLookupError):  # it has just ended
            for thread in process.threads():
                os.sched_setaffinity(thread.id, allowed)


def describe() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return (
        f"{processor}, {cores()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}. "
        f"Load at the start: {psutil.getloadavg()[0]:.1f}."
    )


def cpu_seconds() -> float:
    """Of this process and its children."""
    running = [child.cpu_times() for child in psutil.Process().children()]
    children = _ended_children_seconds() + sum(each.user + each.system for each in running)
    return float(time.process_time() + children)


@cache
def unpacked(commit: str, scratch: Path) -> Path:
    """A folder from which that commit's ebench can be imported, laid out and compiled as if it were installed."""
    archive = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parents[1], capture_output=True)
    if archive.returncode:
        raise Failed(f"The commit {commit} cannot be read: {archive.stderr.decode().strip()}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(root := scratch / commit, filter="data")
    for folder in ("assets", "configs", "pipelines", "resources"):
        (root / folder).rename(root / "ebench" / folder)
    compileall.compile_dir(root / "ebench", quiet=2)
    return root


def ebench(*arguments: str | Path, source: Path | None = None) -> Usage:
    """Runs a command in a new process, with its output in a pipe. `source` is a folder from `unpacked`."""
    command = [sys.executable, "-P", "-m", "ebench", *map(str, arguments)]
    # An installed package has its bytecode.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONUNBUFFERED": "1"}
    environment |= {"PYTHONPATH": str(source)} if source else {}
    ended, sizes = threading.Event(), [0.0]

    def sample(root: psutil.Process) -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            sizes.append(_tree_megabytes(root))

    start, before = time.perf_counter(), _ended_children_seconds()
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
    ) as process:
        assert process.stdout
        threading.Thread(target=sample, args=(psutil.Process(process.pid),), daemon=True).start()
        try:
            lines = [(time.perf_counter() - start, line.decode(errors="replace")) for line in process.stdout]
            code = process.wait()
        finally:
            ended.set()
    seconds = time.perf_counter() - start
    if code:
        output = "".join(line for _, line in lines)[-2000:]
        raise Failed(f"`{' '.join(command[3:])}` ended with code {code}:\n{output}")
    return Usage(seconds, _ended_children_seconds() - before, max(sizes), lines)


def _ended_children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _tree_megabytes(root: psutil.Process) -> float:
    """Proportional sizes where the system gives them, so that a page which processes share counts once."""
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):  # it has just ended
                memory = process.memory_full_info() if psutil.LINUX else process.memory_info()
                total += getattr(memory, "pss", memory.rss)
    return total / 1e6
