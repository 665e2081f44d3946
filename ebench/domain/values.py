"""Column types: the one stored spelling of each value, and how it is shown and compared."""

import json
import math
import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from typing import Any, Literal

ColumnType = Literal["text", "integer", "decimal", "boolean", "date", "datetime", "time", "json", "blob"]
Cell = int | float | str | None
Row = dict[str, Cell]

EXPECTED: dict[ColumnType, str] = {
    "text": "text",
    "integer": "a whole number",
    "decimal": "a number",
    "boolean": "true or false",
    "date": "a date, YYYY-MM-DD",
    "datetime": "a date and time, YYYY-MM-DD HH:MM:SS",
    "time": "a time, HH:MM:SS",
    "json": "JSON",
    "blob": "hexadecimal digits",
}
_TRUTH = {"true": 1, "yes": 1, "on": 1, "1": 1, "false": 0, "no": 0, "off": 0, "0": 0}

# What keyboards, editors and models put in place of plain marks.
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2039\u203a\u2032\u02bc\u00b4\uff07", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb\u2033\uff02", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " ")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    | dict(zip("\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f", "!(),:;?", strict=True))
    | {"\u2026": "..."}
)


def _text(value: Any) -> str:
    if type(value) is str and value.isascii() and "\0" not in value:
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float) or "\0" in str(value):
        raise ValueError
    return str(value).encode().decode()  # a lone surrogate cannot be stored


def _decimal(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(number := float(value)):
        raise ValueError
    return number


def _integer(value: Any) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?[\d_]+\s*", value):
        value = int(value)
    if not _decimal(value).is_integer():
        raise ValueError
    whole = value if isinstance(value, int) else int(float(value))
    if abs(whole) >= 2**63:
        raise ValueError
    return whole


def _instant(value: Any) -> datetime:
    if not isinstance(value, str | date):
        raise ValueError
    moment = datetime.fromisoformat(str(value).strip().removesuffix(" UTC"))
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _date(value: Any) -> str:
    if (moment := _instant(value)).time() != time():
        raise ValueError
    return moment.date().isoformat()


def _json(value: Any) -> str:
    parsed = json.loads(value) if isinstance(value, str) else value
    return _text(json.dumps(parsed, sort_keys=True, ensure_ascii=False, allow_nan=False))


_PARSERS: dict[ColumnType, Callable[[Any], Cell]] = {
    "text": _text,
    "integer": _integer,
    "decimal": _decimal,
    "boolean": lambda value: _TRUTH[str(value).strip().lower()],
    "date": _date,
    "datetime": lambda value: _instant(value).isoformat(" "),
    "time": lambda value: time.fromisoformat(re.sub(r"^(\d):", r"0\1:", str(value).strip())).isoformat(),
    "json": _json,
    "blob": lambda value: (value if isinstance(value, bytes) else bytes.fromhex(str(value))).hex(),
}


def stored(kind: ColumnType, value: object) -> Cell:
    """The spelling of `value` that the database holds. Raises ValueError with what was expected."""
    if value is None:
        return None
    try:
        return _PARSERS[kind](value)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise ValueError(f"must be {EXPECTED[kind]}, not {ascii(value)[:60]}") from None


def comparable(kind: ColumnType, value: Cell) -> Cell:
    """A form in which two values are equal exactly when they mean the same."""
    try:
        value = stored(kind, value)
    except ValueError:
        return value
    if isinstance(value, float):
        return round(value, 9)  # sums in another order differ in the last bits
    if kind == "text" and isinstance(value, str) and not value.isascii():
        value = value.translate(_PLAIN_MARKS)
    return unicodedata.normalize("NFC", value).strip() if isinstance(value, str) else value
