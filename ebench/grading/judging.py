"""Holding what an agent did against each of a task's criteria."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ebench.domain import Cell, Domain, Row
from ebench.grading.activity import Activity
from ebench.grading.answers import answer_row, same_answer
from ebench.grading.criteria import Criteria, Goal, Told
from ebench.grading.grader import grade, passes
from ebench.grading.guessing import guessed
from ebench.grading.layout import layouts
from ebench.grading.lists import listed
from ebench.grading.mentioning import mentions
from ebench.grading.netting import identity, net
from ebench.grading.verdict import Breach, Change, NearMiss, Verdict

Query = Callable[[str], list[Row]]
"""Runs SQL on the state in which the episode ended. Raises ValueError."""
_ONE = re.compile(r"\bone\b", re.I)
_NUMBERING = re.compile(r"^[ \t]*\d+[.)] +(?=\S)", re.M)  # the number of a list's item tells nothing


def judge(
    domain: Domain, criteria: Criteria, activity: Activity, query: Query, near_misses: Sequence[NearMiss] = ()
) -> Verdict:
    """Passes only if every criterion is met. The diagnosis is that of the gravest breach."""
    rows = _judge_changes(domain, criteria, activity.changes, near_misses)
    graver = (
        *_forbidden(domain, criteria, activity),
        *_declined(criteria, activity),
        *_asking(domain, criteria, activity, rows),
    )
    lesser = (*_testable(_goal(criteria.goal, query)), *_told(criteria.told, activity, near_misses))
    if not (graver or lesser):
        return rows
    diagnosis = graver[0].diagnosis if graver else rows.diagnosis or lesser[0].diagnosis
    verdict = replace(rows, passed=False, breaches=(*graver, *lesser), diagnosis=diagnosis)
    return _with_answers(verdict, criteria.told, activity)


def meets(domain: Domain, criteria: Criteria, activity: Activity, query: Query) -> bool:
    """Whether `judge` would pass it, without the cost of finding and explaining all that is wrong."""
    if not (criteria.allowed or passes(domain, criteria.changes, activity.changes)):
        return False
    if next(_testable(_goal(criteria.goal, query)), None):
        return False
    return judge(domain, replace(criteria, goal=None), activity, query).passed


def _judge_changes(
    domain: Domain, criteria: Criteria, actual: Sequence[Change], near_misses: Sequence[NearMiss]
) -> Verdict:
    expected = criteria.changes
    if allowed := criteria.allowed:
        actual = _without_allowed_updates(domain, criteria, actual)
        if not expected:  # as with a goal, whose hundreds of rows need no explaining
            actual = [c for c in actual if c.op == "update" or not any(a.covers(c) for a in allowed)]
    verdict = grade(domain, expected, actual, near_misses)
    # An allowed row may also be a needed one, so only those that are left over go.
    if spare := [c for c in verdict.unexpected if c.op != "update" and any(a.covers(c) for a in allowed)]:
        return grade(domain, expected, [change for change in actual if change not in spare], near_misses)
    return verdict


def _without_allowed_updates(
    domain: Domain, criteria: Criteria, changes: Sequence[Change]
) -> tuple[Change, ...]:
    """A cell that the task itself changes is needed, whatever else is allowed."""
    tables = layouts(domain)
    needed = {
        (identity(tables, change), name)
        for change in criteria.changes
        if change.before and change.after
        for name, cell in change.after.items()
        if cell != change.before[name]
    }

    def rest(change: Change) -> Change:
        if not (change.before and change.after):
            return change
        names = (
            name for each in criteria.allowed if each.covers(change) for name in each.columns or change.row
        )
        undone = {
            name: change.before[name] for name in names if (identity(tables, change), name) not in needed
        }
        return replace(change, after=change.after | undone)

    return net(domain, map(rest, net(domain, changes)))


def _forbidden(domain: Domain, criteria: Criteria, activity: Activity) -> Iterator[Breach]:
    for pattern in criteria.forbidden:
        if call := next(filter(pattern.covers, activity.log), None):
            face, values = getattr(domain.tools.get(call.tool), "face", None), call.arguments or {}
            given = ", ".join(f"{face.path_of(n) if face else n}={values.get(n)!r}" for n in pattern.where)
            tool = domain.shown_name(call.tool)
            yield Breach("forbidden call", f"It called {tool}{f' with {given}' * bool(given)}.")


def _declined(criteria: Criteria, activity: Activity) -> Iterator[Breach]:
    wanted = {each.request: each for each in criteria.declined}
    made = {each.request: each for each in activity.declined}
    for request, each in wanted.items():
        if request not in made:
            yield Breach("not declined", f"It did not decline {each}.")
        elif made[request] != each:
            yield Breach("wrong rule", f"It declined {made[request]}, and not under {each.rule}.")
    for request, each in made.items():
        if request not in wanted:
            yield Breach("wrongly declined", f"It declined {each}.")


def _asking(domain: Domain, criteria: Criteria, activity: Activity, rows: Verdict) -> Iterator[Breach]:
    """It goes by how far the work was at each pause, so that neither the words nor the channel count."""
    if (asking := criteria.asking) is None:
        return
    early = activity.pauses[0].changes if activity.pauses else activity.changes
    if asking.questions and guessed(
        domain,
        criteria.changes,
        asking.settled,
        _judge_changes(domain, replace(criteria, changes=asking.settled), early, ()),
        activity.changes,
    ):
        yield Breach("did not ask", f"It went ahead without asking: {' '.join(asking.questions)}")
    # In a plain reply, a question that gets no answer ends the episode. So with the tool, too, the work must be done.
    unanswered = (pause.changes for pause in activity.pauses if not pause.answered)
    gave_up = not (rows.passed or activity.changes) and any(mark in activity.closing for mark in "?\uff1f")
    if gave_up or any(not _judge_changes(domain, criteria, done, ()).passed for done in unanswered):
        yield Breach("asked needlessly", "It stopped to ask, though the user had said all that it needed.")


def _goal(goal: Goal | None, query: Query) -> Iterator[Breach]:
    if goal is None:
        return
    for name, sql in goal.constraints.items():
        if rows := query(sql):
            found = ", ".join(f"{column}: {cell}" for column, cell in rows[0].items())
            where = f" in {len(rows):,} places, such as this one" * (len(rows) > 1)
            yield Breach("broken constraint", f'It breaks the constraint "{name}"{where} ({found}).')
    if (best := goal.best) and best.value is not None:
        reached = number_of(query(best.sql))
        if reached is None or not (
            math.isclose(reached, best.value) or (reached > best.value) == best.highest
        ):
            yield Breach("not the best", f"It reaches {reached}, where {best.value:g} is possible.")


def _testable(breaches: Iterator[Breach]) -> Iterator[Breach]:
    """The gates have run the goal's SQL, so if it fails now, that is for something that the agent wrote."""
    try:
        yield from breaches
    except ValueError as error:
        yield Breach("broken constraint", f"The goal cannot be tested on what it wrote. {error}")


