"""A source's rows: their `stored` spelling, samples of them, and what they say of a column's type."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from ebench.domain.values import Cell, ColumnType, stored
from ebench.importing.sources.source import SAMPLE_ROWS, Source, SourceColumn, SourceTable, TableSample

Raw = tuple[object, ...]
Reader = Callable[[str, int], Iterator[Raw]]
"""Given a table and n, every nth row."""

_WIDER: dict[ColumnType, tuple[ColumnType, ...]] = {
    "boolean": ("integer",),
    "integer": ("decimal",),
    "date": ("datetime",),
}


def spelled(kind: ColumnType, value: object) -> Cell:
    """`stored`, for whatever a driver returns. Raises ValueError."""
    if isinstance(value, bytes | bytearray | memoryview):
        value = bytes(value)
        if kind != "blob":
            value = int.from_bytes(value) if kind == "boolean" else value.decode()
    elif kind == "blob" and value is not None:
        value = str(value).encode()
    elif kind == "boolean" and value in ("t", "f"):
        value = value == "t"
    elif kind in ("date", "datetime") and isinstance(value, int | float) and 1e8 < value < 1e13:
        value = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)  # Unix time
    elif isinstance(value, dict | list):
        value = json.dumps(value, default=str)
    elif not isinstance(value, str | int | float | None):
        value = str(value)
    return stored(kind, value)


def with_rows(source: Source, count: Callable[[str], int], read: Reader, *, loose: bool = False) -> Source:
    """`loose` is for SQLite, where a column's declared type does not bind its values."""

    @cache
    def raw(name: str) -> tuple[int, list[Raw]]:
        total = count(name)
        return total, list(read(name, max(1, -(-total // SAMPLE_ROWS))))[:SAMPLE_ROWS]

    if loose:
        source = replace(source, tables=tuple(_fitted(table, raw(table.name)[1]) for table in source.tables))

    @cache
    def sample(name: str) -> TableSample:
        (total, rows), columns = raw(name), source.table(name).columns
        cells = ({c.name: _or_none(c.type, v) for c, v in zip(columns, row, strict=True)} for row in rows)
        return TableSample(total, tuple(cells))

    return replace(source, sample=sample, rows=lambda name: read(name, 1))


def _or_none(kind: ColumnType, value: object) -> Cell:
    with suppress(ValueError):
        return spelled(kind, value)
    return None


def _fitted(table: SourceTable, rows: list[Raw]) -> SourceTable:
    columns = (
        _fit(column, [row[at] for row in rows if row[at] not in (None, "")])
        for at, column in enumerate(table.columns)
    )
    return replace(table, columns=tuple(columns))


def _fit(column: SourceColumn, values: list[object]) -> SourceColumn:
    if not values or column.values:
        return column
    kinds = (column.type, *_WIDER.get(column.type, ()), "text", "blob")
    if column.type == "text" and all(re.match(r"\d{4}-\d\d-\d\d", str(value)) for value in values):
        kinds = ("date" if all(len(str(value)) == 10 for value in values) else "datetime", *kinds)
    elif not column.declared and all(isinstance(value, int | float) for value in values):
        kinds = ("integer", "decimal", *kinds)
    for kind in kinds:
        # A few stray values are faults in the data, and do not make a column of dates into text.
        strays = len(values) // 20 if kind not in _WIDER or kind == "integer" else 0
        fraction = kind == "integer" and any(isinstance(v, float) and not v.is_integer() for v in values)
        if not fraction and sum(_or_none(kind, value) is None for value in values) <= strays:
            return replace(column, type=kind, default=_or_none(kind, column.default))
    return column
