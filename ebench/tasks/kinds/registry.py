"""Every kind of task, by name."""

from ebench.tasks.kinds.ask import ASK
from ebench.tasks.kinds.cases import CASES
from ebench.tasks.kinds.composed.change import CHANGE
from ebench.tasks.kinds.composed.question import QUESTIONS
from ebench.tasks.kinds.kind import Kind
from ebench.tasks.kinds.live import LIVE
from ebench.tasks.kinds.plan import PLAN

_EVERY: list[Kind] = [CHANGE, QUESTIONS, CASES, ASK, LIVE, PLAN]
KINDS = {kind.name: kind for kind in _EVERY}


def habit_kinds() -> dict[str, str]:
    """For each habit, the kind that is there to catch it."""
    return {habit: kind.name for kind in KINDS.values() for habit in kind.habits}
