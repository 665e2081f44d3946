"""The faults in a domain's written tasks that show without rows."""

import ast
import sqlite3
from collections.abc import Iterable, Iterator

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import is_identifier
from ebench.domain.written import Query, WrittenTask
from ebench.environment.access import tables_read
from ebench.environment.inspection import sql_problems
from ebench.environment.user_tools import TELL_USER, USER_TOOLS
from ebench.sandbox.parsing import parse
from ebench.tasks.composer.programs import PROVIDED
from ebench.tasks.execution import TELL
from ebench.tasks.free_text import mention_problems
from ebench.tasks.programs import program_faults
from ebench.tasks.stated import states
from ebench.tasks.written.scenario_problems import criteria_problems, scenario_problems
from ebench.tasks.written.scenarios import tools_offered

_ORACLE_ONLY = ("sql", "named", "cutoff")
_NOT_OFFERED = dict.fromkeys(USER_TOOLS, "A written task lists it under `tools`.") | {
    TELL: f"It is for the oracle of a task that lists {TELL_USER} under `tools`."
}


def written_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    for name, task in domain.tasks.items():
        at = ("tasks", name)
        if (first := next(other for other, each in domain.tasks.items() if each == task)) != name:
            yield Problem(at, f"repeats the task {first}", "Keep one.")
        yield from _actor_problems(domain, connection, at, task)
        yield from mention_problems(domain, at, task.mentions)
        for variable, value in task.states.items():
            here = (*at, "states", variable)
            if not is_free_name(domain, variable) or variable in tools_offered(task):
                yield Problem(here, "cannot be a variable's name", "Rename it.")
            if not any(states(words, value) for words in (task.instruction, *task.replies)):
                yield Problem(here, f"is {value!r}, which the instruction does not state")
        yield from scenario_problems(domain, connection, at, task)
        yield from criteria_problems(domain, connection, at, task)
        yield from _programs_problems(domain, connection, at, task)


def _programs_problems(
    domain: Domain, connection: sqlite3.Connection, at: Location, task: WrittenTask
) -> Iterator[Problem]:
    if task.oracle is None and not (task.declined or task.told):
        yield Problem(at, 'needs the key "oracle"', "Only a task with `declined` or `told` can do without.")
    if task.oracle is not None and task.witness is None:
        yield Problem(at, 'needs the key "witness"', "It proves that the tools lead to what the oracle does.")
    offered = tools_offered(task)
    for key, code in (("oracle", task.oracle), ("witness", task.witness)):
        if code is not None:
            place, own = (*at, key), [*offered, *[TELL] * (key == "oracle" and TELL_USER in offered)]
            faults = list(program_problems(domain, place, key, code.strip(), [*task.states, *own]))
            yield from faults or (
                _query_problems(domain, connection, place, code.strip()) if key == "oracle" else ()
            )


def is_free_name(domain: Domain, name: str) -> bool:
    return is_identifier(name) and name not in (*PROVIDED, *_ORACLE_ONLY, *domain.tools)


def _actor_problems(
    domain: Domain, connection: sqlite3.Connection, at: Location, task: WrittenTask
) -> Iterator[Problem]:
    here = (*at, "actor")
    if domain.actor is None:
        if task.actor is not None:
            yield Problem(here, "has no meaning, because the domain has no actor", "Remove it.")
    elif task.actor is None:
        yield Problem(at, 'needs the key "actor"', "Say who asks, by label or as {sql: ...}.")
    elif isinstance(task.actor, Query):
        faults = list(sql_problems(domain, connection, (*here, "sql"), task.actor.sql, ()))
        yield from faults
        if not faults and not tables_read(domain, task.actor.sql):
            yield Problem((*here, "sql"), "reads no table", "Find the user by their columns, not by a key.")
    elif not domain.tables[domain.actor].label:
        yield Problem(here, f"is a label, but {domain.actor} has none", "Give it one, or use {sql: ...}.")


def program_problems(
    domain: Domain, at: Location, program: str, code: str, stated: Iterable[str]
) -> Iterator[Problem]:
    """The faults in the text of an oracle or a witness."""
    reads = [name for name, tool in domain.tools.items() if not tool.writes]
    denied = {
        "oracle": dict.fromkeys(
            reads, "An oracle reads with sql(), so that it is independent of the witness."
        ),
        "witness": dict.fromkeys(_ORACLE_ONLY, "A witness has only the public tools."),
    }[program]
    known = [name for name in (*PROVIDED, *_ORACLE_ONLY, *domain.tools, *stated) if name not in denied]
    return program_faults(at, code, known, _NOT_OFFERED | denied)


def _query_problems(
    domain: Domain, connection: sqlite3.Connection, at: Location, code: str
) -> Iterator[Problem]:
    for node in ast.walk(parse(code)):
        match node:
            case ast.Call(ast.Name("sql"), [ast.Constant(str(statement))], keywords):
                if all(names := [keyword.arg or "" for keyword in keywords]):
                    yield from sql_problems(domain, connection, at, statement, names)
