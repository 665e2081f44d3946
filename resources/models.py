"""benchmark.yaml as a Dagster resource."""

from pathlib import Path

import dagster as dg
from pydantic import Field

from ebench.config import Config, load_config
from ebench.run_config import Settings


class Models(dg.ConfigurableResource):  # type: ignore[type-arg]
    """The models, and every setting that a run does not state itself."""

    config: str | None = Field(
        default=None, description="A path. Default: ./benchmark.yaml, else the bundled file."
    )

    def settings(self, run: Settings | None = None) -> Config:
        config = load_config(Path(self.config) if self.config else None)
        return config.with_settings(run) if run else config
