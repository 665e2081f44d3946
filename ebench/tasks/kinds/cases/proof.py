"""What is proved of an inbox beyond the gates, which have shown that each rule that decides a case counts."""

from ebench.tasks.gates.evidence import Evidence
from ebench.tasks.kinds.cases.programs import IGNORES_RULES


def rules_decide(evidence: Evidence) -> str | None:
    careless = evidence.slipped(IGNORES_RULES)
    if fault := careless.refusals[0] if careless.refusals else careless.error:
        return f"a tool gives the answer away to a solver who ignores the handbook: {fault}"
    if evidence.criteria.declined and evidence.accepts(careless):
        return "a solver who ignores the handbook passes"
    return None
