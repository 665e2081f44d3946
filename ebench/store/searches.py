"""How far the search for an agent's level has come. It lies beside the trials, and holds no verdict."""

from datetime import datetime

from ebench.store.files import Stored, if_intact, save
from ebench.store.series import Series

_SEARCH = "search.json"


class Search(Stored):
    pool: str
    asked_at: datetime
    bottom: int
    top: int
    """The levels that were last asked for."""
    chosen: tuple[str, ...] = ()
    """The tasks to be played, once each. They are stored first, so that a trial once begun is finished."""
    depths: dict[int, int] = {}
    """How far into each level's stream they lie."""
    finished: bool = False
    unfit: int | None = None
    """The lowest level with a task that the agent's context or turn limit cannot hold."""
    why_unfit: str = ""
    context: int | None = None
    """The model's, in tokens, when that was found."""


def read_search(series: Series) -> Search | None:
    """One that is damaged is made again, from the same trials."""
    return if_intact(series.path / _SEARCH, Search)


def save_search(series: Series, search: Search) -> None:
    save(series.path / _SEARCH, search)
    series.create()
