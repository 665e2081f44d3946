"""Where composing, validation and rollouts run, as a Dagster resource."""

from pathlib import Path
from urllib.parse import urlsplit

import dagster as dg

from ebench.compute.cluster import Cluster, connect
from ebench.compute.mapping import HERE, Mapper
from ebench.config import load_config
from ebench.errors import InputError
from ebench.running.real_data import is_loopback

_WORTH_PROCESSES = 30  # tasks


class Compute(dg.ConfigurableResource):  # type: ignore[type-arg]
    """Follows `compute` in benchmark.yaml."""

    config: str | None = None
    """A path. Without one: ./benchmark.yaml, else the bundled file."""

    def cluster(self, *, private: bool) -> Cluster | None:
        """`private` says that the work holds real rows, which the run may not send away."""
        config = load_config(Path(self.config) if self.config else None)
        scheduler, workers = config.compute.scheduler, config.compute.workers
        host = urlsplit(f"//{scheduler.rpartition('/')[2]}").hostname if scheduler else "localhost"
        if private and not config.allow_real_data and not is_loopback(host or ""):
            raise InputError(
                f"This domain holds real data, and the Dask scheduler {scheduler} is not on this machine. "
                "Nothing was sent.\nTo send it, pass --allow-real-data."
            )
        return connect(scheduler, workers) if scheduler or workers else None

    def mapper(self, tasks: int, *, private: bool) -> Mapper:
        if cluster := self.cluster(private=private):
            return cluster
        processes = load_config(Path(self.config) if self.config else None).compute.processes
        if processes is None and tasks < _WORTH_PROCESSES:
            return HERE
        from ebench.compute.processes import Processes

        return Processes(processes)
