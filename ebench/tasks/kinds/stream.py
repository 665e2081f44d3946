"""The endless draw of one kind's candidates at one level. A longer prefix of it extends a shorter one."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from random import Random

from ebench.compute.mapping import HERE, Mapper
from ebench.domain import Problem
from ebench.environment import Environment
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.levels import USUAL_LEVEL
from ebench.tasks.split import Split
from ebench.tasks.task import Candidate

_TRIED_AGAIN = 8


def draw_candidates(
    environment: Environment, kind: str, level: int | None, *, seed: int | str, mapper: Mapper = HERE
) -> Iterator[Candidate]:
    """Partners follow one another."""
    seen, fruitless = set[str](), 0
    for group in mapper.map(partial(draw_at, kind, level, seed), environment, count()):
        if not group or any(candidate.id in seen for candidate in group):
            if (fruitless := fruitless + 1) == KINDS[kind].patience(level):
                return
            continue
        fruitless = 0
        seen.update(candidate.id for candidate in group)
        yield from group


def draw_at(
    kind: str,
    level: int | None,
    seed: int | str,
    environment: Environment,
    index: int,
    split: Split | None = None,
) -> tuple[Candidate, ...]:
    """One draw of the stream: a candidate, a pair, or nothing."""
    with suppress(DeadEnd):
        group = _draw(kind, level, seed, environment, index, split)
        if split and any(each.split != split for each in group):
            return ()
        partners = [each.id for each in reversed(group)] if len(group) == 2 else [None]
        return tuple(
            replace(each, kind=kind, level=level, pair=pair)
            for each, pair in zip(group, partners, strict=True)
        )
    return ()


def obstacle(environment: Environment, kind: str, level: int | None, seed: int | str) -> Problem | None:
    """For a stream that gave nothing: what most often ended its first draws."""
    faults = Counter[Problem]()
    for index in range(_TRIED_AGAIN):
        try:
            _draw(kind, level, seed, environment, index)
        except DeadEnd as end:
            faults.update(end.args)
    return max(faults, key=faults.__getitem__, default=None)


def _draw(
    kind: str,
    level: int | None,
    seed: int | str,
    environment: Environment,
    index: int,
    split: Split | None = None,
) -> tuple[Candidate, ...]:
    rng = Random(f"{seed}:{kind}:{level}:{index}")
    if level is None and (composed := KINDS[kind].composed):
        return composed(environment, rng, split)
    return KINDS[kind].draw(environment, level or USUAL_LEVEL, rng, split)
