"""What a kind of task must bring."""

import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.environment import Environment
from ebench.tasks.composer.stream import MAX_FRUITLESS
from ebench.tasks.gates.evidence import Evidence
from ebench.tasks.levels import TOP_LEVEL
from ebench.tasks.split import Split
from ebench.tasks.task import Candidate


@dataclass(frozen=True)
class Entry:
    """One way in which a domain gives tasks of a kind. In a build, the others would hide that it gives none."""

    at: Location
    sections: dict[str, Any]
    """Those of a domain that has no other way."""
    levels: tuple[int, ...]
    """Those to try, from its lowest."""


@dataclass(frozen=True)
class Finding:
    problem: Problem
    is_fault: bool = True
    """If not, it may be chance, or what its author wants."""


@dataclass(frozen=True)
class Kind:
    name: str
    draw: Callable[[Environment, int, Random, Split | None], tuple[Candidate, ...]]
    """One candidate of a level, or a pair: first the one in which it is right to decline, ask or change course.

    It steers for the split, if one is given, and says on which side the draw came out. Raises DeadEnd.
    """
    lacks: Callable[[Domain], str | None] = lambda _: None
    """What a domain must add to have such tasks, as in "a `desk`"."""
    proof: Callable[[Evidence], str | None] | None = None
    """Its own gate, which gives the reason for a rejection."""
    problems: Callable[[Domain, sqlite3.Connection], Iterable[Problem]] = lambda *_: ()
    """The faults in its sections of a domain file, found on an empty database."""
    findings: Callable[[Environment, Random], Iterable[Finding]] = lambda *_: ()
    """Those that show on rows, without a task."""
    entries: Callable[[Domain], Iterable[Entry]] = lambda _: ()
    composed: Callable[[Environment, Random, Split | None], tuple[Candidate]] | None = None
    """Draws the composer's own tasks, if it has those without a level. `draw` and `proof` have no part in them."""
    paired: bool = False
    witness_knows: bool = False
    """Its witness holds what a solver must first read, ask or search for, so it is no program to learn from."""
    looks_in_vain: bool = False
    """A solver must look up facts that may turn out to decide nothing. Their products then do not count."""
    habits: tuple[str, ...] = ()
    """The mistakes that it is there to catch. Each is a scripted baseline, and the `habit` of a switch."""
    top_level: Callable[[Domain], int] = lambda _: TOP_LEVEL
    patience: Callable[[int | None], int] = lambda _: MAX_FRUITLESS
    """How many draws in a row may give nothing at a level, before the data count as too few for it."""
    takes: Callable[[int], str] = lambda _: ""
    """What a level asks of a domain's rows and tools, for a build that falls short."""
    first_level_lacks: Callable[[Domain], str | None] = lambda _: None
    """What a domain must add for level 1, unless its rows happen to suit."""
