"""An agent's trials on a domain's tasks."""

from collections import Counter
from collections.abc import Sequence

import dagster as dg

from ebench.agents import Agent
from ebench.agents.adapted import unsolvable
from ebench.agents.context import context_warning
from ebench.assets.expectations import check_result, failures
from ebench.assets.partitions import domains_by_agents, pair
from ebench.assets.spending import open_budget
from ebench.building.outcomes import Failure
from ebench.environment.perturbations import Perturbation
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.resources.terminal import tell
from ebench.running.estimates import estimate
from ebench.running.real_data import refuse_remote
from ebench.running.reuse import reuse
from ebench.running.rollouts import census, pending, reject, roll_out
from ebench.store import Build
from ebench.store.agents import read_agent
from ebench.store.pins import chosen_build
from ebench.store.plans import Plan, save_plan
from ebench.store.series import DEFAULT_LABEL, Record, Series
from ebench.tasks import Task

CHECK = "one_record_per_trial"
SOLVABLE = "solvable_when_perturbed"


class RolloutsConfig(dg.Config):
    """What is left out comes from benchmark.yaml."""

    label: str = DEFAULT_LABEL
    build: str | None = None
    trials: int | None = None
    limit: int | None = None
    concurrency: int | None = None
    probe: bool | None = None
    """Check that the model returns tool calls before its first trial."""
    budget: float | None = None
    """US dollars. A paid launch from the UI needs one, here or in benchmark.yaml."""
    budget_key: str | None = None
    """Runs with one key share one budget. Default: the backfill's id, else the run's."""
    allow_real_data: bool | None = None
    """Let a build of real rows go to a model that is not on this machine."""
    dry_run: bool = False
    """Only estimate trials, tokens and cost."""


@dg.asset(
    partitions_def=domains_by_agents,
    deps=["validated_tasks"],
    check_specs=[
        dg.AssetCheckSpec(CHECK, asset="rollouts", description="No trial is lost or doubled.", blocking=True),
        dg.AssetCheckSpec(
            SOLVABLE,
            asset="rollouts",
            description="The adapted reference passes each perturbed task.",
            blocking=True,
        ),
    ],
    group_name="evaluate",
    kinds={"parquet"},
)
def rollouts(
    context: dg.AssetExecutionContext, config: RolloutsConfig, store: Store, models: Models, compute: Compute
) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """Each trial's transcript and net diff. Only trials that have not been evaluated yet are played."""
    domain, slug = pair(context)
    build, agent = (
        chosen_build(store.folder, domain, config.build or models.settings().build),
        read_agent(store.folder, slug),
    )
    asked = models.settings(
        trials=config.trials,
        limit=config.limit,
        concurrency=config.concurrency,
        budget=config.budget,
        probe=config.probe,
        allow_real_data=config.allow_real_data,
    )
    plan = Plan(trials=asked.trials, limit=asked.limit)
    series = Series.of(store.folder, build.fingerprint, agent, config.label)
    if config.dry_run:
        return _dry_run(series, build, agent, plan)
    if build.real_data and not asked.allow_real_data:
        refuse_remote(build.name, agent)
    budget = open_budget(context, store.folder, agent, asked.budget, config.budget_key)
    subject = f"{domain}: {agent.title}"
    with series.claimed(lambda: tell(context, f"{subject}: waiting for another run")):
        work = pending(store.folder, build, agent, trials=plan.trials, limit=plan.limit, label=config.label)
        reused = reuse(series, build, plan, work)
        if not agent.is_baseline:
            tell(context, f"{subject}: {reused}")
        if warning := context_warning(agent, build.environment, (task for task, _ in work)):
            tell(context, f"Warning: {warning}")
        solvable = _solvable(build, agent, [task for task, _ in work])
        if not solvable.passed:  # before anything is paid for
            return dg.MaterializeResult(check_results=[check_result(CHECK, []), solvable])
        cluster = compute.cluster(private=build.real_data and not asked.allow_real_data) if work else None
        save_plan(series, build, plan)
        with progress(subject, len(work)) as advance:
            stopped = roll_out(
                series,
                build,
                agent,
                work,
                asked.concurrency,
                advance,
                budget,
                probing=asked.probe,
                cluster=cluster,
            )
            if stopped:
                context.log.warning(f"{agent.model} was stopped. {stopped}")
        trials = census(series, build, plan)
        if found := _faults(trials):
            reject(series, build, plan, found)
    trials = [trial for trial in trials if trial["planned"]]
    return dg.MaterializeResult(
        metadata={
            "dagster/row_count": len(trials),
            "build": build.id,
            "label": config.label,
            "played": len(work),
            "reused": len(trials) - len(work),
            "why_played": reused.reasons,
            **({"budget": budget.summary()} if budget else {}),
            "not_evaluated": sum(not trial.get("evaluated") for trial in trials),
            "stop_reasons": dict(Counter(trial.get("stop_reason", "missing") for trial in trials)),
            **({"stopped": stopped} if stopped else {}),
        },
        check_results=[check_result(CHECK, found), solvable],
    )


def _dry_run(series: Series, build: Build, agent: Agent, plan: Plan) -> dg.MaterializeResult:  # type: ignore[type-arg]
    label = series.subject.label
    work = pending(series.folder, build, agent, trials=plan.trials, limit=plan.limit, label=label)
    reused, expected = reuse(series, build, plan, work), estimate(series, build, agent, work)
    stored = [trial for trial in census(series, build, plan) if trial["records"]]
    return dg.MaterializeResult(
        metadata={
            "dry_run": True,
            "build": build.id,
            "label": label,
            "reused": reused.reused,
            "why_played": reused.reasons,
            "estimate": str(expected),
            "estimated_trials": expected.trials,
            "estimated_tokens": expected.input_tokens + expected.output_tokens,
            **({} if expected.cost is None else {"estimated_cost": float(expected.cost)}),
        },
        check_results=[
            check_result(CHECK, _faults(stored) if stored else []),
            _solvable(build, agent, [task for task, _ in work]),
        ],
    )


def _solvable(build: Build, agent: Agent, tasks: Sequence[Task]) -> dg.AssetCheckResult:
    if not (agent.perturb and tasks):
        return check_result(SOLVABLE, [], {"tasks": 0})
    import great_expectations.expectations as gxe
    import pandas as pd

    perturbation = Perturbation(build.environment, agent.perturb, agent.perturb_seed)
    tried = unsolvable(perturbation, {task.id: task for task in tasks}.values())
    frame = pd.DataFrame(
        [(f"{task.id} ({fault})", not fault) for task, fault in tried], columns=["task", "passed"]
    )
    passes = gxe.ExpectColumnValuesToBeInSet(
        column="passed", value_set=[True], description="The adapted reference fails"
    )
    return check_result(SOLVABLE, failures(frame, [passes], label="task"), {"tasks": len(frame)})


def _faults(trials: Sequence[Record]) -> list[Failure]:
    import great_expectations.expectations as gxe
    import pandas as pd

    expectations = [
        gxe.ExpectColumnValuesToBeBetween(column="records", min_value=1, description="Trials have no record"),
        gxe.ExpectColumnValuesToBeBetween(
            column="records", max_value=1, description="Trials have two records"
        ),
    ]
    return failures(pd.DataFrame(trials, columns=["name", "records"]), expectations, label="name")
