"""A level is a size. A decision is one row, case or slot that an agent can get wrong."""

import re

TOP_LEVEL = 10
USUAL_LEVEL = 4  # the size of a kind's tasks where no level is asked for
_CONTEXT_SIZES = {6: 64_000, 8: 128_000, 9: 200_000, TOP_LEVEL: 256_000}  # up to each level


def levels_in(text: str | None) -> range:
    """From "3" or "1-5". Raises ValueError, whose words continue the name of the setting."""
    if text is None:
        return range(0)
    if not (span := re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-\u2013]\s*([0-9]{1,9})\s*)?", text)):
        raise ValueError(f'should be one level or a range, such as 3 or 1-5 (found "{text}")')
    low, high = int(span[1]), int(span[2] or span[1])
    if low > high:
        raise ValueError(f"should give the lower level first, as in {high}-{low}")
    if low < 1 or high > TOP_LEVEL:
        raise ValueError(f'should lie between 1 and {TOP_LEVEL} (found "{text}")')
    return range(low, high + 1)


def decisions_at(level: int) -> int:
    return int(2 ** (level - 1))


def max_calls(level: int | None) -> int:
    return max(300, 4 * decisions_at(level or 1))


def max_tokens(level: int | None) -> int:
    """Of the results that a solver must read."""
    return max(60_000, 400 * decisions_at(level or 1))


def context_size(level: int) -> int:
    """The tokens of context that any task of this level fits in, with its prompt, tools, calls and results."""
    return next(size for highest, size in _CONTEXT_SIZES.items() if level <= highest)
