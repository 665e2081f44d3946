"""Work that is kept, in a folder of its own, only once it has passed its checks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from ebench.domain import Row

ROWS_SHOWN = 5


@dataclass(frozen=True)
class Failure:
    """Something that a check found wrong."""

    text: str
    rows: tuple[Row, ...] = field(default=(), hash=False)
    """The first few rows at fault, if it is about rows."""

    @classmethod
    def in_rows(cls, fault: str, count: int, first: Sequence[Row], label: str | None = None) -> Self:
        """`count` rows have the fault. The text names them by their `label`, and else holds none of their values."""
        rows = tuple(first[:ROWS_SHOWN])
        if not label:
            return cls(f"{fault}: {count:,} {'row' if count == 1 else 'rows'}", rows)
        more = f"; and {count - len(rows):,} more" if count > len(rows) else ""
        return cls(f"{fault}: {'; '.join(str(row[label]) for row in rows)}{more}", rows)

    def __str__(self) -> str:
        return self.text
