"""How far a failed trial got, as a reward that no blanket policy can earn.

After TIER, it follows from the state and the criteria, so the route does not count. The weights are those of
Youden's J: the share of the right decisions that were made, less the share of the wrong ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ebench.grading.answers import answer_faults, same_answer, without_answers
from ebench.grading.criteria import Told
from ebench.grading.decisions import CONDUCT, Miss
from ebench.grading.grader import grade
from ebench.grading.judging import Query, told_among
from ebench.grading.layout import layouts
from ebench.grading.lists import listed
from ebench.grading.shortfall import shares_of
from ebench.grading.strays import Stray, stray_of, ways_to_stray
from ebench.grading.verdict import Change, NearMiss

BEST_FAILURE = 0.9  # so that a pass stands out at any size
REPORT = 0.2  # of what the work earns, the part that hangs on the closing message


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
        cost = sum(1 / min(ways or 1, self.due) for ways in self.wrong)
        return max(0.0, round(self.right / self.due - cost, 12))


def progress(miss: Miss, near_misses: Sequence[NearMiss], query: Query, untouched: Query) -> float:
    """`query` reads the state in which the trial ended, and `untouched` the one that idling leaves."""
    if any(breach.diagnosis in CONDUCT for breach in miss.verdict.breaches):
        return 0.0
    work = _rows(miss, near_misses) + _declines(miss) + _answer(miss, near_misses)
    if goal := miss.criteria.goal:
        # A goal is only reached by the allowed writes.
        if without_answers(miss.verdict).unexpected or not (shares := shares_of(goal, query, untouched)):
            return 0.0
        work += Tally(len(shares), sum(shares))
    report = sum(_report(miss.criteria.told, miss.activity.closing), Tally())
    if work.due and report.due:
        return BEST_FAILURE * work.share * (1 - REPORT + REPORT * report.share)
    return BEST_FAILURE * (work + report).share if report.due else BEST_FAILURE * work.share


def _rows(miss: Miss, near_misses: Sequence[NearMiss]) -> Tally:
    tables, expected = layouts(miss.domain), miss.criteria.changes
    verdict, only_numbers = without_answers(miss.verdict), all(map(miss.follows, expected))

    def decided(changes: Sequence[Change]) -> list[Change]:
        return [change for change in changes if only_numbers or not miss.follows(change)]

    def strays(changes: Sequence[Change], diff: Sequence[Change]) -> list[Stray]:
        return stray_of(tables, decided(changes), diff)

    due = strays(expected, expected)
    right = len(due) - len(decided(verdict.missing))
    if not (wrong := strays(verdict.unexpected, miss.activity.changes)):
        return Tally(len(due), right)
    slips = [(grade(miss.domain, expected, each.changes), each.changes) for each in near_misses]
    known = [(strays(slip.unexpected, diff), not decided(slip.missing)) for slip, diff in slips]
    return Tally(len(due), right, ways_to_stray(wrong, due, known))


def _declines(miss: Miss) -> Tally:
    """Declining everything under one rule is wrong for each request that has another, or is to be carried out."""
    due, made = set(miss.criteria.declined), set(miss.activity.declined)
    granted = sum(bool(each.rows and not each.rule) for each in miss.decisions) or bool(miss.criteria.changes)
    ways = (granted + sum(other.rule != each.rule for other in due) for each in made - due)
    return Tally(len(due), len(due & made), tuple(sorted(ways)))


def _answer(miss: Miss, near_misses: Sequence[NearMiss]) -> Tally:
    expected, given = miss.criteria.told.answer, miss.activity.answer
    if expected is None:
        return Tally()
    if not (isinstance(expected, list) and expected):
        return Tally(1, same_answer(expected, given))
    left_out, extra = answer_faults(expected, given)
    if not (left_out or extra):
        return Tally(len(expected), len(expected) * same_answer(expected, given))

    def strays(names: Sequence[object]) -> list[Stray]:
        return [Stray("answer", str(name).strip().casefold()) for name in names]

    slips = [answer_faults(expected, each.answer) for each in near_misses]
    known = [(strays(added), not lacking) for lacking, added in slips]
    ways = ways_to_stray(strays(extra), strays(expected), known)
    return Tally(len(expected), len(expected) - len(left_out), ways)


def _report(told: Told, closing: str) -> Iterator[Tally]:
    values, wrong = told_among(told, closing)
    yield Tally(len(told.values), len(values), (len(told.wrong),) * len(wrong))
    known = [name for names in told.lists.values() for name in names]
    for label in filter(None, told.lists):
        due, given = set(told.lists[label]), listed(closing, label, known)
        others = sum(len(names) for other, names in told.lists.items() if other not in ("", label))
        yield Tally(len(due), len(due & given), (others,) * len(given - due))
