"""What the models of a build used."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from ebench.models.usage import Usage, total


@dataclass(frozen=True)
class Charge:
    """None is unknown, which is not zero."""

    role: str
    model: str
    requests: int
    tokens: float | None
    cost: float | None

    @classmethod
    def of(cls, role: str, model: str, usage: Usage) -> Self:
        return cls(
            role, model, 1, total((usage.fresh_tokens, usage.cached_tokens, usage.output_tokens)), usage.cost
        )

    def __str__(self) -> str:
        tokens = "unknown" if self.tokens is None else f"{self.tokens:,.0f}"
        cost = "unknown" if self.cost is None else f"${self.cost:,.4f}"
        return f"{self.role} {self.model}: requests {self.requests:,}, tokens {tokens}, cost {cost}"


def summed(charges: Iterable[Charge]) -> list[Charge]:
    """One charge for each role and model."""
    groups: dict[tuple[str, str], list[Charge]] = {}
    for charge in charges:
        groups.setdefault((charge.role, charge.model), []).append(charge)
    return [
        Charge(
            *who, sum(c.requests for c in each), total(c.tokens for c in each), total(c.cost for c in each)
        )
        for who, each in sorted(groups.items())
    ]
