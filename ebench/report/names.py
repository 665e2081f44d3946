"""What the report calls an agent."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import attrgetter

from ebench.scoring.records import Score


def agent_names(
    scores: Sequence[Score], title: Callable[[Score], str] = attrgetter("model")
) -> dict[str, str]:
    """By slug. Agents that their title, mode and families do not tell apart get the end of their slug."""
    looks = {row.agent: (title(row), row.mode, row.perturb) for row in scores}
    uses = Counter(looks.values())
    return {agent: look[0] + f" #{agent[-8:]}" * (uses[look] > 1) for agent, look in looks.items()}
