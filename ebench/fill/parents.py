"""Picking the row that a reference points at."""

from bisect import bisect
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from random import Random

from ebench.domain import Cell, Reference, Row
from ebench.domain.names import quoted
from ebench.domain.sql import parameters
from ebench.fill.database import Unfit
from ebench.fill.order import link_fill, nullable_columns
from ebench.fill.scope import Scope

PREFERRED_SHARE = 0.8
_PICKY_TRIES = 20  # after this many redraws of one row, skew and preference give way
_KEPT_POOLS = 2_000
_SMALL_POOL = 500

Pool = tuple[Sequence[int], list[float]]


class Parents:
    """The candidates for one reference. Make it any time, and use it once the parent table is filled."""

    def __init__(self, scope: Scope, link: Reference) -> None:
        self.scope = scope
        self.link = link
        self.fill = link_fill(scope.domain, link)
        self.nullable = nullable_columns(scope.domain, link)
        self._from = f"FROM {quoted(link.parent)} AS x WHERE"
        self._values: dict[str, Callable[[Row], Row]] = {}
        self._pools: dict[tuple[Cell, ...], Pool] = {}
        self._where = [f"({self.fill.where}\n)"] if self.fill.where else []
        for key, condition in (("where", self.fill.where), ("prefer", self.fill.prefer)):
            if condition:
                scope.bind(key, f"SELECT 1 {self._from} ({condition}\n)")
        table = scope.domain.tables[link.table]
        self._same = {
            column: f"x.{quoted(link.to[link.columns.index(column)])} = :{table.fields[column]}"
            for column in link.columns
        }
        others = [k for k in scope.domain.references_from(link.table) if k != link]
        self._single = not any(set(link.columns) & set(other.columns) for other in others)
        self._one_to_one = any(set(g) <= set(link.columns) for g in (table.primary_key, *table.unique_sets))

    @cached_property
    def keys(self) -> dict[int, tuple[Cell, ...]]:
        """What a child would hold, for each parent's rowid."""
        columns = ", ".join(map(quoted, self.link.to))
        query = f"SELECT _rowid_, {columns} FROM {quoted(self.link.parent)} ORDER BY _rowid_"
        return {row[0]: row[1:] for row in self.scope.database.connection.execute(query) if None not in row}

    @cached_property
    def _weights(self) -> dict[int, float]:
        # Seeded by the parent alone, so that the same rows are popular in every table that refers to them.
        ranked = list(self.keys)
        Random(repr((self.scope.database.seed, self.link.parent))).shuffle(ranked)
        return {rowid: rank**-self.fill.skew for rank, rowid in enumerate(ranked, 3)}

    @cached_property
    def _everyone(self) -> Pool:
        return self._pool(list(self.keys))

    @cached_property
    def _unused(self) -> list[int]:
        return self.scope.random.sample(list(self.keys), len(self.keys))

    def eligible(self) -> list[Row]:
        """This reference's columns, for each parent that meets `where`."""
        query = f"SELECT x._rowid_ {self._from} {' '.join(self._where) or 1} ORDER BY 1"
        found = [self.keys.get(rowid) for (rowid,) in self.scope.database.run(self.scope.at, query)]
        return [dict(zip(self.link.columns, key, strict=True)) for key in found if key]

    def pick(self, row: Row, tries: int, before: int | None = None) -> None:
        """Sets those of the reference's columns that `row` lacks. `before` limits the parent's rowid."""
        random, link = self.scope.random, self.link
        held = [column for column in link.columns if column in row]
        if len(held) == len(link.columns) and self._single:
            return  # given by `rows`, and no other reference can have set it
        if held and any(row[column] is None for column in held):
            held = []  # a reference with a null in it binds nothing
        chosen = None
        if not (self.fill.nulls and random.random() < self.fill.nulls):
            conditions, picky = [*self._where, *map(self._same.__getitem__, held)], tries < _PICKY_TRIES
            if self.fill.prefer and picky and random.random() < PREFERRED_SHARE:
                chosen = self._meeting([*conditions, f"({self.fill.prefer}\n)"], row, picky, before)
            chosen = chosen or self._meeting(conditions, row, picky, before)
        if chosen:
            for column, value in zip(link.columns, self.keys[chosen], strict=True):
                row.setdefault(column, value)
        elif open_columns := [column for column in self.nullable if column not in row]:
            row.update(dict.fromkeys(open_columns))
            for column, value in zip(link.columns, next(iter(self.keys.values()), ()), strict=False):
                row.setdefault(column, value)
        else:
            rule = f"the reference {', '.join(link.columns)}, for which {link.parent} has no row that fits"
            raise Unfit(rule, parents_ran_out=True)

    def _meeting(self, conditions: list[str], row: Row, picky: bool, before: int | None) -> int | None:
        if not conditions:
            if self._one_to_one and before is None and self._unused:
                return self._unused.pop()
            return self._draw(self._everyone, picky, before)
        database, condition = self.scope.database, " AND ".join(conditions)
        query = f"SELECT x._rowid_ {self._from} {condition}"
        if condition not in self._values:
            self._values[condition] = self.scope.bind("where", query)
        values = self._values[condition](row)
        if (name := (condition, *values.values())) not in self._pools or not self._stable:
            # Listing the parents is cheap when few fit, and trying some is cheap when many do.
            for probes, limit in ((2, _SMALL_POOL), (200, -1)):
                for _ in range(probes):
                    probe = {**values, "_parent": (rowid := self._draw(self._everyone, picky, before))}
                    if database.run(self.scope.at, f"{query} AND x._rowid_ = :_parent", probe):
                        return rowid
                found = database.run(self.scope.at, f"{query} LIMIT {limit}", values)
                if len(found) < _SMALL_POOL:
                    break
            if len(self._pools) > _KEPT_POOLS:
                self._pools.clear()
            self._pools[name] = self._pool(sorted(rowid for (rowid,) in found if rowid in self.keys))
        return self._draw(self._pools[name], picky, before)

    @cached_property
    def _stable(self) -> bool:
        """Whether the same values always select the same parents, while this table grows."""
        text = f"{self.fill.where} {self.fill.prefer}".lower()
        return "rand(" not in text and self.link.table.lower() not in text

    def _pool(self, rowids: Sequence[int]) -> Pool:
        return rowids, list(accumulate(self._weights[rowid] for rowid in rowids)) if self.fill.skew else []

    def _draw(self, pool: Pool, picky: bool, before: int | None) -> int | None:
        rowids, totals = pool
        size = len(rowids) if before is None else bisect(rowids, before - 1)
        if not size:
            return None
        if totals and picky:
            return rowids[bisect(totals, self.scope.random.random() * totals[size - 1], 0, size - 1)]
        return rowids[self.scope.random.randrange(size)]

    @property
    def sees_row(self) -> bool:
        return bool(set(parameters(self.fill.where or "")) - {"now"})
