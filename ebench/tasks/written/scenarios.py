"""A written task's scenario and criteria, with its queries run on the rows at hand."""

from dataclasses import replace

from ebench.domain import Cell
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
        events=tuple(Event(event.sql, event.before) for event in task.events),
        replies=tuple(reply.strip() for reply in task.replies),
    )


def declared_criteria(
    environment: Environment, task: WrittenTask, actor: Cell, scenario: Scenario
) -> Criteria:
    """Those that its oracle does not decide. Raises Refusal."""
    domain = environment.domain
    journal = journal_after(domain, actor, scenario.setup)

    def one_of(kind: ColumnType, given: Values, default: Cell = None) -> OneOf:
        if not isinstance(given, Query):
            return OneOf(kind, tuple(stored(kind, value) for value in given), default)
        found = {next(iter(row.values())) for row in environment.query(journal, given.sql)}
        if not found:
            raise Refusal(f"this query finds no row: {given.sql.strip()}")
        return OneOf(kind, tuple(sorted(found, key=repr)), default)

    def allowed(given: AllowedWrites) -> Allowed:
        where = {name: one_of(domain.type_of(given.table, name), each) for name, each in given.where.items()}
        return Allowed(given.table, ("update",) if given.columns else given.ops, where, given.columns)

    def forbidden(given: ForbiddenCalls) -> Forbidden:
        named = (each for each in environment.tools[given.tool].arguments if each.name in given.where)
        return Forbidden(given.tool, {a.name: one_of(a.type, given.where[a.name], a.default) for a in named})

    best = Best(sql, highest=bool(task.maximize)) if (sql := task.maximize or task.minimize) else None
    return Criteria(
        goal=Goal(dict(task.goal), best) if task.goal or best else None,
        allowed=tuple(map(allowed, task.allowed)),
        forbidden=tuple(map(forbidden, task.forbidden)),
    )
