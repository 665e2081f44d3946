"""The machine, and what a command takes on it."""

import os
import platform
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.5


class Failed(Exception):
    """What was to be measured did not work."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float
    """The peak of the whole process tree. Zero if the command ended before the first sample."""


def describe() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return (
        f"{processor}, {cores} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}. "
        f"Load at the start: {psutil.getloadavg()[0]:.1f}."
    )


def cpu_seconds() -> float:
    """Of this process and its children."""
    ended, running = os.times(), [child.cpu_times() for child in psutil.Process().children()]
    children = ended.children_user + ended.children_system + sum(each.user + each.system for each in running)
    return float(time.process_time() + children)


def ebench(*arguments: str | Path) -> Usage:
    """Runs a command in a new process, with its output in a file."""
    command = [sys.executable, "-m", "ebench", *map(str, arguments)]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # an installed package has its bytecode
    ended, sizes = threading.Event(), [0.0]

    def sample(root: psutil.Process) -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            sizes.append(_tree_megabytes(root))

    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment
        ) as process:
            threading.Thread(target=sample, args=(psutil.Process(process.pid),), daemon=True).start()
            try:
                code = process.wait()
            finally:
                ended.set()
        seconds = time.perf_counter() - start
        if code:
            log.seek(0)
            output = log.read().decode(errors="replace")[-2000:]
            raise Failed(f"`{' '.join(command[2:])}` ended with code {code}:\n{output}")
    return Usage(seconds, max(sizes))


def _tree_megabytes(root: psutil.Process) -> float:
    """Proportional sizes where the system gives them, so that a page which processes share counts once."""
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):  # it has just ended
                memory = process.memory_full_info() if psutil.LINUX else process.memory_info()
                total += getattr(memory, "pss", memory.rss)
    return total / 1e6
