"""Checks and defaults, from the source's dialect to SQLite's."""

import json
import logging
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace

import sqlglot
from sqlglot import exp

from ebench.domain.names import quoted
from ebench.domain.sql import sql_fault
from ebench.domain.values import Cell, stored
from ebench.importing.sources.source import SourceColumn

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # what it cannot read is listed as skipped

_NOW = re.compile(
    r"\b(current_(timestamp|date|time)|localtime(stamp)?|now|curdate|\w+_timestamp)\b|\bunixepoch\("
    r"|\b(get(utc)?date|sys(utc)?datetime(offset)?)\(",
    re.I,
)
_MADE_UP = re.compile(r"(nextval|uuid\w*|randomblob|new(sequential)?id)\"?\s*\(", re.I)
_FAULTS = (sqlglot.errors.SqlglotError, ValueError, RecursionError)


def with_default(column: SourceColumn, sql: str, dialect: str) -> SourceColumn:
    """Raises ValueError for a default that is computed."""
    if _MADE_UP.search(sql):
        return replace(column, autoincrement=True)
    if _NOW.search(sql) and (column.type in ("date", "datetime", "time") or not sql.startswith("'")):
        return replace(column, default_now=True)
    try:
        value = _literal(_parsed(sql, dialect), names=True)
    except _FAULTS:
        raise ValueError(sql) from None
    if value == "{}" and column.declared.endswith(("]", "array")):
        value = "[]"
    return replace(column, default=stored(column.type, value))


def conditions(sql: str, dialect: str, columns: Sequence[SourceColumn]) -> str | tuple[str, tuple[Cell, ...]]:
    """A check in SQLite's words, or a column and its only values. Raises ValueError if it cannot run there."""
    known = {column.name.casefold(): column for column in columns} | {c.name: c for c in columns}
    try:
        tree = _parsed(sql, dialect)
        for node in list(tree.find_all(exp.Column)):
            if column := known.get(node.name) or known.get(node.name.casefold()):
                node.set("table", None)
                node.set("this", exp.to_identifier(column.name, quoted=_needs_quotes(column.name)))
            elif dialect != "postgres" and node.this.args.get("quoted"):
                node.replace(exp.Literal.string(node.name))
            else:
                raise ValueError(f"{node.name} is not a column")
        if isinstance(tree, exp.In) and isinstance(tree.this, exp.Column) and tree.expressions:
            column = known[tree.this.name]
            with suppress(ValueError):
                values = [stored(column.type, _literal(value)) for value in tree.expressions]
                return column.name, tuple(dict.fromkeys(value for value in values if value is not None))
        _respell(tree, known)
        check = tree.sql("sqlite", unsupported_level=sqlglot.ErrorLevel.RAISE, comments=False)
    except _FAULTS:
        raise ValueError("SQLite cannot run it") from None
    names = ", ".join(quoted(column.name) for column in columns)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE t ({names})")
        if sql_fault(connection, f"SELECT 1 FROM t WHERE ({check})") or tree.find(
            exp.Select, exp.Placeholder
        ):
            raise ValueError("SQLite cannot run it")
    return check


def literal(sql: str, dialect: str) -> Cell:
    """Raises ValueError for a value that is computed."""
    try:
        return _literal(_parsed(sql, dialect))
    except _FAULTS:
        raise ValueError(sql) from None


def _parsed(sql: str, dialect: str) -> exp.Expr:
    if dialect == "postgres":  # pg_dump --quote-all-identifiers quotes functions and types too
        sql = re.sub(r"""('[^']*')|"(\w+)"(?=\()|(?<=::)"(\w+)"(?!\.)""", r"\1\2\3", sql)
    tree: exp.Expr = exp.Paren(this=sqlglot.parse_one(sql, dialect))
    for node in reversed(list(tree.walk())[1:]):  # children first
        if (plain := _plain(node, dialect)) is not node:
            node.replace(plain)
    return tree.unnest()


