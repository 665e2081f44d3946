"""The gates that keep a task from being trivial: the information gap and the tool gap."""

from ebench.domain import Cell
from ebench.tasks.gates.evidence import NOT_APPLICABLE, Evidence
from ebench.tasks.reference import keys_passed
from ebench.tasks.task import QUESTION, WRITTEN

MIN_ROUNDS = 3
MIN_CHANGES = 3


def information_gap(evidence: Evidence) -> str | None:
    actor, written = evidence.candidate.actor, evidence.candidate.source == WRITTEN
    targets: set[tuple[str, Cell]] = set()
    for tool, _, key in evidence.unseen_keys():
        if not (written and evidence.states(key)):
            return f"the witness passes the key {key!r} to {tool}, which no earlier result showed"
    if written:
        return NOT_APPLICABLE
    answer = evidence.criteria.told.answer
    if isinstance(answer, str | list) and all(
        map(evidence.states, answer if isinstance(answer, list) else [answer])
    ):
        return "the instruction gives away the answer"
    for step in evidence.witness.steps:
        for table, key in keys_passed(evidence.environment, step):
            if isinstance(key, str) and evidence.states(key):
                return f"the instruction gives away the key {key!r}"
            if step.writes and (table, key) != (evidence.domain.actor, actor):
                targets.add((table, key))
    if evidence.candidate.criteria.asking:
        return None  # it is about what the request leaves out, and may name all the rest
    created = {(c.table, cell) for c in evidence.expected if c.op == "insert" for cell in c.row.values()}
    names = (evidence.environment.label(table, key) for table, key in sorted(targets - created, key=repr))
    # Level 1 is one named record. Above it, a request may name rows only if some are to be left alone.
    chooses = evidence.oracle.weighed > sum(step.writes for step in evidence.oracle.steps)
    listed = len(targets - created) > 1 and all(name and evidence.states(name) for name in names)
    if listed and not (chooses or evidence.candidate.level == 1):
        return "the instruction lists its targets"
    return None


def tool_gap(evidence: Evidence) -> str | None:
    """It makes the paper's tasks large. A level, or another kind, sets the size itself."""
    candidate = evidence.candidate
    if candidate.source == WRITTEN or candidate.level or candidate.kind not in ("change", QUESTION):
        return NOT_APPLICABLE
    rounds = max(call.round for call in evidence.reference)
    if rounds < MIN_ROUNDS:
        return f"it takes {rounds} rounds of calls, fewer than {MIN_ROUNDS}"
    if 0 < len(evidence.expected) < MIN_CHANGES:
        return f"it changes {len(evidence.expected)} rows, fewer than {MIN_CHANGES}"
    return None
