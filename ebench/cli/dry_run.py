"""`ebench run --dry-run`."""

from collections.abc import Sequence

from ebench.config import Config
from ebench.models.budget import dollars
from ebench.running.estimates import estimate
from ebench.running.reuse import reuse
from ebench.running.rollouts import pending
from ebench.store import Build, Folder
from ebench.store.plans import Plan
from ebench.store.series import Series


def show_estimates(folder: Folder, builds: Sequence[Build], config: Config, label: str) -> None:
    plan, estimates = Plan(trials=config.trials, limit=config.limit), []
    for build in builds:
        for agent in config.agents():
            series = Series.of(folder, build.fingerprint, agent, label)
            work = pending(folder, build, agent, trials=plan.trials, limit=plan.limit, label=label)
            estimates.append(estimate(series, build, agent, work))
            print(f"{build.name}: {agent.title}: {reuse(series, build, plan, work)}")
            print(f"  {estimates[-1]}", flush=True)
    trials = sum(each.trials for each in estimates)
    tokens = sum(each.input_tokens + each.output_tokens for each in estimates)
    known = sum(each.cost or 0 for each in estimates)
    cost = f"cost {dollars(known)}"
    if any(each.cost is None for each in estimates):
        cost = "cost unknown" + (f" ({dollars(known)} for the models with prices)" if known else "")
    print(f"\nDry run: {trials} trials, about {tokens:,} tokens, {cost}. No model was called.")
    if config.budget is not None and known > config.budget:
        print(f"The budget of {dollars(config.budget)} would stop the run early.")
