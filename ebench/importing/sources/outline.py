"""Tables as a reader gathers them, and the step that makes their names and keys agree."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from ebench.domain.tables import OnDelete
from ebench.domain.values import Row
from ebench.errors import InputError, suggest
from ebench.importing.sources.expressions import conditions, with_default
from ebench.importing.sources.source import Source, SourceColumn, SourceForeignKey, SourceTable

Place = tuple[str, str]
"""A schema, which may be empty, and a table."""
ON_DELETE: dict[str, OnDelete] = {"CASCADE": "cascade", "SET NULL": "set_null"}
_JSON_CHECK = re.compile(r"^json_valid\(`([^`]+)`\)$", re.I)  # how MariaDB marks a JSON column


@dataclass
class Gathered:
    columns: dict[str, SourceColumn] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)
    key: tuple[str, ...] = ()
    unique: list[tuple[str, ...]] = field(default_factory=list)
    links: list[tuple[str, SourceForeignKey]] = field(default_factory=list)
    """Each with its parent's schema."""
    checks: list[str] = field(default_factory=list)
    inserted: list[Row] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    line: int = 0
    """Where a file defines it. Zero in a database."""
    lines: dict[Hashable, int] = field(default_factory=dict)
    """Where its keys, checks and defaults are."""

    def skip(self, line: int, what: str) -> None:
        self.skipped.append(at_line(self.line and (line or self.line), what))

    def drop(self, rule: Hashable, what: str) -> None:
        self.skip(self.lines.get(rule, 0), what)


@dataclass
class Outline:
    dialect: str
    tables: dict[Place, Gathered] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    lines: bool = False
    """Whether it comes from a file that has lines to point at."""

    def find(self, place: Place, near: str = "") -> Place | None:
        same = [known for known in self.tables if known[1].casefold() == place[1].casefold()]
        if place[0]:
            # Only PostgreSQL says which schema a bare name is in.
            bare = "public" if self.dialect == "postgres" else place[0]
            same = [known for known in same if (known[0] or bare).casefold() == place[0].casefold()]
        ranks = {
            known: (known[1] != place[1], (known[0] or "public") != (place[0] or near or "public"))
            for known in same
        }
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

    def source(self, only: Sequence[str] = ()) -> Source:
        """`only` names the tables to keep, if not all."""
        for place in [place for place, table in self.tables.items() if not table.columns]:
            empty = self.tables.pop(place)
            self.skipped += [*empty.skipped, at_line(empty.line, f"table {place[1]}: it has no columns")]
        names = self.names()
        picked = {self._picked(name, names) for name in only} if names else set()
        kept = {place: table for place, table in self.tables.items() if place in picked or not only}
        tables = {place: self._table(names[place], table) for place, table in kept.items()}
        for place, gathered in kept.items():
            links = [self._link(tables, place, *link) for link in gathered.links]
            distinct = {(link.columns, link.parent): link for link in links if link}
            tables[place] = replace(tables[place], foreign_keys=tuple(distinct.values()))
        skipped = dict.fromkeys([*self.skipped, *(line for table in kept.values() for line in table.skipped)])
        return Source(tuple(tables.values()), tuple(sorted(skipped, key=_line)))

    def _picked(self, written: str, names: dict[Place, str]) -> Place:
        schema, _, table = written.rpartition(".")
        given = (place for place, name in names.items() if name.casefold() == written.casefold())
        if found := next(given, None) or self.find((schema, table)):
            return found
        raise InputError(
            f'--tables: "{written}" is not a table of the source.\n{suggest(written, names.values())}'
        )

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
                table.drop(("default", column), f"default of {name}.{column}: {sql}")
        unsigned = (c for c in columns.values() if c.declared.endswith(("unsigned", "zerofill")))
        quote = "`" if self.dialect == "mysql" else '"'
        signs = [
            f"{quote}{c.name.replace(quote, quote * 2)}{quote} >= 0" for c in unsigned if not c.autoincrement
        ]
        for sql in (*signs, *table.checks):
            if held := resolved(_JSON_CHECK.findall(sql), columns):
                columns[held[0]] = replace(columns[held[0]], type="json")
                continue
            try:
                found = conditions(sql, self.dialect, list(columns.values()))
            except ValueError as error:
                table.drop(sql, f"check on {name}, as {error}: {' '.join(sql.split())}")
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
                table.drop(written, f"unique rule on {name} ({', '.join(written)}): not plain columns")
            elif set(group) != set(key):
                groups.setdefault(frozenset(group), group)
        if table.key and not key:
            table.drop(table.key, f"primary key of {name} ({', '.join(table.key)}): no such columns")
        rows = tuple({c: cell for c, cell in row.items() if c in columns} for row in table.inserted)
        return SourceTable(
            name, tuple(columns.values()), key, tuple(groups.values()), (), tuple(dict.fromkeys(checks)), rows
        )

    def _link(
        self, tables: dict[Place, SourceTable], place: Place, schema: str, link: SourceForeignKey
    ) -> SourceForeignKey | None:
        found = self.find((schema, link.parent), place[0])
        cause = (
            "--tables leaves it out, so the reference is a plain value" if found else "there is no such table"
        )
        if found and found in tables:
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
        target = f"{schema}.{link.parent}" if schema and not found else link.parent
        self.tables[place].drop(link, f"foreign key {name} -> {target}: {cause}")
        return None


def at_line(line: int, what: str) -> str:
    return f"line {line}: {what}" if line else what


def _line(skipped: str) -> int:
    return int(skipped[5:].partition(":")[0]) if skipped.startswith("line ") else 0


def resolved(names: Iterable[str], columns: Iterable[str]) -> tuple[str, ...]:
    """The columns' own spellings, or nothing if one of the names is not a column."""
    known = {column.casefold(): column for column in columns}
    found = tuple(dict.fromkeys(known.get(name.casefold(), "") for name in names))
    return found if all(found) else ()
