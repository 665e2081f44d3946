"""Every kind of task, by name."""

from ebench.tasks.kinds.kind import Kind

_EVERY: list[Kind] = []
KINDS = {kind.name: kind for kind in _EVERY}


def habit_kinds() -> dict[str, str]:
    """For each habit, the kind that is there to catch it."""
    return {habit: kind.name for kind in KINDS.values() for habit in kind.habits}
