"""Generated keys and codes, which say nothing of the order in which rows were made."""

from hashlib import blake2b

from ebench.domain.tables import Column

_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"
_HIGHEST = 99_999_999
_PAIRS = [low + high for high in _LETTERS for low in _LETTERS]


def opaque_numbers(column: Column) -> range:
    """Those of eight digits, or the longest that the column's `max` allows."""
    high = _HIGHEST if column.max is None else min(int(float(column.max)), _HIGHEST)
    return range(min(high // 10 + 1, high), high + 1)


def opaque_value(column: Column, *entropy: object) -> int | str:
    """The value that `entropy` gives for a generated column. The caller skips one that is taken."""
    number = int.from_bytes(blake2b(repr(entropy).encode(), digest_size=8).digest())
    if column.type == "integer":
        numbers = opaque_numbers(column)
        return numbers[number % len(numbers)]
    number, first = divmod(number, len(_PAIRS))
    third, second = divmod(number, len(_PAIRS))
    return column.prefix + _PAIRS[first] + _PAIRS[second] + _PAIRS[third % len(_PAIRS)]
