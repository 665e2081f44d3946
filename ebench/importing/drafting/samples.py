"""All that a synthetic draft takes from the source's rows. None of it may identify anyone."""

import math
import re
from collections import Counter

from ebench.domain.names import words
from ebench.domain.values import Cell
from ebench.importing.drafting.outline import Entity
from ebench.importing.sources.source import SourceColumn

_FEWEST_SHARING = 10  # rows that must share a value before it is copied
_MOST_CATEGORIES = 12
_FEWEST_FOR_RANGE = 20
# Listed by what is safe: no list of what identifies people could be complete.
_CATEGORY = re.compile(
    r"(.* )?(status|type|kind|category|level|tier|priority|severity|rating|size|colou?r|currency|role|plan"
    r"|stage|phase|method|mode|channel|visibility|format|unit|genre|class|grade|condition|segment|state)( code)?"
)
_PLACE = re.compile(r"city|country|address|zip|postal|street|province")
_IDENTIFYING_NUMBER = re.compile(
    r"\b(id|no|number|num|code|phone|mobile|fax|zip|postal|postcode|ssn|pin|card|account|iban|lat|latitude"
    r"|lon|lng|longitude)\b"
)


def _cells(entity: Entity, column: SourceColumn) -> list[Cell]:
    rows = entity.sample.rows if entity.sample else ()
    return [cell for row in rows if (cell := row.get(column.name)) is not None]


def null_share(entity: Entity, column: SourceColumn) -> float | None:
    if not entity.sample or len(entity.sample.rows) < _FEWEST_SHARING:
        return None
    return min(round(1 - len(_cells(entity, column)) / len(entity.sample.rows), 1), 0.8)


def categories(entity: Entity, column: SourceColumn) -> dict[str, int]:
    """The values of a category column that many rows share, each with a rough weight."""
    what, counts = words(column.name), Counter(map(str, _cells(entity, column)))
    if not (column.values or _CATEGORY.fullmatch(what)) or len(counts) > _MOST_CATEGORIES:
        return {}
    if "state" in what.split() and not column.values:
        placed = any(_PLACE.search(words(other.name)) for other in entity.table.columns)
        if placed or not all(value.islower() and len(value) > 2 for value in counts):
            return {}
    shared = {
        value: max(round(10 * count / counts.total()), 1)
        for value, count in sorted(counts.items())
        if count >= _FEWEST_SHARING
        and re.fullmatch(r"[\w /&+-]{1,30}", value)
        and not re.search(r"\d{3}", value)
    }
    return shared if len(shared) > 1 else {}


def usual_range(entity: Entity, column: SourceColumn) -> tuple[float, float] | None:
    """Round numbers around the middle four fifths, neither of which is the lowest or highest value."""
    numbers = sorted(cell for cell in _cells(entity, column) if isinstance(cell, int | float))
    if len(numbers) < _FEWEST_FOR_RANGE or _IDENTIFYING_NUMBER.search(words(column.name)):
        return None
    margin = max(len(numbers) // 10, 5)
    low, high = numbers[margin], numbers[-1 - margin]
    if not (math.isfinite(high - low) and (spread := high - low or abs(high))):
        return None
    unit = 10.0 ** math.floor(math.log10(spread))
    fine = min(unit, 10.0 ** math.floor(math.log10(low))) if low > 0 else unit  # so that it stays above 0
    low, high = round(math.floor(low / fine) * fine, 6), round(math.ceil(high / unit) * unit, 6)
    extremes = {numbers[0], numbers[-1]} - {0, 1}
    low -= (fine if low != fine else fine / 2) * (low in extremes)
    return low, high + unit * (high in extremes or high == low)


def years_spanned(entity: Entity, column: SourceColumn) -> int | None:
    years = sorted(int(str(cell)[:4]) for cell in _cells(entity, column))
    if len(years) < _FEWEST_FOR_RANGE:
        return None
    return min(years[-1 - len(years) // 10] - years[len(years) // 10] + 1, 10)
