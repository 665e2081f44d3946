"""Where composing, validation and rollouts run, as a Dagster resource."""

from pathlib import Path

import dagster as dg
from pydantic import Field

from ebench.compute.cluster import Cluster, connect
from ebench.compute.mapping import Mapper
from ebench.compute.processes import Processes, process_count
from ebench.config import load_config
from ebench.running.real_data import refuse_remote_scheduler


class Compute(dg.ConfigurableResource):  # type: ignore[type-arg]
    """Follows `compute` in benchmark.yaml."""

    config: str | None = Field(
        default=None, description="A path. Default: ./benchmark.yaml, else the bundled file."
    )

    def cluster(self, *, private: bool) -> Cluster | None:
        """`private` says that the work holds real rows, which the run may not send away."""
        config = load_config(Path(self.config) if self.config else None)
        scheduler, workers = config.compute.scheduler, config.compute.workers
        if scheduler and private and not config.allow_real_data:
            refuse_remote_scheduler(scheduler)
        return connect(scheduler, workers) if scheduler or workers else None

    def mapper(self, tasks: int, *, private: bool) -> Mapper:
        if cluster := self.cluster(private=private):
            return cluster
        processes = load_config(Path(self.config) if self.config else None).compute.processes
        return Processes(process_count(processes, tasks))
