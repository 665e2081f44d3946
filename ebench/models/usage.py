"""What requests to a model used."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Usage:
    """One request's tokens and US dollars. None means unknown, which is not zero."""

    fresh_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Usage(*(None if None in pair else sum(pair) for pair in pairs))


def total(amounts: Iterable[float | None]) -> float | None:
    """A sum that is unknown if any part is, or if there are no parts."""
    parts = list(amounts)
    return None if not parts or None in parts else sum(part or 0 for part in parts)
