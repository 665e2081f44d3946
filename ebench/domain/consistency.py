"""Whether the names in a domain's tables and tools refer to things that exist."""

import keyword
import re
from collections.abc import Iterable, Iterator

from ebench.domain.base import Location, Problem
from ebench.domain.names import RESERVED
from ebench.domain.spec import Domain
from ebench.domain.sql import MAX_COLUMNS, check_fault
from ebench.domain.tables import Column, Table
from ebench.domain.tools import Parameter, Tool
from ebench.domain.values import stored
from ebench.errors import suggest

MAX_TABLES = 500
MAX_ENTRIES = 2_000  # of tools, invariants, parts and tasks, each

_READS = {"table", "by", "mine", "where", "show", "computed"}
_LISTS = _READS | {"filters", "sort", "page_size"}
_KEYS_BY_KIND = {
    "get": _READS,
    "list": _LISTS,
    "search": _LISTS | {"match"},
    "insert": {"table", "mine", "show", "computed", "takes", "set", "effects"},
    "update": _READS | {"takes", "clears", "set", "effects"},
    "delete": _READS | {"effects"},
    "sql": {"query", "effects", "sort", "page_size"},
    "unbound": set(),
}


def unknown(at: Location, names: Iterable[str | None], known: Iterable[str], what: str) -> Iterator[Problem]:
    """A problem for each name that is not among the known ones."""
    known = list(known)
    for name in names:
        if name is not None and name not in known:
            yield Problem(at, f'refers to "{name}", which is not {what}', suggest(name, known))


