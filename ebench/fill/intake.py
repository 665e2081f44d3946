"""Taking in rows that someone else writes. The drawn rows are the plan: how many, and under which parents."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from random import Random
from typing import Any, Protocol

from ebench.domain import Cell, Domain, Reference, Row
from ebench.domain.names import quoted
from ebench.domain.sql import insert_statement
from ebench.domain.values import stored
from ebench.errors import InputError, suggest
from ebench.fill.database import FillError, Unfit
from ebench.fill.order import late_links, per_link
from ebench.fill.scope import NTH
from ebench.fill.table_fill import TRIES, TableFill

_OPTIONS = 40
_LATEST = 30
_SHOWN_CHARACTERS = 80
_REDRAWS = 20


class Writer(Protocol):
    @property
    def choices(self) -> Sequence[str]:
        """Tables, and columns as `table.column`."""

    def write(self, intake: "Intake") -> None:
        """Settles every planned row, with `accept` or `fall_back`."""


class Refused(ValueError):
    """A row was not inserted. The message is for its writer."""


def chosen_columns(domain: Domain, choices: Sequence[str]) -> dict[str, list[str]]:
    """The columns of each table that `table` and `table.column` entries stand for."""
    if choices and domain.data:
        raise InputError(f"roles.filler: {domain.name} holds real rows, so nothing in it is filled.")
    known = {name: (name, _writable(domain, name)) for name in domain.tables}
    known |= {f"{name}.{c}": (name, [c]) for name, (_, columns) in list(known.items()) for c in columns}
    chosen: dict[str, list[str]] = {}
    for choice in choices:
        table, columns = known.get(choice, ("", []))
        if not columns:
            raise InputError(
                f'roles.filler.writes.{domain.name} names "{choice}", which is no table or column that a model can '
                "write. Generated and derived columns, written-out rows and the parent in `rows.per` are the fill's.\n"
                + suggest(choice, (name for name, (_, found) in known.items() if found))
            )
        chosen[table] = list(dict.fromkeys([*chosen.get(table, []), *columns]))
    return chosen


def _writable(domain: Domain, name: str) -> list[str]:
    table = domain.tables[name]
    if isinstance(table.rows, tuple):
        return []
    links = [per_link(domain, name), *late_links(domain)]
    taken = {column for link in links if link and link.table == name for column in link.columns}
    return [
        column
        for column, spec in table.columns.items()
        if column not in taken and not spec.generated and not (spec.fill and spec.fill.derive)
    ]


class Intake:
    """Takes a freshly drawn table's rows out, and puts each back with its writer's cells."""

    def __init__(self, table_fill: TableFill, columns: Sequence[str]) -> None:
        self._table_fill, self._database = table_fill, table_fill.database
        self.domain, self.name, self._table = table_fill.database.domain, table_fill.name, table_fill.table
        given = self._database.given_columns(self.name)
        self.columns = [column for column in columns if column not in given]
        if not self.columns:
            raise FillError(("tables", self.name, "rows"), "gives every column that the filler is to write")
        # Columns that are drawn from the written ones are drawn again.
        self._open = table_fill.dependents(self.columns) - set(given)
        self._links = self.domain.references_from(self.name)
        self._written_links = [link for link in self._links if set(link.columns) & set(self.columns)]
        self._per = per_link(self.domain, self.name)
        self._rules = {
            name: rule.sql
            for name, rule in self.domain.invariants.items()
            if not rule.repair and self.name.lower() in rule.sql.lower()
        }
        self.plan = self._rows(self.name, "1 ORDER BY _rowid_")
        families = groupby(range(len(self.plan)), key=self.parent)
        self._nths = [nth for _, family in families for nth, _ in enumerate(family, 1)]
        self._database.connection.execute(f"DELETE FROM {quoted(self.name)}")

    def parent(self, place: int) -> tuple[Cell, ...]:
        return tuple(self.plan[place][column] for column in (self._per.columns if self._per else ()))

    def settled(self, place: int) -> Row:
        """The cells of a planned row that its writer should fit in with."""
        columns = self._table.columns
        return {
            column: cell
            for column, cell in _brief(self.domain, self.name, self.plan[place]).items()
            if column not in self._open and not columns[column].generated and cell is not None
        }

    def related(self, places: Sequence[int]) -> dict[str, list[Row]]:
        """By table, the rows that the settled cells refer to."""
        found: dict[str, list[Row]] = {}
        for link in self._links:
            for place in places if not self._open & set(link.columns) else ():
                rows = found.setdefault(link.parent, [])
                shown = [
                    _brief(self.domain, link.parent, row) for row in self._parents(link, self.plan[place])
                ]
                rows += [row for row in shown if row not in rows]
        return found

    def options(self, places: Sequence[int]) -> dict[str, list[Row]]:
        """For each reference that is to be written, some parents: those of the plan, and others."""
        found = {}
        for link in self._written_links:
            rng = Random(repr((self._database.seed, self.name, places[0])))
            count = self._database.count(link.parent)
            rows = [row for place in places for row in self._parents(link, self.plan[place])]
            for offset in rng.sample(range(count), min(count, _OPTIONS)):
                rows += self._rows(link.parent, f"1 ORDER BY _rowid_ LIMIT 1 OFFSET {offset}")
            distinct = list({tuple(row[column] for column in link.to): row for row in rows}.values())
            offered = distinct[: max(_OPTIONS, 2 * len(places))]
            found[", ".join(link.columns)] = [
                _brief(self.domain, link.parent, row) for row in rng.sample(offered, len(offered))
            ]
        return found

    def latest(self) -> list[Row]:
        rows = self._rows(self.name, f"1 ORDER BY _rowid_ DESC LIMIT {_LATEST}")
        return [
            _brief(self.domain, self.name, {column: row[column] for column in self.columns}) for row in rows
        ]

    def accept(self, place: int, given: Mapping[str, Any]) -> None:
        """Inserts the planned row with these cells, which are named as fields. Raises Refused."""
        cells = self._kept(place)
        for column in self.columns:
            field = self._table.fields[column]
            try:
                cells[column] = stored(
                    self.domain.type_of(self.name, column), given.get(field, given.get(column))
                )
            except ValueError as error:
                raise Refused(f"{field} {error}") from None
        for link in self._written_links:
            key = [cells.get(column) for column in link.columns]
            if None not in key and not self._parents(link, cells):
                raise Refused(f"{link.parent} has no row with the key {', '.join(map(repr, key))}")
        for _ in range(_REDRAWS if self._open - set(self.columns) else 1):
            try:
                return self._insert_if_no_worse(place, self._table_fill.completed(cells))
            except Unfit as unfit:
                fault = f"it does not satisfy {unfit}"
            except (Refused, FillError) as error:
                fault = str(error).rstrip(".")
        raise Refused(fault)

    def fall_back(self, place: int) -> None:
        """Inserts the row as it was drawn, or as it is drawn again if it clashes with a written one.

        If written rows have taken all that it could hold, it is left out. No row refers to it yet.
        """
        before, options = sum(self._offenders().values()), list[tuple[int, Row]]()
        for tries in range(TRIES):
            with suppress(Refused, Unfit):
                row = self._table_fill.completed(self._kept(place), tries) if tries else self.plan[place]
                options.append((sum(self._offenders_with(row).values()), row))
                if options[-1][0] <= before or len(options) == _REDRAWS:
                    break
        if options:
            self._insert(min(options, key=lambda option: option[0])[1])

    def _kept(self, place: int) -> Row:
        kept = {column: cell for column, cell in self.plan[place].items() if column not in self._open}
        return kept | {NTH: self._nths[place]}

    def _insert_if_no_worse(self, place: int, row: Row) -> None:
        """An unfinished table may break an invariant. A written row must do no worse than the drawn one."""
        written = self._offenders_with(row)
        if any(written.values()):
            try:
                allowed = self._offenders_with(self.plan[place])
            except Refused:
                allowed = self._offenders()
            for name in (name for name, count in written.items() if count > allowed[name]):
                raise Refused(f"it breaks the invariant {name}")
        self._insert(row)

    def _offenders_with(self, row: Row) -> dict[str, int]:
        """Raises Refused."""
        with self._undone():
            self._insert(row)
            return self._offenders()

    def _insert(self, row: Row) -> None:
        columns = self._table.columns
        try:
            self._database.connection.execute(insert_statement(self.name, columns), [row[c] for c in columns])
        except sqlite3.IntegrityError as error:
            raise Refused(str(error)) from None

    @contextmanager
    def _undone(self) -> Iterator[None]:
        execute = self._database.connection.execute
        execute("SAVEPOINT attempt")
        try:
            yield
        finally:
            execute("ROLLBACK TO attempt")
            execute("RELEASE attempt")

    def _offenders(self) -> dict[str, int]:
        # Under a place of its own, because `run` limits the time of all the runs at one place.
        return {
            name: len(self._database.run(("invariants", name, self._database.count(self.name)), sql))
            for name, sql in self._rules.items()
        }

    def _parents(self, link: Reference, row: Row) -> list[Row]:
        condition = " AND ".join(f"{quoted(column)} = ?" for column in link.to)
        return self._rows(link.parent, condition, [row.get(column) for column in link.columns])

    def _rows(self, table: str, condition: str, values: Sequence[Cell] = ()) -> list[Row]:
        found = self._database.connection.execute(f"SELECT * FROM {quoted(table)} WHERE {condition}", values)
        return [dict(zip(self.domain.tables[table].columns, cells, strict=True)) for cells in found]


def _brief(domain: Domain, table: str, row: Row) -> Row:
    """Without long texts, and without derived columns, which hold stand-ins until the end."""
    columns = domain.tables[table].columns
    return {
        name: cell[:_SHOWN_CHARACTERS] if isinstance(cell, str) else cell
        for name, cell in row.items()
        if not ((fill := columns[name].fill) and fill.derive)
    }
