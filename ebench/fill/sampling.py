"""Finding the limits that a fill would pass, from the first rows of each table."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from ebench.domain import Domain, Problem, Row
from ebench.domain.fills import RowSource
from ebench.domain.sql import open_read_only
from ebench.fill.database import MAX_CHARACTERS, BeyondLimit, FillError
from ebench.fill.filling import fill
from ebench.fill.invariants import broken_invariants
from ebench.fill.order import per_link
from ebench.fill.ranges import skewed
from ebench.fill.rows import table_rows
from ebench.fill.size import limit_rows
from ebench.fill.table_fill import TableFill

SAMPLE_ROWS = 300
_TRIES = 25  # a row often cannot be made at all, for want of parents that the sample left out
_COUNTS = 5_000
_MARGIN = 1.05  # so that the error of an estimate refuses no domain that fits


def limit_problems(domain: Domain, seed: int, scale: float) -> Iterator[Problem]:
    """Any other fault may come of the rows that were left out, so it is for the build to report."""
    with TemporaryDirectory() as scratch:
        file = Path(scratch) / "sample.sqlite"
        try:
            fill(domain, file, seed=seed, scale=scale, rows_of=_Sample().rows)
            with closing(open_read_only(file)) as connection:
                list(broken_invariants(domain, connection, 1))
        except FillError as error:
            if isinstance(error, BeyondLimit):
                yield error.problem


class _Sample:
    def __init__(self) -> None:
        self._stands_for: dict[str, float] = {}
        """By table, how many rows of the whole fill there are to one of the sample."""
        self._characters = 0.0

    def rows(self, table_fill: TableFill) -> Iterator[Row]:
        database, name = table_fill.database, table_fill.name
        before, made = database.characters, 0
        table_fill.tries = _TRIES
        try:
            for row in islice(table_rows(table_fill), SAMPLE_ROWS):
                made += 1
                yield row
        except FillError as error:  # the later tables are still to be tried
            if isinstance(error, BeyondLimit):
                raise
        link = per_link(database.domain, name) if isinstance(table_fill.table.rows, RowSource) else None
        asked = _asked(table_fill) if made == SAMPLE_ROWS else made
        whole = asked * (self._stands_for.get(link.parent, 1) if link else 1)
        self._stands_for[name] = whole / made if made else 1
        self._characters += (database.characters - before) * self._stands_for[name]
        limit_rows(name, whole / _MARGIN, 0)  # the limit on all tables is for the rows that are certain
        if self._characters > MAX_CHARACTERS * _MARGIN:
            cause = f"takes the database beyond the limit of {MAX_CHARACTERS:,} characters"
            raise BeyondLimit(("tables", name, "rows"), cause, "Lower it, or the scale.")


def _asked(table_fill: TableFill) -> float:
    """How many rows the table would get, with the parents that the sample has."""
    database, rows = table_fill.database, table_fill.table.rows
    if isinstance(rows, int):
        return rows * database.scale
    if isinstance(rows, tuple):
        return len(rows)
    if rows.sql:
        return len(database.run(("tables", table_fill.name, "rows", "sql"), rows.sql))
    link, random = per_link(database.domain, table_fill.name), Random(0)
    parents = next(parents for parents in table_fill.parents if parents.link == link).eligible()
    return len(parents) * fmean(skewed(random, *rows.range, rows.skew) for _ in range(_COUNTS))
