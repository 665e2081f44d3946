"""Comparing two agents, or two labels, on the tasks that both finished."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ebench.scoring.scores import preferred_builds
from ebench.scoring.statistics import Difference, paired_difference
from ebench.scoring.verdicts import judged
from ebench.store.builds import Build
from ebench.store.plans import read_plan
from ebench.store.retired import retired_tasks
from ebench.store.series import Series
from ebench.tasks import Task


@dataclass(frozen=True)
class Pairing:
    """Two sides' pass rates on one build. Either may hold tasks that the other did not finish."""

    build: Build
    a: dict[str, float]
    b: dict[str, float]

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
                a[key], b[key] = each.a[task.id], each.b[task.id]
                pairs[key] = task.pair and f"{each.build.name}/{task.pair}"
    wins, losses = sum(a[key] > b[key] for key in a), sum(a[key] < b[key] for key in a)
    return Compared(fmean(a.values()), fmean(b.values()), paired_difference(a, b, pairs), wins, losses)


def task_rates(series: Series, build: Build) -> dict[str, float]:
    """The pass rate of each unretired task whose planned trials were all evaluated."""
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
    return {task: sum(passes[task][n] for n in range(1, each + 1)) / each for task in finished}


def pairings(a: Sequence[Series], b: Sequence[Series], builds: Sequence[Build]) -> list[Pairing]:
    """For each domain, the first of these builds in whose environment both sides finished some task."""
    found: dict[str, Pairing] = {}
    for build in builds:
        if build.name not in found:
            pairing = Pairing(build, _rates(a, build), _rates(b, build))
            if pairing.a.keys() & pairing.b.keys():
                found[build.name] = pairing
    return [found[name] for name in sorted(found)]


def _rates(side: Sequence[Series], build: Build) -> dict[str, float]:
    """Builds of one environment share trials, so a side may have run these tasks under another build."""
    for series in side:
        if series.subject.environment == build.fingerprint:
            for source in (build, *preferred_builds(series.folder)):
                if source.name == build.name and read_plan(series, source):
                    rates = task_rates(series, source)
                    return {task.id: rates[task.id] for task in build.tasks if task.id in rates}
    return {}
