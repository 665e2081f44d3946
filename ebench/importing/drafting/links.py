"""Names for references that have none, as the columns "A" and "B" of Prisma's link tables."""

import re
from dataclasses import replace

from ebench.domain import Row
from ebench.domain.names import identifiers
from ebench.importing.drafting.nouns import nouns
from ebench.importing.sources.source import Source, SourceTable, TableSample

_NAMELESS = r"[a-z]|[ab]_?id|(id|fk|ref|col)_?\d"


def link_names(source: Source) -> dict[str, dict[str, str]]:
    """By table, the new name of each such column."""
    called = nouns(source.tables)
    referred = {(k.parent, column) for t in source.tables for k in t.foreign_keys for column in k.to}
    found: dict[str, dict[str, str]] = {}
    for table in source.tables:
        taken = {column.name.lower() for column in table.columns}
        parents = {k.columns[0]: k.parent for k in table.foreign_keys if len(k.columns) == 1}
        for old in (column.name for column in table.columns if column.name in parents):
            checked = any(re.search(rf"\b{re.escape(old)}\b", check, re.I) for check in table.checks)
            if checked or (table.name, old) in referred or not re.fullmatch(_NAMELESS, old, re.I):
                continue
            [name] = identifiers([f"{called[parents[old]]} id"]).values()
            while name in taken:
                name = f"other_{name}"
            taken.add(name)
            found.setdefault(table.name, {})[old] = name
    return found


def with_named_links(source: Source) -> Source:
    names, sample = link_names(source), source.sample

    def sampled(table: str) -> TableSample:
        assert sample
        found = sample(table)
        return replace(found, rows=_rows(found.rows, names[table])) if table in names else found

    tables = tuple(_renamed(t, names[t.name]) if t.name in names else t for t in source.tables)
    return replace(source, tables=tables, sample=sampled if sample else None)


def _rows(rows: tuple[Row, ...], names: dict[str, str]) -> tuple[Row, ...]:
    return tuple({names.get(column, column): cell for column, cell in row.items()} for row in rows)


def _renamed(table: SourceTable, names: dict[str, str]) -> SourceTable:
    def new(columns: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(names.get(column, column) for column in columns)

    return replace(
        table,
        columns=tuple(replace(c, name=names.get(c.name, c.name)) for c in table.columns),
        primary_key=new(table.primary_key),
        unique=tuple(map(new, table.unique)),
        foreign_keys=tuple(replace(link, columns=new(link.columns)) for link in table.foreign_keys),
        inserted=_rows(table.inserted, names),
    )
