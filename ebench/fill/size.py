"""Refusing a database that would be too large, before any of it is made."""

from ebench.domain import Domain
from ebench.domain.fills import RowSource
from ebench.fill.database import MAX_ROWS, BeyondLimit
from ebench.fill.order import fill_order, link_fill, per_link

MAX_TOTAL_ROWS = 30_000_000


def limit_size(domain: Domain, order: list[str], scale: float) -> None:
    """Counts the rows that are certain. Those that depend on data are limited as they come."""
    least: dict[str, float] = {}
    for name in order:
        rows = domain.tables[name].rows
        if not isinstance(rows, RowSource):
            least[name] = rows * scale if isinstance(rows, int) else len(rows)
        elif (link := per_link(domain, name)) and not link_fill(domain, link).where:
            least[name] = least.get(link.parent, 0) * min(rows.range[0], MAX_ROWS + 1)
        limit_rows(name, least.get(name, 0), sum(least.values()))


def expected_rows(domain: Domain, scale: float) -> float:
    """Roughly, and without the rows that come from a query."""
    counts: dict[str, float] = {}
    for name in fill_order(domain):
        rows = domain.tables[name].rows
        if not isinstance(rows, RowSource):
            counts[name] = rows * scale if isinstance(rows, int) else len(rows)
        elif link := per_link(domain, name):
            counts[name] = counts.get(link.parent, 0) * sum(rows.range) / 2
    return sum(counts.values())


def limit_rows(table: str, rows: float, in_all: float) -> None:
    for count, limit, scope in ((rows, MAX_ROWS, ""), (in_all, MAX_TOTAL_ROWS, " in all tables")):
        if count > limit:
            cause = f"asks for more than the limit of {limit:,} rows{scope}"
            raise BeyondLimit(("tables", table, "rows"), cause, "Lower it, or the scale.")
