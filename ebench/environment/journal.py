"""An episode's private state: the rows that differ from the build's, and whose doing each one is."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field

from ebench.domain import Cell, Domain, Row
from ebench.grading import Change, LoggedCall

Key = tuple[Cell, ...]
Place = tuple[str, Key]
# A table, and one of its rows before and after a statement.
Write = tuple[str, Row | None, Row | None]


@dataclass(eq=False)
class Journal:
    actor: Cell
    rows: dict[Place, tuple[Row | None, Row | None]] = field(default_factory=dict)
    """Each touched row as the build has it, and as it is now."""
    baseline: dict[Place, Row | None] = field(default_factory=dict)
    """Each row that the setup or an event touched, as it would be had the agent done nothing."""
    events: list[Change] = field(default_factory=list)
    """How the events changed that baseline."""
    put_back: set[Place] = field(default_factory=set)
    generated: Counter[tuple[str, str]] = field(default_factory=Counter)
    size: int = 0
    """About how many bytes it has logged."""
    log: list[LoggedCall] = field(default_factory=list)
    trail: list[tuple[Place, Row | None]] = field(default_factory=list)
    """For each write in order, its row as the write found it."""
    tables: set[str] = field(init=False)
    """Those of `rows`."""

    def __post_init__(self) -> None:
        self.tables = {table for table, _ in self.rows}

    def record(self, domain: Domain, table: str, before: Row | None, after: Row | None) -> None:
        """A write of the agent's."""
        self.tables.add(table)
        if before is not None:
            place = _place(domain, table, before)
            self.rows[place] = (self.rows.get(place, (before,))[0], None)
            self.trail.append((place, before))
        if after is not None:
            place = _place(domain, table, after)
            self.rows[place] = (self.rows.get(place, (None,))[0], after)
            self.trail.append((place, None))
            if before is None and self._without_agent(place) is not None:
                self.put_back.add(place)

    def record_event(self, domain: Domain, table: str, before: Row | None, after: Row | None) -> None:
        """A write of someone else's. Where both wrote to a row, each keeps the columns that it changed."""
        self.record(domain, table, before, after)
        old, new = (_place(domain, table, row) if row else None for row in (before, after))
        if before and after and old and old == new:
            if untouched := self._without_agent(old):
                self._rebase(old, untouched | {name: v for name, v in after.items() if v != before[name]})
            return
        for place, row in ((old, None), (new, after)):
            if place:
                self._rebase(place, row)
                self.put_back.discard(place)

    def copy_from(self, other: "Journal") -> None:
        """Only for a journal that has not been used yet, since the database may hold the state of one that has."""
        vars(self).update({name: copy(value) for name, value in vars(other).items()})

    def changed_since(self, mark: int) -> list[Place]:
        """The rows that differ from how they were when the trail had this length."""
        found = dict(reversed(self.trail[mark:]))
        return [place for place, row in found.items() if self.rows[place][1] != row]

    def changes(self, domain: Domain) -> tuple[Change, ...]:
        """The agent's net diff."""
        changes = []
        for place, (original, after) in self.rows.items():
            table, before = place[0], self.baseline.get(place, original) if self.baseline else original
            if before and after and place in self.put_back:
                # The product picked these anew (a position, say); the agent put back the same row.
                columns = domain.tables[table].columns
                after = after | {name: before[name] for name in after if columns[name].generated}
            if before != after:
                changes.append(_change(table, before, after))
        return tuple(changes)

    def _rebase(self, place: Place, row: Row | None) -> None:
        if (before := self._without_agent(place)) != row:
            self.events.append(_change(place[0], before, row))
        self.baseline[place] = row

    def _without_agent(self, place: Place) -> Row | None:
        return self.baseline.get(place, self.rows[place][0])


def journal_after(domain: Domain, actor: Cell, changes: Iterable[Change]) -> Journal:
    """A journal in which these changes were made, in order, before the agent came."""
    journal = Journal(actor)
    for change in changes:
        # A row is replayed by position, and JSON does not promise to keep an order.
        columns = domain.tables[change.table].columns
        before, after = (
            row and {name: row[name] for name in columns} for row in (change.before, change.after)
        )
        journal.record(domain, change.table, before, after)
    journal.baseline = {place: now for place, (_, now) in journal.rows.items()}
    journal.put_back.clear()
    journal.trail.clear()
    return journal


def _place(domain: Domain, table: str, row: Row) -> Place:
    return table, tuple(map(row.__getitem__, domain.tables[table].primary_key))


def _change(table: str, before: Row | None, after: Row | None) -> Change:
    if before is None or after is None:
        return Change(table, "delete" if before else "insert", before and dict(before), after and dict(after))
    return Change(table, "update", dict(before), dict(after))
