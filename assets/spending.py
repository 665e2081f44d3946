"""The budget that a Dagster run draws on."""

import dagster as dg

from ebench.models.spec import Model
from ebench.resources.terminal import is_attended
from ebench.running.budgets import ledger_for
from ebench.store import Folder
from ebench.store.ledger import Ledger


def open_budget(
    context: dg.AssetExecutionContext, folder: Folder, model: Model, limit: float | None, key: str | None
) -> Ledger | None:
    return ledger_for(folder, model, limit, key or launch_id(context.run), attended=is_attended())


def launch_id(run: dg.DagsterRun) -> str:
    """A backfill's runs are one launch. An automatic retry or a re-execution belongs to the one that it repeats."""
    return run.tags.get("dagster/backfill") or run.root_run_id or run.run_id
