"""What can be known of a domain's tools without calling them."""

import re
import sqlite3
from collections.abc import Iterable, Iterator

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.domain.inbox import CASES
from ebench.domain.names import quoted
from ebench.domain.sql import parameters, sql_fault, time_limit
from ebench.environment.access import access
from ebench.environment.face_problems import face_problems, schema_problems
from ebench.environment.tools import BoundTool
from ebench.errors import suggest


def tables_written(domain: Domain, tool: str) -> set[str]:
    """With those that a deletion reaches through references."""
    spec = domain.tools[tool]
    effects = [access(domain, effect) for effect in spec.effects]
    own = {spec.table} if spec.table and spec.writes else set()
    written = own.union(*(effect.written for effect in effects))
    deleted = (own if spec.kind == "delete" else set()).union(*(effect.deleted for effect in effects))
    pending = list(deleted)
    while pending:
        parent = pending.pop()
        for link in domain.references:
            if link.parent == parent and link.on_delete != "refuse":
                written.add(link.table)
                if link.on_delete == "cascade" and link.table not in deleted:
                    deleted.add(link.table)
                    pending.append(link.table)
    return written


def unreachable_tables(domain: Domain) -> list[str]:
    """Tables that no tool reads or writes. The prompt shows the acting user, and `decline` takes a desk's cases."""
    reached = {domain.actor, domain.desk and CASES}
    for name, tool in domain.tools.items():
        for at, sql, _ in _fragments(BoundTool(domain, name)):
            if at[0] in ("query", "effects", "computed"):
                found = access(domain, sql)
                reached |= found.read | found.written
        if tool.table:
            reached |= {
                tool.table,
                *(table for path in tool.show for table, _ in domain.follow(tool.table, path)),
            }
    return [table for table in domain.tables if table not in reached]


def sql_problems(
    domain: Domain,
    connection: sqlite3.Connection,
    at: Location,
    sql: str,
    known: Iterable[str],
    writes: bool = False,
) -> Iterator[Problem]:
    """What is wrong with a statement that may use the `known` parameters."""
    names = [name for name in parameters(sql) if not name.startswith("_")]
    yield from unknown(at, names, [*known, "me", "now"], "a parameter here")
    if fault := sql_fault(connection, sql, writes=writes):
        advice = ""
        if missing := re.match(r"no such (table|column): (?:\w+\.)?(.+)", fault):
            advice = suggest(
                missing[2], domain.tables if missing[1] == "table" else _columns_near(domain, sql)
            )
        yield Problem(at, f"has SQL that cannot run: {fault}", advice)


def _columns_near(domain: Domain, sql: str) -> list[str]:
    """The columns of the tables that a statement names, where SQLite cannot compile it."""
    import sqlglot  # slow, and needed only for this advice

    try:
        words = {token.text.lower() for token in sqlglot.tokenize(sql, "sqlite")}
    except sqlglot.TokenError:
        return []
    named = (table for name, table in sorted(domain.tables.items()) if name.lower() in words)
    return list(dict.fromkeys(column for table in named for column in table.columns))


def tool_sql_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    if unreadable := list(schema_problems(domain)):
        yield from unreadable
        return
    yield from face_problems(domain)
    for name in domain.tools:
        tool = BoundTool(domain, name)
        names = [argument.name for argument in tool.arguments]
        for repeated in sorted({argument for argument in names if names.count(argument) > 1}):
            yield Problem(("tools", name), f'has two arguments named "{repeated}"', "Keep one.")
        problems = [
            problem
            for at, sql, known in _fragments(tool)
            for problem in sql_problems(
                domain, connection, ("tools", name, *at), sql, known, at[0] == "effects"
            )
        ]
        yield from problems or _sort_problems(tool, connection)


def _fragments(tool: BoundTool) -> Iterator[tuple[Location, str, list[str]]]:
    spec, given = tool.spec, [argument.name for argument in tool.arguments]
    fields = list(tool.domain.tables[spec.table].fields.values()) if spec.table else []
    row = f"FROM {quoted(spec.table)} x" if spec.table else ""
    on_row, with_row = (row, given + fields) if spec.kind in ("update", "delete") else ("", given)
    if spec.where:
        yield ("where",), f"SELECT 1 {row} WHERE ({spec.where}\n)", given
    for name, sql in spec.computed.items():
        yield ("computed", name), f"SELECT ({sql}\n) {row}", given
    for name, sql in spec.set.items():
        yield ("set", name), f"SELECT ({sql}\n) {on_row}", with_row
    for index, guard in enumerate(spec.guards):
        yield ("guards", index), f"SELECT 1 {on_row} WHERE ({guard.when}\n)", with_row
    old = [f"old_{field}" for field in fields if spec.kind == "update"]
    for index, effect in enumerate(spec.effects):
        yield ("effects", index), effect, given + fields + old
    if spec.query:
        yield ("query",), f"SELECT * {tool.sql.source}", given


def _sort_problems(tool: BoundTool, connection: sqlite3.Connection) -> Iterator[Problem]:
    if tool.spec.sort:
        sql = f"SELECT {tool.sql.columns} {tool.sql.source} LIMIT 0"
        try:
            with time_limit(connection, 1):  # SQLite may compute a subquery before it looks at the LIMIT
                cursor = connection.execute(sql, dict.fromkeys(parameters(sql)))
        except sqlite3.Error as error:
            yield Problem(("tools", tool.name), f"has SQL that does not finish even on empty tables: {error}")
            return
        known = [column[0] for column in cursor.description] + [
            field.path for field in tool.fields if field.path
        ]
        known += tool.domain.tables[tool.spec.table].columns if tool.spec.table else []
        names = [entry.removeprefix("-") for entry in tool.spec.sort]
        yield from unknown(("tools", tool.name, "sort"), names, dict.fromkeys(known), "a field or column")
