"""How a domain says what its tables are filled with. docs/domains.md explains it."""

from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, NonNegativeInt, Tag, model_validator

from ebench.domain.base import Many, Scalar, Section

Weight = Annotated[float, Field(ge=0, le=1e12)]
Skew = Annotated[float, Field(ge=-10, le=10)]
Bound = Annotated[Many[Scalar], Field(min_length=1)]

_SOURCES = ("choice", "range", "faker", "pattern", "sql", "derive")


class Fill(Section):
    """Where a column's values come from."""

    choice: tuple[Scalar, ...] | dict[str, Weight] | None = None
    """Values to pick from, or a weight for each."""
    range: tuple[Bound, Bound] | None = None
    """The lowest and highest value: a literal, `now-30d`, a column, a path, or a list of these."""
    step: Scalar | None = None
    """The spacing of a range's values, such as 5, 0.25 or 30m."""
    skew: Skew = 0
    """For a range: above 0 favors low values, below 0 high ones. For a reference: favors a few parents."""
    faker: str | None = None
    """A Faker method, such as `name` or `city`."""
    locales: Many[str] = ()
    """Faker's locales, such as en_US."""
    pattern: Many[str] | None = None
    """Texts to pick from, in which {name} is a word list, a column, a path or a span such as {1-99}."""
    sql: str | None = None
    """An expression that may use :now, :nth, rand() and the row's other columns as :column."""
    derive: str | None = None
    """An expression on the row `x`, computed once every table is filled."""
    nulls: float = Field(default=0, ge=0, le=1)
    """The share of rows that hold no value."""
    where: str | None = None
    """For a reference: a condition that the parent `x` must meet. It sees this row's columns as :column."""
    prefer: str | None = None
    """Like `where`, but for four rows in five, and only while such parents last."""

    @property
    def source(self) -> str | None:
        """The key that gives the values, if there is one."""
        return next((key for key in _SOURCES if getattr(self, key) is not None), None)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        given = [key for key in _SOURCES if getattr(self, key) is not None]
        if len(given) > 1:
            raise ValueError(f"has both {given[0]} and {given[1]}; keep one")
        partners: dict[str, tuple[str | None, ...]] = {
            "step": ("range",),
            "locales": ("faker",),
            "skew": ("range", None),
            "where": (None,),
            "prefer": (None,),
        }
        for key, sources in partners.items():
            if getattr(self, key) and self.source not in sources:
                fault = (
                    f"cannot have both {key} and {self.source}" if given else f"has {key} but no {sources[0]}"
                )
                raise ValueError(fault)
        weights = self.choice.values() if isinstance(self.choice, dict) else [1]
        if self.choice == () or self.pattern == () or not any(weights):
            raise ValueError("has nothing to pick from")
        if self.derive and self.nulls:
            raise ValueError("cannot have both nulls and derive")
        return self


class RowSource(Section):
    """Rows that follow from other tables."""

    per: str | None = None
    """A reference column. Each parent that meets the column's `where` gets a number of rows."""
    range: tuple[NonNegativeInt, NonNegativeInt] = (1, 1)
    """The fewest and most rows for each parent."""
    skew: Skew = 0
    """Above 0 favors few rows, below 0 many."""
    sql: str | None = None
    """A query. Each result is a row, and gives the columns that it names."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (self.per is None) == (self.sql is None):
            raise ValueError('needs either the key "per" or the key "sql"')
        if self.sql and (self.range != (1, 1) or self.skew):
            raise ValueError("cannot have range or skew beside sql")
        if self.range[0] > self.range[1]:
            raise ValueError("has a range that ends before it starts")
        return self


def _form(rows: object) -> str:
    """Which form the user meant, so that an error speaks of that form alone."""
    if isinstance(rows, dict | RowSource):
        return "a source"
    return "a list" if isinstance(rows, list | tuple) else "a count"


Rows = Annotated[
    Annotated[NonNegativeInt, Tag("a count")]
    | Annotated[RowSource, Tag("a source")]
    | Annotated[tuple[dict[str, Any], ...], Tag("a list")],
    Discriminator(_form),
]
