"""The gate that shows a plan task to be solvable from the tools, of its level's size, and not by greed."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ebench.domain import Row
from ebench.domain.plans import Plan
from ebench.environment.journal import journal_after
from ebench.grading import judge
from ebench.tasks.execution import execute
from ebench.tasks.gates.answers import difference, fault_of
from ebench.tasks.gates.evidence import Evidence
from ebench.tasks.kinds.plan.candidates import PLANTED_SLIP, listing_program
from ebench.tasks.kinds.plan.goal import options_sql
from ebench.tasks.kinds.plan.model import DIGITS, Misfit, items
from ebench.tasks.kinds.plan.problems import columns_used
from ebench.tasks.kinds.template_sides import template_name
from ebench.tasks.levels import USUAL_LEVEL, decisions_at
from ebench.tasks.part_sql import with_sets

SEARCH_LEVEL = 4  # from which a greedy order must fail


def proof(evidence: Evidence) -> str | None:
    plan = evidence.domain.plans[template_name(evidence.candidate.shape)]
    level = evidence.candidate.level or USUAL_LEVEL
    failed = {slip.name for slip in evidence.slips}
    for switch in evidence.candidate.switches if level >= SEARCH_LEVEL else ():
        if switch.description not in failed:
            return f"a solver passes who {switch.description}"
    slots, size = (
        len(evidence.oracle.sql(with_sets(plan.chosen), **evidence.candidate.stated)),
        decisions_at(level),
    )
    if not size / 2 < slots < size * 2:
        return f"its plan takes {slots} options, where level {level} has about {size}"
    return _planted_fails(evidence) or _options_differ(evidence, plan)


def _planted_fails(evidence: Evidence) -> str | None:
    """It need not be the best plan. Where none is asked for, it is the oracle's own, which has passed."""
    goal = evidence.criteria.goal
    if not (goal and goal.best):
        return None
    run = execute(evidence.environment, evidence.candidate, "oracle", PLANTED_SLIP)
    criteria = replace(evidence.criteria, goal=replace(goal, best=None))
    verdict = judge(evidence.domain, criteria, run.activity, run.sql)
    return None if verdict.passed else f"the planted solution fails: {fault_of(run) or difference(verdict)}"


def _options_differ(evidence: Evidence, plan: Plan) -> str | None:
    """The tools must show every option with all that is summed, or a solver could not know what is right."""
    environment, candidate = evidence.environment, evidence.candidate
    sql, idle = (
        with_sets(options_sql(plan)),
        journal_after(evidence.domain, candidate.actor, candidate.scenario.setup),
    )
    before = _outlines(plan, environment.query(idle, sql, candidate.stated))
    if odd := before ^ _outlines(plan, evidence.oracle.sql(sql, **candidate.stated)):
        return f"its options must not depend on what has been chosen, and this one does: {min(odd)}"
    listing = execute(
        environment,
        replace(candidate, witness=listing_program(template_name(candidate.shape), plan)),
        "witness",
    )
    shown = _outlines(plan, listing.value)
    if missing := before - shown:
        return f"its `code` does not find this option with the tools: {min(missing)}"
    return (
        f"its `code` finds an option that its `sql` does not: {min(shown - before)}"
        if shown - before
        else None
    )


def _outlines(plan: Plan, options: list[Row]) -> set[str]:
    """Each option, in the columns on which a verdict rests."""
    columns, lists = dict.fromkeys(columns_used(plan).values()), {c.across for c in plan.constraints.values()}

    def plain(column: str, cell: Any) -> Any:
        if column in lists:
            with suppress(Misfit):
                return sorted(cell if isinstance(cell, list) else items(column, cell), key=str)
        return round(float(cell), DIGITS) if isinstance(cell, int | float) else cell

    return {repr({column: plain(column, option.get(column)) for column in columns}) for option in options}
