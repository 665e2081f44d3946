"""Where a task came from, which lets it be opened alone, and found again in another process."""

from typing import Annotated, Protocol
from urllib.parse import urlencode

from pydantic import Field, GetPydanticSchema

from ebench.environment import Environment


class Origin(Protocol):
    """It holds no rows, so a task is small when it is pickled."""

    @property
    def environment(self) -> Environment: ...

    @property
    def place(self) -> dict[str, str | int | None]:
        """With a task's id, all that it takes to find the task."""


UnstoredOrigin = Annotated[Origin | None, GetPydanticSchema(lambda _, of: of(None)), Field(exclude=True)]


def address_of(origin: Origin, task_id: str) -> str:
    given = {name: value for name, value in origin.place.items() if value is not None}
    return urlencode(given | {"id": task_id}, safe="/")
