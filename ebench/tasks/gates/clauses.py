"""The gate that shows each stated condition to matter, and gathers the near misses."""

from ebench.tasks.gates.evidence import NOT_APPLICABLE, Evidence
from ebench.tasks.levels import max_calls
from ebench.tasks.task import Call, Slip


def every_clause_counts(evidence: Evidence) -> str | None:
    for mistake, differs in evidence.oracle.clauses.items():
        if not differs:
            return f"nothing changes for a solver who {mistake}"
    paged = any(call.arguments.get("page", 1) != 1 for call in evidence.reference)
    for switch in evidence.candidate.switches:
        if switch.program == "witness" and switch.name == "first page" and not paged:
            continue
        run = evidence.slipped(switch)
        differs = not evidence.accepts(run)
        # A refused write is proof by itself, even if the program then trips over its missing result.
        if switch.clause and run.error and not run.refusals:
            cause = run.error.strip().splitlines()[-1]
            return f"the {switch.program} fails for a solver who {switch.description}: {cause}"
        if switch.clause and not (differs or run.refusals):
            return f"nothing changes for a solver who {switch.description}"
        writes = tuple(Call(step.tool, step.arguments, True) for step in run.calls if step.writes)
        answer = run.activity.answer
        acts = run.changes or answer is not None or switch.habit
        if differs and acts and not run.error and len(writes) <= max_calls(evidence.candidate.level):
            evidence.slips.append(Slip(switch.description, evidence.diff(run), answer, writes, switch.habit))
        evidence.needs_every_page |= differs and switch.name == "first page"
    tested = evidence.oracle.clauses or any(switch.clause for switch in evidence.candidate.switches)
    return None if tested else NOT_APPLICABLE
