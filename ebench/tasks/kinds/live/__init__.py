"""Tasks in which someone else takes away what the agent was about to use.

An event only ever removes an option, and comes just before the first write that names that option. So a solver
whose writes were all accepted has made the right choices, in whatever order it made them, and whenever it read.
"""

from ebench.tasks.kinds.kind import Kind
from ebench.tasks.kinds.live.pairs import draw_pair
from ebench.tasks.kinds.live.problems import live_entries, live_problems
from ebench.tasks.kinds.live.programs import STALE
from ebench.tasks.kinds.live.proof import true_to_live
from ebench.tasks.kinds.templates import top_level

LIVE = Kind(
    "live",
    draw_pair,
    lacks=lambda domain: None if domain.live else "a request under `live`",
    proof=true_to_live,
    problems=live_problems,
    entries=live_entries,
    paired=True,
    habits=(STALE.habit,),
    top_level=lambda domain: top_level(domain.live.values()),
)
