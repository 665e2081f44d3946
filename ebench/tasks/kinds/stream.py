"""The endless draw of one kind's candidates at one level. A longer prefix of it extends a shorter one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from random import Random

from ebench.compute.mapping import HERE, Mapper
from ebench.environment import Environment
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.levels import USUAL_LEVEL
from ebench.tasks.task import Candidate

_MAX_FRUITLESS = 60  # draws in a row, after which the domain is exhausted


def draw_candidates(
    environment: Environment, kind: str, level: int | None, *, seed: int | str, mapper: Mapper = HERE
) -> Iterator[Candidate]:
    """Partners follow one another."""
    seeds = (f"{seed}:{kind}:{level}:{index}" for index in count())
    seen, fruitless = set[str](), 0
    for group in mapper.map(partial(_drawn, kind, level), environment, seeds):
        if not group or any(candidate.id in seen for candidate in group):
            if (fruitless := fruitless + 1) == _MAX_FRUITLESS:
                return
            continue
        fruitless = 0
        seen.update(candidate.id for candidate in group)
        yield from group


def _drawn(kind: str, level: int | None, environment: Environment, seed: str) -> tuple[Candidate, ...]:
    with suppress(DeadEnd):
        group = KINDS[kind].draw(environment, level or USUAL_LEVEL, Random(seed))
        partners = [each.id for each in reversed(group)] if len(group) == 2 else [None]
        return tuple(
            replace(each, kind=kind, level=level, pair=pair)
            for each, pair in zip(group, partners, strict=True)
        )
    return ()
