"""The users who make requests."""

import sqlite3
from collections.abc import Iterable, Iterator

from ebench.domain import Cell, Domain, Problem
from ebench.domain.base import ProblemError
from ebench.environment import Environment, Journal, Refusal
from ebench.environment.environment import once_per_environment
from ebench.environment.inspection import sql_problems

_AT = ("actors",)


def askers_among(environment: Environment, users: Iterable[Cell]) -> list[Cell]:
    """Those that the domain's own `actors` allows."""
    return [user for user in users if not environment.domain.actors or user in _askers(environment)]


@once_per_environment
def _askers(environment: Environment) -> frozenset[Cell]:
    domain = environment.domain
    try:
        rows = environment.query(Journal(None), str(domain.actors))
    except Refusal as refusal:
        raise ProblemError(Problem(_AT, f"cannot be used: {refusal}"), domain.name) from None
    if not rows:
        advice = "With `include`, a request comes from someone who uses every product: see `accounts`."
        raise ProblemError(Problem(_AT, "finds nobody", advice), domain.name)
    return frozenset(next(iter(row.values())) for row in rows)


def asker_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    if domain.actors and not domain.actor:
        yield Problem(_AT, "needs an `actor`: the table that they are in")
    elif domain.actors:
        yield from sql_problems(domain, connection, _AT, domain.actors, ())
