"""The order in which tables are filled, and the references that must wait until afterwards."""

import re
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from ebench.domain import Domain, Reference
from ebench.domain.fills import Fill, RowSource
from ebench.errors import InputError

NO_FILL = Fill()
_FROM = r"""\b(from|join)\b\s*([^\s,()]+(\s+\w+){0,2}\s*,\s*)*[`"\[]?"""  # what precedes a table's name


def link_fill(domain: Domain, link: Reference) -> Fill:
    """A reference's fill: that of the last of its columns which has one."""
    fills = [domain.tables[link.table].columns[column].fill for column in link.columns]
    return next((fill for fill in reversed(fills) if fill), NO_FILL)


def nullable_columns(domain: Domain, link: Reference) -> list[str]:
    return [column for column in link.columns if domain.tables[link.table].columns[column].nullable]


def per_link(domain: Domain, table: str) -> Reference | None:
    """The reference named by `rows.per`: the widest one, if the column is in several."""
    rows = domain.tables[table].rows
    per = rows.per if isinstance(rows, RowSource) else None
    links = [link for link in domain.references_from(table) if per in link.columns]
    return max(links, key=lambda link: len(link.columns), default=None)


def tables_read(domain: Domain, name: str) -> list[str]:
    """The tables that a table's fill SQL selects from."""
    table = domain.tables[name]
    fills = [column.fill for column in table.columns.values() if column.fill]
    texts = [text for fill in fills for text in (fill.sql, fill.where, fill.prefer)]
    sql = " ".join(filter(None, [*texts, table.rows.sql if isinstance(table.rows, RowSource) else None]))
    return list(_selected_from(sql, tuple(domain.tables)))


@lru_cache(maxsize=1024)
def _selected_from(sql: str, tables: tuple[str, ...]) -> tuple[str, ...]:
    """The order is planned again for each table, and the pattern is slow to compile."""
    named = (table for table in tables if table.lower() in sql.lower())
    return tuple(table for table in named if re.search(rf"{_FROM}{re.escape(table)}(?![\w.(])", sql, re.I))


def late_links(domain: Domain) -> list[Reference]:
    """The references that are filled after every table: to the table itself, or closing a cycle."""
    return _plan(domain)[1]


def fill_order(domain: Domain) -> list[str]:
    """The tables, parents first. Raises InputError for a cycle in which no reference can wait."""
    return _plan(domain)[0]


def _plan(domain: Domain) -> tuple[list[str], list[Reference]]:
    late = [link for link in domain.references if link.table == link.parent]
    reads = {name: [other for other in tables_read(domain, name) if other != name] for name in domain.tables}
    while True:
        links = [link for link in domain.references if link not in late]
        graph = {name: [k.parent for k in links if k.table == name] + reads[name] for name in domain.tables}
        try:
            return list(TopologicalSorter(graph).static_order()), late
        except CycleError as error:
            cycle: list[str] = error.args[1]
        edges = list(zip(cycle[1:], cycle, strict=False))
        steps = [[link for link in links if (link.table, link.parent) == edge] for edge in edges]
        able = [step for step in steps if step and all(_can_wait(domain, link) for link in step)]
        if able:
            step = min(able, key=lambda step: not all(nullable_columns(domain, link) for link in step))
            late += step
            reads[step[0].table] = [name for name in reads[step[0].table] if name != step[0].parent]
        else:
            raise InputError(
                f"The tables {' -> '.join(reversed(cycle))} need each other's rows, so none can be filled "
                "first.\nMake one of these references nullable."
            )


def _can_wait(domain: Domain, link: Reference) -> bool:
    """A required reference holds a stand-in meanwhile, which no other reference may share or copy."""
    if link == per_link(domain, link.table):
        return False
    shared = {c for k in domain.references_from(link.table) if k != link for c in k.columns}
    shared |= {column for k in domain.references if k.parent == link.table for column in k.to}
    return bool(nullable_columns(domain, link)) or not shared & set(link.columns)
