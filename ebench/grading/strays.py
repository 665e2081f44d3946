"""How many ways there are to go wrong as a trial did. The fewer, the more each one says."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ebench.grading.netting import Tables, own_keys
from ebench.grading.verdict import Change


class Stray(NamedTuple):
    """What a write or a listed name is aimed at, whatever its values."""

    sort: Hashable
    target: Hashable


def stray_of(tables: Tables, changes: Sequence[Change], diff: Sequence[Change]) -> list[Stray]:
    """A new row is known by the old rows that it joins. `changes` are among those of `diff`."""
    new = own_keys(tables, diff, "insert")

    def target(change: Change) -> Hashable:
        layout = tables[change.table]
        if change.before:
            return layout.identity(change.before)
        cells, keys = layout.cells(change.row), layout.keys(change.row)
        names = (*layout.key, *(name for link in layout.references for name in link.columns))
        return tuple(None if keys.get(name) in new else cells[name] for name in names)

    return [Stray((change.table, change.op), target(change)) for change in changes]


def ways_to_stray(
    wrong: Sequence[Stray], due: Sequence[Stray], known: Sequence[tuple[Sequence[Stray], bool]]
) -> tuple[float, ...]:
    """For each wrong one, a number of such that writing to everything would reach at least.

    `known` has each near miss's strays, and whether it also does all that is due, as when a filter is dropped.
    """
    slips = [Counter(strays) for strays, _ in known]
    widest = [slip for slip in slips if not any(slip < other for other in slips)]
    aimed, sorts = Counter(due), {each.sort for each in due}
    wider = [Counter(each.sort for each in strays) for strays, complete in known if complete]

    def ways(stray: Stray) -> float:
        if sizes := [slip.total() for slip in widest if stray in slip]:
            return min(sizes)
        if aimed[stray] == 1 or stray.sort not in sorts:  # a wrong value, or a write that gains nothing
            return math.inf
        # With no sign of another way to be wrong, this one may be all that the task had to tell apart.
        return max((each[stray.sort] for each in wider), default=0) + 1

    return tuple(map(ways, wrong))
