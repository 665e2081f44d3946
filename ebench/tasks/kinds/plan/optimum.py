"""The best plan, with HiGHS's proof that none is better."""

from ebench.tasks.kinds.plan.model import Choice, Model

_MAX_NODES = 300  # a limit on time would let the machine's load decide which tasks exist


def optimum(model: Model) -> Choice | None:
    """None if there is no plan, or the proof takes too long a search."""
    # SciPy is slow to import, and only the higher levels need it.
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import coo_array

    assert model.gains is not None
    terms = [
        (amount, row, place)
        for row, group in enumerate(model.groups)
        for place, amount in group.amounts.items()
    ]
    amounts, rows, places = zip(*terms, strict=True) if terms else ((), (), ())
    result = milp(
        [-gain for gain in model.gains],
        integrality=[1] * model.size,
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(
            coo_array((amounts, (rows, places)), shape=(len(model.groups), model.size)),
            [group.low - group.base for group in model.groups],
            [group.high - group.base for group in model.groups],
        ),
        options={"mip_rel_gap": 0, "node_limit": _MAX_NODES},
    )
    return tuple(place for place, taken in enumerate(result.x) if taken > 0.5) if result.success else None
