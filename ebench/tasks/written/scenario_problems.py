"""The faults in a written task's scenario and criteria that show without rows."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.domain.values import ColumnType, stored
from ebench.domain.written import AllowedWrites, Query, Values, WrittenTask
from ebench.environment.arguments import arguments_of
from ebench.environment.inspection import sql_problems
from ebench.environment.user_tools import DECLINE, SUBMIT_ANSWER
from ebench.tasks.written.scenarios import tools_offered


def scenario_problems(
    domain: Domain, connection: sqlite3.Connection, at: Location, task: WrittenTask
) -> Iterator[Problem]:
    writers = [name for name, tool in domain.tools.items() if tool.writes]
    for index, sql in enumerate(task.setup):
        yield from sql_problems(domain, connection, (*at, "setup", index), sql, (), writes=True)
    for index, event in enumerate(task.events):
        yield from unknown((*at, "events", index, "before"), event.before, writers, "a write tool")
        for sql in event.sql:
            yield from sql_problems(domain, connection, (*at, "events", index, "sql"), sql, (), writes=True)
    for name in sorted(tools_offered(task) & domain.tools.keys()):
        yield Problem(at, f"needs the name {name} for a tool of its own", "Rename the domain's tool.")
    if not task.rules and (task.declined or task.requests or DECLINE in task.tools):
        yield Problem(at, 'needs the key "rules"', "Name each ground for declining, with its words.")
    elif task.declined and task.requests:
        advice = "Have the oracle call decline(rule=..., request=...) for each row."
        yield Problem(
            (*at, "declined"), "is for the user's own request, but `requests` names a table", advice
        )
    else:
        yield from unknown((*at, "declined"), [task.declined], task.rules, "one of its rules")
    yield from unknown((*at, "requests"), [task.requests], domain.tables, "a table")
    if task.requests in domain.tables and len(domain.tables[task.requests].primary_key) > 1:
        yield Problem((*at, "requests"), "must be a table whose key is one column")


def criteria_problems(
    domain: Domain, connection: sqlite3.Connection, at: Location, task: WrittenTask
) -> Iterator[Problem]:
    queries: dict[Location, str | None] = {("goal", name): sql for name, sql in task.goal.items()}
    queries |= {("maximize",): task.maximize, ("minimize",): task.minimize}
    for place, sql in queries.items():
        yield from sql_problems(domain, connection, (*at, *place), sql, ()) if sql else ()
    if task.maximize and task.minimize:
        yield Problem((*at, "minimize"), "cannot stand beside maximize", "Keep one.")
    if any(queries.values()) and not task.allowed:
        yield Problem(at, 'has a goal, so it needs the key "allowed"', "Say which writes may lead to it.")
    if SUBMIT_ANSWER in task.tools and (task.allowed or task.events):
        yield Problem(at, "is a question, which may change nothing", "Leave out `allowed` and `events`.")
    yield from allowed_problems(domain, connection, at, task.allowed)
    for index, forbidden in enumerate(task.forbidden):
        here = (*at, "forbidden", index)
        yield from unknown(here, [forbidden.tool], domain.tools, "a tool")
        if tool := domain.tools.get(forbidden.tool):
            types = {argument.name: argument.type for argument in arguments_of(domain, tool)}
            yield from _where_problems(domain, connection, here, forbidden.where, types, "an argument")


def allowed_problems(
    domain: Domain,
    connection: sqlite3.Connection,
    at: Location,
    entries: Sequence[AllowedWrites],
    known: Collection[str] = (),
) -> Iterator[Problem]:
    """Their queries may use the `known` parameters."""
    for index, allowed in enumerate(entries):
        here = (*at, "allowed", index)
        yield from unknown(here, [allowed.table], domain.tables, "a table")
        if table := domain.tables.get(allowed.table):
            types = {name: domain.type_of(allowed.table, name) for name in table.columns}
            yield from unknown((*here, "columns"), allowed.columns, types, "a column")
            yield from _where_problems(domain, connection, here, allowed.where, types, "a column", known)
            if allowed.columns and "ops" in allowed.model_fields_set and allowed.ops != ("update",):
                yield Problem(
                    (*here, "columns"), "is for updates alone", "Give the other `ops` their own entry."
                )


def _where_problems(
    domain: Domain,
    connection: sqlite3.Connection,
    at: Location,
    where: Mapping[str, Values],
    types: Mapping[str, ColumnType],
    what: str,
    known: Collection[str] = (),
) -> Iterator[Problem]:
    yield from unknown((*at, "where"), where, types, what)
    for name, values in where.items():
        here = (*at, "where", name)
        if isinstance(values, Query):
            yield from sql_problems(domain, connection, (*here, "sql"), values.sql, known)
        elif not values:
            yield Problem(here, "needs a value")
        elif name in types:
            try:
                for value in values:
                    stored(types[name], value)
            except ValueError as error:
                yield Problem(here, str(error))
