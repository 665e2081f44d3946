"""The kind `ask`: the request lacks a fact that only the user has, or is corrected later."""

from ebench.tasks.kinds.ask.pairs import draw_pair
from ebench.tasks.kinds.ask.problems import ask_entries, ask_problems
from ebench.tasks.kinds.ask.programs import ALWAYS_ASKS, NEVER_ASKS
from ebench.tasks.kinds.ask.proof import readings_differ
from ebench.tasks.kinds.kind import Kind
from ebench.tasks.kinds.templates import top_level

ASK = Kind(
    "ask",
    draw_pair,
    lacks=lambda domain: None if domain.asks else "`asks`",
    proof=readings_differ,
    problems=ask_problems,
    entries=ask_entries,
    paired=True,
    witness_knows=True,
    habits=(NEVER_ASKS, ALWAYS_ASKS),
    top_level=lambda domain: top_level(domain.asks.values()),
)
