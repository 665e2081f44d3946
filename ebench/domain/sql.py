"""Running a domain's own SQL, which may come from a stranger."""

import math
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, pairwise
from operator import length_hint
from pathlib import Path
from typing import Any

from ebench.domain.clock import clock_was_refused
from ebench.domain.names import quoted

_ALLOWED = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_WRITES = {sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE}
# What would make one seed give two results, or reach outside the database.
_BARRED = {
    "random",
    "randomblob",
    "load_extension",
    "fts3_tokenizer",
    "current_date",
    "current_time",
    "current_timestamp",
}
_TOKENS = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?(?:\*/|\Z)|:(\w+)""", re.DOTALL)
_WALL_CLOCK = re.compile(
    r"\b(date|time|datetime|julianday|unixepoch|strftime)\s*\(([^()]*'now'|\s*\))|\bstrftime\s*\(\s*'[^']*'\s*\)",
    re.I,
)
_BARE_DATE = re.compile(r"(?<![\w.])\d{4}-\d\d-\d\d(?![\w.])")
_WORDS = re.compile(
    r"""'(?:[^']|'')*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?(?:\*/|\Z)|[\w$]+|\S""", re.DOTALL
)
MAX_STATEMENT = 100_000  # characters
MAX_COLUMNS = 500
MAX_VALUE_BYTES = 5_000_000
MAX_RESULT_BYTES = 200_000_000
_MAX_PATTERN_BYTES = 1_000
_BEFORE_TABLE = ("from", "join", ",", "(", "in")
_MAX_EXPANSION = 5_000_000  # words
_CELL_BYTES = 50  # about what Python needs to hold any value


def open_read_only(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)


def insert_statement(table: str, columns: Collection[str]) -> str:
    """With a `?` for each column."""
    return f"INSERT INTO {quoted(table)} ({', '.join(map(quoted, columns))}) VALUES ({', '.join('?' * len(columns))})"


def parameters(statement: str) -> list[str]:
    """The names of a statement's `:parameters`."""
    return list(dict.fromkeys(name for name in _TOKENS.findall(statement) if name))


def _words(statement: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(statement) if not word.startswith(("--", "/*"))]


def check_fault(check: str) -> str | None:
    """Why a table's check, which is pasted into its DDL, is not one expression on one row."""
    *words, last = _words(f"{check}\n;") or [""]
    depth = 0
    for word in words:
        depth += (word == "(") - (word == ")")
        if depth < 0:
            break
    if depth or last != ";" or ";" in words:
        return "must be one expression, with its brackets and comments closed"
    return "cannot hold a query; make that an invariant" if {"select", "values"} & set(words) else None


def _expansion(statement: str) -> int:
    """The most words that a statement grows to. SQLite copies a WITH table at each use, uninterruptibly."""
    words = [word.strip("'\"`[]") for word in _words(statement)]
    opened: list[int] = []
    named: list[tuple[str, int, int]] = []
    starts: dict[int, int] = {}
    for end, word in enumerate(words):
        if word == "(":
            opened.append(end)
        elif word == ")" and opened:
            start = starts[end] = opened.pop()
            before = start - 1
            while before > 0 and words[before] in ("not", "materialized"):
                before -= 1
            if before > 0 and words[before] == "as":
                named.append((words[starts.get(before - 1, before) - 1], start, end))
    # Only a use within another WITH table multiplies.
    inside = {place for _, start, end in named for place in range(start, end)}
    uses = Counter(words[p] for p in inside if words[p + 1] != "." and words[p - 1] in _BEFORE_TABLE)
    return len(words) * math.prod(uses[name] or 1 for name in {name for name, _, _ in named})


def _longest_pattern(statement: str) -> int:
    """In bytes, of those that are written out. SQLite only measures one when a row meets it."""
    words = _words(statement) if len(statement) * 4 > _MAX_PATTERN_BYTES else []
    texts = (text for word, text in pairwise(words) if word in ("like", "glob") and text.startswith("'"))
    return max((len(text[1:-1].replace("''", "'").encode(errors="replace")) for text in texts), default=0)


