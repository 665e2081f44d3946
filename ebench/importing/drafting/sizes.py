"""How many rows each table gets: enough under each parent for a task about a set, and not too many in all."""

import math
from typing import Any

from ebench.domain import Row
from ebench.importing.drafting.agreements import Agreements
from ebench.importing.drafting.lineage import Lineage
from ebench.importing.drafting.outline import Entity, Outline
from ebench.importing.drafting.quantities import declared_range
from ebench.importing.drafting.texts import kinds_of
from ebench.importing.sources.source import SourceForeignKey

_ALL_ROWS = 70_000
_TABLE_ROWS = 4_000
_USERS = 20
_CELLS = 2_400  # of a table that is listed whole, so that an agent can read it


class Sizes:
    def __init__(
        self, outline: Outline, lineage: Lineage, agreements: Agreements, kept: dict[str, list[Row]]
    ) -> None:
        self._outline, self._agreements, self._homes = outline, agreements, agreements.homes
        self._most = max(min(_TABLE_ROWS, _ALL_ROWS // len(outline.entities)), 20)
        self._counts: dict[str, float] = {}
        self.rows: dict[str, int | dict[str, Any]] = {}
        self.per: dict[str, SourceForeignKey] = {}
        turns = {entity: turn for turn, entity in enumerate(lineage.parents_first)}
        for entity in sorted(outline, key=lambda e: (len(outline.ancestors[e.name] | {e.name}), turns[e])):
            if entity.name in kept:
                self._counts[entity.name] = len(kept[entity.name])
            elif entity in lineage.members:
                self._members(entity, lineage.members[entity])
            else:
                self._size(entity)
        for entity in (*outline, *outline):  # in a cycle, a parent's size is known only now
            if isinstance(rows := self.rows.get(entity.name), int):
                self._plain(entity, rows)

    def _size(self, entity: Entity) -> None:
        outline, home = self._outline, self._homes[entity]
        actor = outline.actor
        above_actor = actor and entity.name in outline.ancestors[actor.name]
        if home and entity.one_to_one(home):
            self._per(entity, home, 1, 1)
        elif outline.is_lookup(entity):
            self._plain(entity, len(kinds_of(entity.noun) or range(10)))
        elif entity is actor or above_actor:
            sole = any(child.one_to_one(link) for child, link in outline.children(entity))
            self._plain(entity, _USERS if entity is actor or sole else 12)
        elif home and entity.name not in outline.ancestors[entity.name] - self._own(entity):
            mean = self._fan_out(entity, home)
            low, high = (round(mean * 0.4), round(mean * 1.6)) if mean >= 2 else (0, 3)
            if self._counts[home.parent] * mean > self._most * 1.2:
                self._plain(entity, self._most / 4)
            else:
                self._per(entity, home, low, high)
        else:
            children = [(child, link) for child, link in outline.children(entity) if child is not entity]
            heads = any(self._homes[child] == link and not child.joins for child, link in children)
            chosen = any(self._homes[child] != link and child.joins for child, link in children)
            count = 200 if chosen or not children else 40 if heads else 60
            few = entity.sample and 0 < entity.sample.count <= 30 and not heads
            self._plain(
                entity, min(20 if few else count, self._most, max(_CELLS // len(entity.table.columns), 40))
            )

    def _members(self, entity: Entity, home: SourceForeignKey) -> None:
        """Every parent has some, because one of them must head it."""
        if isinstance(self.rows.get(home.parent), int):
            self._plain(self._outline.entities[home.parent], min(self._counts[home.parent], 12))
        high = int(min(6, max(self._capacity(entity) // self._counts[home.parent], 1)))
        self.per[entity.name] = home
        self.rows[entity.name] = {"per": home.columns[0], "range": [min(2, high), high]}
        self._counts[entity.name] = self._counts[home.parent] * (min(2, high) + high) / 2

    def _own(self, entity: Entity) -> set[str]:
        """The table itself, if the only cycle that it is in is a reference to itself."""
        others = [link for link in entity.links if link.parent != entity.name]
        return {entity.name} if all(link in self._outline.upward(entity) for link in others) else set()

    def _fan_out(self, entity: Entity, home: SourceForeignKey) -> float:
        outline, parent = self._outline, self._outline.entities[home.parent]
        heads = any(self._homes[child] == link for child, link in outline.children(entity))
        # A user's own lists go on for more than a page, or few requests about them would be large enough.
        mean = 14.0 if heads and parent is not outline.actor else 25.0
        if entity.sample and parent.sample and entity.sample.count and parent.sample.count:
            mean = min(max(entity.sample.count / parent.sample.count, 10 if heads else 16), 36)
        room = self._most / (8 if heads and not self._homes[parent] else 1)
        return max(min(mean, room / self._counts[home.parent]), 1)

    def _capacity(self, entity: Entity, fixed: tuple[str, ...] = ()) -> float:
        """How many rows the unique groups leave room for, among those that agree in `fixed`."""
        least = math.inf
        for group in entity.groups:
            room, free = 1.0, set(group) - set(fixed)
            for link in sorted(entity.links, key=lambda link: -len(link.columns)):
                if free & set(link.columns):
                    waits = link.parent == entity.name or link not in self._outline.upward(entity)
                    loose = waits and not entity.required(link)
                    room *= math.inf if loose else self._counts.get(link.parent, math.inf)
                    free -= set(link.columns)
            for found in self._agreements.of(entity):
                if found.column in group and found.given and found.given[0].column in (*group, *fixed):
                    room /= self._counts.get(found.route[-1].parent.name, 1)
            for column in map(entity.table.column, sorted(free)):
                most = entity.limits.highs.get(column.name, (declared_range(column) or (0, math.inf))[1])
                span = most - entity.limits.lows.get(column.name, 1)
                wide = {"boolean": 2, "date": 600, "time": 500}.get(column.type, max(span + 1, 1))
                room *= len(column.values) or (20**column.max_length if column.max_length in (1, 2) else wide)
            if set(group) - set(fixed) or fixed:
                # With several columns, the last free combinations take too many draws to find.
                least = min(least, room if len(group) == 1 and room < 60 else max(room * 0.6, 1))
        return least

    def _plain(self, entity: Entity, count: float) -> None:
        self.rows[entity.name] = self._counts[entity.name] = max(int(min(count, self._capacity(entity))), 1)

    def _per(self, entity: Entity, home: SourceForeignKey, low: int, high: int) -> None:
        parents = self._counts[home.parent]
        apart = [group for group in entity.groups if not set(group) & set(home.columns)]
        wider = any(set(home.columns) & set(link.columns) for link in entity.links if link != home)
        high = max(int(min(high, self._capacity(entity, home.columns))), 1)
        if (apart and parents * high > self._capacity(entity)) or (wider and high > 1):
            self._plain(entity, min(parents * high / 2, self._most))
            return
        low = min(low, (high + 1) // 2)
        self.per[entity.name] = home
        self.rows[entity.name] = {"per": home.columns[-1], "range": [low, high]}
        self._counts[entity.name] = max(parents * (low + high) / 2, 1)
