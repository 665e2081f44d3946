"""Where agents act: tools over a database, episodes, and the sandbox."""

from ebench.domain.modes import MODES, Mode
from ebench.environment.arguments import Refusal
from ebench.environment.environment import Environment
from ebench.environment.episode import Episode
from ebench.environment.inspection import unreachable_tables
from ebench.environment.journal import Journal
from ebench.environment.scenario import Event, Scenario
from ebench.environment.turns import Result
from ebench.environment.twin import Twin

__all__ = [
    "MODES",
    "Environment",
    "Episode",
    "Event",
    "Journal",
    "Mode",
    "Refusal",
    "Result",
    "Scenario",
    "Twin",
    "unreachable_tables",
]
