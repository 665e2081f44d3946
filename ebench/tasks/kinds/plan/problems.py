"""The faults in a domain's plans that show without rows, and what to try on rows."""

import sqlite3
from collections.abc import Collection, Iterator

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.domain.plans import PLANTED, Clause, Constraint, Plan
from ebench.domain.sql import parameters
from ebench.environment.inspection import sql_problems
from ebench.tasks.kinds.kind import Entry
from ebench.tasks.kinds.plan.candidates import stated_names
from ebench.tasks.kinds.plan.goal import ON_OFFER, ONCE, as_table
from ebench.tasks.kinds.plan.planting import NTH, times_sql
from ebench.tasks.kinds.templates import SIZE, levels_to_try, slots, template_problems
from ebench.tasks.part_sql import with_sets
from ebench.tasks.written.scenario_problems import allowed_problems


def plan_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    for name, plan in domain.plans.items():
        yield from _Inspection(domain, connection, ("plans", name), plan).problems()


def plan_entries(domain: Domain) -> Iterator[Entry]:
    for name, plan in domain.plans.items():
        clauses = [*plan.constraints.values(), *_objectives(plan).values()]
        starts = (clause.levels[0] for clause in clauses if clause.levels)
        yield Entry(("plans", name), {"plans": {name: plan}}, levels_to_try(plan, *starts))


def columns_used(plan: Plan) -> dict[Location, str]:
    """The columns of its options on which a verdict rests, by the place that names each."""
    named: dict[Location, object] = {("key", index): column for index, column in enumerate(plan.key)}
    named |= {(key, "sum"): clause.sum for key, clause in _objectives(plan).items()}
    for title, each in plan.constraints.items():
        bounds = {key: b for key, b in each.bounds.items() if b not in (PLANTED, SIZE, *plan.states)}
        given = {"sum": each.sum, "across": each.across, "base": each.base, **bounds}
        named |= {("constraints", title, key): column for key, column in given.items()}
        named |= {("constraints", title, "per", index): column for index, column in enumerate(each.per)}
    return {place: column for place, column in named.items() if isinstance(column, str)}


def _objectives(plan: Plan) -> dict[str, Clause]:
    return {key: clause for key in ("maximize", "minimize") if (clause := getattr(plan, key))}


class _Inspection:
    def __init__(self, domain: Domain, connection: sqlite3.Connection, at: Location, plan: Plan) -> None:
        self._domain, self._connection, self._at, self._plan = domain, connection, at, plan
        self._stated, self._sayable = stated_names(plan), (SIZE, *plan.states)
        self._drawn = (*self._sayable, *plan.samples)

    def problems(self) -> Iterator[Problem]:
        domain, connection, at, plan = self._domain, self._connection, self._at, self._plan
        yield from self._wording()
        yield from self._planting()
        yield from allowed_problems(domain, connection, at, plan.allowed, self._drawn)
        faults = [
            *template_problems(domain, connection, at, plan, self._stated),
            *self._faults(("chosen",), plan.chosen, self._stated),
        ]
        yield from faults or self._options()

    def _wording(self) -> Iterator[Problem]:
        at, plan = self._at, self._plan
        if plan.maximize and plan.minimize:
            yield Problem((*at, "minimize"), "cannot stand beside maximize", "Keep one.")
        for title, requirement in plan.requirements.items():
            yield from self._slots(("requirements", title), requirement.phrase, ())
        for key, clause in _objectives(plan).items():
            yield from self._clause((key,), clause, ())
        for title, constraint in plan.constraints.items():
            yield from self._bounds(("constraints", title), constraint)
        taken = [ON_OFFER, ONCE]
        for section in ("requirements", "constraints"):
            for title in getattr(plan, section):
                if title in taken:
                    yield Problem(
                        (*at, section, title), "has a name that the goal uses already", "Rename it."
                    )
                taken.append(title)

    def _bounds(self, place: Location, constraint: Constraint) -> Iterator[Problem]:
        here, bounds = (*self._at, *place), constraint.bounds
        if not bounds or ("exactly" in bounds and len(bounds) > 1):
            yield Problem(here, "needs either `exactly`, or one or both of `at_least` and `at_most`")
        if constraint.exactly == PLANTED:
            yield Problem((*here, "exactly"), f"cannot be {PLANTED}", "Use `at_least` and `at_most`.")
        elif constraint.slack and PLANTED not in bounds.values():
            yield Problem((*here, "slack"), f"has no meaning, because no bound is {PLANTED}", "Remove it.")
        drawn = {key: bound for key, bound in bounds.items() if bound in (PLANTED, *self._sayable)}
        for key, bound in drawn.items():
            if {key, bound}.isdisjoint([*slots([constraint.phrase]), *self._stated]):
                yield Problem((*here, "phrase"), "does not state its bound", f"Put {{{key}}} in it.")
        numbers = [key for key, bound in bounds.items() if not isinstance(bound, str)]
        yield from self._clause(place, constraint, [*drawn, *numbers])

    def _clause(self, place: Location, clause: Clause, bounds: Collection[str]) -> Iterator[Problem]:
        if clause.levels and clause.levels[0] > clause.levels[1]:
            yield Problem((*self._at, *place, "levels"), "must give the lowest level first")
        yield from self._slots(place, clause.phrase, bounds)

    def _slots(self, place: Location, phrase: str, bounds: Collection[str]) -> Iterator[Problem]:
        here = (*self._at, *place, "phrase")
        return unknown(here, slots([phrase]), [*self._sayable, *bounds], "a value that it can state")

    def _planting(self) -> Iterator[Problem]:
        for index, step in enumerate(self._plan.steps):
            place, known = ("steps", index), [*self._drawn, NTH]
            yield from self._faults((*place, "times"), times_sql(step), self._drawn)
            if step.rows:
                if faults := [*self._faults((*place, "rows"), step.rows, self._drawn)]:
                    yield from faults
                    continue
                known += self._columns(step.rows)
            for name, among in step.states.items():
                if isinstance(among, str):
                    yield from self._faults((*place, "states", name), among, known)
                known.append(name)
            for sql in step.sql:
                yield from self._faults((*place, "sql"), sql, known, writes=True)
        for sql in self._plan.clear:
            yield from self._faults(("clear",), sql, self._drawn, writes=True)

    def _options(self) -> Iterator[Problem]:
        at, plan = self._at, self._plan
        columns = self._columns(plan.sql)
        for place, column in columns_used(plan).items():
            yield from unknown((*at, *place), [column], columns, "a column of the options")
        if missing := [column for column in plan.key if column not in self._columns(plan.chosen)]:
            yield Problem((*at, "chosen"), f'does not give the column "{missing[0]}" of the key')
        for title, each in plan.requirements.items():
            sql = f"SELECT 1 FROM {as_table(plan.sql)} x WHERE ({each.sql}\n)"
            yield from self._faults(("requirements", title, "sql"), sql, self._stated)

    def _faults(
        self, place: Location, sql: str, known: Collection[str], writes: bool = False
    ) -> Iterator[Problem]:
        return sql_problems(
            self._domain, self._connection, (*self._at, *place), with_sets(sql), known, writes
        )

    def _columns(self, query: str) -> list[str]:
        sql = with_sets(f"SELECT * FROM {as_table(query)} LIMIT 0")
        return [
            column[0] for column in self._connection.execute(sql, dict.fromkeys(parameters(sql))).description
        ]
