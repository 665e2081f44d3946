"""What counts as right in a task."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ebench.domain import Cell
from ebench.domain.values import ColumnType, comparable
from ebench.grading.activity import Decline, LoggedCall
from ebench.grading.verdict import Change

Op = Literal["insert", "update", "delete"]


@dataclass(frozen=True)
class OneOf:
    """The values that a cell or an argument must be among."""

    type: ColumnType
    values: tuple[Cell, ...]
    default: Cell = None
    """What an argument is when it is left out."""

    def has(self, value: Any) -> bool:
        if not isinstance(value, str | int | float | list | dict):
            value = self.default if value is None else str(value)  # as a stored log has it
        return comparable(self.type, value) in [comparable(self.type, each) for each in self.values]


@dataclass(frozen=True)
class Allowed:
    """Writes that are neither needed nor wrong."""

    table: str
    ops: tuple[Op, ...] = ("insert", "update", "delete")
    where: dict[str, OneOf] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    """If there are any, an update may change only these."""

    def covers(self, change: Change) -> bool:
        """An update must fit before and after, so that it cannot move a row in or out."""
        rows = [row for row in (change.before, change.after) if row]
        return (
            change.table == self.table
            and change.op in self.ops
            and all(each.has(row.get(column)) for row in rows for column, each in self.where.items())
        )


@dataclass(frozen=True)
class Forbidden:
    """Calls that fail a trial even if the tool refused them, or they were undone."""

    tool: str
    where: dict[str, OneOf] = field(default_factory=dict)

    def covers(self, call: LoggedCall) -> bool:
        given = call.arguments or {}
        return call.tool == self.tool and all(each.has(given.get(name)) for name, each in self.where.items())


@dataclass(frozen=True)
class Best:
    """A query for one number, which must come out at least as good as `value`."""

    sql: str
    highest: bool
    value: float | None = None
    """What the oracle reached. None until it has run."""


@dataclass(frozen=True)
class Goal:
    """For a task with many right answers. Only the allowed writes may lead to it."""

    constraints: dict[str, str]
    """By name, queries that must find no row in the end."""
    best: Best | None = None


@dataclass(frozen=True)
class Told:
    answer: Any = None
    """What `submit_answer` must be given: a number, a name or a list of names."""
    values: tuple[Cell, ...] = ()
    """What the closing message must give."""
    wrong: tuple[Cell, ...] = ()
    """Other candidates, of which it must give none."""
    lists: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By label, the names in each list that it must give. Those under "" belong in no list."""


@dataclass(frozen=True)
class Asking:
    """It must ask before it acts on what only the user knows, and must not stop work to ask anything else."""

    questions: tuple[str, ...] = ()
    """What the request leaves open. With none, there is nothing to ask."""
    settled: tuple[Change, ...] = ()
    """The changes that need no answer, and so may come first."""


@dataclass(frozen=True)
class Criteria:
    changes: tuple[Change, ...] = ()
    """The exact net diff, unless there is a goal."""
    goal: Goal | None = None
    allowed: tuple[Allowed, ...] = ()
    forbidden: tuple[Forbidden, ...] = ()
    declined: tuple[Decline, ...] = ()
    told: Told = Told()
    asking: Asking | None = None
