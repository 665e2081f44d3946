"""A failed verdict's rows as single mistakes, in the order of the work."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ebench.grading.netting import Tables, identity
from ebench.grading.verdict import Change, Verdict, WrongRow


@dataclass(frozen=True)
class Fault:
    """A change that was left out, one too many, or one in the place of another."""

    right: Change | None
    made: Change | None
    wrong: WrongRow | None = None
    """If the two concern the same row."""

    @property
    def change(self) -> Change:
        change = self.right or self.made
        assert change
        return change


def faults_of(
    tables: Tables, verdict: Verdict, expected: Sequence[Change], actual: Sequence[Change]
) -> list[Fault]:
    """A diff lists its rows as they were first written, so a fault's place is the earlier of its two."""
    paired = {id(change) for row in verdict.wrong for change in (row.expected, row.actual)}
    groups: defaultdict[tuple[str, str], tuple[list[Change], list[Change]]] = defaultdict(lambda: ([], []))
    for side, changes in enumerate((verdict.missing, verdict.unexpected)):
        for change in (each for each in changes if id(each) not in paired):
            groups[change.table, change.op][side].append(change)
    found = [Fault(row.expected, row.actual, row) for row in verdict.wrong]
    for group, (missing, extra) in groups.items():
        alike = [change for change in expected if (change.table, change.op) == group]
        found += _swaps(_telling(tables, group[0], alike), missing, extra)
    due, done = _places(tables, expected), _places(tables, actual)
    return sorted(found, key=lambda fault: (min(due(fault.right), done(fault.made)), not fault.made))


def _places(tables: Tables, changes: Sequence[Change]) -> Callable[[Change | None], float]:
    places = {identity(tables, change): place for place, change in enumerate(changes)}
    return lambda change: places.get(identity(tables, change), len(places)) if change else float("inf")


def _telling(tables: Tables, table: str, changes: Sequence[Change]) -> list[str]:
    """The keys by which each of these changes is known: its song, say, where all go into a few playlists."""
    layout = tables[table]
    keys = dict.fromkeys([*layout.key, *(name for link in layout.references for name in link.columns)])
    return [
        name
        for name in keys
        if name not in layout.generated
        and max(Counter(change.row.get(name) for change in changes).values(), default=0) == 1
    ]


def _swaps(telling: Sequence[str], missing: list[Change], extra: list[Change]) -> Iterator[Fault]:
    for name in telling:
        offers = {change.row.get(name): change for change in reversed(extra)}
        swaps = [Fault(each, offers[each.row.get(name)]) for each in missing if each.row.get(name) in offers]
        used = {id(change) for swap in swaps for change in (swap.right, swap.made)}
        missing, extra = ([each for each in side if id(each) not in used] for side in (missing, extra))
        yield from swaps
    if len(missing) == len(extra) == 1:
        yield Fault(missing[0], extra[0])
    else:
        yield from (*(Fault(each, None) for each in missing), *(Fault(None, each) for each in extra))
