"""How far a failed trial got, as a reward that no blanket policy can earn.

After TIER, it follows from the state and the criteria, so the route does not count. The weights are those of
Youden's J: the share of the right decisions that were made, less the share of the wrong ones.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ebench.grading.answers import ANSWER, answer_faults, plain_name, same_answer, without_answers
from ebench.grading.criteria import Told
from ebench.grading.decisions import CONDUCT, Miss
from ebench.grading.grader import grade
from ebench.grading.judging import Query, told_among
from ebench.grading.layout import layouts
from ebench.grading.lists import listed
from ebench.grading.netting import under_void
from ebench.grading.shortfall import shares_of
from ebench.grading.strays import Aim, aims_of, ways_to_stray
from ebench.grading.verdict import Change, NearMiss, Verdict, WrongRow
from ebench.grading.wording import moved_columns

BEST_FAILURE = 0.9  # so that a pass stands out at any size
REPORT = 0.2  # of what the work earns, the part that hangs on the closing message
Blanket = Callable[[], Sequence[Change]]
"""Gives the diff of a solver who also writes to the rows that the task leaves alone."""


@dataclass(frozen=True)
class Tally:
    due: int = 0
    right: float = 0
    wrong: tuple[float, ...] = ()
    """For each wrong decision, in how many such ways a blanket policy is known to go wrong."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.due + other.due, self.right + other.right, self.wrong + other.wrong)

    @property
    def share(self) -> float:
        """A wrong decision costs at least what a right one earns, and all the ways together cost everything."""
        if not self.due:
            return 0.0
        cost = math.fsum(1 / min(ways or 1, self.due) for ways in self.wrong)
        return max(0.0, round(self.right / self.due - cost, 12))


def progress(
    miss: Miss, near_misses: Sequence[NearMiss], query: Query, untouched: Query, blanket: Blanket = tuple
) -> float:
    """`query` reads the state in which the trial ended, and `untouched` the one that idling leaves."""
    if any(breach.diagnosis in CONDUCT for breach in miss.verdict.breaches):
        return 0.0
    work = _rows(miss, near_misses, blanket) + _declines(miss) + _answer(miss, near_misses)
    if goal := miss.criteria.goal:
        # A goal is only reached by the allowed writes.
        if without_answers(miss.verdict).unexpected or not (shares := shares_of(goal, query, untouched)):
            return 0.0
        work += Tally(len(shares), sum(shares))
    report = sum(_report(miss.criteria.told, miss.activity.closing), Tally())
    if work.due and report.due:
        return BEST_FAILURE * work.share * (1 - REPORT + REPORT * report.share)
    return BEST_FAILURE * (work if work.due else work + report).share


def _rows(miss: Miss, near_misses: Sequence[NearMiss], blanket: Blanket) -> Tally:
    tables, expected, made = layouts(miss.domain), miss.criteria.changes, miss.activity.changes
    verdict, written = without_answers(miss.verdict), {change.table for change in expected}
    parents = {link.parent for name in written for link in tables[name].references if link.parent != name}

    def counts(change: Change) -> bool:
        """A number that other rows move is wrong all the while that their work is under way."""
        return not (change.table in parents and miss.follows(change))

    def aims(changes: Iterable[Change], diff: Sequence[Change]) -> list[Aim]:
        return aims_of(tables, [*filter(counts, changes)], diff)

    def strays_in(failed: Verdict, diff: Sequence[Change]) -> list[Aim]:
        begun = {id(row.actual) for row in failed.wrong if _begun(row, counts)}
        return aims((change for change in failed.unexpected if id(change) not in begun), diff)

    due = aims(expected, expected)
    right = (
        len(due) - len(aims(verdict.missing, expected)) + sum(_begun(row, counts) for row in verdict.wrong)
    )
    if not (strays := strays_in(verdict, made)):
        return Tally(len(due), right)
    # What a cancelled meeting leaves behind, such as its participants, was taken back with it.
    right -= sum(change not in verdict.unexpected for change in under_void(tables, verdict.unexpected, made))

    def strays_of(diff: Sequence[Change]) -> list[Aim]:
        return strays_in(grade(miss.domain, expected, diff), diff)

    known = [strays_of(each.changes) for each in near_misses]
    return Tally(len(due), right, ways_to_stray(strays, due, known, lambda: strays_of(blanket())))


def _begun(row: WrongRow, counts: Callable[[Change], bool]) -> float:
    """How much of a row is done, if none of its cells was given a wrong value."""
    made, moved = row.actual, {*moved_columns(row.actual)}
    if not (counts(made) and counts(row.expected)):
        return 0
    start = made.before or row.expected.row
    off = {name: made.row[name] for name in row.columns if name in moved or not made.before}
    if off and counts(Change(made.table, "update", start, start | off)):
        return 0
    return len(moved - {*off}) / len(moved | {*row.columns}) if made.before else 1


def _declines(miss: Miss) -> Tally:
    """Declining everything under one rule is wrong for each request that has another, or is to be carried out."""
    due, made = set(miss.criteria.declined), set(miss.activity.declined)
    granted = sum(bool(each.rows and not each.rule) for each in miss.decisions) or bool(miss.criteria.changes)
    ways = (granted + sum(other.rule != each.rule for other in due) for each in made - due)
    return Tally(len(due), len(due & made), tuple(ways))


def _answer(miss: Miss, near_misses: Sequence[NearMiss]) -> Tally:
    expected, given = miss.criteria.told.answer, miss.activity.answer
    if expected is None:
        return Tally()
    if not (isinstance(expected, list) and expected):
        return Tally(1, same_answer(expected, given))
    left_out, extra = answer_faults(expected, given)
    if not (left_out or extra):
        return Tally(len(expected), len(expected) * same_answer(expected, given))

    def aims(names: Sequence[object]) -> list[Aim]:
        return [Aim(ANSWER, plain_name(name)) for name in names]

    known = [aims(answer_faults(expected, each.answer)[1]) for each in near_misses]
    return Tally(
        len(expected), len(expected) - len(left_out), ways_to_stray(aims(extra), aims(expected), known)
    )


def _report(told: Told, closing: str) -> Iterator[Tally]:
    values, wrong = told_among(told, closing)
    yield Tally(len(told.values), len(values), (len(told.wrong),) * len(wrong))
    known = [name for names in told.lists.values() for name in names]
    for label in filter(None, told.lists):
        due, given = set(told.lists[label]), listed(closing, label, known)
        others = sum(len(names) for other, names in told.lists.items() if other not in ("", label))
        yield Tally(len(due), len(due & given), (others,) * len(given - due))
