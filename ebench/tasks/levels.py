"""A level is a size. A decision is one row, case or slot that an agent can get wrong."""

TOP_LEVEL = 10
USUAL_LEVEL = 4  # the size of a kind's tasks where no level is asked for


def decisions_at(level: int) -> int:
    return int(2 ** (level - 1))


def max_calls(level: int | None) -> int:
    return max(300, 4 * decisions_at(level or 1))


def max_tokens(level: int | None) -> int:
    """Of the results that a solver must read."""
    return max(60_000, 400 * decisions_at(level or 1))
