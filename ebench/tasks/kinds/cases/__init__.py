"""Cases: an inbox of requests in prose, each to be decided by a handbook of rules."""

from ebench.tasks.composer.stream import MAX_FRUITLESS
from ebench.tasks.kinds.cases.agreement import disagreements
from ebench.tasks.kinds.cases.candidates import draw_pair
from ebench.tasks.kinds.cases.problems import desk_problems
from ebench.tasks.kinds.cases.programs import ALWAYS_DECLINES, IGNORES_RULES
from ebench.tasks.kinds.cases.proof import rules_decide
from ebench.tasks.kinds.kind import Entry, Kind
from ebench.tasks.levels import decisions_at

_LARGE, _LARGE_DRAWS = (
    7,
    12,
)  # such an inbox tries thousands of requests, so a few show that there are too few

CASES = Kind(
    "cases",
    draw_pair,
    lacks=lambda domain: None if domain.desk else "a `desk` and `rules`",
    proof=rules_decide,
    problems=desk_problems,
    findings=disagreements,
    entries=lambda _: [Entry(("desk",), {}, (1, 3))],
    paired=True,
    witness_knows=True,
    looks_in_vain=True,
    habits=(IGNORES_RULES.habit, ALWAYS_DECLINES.habit),
    patience=lambda level: _LARGE_DRAWS if (level or 0) >= _LARGE else MAX_FRUITLESS,
    takes=lambda level: (
        f"Level {level} needs {decisions_at(level)} requests, and rules that can grant the last."
    ),
)
