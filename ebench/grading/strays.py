"""In how many ways a task can go wrong as a trial did. The fewer, the more each one says."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import NamedTuple

from ebench.grading.netting import Tables, own_keys
from ebench.grading.verdict import Change


class Aim(NamedTuple):
    """What a write or a listed name is aimed at, whatever its values."""

    sort: Hashable
    target: Hashable


def aims_of(tables: Tables, changes: Sequence[Change], diff: Sequence[Change]) -> list[Aim]:
    """A new row is known by the old rows that it joins. `changes` are among those of `diff`."""
    new = own_keys(tables, diff, "insert")

    def target(change: Change) -> Hashable:
        layout = tables[change.table]
        if change.before:
            return layout.identity(change.before)
        cells, keys = layout.cells(change.row), layout.keys(change.row)
        names = (*layout.key, *(name for link in layout.references for name in link.columns))
        return tuple(None if keys.get(name) in new else cells[name] for name in names)

    return [Aim((change.table, change.op), target(change)) for change in changes]


def ways_to_stray(
    strays: Sequence[Aim],
    due: Sequence[Aim],
    known: Sequence[Sequence[Aim]],
    blanket: Callable[[], Sequence[Aim]] = tuple,
) -> tuple[float, ...]:
    """For each stray, how many a solver has at least who writes to everything.

    `known` are the near misses' own strays. Those of the `blanket` are dear, and asked for only if these do not say.
    """
    slips = [Counter(each) for each in known]
    # One that misreads a threshold lies within the one that ignores it, and only that one is a blanket.
    widest = [(slip, slip.total()) for slip in slips if not any(slip < other for other in slips)]
    aimed, found = Counter(due), cache(lambda: Counter(each.sort for each in blanket()))
    # With no sign of another way to be wrong, a stray may be all that the task had to tell apart.
    others = {
        sort: max((size for slip, size in widest if any(each.sort == sort for each in slip)), default=0)
        for sort in {each.sort for each in due}
    }

    def ways(stray: Aim) -> float:
        if sizes := [size for slip, size in widest if stray in slip]:
            return min(sizes)
        if aimed[stray] == 1 or stray.sort not in others:  # a wrong value, or a write that can gain nothing
            return math.inf
        return max(others[stray.sort] + 1, found()[stray.sort])

    return tuple(map(ways, strays))
