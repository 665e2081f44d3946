"""Results of queries on one state of the database. A candidate's many runs ask mostly the same ones."""

import threading
from collections.abc import Callable
from itertools import chain

from ebench.domain import Row
from ebench.domain.sql import weight

_MAX_BYTES = 4_000_000  # as `weight` counts; a process has one for each kind and twin
_MAX_RESULTS = 1000  # or small ones would add to a stream's memory for hours


class Memo:
    def __init__(self) -> None:
        self._results: dict[tuple[str, str], list[Row]] = {}
        self._size = 0
        self._lock = threading.Lock()

    def rows(self, statement: str, values: Row, run: Callable[[], list[Row]]) -> list[Row]:
        """What `run` gives, or gave before. The caller may change the rows."""
        key = statement, repr(values)  # 1 and 1.0 are equal, but SQL can tell them apart
        if (rows := self._results.get(key)) is None:
            rows = run()
            size = weight([*key, *chain.from_iterable(map(dict.values, rows))])
            if size > _MAX_BYTES:
                return rows
            with self._lock:
                if self._size + size > _MAX_BYTES or len(self._results) == _MAX_RESULTS:
                    self._results, self._size = {}, 0
                self._results[key] = rows
                self._size += size
        return [*map(dict, rows)]
