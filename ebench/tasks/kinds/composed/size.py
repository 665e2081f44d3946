"""The proof that a composed task has its level's size, and what that asks of a domain."""

from ebench.domain import Domain
from ebench.tasks.catalog import Catalog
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


def what_it_takes(level: int) -> str:
    if level == 1:
        return f"Level 1 finds its row in {_FIRST_LEVEL_READS} reads, so a long list needs a `search` tool."
    wanted = decisions_for(level)
    return f"Level {level} needs lists in which a user has {wanted[0]} to {wanted[-1]} rows to weigh."


def lacks_search(domain: Domain) -> str | None:
    """A tool of another kind will do if a source finds rows by name with it."""
    if any(tool.kind == "search" and not tool.only_for for tool in domain.tools.values()):
        return None
    parts = Catalog(domain.for_kinds(["change"])).parts.values()
    return None if any(part.named and "name" in part.states for part in parts) else "a `search` tool"
