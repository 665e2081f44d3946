"""Cases: an inbox of requests in prose, each to be decided by a handbook of rules."""

from ebench.tasks.kinds.cases.agreement import disagreements
from ebench.tasks.kinds.cases.candidates import draw_pair
from ebench.tasks.kinds.cases.problems import desk_problems
from ebench.tasks.kinds.cases.programs import ALWAYS_DECLINES, IGNORES_RULES
from ebench.tasks.kinds.cases.proof import rules_decide
from ebench.tasks.kinds.kind import Entry, Kind

CASES = Kind(
    "cases",
    draw_pair,
    lacks=lambda domain: None if domain.desk else "a `desk` and `rules`",
    proof=rules_decide,
    problems=desk_problems,
    findings=disagreements,
    entries=lambda _: [Entry(("desk",), {}, (1, 3))],
    paired=True,
    habits=(IGNORES_RULES.habit, ALWAYS_DECLINES.habit),
)
