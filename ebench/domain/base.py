"""What every section of a user's YAML file shares."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from ebench.domain.scalars import stated
from ebench.errors import InputError

T = TypeVar("T")
Scalar = bool | int | float | str
Stated = Annotated[Scalar, BeforeValidator(stated)]
Location = tuple[str | int, ...]

# A list that may be written as its only item.
Many = Annotated[tuple[T, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])]


class Section(BaseModel):
    """A mapping in a YAML file. Unknown keys are errors."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        validate_by_name=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        """An optional key with nothing after it is what commenting out its entries leaves."""
        if not isinstance(data, dict) or None not in data.values():
            return {} if data is None else data
        optional = {
            field.alias or name
            for name, field in cls.model_fields.items()
            if not field.is_required() and field.default is not None
        }
        return {key: value for key, value in data.items() if value is not None or key not in optional}


@dataclass(frozen=True)
class Problem:
    """A fault at a place in a file. `cause` continues a sentence that starts with that place."""

    at: Location
    cause: str
    advice: str = ""

    def __str__(self) -> str:
        return (
            f"{'.'.join(map(str, self.at)) or 'the file'} {self.cause.rstrip('.')}.\n{self.advice}".rstrip()
        )


class ProblemError(InputError):
    """A problem that shows only while rows or tasks are made. Whoever has the document can add its line."""

    def __init__(self, problem: Problem, domain: str = "") -> None:
        super().__init__(f"{domain}: {problem}" if domain else str(problem))
        self.problem = problem

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args
