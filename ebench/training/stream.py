"""Proven tasks without end, and the way back from a task's address to the task."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from urllib.parse import parse_qsl

from ebench.compute.mapping import HERE
from ebench.environment import Environment
from ebench.errors import InputError, suggest
from ebench.store import Build
from ebench.tasks import Task
from ebench.tasks.gates.stream import Gates
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.stream import draw_at
from ebench.tasks.levels import USUAL_LEVEL
from ebench.training.rows import DomainRows

_REMEMBERED = 10_000  # tasks, none of which is repeated while the domain has others


@dataclass(frozen=True)
class Draw:
    """One place in a stream. What it gives depends on no other."""

    rows: DomainRows
    kind: str
    level: int | None
    seed: int
    split: str
    number: int = 0

    @property
    def environment(self) -> Environment:
        return self.rows.environment

    @property
    def place(self) -> dict[str, str | int | None]:
        asked = {"kind": self.kind, "level": self.level, "seed": self.seed, "split": self.split}
        return {**self.rows.place, **asked, "draw": self.number}

    def tasks(self, gates: Gates) -> list[Task]:
        """A task, a pair, or nothing."""
        group = draw_at(
            self.kind, self.level, f"{self.seed}:{self.split}", self.environment, self.number, self.split
        )
        return [replace(each.task, origin=self) for each in gates.judge_all(group, HERE) if each.task]


def stream(
    domain: str, kind: str, level: int | None, seed: int, split: str, share: tuple[int, int]
) -> Iterator[Task]:
    if kind not in KINDS:
        raise InputError(f'"{kind}" is not a kind. {suggest(kind, KINDS)}')
    return _endless(Draw(DomainRows.read(domain, kind), kind, level or USUAL_LEVEL, seed, split), *share)


def _endless(first: Draw, worker: int, workers: int) -> Iterator[Task]:
    gates, fruitless = Gates(first.environment), 0
    for number in count(worker, workers):
        tasks = replace(first, number=number).tasks(gates)
        yield from tasks
        fruitless = 0 if tasks else fruitless + 1
        if fruitless == 5 * KINDS[first.kind].patience(first.level):
            if not gates.accepted:
                raise InputError(f"{first.rows.domain} gives no such {first.split} task.")
            gates.forget()
            fruitless = 0
        for diff in [*islice(gates.accepted, max(0, len(gates.accepted) - _REMEMBERED))]:
            del gates.accepted[diff]


@lru_cache(maxsize=64)  # the rollouts of a group ask for one task in turn
def task_at(address: str) -> Task:
    at = dict(parse_qsl(address))
    if "build" in at:
        return Build(Path(at["build"])).task(at["id"])
    rows = DomainRows(at["domain"], at["kind"], at["rows"])
    draw = Draw(rows, at["kind"], int(at["level"]), int(at["seed"]), at["split"], int(at["draw"]))
    for task in draw.tasks(Gates(draw.environment)):
        if task.id == at["id"]:
            return task
    raise InputError(f"{address} no longer gives its task.")
