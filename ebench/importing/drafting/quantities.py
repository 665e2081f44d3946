"""Fills for numbers."""

import math
import re
from typing import Any

from ebench.domain.names import words
from ebench.importing.drafting import samples
from ebench.importing.drafting.outline import Entity
from ebench.importing.sources.source import SourceColumn

_NUMBERS: tuple[tuple[str, float, float], ...] = (
    (r"cents", 200, 30_000),
    (r"rating|stars", 1, 5),
    (r"priority|level|severity|tier|status|state|type|kind|role", 1, 4),
    (r"year", 1995, 2025),
    (r"month", 1, 12),
    (r"weekday|day of week", 1, 7),
    (r"age", 18, 80),
    (r"lat|latitude", -60, 70),
    (r"lon|lng|longitude", -170, 170),
    (r"percent|percentage|score|progress", 0, 100),
    (r"discount|tax", 0, 25),
    (r"salary|budget|limit|income|revenue", 30_000, 150_000),
    (r"population", 20_000, 9_000_000),
    (r"stock|hand|inventory|capacity|views", 0, 300),
    (r"quantity|seats|guests|nights|credits|attempts|points", 1, 12),
    (r"total|amount|balance|subtotal", 10, 900),
    (r"price|cost|fee|rate|freight|msrp", 2, 150),
    (r"milliseconds|ms|bytes", 100_000, 600_000),
    (r"minutes|duration|length|seconds", 10, 240),
    (r"hours|days|position|rank|count", 1, 30),
    (r"zip|postal|phone|number|no|id", 10_000, 99_999),
)
_PAIRS = (("min", "max"), ("minimum", "maximum"), ("start", "end"), ("from", "to"), ("first", "last"))
_INTEGER_BITS = {"tinyint": 8, "smallint": 16, "int2": 16, "smallserial": 16, "serial2": 16, "mediumint": 24}
_EXACT_DIGITS = 15  # of a float


def declared_range(column: SourceColumn) -> tuple[float, float] | None:
    """What a small integer or a NUMERIC(p, s) can hold."""
    kind, *modifiers = column.declared.split() or [""]
    if column.type == "integer" and kind == "year":
        return 1901, 2155
    if column.type == "integer" and (bits := _INTEGER_BITS.get(kind)):
        return (0, 2**bits - 1) if "unsigned" in modifiers else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    if column.type in ("integer", "decimal") and 0 < (column.precision or 0) <= _EXACT_DIGITS:
        most = 10 ** (column.precision or 0) - 1
        most = most / 10**column.places if column.places else most
        return 0 if "unsigned" in modifiers else -most, most
    return None


def _lower_partner(entity: Entity, column: SourceColumn) -> SourceColumn | None:
    """`min_salary`, for `max_salary`."""
    what = words(column.name).split()
    names = [[low if word == high else word for word in what] for low, high in _PAIRS if high in what]
    free = (c for c in entity.plain if c.type == column.type and c.name not in entity.limits.joint)
    return next((other for other in free if words(other.name).split() in names), None)


def number_fill(entity: Entity, column: SourceColumn, *, distinct: bool) -> dict[str, Any]:
    what = words(column.name)
    known = next(((lo, hi) for name, lo, hi in _NUMBERS if re.search(rf"\b({name})\b", what)), (1, 100))
    low, high = samples.usual_range(entity, column) or known
    if distinct:
        high = max(high, low + (100 if "year" in what else 99_999))
    least, most = (
        entity.limits.lows.get(column.name, -math.inf),
        entity.limits.highs.get(column.name, math.inf),
    )
    if size := declared_range(column):
        least, most = max(least, size[0]), min(most, size[1])
        if low >= most:  # such as a price in a NUMERIC(2, 2), which is not negative for all that
            low = max(least, 0) if most > 0 else least
    width = high - low
    low, high = max(low, least), min(high, most)
    if low >= high:
        low = least if column.name in entity.limits.lows or most == math.inf else max(most - width, least)
        high = most if column.name in entity.limits.highs else min(low + width, most)
    places = 0 if column.type == "integer" else column.places
    if places is not None and places <= 2:  # the steps count from the low end
        low = math.ceil(round(low * 10**places, 6)) / 10**places
        high = math.floor(round(high * 10**places, 6)) / 10**places
    fill: dict[str, Any] = {"range": [int(n) if n == int(n) else round(n, 6) for n in sorted((low, high))]}
    if (partner := _lower_partner(entity, column)) and column.name not in entity.limits.joint:
        fill["range"][0] = [fill["range"][0], partner.name]
    if column.type == "decimal" and column.places in (0, 1):
        fill["step"] = 0.1 if column.places else 1
    elif column.type == "decimal" and high - low < 0.1 and (column.places or 0) > 2:
        fill["step"] = 10.0 ** -min(column.places or 0, 4)
    return fill
