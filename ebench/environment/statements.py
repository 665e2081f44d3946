"""The SQL that a tool's declaration stands for. Values are never part of it: they are bound."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ebench.domain import Domain, Row
from ebench.domain.names import identifiers, quoted, role, words
from ebench.domain.tools import Guard, Tool
from ebench.domain.values import ColumnType
from ebench.environment.arguments import Argument, selecting_columns
from ebench.environment.database import fold

_LIKE_LENGTH = 100  # SQLite limits a pattern
# A query for the place of the first cause that holds, and the causes.
Obstacles = tuple[str, Sequence[Argument | Guard]]


@dataclass(frozen=True)
class Field:
    """One field of a tool's result."""

    name: str
    sql: str
    type: ColumnType | None = None
    path: str | None = None
    """The column or path that it shows; None if it is computed."""


def path_sql(domain: Domain, table: str, path: str) -> str:
    """The expression for a path such as `artist_id.name` on the row `x`."""
    (_, first), *steps = domain.follow(table, path)
    sql = f"x.{quoted(first)}"
    for depth, (parent, column) in enumerate(steps):
        key, alias = quoted(domain.tables[parent].primary_key[0]), f"p{depth}"
        sql = f"(SELECT {alias}.{quoted(column)} FROM {quoted(parent)} {alias} WHERE {alias}.{key} = {sql})"
    return sql


def fields_of(domain: Domain, tool: Tool) -> tuple[Field, ...]:
    if tool.table is None:
        return ()
    table = domain.tables[tool.table]
    found: dict[str, Field] = {}
    for path in tool.show or table.columns:
        steps = domain.follow(tool.table, path)
        name = field_name(domain, tool.table, path)
        while name in found:
            name = f"{table.fields[steps[0][1]]}_{name}"
        found[name] = Field(name, path_sql(domain, tool.table, path), domain.type_of(*steps[-1]), path)
    found |= {name: Field(name, f"({sql}\n)") for name, sql in tool.computed.items()}
    return tuple(found.values())


def field_name(domain: Domain, table: str, path: str) -> str:
    """`artist_id.name` is `artist_name`, and `song_id.artist_id` is `artist_id`."""
    fields = domain.tables[table].fields
    if path in fields:
        return fields[path]
    steps = domain.follow(table, path)
    owner, column = role(steps[-2][1]), words(steps[-1][1])
    name = column if column.startswith(owner) or role(column) != column else f"{owner} {column}"
    name = identifiers([name])[name]
    return f"{fields[steps[0][1]]}_{name}" if name in fields.values() else name


def _ownership_sql(domain: Domain, tool: Tool, table: str) -> list[str]:
    return [f"{path_sql(domain, table, tool.mine)} = :me"] if tool.mine else []


def source_sql(domain: Domain, tool: Tool) -> str:
    """`FROM ... WHERE ...` for the rows that a call selects."""
    if tool.table is None:
        return f"FROM ({(tool.query or '').strip().rstrip(';')}\n) x"
    table = domain.tables[tool.table]
    conditions = [
        f"x.{quoted(column)} = :{table.fields[column]}" for column in selecting_columns(domain, tool)
    ]
    conditions += [
        f"(:{table.fields[column]} IS NULL OR x.{quoted(column)} = :{table.fields[column]})"
        for column in tool.filters
    ]
    conditions += _ownership_sql(domain, tool, tool.table)
    if tool.where:
        conditions.append(f"({tool.where}\n)")
    if tool.kind == "search":
        looks = (_holds_query(f"x.{quoted(column)}") for column in tool.match or (table.label or "",))
        conditions.append(f"({' OR '.join(looks)})")
    return f"FROM {quoted(tool.table)} x WHERE {' AND '.join(conditions) or 1}"


def _holds_query(cell: str) -> str:
    """SQLite's own lower() is far quicker than `fold`, but knows ASCII only. LIKE is quicker still."""
    return (
        f"CASE WHEN NOT :_ascii AND length({cell}) < length(CAST({cell} AS BLOB)) THEN instr(fold({cell}), :query) "
        f"WHEN {cell} LIKE :_like THEN instr(lower({cell}), :query) END"
    )


