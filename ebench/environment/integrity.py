"""Keeping references whole during a call, with refusals that an agent can act on.

SQLite's own enforcement stays off in episodes: it names neither row nor column, and would fire its
cascades again whenever a journal is replayed.
"""

import sqlite3
from collections.abc import Container, Iterable

from ebench.domain import Domain, Reference, Row
from ebench.domain.names import quoted
from ebench.environment.arguments import NoSuchRow, Refusal
from ebench.environment.database import Database, matching
from ebench.environment.journal import Key, Place


def no_such(domain: Domain, table: str, columns: Iterable[str], values: Key, whose: str = "") -> Refusal:
    fields = domain.tables[table].fields
    pairs = " and ".join(f"{fields[column]} {value!r}" for column, value in zip(columns, values, strict=True))
    return NoSuchRow(f"There is no {domain.noun(table)}{whose}{' with ' * bool(pairs)}{pairs}.")


def broken_constraint(domain: Domain, error: sqlite3.IntegrityError) -> Refusal:
    kind, _, detail = str(error).partition(" constraint failed: ")
    table = next((name for name in domain.tables if detail.startswith(f"{name}.")), None)
    if kind == "UNIQUE" and table:
        columns = " and ".join(detail.replace(f"{table}.", "").split(", "))
        return Refusal(f"This {domain.noun(table)} exists already (the same {columns}).")
    if kind == "NOT NULL":
        return Refusal(f"{detail} needs a value.")
    return Refusal(f"This would break the rule: {detail or error}.")


def settle_references(database: Database, found: Container[Place] = ()) -> None:
    """Carries the running call's deletes to the rows that refer to them, then refuses any orphan.

    The rows in `found` were there when the call began. If one has gone since, its own write shows the orphan.
    """
    domain = database.domain
    # The list grows during the loop, as cascades write.
    for table, before, after in database.writes:
        if before and not after:
            for link in database.links_to[table]:
                _follow_delete(database, link, _cells(before, link.to))
    for table, before, after in database.writes:
        for link in database.links_to[table] if before else ():
            if (gone := _moved(before, after, link.to)) and _orphans(database, link, gone):
                raise Refusal(f"This {domain.noun(table)} still has {domain.plural(link.table)}.")
        for link in database.links_from[table] if after else ():
            new = _moved(after, before, link.columns)
            known = (link.parent, new) in found and link.to == domain.tables[link.parent].primary_key
            if new and not known and _orphans(database, link, new):
                raise no_such(domain, link.parent, link.to, new)


def _cells(row: Row, columns: tuple[str, ...]) -> Key:
    return tuple(map(row.__getitem__, columns))


def _moved(row: Row | None, other: Row | None, columns: tuple[str, ...]) -> Key | None:
    """The values that `row` has in these columns and `other` has not."""
    values = _cells(row, columns) if row else None
    return None if other and _cells(other, columns) == values else values


def _orphans(database: Database, link: Reference, values: Key) -> bool:
    if None in values:
        return False
    return not database.has(link.parent, link.to, values) and database.has(link.table, link.columns, values)


def _follow_delete(database: Database, link: Reference, values: Key) -> None:
    if link.on_delete == "refuse" or database.has(link.parent, link.to, values):
        return
    cleared = ", ".join(f"{quoted(column)} = NULL" for column in link.columns)
    table = quoted(link.table)
    change = f"DELETE FROM {table}" if link.on_delete == "cascade" else f"UPDATE {table} SET {cleared}"
    database.connection.execute(f"{change} WHERE {matching(link.columns)}", values)
