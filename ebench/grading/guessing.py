"""Telling a guess at what only the user knows from a slip in the work that needed no answer."""

from collections import Counter
from collections.abc import Callable, Sequence

from ebench.domain import Domain
from ebench.grading.layout import layouts
from ebench.grading.verdict import Change, Verdict
from ebench.grading.wording import moved_columns


def guessed(
    domain: Domain,
    expected: Sequence[Change],
    settled: Sequence[Change],
    early: Verdict,
    final: Sequence[Change],
) -> bool:
    """`early` holds what it had done before it asked against the settled changes."""
    # While the settled work is under way, a count that it moves has yet to reach its value.
    under_way = [row.actual for row in early.wrong if row.actual.op == "update"]
    strays = [change for change in early.unexpected if change not in under_way]
    for table in {change.table for change in strays}:
        clear = [change for change in settled if change.table == table]
        if not (hanging := [change for change in expected if change.table == table and change not in clear]):
            continue
        if not clear:
            return True
        like_hanging, like_clear = _likeness(domain, hanging), _likeness(domain, clear)
        for stray in (change for change in strays if change.table == table):
            lean = like_hanging(stray) - like_clear(stray)
            # Where its row tells nothing, it was a guess if it was taken back after the answer.
            if lean > 0 or (lean == 0 and stray not in final and not _is_count(stray)):
                return True
    return False


def _is_count(change: Change) -> bool:
    """A number that follows from other rows, such as how many songs a playlist has, is judged by those."""
    return {type(change.row[name]) for name in moved_columns(change)} == {int}


def _likeness(domain: Domain, changes: Sequence[Change]) -> Callable[[Change], float]:
    """How well a change's keys single out one of these: 1 if it shares a key with just one, and 0 if with none."""
    layout = layouts(domain)[changes[0].table]
    columns = {*layout.key, *(name for link in layout.references for name in link.columns)}
    held = Counter((name, change.row.get(name)) for change in changes for name in columns)
    # That they are all the acting user's says nothing of the job that a row belongs to.
    own = {name for link in layout.references if link.parent == domain.actor for name in link.columns}
    telling = [name for name in columns if name not in own or sum(column == name for column, _ in held) > 1]

    def likeness(change: Change) -> float:
        return max((1 / n for name in telling if (n := held[name, change.row.get(name)])), default=0)

    return likeness
