"""The proof that a request's answer hangs on the withheld fact, and on nothing that is left to chance."""

from collections.abc import Iterable
from itertools import dropwhile

from ebench.environment.toolbox import call_key
from ebench.environment.user_tools import ASK_USER
from ebench.tasks.execution import Step, execute
from ebench.tasks.gates.answers import fault_of
from ebench.tasks.gates.evidence import Evidence
from ebench.tasks.kinds.ask.programs import BACKWARDS, MISREADS
from ebench.tasks.levels import USUAL_LEVEL, decisions_at

_LEEWAY = 2  # the factor by which a task may miss its level's size


def readings_differ(evidence: Evidence) -> str | None:
    environment, candidate = evidence.environment, evidence.candidate
    backwards = execute(environment, candidate, "oracle", BACKWARDS)
    if not evidence.accepts(backwards):
        return "it comes out otherwise for a solver who asks first, or takes the jobs in another order"
    meant, size = _writes(backwards.calls), decisions_at(candidate.level or USUAL_LEVEL)
    if not size / _LEEWAY <= len(meant) <= size * _LEEWAY * 2:  # a row may take two calls
        return f"it takes {len(meant)} writes, and not about {size}"
    if not candidate.scenario.replies:
        return None
    misread = evidence.slipped(MISREADS)
    if fault := fault_of(misread):
        return f"the other reading is refused, and so can be ruled out without asking: {fault}"
    hanging = meant - _writes(misread.calls)
    waiting = _writes(dropwhile(lambda step: step.tool != ASK_USER, evidence.oracle.calls))
    if (waiting & meant) - hanging:
        return "some of its work is the same on either reading, and so needs no answer"
    return None if hanging else "nothing hangs on what the user says later"


def _writes(steps: Iterable[Step]) -> set[str]:
    return {call_key(step.tool, step.arguments) for step in steps if step.changed}
