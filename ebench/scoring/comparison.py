"""Comparing two agents, or two labels, on the tasks that both finished."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ebench.scoring.drops import Drop, measure_drop
from ebench.scoring.metrics import Tally
from ebench.scoring.scores import preferred_builds
from ebench.scoring.statistics import Difference, paired_difference
from ebench.scoring.verdicts import judged
from ebench.store.builds import Build
from ebench.store.plans import Plan, read_plan
from ebench.store.retired import retired_tasks
from ebench.store.series import Series
from ebench.tasks import Task

_ALPHA = 0.05


@dataclass(frozen=True)
class Pairing:
    """Two sides' trials on one build, by task. Either may hold tasks that the other did not finish."""

    build: Build
    a: dict[str, Tally]
    b: dict[str, Tally]

    @property
    def shared(self) -> list[Task]:
        return [task for task in self.build.tasks if task.id in self.a and task.id in self.b]


@dataclass(frozen=True)
class Compared:
    """Each side's Avg on the same tasks, and on how many of them it did better."""

    a: float
    b: float
    gap: Difference
    a_better: int
    b_better: int


def compared(found: Sequence[Pairing], kind: str | None = None) -> Compared:
    """On the shared tasks, or on those of one kind."""
    a, b, pairs = {}, {}, {}
    for each in found:
        for task in each.shared:
            if kind in (None, task.kind):
                key = f"{each.build.name}/{task.id}"
                a[key], b[key] = _rate(each.a[task.id]), _rate(each.b[task.id])
                pairs[key] = task.pair and f"{each.build.name}/{task.pair}"
    wins, losses = sum(a[key] > b[key] for key in a), sum(a[key] < b[key] for key in a)
    return Compared(fmean(a.values()), fmean(b.values()), paired_difference(a, b, pairs), wins, losses)


def dropped(found: Sequence[Pairing]) -> Drop:
    """From A to B, by the test that nights use. Its tasks are named DOMAIN/ID."""
    a = {f"{each.build.name}/{task}": tally for each in found for task, tally in each.a.items()}
    b = {f"{each.build.name}/{task}": tally for each in found for task, tally in each.b.items()}
    drop = measure_drop(a, b, _ALPHA)
    assert drop, "a pairing has a shared task"
    return drop


def unfinished(side: Sequence[Series], builds: Sequence[Build]) -> dict[str, int]:
    """By domain, how many of the tasks that a side was asked for lack a trial, on the first build that it ran."""
    counts: dict[str, int] = {}
    for build in builds:
        if build.name not in counts and (ran := _ran(side, build)):
            series, source, plan = ran
            asked = {task.id for task in plan.tasks(source)} - retired_tasks(series.folder, source)
            counts[build.name] = len(asked - _tallies(series, source).keys())
    return {name: count for name, count in counts.items() if count}


def task_rates(series: Series, build: Build) -> dict[str, float]:
    return {task: _rate(tally) for task, tally in _tallies(series, build).items()}


def _rate(tally: Tally) -> float:
    return tally.passed / tally.trials


def _tallies(series: Series, build: Build) -> dict[str, Tally]:
    """Of each unretired task whose planned trials were all evaluated."""
    plan = read_plan(series, build)
    if plan is None or plan.failures:
        return {}
    passes: defaultdict[str, dict[int, bool]] = defaultdict(dict)
    for record in judged(series, build, []):
        if record["evaluated"]:
            passes[record["task_id"]][record["trial"]] = record["outcome"] == "passed"
    planned, retired = set(range(1, plan.trials + 1)), retired_tasks(series.folder, build)
    finished = [t.id for t in build.tasks if t.id not in retired and planned <= passes[t.id].keys()]
    # As in a score, further trials count only if every task has them: retrying failures gains nothing.
    each = plan.trials
    while finished and all(each + 1 in passes[task] for task in finished):
        each += 1
    passed = {task: sum(passes[task][n] for n in range(1, each + 1)) for task in finished}
    return {task: Tally(count, each - count) for task, count in passed.items()}


def pairings(a: Sequence[Series], b: Sequence[Series], builds: Sequence[Build]) -> list[Pairing]:
    """For each domain, the first of these builds in whose environment both sides finished some task."""
    found: dict[str, Pairing] = {}
    for build in builds:
        if build.name not in found:
            pairing = Pairing(build, _finished(a, build), _finished(b, build))
            if pairing.a.keys() & pairing.b.keys():
                found[build.name] = pairing
    return [found[name] for name in sorted(found)]


def _finished(side: Sequence[Series], build: Build) -> dict[str, Tally]:
    tallies = _tallies(*ran[:2]) if (ran := _ran(side, build)) else {}
    return {task: tallies[task] for task in build.task_ids if task in tallies}


def _ran(side: Sequence[Series], build: Build) -> tuple[Series, Build, Plan] | None:
    """Builds of one environment share trials, so a side may have run these tasks under another build."""
    for series in side:
        if series.subject.environment == build.fingerprint:
            for source in (build, *preferred_builds(series.folder)):
                if source.name == build.name and (plan := read_plan(series, source)):
                    return series, source, plan
    return None
