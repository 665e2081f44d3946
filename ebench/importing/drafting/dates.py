"""Fills for dates, such that an end follows its start and no row is older than its parents."""

import re
from typing import Any

from ebench.domain import Row
from ebench.domain.names import words
from ebench.importing.drafting import samples
from ebench.importing.drafting.lineage import Lineage, Route
from ebench.importing.drafting.outline import Entity, Outline
from ebench.importing.sources.source import SourceColumn

_BIRTH, _MADE, _START, _OTHER, _END, _CHANGED = range(6)
_STAGES = {
    _BIRTH: r"birth|\bdob\b|born",
    _MADE: r"creat|joined|regist|added|insert|signup",
    _CHANGED: r"updat|modif|delet|last|chang",
    _END: r"\bend(s|ed|ing)?\b|\b(to|out|thru|through)\b|until|finish|clos|complet|deliver|return|resolv|checkout"
    r"|due|expir|requir|deadline|arriv|stop|drop ?off|terminat|discharg|cancel|enddate|endtime",
    _START: r"start|begin|from|open|order|placed|hire|issue|rental|check(ed)? ?in|effective|first seen|^date$",
}
_AHEAD = r"due|expir|requir|until|deadline|schedul|\bends?\b|\bto\b"
_PROMISED = r"due|expir|requir|deadline"
_OPENS = r"start|begin|from|open|effective|hire|\bin\b|checkin|ship|sent|dispatch|depart|pick|admi[st]"
_BRIEF = r"(.* )?(meeting|appointment|event|session|shift|flight|call|lesson|slot|show|screening|match|game)"
_OLDEST_PARENT = 480  # days before now at which the first generation of rows stops
_ROOMY = 60  # days that are enough for a parent's children to have one each


def _stage(column: SourceColumn) -> int:
    return next((stage for stage, names in _STAGES.items() if re.search(names, words(column.name))), _OTHER)


def _named(column: SourceColumn, pattern: str) -> bool:
    return bool(re.search(pattern, words(column.name)))


def is_stamp(column: SourceColumn) -> bool:
    """Whether it says when the row was made or saved."""
    named = _stage(column) == _MADE or _named(column, "^(date )?(updat|modif)")
    return named and column.type in ("date", "datetime")


def is_always_set(entity: Entity, column: SourceColumn) -> bool:
    """Schemas often let `created_at` be empty, though it never is."""
    if not column.nullable or column.type not in ("date", "datetime") or column.name in entity.limits.joint:
        return not column.nullable
    return (column.default_now or is_stamp(column)) and not samples.null_share(entity, column)


