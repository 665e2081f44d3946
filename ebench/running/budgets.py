"""Whether calls of a model draw on a budget."""

from ebench.errors import InputError
from ebench.models.budget import is_free, required_prices
from ebench.models.spec import Model
from ebench.store.folder import Folder
from ebench.store.ledger import Ledger


def ledger_for(
    folder: Folder, model: Model, limit: float | None, key: str, *, attended: bool
) -> Ledger | None:
    """None if there is nothing to limit. One click in the UI can start many runs, so those need a limit."""
    if is_free(model) or (limit is None and attended):
        return None
    if limit is None:
        raise InputError(
            f"{model.model} may cost money, so a launch from the UI needs a budget.\n"
            "Set `budget` (US dollars) in the launch's config or in benchmark.yaml. "
            "If the model is free, give it `prices: {input: 0, output: 0}`."
        )
    required_prices(model)
    return Ledger(folder, key, limit)
