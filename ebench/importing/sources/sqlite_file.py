"""A SQLite file, which is only ever opened read-only."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ebench.domain.names import quoted
from ebench.domain.sql import open_read_only
from ebench.errors import InputError
from ebench.importing.sources.ddl import read_ddl
from ebench.importing.sources.rows import Raw, with_rows
from ebench.importing.sources.source import Source

_SHADOWS = "data idx content docsize config segments segdir stat node parent rowid"


def read_sqlite(path: Path, only: Sequence[str]) -> Source:
    def query(sql: str) -> Iterator[Any]:
        try:
            with closing(open_read_only(path)) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                connection.execute("PRAGMA trusted_schema = OFF")
                yield from connection.execute(sql)
        except sqlite3.Error as error:
            raise InputError(f"{path} cannot be read: {error}.\nName an intact copy of it.") from None

    entries = list(
        query("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL ORDER BY type <> 'table', rowid")
    )
    virtual = [name for name, sql in entries if sql.upper().startswith("CREATE VIRTUAL")]
    shadows = {f"{name}_{ending}" for name in virtual for ending in _SHADOWS.split()}
    ddl = "\n;\n".join(sql for name, sql in entries if name not in shadows)
    source = read_ddl(ddl, "sqlite", str(path), lines=False).source(only)

    def read(name: str, step: int) -> Iterator[Raw]:
        names = ", ".join(quoted(column.name) for column in source.table(name).columns)
        return (row for at, row in enumerate(query(f"SELECT {names} FROM {quoted(name)}")) if not at % step)

    def count(name: str) -> int:
        return int(next(query(f"SELECT count(*) FROM {quoted(name)}"))[0])

    return with_rows(source, count, read, loose=True)
