"""What the measures share: the workload, and the commands that have already been run on it."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.machine import Usage, ebench, unpacked


class Row(NamedTuple):
    measure: str
    target: str
    median: str
    repeats: str


@dataclass(frozen=True)
class Workload:
    domains: tuple[str, ...]
    tasks: int
    scale: int = 1
    compute: tuple[tuple[str, int], ...] = ()
    commit: str | None = None
    """Whose ebench runs it, if not this checkout's."""

    def __str__(self) -> str:
        return f"{self.tasks * len(self.domains)} tasks of {', '.join(self.domains)}"


@dataclass
class Suite:
    scratch: Path
    default: Workload
    repeats: int
    """Of the commands that take minutes."""
    built: Path | None = None
    """A folder with the default workload's builds, for the measures that only read them."""
    _done: dict[tuple[Workload, tuple[str, ...]], list[Usage]] = field(default_factory=dict)
    _roots: dict[tuple[Workload, str], Path] = field(default_factory=dict)

    @property
    def small(self) -> Workload:
        """What is grown tenfold: a tenth of the first domain's tasks."""
        return Workload(self.default.domains[:1], max(1, self.default.tasks // 10))

    def usage(self, workload: Workload, *commands: str) -> list[Usage]:
        """For each repeat, what the last command takes after the others, starting from an empty folder.

        Measures share these runs: none is made twice.
        """
        if (workload, commands) not in self._done:
            if commands[:-1]:
                self.usage(workload, *commands[:-1])
            root = self._root(workload, commands[0])
            settings = "".join(f", {name}: {value}" for name, value in workload.compute)
            settings += f", at {workload.commit}" if workload.commit else ""
            print(f"ebench {commands[-1]}: {workload}, scale {workload.scale}{settings}", file=sys.stderr)
            source = unpacked(workload.commit, self.scratch) if workload.commit else None
            self._done[workload, commands] = [
                ebench(commands[-1], "--config", root / "benchmark.yaml", "--out", out, source=source)
                for out in self.folders(workload, commands[0])
            ]
        return self._done[workload, commands]

    def folder(self, workload: Workload) -> Path:
        """An output folder with this workload's builds."""
        if self.built and workload == self.default:
            return self.built
        self.usage(workload, "build")
        return self.folders(workload, "build")[0]

    def folders(self, workload: Workload, first: str) -> list[Path]:
        """Each repeat's output folder, for the commands that start with this one."""
        return [self._root(workload, first) / str(repeat) for repeat in range(self.repeats)]

    def _root(self, workload: Workload, first: str) -> Path:
        if (workload, first) not in self._roots:
            root = self._roots[workload, first] = self.scratch / str(len(self._roots))
            root.mkdir()
            config = {"domains": workload.domains, "tasks": workload.tasks, "scale": workload.scale}
            text = json.dumps(config | {"compute": dict(workload.compute)})  # JSON is YAML
            (root / "benchmark.yaml").write_text(text, encoding="utf-8")
        return self._roots[workload, first]


def seconds(runs: Sequence[Usage]) -> float:
    return median(run.seconds for run in runs)


def ratio(value: float, base: float, unit: str, digits: int = 1) -> str:
    return f"{value / base:.2f}x ({value:.{digits}f} {unit}, {base:.{digits}f} {unit})"
