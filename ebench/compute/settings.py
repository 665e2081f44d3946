"""`compute` in benchmark.yaml."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ebench.domain import Section


class Compute(Section):
    scheduler: Annotated[str, Field(pattern=r"^((tcp|tls)://)?[^\s/@]+:\d+$")] | None = None
    """A Dask scheduler's address, such as tcp://host:8786."""
    workers: Annotated[int, Field(ge=1)] | None = None
    """Start a Dask cluster of so many processes on this machine."""
    processes: Annotated[int, Field(ge=1)] | None = None
    """Without Dask: how many processes build and play the baselines. The default is one for each core, up to 8."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if len(given := [name for name, value in self if value is not None]) > 1:
            raise ValueError(f"has both {given[0]} and {given[1]}; keep one")
        return self
