"""The best plan, with HiGHS's proof that none is better."""

from functools import partial

from ebench.tasks.kinds.plan.model import Choice, Model

# Limits on the work, since one on time would let the machine's load decide which tasks exist.
_MAX_NODES = 300
_MAX_SPLIT = 500  # options that the relaxation takes in part. With more, the first node can take minutes
_TOLERANCE = 1e-6  # HiGHS's own, for a whole number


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
    solve = partial(
        milp,
        [-gain for gain in model.gains],
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(
            coo_array((amounts, (rows, places)), shape=(len(model.groups), model.size)),
            [group.low - group.base for group in model.groups],
            [group.high - group.base for group in model.groups],
        ),
    )
    # If the best plan that may take options in part takes none so, it is the best of all.
    result = solve()
    split = sum(_TOLERANCE < taken < 1 - _TOLERANCE for taken in result.x) if result.success else 0
    if split > _MAX_SPLIT:
        return None
    if split:
        result = solve(integrality=[1] * model.size, options={"mip_rel_gap": 0, "node_limit": _MAX_NODES})
    return tuple(place for place, taken in enumerate(result.x) if taken > 0.5) if result.success else None
