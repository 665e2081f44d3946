"""Proven tasks without end, and the way back from a task's address to the task."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import count, islice
from pathlib import Path
from typing import Annotated
from urllib.parse import parse_qsl

from pydantic import BaseModel, Field, ValidationError

from ebench.building.mix import Share
from ebench.compute.mapping import HERE, Mapper
from ebench.environment import Environment
from ebench.errors import InputError, suggest
from ebench.store.builds import Build, BuildRows
from ebench.tasks import Judgement, Task
from ebench.tasks.gates.stream import Gates
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.stream import draw_at, obstacle
from ebench.tasks.levels import TOP_LEVEL
from ebench.tasks.origin import Origin
from ebench.tasks.split import SPLITS, Split
from ebench.training.rows import DomainRows

_REMEMBERED = 10_000  # tasks
_PATIENCE = 3  # times a kind's own, which counts only the draws that give no candidate


@dataclass(frozen=True)
class Draw:
    """One place in a stream. What it gives depends on no other, so it is the origin of its tasks."""

    rows: Origin
    kind: str
    level: int | None
    seed: int
    split: Split | None
    number: int = 0

    @property
    def environment(self) -> Environment:
        return self.rows.environment

    @property
    def place(self) -> dict[str, str | int | None]:
        asked = {"kind": self.kind, "level": self.level, "seed": self.seed, "split": self.split}
        return {**self.rows.place, **asked, "draw": self.number}

    def judged(self, gates: Gates, step: int = 1, mapper: Mapper = HERE) -> Iterator[list[Task]]:
        """What this draw and each later one gives: a task, a pair, or nothing."""
        draw = partial(draw_at, self.kind, self.level, f"{self.seed}:{self.split}", split=self.split)
        judged = gates.judge_draws(draw, count(self.number, step), mapper)
        for number, judgements in zip(count(self.number, step), judged, strict=False):
            yield replace(self, number=number)._tasks(judgements)

    def _tasks(self, judgements: list[Judgement]) -> list[Task]:
        return [replace(each.task, origin=self) for each in judgements if each.task]

    def until_dry(
        self, groups: Iterator[list[Task]], wanted: Callable[[Task], bool] = lambda _: True
    ) -> Iterator[list[Task]]:
        """The groups that are wanted, until so many in a row give nothing that the domain must be exhausted."""
        patience = _PATIENCE * KINDS[self.kind].patience(self.level)
        while group := next(
            (each for each in islice(groups, patience) if each and all(map(wanted, each))), None
        ):
            yield group

    def why_none(self) -> str:
        environment, kind = self.environment, KINDS[self.kind]
        fault = obstacle(environment, self.kind, self.level, self.seed)
        causes = [
            f"{fault}" if fault else kind.takes(self.level) if self.level else "",
            "The domain may have too few shapes, rules or users for this side." if self.split else "",
        ]
        side = f" in the {self.split} split" if self.split else ""
        return " ".join(
            [
                f"{environment.domain.name} gives no task for {Share(self.kind, self.level)}{side}.",
                *filter(None, causes),
            ]
        )


def stream(
    domain: str, kind: str, level: int | None, seed: int, split: Split | None, share: tuple[int, int]
) -> Iterator[Task]:
    """What was asked for is checked at once, and not when the first task is taken."""
    if kind not in [*KINDS]:
        raise InputError(f'"{kind}" is not a kind. {suggest(str(kind), KINDS)}')
    if split not in (*SPLITS, None):
        raise InputError(f'The split should be "train", "test" or None, not {split!r}.')
    if not (level is None or (type(level) is int and 1 <= level <= TOP_LEVEL)):
        raise InputError(f"The level should be a whole number from 1 to {TOP_LEVEL}, not {level!r}.")
    if type(seed) is not int:
        raise InputError(f"The seed should be a whole number, not {seed!r}.")
    match share:
        case (int(worker), int(workers)) if 0 <= worker < workers:
            pass
        case _:
            raise InputError(f"The share should be (worker, workers), as in (0, 4) to (3, 4), not {share!r}.")
    rows = DomainRows.read(domain, kind)
    if (level or 0) > (top := KINDS[kind].top_level(rows.environment.domain)):
        raise InputError(f"{domain}: {kind} tasks go up to level {top}.")
    return _endless(Draw(rows, kind, level, seed, split, int(worker)), workers)


def _endless(first: Draw, workers: int) -> Iterator[Task]:
    """A domain that has run dry starts to repeat itself. One that has given a task can give it again."""
    gates, given = Gates(first.environment), False
    groups = first.judged(gates, workers)
    while True:
        for group in first.until_dry(groups):
            yield from group
            given, gates.stalls = True, 0
            while len(gates.accepted) > _REMEMBERED:
                del gates.accepted[next(iter(gates.accepted))]
        if not given:
            raise InputError(f"{first.why_none()}\nAsk for another level, or for split=None.")
        gates.forget()


class _Address(BaseModel, extra="forbid"):
    id: str
    build: Path | None = None
    domain: str = ""
    rows: str = ""
    kind: str = ""
    level: Annotated[int, Field(ge=1, le=TOP_LEVEL)] | None = None
    seed: int = 0
    split: Split | None = None
    draw: int | None = None


def task_at(address: str) -> Task:
    if not isinstance(address, str):
        raise InputError(f"An address is a text, such as `task.address`, and not {address!r:.80}.")
    return _task_at(address)


@lru_cache(maxsize=64)  # the rollouts of a group ask for one task in turn
def _task_at(address: str) -> Task:
    unknown = InputError(f"{address!r:.200} is not a task's address.\nTake one from `task.address`.")
    try:
        at = _Address.model_validate(dict(parse_qsl(address)))
    except ValidationError:
        raise unknown from None
    if at.build and not at.build.is_dir():
        raise InputError(f"Task {at.id} needs the build {at.build}, which is not there.")
    if at.build and at.draw is None:
        return Build(at.build).task(at.id)
    if at.kind not in KINDS or at.draw is None or not (at.build or at.domain):
        raise unknown
    rows: Origin = BuildRows(at.build) if at.build else DomainRows(at.domain, at.kind, at.rows)
    draw = Draw(rows, at.kind, at.level, at.seed, at.split, at.draw)
    for task in next(draw.judged(Gates(draw.environment))):
        if task.id == at.id:
            return task
    raise InputError(
        f"{address} does not give task {at.id} here.\nUse the domain and the release of ebench that drew it."
    )
