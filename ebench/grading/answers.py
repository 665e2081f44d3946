"""The answer to a question."""

import json
import math
import re
from collections import Counter
from dataclasses import replace
from typing import Any

from ebench.domain import Row
from ebench.domain.values import comparable
from ebench.grading.verdict import Change, Verdict

ANSWER = "(answer)"


def answer_row(answer: Any) -> tuple[Change, ...]:
    """An answer as `task.changes` and a verdict show it to scripts: an insert into a table of its own."""
    row: Row = {"answer": json.dumps(answer, ensure_ascii=False)}
    return () if answer is None else (Change(ANSWER, "insert", None, row),)


def without_answers(verdict: Verdict) -> Verdict:
    """For a reader who is shown the answers apart from the changes."""
    return replace(
        verdict,
        missing=tuple(change for change in verdict.missing if change.table != ANSWER),
        unexpected=tuple(change for change in verdict.unexpected if change.table != ANSWER),
    )


def form_of(answer: Any) -> str:
    """Its type in JSON Schema."""
    return "array" if isinstance(answer, list) else "string" if isinstance(answer, str) else "number"


def same_answer(expected: Any, given: Any) -> bool:
    """By the expected type. Numbers in any spelling; names in any letter case; lists in any order."""
    if expected is None or (given := read_as(form_of(expected), given)) is None:
        return False
    if isinstance(expected, list):
        return sorted(map(plain_name, expected)) == sorted(map(plain_name, given))
    if isinstance(expected, str):
        return plain_name(expected) == plain_name(given)
    return math.isclose(expected, given, rel_tol=1e-12)


def answer_faults(expected: Any, given: Any) -> tuple[list[Any], list[Any]]:
    """The names that a list leaves out, and those that it has too many. None for an answer of another form."""
    if not isinstance(expected, list) or (given := read_as("array", given)) is None:
        return [], []
    return _beyond(expected, given), _beyond(given, expected)


def _beyond(names: list[Any], others: list[Any]) -> list[Any]:
    left, found = Counter(map(plain_name, others)), []
    for name in names:
        left[plain_name(name)] -= 1
        found += [name] * (left[plain_name(name)] < 0)
    return found


def read_as(form: str, given: Any) -> Any:
    """The answer as a list of names, a name or a number, or None if it cannot be read as that."""
    if form == "array":
        names = _parsed(given) if isinstance(given, str) else given
        is_flat = isinstance(names, list) and not any(isinstance(name, list | dict) for name in names)
        return names if is_flat else None
    if isinstance(given, list) and len(given) == 1:
        given = given[0]
    if form == "string":
        return None if isinstance(given, list | dict) else given
    number = _parsed(re.sub(r"(?<=\d),(?=\d{3}\b)", "", given)) if isinstance(given, str) else given
    return number if type(number) in (int, float) and abs(number) < 1e300 else None


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def plain_name(value: Any) -> str:
    return str(comparable("text", str(value))).casefold()
