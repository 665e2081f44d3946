"""Playing the trials that a plan still lacks, or saying what that would take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ebench.agents import Agent, Trial
from ebench.agents.adapted import unsolvable
from ebench.agents.context import context_warning
from ebench.building.outcomes import Failure, Progress
from ebench.compute.cluster import Cluster
from ebench.compute.mapping import HERE, Mapper
from ebench.compute.signals import run_interruptibly
from ebench.domain import Row
from ebench.environment.perturbations import Perturbation
from ebench.models.budget import Budget
from ebench.models.destinations import key_notice
from ebench.running.estimates import Estimate, estimate
from ebench.running.planning import TrialRecords, count_records, pending, reject
from ebench.running.real_data import refuse_remote
from ebench.running.request import RolloutRequest
from ebench.running.reuse import Reuse, reuse
from ebench.store.builds import Build
from ebench.store.ledger import Ledger
from ebench.store.plans import save_plan
from ebench.store.series import Series
from ebench.store.unfinished import UnfinishedTrials

if TYPE_CHECKING:
    from ebench.tasks import Task

RecordCheck = Callable[[Sequence[TrialRecords]], Sequence[Failure]]


@dataclass(frozen=True)
class Launcher:
    """What whoever starts the trials provides."""

    tell: Callable[[str], None]
    progress: Progress
    budget: Callable[[], Ledger | None]
    mapper: Callable[[int], Mapper]
    """Given the number of tasks that are to be played."""


@dataclass(frozen=True)
class TrialCounts:
    played: int
    reused: int
    not_evaluated: int
    stop_reasons: dict[str, int]
    cut_offs: int = 0
    """Replies that reached the limit on output tokens."""
    stopped: str | None = None
    """Why the run gave up, if it did."""
    budget: str | None = None
    """What has been spent, in a sentence."""


@dataclass(frozen=True)
class Solvability:
    """Whether the adapted reference passes the perturbed tasks that are to be played."""

    tasks: int = 0
    failures: Sequence[Failure] = ()


@dataclass(frozen=True)
class Rollouts:
    reuse: Reuse
    solvability: Solvability
    record_failures: Sequence[Failure] = ()
    counts: TrialCounts | None = None
    """None after a dry run, and if a task was unsolvable."""
    estimate: Estimate | None = None
    """Only after a dry run."""


def play_rollouts(request: RolloutRequest, launcher: Launcher, check: RecordCheck) -> Rollouts:
    """Plays what has not been evaluated yet. Trials in which `check` finds a fault are kept from being scored."""
    series, build, agent, plan = request.series, request.build, request.agent, request.plan
    if request.private:
        refuse_remote(build.name, agent)
    budget = launcher.budget()
    with series.claimed(lambda: launcher.tell(f"{request.title}: waiting for another run")):
        work = pending(series, build, plan)
        reused = reuse(series, build, plan, work)
        if not agent.is_baseline:
            launcher.tell(f"{request.title}: {reused}")
        if work and (notice := key_notice(agent)):
            launcher.tell(notice)
        if warning := context_warning(agent, build.environment, (task for task, _ in work)):
            launcher.tell(f"Warning: {warning}")
        if (solvable := solvability(build, agent, work)).failures:  # before anything is paid for
            return Rollouts(reused, solvable)
        mapper = launcher.mapper(len({task.id for task, _ in work})) if work else HERE
        save_plan(series, build, plan)
        with launcher.progress(request.title, len(work)) as advance:
            concurrency, probing = request.config.concurrency, request.config.probe
            stopped = roll_out(
                series, build, agent, work, concurrency, advance, budget, probing=probing, mapper=mapper
            )
        trials = count_records(series, build, plan)
        if failures := check(trials):
            reject(series, build, plan, [str(failure) for failure in failures])
    planned = [trial for trial in trials if trial.planned]
    counts = TrialCounts(
        played=len(work),
        reused=len(planned) - len(work),
        not_evaluated=sum(not trial.evaluated for trial in planned),
        stop_reasons=dict(Counter(trial.stop_reason for trial in planned)),
        cut_offs=sum(trial.cut_offs for trial in planned),
        stopped=stopped,
        budget=budget.summary() if budget else None,
    )
    return Rollouts(reused, solvable, failures, counts)


def estimate_rollouts(request: RolloutRequest, check: RecordCheck) -> Rollouts:
    """A dry run: it calls no model and writes nothing. `check` sees the trials that are stored."""
    series, build, agent, plan = request.series, request.build, request.agent, request.plan
    work = pending(series, build, plan)
    stored = [trial for trial in count_records(series, build, plan) if trial.records]
    return Rollouts(
        reuse(series, build, plan, work),
        solvability(build, agent, work),
        check(stored) if stored else (),
        estimate=estimate(series, build, agent, work),
    )


def solvability(build: Build, agent: Agent, work: Sequence[tuple[Task, int]]) -> Solvability:
    if not (agent.perturb and work):
        return Solvability()
    tasks = {task.id: task for task, _ in work}
    tried = unsolvable(Perturbation(build.environment, agent.perturb, agent.perturb_seed), tasks.values())
    rows: list[Row] = [{"task": f"{task.id} ({fault})"} for task, fault in tried if fault]
    failure = Failure.in_rows("The adapted reference fails", len(rows), rows, "task")
    return Solvability(len(tasks), [failure] if rows else ())


def roll_out(
    series: Series,
    build: Build,
    agent: Agent,
    work: Sequence[tuple[Task, int]],
    concurrency: int,
    advance: Callable[[], None] = lambda: None,
    budget: Budget | None = None,
    *,
    probing: bool = False,
    mapper: Mapper = HERE,
) -> str | None:
    """Plays and stores these trials, under the caller's claim. Returns the reason if it had to give up."""
    from ebench.agents.batch import play_all
    from ebench.running.scripts import scripted_records

    if agent.is_baseline:
        series.add_all(scripted_records(agent, build.environment, work, concurrency, mapper), advance)
        return None
    kept = None if agent.is_function else UnfinishedTrials(series)

    def keep(trial: Trial) -> None:
        series.add(trial)
        if kept and (trial.evaluated or trial.stop_reason == "provider_fault"):
            kept.remove(trial.task_id, trial.number)
        if trial.stop_reason != "probe":
            advance()

    stopped = None
    if work:
        playing = play_all(
            agent,
            build.environment,
            work,
            keep,
            concurrency,
            budget,
            probing=probing,
            cluster=mapper if isinstance(mapper, Cluster) else None,
            kept=kept,
        )
        stopped = run_interruptibly(playing)
    series.gather()
    return stopped
