"""The nodes of a task's graph, and the composition that evaluates them on one user's data."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count
from random import Random
from typing import Any, Self, TypeVar

from ebench.domain import Cell, Row
from ebench.domain.names import identifiers, quoted
from ebench.domain.parts import Part
from ebench.domain.sql import parameters
from ebench.environment import Environment, Journal, Refusal
from ebench.environment.access import tables_read
from ebench.errors import InputError
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer.sizing import Sizing
from ebench.tasks.composer.wording import fill, say, spelled
from ebench.tasks.conditions import Condition, conditions, ignoring
from ebench.tasks.part_sql import with_sets
from ebench.tasks.split import Split
from ebench.tasks.task import Switch

T = TypeVar("T")
_FOLLOWING = 8


class DeadEnd(Exception):
    """This draw leads to no task for this user. The composer draws again."""


@dataclass(eq=False)
class Binding:
    """A named value in a task, with what each of the three readings needs to arrive at it."""

    variable: str
    value: Any
    words: str
    """How the instruction refers to it."""
    shape: str = ""
    stated: bool = False
    table: str | None = None
    needs: list["Binding"] = field(default_factory=list)
    uses: list["Use"] = field(default_factory=list)
    """The parts that `lines` call. A set's or row's first is its source."""
    sentences: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    witness_uses: list["Use"] = field(default_factory=list)
    witness_lines: list[str] = field(default_factory=list)
    """What only the witness does after `lines`."""
    switches: list[Switch] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    ranked: bool = False
    calls: int = 0
    """Roughly how many tool calls it takes."""
    weighed: Sequence[Cell] = ()
    """With a level: the rows from which it is picked, which its first line gives."""
    is_shortlisted: bool = False
    """Whether the request names those rows."""

    @property
    def source(self) -> "Use":
        return self.uses[0]

    def graph(self) -> Iterator["Binding"]:
        """Itself and all that it depends on, dependencies first. Shared ones repeat."""
        for binding in (*self.needs, *(bound for use in self.uses for bound in use.bound.values())):
            yield from binding.graph()
        yield self


Scope = dict[str, Binding]


@dataclass(eq=False)
class Use:
    """A part with its takes and stated values bound."""

    name: str
    part: Part
    bound: Scope
    function: str
    words: str = ""
    conditions: tuple[Condition, ...] = ()
    """Those inside `words`."""
    subject: str = ""
    """What `words` speak of, if they are a clause such as "that are in service"."""

    def word(self, rng: Random, key: str, **slots: object) -> str:
        """Draws its words from the wording `key`."""
        self.words = say(rng, getattr(self.part, key), self._slots | slots)
        # A name picks its row alone, so what else its phrase says can only help to find it.
        self.conditions = () if key == "named" else conditions(self.part, key)
        return self.words

    @property
    def description(self) -> str:
        """Words that stand on their own, for a diagnosis."""
        return f"{self.subject} {self.words}".lstrip()

    @property
    def _slots(self) -> dict[str, object]:
        return {name: binding.words for name, binding in self.bound.items()}

    def ignoring(self, *ignored: Condition) -> "Use":
        return replace(self, part=ignoring(self.part, *ignored))

    @property
    def switches(self) -> list[Switch]:
        """One for each of `conditions`."""
        return [
            Switch(
                f"{self.function} without {condition.words}",
                f"ignored a condition: “{fill(condition.words, self._slots)}” in “{self.description}”",
                clause=True,
            )
            for condition in self.conditions
        ]

    @property
    def shape(self) -> str:
        inner = ", ".join(binding.shape for binding in self.bound.values() if binding.shape)
        return f"{self.name}({inner})" if inner else self.name

    def call(self, *leading: str) -> str:
        return f"{self.function}({', '.join([*leading, *(b.variable for b in self.bound.values())])})"


def per_row_sql(catalog: Catalog, part: Part, expression: str) -> str:
    """The query that gives a condition's or measure's value for each key in :rows."""
    key = f"x.{quoted(catalog.domain.tables[part.of or ''].primary_key[0])}"
    return (
        f"SELECT {key} AS key, ({expression}\n) AS value FROM {quoted(part.of or '')} x WHERE {key} IN :rows"
    )


def keys_in(rows: Sequence[Row]) -> list[Cell]:
    """A source's result: its first column, without repeats and nulls."""
    first = next(iter(rows[0])) if rows else ""
    return [key for key in {row[first]: None for row in rows} if key is not None]


def values_in(rows: Sequence[Row]) -> dict[Cell, Any]:
    """The result of `per_row_sql`, by key."""
    return {row["key"]: round(v, 9) if isinstance(v := row["value"], float) else v for row in rows}


