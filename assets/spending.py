"""The budget that a run draws on."""

from collections.abc import Mapping
from typing import Any

import dagster as dg

from ebench.errors import InputError
from ebench.models.budget import is_free, required_prices
from ebench.models.spec import Model
from ebench.resources.terminal import is_attended
from ebench.store import Folder
from ebench.store.ledger import Ledger


def open_budget(
    context: dg.AssetExecutionContext, folder: Folder, model: Model, limit: float | None, key: str | None
) -> Ledger | None:
    """None if there is nothing to limit. One click in the UI can start many runs, so those need a limit."""
    if is_free(model):
        return None
    if limit is None:
        if is_attended():
            return None
        raise InputError(
            f"{model.model} may cost money, so a launch from the UI needs a budget.\n"
            "Set `budget` (US dollars) in the launch's config or in benchmark.yaml. "
            "If the model is free, give it `prices: {input: 0, output: 0}`."
        )
    required_prices(model)
    run = context.run
    # An automatic retry or a re-execution belongs to the launch that it repeats.
    return Ledger(folder, key or run.tags.get("dagster/backfill") or run.root_run_id or run.run_id, limit)


def is_dry_run(context: dg.AssetExecutionContext) -> bool:
    """For the steps that follow rollouts."""
    launched: Mapping[str, Any] = context.run.run_config
    return bool(launched.get("ops", {}).get("rollouts", {}).get("config", {}).get("dry_run"))
