"""The parts from which the composer builds tasks."""

from typing import Annotated, Literal

from pydantic import Field

from ebench.domain.base import Many, Section, Stated

Capability = Literal["full_data", "filtering", "aggregation", "dependency", "boundary", "cascade"]
_Number = Annotated[int | float, Field(union_mode="smart")]
_Threshold = Annotated[_Number | str, Field(union_mode="left_to_right")]  # "5" is a number


class Want(Section):
    """A binding that a part needs: a set of rows, one row, or a value."""

    set: str | None = None
    """The table of a set of rows."""
    row: str | None = None
    """The table of one row."""
    value: Many[str] = ()
    """Value parts, of which one is drawn."""
    sources: Many[str] = Field(default=(), alias="from")
    """Sources, or an earlier set, of which one is drawn. The default is any source of the table."""
    where: Many[str] = ()
    """Filters that always apply. One that changes nothing is left out of the instruction."""
    must: Many[str] = ()
    """Filters that the instruction always states. A draw in which one changes nothing is given up."""
    among: Many[str] | None = None
    """The parts from which further filters and ranks are drawn. The default is all that fit."""
    filters: tuple[int, int] | None = None
    """How many further filters to draw, at least and at most."""
    most: Many[str] = ()
    """Measures to rank by, highest first. With `most` or `least` there is always a rank."""
    least: Many[str] = ()
    """Measures to rank by, lowest first."""
    ties: Many[str] = ()
    """Measures that may break a tie, each with its end: `rooms.floor least`."""
    size: tuple[int, int] = (3, 80)
    """How many rows a set may have."""
    skip: str | None = None
    """In an action: a filter for the rows that it must pass over."""
    skipping: str | None = None
    """The words for that, such as "skipping any that are already there"."""
    already: str | None = None
    """In an action: a condition or source for the rows that are as wanted already, and get no write."""
    say: Many[str] = ()
    """A sentence that introduces the binding, with {it}, or with {source} and {where}."""
    called: str | None = None
    """How later sentences refer to it."""

    @property
    def table(self) -> str | None:
        return self.set or self.row


class Part(Section):
    """One idea in three readings: words, SQL and tool code. Without `kind`, it rewords a derived part."""

    kind: Literal["source", "condition", "measure", "value", "action", "recipe"] | None = None
    of: str | None = None
    """The table whose rows a source gives, or a condition or measure reads."""
    takes: dict[str, Want] = {}
    states: dict[str, tuple[Stated, ...] | str] = {}
    """Values that the instruction states, each drawn from a list or from a query."""
    mentions: dict[str, Many[str]] = {}
    """In an action: by `table.column`, those of its `states` that the text written there must mention."""
    sql: str = ""
    """Its reading for the oracle. An action has none."""
    code: str = ""
    """Its reading for the witness, with the public tools. An action's may only write."""
    conditions: dict[str, str] = {}
    """Words of the phrase, each with the test in `sql` that they state. Needed where they don't name its value."""
    near_misses: dict[str, str] = {}
    """Likely mistakes, each with the SQL that makes it."""
    within: Many[str] = ()
    """It applies only to rows from these sources, and shares their bindings."""
    shows: Many[str] = ()
    """The fields, besides the key, in the rows that a source's code gives."""
    type: Literal["number", "time"] = "number"
    """What a measure gives."""
    thresholds: tuple[_Threshold, ...] = ()
    """The only numbers or dates to state for a measure. The default is round values from the data."""
    gives: str | None = None
    """The name under which later actions take the key that this action's code returns."""
    do: tuple[Many[str | None], ...] = ()
    """A recipe's actions in order. From an inner list one is drawn; null there means none."""
    actors: str | None = None
    """A query for the users who would ask for this action or recipe."""
    weight: float = Field(default=1, ge=0)
    """How often it is drawn. At 0, only where another part names it."""
    leaning: Literal[-1, 0, 1] = 0
    """1 if it speaks for a row (played often; favorite it), -1 if against. Opposites are not combined."""
    tags: Many[Capability] = ()
    """Capabilities that it adds to those that follow from the composition."""

    phrase: Many[str] = ()
    """Its words. Each wording may be a list, of which one is drawn."""
    opposite: Many[str] = ()
    """The words for a condition that does not hold."""
    opening: Many[str] = ()
    """A sentence that opens a request for this action or recipe."""
    named: Many[str] = ()
    """The words that pick one row of a source, with {name}, which comes in quotes."""
    inside: Many[str] = ()
    """The words that keep the rows in this source."""
    outside: Many[str] = ()
    """The words that keep the rows not in it."""
    at_least: Many[str] = ()
    """The words for a measure of {n} or more."""
    more_than: Many[str] = ()
    """The words for one above {n}."""
    at_most: Many[str] = ()
    """The words for one of {n} or less."""
    less_than: Many[str] = ()
    """The words for one below {n}."""
    most: Many[str] = ()
    """The words for a rank, highest first."""
    least: Many[str] = ()
    """The words for a rank, lowest first."""


COMPARISONS = {"at_least": ">=", "more_than": ">", "at_most": "<=", "less_than": "<"}
# The wording keys that each kind of part has.
WORDING: dict[str | None, tuple[str, ...]] = {
    "source": ("phrase", "named", "inside", "outside"),
    "condition": ("phrase", "opposite"),
    "measure": (*COMPARISONS, "most", "least"),
    "value": ("phrase",),
    "action": ("phrase", "opening"),
    "recipe": ("opening",),
}