def sql_parameters(values: dict[str, Any]) -> Row:
    """Sets as JSON arrays, and the fields of a value such as `slot` as `slot_start` and `slot_end`."""
    flat: Row = {}
    for name, value in values.items():
        if isinstance(value, dict):
            flat |= {f"{name}_{key}": cell for key, cell in value.items()}
        else:
            flat[name] = json.dumps(value) if isinstance(value, list) else value
    return flat


@lru_cache(maxsize=4096)
def _stem(name: str) -> str:
    return identifiers([name])[name].rstrip("_")


@lru_cache(maxsize=4096)
def _is_constant(sql: str) -> bool:
    return set(parameters(sql)) <= {"now"}


class Composition:
    """One attempt at a task."""

    def __init__(
        self,
        environment: Environment,
        catalog: Catalog,
        rng: Random,
        actor: Cell,
        constants: dict[str, list[Row]],
        split: Split | None = None,
    ) -> None:
        self.environment, self.catalog, self.domain, self.rng = environment, catalog, environment.domain, rng
        self.journal = Journal(actor)
        self.picked: set[tuple[str, Cell]] = set()
        """Rows that have a binding already, so that two bindings never name the same one."""
        self.sizing: Sizing | None = None
        """None where no level was asked for."""
        self.split = split
        """The side that every piece must be on, if any."""
        self._changed: set[str] = set()
        self._constants = constants
        self._numbers = count(1)

    def for_job(self, sizing: Sizing) -> Self:
        """An attempt at one job of a task with a level."""
        job = copy(self)
        job.sizing, job.picked = sizing, set()
        return job

    def after(self, journal: Journal) -> Self:
        """The same on the data as earlier jobs left them."""
        later = copy(self)
        later.journal, later._changed = journal, set(journal.tables)
        later._constants = {}
        return later

    def tables_read(self, part: Part) -> Collection[str]:
        per_row = part.kind in ("condition", "measure")
        return tables_read(
            self.domain, with_sets(per_row_sql(self.catalog, part, part.sql) if per_row else part.sql)
        )

    def weight(self, part: Part) -> float:
        """A part that reads what earlier jobs changed is drawn more often, so that jobs build on one another."""
        follows = self._changed and not self._changed.isdisjoint(self.tables_read(part))
        return part.weight * (_FOLLOWING if follows else 1)

    def variable(self, name: str) -> str:
        return f"{_stem(name)}_{next(self._numbers)}"

    def state(self, name: str, value: Any) -> Binding:
        return Binding(self.variable(name), value, spelled(value), stated=True)

    def weighted(self, options: Sequence[T], weight: Callable[[T], float]) -> T:
        if not options:
            raise DeadEnd
        return self.rng.choices(options, [weight(option) or 1 for option in options])[0]

    def query(self, name: str, sql: str, scope: Scope, rows: Sequence[Cell] = ()) -> list[Row]:
        """Runs the SQL of the part `name`."""
        if sql in self._constants:
            return self._constants[sql]
        constant = _is_constant(sql)
        if not constant and any(binding.value is None for binding in scope.values()):
            raise DeadEnd  # a row that the task creates cannot be read
        values = {name: binding.value for name, binding in scope.items()} | {"rows": list(rows)}
        try:
            found = self.environment.query(self.journal, with_sets(sql), sql_parameters(values))
        except Refusal as error:
            raise InputError(f"{self.domain.name}: parts.{name}: {error}") from None
        if constant:
            self._constants[sql] = found
        return found

    def column(self, name: str, sql: str, scope: Scope, rows: Sequence[Cell] = ()) -> list[Any]:
        """The first column of a query, without nulls."""
        cells = (next(iter(row.values())) for row in self.query(name, sql, scope, rows))
        return [cell for cell in cells if cell is not None]

    def sayable(self, name: str, sql: str, scope: Scope, rows: Sequence[Cell]) -> Cell:
        """One value of a query, if an instruction can state it."""
        found = self.query(name, sql, scope, rows)
        value = next(iter(self.rng.choice(found).values())) if found else None
        if value is None or str(value) != " ".join(str(value).split()) or not 0 < len(str(value)) <= 120:
            raise DeadEnd
        return value

    def keys(self, source: Use) -> list[Cell]:
        return keys_in(self.query(source.name, source.part.sql, source.bound))

    def values(self, use: Use, rows: Sequence[Cell]) -> dict[Cell, Any]:
        """A condition's or measure's value for each row."""
        sql = per_row_sql(self.catalog, use.part, use.part.sql)
        return values_in(self.query(use.name, sql, use.bound, rows))
