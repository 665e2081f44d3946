"""The proof that a composed task has its level's size."""

from ebench.tasks.composer.sizing import decisions_for
from ebench.tasks.execution import Run
from ebench.tasks.gates.evidence import Evidence

_FIRST_LEVEL_READS = 2


def decisions_in(oracle: Run) -> int:
    return max(oracle.weighed, sum(step.writes for step in oracle.calls))


def has_its_size(evidence: Evidence) -> str | None:
    level = evidence.candidate.level or 0
    decisions, wanted = decisions_in(evidence.oracle), decisions_for(level)
    if decisions not in wanted:
        return f"it takes {decisions} decisions, and level {level} takes from {wanted[0]} to {wanted[-1]}"
    reads = sum(not call.writes for call in evidence.reference)
    if level == 1 and reads > _FIRST_LEVEL_READS:
        return f"it takes {reads} reads, and level 1 takes at most {_FIRST_LEVEL_READS}"
    return None