def is_identifier(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", name)) and not keyword.iskeyword(name)


def size_problems(domain: Domain) -> Iterator[Problem]:
    sizes: list[tuple[Location, int, int]] = [(("tables",), len(domain.tables), MAX_TABLES)]
    sizes += [
        ((key,), len(getattr(domain, key)), MAX_ENTRIES) for key in ("tools", "invariants", "parts", "tasks")
    ]
    sizes += [
        (("tables", n, "columns"), len(table.columns), MAX_COLUMNS) for n, table in domain.tables.items()
    ]
    for at, size, limit in sizes:
        if size > limit:
            yield Problem(at, f"has {size:,} entries, more than the limit of {limit:,}", "Keep fewer.")


def table_problems(domain: Domain) -> Iterator[Problem]:
    yield from unknown(("actor",), [domain.actor], domain.tables, "a table")
    if domain.actor in domain.tables and len(domain.tables[domain.actor].primary_key) > 1:
        yield Problem(("actor",), "needs a table whose key is one column")
    yield from _case_clashes(("tables",), domain.tables)
    for name, table in domain.tables.items():
        at, what = ("tables", name), f"a column of {name}"
        yield from _case_clashes((*at, "columns"), table.columns)
        groups = {
            "key": table.key,
            "label": [table.label],
            "unique": [column for group in table.unique for column in group],
            "symmetric": [*table.symmetric, *table.symmetric.values()],
            "void": list(table.void),
            "foreign_keys": [column for link in table.foreign_keys for column in link.columns],
        }
        for key, columns in groups.items():
            yield from unknown((*at, key), columns, table.columns, what)
        for column, spec in table.columns.items():
            yield from _value_problems(domain, (*at, "columns", column), spec)
            yield from _column_problems((*at, "columns", column), spec, column in table.primary_key)
        yield from _foreign_key_problems(domain, at, table)
        yield from _trace_problems(domain, name)
        for index, check in enumerate(table.checks):
            if fault := check_fault(check):
                yield Problem((*at, "checks", index), fault)


def _case_clashes(at: Location, names: Iterable[str]) -> Iterator[Problem]:
    seen: dict[str, str] = {}
    for name in names:
        if seen.setdefault(name.lower(), name) != name:
            yield Problem((*at, name), f'differs from "{seen[name.lower()]}" only in case', "Rename one.")


def _column_problems(at: Location, column: Column, in_key: bool) -> Iterator[Problem]:
    if column.nullable and in_key:
        yield Problem(at, "is part of the key, so it cannot be nullable")
    if column.on_delete == "set_null" and not column.nullable:
        yield Problem(at, "is set to null on delete", "Add nullable: true.")
    if column.max_length and (column.type != "text" or column.references or column.generated):
        yield Problem((*at, "max_length"), "is only for text that is neither generated nor a reference")
    elif column.max_length and len(str(column.default or "")) > column.max_length:
        yield Problem((*at, "default"), f"is longer than the max_length of {column.max_length}")
    if column.generated and column.references:
        yield Problem(at, "cannot both be generated and refer to another table")
    if column.generated and in_key and column.type not in ("text", "integer"):
        yield Problem(at, "is a generated key, so its type must be text or integer")


def _trace_problems(domain: Domain, name: str) -> Iterator[Problem]:
    """What a domain says leaves no trace must not hide a solver's own choice."""
    table, at = domain.tables[name], ("tables", name)
    chosen = {*table.primary_key, *(column for link in table.foreign_keys for column in link.columns)}
    chosen.update(column for tool in domain.tools.values() if tool.table == name for column in tool.takes)
    for column, spec in table.columns.items():
        if spec.bookkeeping and (column in chosen or spec.references):
            cause = "is a key, a reference or a tool's argument, so it cannot be bookkeeping"
            yield Problem((*at, "columns", column), cause)
        if column not in table.void:
            continue
        try:
            states = [stored(spec.type, value) for value in table.void[column]]
            allowed = [stored(spec.type, value) for value in spec.values] or states
            default = stored(spec.type, spec.default)
        except ValueError as error:
            yield Problem((*at, "void", column), str(error))
            continue
        yield from unknown((*at, "void", column), map(str, states), map(str, allowed), "one of its values")
        if len(table.void) == 1 and default in states:
            yield Problem((*at, "void", column), "holds the column's default, so every new row would be void")


def _value_problems(domain: Domain, at: Location, spec: Column | Parameter) -> Iterator[Problem]:
    yield from unknown(at, [spec.references], domain.tables, "a table")
    if spec.references in domain.tables and len(domain.tables[spec.references].primary_key) > 1:
        yield Problem(at, f"refers to {spec.references}, whose key has several columns", "Use foreign_keys.")
    if spec.references:
        return
    for key in ("default", "min", "max", "values"):
        try:
            for value in spec.values if key == "values" else [getattr(spec, key, None)]:
                stored(spec.type, value)
        except ValueError as error:
            yield Problem((*at, key), str(error))


def _foreign_key_problems(domain: Domain, at: Location, table: Table) -> Iterator[Problem]:
    for index, link in enumerate(table.foreign_keys):
        here = (*at, "foreign_keys", index)
        yield from unknown(here, [link.references], domain.tables, "a table")
        if parent := domain.tables.get(link.references):
            to = link.to or parent.primary_key
            if len(to) != len(link.columns):
                yield Problem(here, f"has {len(link.columns)} columns but refers to {len(to)}")
            elif set(to) not in map(set, (parent.primary_key, *parent.unique_sets)):
                yield Problem(here, f"refers to columns that are not a key of {link.references}")


def tool_problems(domain: Domain) -> Iterator[Problem]:
    for name, tool in domain.tools.items():
        at = ("tools", name)
        if not is_identifier(name) or name in ("exec_code", "finish"):
            yield Problem(at, "cannot be a tool's name", "Use letters, digits and _, such as list_orders.")
        allowed = _KEYS_BY_KIND[tool.kind] | {
            "kind",
            "description",
            "parameters",
            "guards",
            "only_for",
            "product",
            "face",
        }
        for key in sorted(tool.model_fields_set - allowed):
            yield Problem((*at, key), f"has no meaning for a tool of kind {tool.kind}", "Remove it.")
        yield from unknown((*at, "product"), [tool.product], domain.products, "the product of any table")
        for argument, spec in tool.parameters.items():
            yield from _value_problems(domain, (*at, "parameters", argument), spec)
            if not is_identifier(argument) or argument in RESERVED - {"query"}:
                yield Problem((*at, "parameters", argument), "cannot be an argument's name", "Rename it.")
        if tool.kind == "unbound":
            continue
        if tool.kind == "sql":
            if not tool.query and not tool.effects:
                yield Problem(at, 'needs the key "query" or "effects"')
        elif tool.table is None:
            yield Problem(at, 'needs the key "table"')
        elif tool.table not in domain.tables:
            yield from unknown((*at, "table"), [tool.table], domain.tables, "a table")
        else:
            yield from _table_tool_problems(domain, at, tool, tool.table)


def _table_tool_problems(domain: Domain, at: Location, tool: Tool, name: str) -> Iterator[Problem]:
    table = domain.tables[name]
    for key in ("by", "filters", "match", "takes", "set"):
        yield from unknown((*at, key), getattr(tool, key) or (), table.columns, f"a column of {name}")
    for key, paths in (("show", tool.show), ("mine", [tool.mine] if tool.mine else [])):
        for path in paths:
            try:
                domain.follow(name, path)
            except KeyError:
                yield from unknown((*at, key), [path], _paths(domain, name), f"a column or path of {name}")
    if tool.mine and not domain.actor:
        yield Problem((*at, "mine"), "needs an acting user", "Set the domain's actor to a table.")
    if tool.kind == "search" and not (tool.match or table.label):
        yield Problem(at, "has nothing to search in", f"Add match, or give {name} a label.")
    if tool.kind == "update" and not (tool.takes or tool.set):
        yield Problem(at, 'needs the key "takes" or "set"')
    for column in tool.clears:
        nullable = column in table.columns and table.columns[column].nullable
        if tool.kind == "update" and not (column in tool.takes and nullable):
            yield Problem((*at, "clears"), f'names "{column}", which is not a nullable column that it takes')
    if tool.kind == "insert":
        for column, spec in table.columns.items():
            given = column in (*tool.takes, *tool.set, tool.mine) or spec.default is not None
            if not (given or spec.nullable or spec.generated):
                yield Problem(
                    at, f'gives "{column}" no value', "Add it to takes or set, or give it a default."
                )


def _paths(domain: Domain, table: str) -> Iterator[str]:
    for name, column in domain.tables[table].columns.items():
        yield name
        if column.references:
            yield from (f"{name}.{other}" for other in domain.tables[column.references].columns)
