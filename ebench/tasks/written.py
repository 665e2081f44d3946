"""A domain's written tasks: what can be checked without rows, and the candidates that they become."""

import ast
import sqlite3
from collections.abc import Iterable, Iterator

from ebench.domain import Cell, Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import is_identifier
from ebench.domain.names import quoted
from ebench.domain.values import comparable
from ebench.domain.written import ActorQuery, WrittenTask
from ebench.environment import Environment, Journal, Refusal
from ebench.environment.access import tables_read
from ebench.environment.inspection import sql_problems
from ebench.errors import InputError, suggest
from ebench.sandbox.parsing import parse
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer.programs import FIRST_PAGE, PROVIDED, program
from ebench.tasks.free_text import mention_problems
from ebench.tasks.programs import program_faults
from ebench.tasks.stated import states
from ebench.tasks.task import WRITTEN, Candidate

_ORACLE_ONLY = ("sql", "named", "cutoff")


def written_candidates(environment: Environment) -> Iterator[Candidate]:
    if not environment.domain.tasks:
        return
    catalog = Catalog(environment.domain)
    for name, task in environment.domain.tasks.items():
        try:
            actor = _actor(environment, task.actor)
        except Refusal as refusal:
            raise InputError(f"{environment.domain.name}: tasks.{name}.actor: {refusal}") from None
        yield Candidate(
            instruction=task.instruction.strip(),
            actor=actor,
            oracle=program(catalog, (), [task.oracle.strip()], oracle=True),
            witness=program(catalog, (), [task.witness.strip()], oracle=False),
            stated=dict(task.states),
            mentions=dict(task.mentions),
            switches=(FIRST_PAGE,),
            shape=name,
            capabilities=task.tags,
            source=WRITTEN,
        )


def _actor(environment: Environment, asker: str | ActorQuery | None) -> Cell:
    domain, nobody = environment.domain, Journal(None)
    if domain.actor is None or asker is None:
        return None
    table = domain.tables[domain.actor]
    key, source = quoted(table.primary_key[0]), quoted(domain.actor)
    if isinstance(asker, ActorQuery):
        found = [next(iter(row.values())) for row in environment.query(nobody, asker.sql)]
        if len(found) != 1:
            raise Refusal(f"its query gives {len(found)} rows.\nMake it give one.")
        if table.surrogate and isinstance(found[0], str) and f"'{found[0]}'" in asker.sql:
            raise Refusal("its query holds a generated key, which another seed changes.\nUse other columns.")
        known = environment.query(
            nobody, f"SELECT {key} AS k FROM {source} WHERE {key} = :k", {"k": found[0]}
        )
        if not known:
            raise Refusal(f"its query gives {found[0]!r}, which is not a key of {domain.actor}.")
        return known[0]["k"]
    rows = environment.query(nobody, f"SELECT {key} AS k, {quoted(table.label or '')} AS label FROM {source}")
    found = [row["k"] for row in rows if comparable("text", row["label"]) == comparable("text", asker)]
    if len(found) != 1:
        advice = "Use {sql: ...} to pick one." if found else suggest(asker, (str(r["label"]) for r in rows))
        raise Refusal(
            f'"{asker}" is the {table.label} of {len(found)} {domain.plural(domain.actor)}.\n{advice}'
        )
    return found[0]


def written_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    for name, task in domain.tasks.items():
        at = ("tasks", name)
        if (first := next(other for other, each in domain.tasks.items() if each == task)) != name:
            yield Problem(at, f"repeats the task {first}", "Keep one.")
        yield from _actor_problems(domain, connection, at, task)
        yield from mention_problems(domain, at, task.mentions)
        for variable, value in task.states.items():
            here = (*at, "states", variable)
            if not is_free_name(domain, variable):
                yield Problem(here, "cannot be a variable's name", "Rename it.")
            if not states(task.instruction, value):
                yield Problem(here, f"is {value!r}, which the instruction does not state")
        for key in ("oracle", "witness"):
            place, code = (*at, key), getattr(task, key).strip()
            faults = list(program_problems(domain, place, key, code, task.states))
            yield from faults or (_query_problems(domain, connection, place, code) if key == "oracle" else ())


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
    elif isinstance(task.actor, ActorQuery):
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
    return program_faults(at, code, known, denied)


def _query_problems(
    domain: Domain, connection: sqlite3.Connection, at: Location, code: str
) -> Iterator[Problem]:
    for node in ast.walk(parse(code)):
        match node:
            case ast.Call(ast.Name("sql"), [ast.Constant(str(statement))], keywords):
                if all(names := [keyword.arg or "" for keyword in keywords]):
                    yield from sql_problems(domain, connection, at, statement, names)
