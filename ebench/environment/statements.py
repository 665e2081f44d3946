"""The SQL that a tool's declaration stands for. Values are never part of it: they are bound."""

from collections.abc import Sequence
from dataclasses import dataclass

from ebench.domain import Domain, Row
from ebench.domain.names import identifiers, quoted, role, words
from ebench.domain.tools import Tool
from ebench.domain.values import ColumnType
from ebench.environment.arguments import selecting_columns
from ebench.environment.database import fold

_LIKE_LENGTH = 100  # SQLite limits a pattern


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


def columns_sql(fields: tuple[Field, ...]) -> str:
    return ", ".join(f"{field.sql} AS {quoted(field.name)}" for field in fields)


def ownership_sql(domain: Domain, tool: Tool, table: str) -> list[str]:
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
    conditions += ownership_sql(domain, tool, tool.table)
    if tool.where:
        conditions.append(f"({tool.where}\n)")
    if tool.kind == "search":
        looks = (_holds_query(f"x.{quoted(column)}") for column in tool.match or (table.label or "",))
        conditions.append(f"({' OR '.join(looks)})")
    return f"FROM {quoted(tool.table)} x WHERE {' AND '.join(conditions) or 1}"


def _holds_query(cell: str) -> str:
    """SQLite's own lower() is far quicker than `fold`, but knows ASCII only. LIKE is quicker still."""
    return (
        f"CASE WHEN :_ascii OR length({cell}) = length(CAST({cell} AS BLOB)) "
        f"THEN {cell} LIKE :_like AND instr(lower({cell}), :query) "
        f"ELSE instr(fold({cell}), :query) END"
    )


def search_values(typed: str) -> Row:
    """What a search binds. A wildcard in the query only lets LIKE pass on more rows."""
    query = fold(typed).strip()
    return {"query": query, "_ascii": typed.isascii(), "_like": f"%{query[:_LIKE_LENGTH]}%"}


def order_sql(domain: Domain, tool: Tool, names: list[str], twin: bool) -> str:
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


def first_sql(conditions: Sequence[str]) -> str:
    """Gives the place of the first condition that holds, or NULL. The later ones are not tested."""
    arms = (f"WHEN ({condition}\n) THEN {place}" for place, condition in enumerate(conditions))
    return f"SELECT CASE {' '.join(arms)} END"


def dangling_sql(domain: Domain, parameter: str, table: str) -> str:
    """Holds if the parameter has a value that is no key of the table."""
    [key] = domain.tables[table].primary_key
    return f":{parameter} NOT NULL AND NOT EXISTS (SELECT 1 FROM {quoted(table)} WHERE {quoted(key)} = :{parameter})"


def key_sql(domain: Domain, table: str) -> str:
    """Matches the row `x` whose key is bound as :_key0, :_key1 and so on."""
    key = domain.tables[table].primary_key
    return " AND ".join(f"x.{quoted(column)} = :_key{place}" for place, column in enumerate(key))
