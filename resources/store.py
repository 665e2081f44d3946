"""The output folder as a Dagster resource."""

from contextlib import ExitStack

import dagster as dg
from pydantic import PrivateAttr

from ebench.building.locks import domain_lock
from ebench.resources.run_locks import RunLock
from ebench.resources.tracebacks import traceback_scope
from ebench.store import Folder


class Store(dg.ConfigurableResource):  # type: ignore[type-arg]
    """Where builds, trials and scores are kept."""

    root: str = "ebench-out"
    _held: ExitStack = PrivateAttr(default_factory=ExitStack)

    @property
    def folder(self) -> Folder:
        return Folder(self.root)

    def hold_domain(self, context: dg.AssetExecutionContext) -> Folder:
        """Takes the lock on the run's domain until the run ends, so that no build comes between its steps."""
        self._held.enter_context(domain_lock(self.folder, context.partition_key, context.log.info))
        return self.folder

    def setup_for_execution(self, context: dg.InitResourceContext) -> None:
        if context.run:  # a tick has none
            self._held.enter_context(RunLock(self.folder, context.run.run_id).held())
            self._held.enter_context(traceback_scope())

    def teardown_after_execution(self, context: dg.InitResourceContext) -> None:
        self._held.close()
