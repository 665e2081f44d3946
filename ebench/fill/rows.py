"""How many rows a table gets, and the cells that its `rows` key gives them."""

from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import Any

from ebench.domain import Cell, Row
from ebench.domain.base import Location
from ebench.domain.fills import RowSource
from ebench.domain.names import quoted
from ebench.errors import suggest
from ebench.fill.columns import spelled
from ebench.fill.database import MAX_CHARACTERS, MAX_ROWS, BeyondLimit, FillError, Unfit
from ebench.fill.order import per_link
from ebench.fill.ranges import skewed
from ebench.fill.scope import NTH
from ebench.fill.table_fill import TRIES, TableFill


def table_rows(table_fill: TableFill) -> Iterator[Row]:
    rows, at = table_fill.table.rows, ("tables", table_fill.name, "rows")
    per = isinstance(rows, RowSource) and rows.per is not None
    # A parent cannot have more links than there are rows to link to, and nor can a scaled-down table.
    may_run_out = per or (isinstance(rows, int) and table_fill.database.scale < 1)
    made, refusal = 0, None
    for batch in _batches(table_fill, at):
        for nth, given in enumerate(batch, 1):
            try:
                row = table_fill.make({**given, NTH: nth})
            except Unfit as unfit:
                if not per and unfit.columns and given.keys() >= {*unfit.columns}:
                    raise _bad_row(at, nth, given, unfit, queried=isinstance(rows, RowSource)) from None
                refusal = FillError(
                    at,
                    f"cannot be filled: {TRIES} tries at row {made + 1:,} did not satisfy {unfit}",
                    "Ask for fewer rows, or change the fill so that it suits this rule.",
                )
                if not (may_run_out and unfit.parents_ran_out):
                    raise refusal from None
                break
            made += 1
            table_fill.database.characters += sum(map(length_hint, row.values()))
            if table_fill.database.characters > MAX_CHARACTERS:
                raise BeyondLimit(at, f"takes the database beyond the limit of {MAX_CHARACTERS:,} characters")
            yield row
    if refusal and not made and table_fill.database.scale >= 1:
        raise refusal


def _bad_row(at: Location, nth: int, given: Row, unfit: Unfit, *, queried: bool) -> FillError:
    """For cells that `rows` gives itself, which no other draw could mend."""
    cells = ", ".join(
        f"{name} {'NULL' if given[name] is None else repr(given[name])[:60]}" for name in unfit.columns
    )
    return FillError(
        (*at, "sql" if queried else nth - 1),
        f"gives {cells}{f' in its row {nth:,}' * queried}, and that does not satisfy {unfit}",
        "Leave that row out, or give it another value.",
    )


def _batches(table_fill: TableFill, at: Location) -> Iterator[Iterable[Row]]:
    """The given cells of each row, in the groups within which `nth` counts."""
    database, rows = table_fill.database, table_fill.table.rows
    if isinstance(rows, int):
        count = max(round(_limited(at, rows * database.scale)), min(rows, 1))
        yield ({} for _ in range(count))
    elif isinstance(rows, tuple):
        yield ({name: _literal(table_fill, name, value) for name, value in row.items()} for row in rows)
    elif rows.sql:
        scopes = [table_fill.scopes[name] for name in database.given_columns(table_fill.name)]
        found = database.run((*at, "sql"), rows.sql)
        yield ({s.column: spelled(s, cell) for s, cell in zip(scopes, row, strict=True)} for row in found)
    else:
        link = per_link(database.domain, table_fill.name)
        parents = next(parents for parents in table_fill.parents if parents.link == link).eligible()
        counts = [skewed(database.random, *rows.range, rows.skew) for _ in parents]
        _limited(at, sum(counts))
        yield from ([parent] * count for parent, count in zip(parents, counts, strict=True))


def _limited(at: Location, count: float) -> float:
    if count > MAX_ROWS:
        raise BeyondLimit(at, f"asks for more than the limit of {MAX_ROWS:,} rows", "Lower it, or the scale.")
    return count


def _literal(table_fill: TableFill, column: str, value: Any) -> Cell:
    """A written-out cell. A generated key cannot be known beforehand, so its row's label stands for it."""
    scope = table_fill.scopes[column]
    parent = scope.domain.tables.get(scope.spec.references or "")
    if not (parent and parent.label and scope.domain.keyed_table(table_fill.name, column)) or value is None:
        return spelled(scope, value)
    source = f"FROM {quoted(str(scope.spec.references))}"
    key, label = quoted(parent.primary_key[0]), quoted(parent.label)
    execute = table_fill.database.connection.execute
    found = execute(
        f"SELECT {key} {source} WHERE {label} = :name OR {key} = :name", {"name": str(value)}
    ).fetchall()
    if len(found) != 1:
        labels = [str(row[0]) for row in execute(f"SELECT {label} {source} LIMIT 1000")]
        cause = f'gives {column} as "{value}", which names {len(found)} rows of {scope.spec.references}'
        raise FillError(("tables", table_fill.name, "rows"), cause, "" if found else suggest(value, labels))
    return spelled(scope, found[0][0])
