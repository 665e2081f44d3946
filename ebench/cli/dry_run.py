"""`ebench run --dry-run`."""

from collections.abc import Sequence

from ebench.models.budget import dollars
from ebench.running.estimates import estimate
from ebench.running.planning import pending
from ebench.running.request import RolloutRequest
from ebench.running.reuse import reuse


def show_estimates(requests: Sequence[RolloutRequest], budget: float | None) -> None:
    estimates = []
    for request in requests:
        series, build, plan = request.series, request.build, request.plan
        work = pending(series, build, plan)
        estimates.append(estimate(series, build, request.agent, work))
        print(f"{request.title}: {reuse(series, build, plan, work)}")
        print(f"  {estimates[-1]}", flush=True)
    trials = sum(each.trials for each in estimates)
    tokens = sum(each.tokens for each in estimates)
    known = sum(each.cost or 0 for each in estimates)
    cost = f"cost {dollars(known)}"
    if any(each.cost is None for each in estimates):
        cost = "cost unknown" + (f" ({dollars(known)} for the models with prices)" if known else "")
    print(f"\nDry run: {trials} trials, about {tokens:,} tokens, {cost}. No model was called.")
    if budget is not None and known > budget:
        print(f"The budget of {dollars(budget)} would stop the run early.")
