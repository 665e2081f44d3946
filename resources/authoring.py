"""The run config of a build."""

import dagster as dg

from ebench.run_config import AuthoringSettings


class Authoring(dg.ConfigurableResource, AuthoringSettings):  # type: ignore[type-arg]
    """What is built, and how the config's `roles` may be called. What is left out comes from benchmark.yaml."""
