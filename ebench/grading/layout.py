"""How each column of a domain is graded."""

from dataclasses import dataclass
from functools import lru_cache

from ebench.domain import Cell, Domain, Row
from ebench.domain.caching import once_per_domain
from ebench.domain.spec import Reference
from ebench.domain.values import ColumnType, comparable, stored

Key = tuple[object, ...]
"""One generated key: the table and column where it was born, then the values that identify it."""


@lru_cache(maxsize=2**14, typed=True)
def _normal(kind: ColumnType, exact: bool, value: Cell) -> Cell:
    try:
        value = stored(kind, value) if exact else comparable(kind, value)
    except ValueError:
        return value
    return int(value) if isinstance(value, float) and value.is_integer() else value  # one repr for 0, -0.0


@dataclass(frozen=True)
class Holder:
    """A column that holds generated keys."""

    origin: tuple[str, str]
    scope: tuple[str, ...] = ()
    """The columns within which the value is unique, as a line's number is within its order."""


@dataclass(frozen=True)
class Layout:
    """One table's columns, by their part in grading."""

    columns: dict[str, tuple[ColumnType, bool]]
    """Each column's type, and whether it identifies a row and so compares exactly."""
    key: tuple[str, ...]
    generated: frozenset[str]
    holders: dict[str, Holder]
    sides: dict[str, str]
    """The symmetric columns, mapped both ways. The first two name the sides."""
    bookkeeping: frozenset[str]
    void: dict[str, frozenset[Cell]]
    """The values that together make a row void, as `cells` spells them."""
    references: tuple[Reference, ...]

    def cells(self, row: Row) -> Row:
        """The row in a form where equal means the same."""
        return {
            name: None if name in self.bookkeeping else _normal(kind, exact, row.get(name))
            for name, (kind, exact) in self.columns.items()
        }

    def differ(self, one: Row, other: Row) -> bool:
        """Whether their `cells` do."""
        for name, (kind, exact) in self.columns.items():
            a, b = one.get(name), other.get(name)
            graded = (a != b or type(a) is not type(b)) and name not in self.bookkeeping
            if graded and _normal(kind, exact, a) != _normal(kind, exact, b):
                return True
        return False

    def is_void(self, row: Row) -> bool:
        return bool(self.void) and all(
            _normal(*self.columns[name], row.get(name)) in values for name, values in self.void.items()
        )

    def identity(self, row: Row) -> tuple[Cell, ...]:
        return tuple([_normal(self.columns[name][0], True, row.get(name)) for name in self.key])

    def keys(self, row: Row) -> dict[str, Key]:
        """The generated keys in a row, its own and those that it refers to."""
        return {
            name: (holder.origin, row[name], *map(row.get, holder.scope))
            for name, holder in self.holders.items()
            if row.get(name) is not None
        }

    def own_keys(self, row: Row) -> list[Key]:
        return [
            (holder.origin, row[name], *map(row.get, holder.scope))
            for name, holder in self.holders.items()
            if name in self.generated and row.get(name) is not None
        ]

    def swapped(self, row: Row) -> Row:
        return {name: row.get(self.sides.get(name, name)) for name in self.columns}


@once_per_domain
def layouts(domain: Domain) -> dict[str, Layout]:
    holders = _holders(domain)
    return {name: _layout(domain, name, holders[name]) for name in domain.tables}


def _generated(domain: Domain, table: str) -> frozenset[str]:
    return frozenset(
        name
        for name, column in domain.tables[table].columns.items()
        if column.generated and domain.origins[table, name] == (table, name)
    )


def _holders(domain: Domain) -> dict[str, dict[str, Holder]]:
    found: dict[str, dict[str, Holder]] = {name: {} for name in domain.tables}
    for name, table in domain.tables.items():
        targets = sorted((link.to for link in domain.references if link.parent == name), key=len)
        for column in sorted(_generated(domain, name)):
            groups = [(column,)] if column == table.surrogate else [to for to in targets if column in to]
            if groups:
                found[name][column] = Holder((name, column), tuple(c for c in groups[0] if c != column))
    spreading = True
    while spreading:
        spreading = False
        for link in domain.references:
            here = dict(zip(link.to, link.columns, strict=True))
            for to, column in here.items():
                holder = found[link.parent].get(to)
                if holder and column not in found[link.table] and set(holder.scope) <= set(here):
                    found[link.table][column] = Holder(holder.origin, tuple(here[c] for c in holder.scope))
                    spreading = True
    return found


def _layout(domain: Domain, name: str, holders: dict[str, Holder]) -> Layout:
    table = domain.tables[name]
    exact = set(table.primary_key)
    for link in domain.references:
        exact.update(link.columns if link.table == name else (), link.to if link.parent == name else ())
    columns = {column: (domain.type_of(name, column), column in exact) for column in table.columns}
    return Layout(
        columns=columns,
        key=table.primary_key,
        generated=_generated(domain, name),
        holders=holders,
        sides={a: b for pair in table.symmetric.items() for a, b in (pair, pair[::-1])},
        bookkeeping=frozenset(column for column, spec in table.columns.items() if spec.bookkeeping),
        void={c: frozenset(_normal(*columns[c], v) for v in values) for c, values in table.void.items()},
        references=tuple(link for link in domain.references if link.table == name),
    )
