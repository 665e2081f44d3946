"""Drawing a request from a template, writing its programs, and finding a template's faults."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.domain.templates import Template
from ebench.environment import Refusal
from ebench.environment.events import FailedSql
from ebench.environment.inspection import sql_problems
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.composer.wording import SLOT
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.levels import TOP_LEVEL
from ebench.tasks.part_code import function, procedure
from ebench.tasks.part_sql import with_sets
from ebench.tasks.written.problems import is_free_name, program_problems

SIZE = "n"
_SEVERAL_ROWS = 2  # a level
_RESERVED = (SIZE, "s", "x")


def slots(phrases: Iterable[str]) -> tuple[str, ...]:
    """The names of the values that these phrases state."""
    return tuple(dict.fromkeys(name for phrase in phrases for name in SLOT.findall(phrase) if name != "s"))


def draw_values(drawing: Drawing, at: Location, template: Template, size: int) -> dict[str, Any]:
    """The size, the states and the samples, for an actor who has been chosen. Raises DeadEnd."""
    values: dict[str, Any] = {SIZE: size}
    values |= drawing.state((*at, "states"), template.states, values)
    for name, sql in template.samples.items():
        found = [next(iter(row.values())) for row in drawing.rows((*at, "samples", name), sql, values)]
        if len(found) < size:
            raise DeadEnd(Problem((*at, "samples", name), f"finds {len(found)} rows, fewer than {size}"))
        values[name] = drawing.rng.sample(found, size)
    return values


def top_level(templates: Iterable[Template]) -> int:
    return min(TOP_LEVEL, max(each.levels[1] if each.levels else TOP_LEVEL for each in templates))


def levels_to_try(template: Template, *others: int) -> tuple[int, ...]:
    """Its lowest, and one with several rows, since a fault may not show on one."""
    lowest = template.levels[0] if template.levels else 1
    return tuple(sorted({lowest, *filter(template.suits, (_SEVERAL_ROWS, *others))}))


def plant(drawing: Drawing, at: Location, statements: Sequence[str], values: dict[str, Any]) -> None:
    """Raises DeadEnd if the rows at hand stand in the way, and InputError if the SQL itself fails."""
    try:
        drawing.plant(statements, values)
    except FailedSql as failure:
        raise drawing.error(at, f"cannot be used: {failure}") from None
    except Refusal as refusal:
        raise DeadEnd(Problem(at, f"is refused: {refusal}")) from None


def functions(name: str, template: Template, stated: tuple[str, ...], *, oracle: bool) -> str:
    """The source of `_rows_NAME(*stated)`, which lists the rows, and `_do_NAME(x, *stated)`."""
    query = ", ".join([repr(with_sets(template.sql)), *(f"{each}={each}" for each in stated)])
    rows = function(f"_rows_{name}", stated, f"sql({query})" if oracle else template.code)
    return f"{rows}\n{procedure(f'_do_{name}', ('x', *stated), template.do)}"


def template_problems(
    domain: Domain,
    connection: sqlite3.Connection,
    at: Location,
    template: Template,
    stated: Collection[str],
    given: Collection[str] = (),
) -> Iterator[Problem]:
    """`stated` are the values that the user gives, which alone the programs may read. `code` may also read `given`."""

    def faults(place: Location, sql: str, known: Iterable[str], writes: bool = False) -> Iterator[Problem]:
        return sql_problems(domain, connection, (*at, *place), with_sets(sql), known, writes)

    if not at[-1] or not f"_{at[-1]}".isidentifier():
        yield Problem(at, "needs a name of letters, digits and underscores", "Rename it.")
    if template.levels and template.levels[0] > template.levels[1]:
        yield Problem((*at, "levels"), "must give the lowest level first")
    if template.levels and template.levels[0] > TOP_LEVEL:
        yield Problem((*at, "levels"), f"starts above the top level, which is {TOP_LEVEL}")
    if template.actors:
        yield from faults(("actors",), template.actors, ())
    drawn = [SIZE]
    for key in ("states", "samples"):
        for name, among in getattr(template, key).items():
            if not is_free_name(domain, name) or name in (*_RESERVED, *given, *drawn):
                yield Problem((*at, key, name), "cannot be a variable's name", "Rename it.")
            if isinstance(among, str):
                yield from faults((key, name), among, drawn)
            drawn.append(name)
    for index, sql in enumerate(template.setup):
        yield from faults(("setup", index), sql, drawn, writes=True)
    sayable = [SIZE, *template.states, *(name for name in stated if name not in slots(template.phrase))]
    yield from unknown((*at, "phrase"), slots(template.phrase), sayable, "one of its states")
    if len({frozenset(slots([phrase])) for phrase in template.phrase}) > 1:
        yield Problem((*at, "phrase"), "must state the same values in each wording")
    yield from faults(("sql",), template.sql, stated)
    yield from program_problems(domain, (*at, "code"), "witness", template.code.strip(), [*stated, *given])
    yield from program_problems(domain, (*at, "do"), "oracle", template.do.strip(), ["x", *stated])
