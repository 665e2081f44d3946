"""Tables as a reader gathers them, and the step that makes their names and keys agree."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ebench.domain.tables import OnDelete
from ebench.importing.sources.expressions import conditions, with_default
from ebench.importing.sources.source import Source, SourceColumn, SourceForeignKey, SourceTable

Place = tuple[str, str]
"""A schema, which may be empty, and a table."""
ON_DELETE: dict[str, OnDelete] = {"CASCADE": "cascade", "SET NULL": "set_null"}


@dataclass
class Gathered:
    columns: dict[str, SourceColumn] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)
    key: tuple[str, ...] = ()
    unique: list[tuple[str, ...]] = field(default_factory=list)
    links: list[tuple[str, SourceForeignKey]] = field(default_factory=list)
    """Each with its parent's schema."""
    checks: list[str] = field(default_factory=list)


@dataclass
class Outline:
    dialect: str
    tables: dict[Place, Gathered] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)

    def find(self, place: Place, near: str = "") -> Place | None:
        same = [known for known in self.tables if known[1].casefold() == place[1].casefold()]
        if place[0]:
            same = [known for known in same if known[0].casefold() in (place[0].casefold(), "")]
        ranks = {known: (known[1] != place[1], known[0] != (place[0] or near)) for known in same}
        return min(same, key=ranks.__getitem__, default=None)

    def names(self) -> dict[Place, str]:
        """A schema's name is kept only where two tables would otherwise share one."""
        uses = Counter(name.casefold() for _, name in self.tables)
        given: dict[Place, str] = {}
        for schema, table in self.tables:
            name = (
                f"{schema}_{table}" if uses[table.casefold()] > 1 and schema not in ("", "public") else table
            )
            while name.casefold() in map(str.casefold, given.values()):
                name += "_"
            given[schema, table] = name
        return given

    def source(self) -> Source:
        for place in [place for place, table in self.tables.items() if not table.columns]:
            self.skipped.append(f"table {place[1]}: it has no columns")
            del self.tables[place]
        names = self.names()
        tables = {place: self._table(names[place], table) for place, table in self.tables.items()}
        for place, gathered in self.tables.items():
            links = [self._link(tables, place, *link) for link in gathered.links]
            distinct = {(link.columns, link.parent): link for link in links if link}
            tables[place] = replace(tables[place], foreign_keys=tuple(distinct.values()))
        return Source(tuple(tables.values()), tuple(dict.fromkeys(self.skipped)))

    def _table(self, name: str, table: Gathered) -> SourceTable:
        columns, checks = dict(table.columns), []
        key = resolved(table.key, columns)
        for column in key:
            columns[column] = replace(columns[column], nullable=False)
        if self.dialect == "sqlite" and len(key) == 1 and columns[key[0]].declared == "integer":
            columns[key[0]] = replace(columns[key[0]], autoincrement=True)
        for column, sql in table.defaults.items():
            try:
                if columns[column].type == "boolean":  # as Rails writes them for SQLite
                    sql = {"'t'": "1", "'f'": "0"}.get(sql, sql)
                columns[column] = with_default(columns[column], sql, self.dialect)
            except ValueError:
                self.skipped.append(f"default of {name}.{column}: {sql}")
        for sql in table.checks:
            try:
                found = conditions(sql, self.dialect, list(columns.values()))
            except ValueError as error:
                self.skipped.append(f"check on {name}, as {error}: {' '.join(sql.split())}")
                continue
            if isinstance(found, str):
                checks.append(found)
            else:
                earlier = columns[found[0]].values
                values = tuple(value for value in found[1] if not earlier or value in earlier)
                columns[found[0]] = replace(columns[found[0]], values=values)
        groups: dict[frozenset[str], tuple[str, ...]] = {}
        for written in table.unique:
            if not (group := resolved(written, columns)):
                self.skipped.append(f"unique rule on {name} ({', '.join(written)}): not plain columns")
            elif set(group) != set(key):
                groups.setdefault(frozenset(group), group)
        if table.key and not key:
            self.skipped.append(f"primary key of {name} ({', '.join(table.key)}): no such columns")
        return SourceTable(
            name, tuple(columns.values()), key, tuple(groups.values()), (), tuple(dict.fromkeys(checks))
        )

    def _link(
        self, tables: dict[Place, SourceTable], place: Place, schema: str, link: SourceForeignKey
    ) -> SourceForeignKey | None:
        cause = "there is no such table"
        if found := self.find((schema, link.parent), place[0]):
            parent = tables[found]
            columns = resolved(link.columns, self.tables[place].columns)
            to = resolved(link.to, self.tables[found].columns) if link.to else parent.primary_key
            cause = "it does not point at a key"
            if (
                columns
                and len(columns) == len(to)
                and set(to) in map(set, (parent.primary_key, *parent.unique))
            ):
                emptiable = all(tables[place].column(column).nullable for column in columns)
                rule = "refuse" if link.on_delete == "set_null" and not emptiable else link.on_delete
                return SourceForeignKey(columns, parent.name, to, rule)
        name = f"{tables[place].name}.{'+'.join(link.columns)}"
        self.skipped.append(f"foreign key {name} -> {link.parent}: {cause}")
        return None


def resolved(names: Iterable[str], columns: Iterable[str]) -> tuple[str, ...]:
    """The columns' own spellings, or nothing if one of the names is not a column."""
    known = {column.casefold(): column for column in columns}
    found = tuple(dict.fromkeys(known.get(name.casefold(), "") for name in names))
    return found if all(found) else ()