def search_values(typed: str) -> Row:
    """What a search binds. A wildcard in the query only lets LIKE pass on more rows."""
    query = fold(typed).strip()
    return {"query": query, "_ascii": typed.isascii(), "_like": f"%{query[:_LIKE_LENGTH]}%"}


def _order_sql(domain: Domain, tool: Tool, names: list[str], twin: bool) -> str:
    """A total order: the declared sort, then the key. On the twin, every tie falls the other way."""
    table = domain.tables[tool.table] if tool.table else None
    terms = []
    for entry in tool.sort:
        name = entry.removeprefix("-")
        known = tool.table and name not in names and ("." in name or (table and name in table.columns))
        term = path_sql(domain, tool.table, name) if tool.table and known else quoted(name)
        terms.append(term + " DESC" * entry.startswith("-"))
    if tool.table and table:
        for column in table.primary_key:
            natural = not domain.keyed_table(tool.table, column)
            terms.append(f"x.{quoted(column)}" + " DESC" * (twin and natural))
    else:
        terms += map(quoted, names)
    return f"ORDER BY {', '.join(terms)}"


class ToolSql:
    """One tool's statements. Those on one row take its key as :_key0, :_key1 and so on."""

    def __init__(self, domain: Domain, tool: Tool, arguments: Sequence[Argument], twin: bool) -> None:
        self._domain, self._tool, self._arguments, self._twin = domain, tool, arguments, twin
        self._table = tool.table or ""
        self.fields = fields_of(domain, tool)
        self.columns = ", ".join(f"{field.sql} AS {quoted(field.name)}" for field in self.fields) or "*"
        self.source = source_sql(domain, tool)

    def page(self, names: list[str]) -> str:
        """`names` are those of the result's columns."""
        order = _order_sql(self._domain, self._tool, names, self._twin)
        return f"SELECT {self.columns} {self.source} {order} LIMIT :_limit OFFSET :_offset"

    @cached_property
    def ordered(self) -> str:
        return f"{self.source} {_order_sql(self._domain, self._tool, [], self._twin)}"

    @cached_property
    def by_key(self) -> str:
        key = self._domain.tables[self._table].primary_key
        return " AND ".join(f"x.{quoted(column)} = :_key{place}" for place, column in enumerate(key))

    @cached_property
    def on_row(self) -> str:
        return f"FROM {quoted(self._table)} x WHERE {self.by_key}"

    @cached_property
    def row(self) -> str:
        return f"SELECT {self.columns} {self.on_row}"

    @cached_property
    def owned(self) -> str:
        [owned] = _ownership_sql(self._domain, self._tool, self._table)
        return f"SELECT 1 {self.on_row} AND {owned}"

    @cached_property
    def set_values(self) -> str:
        return "SELECT " + ", ".join(f"({expression}\n)" for expression in self._tool.set.values())

    @cached_property
    def obstacles(self) -> Obstacles:
        """What refuses a call before any row is selected."""
        referring = [argument for argument in self._arguments if argument.references]
        guards = () if self._table and self._tool.kind in ("update", "delete") else self._tool.guards
        tests = [*map(self._dangling, referring), *(guard.when for guard in guards)]
        return _first_sql(tests), [*referring, *guards]

    @cached_property
    def row_obstacles(self) -> Obstacles:
        return f"{_first_sql([guard.when for guard in self._tool.guards])} {self.on_row}", self._tool.guards

    def _dangling(self, argument: Argument) -> str:
        """Holds if the argument has a value that is no key of its table."""
        table, value = argument.references or "", f":{argument.name}"
        [key] = self._domain.tables[table].primary_key
        return (
            f"{value} NOT NULL AND NOT EXISTS (SELECT 1 FROM {quoted(table)} WHERE {quoted(key)} = {value})"
        )


def _first_sql(conditions: Sequence[str]) -> str:
    """Gives the place of the first condition that holds, or NULL. The later ones are not tested."""
    arms = (f"WHEN ({condition}\n) THEN {place}" for place, condition in enumerate(conditions))
    return f"SELECT CASE {' '.join(arms)} END"
