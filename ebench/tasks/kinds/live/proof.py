"""The gate that shows a live task to need a change of course, or its partner to need none."""

from dataclasses import replace

from ebench.tasks.execution import execute
from ebench.tasks.gates.answers import difference, fault_of
from ebench.tasks.gates.evidence import Evidence
from ebench.tasks.kinds.live.programs import STALE, solver_program
from ebench.tasks.kinds.template_sides import template_name
from ebench.tasks.levels import USUAL_LEVEL, decisions_at


def true_to_live(evidence: Evidence) -> str | None:
    candidate = evidence.candidate
    size, writes = decisions_at(candidate.level or USUAL_LEVEL), len(evidence.oracle.steps)
    if not size / 2 < writes <= size * 4:
        return f"it takes {writes} writes, where its level has about {size}"
    if STALE in candidate.switches:
        return _stale_plan_holds(evidence) or _cannot_recover(evidence)
    # The witness has passed, and without a refusal it never left its first plan.
    refusals = evidence.witness.refusals
    return f"its first plan should hold, but a call is refused: {refusals[0]}" if refusals else None


def _stale_plan_holds(evidence: Evidence) -> str | None:
    stale = evidence.slipped(STALE)
    if not stale.refusals:
        return "no call of its first plan is refused, so a solver cannot tell that anything has changed"
    return "its first plan passes in spite of the events" if evidence.accepts(stale) else None


def _cannot_recover(evidence: Evidence) -> str | None:
    """The witness stops at a refusal. A solver may as well have sent all of its writes by then."""
    candidate = evidence.candidate
    code = solver_program(evidence.domain, template_name(candidate.shape), "in batches", candidate.stated)
    run = execute(evidence.environment, replace(candidate, witness=code), "witness")
    fault = fault_of(run) or (not evidence.accepts(run) and difference(evidence.verdict(run)))
    return f"a solver who writes in batches cannot recover with `undo`: {fault}" if fault else None