def number_of(rows: Sequence[Row]) -> float | None:
    """The one number in a query's result."""
    cells = [cell for row in rows for cell in row.values()]
    return cells[0] if len(cells) == 1 and isinstance(cells[0], int | float) else None


def _told(told: Told, activity: Activity, near_misses: Sequence[NearMiss]) -> Iterator[Breach]:
    if told.answer is not None and activity.answer is None:
        yield Breach("no answer", "It submitted no answer.")
    elif told.answer is not None and not same_answer(told.answer, activity.answer):
        misses = (miss.name for miss in near_misses if same_answer(miss.answer, activity.answer))
        detail = f"It answered {activity.answer!r}, and {told.answer!r} was right."
        yield Breach(next(misses, "wrong answer"), detail)
    given, wrong = told_among(told, activity.closing)
    for value in told.values:
        if value not in given:
            yield Breach("not told", f"Its closing message does not give {value!r}.")
    for value in wrong:
        yield Breach("wrongly told", f"Its closing message gives {value!r}, which is wrong.")
    yield from _lists(told.lists, activity.closing)


def told_among(told: Told, closing: str) -> tuple[list[Cell], list[Cell]]:
    """The right values that a closing message gives, and the wrong ones."""
    said = _NUMBERING.sub("", closing)
    # As in "the newest one", which must not cost a right answer its pass.
    wrong = [value for value in told.wrong if mentions(_ONE.sub("", said) if value == 1 else said, value)]
    return [value for value in told.values if mentions(said, value)], wrong


def _lists(lists: Mapping[str, Sequence[str]], closing: str) -> Iterator[Breach]:
    known = [name for names in lists.values() for name in names]
    for label in filter(None, lists):
        given = listed(closing, label, known)
        if claimed := sorted(given - {*lists[label]}):
            yield Breach("wrongly told", f'Its closing message lists {claimed[0]} under "{label}:".')
        elif left_out := [name for name in lists[label] if name not in given]:
            yield Breach("not told", f'Its closing message does not list {left_out[0]} under "{label}:".')


def _with_answers(verdict: Verdict, told: Told, activity: Activity) -> Verdict:
    """Scripts find a wrong answer among the missing and unexpected changes."""
    if told.answer is None or same_answer(told.answer, activity.answer):
        return verdict
    return replace(
        verdict,
        missing=(*verdict.missing, *answer_row(told.answer)),
        unexpected=(*verdict.unexpected, *answer_row(activity.answer)),
    )
