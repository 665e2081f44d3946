"""A domain's tools, as they are declared."""

from typing import Literal

from pydantic import Field

from ebench.domain.base import Many, Scalar, Section
from ebench.domain.faces import Face
from ebench.domain.kinds import DeclaredKind
from ebench.domain.values import ColumnType


class Parameter(Section):
    """An argument that is not a column of the tool's table."""

    type: ColumnType = "text"
    description: str = ""
    """Shown to the agent."""
    references: str | None = None
    """The table whose key this argument holds. A key that does not exist is refused."""
    values: tuple[Scalar, ...] = ()
    """The only values allowed."""
    required: bool = True
    """If false, the agent may leave it out."""
    default: Scalar | None = None
    """Its value when it is left out."""


class Guard(Section):
    when: str
    """An SQL condition under which the call is refused."""
    message: str
    """What the agent is told."""


class Tool(Section):
    kind: Literal["get", "list", "search", "insert", "update", "delete", "sql", "unbound"]
    """An `unbound` tool is offered, and refuses every call."""
    description: str
    """What the agent reads about it."""
    table: str | None = None
    """For every kind but `sql` and `unbound`."""
    by: Many[str] | None = None
    """Columns that select rows, each a required argument. For get, update and delete: the key."""
    filters: Many[str] = ()
    """Columns that narrow a list or search, each an optional argument."""
    match: Many[str] = ()
    """Columns in which a search looks for its `query`. The default is the table's label."""
    mine: str | None = None
    """A column, or a path such as `playlist_id.owner_id`, that must hold the acting user."""
    where: str | None = None
    """An SQL condition on the row `x`. Other rows do not exist for this tool."""
    show: Many[str] = ()
    """Columns, and paths such as `artist_id.name`, in the result. The default is every column."""
    computed: dict[str, str] = {}
    """Further result fields, each an SQL expression on the row `x`."""
    sort: Many[str] = ()
    """Result fields or columns; a leading minus sorts downwards. Ties break by key."""
    page_size: int = Field(default=20, ge=1, le=500)
    """Rows on a page."""
    takes: Many[str] = ()
    """Columns that an insert or update writes, each an argument."""
    clears: Many[str] = ()
    """Those of an update's `takes` that null empties. For any other, null counts as left out."""
    parameters: dict[str, Parameter] = {}
    set: dict[str, str] = {}
    """Columns that an insert or update computes, each an SQL expression."""
    guards: tuple[Guard, ...] = ()
    effects: Many[str] = ()
    """SQL statements that run after the tool's own write, in the same atomic call."""
    query: str | None = None
    """For kind `sql`: the SELECT that gives the result."""
    only_for: Many[DeclaredKind] = ()
    """Only tasks of these kinds offer the tool."""
    product: str | None = None
    """The product that it belongs to. `include` sets this to the included domain's name."""
    face: Face | None = None

    @property
    def writes(self) -> bool:
        return self.kind in ("insert", "update", "delete") or bool(self.effects)

    def is_offered_in(self, kind: str) -> bool:
        return not self.only_for or kind in self.only_for

    @property
    def paged(self) -> bool:
        return self.kind in ("list", "search", "sql") and not self.writes