def _timeline(entity: Entity) -> list[SourceColumn]:
    """The table's dates, in the order in which they happen."""
    dates = [c for c in entity.plain if c.type in ("date", "datetime") and not c.values]
    waiting, ordered = sorted(dates, key=lambda c: (_stage(c), not is_always_set(entity, c))), []
    while waiting:
        names = {column.name for column in waiting}
        later = {large for small, large in entity.limits.ordered if small in names}
        ordered.append(next((column for column in waiting if column.name not in later), waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def _born(entity: Entity) -> SourceColumn | None:
    """The date from which the row exists."""
    first = next((column for column in _timeline(entity) if _stage(column) != _BIRTH), None)
    if not first or _stage(first) >= _END or _named(first, _AHEAD):
        return None
    checked = first.name in entity.limits.formulas or any(first.name == b for _, b in entity.limits.ordered)
    booked_ahead = _stage(first) != _MADE and re.fullmatch(_BRIEF, entity.noun) and _named(first, _OPENS)
    return None if checked or booked_ahead else first


def _opening(earlier: list[SourceColumn], end: SourceColumn) -> SourceColumn | None:
    """`trial_start` for `trial_end`, and `shipped_at` for `delivered_at`."""
    stem = set(words(end.name).split())
    starts = [column for column in reversed(earlier) if _stage(column) < _END and _named(column, _OPENS)]
    return max(starts, key=lambda column: len(stem & set(words(column.name).split())), default=None)


class Dates:
    def __init__(self, outline: Outline, lineage: Lineage, kept: dict[str, list[Row]]) -> None:
        self._outline, self._lineage = outline, lineage
        self._born = {
            entity: born
            for entity in outline
            if (born := _born(entity)) and not any(born.name in row for row in kept.get(entity.name, ()))
        }
        # Each generation stops earlier than the next, which leaves that one time to spread over.
        self._below = dict.fromkeys(outline, 0)
        for entity in reversed(lineage.parents_first):
            dated = bool(self._below[entity] or _timeline(entity))
            for hop in lineage.hops[entity.name] if dated else ():
                below = self._below[entity] + (hop.parent in self._born)
                self._below[hop.parent] = max(self._below[hop.parent], below)
        self._gap = min(max(_OLDEST_PARENT // max(*self._below.values(), 1), 1), _ROOMY)
        self._early = {
            entity for entity in self._born if outline.is_lookup(entity) and not lineage.hops[entity.name]
        }

    def orders(self, entity: Entity, column: str) -> str | None:
        """For a reference to the row's own table, the date by which the parent must come first."""
        own = any(
            h.column == column and h.parent is entity and not h.required
            for h in self._lineage.late[entity.name]
        )
        born = self._born.get(entity)
        return born.name if own and born and is_always_set(entity, born) else None

    def fill(self, entity: Entity, column: SourceColumn, *, distinct: bool) -> dict[str, Any]:
        stage, line = _stage(column), _timeline(entity)
        if stage == _BIRTH:
            return {"range": ["now-65y", "now-20y"]}
        before = line[: line.index(column)]
        earlier = [other for other in before if _stage(other) != _BIRTH]
        forced = [c.name for c in before if (c.name, column.name) in entity.limits.ordered]
        sure = [c for c in earlier if is_always_set(entity, c) and _stage(c) < min(stage, _END)]
        anchor, start = next(reversed(sure), None), _opening(earlier, column) if stage == _END else None
        # What has not started has not ended, though it may be due.
        if start and (start in sure or (column.nullable and not _named(column, _PROMISED))):
            anchor = start
        firm = [*forced, *([start.name] if start else [])]
        if not anchor:
            born = self._born.get(entity)
            follows = [born.name] if born and born is not column and _stage(born) < stage else []
            return self._unanchored(entity, column, [*(f"{name}+1d" for name in firm), *follows], distinct)
        timed = anchor is start and column.type == anchor.type == "datetime"
        if timed and re.fullmatch(_BRIEF, entity.noun) and set(firm) == {anchor.name}:
            return {"range": [f"{anchor.name}+30m", f"{anchor.name}+3h"]}
        if forced or _named(column, _AHEAD):
            last = (forced or [anchor.name])[-1]
            return {"range": [_one([f"{name}+1d" for name in (*firm, anchor.name)]), f"{last}+45d"]}
        high = "now" if stage == _CHANGED else [f"{anchor.name}+30d", "now"]
        return {"range": [_one([*firm, anchor.name]), high]}

    def _unanchored(
        self, entity: Entity, column: SourceColumn, lows: list[str], distinct: bool
    ) -> dict[str, Any]:
        days = 2 + self._gap * self._below[entity]
        years = max(samples.years_spanned(entity, column) or 3, days // 365 + 1 + bool(days > 2))
        pinned = column.name in entity.limits.columns - entity.limits.joint
        if entity in self._early and column is self._born[entity] and not pinned:
            return {"range": [f"now-{years + 1}y", f"now-{years}y"]}
        crowded = distinct and column.type == "date" and self._gap < _ROOMY
        parents = [] if pinned or crowded else self._parents(entity)
        if _named(column, _AHEAD) or any(column.name == late for _, late in entity.limits.ordered):
            return {
                "range": [
                    _one([*lows, f"now-{1 if _named(column, _AHEAD) else years}y", *parents]),
                    "now+90d",
                ]
            }
        fill: dict[str, Any] = {
            "range": [_one([*lows, f"now-{years}y", *parents]), "now" if lows else f"now-{days}d"]
        }
        # A payment comes soon after its order, whereas orders go on for as long as their customer does.
        deep = any(
            self._lineage.hops[hop.parent.name] and self._is_event(hop.parent)
            for hop in self._lineage.hops[entity.name]
        )
        return fill | {"skew": 3} if deep and parents and not distinct else fill

    def _is_event(self, entity: Entity) -> bool:
        personal = any(_named(column, r"(name|e ?mail)$") for column in entity.plain)
        return entity in self._born and not personal

    def _parents(self, entity: Entity) -> list[str]:
        """The paths to the nearest dates at which the rows above this one came to be."""
        paths, reached = [], set[Route]()
        for first in self._lineage.hops[entity.name]:
            for route in self._lineage.routes(first):
                names, born = [hop.column for hop in route], self._born.get(route[-1].parent)
                if (
                    born
                    and "." not in "".join(names)
                    and reached.isdisjoint(route[:n] for n in range(len(route)))
                ):
                    paths.append(".".join([*names, born.name]))
                    if is_always_set(route[-1].parent, born):
                        reached.add(route)
        return paths


def _one(bounds: list[str]) -> str | list[str]:
    bounds = list(dict.fromkeys(bounds))
    return bounds[0] if len(bounds) == 1 else bounds
