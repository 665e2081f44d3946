"""A short request, as people write them, from which a kind of task draws many."""

from typing import Annotated

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from ebench.domain.base import Many, Section, Stated
from ebench.domain.written import Words


def _two_levels(given: object, parse: ValidatorFunctionWrapHandler) -> object:
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise ValueError("should give the lowest and the highest level, as in [1, 5]")
    return parse(given)


Level = Annotated[int, Field(ge=1)]
Levels = Annotated[tuple[Level, Level], WrapValidator(_two_levels)]


class Template(Section):
    phrase: Many[Words] = Field(min_length=1)
    """The request, with a {slot} for each value that it states. From a list, one is drawn."""
    actors: str | None = None
    """A query for the users who would ask this. The default is everyone."""
    levels: Levels | None = None
    """The lowest and the highest level that it suits. The default is all."""
    states: dict[str, Annotated[tuple[Stated, ...], Field(min_length=1)] | str] = {}
    """Values, each drawn from a list or a query. A query sees the earlier ones, and the size as `:n`."""
    samples: dict[str, str] = {}
    """Sets of `:n` values, each drawn from a query. Later SQL reads one as `IN :name` or `json_each(:name)`."""
    setup: Many[str] = ()
    """SQL that plants rows before the episode opens. It sees the states, the samples and `:n`."""
    sql: Words
    """A query for the rows to act on, about `:n` of them. It sees only the values that the user states."""
    code: Words
    """The same rows, as a list, found with the public tools from those values."""
    do: Words
    """The tool code that acts on one of those rows, `x`."""

    def suits(self, level: int) -> bool:
        return self.levels is None or self.levels[0] <= level <= self.levels[1]
