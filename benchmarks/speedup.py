"""This checkout beside an earlier commit, on the same libraries. Each command runs in a new process."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from statistics import median

import pyarrow.parquet as pq

from benchmarks.machine import Usage, cores
from benchmarks.suite import Row, Suite, ratio, seconds

EARLIER = "a29e001"
_SIDES = ((EARLIER, EARLIER), ("this checkout", None))


def speedup(suite: Suite) -> Iterator[Row]:
    """`ebench run` with the three baselines into an empty folder, with its output in a pipe.

    CPU time is that of the command and of every process that it waited for. The first result is the first
    line: here a proved task, and at the earlier commit a finished build. The first score is the first line
    with an Avg@k.
    """
    runs = [suite.usage(replace(suite.default, commit=commit), "run") for _, commit in _SIDES]
    (then, now), repeats = runs, str(suite.repeats)
    measure = f"`ebench run` from nothing, {suite.default}"
    yield Row(f"{measure}: speed-up over {EARLIER}", "3x", ratio(seconds(then), seconds(now), "s"), repeats)
    for (side, commit), own in zip(_SIDES, runs, strict=True):
        yield Row(f"its time, {side}", "none" if commit else "all cores busy", _times(own), repeats)
    for what, target, words in (("result", "20 s", ""), ("score", "none", "Avg@")):
        before, after = (median(run.seconds_to(words) for run in own) for own in runs)
        yield Row(
            f"its first {what} on the screen", target, f"{after:.1f} s ({EARLIER}: {before:.1f} s)", repeats
        )


def scale_out(suite: Suite) -> Iterator[Row]:
    """The speed-up of `compute: {workers: 2}` over `compute: {processes: 1}`, on the first domain.

    `build` starts from nothing, and `run` then plays the three baselines on that build. Their times include
    starting and stopping the Dask cluster, and `run` also scores and writes the report, in one process.
    The trials' own time is, for each baseline, from the end of its first trial until its last is in Parquet.
    """
    for side, commit in _SIDES:
        one = replace(suite.default, domains=suite.default.domains[:1], commit=commit)
        both = [replace(one, compute=(setting,)) for setting in (("processes", 1), ("workers", 2))]
        measure, repeats = f"{one}, {side}: speed-up from one process to two Dask workers", str(suite.repeats)
        for commands in (("build",), ("build", "run")):
            slow, quick = (suite.usage(workload, *commands) for workload in both)
            result = f"{seconds(slow) / seconds(quick):.2f}x ({_times(slow)}; {_times(quick)})"
            yield Row(f"`ebench {commands[-1]}`, {measure}", "none", result, repeats)
        alone, spread = (median(map(_playing, suite.folders(workload, "build"))) for workload in both)
        target = "none" if commit else "1.5x"
        yield Row(f"scripted trials, {measure}", target, ratio(alone, spread, "s"), repeats)


def _times(runs: Sequence[Usage]) -> str:
    wall, cpu = seconds(runs), median(run.cpu_seconds for run in runs)
    return f"{wall:.1f} s, with {cpu:.1f} s of CPU: {cpu / wall / cores():.0%} of {cores()} cores"


def _playing(out: Path) -> float:
    total = 0.0
    for series in out.glob("trials/*"):
        parts = list(series.glob("part-*.parquet"))
        first = min(end for part in parts for end in pq.read_table(part, columns=["ended_at"])[0].to_pylist())
        total += max(part.stat().st_mtime for part in parts) - datetime.fromisoformat(first).timestamp()
    return total
