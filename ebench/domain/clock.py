"""SQLite's date functions without the wall clock. Only running a statement shows a 'now' that it computes."""

import sqlite3
import threading
from collections.abc import Callable
from functools import lru_cache
from operator import length_hint

from ebench.domain.values import Cell

# Where each function takes its moments. One that is left out means the present.
_MOMENTS = {
    **dict.fromkeys(("date", "time", "datetime", "julianday", "unixepoch"), slice(0, 1)),
    "strftime": slice(1, 2),
    "timediff": slice(0, 2),
}
_PRESENT = ("now", "subsec", "subsecond")
_REMEMBERED = 4096  # results of each function
_LONG = 200  # characters in all of a call's arguments
_thread = threading.local()


def hide_wall_clock(connection: sqlite3.Connection) -> None:
    """Makes a statement fail where it would read the clock."""
    plain = sqlite3.connect(":memory:", check_same_thread=False)
    for (name,) in plain.execute("SELECT DISTINCT name FROM pragma_function_list").fetchall():
        if name in _MOMENTS:
            connection.create_function(name, -1, _remembering(plain, name), deterministic=True)


def clock_was_refused() -> bool:
    """Whether that is why this thread's last statement failed. SQLite hides what a function raised."""
    return bool(vars(_thread).pop("refused", False))


def _remembering(plain: sqlite3.Connection, name: str) -> Callable[..., Cell]:
    """A query asks about the same few moments many times, and a hit runs no Python."""

    @lru_cache(maxsize=_REMEMBERED, typed=True)
    def function(*arguments: Cell | bytes) -> Cell:
        if sum(map(length_hint, arguments)) > _LONG:
            function.cache_clear()  # so that long values cannot pile up
        return _evaluate(plain, name, *arguments)

    return function


def _evaluate(plain: sqlite3.Connection, name: str, *arguments: Cell | bytes) -> Cell:
    for moment in arguments[_MOMENTS[name]] or ("now",):
        text = moment.decode("latin-1") if isinstance(moment, bytes) else str(moment)
        if text.partition("\0")[0].lower() in _PRESENT:  # as SQLite reads it
            _thread.refused = True
            raise ValueError
    result: Cell = plain.execute(f"SELECT {name}({','.join('?' * len(arguments))})", arguments).fetchone()[0]
    return result
