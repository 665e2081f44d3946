"""The values that an action states for a column."""

import re
from collections.abc import Sequence

from ebench.domain import Cell, Domain
from ebench.domain.names import quoted, words
from ebench.tasks.derived.views import literal

_DUE = r"\b(due|deadline|expir\w+)\b"
_UNSTARTED = ("new", "draft", "created", "pending", "todo")
_NUMBERS = {"integer": (1, 2, 3, 5, 10), "decimal": (5, 10, 25, 50)}
_NOTES = ("Please take a look.", "Checked today.", "Follow up next week.")
_WORDS = ("general", "standard", "other")


def onward(domain: Domain, column: str, values: tuple[Cell, ...]) -> tuple[Cell, ...]:
    later = tuple(value for value in values if str(value).lower() not in _UNSTARTED)
    return later if later and _moves_on(domain, column) else values


def _moves_on(domain: Domain, column: str) -> bool:
    """In plain requests a status does not go back to where it began."""
    return domain.requests == "plain" and bool(re.search(r"\b(status|state|stage)$", words(column)))


def stated_sql(domain: Domain, table: str, column: str, earlier: Sequence[tuple[str, str]]) -> str:
    """The column's own values, or plain ones while it has none.

    `earlier` has the column and argument of each date that is stated before this one. All come from one row, so
    that an end follows its start.
    """
    cell, kind = quoted(column), domain.type_of(table, column)
    ahead = [f"{cell} > :now"] * (
        kind.startswith("date") and not earlier and bool(re.search(_DUE, words(column)))
    )
    same_row = (f"{_rounded(domain, table, other)} = :{argument}" for other, argument in earlier)
    started = [f"lower({cell}) NOT IN {_UNSTARTED}"] * _moves_on(domain, column)
    tests = " AND ".join([*ahead, *started, *same_row])
    plain = ", ".join(f"({value})" for value in _plain(domain, table, column, len(earlier)))
    return (
        f"SELECT {_rounded(domain, table, column)} FROM {quoted(table)}{f' WHERE {tests}' * bool(tests)} "
        f"UNION ALL SELECT * FROM (VALUES {plain}) "
        f"WHERE NOT EXISTS (SELECT 1 FROM {quoted(table)} WHERE {' AND '.join([f'{cell} IS NOT NULL', *ahead])})"
    )


def _rounded(domain: Domain, table: str, column: str) -> str:
    """Nobody sets a limit of 136,910.56, or a deadline of 08:41:48."""
    cell, kind = quoted(column), domain.type_of(table, column)
    if kind == "decimal":
        return f"CASE WHEN {cell} >= 100 THEN CAST(0 + printf('%.1e', {cell}) AS INTEGER) ELSE {cell} END"
    return (
        f"datetime({cell}, 'start of day', '+17 hours')"
        if kind == "datetime" and re.search(_DUE, words(column))
        else cell
    )


def _plain(domain: Domain, table: str, column: str, place: int) -> list[str]:
    spec, kind = domain.tables[table].columns[column], domain.type_of(table, column)
    if kind == "time":
        return [f"time('09:00', '+{place} hours')"]
    if kind in ("date", "datetime"):
        return [f"{kind}(:now, '+{7 * place + days} days')" for days in (1, 3, 7)]
    values: list[Cell]
    if kind in _NUMBERS:
        low, high = (bound if isinstance(bound, int | float) else None for bound in (spec.min, spec.max))
        values = [n for n in _NUMBERS[kind] if (low is None or n >= low) and (high is None or n <= high)]
        values = values or [high if low is None else low]
    else:
        values = [text[: spec.max_length].strip() for text in (_NOTES if spec.free_text else _WORDS)]
    return [literal(value) for value in values]
