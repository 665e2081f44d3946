"""The faults in a domain's `live` section that show without rows, and what to try on rows."""

import sqlite3
from collections.abc import Iterator

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.domain.live import LiveEvent, LiveRequest
from ebench.environment.inspection import sql_problems
from ebench.tasks.kinds.kind import Entry
from ebench.tasks.kinds.live.pairs import DISPLACING_LEVEL
from ebench.tasks.kinds.live.programs import REFUSED
from ebench.tasks.kinds.live.situation import fields_of
from ebench.tasks.kinds.templates import SIZE, levels_to_try, slots, template_problems
from ebench.tasks.part_code import names_read
from ebench.tasks.written.problems import program_problems


def live_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    for name, request in domain.live.items():
        at, stated, fields = ("live", name), slots(request.phrase), [*fields_of(domain, request)]
        yield from template_problems(domain, connection, at, request, stated, given=[REFUSED])
        yield from _wording_problems(at, request)
        if names_read(request.code) and REFUSED not in names_read(request.code):
            advice = "Have it choose again without the rows in that list."
            yield Problem((*at, "code"), f"never reads `{REFUSED}`", advice)
        if request.undo:
            yield from program_problems(domain, (*at, "undo"), "oracle", request.undo.strip(), ["x", *stated])
        yield from unknown((*at, "contested"), [request.contested], fields, "an argument of a write in `do`")
        for index, event in enumerate(request.events):
            yield from _event_problems(domain, connection, (*at, "events", index), event, fields)


def live_entries(domain: Domain) -> Iterator[Entry]:
    for name, request in domain.live.items():
        for index, event in enumerate(request.events):
            at = ("live", name, "events", index) if len(request.events) > 1 else ("live", name)
            alone = request.model_copy(update={"events": (event,)})
            yield Entry(
                at, {"live": {name: alone}}, levels_to_try(request, *[DISPLACING_LEVEL] * bool(request.undo))
            )


def _wording_problems(at: Location, request: LiveRequest) -> Iterator[Problem]:
    if request.one and {*slots([request.one])} != {*slots(request.phrase)} - {SIZE}:
        yield Problem((*at, "one"), f"must state the same values as `phrase`, but for {{{SIZE}}}")


def _event_problems(
    domain: Domain, connection: sqlite3.Connection, at: Location, event: LiveEvent, fields: list[str]
) -> Iterator[Problem]:
    known = [*fields]
    for name, among in event.states.items():
        if name in fields:
            yield Problem((*at, "states", name), "is the name of one of the row's fields", "Rename it.")
        if isinstance(among, str):
            yield from sql_problems(domain, connection, (*at, "states", name), among, known)
        known.append(name)
    yield from unknown((*at, "phrase"), slots([event.phrase]), event.states, "one of its states")
    for index, sql in enumerate(event.sql):
        yield from sql_problems(domain, connection, (*at, "sql", index), sql, known, writes=True)
