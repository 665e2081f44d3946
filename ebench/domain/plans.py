"""A request with many right answers: options to choose from, and what the choice must meet."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from ebench.domain.base import Many, Section, Stated
from ebench.domain.templates import Levels, Template
from ebench.domain.written import AllowedWrites, Words, short_for

PLANTED = "planted"
BOUNDS = ("at_least", "at_most", "exactly")
Bound = int | Annotated[float, Field(allow_inf_nan=False)] | str


class PlantingStep(Section):
    times: str = ":n"
    """An SQL expression for how often the step runs."""
    rows: str | None = None
    """A query. Each run gets another of its rows, whose columns are parameters from then on."""
    states: dict[str, Annotated[tuple[Stated, ...], Field(min_length=1)] | str] = {}
    """Values that are drawn anew for each run, from a list or a query. `:nth` counts the runs from 1."""
    sql: Many[str] = Field(min_length=1)
    """What each run writes."""


class Requirement(Section):
    phrase: Words
    """Its line in the request."""
    sql: Words
    """An SQL condition on the option `x`."""


class Clause(Section):
    phrase: Words
    """Its line in the request. It may state the plan's values, and a bound as {at_least}, {at_most} or {exactly}."""
    levels: Levels | None = None
    """The lowest and the highest level at which it is asked for. The default is all."""
    sum: str | None = None
    """The column to add up over the chosen options. The default is to count them."""

    def suits(self, level: int) -> bool:
        return self.levels is None or self.levels[0] <= level <= self.levels[1]


class Constraint(Clause):
    per: Many[str] = ()
    """Columns that divide the options into groups, each with a sum of its own."""
    across: str | None = None
    """A column that holds a JSON array, such as the hours that an option takes. Each item makes a group."""
    base: str | None = None
    """A column with the amount that a group's sum starts from."""
    at_least: Bound | None = None
    """A number, a state, a column, or `planted` for the lowest sum in the planted solution."""
    at_most: Bound | None = None
    """A number, a state, a column, or `planted` for the highest sum in the planted solution."""
    exactly: Bound | None = None
    """A number, a state or a column."""
    slack: NonNegativeInt = 0
    """How far a `planted` bound is loosened at level 1. At level L, it is this divided by L, rounded down."""

    @property
    def bounds(self) -> dict[str, Bound]:
        return {key: bound for key in BOUNDS if (bound := getattr(self, key)) is not None}


class Plan(Template):
    sql: Words
    """A query for the options, one in each row. It sees only the values that the user states."""
    code: Words
    """The options that meet the requirements, as a list, found with the public tools from those values."""
    do: Words
    """The tool code that takes one option, `x`."""
    key: Many[str] = Field(min_length=1)
    """The columns that tell the options apart. They hold names, and no generated keys."""
    chosen: Words
    """A query for the `key` of each option that has been taken. It must show every row that `allowed` lets in."""
    steps: tuple[PlantingStep, ...] = ()
    """More planting, after `setup`. Together they must leave a solution in place, which `chosen` then shows."""
    clear: Many[str] = Field(min_length=1)
    """SQL that takes the planted solution out again."""
    allowed: Many[Annotated[AllowedWrites, short_for("table")]] = Field(min_length=1)
    """The writes that taking options makes. Any other write fails."""
    requirements: dict[str, Requirement] = {}
    """By name, what each chosen option must meet by itself."""
    constraints: dict[str, Constraint] = Field(min_length=1)
    """By name, bounds on sums over the chosen options."""
    maximize: Clause | None = None
    """A sum that must come out as high as it can."""
    minimize: Clause | None = None
    """A sum that must come out as low as it can."""

    @property
    def objective(self) -> Clause | None:
        return self.maximize or self.minimize
