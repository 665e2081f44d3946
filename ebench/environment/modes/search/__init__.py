"""Search mode: the agent has to find the domain's tools."""

from collections.abc import Sequence
from functools import cache, partial

from ebench.environment.modes.search.gate import Searcher, unfound
from ebench.environment.modes.search.toolbox import CALL_TOOL, Searching
from ebench.environment.modes.spec import Equipment, ModeSpec, Route, Seat, Turn

VERSION = "2"  # raise it whenever an agent could be shown anything else


def _equip(seat: Seat) -> Equipment:
    tools = Searching(seat)
    lost = cache(partial(unfound, seat, tools.index))

    def guidance() -> str:
        """A task that fails the gate gets every name, which makes it fair and does not say which are needed."""
        usual = (
            f"Most tools are not listed. Find them with `{tools.search}`, and run them with `{tools.use}`. "
            "If none fits, search again in other words. Some tools look alike, so read their descriptions."
        )
        return f"{usual} Their names: {', '.join(tools.index.names)}." if lost() else usual

    return Equipment(tools, guidance=guidance, aided=lambda: bool(lost()))


def _play(route: Route) -> Sequence[Turn]:
    """Before a turn with new tools comes one that searches for them: in the words at hand, else by name."""
    played: list[Turn] = []
    with route.rehearsal() as episode:
        tools = episode.equipment.tools
        assert isinstance(tools, Searching)
        for leg in Searcher(tools.seat, tools.index, episode, route.turns).legs():
            searches = [(tools.search, {"query": query}) for query in leg.queries]
            played += filter(None, [searches, [tools.wrapped(*call) for call in leg.calls]])
    return played


MODE = ModeSpec(
    _equip,
    _play,
    called=lambda tool, given: given.get("name", tool) if tool.removeprefix("ebench_") == CALL_TOOL else tool,
    aid="the words at hand do not find a needed tool, so the prompt names every tool",
    identity={"search": VERSION},
)