def sql_fault(connection: sqlite3.Connection, statement: str, *, writes: bool = False) -> str | None:
    """Why a statement is not one valid query (or, with `writes`, one change of rows). It is not run.

    Every statement from a domain or a model passes here before it runs.
    """
    refused: list[str] = []

    def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_FUNCTION and str(second).lower() in _BARRED:
            refused.append(f"{second}() is not allowed, because results must repeat")
        elif str(first).lower().startswith(("pragma_", "sqlite_dbpage", "sqlite_stmt")):
            refused.append(f"{first} is not one of the domain's tables")
        elif action == sqlite3.SQLITE_UPDATE and first == "sqlite_master":
            pass  # SQLite's own bookkeeping for json_each; it refuses a real write to this table itself
        elif action not in _ALLOWED and not (writes and action in _WRITES):
            refused.append(
                "only INSERT, UPDATE and DELETE are allowed" if writes else "only reading is allowed"
            )
        return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK

    if len(statement) > MAX_STATEMENT:
        return f"it is longer than the limit of {MAX_STATEMENT:,} characters"
    if "with" in statement.lower() and _expansion(statement) > _MAX_EXPANSION:
        return "its WITH tables use each other more often than the limit allows"
    if _longest_pattern(statement) > _MAX_PATTERN_BYTES:
        return f"it has a LIKE pattern longer than the limit of {_MAX_PATTERN_BYTES:,} bytes"
    if _WALL_CLOCK.search(statement):
        return "it reads the wall clock; use :now"
    if _BARE_DATE.search(statement) and (bare := _BARE_DATE.search(_TOKENS.sub(" ", statement))):
        return f"without quotes, {bare[0]} is a subtraction; write '{bare[0]}'"
    if re.match(
        r"(\s|--[^\n]*|/\*.*?\*/)*+(?!(select|with|values|insert|update|delete)\b)", statement, re.I | re.S
    ):
        return "it must start with " + ("INSERT, UPDATE or DELETE" if writes else "SELECT or WITH")
    columns = connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, MAX_COLUMNS)
    connection.set_authorizer(authorize)
    try:
        connection.execute(f"EXPLAIN {statement}", dict.fromkeys(parameters(statement))).close()
    except (sqlite3.Error, ValueError) as error:
        return refused[0] if refused else str(error)
    finally:
        connection.set_authorizer(None)
        connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, columns)
    return None


def tables_opened(connection: sqlite3.Connection, statement: str) -> frozenset[str]:
    """Those whose rows or indexes a valid statement may read. It is not run."""
    tables = dict(connection.execute("SELECT rootpage, tbl_name FROM sqlite_master"))
    plan = connection.execute(f"EXPLAIN {statement}", dict.fromkeys(parameters(statement)))
    pages = {page for _, op, _, page, *_ in plan if op in ("OpenRead", "ReopenIdx")}
    return frozenset(tables[page] for page in pages if page in tables)


def weight(cells: Sequence[Any]) -> int:
    """About how many bytes a row takes in memory."""
    return sum(map(length_hint, cells)) + _CELL_BYTES * len(cells)


def bounded(cursor: sqlite3.Cursor, scale: float = 1) -> Iterator[Any]:
    """Its rows. Raises sqlite3.DataError before they outgrow the memory."""
    return chain.from_iterable(_batches(cursor, MAX_RESULT_BYTES * scale))


def _batches(cursor: sqlite3.Cursor, limit: float) -> Iterator[list[Any]]:
    """Each as large as it can be without passing the limit alone."""
    room, size = limit, MAX_RESULT_BYTES // MAX_VALUE_BYTES // len(cursor.description or [None]) or 1
    while batch := cursor.fetchmany(size):
        if (room := room - weight([*chain.from_iterable(batch)])) < 0:
            raise sqlite3.DataError(f"its result is larger than the limit of {limit / 1e6:,.0f} MB")
        yield batch


def cpu_deadline(seconds: float) -> Callable[[], bool]:
    """Tells whether this thread has used `seconds` of CPU from now on."""
    wall, cpu = time.monotonic() + seconds, time.thread_time() + seconds
    # Reading the CPU's clock is a system call, and it cannot run ahead of the wall's.
    return lambda: time.monotonic() >= wall and time.thread_time() > cpu


class time_limit:  # a class, because a generator would cost as much as a short statement
    """Interrupts statements, with sqlite3.OperationalError, once this thread has used `seconds` of CPU."""

    def __init__(self, connection: sqlite3.Connection, seconds: float) -> None:
        self._connection = connection
        self._seconds = seconds
        self._deadline: Callable[[], bool] | None = None

    def __enter__(self) -> None:
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, _MAX_PATTERN_BYTES)
        self._connection.set_progress_handler(self._expired, 2_000)

    def __exit__(self, failure: object, *_: object) -> None:
        self._connection.set_progress_handler(None, 0)
        if failure and clock_was_refused():
            raise sqlite3.OperationalError("it cannot run without reading the wall clock; use :now") from None

    def _expired(self) -> bool:
        # The clock starts here, because most statements never get this far.
        self._deadline = self._deadline or cpu_deadline(self._seconds)
        return self._deadline()
