"""The first decision that went wrong, which explains a miss better than all that followed from it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ebench.domain import Cell, Domain
from ebench.grading.activity import Activity
from ebench.grading.answers import answer_faults, without_answers
from ebench.grading.criteria import Criteria
from ebench.grading.faults import Fault, faults_of
from ebench.grading.layout import layouts
from ebench.grading.lists import listed
from ebench.grading.verdict import Change, Verdict
from ebench.grading.wording import Wording, moved_columns, shown

Place = tuple[str, tuple[Cell, ...]]
CONDUCT = ("forbidden call", "did not ask", "asked needlessly")  # these come before any row
_DECLINES = ("not declined", "wrong rule", "wrongly declined")


@dataclass(frozen=True)
class Decision:
    request: Cell
    """The key of the row that it decides."""
    right: str
    """What was to be done and why, in a sentence."""
    rule: str | None = None
    """The one under which it is declined."""
    rows: tuple[Place, ...] = ()
    """The table and key of each expected change that comes from it."""


@dataclass(frozen=True)
class Miss:
    """A failed trial."""

    domain: Domain
    criteria: Criteria
    activity: Activity
    verdict: Verdict
    decisions: Sequence[Decision]
    """Where a task lists none, each row, name or constraint is one."""
    chosen: Collection[str]
    """The arguments of a solver's writes."""
    wording: Wording

    def first_wrong(self) -> tuple[str, int]:
        """What was done, what was right and how much else went wrong; and the count of wrong decisions."""
        return next(self._accounts(), ("", 1))

    def _accounts(self) -> Iterator[tuple[str, int]]:
        breaches, criteria = self.verdict.breaches, self.criteria
        yield from _first_of([each.detail for each in breaches if each.diagnosis in CONDUCT])
        tables = layouts(self.domain)
        faults = faults_of(tables, without_answers(self.verdict), criteria.changes, self.activity.changes)
        own = [fault for fault in faults if not self.follows(fault.change)]
        if wrong := [*self._decided(own + [fault for fault in faults if self.follows(fault.change)])]:
            right, done = wrong[0]
            done = self.wording.fault(done) if isinstance(done, Fault) else done
            yield f"{right} {done} {_tally(len(wrong), len(self.decisions), 'decision')}", len(wrong)
        yield from _first_of([each.detail for each in breaches if each.diagnosis in _DECLINES])
        if faults := own or faults:
            due = sum(not (own and self.follows(change)) for change in criteria.changes)
            yield f"{self.wording.fault(faults[0])} {_rows(faults, due)}", len(faults)
        broken = [each.detail for each in breaches if each.diagnosis == "broken constraint"]
        if broken and criteria.goal and criteria.goal.constraints:
            yield (
                f"{broken[0]} {_tally(len(broken), len(criteria.goal.constraints), 'constraint')}",
                len(broken),
            )
        yield from _names(criteria.told.answer, self.activity.answer)
        yield from _first_of([each.detail for each in breaches])

    def follows(self, change: Change) -> bool:
        """Whether it only moves numbers that no solver gives, such as a playlist's count of songs."""
        moved, table = moved_columns(change), self.domain.tables[change.table]
        return bool(moved) and all(
            table.columns[name].bookkeeping
            or (
                self.domain.type_of(change.table, name) in ("integer", "decimal")
                and table.fields[name] not in self.chosen
            )
            for name in moved
        )

    def _decided(self, faults: Sequence[Fault]) -> Iterator[tuple[str, str | Fault]]:
        """For each listed decision that went wrong, what was right and what was done."""
        declined = {each.request: each.rule for each in self.activity.declined}
        missed = {self._place(fault.right): fault for fault in faults if fault.right}
        sharing = Counter(place for each in self.decisions for place in set(each.rows))
        claimed = self._claimed() if any(fault.made for fault in faults) else set()
        for number, each in enumerate(self.decisions, 1):
            # A row that several decisions write, such as a balance, cannot tell which of them was wrong.
            rows = [place for place in each.rows if sharing[place] == 1] or each.rows
            fault = next((missed[place] for place in missed if place in rows), None)
            right = f"Decision {number}: {each.right}"
            if (rule := declined.get(each.request)) != each.rule:
                yield right, f"It declined it under {rule}." if rule else "It did not decline it."
            elif fault:
                yield right, fault
            elif not (each.rule or each.rows) and each.request in claimed:
                yield right, "It says that it dealt with it."

    def _claimed(self) -> set[str]:
        """A stray row does not say which request it was written for, and the closing message may."""
        lists = self.criteria.told.lists
        known = [name for names in lists.values() for name in names]
        return {name for label in filter(None, lists) for name in listed(self.activity.closing, label, known)}

    def _place(self, change: Change) -> Place:
        return change.table, tuple(change.row[name] for name in self.domain.tables[change.table].primary_key)


def _first_of(details: Sequence[str]) -> Iterator[tuple[str, int]]:
    return ((detail, len(details)) for detail in details[:1])


def _names(expected: Any, given: Any) -> Iterator[tuple[str, int]]:
    left_out, extra = answer_faults(expected, given)
    if left_out or extra:
        first = f"leaves out {shown(left_out[0])}" if left_out else f"should not have {shown(extra[0])}"
        tally = _tally(len(left_out), len(expected), "name", len(extra))
        yield f"Its answer {first}. {tally}", len(left_out) + len(extra)


def _rows(faults: Sequence[Fault], due: int) -> str:
    extra = sum(not fault.right for fault in faults)
    return _tally(len(faults) - extra, due, "change", extra)


def _tally(missed: int, due: int, noun: str, extra: int = 0) -> str:
    if not due:
        return f"It has {_counted(extra, noun)} too many."
    return (
        f"It got {due - missed:,} of {_counted(due, noun)} right{f', with {extra:,} too many' * bool(extra)}."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