def _plain(node: exp.Expr, dialect: str) -> exp.Expr:
    """Undoes what PostgreSQL and MySQL add when they print an expression."""
    inner = node.this
    if isinstance(node, exp.Introducer):
        return node.expression  # type: ignore[no-any-return]
    if isinstance(node, exp.National) or (isinstance(node, exp.ByteString) and dialect == "postgres"):
        return exp.Literal.string(node.name)
    if isinstance(node, exp.Collate) and isinstance(inner, exp.Literal | exp.Null):
        return inner
    if dialect == "tsql" and isinstance(node, exp.Like) and "[" in node.expression.name:
        raise ValueError  # a class of characters, which SQLite would take literally
    if dialect == "tsql" and isinstance(node, exp.Or):  # as SQL Server prints IN
        sides = (inner, node.expression)
        if all(isinstance(side, exp.EQ | exp.In) for side in sides) and inner.this == node.expression.this:
            values = [value for side in sides for value in side.expressions or [side.expression]]
            return exp.In(this=inner.this, expressions=values) if all(values) else node
    if isinstance(node, exp.BitString) and str(inner).isdigit():
        return exp.Literal.number(int(inner, 2))
    if isinstance(node, exp.Paren) and isinstance(inner, exp.Column | exp.Literal | exp.Array | exp.Paren):
        return inner
    if isinstance(node, exp.Cast) and dialect != "sqlite":
        if isinstance(inner, exp.Literal) and node.to.is_type(*exp.DataType.NUMERIC_TYPES):
            float(inner.name)
            return exp.Literal.number(inner.name)
        if not isinstance(inner, exp.Column) or node.to.is_type(*exp.DataType.TEXT_TYPES):
            simple = exp.Column | exp.Literal | exp.Array | exp.Null | exp.Neg | exp.Boolean
            return inner if isinstance(inner, simple) else node
    if isinstance(node, exp.EQ | exp.NEQ):
        right, wanted = node.expression, "ANY" if isinstance(node, exp.EQ) else "ALL"
        called = right.name.upper() if isinstance(right, exp.Anonymous) else right.key.upper()
        if called == wanted and (array := right.find(exp.Array)):
            member = exp.In(this=inner, expressions=array.expressions)
            return member if wanted == "ANY" else exp.Not(this=member)
    return node


def _respell(tree: exp.Expr, known: dict[str, SourceColumn]) -> None:
    """Dates are text here, so a literal compares rightly only in its column's spelling."""
    for node in tree.find_all(exp.Predicate):
        if isinstance(node.this, exp.Column):
            kind = known[node.this.name].type
            for other in list(node.iter_expressions()):
                if other.is_string and kind in ("date", "datetime", "time"):
                    with suppress(ValueError):
                        other.set("this", stored(kind, other.name))
                elif other.is_string and kind == "boolean" and other.name in ("t", "f"):
                    other.replace(exp.Boolean(this=other.name == "t"))
    if tree.find(exp.Interval, exp.Array):
        raise ValueError


def _needs_quotes(name: str) -> bool:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        return True
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            return bool(connection.execute(f"SELECT {name} FROM (SELECT 7 AS `{name}`)").fetchone() != (7,))
        except sqlite3.Error:
            return True


def _literal(node: exp.Expr, *, names: bool = False) -> Cell:
    if isinstance(node, exp.Null):
        return None
    if isinstance(node, exp.Boolean):
        return int(node.this)
    if node.is_number:
        return int(node.to_py()) if node.is_int else float(node.to_py())
    if node.is_string or (names and isinstance(node, exp.Column)):
        return node.name
    if isinstance(node, exp.Array):
        return json.dumps(_members(node))
    raise ValueError


def _members(array: exp.Array) -> list[object]:
    return [_members(node) if isinstance(node, exp.Array) else _literal(node) for node in array.expressions]
