"""The value of a column that is not picked from a parent."""

from collections.abc import Iterable
from itertools import accumulate, count

from ebench.domain import Cell, Row
from ebench.domain.base import Scalar
from ebench.domain.fills import Fill
from ebench.domain.keys import opaque_value
from ebench.domain.names import words
from ebench.domain.values import stored
from ebench.fill.database import FillError
from ebench.fill.order import NO_FILL
from ebench.fill.ranges import range_draw
from ebench.fill.scope import Draw, Scope
from ebench.fill.texts import faker_draw, pattern_draw

_LENGTH_TRIES = 8


def column_draw(scope: Scope) -> Draw:
    """How to draw the column's value for a row. Raises FillError if its fill cannot work."""
    fill = scope.spec.fill or NO_FILL
    draw = _source(scope, fill)
    if scope.spec.max_length and fill.source in (None, "pattern", "faker"):
        draw = _within(draw, scope.spec.max_length)
    if not fill.nulls:
        return draw
    return lambda row: None if scope.random.random() < fill.nulls else draw(row)


def _within(draw: Draw, length: int) -> Draw:
    """A made-up text that fits: a whole one if one turns up soon, else its first words."""

    def fitting(row: Row) -> Cell:
        for _ in range(_LENGTH_TRIES):
            if (cell := draw(row)) is None or len(text := str(cell)) <= length:
                return cell
        return text[: length + 1].rpartition(" ")[0].rstrip(" ,") or text[:length]

    return fitting


def spelled(scope: Scope, value: object) -> Cell:
    try:
        return stored(scope.kind, value)
    except ValueError as error:
        raise FillError(scope.at[:-1], str(error), "Change its fill or its type.") from None


def _source(scope: Scope, fill: Fill) -> Draw:
    if fill.choice is not None:
        weights = fill.choice.values() if isinstance(fill.choice, dict) else ()
        return _choice(scope, fill.choice, weights)
    if fill.range:
        return range_draw(scope, fill)
    if fill.sql is not None:
        query, at = f"SELECT ({fill.sql}\n)", (*scope.at, "sql")
        values = scope.bind("sql", query)
        return lambda row: spelled(scope, scope.database.run(at, query, values(row))[0][0])
    if fill.pattern or fill.faker is not None:
        text = pattern_draw(scope, fill.pattern) if fill.pattern else faker_draw(scope, fill)
        return lambda row: spelled(scope, text(row))
    if fill.derive is not None and scope.spec.nullable:
        return lambda row: None
    return implied_draw(scope)  # a derived column holds this until its turn comes


def _choice(scope: Scope, options: Iterable[Scalar], weights: Iterable[float] = ()) -> Draw:
    cells = [spelled(scope, option) for option in options]
    allowed = [spelled(scope, value) for value in scope.spec.values]
    for cell in cells:
        if allowed and cell not in allowed:
            raise FillError((*scope.at, "choice"), f'holds "{cell}", which is not among the column\'s values')
    totals = list(accumulate(weights)) or None
    return lambda row: scope.random.choices(cells, cum_weights=totals)[0]


def implied_draw(scope: Scope) -> Draw:
    """A plain value that suits the column's type and limits."""
    spec, kind, table = scope.spec, scope.kind, scope.domain.tables[scope.table]
    distinct = any(scope.column in group for group in (table.primary_key, *table.unique_sets))
    serial = count(1)
    if spec.values or kind == "boolean":
        return _choice(scope, spec.values or (False, True))
    if spec.generated and kind in ("text", "integer") and spec.min is None and spec.max is None:
        return lambda row: opaque_value(
            spec, "fill", scope.database.seed, scope.table, scope.column, next(serial)
        )
    if spec.default is not None and not distinct:
        return _choice(scope, [spec.default])
    if kind == "text":
        stem = scope.domain.noun(scope.table) if scope.column == table.label else words(scope.column)
        return lambda row: f"{stem.capitalize()} {scope.random.randint(1, 1000 + 10 * next(serial))}"
    if kind == "json":
        return lambda row: f'{{"value": {next(serial)}}}'
    if kind == "blob":
        return lambda row: scope.random.randbytes(8).hex()
    return range_draw(scope, Fill.model_validate({"range": _implied_range(scope, distinct)}))


def _implied_range(scope: Scope, distinct: bool) -> tuple[Cell, Cell]:
    low, high = spelled(scope, scope.spec.min), spelled(scope, scope.spec.max)
    if scope.kind == "time":
        return low or "00:00", high or "23:59"
    if scope.kind in ("date", "datetime"):
        high = high or (
            "now" if str(low or "") < scope.domain.now else f"{min(int(str(low)[:4]) + 2, 9999)}-12-31"
        )
        year = int(str(scope.domain.now if high == "now" else high)[:4])
        return low or f"{max(year - (30 if distinct else 2), 1):04}-01-01", high
    width = 99_999_999 if distinct else 99
    if low is None:
        low = 1 if high is None or float(high) > 1 else 0 if float(high) > 0 else int(high) - width
    return low, int(low) + width if high is None else high
