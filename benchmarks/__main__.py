"""Runs the named measures, or all, and prints a Markdown table. Each function's docstring gives its method."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import (
    commands,
    episodes,
    importing,
    kinds,
    levels,
    rollouts,
    sandbox,
    speedup,
    stream,
    workflows,
)
from benchmarks.machine import Failed, describe
from benchmarks.suite import Row, Suite, Workload
from ebench.errors import InputError, suggest

Measure = Callable[[Suite], Iterable[Row]]


def _on_default(measure: Callable[[Path], list[rollouts.Row]], repeats: int) -> Measure:
    return lambda suite: (Row(*row, str(repeats)) for row in measure(suite.folder(suite.default)))


MEASURES: dict[str, Measure] = {
    "episode": episodes.episode,
    "steps": episodes.steps,
    "episode_scaling": episodes.episode_scaling,
    "live": episodes.live,
    "sandbox": sandbox.sandbox,
    "turn_overhead": _on_default(rollouts.turn_overhead, 15),
    "throughput": _on_default(rollouts.throughput, 1),
    "build": commands.build,
    "run": commands.run,
    "growth": commands.growth,
    "trial_scaling": _on_default(rollouts.trial_scaling, 3),
    "startup": commands.startup,
    "kinds": kinds.kinds,
    "stream_start": stream.start,
    "stream_rate": stream.rate,
    "stream_memory": stream.memory,
    "importing": importing.importing,
    "levels": levels.levels,
    "workflows": workflows.workflows,
    "speedup": speedup.speedup,
    "scale_out": speedup.scale_out,
}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(MEASURES))
    parser.add_argument(
        "--repeats", type=int, default=1, metavar="N", help="of each build and run (default 1)"
    )
    parser.add_argument(
        "--domain", action="append", help="a bundled name; repeats (default moba, music, meeting)"
    )
    parser.add_argument("--tasks", type=int, default=120, metavar="N", help="for each domain (default 120)")
    parser.add_argument(
        "--built",
        type=Path,
        metavar="OUT",
        help="a folder with these builds, for the measures that only read",
    )
    given = parser.parse_args()
    for name in given.names:
        if name not in MEASURES:
            parser.error(f'"{name}" is not a measure. {suggest(name, MEASURES)}')
    if min(given.repeats, given.tasks) < 1:
        parser.error("--repeats and --tasks must be at least 1.")
    return given


def main() -> int:
    """A measure that fails is reported, and the others still run."""
    given, failures = _arguments(), 0
    workload = Workload(tuple(given.domain or ("moba", "music", "meeting")), given.tasks)
    print(f"{describe()}\n\n| Measure | Target | Median | Repeats |\n|---|---|---|--:|", flush=True)
    with tempfile.TemporaryDirectory(prefix="ebench-benchmarks-") as scratch:
        suite = Suite(Path(scratch), workload, given.repeats, given.built)
        for name in given.names or MEASURES:
            try:
                for row in MEASURES[name](suite):
                    print(f"| {' | '.join(row)} |", flush=True)
            except (Failed, InputError) as error:
                failures += 1
                print(f"| `{name}` | | failed | |", flush=True)
                print(error, file=sys.stderr)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
