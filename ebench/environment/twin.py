"""The same database with other keys and every tie the other way round.

A program that leans on a key's value, or on which of two tied rows comes first, gives another diff here.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from ebench.domain import Cell, Row
from ebench.domain.keys import opaque_numbers, opaque_value
from ebench.domain.names import quoted
from ebench.environment.checker import copy_schema
from ebench.environment.environment import Environment, memory_connection
from ebench.environment.journal import Key
from ebench.environment.tools import in_canonical_order
from ebench.grading import Change

_BATCH = 1000


class Twin(Environment):
    twin = True

    def __init__(self, original: Environment) -> None:
        super().__init__(original.domain, original.path)
        self.checker = original.checker  # the schema is the same
        with self.open_file() as source:
            self._keys = {
                name: self._fresh_keys(source, name, table.surrogate)
                for name, table in self.domain.tables.items()
                if table.surrogate
            }
        self._renamed = {
            name: {
                column: self._keys[keyed]
                for column in table.columns
                if (keyed := self.domain.keyed_table(name, column))
            }
            for name, table in self.domain.tables.items()
        }

    def _fresh_keys(self, source: sqlite3.Connection, table: str, column: str) -> dict[Cell, Cell]:
        old = [key for (key,) in source.execute(f"SELECT {quoted(column)} FROM {quoted(table)} ORDER BY 1")]
        spec, taken, fresh = self.domain.tables[table].columns[column], set(old), list[Any]()
        if spec.type == "integer" and len(opaque_numbers(spec)) < 2 * len(old):
            fresh = old  # too few are free, so the rows trade keys
        for number in count():
            if len(fresh) == len(old):
                break
            value = opaque_value(spec, "twin", table, number)
            if value not in taken:
                taken.add(value)
                fresh.append(value)
        return dict(zip(old, sorted(fresh, reverse=True), strict=True))

    def _row(self, table: str, row: Row) -> Row:
        return row | {
            column: keys.get(row[column], row[column]) for column, keys in self._renamed[table].items()
        }

    def _rows(self, table: str, batch: list[Key]) -> Iterable[Sequence[Cell]]:
        """`_row` for many, a column at a time, with two-sided rows in order again."""
        spec, renamed = self.domain.tables[table], self._renamed[table]
        columns = [
            map(renamed[name].get, cells, cells) if name in renamed else cells
            for name, cells in zip(spec.columns, zip(*batch, strict=True), strict=True)
        ]
        rows = zip(*columns, strict=True)
        if not spec.symmetric:
            return rows
        named = (dict(zip(spec.columns, cells, strict=True)) for cells in rows)
        return ([*map(in_canonical_order(self.domain, table, row).get, spec.columns)] for row in named)

    def _load(self) -> sqlite3.Connection:
        connection = copy_schema(self.path, memory_connection())
        connection.execute("BEGIN")
        with self.open_file() as source:
            for name, table in self.domain.tables.items():
                cursor = source.execute(f"SELECT * FROM {quoted(name)} ORDER BY rowid DESC")
                insert = f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(table.columns))})"
                while batch := cursor.fetchmany(_BATCH):
                    connection.executemany(insert, self._rows(name, batch))
        connection.execute("COMMIT")
        return connection

    def key(self, table: str, original: Cell) -> Cell:
        return self._keys[table].get(original, original)

    def keys_like(self, original: Cell) -> list[Cell]:
        """What a value becomes in each table of which it is a key."""
        return [keys[original] for keys in self._keys.values() if original in keys]

    def cell(self, table: str, column: str, original: Cell) -> Cell:
        return self._renamed[table].get(column, {}).get(original, original)

    def actor(self, original: Cell) -> Cell:
        table = self.domain.actor
        return self.cell(table, self.domain.tables[table].primary_key[0], original) if table else original

    def renamed(self, changes: Iterable[Change]) -> tuple[Change, ...]:
        """What a diff of the original is on the twin."""
        return tuple(
            replace(
                change,
                before=change.before and self._row(change.table, change.before),
                after=change.after and self._row(change.table, change.after),
            )
            for change in changes
        )
