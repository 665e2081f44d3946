"""A written task's scenario and criteria, with its queries run on the rows at hand."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ebench.domain import Cell, Domain, Row
from ebench.domain.values import ColumnType, stored
from ebench.domain.written import AllowedWrites, ForbiddenCalls, Query, Values, WrittenTask
from ebench.environment import Environment, Event, Journal, Refusal, Scenario
from ebench.environment.events import write_as_others
from ebench.environment.journal import journal_after
from ebench.environment.user_tools import ASK_USER, DECLINE, TELL_USER, offering
from ebench.grading import Allowed, Best, Criteria, Forbidden, Goal, OneOf


def tools_offered(task: WrittenTask) -> set[str]:
    implied = {ASK_USER: task.replies, DECLINE: task.rules, TELL_USER: task.told or task.not_told}
    return {*task.tools, *(tool for tool, reason in implied.items() if reason)}


def scenario_of(environment: Environment, task: WrittenTask, actor: Cell) -> Scenario:
    """Raises Refusal if the setup cannot be made."""
    journal = Journal(actor)
    write_as_others(environment, journal, task.setup)
    if task.setup and not journal.events:
        raise Refusal("it changes no row.")
    return replace(
        offering(environment.domain, tools_offered(task), task.rules, task.requests),
        setup=tuple(journal.events),
        events=tuple(Event(event.sql, event.before, words=event.phrase.strip()) for event in task.events),
        replies=tuple(reply.strip() for reply in task.replies),
    )


def declared_criteria(
    environment: Environment, task: WrittenTask, actor: Cell, scenario: Scenario
) -> Criteria:
    """Those that its oracle does not decide. Raises Refusal."""
    journal = journal_after(environment.domain, actor, scenario.setup)
    query = partial(environment.query, journal)

    def forbidden(given: ForbiddenCalls) -> Forbidden:
        named = (each for each in environment.tools[given.tool].arguments if each.name in given.where)
        where = {each.name: _one_of(query, each.type, given.where[each.name], each.default) for each in named}
        return Forbidden(given.tool, where)

    best = Best(sql, highest=bool(task.maximize)) if (sql := task.maximize or task.minimize) else None
    return Criteria(
        goal=Goal(dict(task.goal), best) if task.goal or best else None,
        allowed=tuple(allowed_of(environment.domain, query, given) for given in task.allowed),
        forbidden=tuple(map(forbidden, task.forbidden)),
    )


def allowed_of(domain: Domain, query: Callable[[str], list[Row]], given: AllowedWrites) -> Allowed:
    """Raises Refusal."""
    where = {
        name: _one_of(query, domain.type_of(given.table, name), each) for name, each in given.where.items()
    }
    return Allowed(given.table, ("update",) if given.columns else given.ops, where, given.columns)


def _one_of(
    query: Callable[[str], list[Row]], kind: ColumnType, given: Values, default: Cell = None
) -> OneOf:
    if not isinstance(given, Query):
        return OneOf(kind, tuple(stored(kind, value) for value in given), default)
    found = {next(iter(row.values())) for row in query(given.sql)}
    if not found:
        raise Refusal(f"this query finds no row: {given.sql.strip()}")
    return OneOf(kind, tuple(sorted(found, key=repr)), default)
