"""Fills for numbers, dates and times."""

import math
import re
from typing import Any

from ebench.domain.names import words
from ebench.importing.drafting import samples
from ebench.importing.drafting.outline import Entity, Outline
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
_STAGES = (
    r"birth|\bdob\b|born",
    r"creat|joined|regist|added|insert|signup",
    r"start|begin|from|open|order|placed|hire|issue|rental|check ?in|^date$",
    r"",
    r"\bends?\b|ended|\bto\b|until|finish|clos|complet|deliver|return|resolv|check ?out|due|expir|requir",
    r"updat|modif|delet|last|chang",
)
_AHEAD = r"due|expir|requir|until|deadline|schedul|\bends?\b|\bto\b"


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
    width = high - low
    low, high = max(low, least), min(high, most)
    if low >= high:
        low = least if least > -math.inf else most - width
        high = most if most < math.inf else low + width
    if column.type == "integer" or column.places == 0:
        low, high = math.ceil(low), math.floor(high)
    fill: dict[str, Any] = {"range": [int(n) if n == int(n) else round(n, 6) for n in sorted((low, high))]}
    if column.type == "decimal" and column.places in (0, 1):
        fill["step"] = 0.1 if column.places else 1
    return fill


def _stage(column: SourceColumn) -> int:
    what = words(column.name)
    return next((n for n in (0, 1, 5, 4, 2) if re.search(_STAGES[n], what)), 3)


def timeline(entity: Entity) -> list[SourceColumn]:
    """The table's dates, in the order in which they happen."""
    dates = [c for c in entity.plain if c.type in ("date", "datetime") and not c.values]
    waiting, ordered = sorted(dates, key=_stage), []
    while waiting:
        names = {column.name for column in waiting}
        later = {large for small, large in entity.limits.ordered if small in names}
        ordered.append(next((column for column in waiting if column.name not in later), waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def _start(entity: Entity) -> SourceColumn | None:
    return next((column for column in timeline(entity) if _stage(column) and not column.nullable), None)


def _depth(outline: Outline, entity: Entity) -> int:
    home = outline.home(entity)
    return 1 + _depth(outline, outline.entities[home.parent]) if home else 0


def date_fill(outline: Outline, entity: Entity, column: SourceColumn, *, distinct: bool) -> dict[str, Any]:
    if not _stage(column):
        return {"range": ["now-65y", "now-20y"]}
    line = timeline(entity)
    earlier = [other for other in line[: line.index(column)] if _stage(other)]
    forced = [c.name for c in line[: line.index(column)] if (c.name, column.name) in entity.limits.ordered]
    lows = [f"{name}+1d" for name in forced]
    anchor = next(
        (c for c in reversed(earlier) if not c.nullable and _stage(c) < min(_stage(column), 4)), None
    )
    years = samples.years_spanned(entity, column) or 3
    if anchor and (re.search(_AHEAD, words(column.name)) or forced):
        return {"range": [_one([*lows, f"{anchor.name}+1d"]), f"{(forced or [anchor.name])[-1]}+45d"]}
    if anchor:
        return {"range": [anchor.name, "now" if _stage(column) == 5 else [f"{anchor.name}+30d", "now"]]}
    if forced:
        return {"range": [[*lows, f"now-{years}y"], "now+90d"]}
    if re.search(_AHEAD, words(column.name)):
        return {"range": ["now-1y", "now+90d"]}
    lows, home = [f"now-{years}y"], outline.home(entity)
    if home and home in outline.references(entity).values() and "." not in home.columns[0] and not distinct:
        began = _start(outline.entities[home.parent])
        if began and _stage(began) < 3:
            lows.append(f"{home.columns[0]}.{began.name}")
    # Parents stop earlier than their children, which leaves the children time to spread over.
    return {"range": [_one(lows), f"now-{max(120 - 60 * _depth(outline, entity), 2)}d"]}


def _one(bounds: list[str]) -> str | list[str]:
    bounds = list(dict.fromkeys(bounds))
    return bounds[0] if len(bounds) == 1 else bounds
