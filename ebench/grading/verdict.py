"""What grading takes and gives."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ebench.domain import Cell, Row

# Scores record this. Raise it whenever a stored diff could get another verdict.
GRADER_VERSION = 2


@dataclass(frozen=True)
class Change:
    """One row's net change. `before` and `after` are whole rows."""

    table: str
    op: Literal["insert", "update", "delete"]
    before: Row | None
    after: Row | None
    free: tuple[str, ...] = ()
    """In an expected change: the text columns whose wording the instruction leaves open."""
    mentions: dict[str, tuple[Cell, ...]] = field(default_factory=dict)
    """For some of those columns, the values that the text must mention."""

    @property
    def row(self) -> Row:
        return self.after or self.before or {}


@dataclass(frozen=True)
class NearMiss:
    """What a solver changes or answers who makes one particular mistake."""

    name: str
    changes: tuple[Change, ...]
    answer: Any = None


@dataclass(frozen=True)
class WrongRow:
    """The right row with the wrong values."""

    expected: Change
    actual: Change
    columns: tuple[str, ...]
    left_out: dict[str, tuple[Cell, ...]] = field(default_factory=dict)
    """For those of the columns that hold open text, the values that it fails to mention."""


@dataclass(frozen=True)
class Breach:
    """A criterion, other than the changes, that was not met."""

    diagnosis: str
    detail: str


@dataclass(frozen=True)
class Verdict:
    passed: bool
    missing: tuple[Change, ...] = ()
    """Expected changes that were not made."""
    unexpected: tuple[Change, ...] = ()
    """Changes that were made but not expected."""
    wrong: tuple[WrongRow, ...] = ()
    """Those of the missing and unexpected changes that concern the same row, in pairs."""
    diagnosis: str | None = None
    """For a failure: a near miss's name, "no writes", "partial", "extra writes", "wrong values" or a breach's."""
    breaches: tuple[Breach, ...] = ()
    first_wrong: str = ""
    """For a failure: the first decision that went wrong, in plain words."""
    wrong_decisions: int = 0
    progress: float = 0.0
    """A dense reward: 0 for doing nothing, and 1 for a pass and nothing else."""

    def __post_init__(self) -> None:
        # A failure may be made from a copy of a pass.
        if self.passed or self.progress == 1:
            object.__setattr__(self, "progress", float(self.passed))

    def in_brief(self) -> dict[str, Any]:
        """What another harness logs."""
        return {name: getattr(self, name) for name in ("passed", "progress", "diagnosis", "first_wrong")}
