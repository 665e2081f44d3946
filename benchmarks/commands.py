"""Whole commands, each in a new process and on the wall clock."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from benchmarks.machine import ebench
from benchmarks.suite import Row, Suite, ratio, seconds

_QUICK_REPEATS = 5


def startup(suite: Suite) -> Iterator[Row]:
    """`--help`, `check` of each domain, and `tasks` on the default build, with output to a pipe.

    One run that is not counted comes first, so that bytecode and files are cached.
    """
    commands = [
        ("`ebench --help`", "0.5 s", ["--help"]),
        *((f"`ebench check {name}`", "1 s", ["check", name]) for name in suite.default.domains),
        (f"`ebench tasks`, {suite.default}", "1 s", ["tasks", "--out", str(suite.folder(suite.default))]),
    ]
    for measure, target, arguments in commands:
        _, *runs = (ebench(*arguments) for _ in range(_QUICK_REPEATS + 1))
        yield Row(measure, target, f"{seconds(runs):.2f} s", str(len(runs)))


def build(suite: Suite) -> Iterator[Row]:
    """`ebench build` into an empty folder.

    Memory is the peak of the sum over its process tree, sampled twice a second. On Linux each process
    counts by its proportional set size; elsewhere by its resident size, which counts shared pages again.
    """
    runs, measure = suite.usage(suite.default, "build"), f"`ebench build`, {suite.default}, from nothing"
    yield Row(measure, "90 s", f"{seconds(runs):.0f} s", str(len(runs)))
    peak = median(run.megabytes for run in runs) / 1e3
    yield Row("its peak memory, in all processes", "1.5 GB", f"{peak:.2f} GB", str(len(runs)))


def run(suite: Suite) -> Iterator[Row]:
    """`ebench run` with the three baselines into an empty folder, and then once more on that folder."""
    first, again = suite.usage(suite.default, "run"), suite.usage(suite.default, "run", "run")
    yield Row(
        "`ebench run` with the baselines, from nothing", "180 s", f"{seconds(first):.0f} s", str(len(first))
    )
    yield Row("`ebench run` again, unchanged", "15 s", f"{seconds(again):.1f} s", str(len(again)))


def growth(suite: Suite) -> Iterator[Row]:
    """`ebench build` of the first domain with a tenth of its tasks, against ten times the rows or the tasks.

    Each starts from nothing, so the ratios include the fixed cost of starting.
    """
    small = suite.small
    base = suite.usage(small, "build")
    for what, grown in (
        ("rows", replace(small, scale=10)),
        ("tasks", replace(small, tasks=10 * small.tasks)),
    ):
        result = ratio(seconds(suite.usage(grown, "build")), seconds(base), "s")
        yield Row(f"`ebench build` with ten times the {what}, against {small}", "12x", result, str(len(base)))
