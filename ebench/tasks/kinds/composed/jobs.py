"""What a task of several jobs, or of several counts, asks of each one."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from ebench.domain import Cell
from ebench.environment import Environment
from ebench.tasks.composer.bindings import Composition, DeadEnd
from ebench.tasks.composer.sizing import Sizing, decisions_for
from ebench.tasks.composer.stream import MAX_FRUITLESS, Composer
from ebench.tasks.execution import Run, execute
from ebench.tasks.split import Split, effort
from ebench.tasks.task import Candidate, Switch

FIRST_SEQUENCE_LEVEL = 7
_SEQUENCE_DRAWS = 12
_SMALLEST = 12  # decisions in a job


@dataclass(frozen=True)
class Demand:
    """What one attempt at a job must come to."""

    level: int
    least: int
    """Decisions."""
    conditions_of: int
    """The level whose number of conditions it has."""

    def sizing(self, done: int) -> Sizing:
        """After `done` decisions. No job is the whole task."""
        wanted = decisions_for(self.level)
        room = min(wanted[-1] - done, wanted[0] - 1)
        least = min(self.least, wanted[0] - done)
        return Sizing(self.conditions_of, range(least, room + 1), shortest_list=least * 2 // 3)


def demands(level: int, split: Split | None) -> Iterator[Demand]:
    """One for each attempt. They fall, for a user who has too few large lists to fill the level."""
    return (demand for demand in _demands(level) for _ in range(effort(split)))


def _demands(level: int) -> Iterator[Demand]:
    whole = decisions_for(level)[0]
    small = min(whole // 12, _SMALLEST)
    yield from [Demand(level, whole // 6, level)] * 25
    yield from [Demand(level, whole // 6, 7)] * 25
    yield from [Demand(level, whole // 6, 5)] * 25
    yield from [Demand(level, whole // 12, 7)] * 25
    yield from [Demand(level, whole // 12, 5)] * 40
    yield from [Demand(level, small, 5)] * 300


def patience(level: int | None) -> int:
    """One draw of several jobs is hundreds of attempts, so a few show that the data are too small."""
    return _SEQUENCE_DRAWS if (level or 0) >= FIRST_SEQUENCE_LEVEL else MAX_FRUITLESS


def for_a_busy_user(
    composer: Composer, rng: Random, users: Sequence[Cell], level: int, split: Split | None
) -> Composition:
    """Of a few users, and more at each level, the one with the longest lists."""
    parts = composer.catalog.parts.items()
    lists = {
        name: part.sql for name, part in parts if part.kind == "source" and not (part.takes or part.states)
    }

    def rows(composition: Composition) -> int:
        sizes = (len(composition.query(name, sql, {})) for name, sql in lists.items())
        return sum(min(size, decisions_for(level)[0] // 4) for size in sizes)

    few = rng.choices(users, k=3 ** (level - FIRST_SEQUENCE_LEVEL))
    return max((composer.composition(rng, user, split) for user in few), key=rows)


def slips_of(environment: Environment, job: Candidate, is_right: Callable[[Run], bool]) -> dict[Switch, Run]:
    """The mistakes that change something in this job. The gates need not try the others on the whole task.

    Raises DeadEnd if a clause is idle. The gates would find that too, but throw away every other job with it.
    """
    slips = {}
    for switch in (switch for switch in job.switches if switch.program == "oracle"):
        run = execute(environment, job, "oracle", switch.name)
        if run.refusals or not (run.error or is_right(run)):
            slips[switch] = run
        elif switch.clause:
            raise DeadEnd
    return slips


def with_only(candidate: Candidate, slips: Collection[Switch]) -> Candidate:
    kept = (each for each in candidate.switches if each in slips or each.clause or each.program != "oracle")
    return replace(candidate, switches=tuple(kept))
