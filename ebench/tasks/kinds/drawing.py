"""What every kind does to make a scenario: drawing rows and values from a seed, and planting rows."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from ebench.domain import Cell, Problem, Row
from ebench.domain.base import Location, ProblemError
from ebench.domain.names import quoted
from ebench.environment import Environment, Journal, Refusal
from ebench.environment.events import write_as_others
from ebench.grading import Change
from ebench.tasks.askers import askers_among
from ebench.tasks.composer.bindings import DeadEnd, sql_parameters
from ebench.tasks.part_sql import with_sets
from ebench.tasks.split import Split, user_split


class Drawing:
    """One attempt at a scenario. `at` says where in the domain file a statement stands."""

    def __init__(self, environment: Environment, rng: Random, actor: Cell = None) -> None:
        self.environment, self.domain, self.rng = environment, environment.domain, rng
        self.journal = Journal(actor)

    @property
    def setup(self) -> tuple[Change, ...]:
        """All that has been planted."""
        return tuple(self.journal.events)

    def rows(self, at: Location, sql: str, values: Mapping[str, Any] | None = None) -> list[Row]:
        try:
            return self.environment.query(self.journal, with_sets(sql), sql_parameters(dict(values or {})))
        except Refusal as refusal:
            raise self.error(at, f"cannot be used: {refusal}") from None

    def error(self, at: Location, cause: str, advice: str = "") -> ProblemError:
        return ProblemError(Problem(at, cause, advice), self.domain.name)

    def require_user(self, at: Location, key: Cell) -> None:
        table = str(self.domain.actor)
        column = self.domain.tables[table].primary_key[0]
        query = f"SELECT 1 FROM {quoted(table)} WHERE {quoted(column)} = :key"
        if not self.environment.query(Journal(None), query, {"key": key}):
            raise self.error(
                at, f"gives {key!r} for a user", f"It must give the {column} of a row of {table}."
            )

    def pick(self, at: Location, sql: str, values: Mapping[str, Any] | None = None) -> Row:
        if not (rows := self.rows(at, sql, values)):
            raise DeadEnd(Problem(at, "finds no row"))
        return self.rng.choice(rows)

    def choose_actor(self, at: Location, sql: str | None, split: Split | None = None) -> Cell:
        """Draws who asks: from a query's first column, or else from everyone. `split` narrows that."""
        if table := self.domain.actor:
            key = quoted(self.domain.tables[table].primary_key[0])
            rows = self.rows(at, sql or f"SELECT {key} FROM {quoted(table)} ORDER BY 1")
            users = askers_among(self.environment, (next(iter(row.values())) for row in rows))
            if not (able := [user for user in users if not split or user_split(user) == split]):
                raise DeadEnd(Problem(at, f"finds no user of the {split} split" if users else "finds no row"))
            self.journal.actor = self.rng.choice(able)
            self.require_user(at, self.journal.actor)
        return self.journal.actor

    def state(self, at: Location, states: Mapping[str, Sequence[Cell] | str], values: Row) -> Row:
        """One value for each name, from its list or its query. A query sees `values` and the earlier ones."""
        drawn: Row = {}
        for name, among in states.items():
            if isinstance(among, str):
                drawn[name] = next(iter(self.pick((*at, name), among, values | drawn).values()))
                if drawn[name] is None:
                    raise DeadEnd(Problem((*at, name), "gives NULL"))
            else:
                drawn[name] = self.rng.choice(among)
        return drawn

    def plant(self, statements: Sequence[str], values: Mapping[str, Any] | None = None) -> None:
        """All of the statements, or none. Raises Refusal."""
        given = sql_parameters(dict(values or {}))
        write_as_others(self.environment, self.journal, [*map(with_sets, statements)], values=given)
