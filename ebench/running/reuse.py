"""How many of a plan's trials are stored already, and why the rest are not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ebench.running.planning import planned_trials
from ebench.store.builds import Build
from ebench.store.plans import KEY, Plan, read_plan
from ebench.store.series import Series, Subject

if TYPE_CHECKING:
    from ebench.tasks import Task


@dataclass(frozen=True)
class Reuse:
    reused: int
    reasons: dict[str, int]
    """How many trials are to be played, for each reason."""

    def __str__(self) -> str:
        why = "; ".join(
            f"{reason}: {count}" if len(self.reasons) > 1 else reason
            for reason, count in self.reasons.items()
        )
        return f"reusing {self.reused} trials, {sum(self.reasons.values())} to run" + (why and f" ({why})")


def reuse(series: Series, build: Build, plan: Plan, work: Sequence[tuple[Task, int]]) -> Reuse:
    """Ask before the plan is saved: the one that it replaces tells what was left unfinished."""
    attempts = [
        record for record in series.attempts([*KEY, "stop_reason"]) if record["stop_reason"] != "probe"
    ]
    tried = {(record["task_id"], record["trial"]) for record in attempts}
    done = {(record["task_id"], record["trial"]) for record in attempts if record["evaluated"]}
    known = {task for task, _ in tried}
    # A new series that has only been claimed would read as an outside agent's, with a plan.
    before = read_plan(series, build) if series.exists else None
    planned = (
        {(task.id, number) for task, number in planned_trials(series.folder, build, before)}
        if before
        else set()
    )
    fresh_start = None if attempts else _why_none(series, build)

    def reason(task: str, number: int) -> str:
        if (task, number) in tried:
            return "not evaluated last time"
        if (task, number) in planned:
            return "left unfinished"
        return fresh_start or ("more trials" if task in known else "new tasks")

    reused = sum((task.id, number) in done for task, number in planned_trials(series.folder, build, plan))
    return Reuse(reused, dict(Counter(reason(task.id, number) for task, number in work)))


def similar_series(series: Series, build: Build) -> list[Series]:
    """The stored series of this model on any build of this domain, the most alike first."""
    builds = [other for other in series.folder.builds() if other.name == build.name]
    environments = {build.fingerprint, *(other.fingerprint for other in builds)}
    found = [
        other
        for other in Series.stored(series.folder)
        if other.subject.model == series.subject.model and other.subject.environment in environments
    ]
    found.sort(key=lambda other: -other.path.stat().st_mtime)
    return sorted(found, key=lambda other: len(_differences(series.subject, other.subject)))


def _why_none(series: Series, build: Build) -> str:
    for other in similar_series(series, build):
        if any(record["evaluated"] for record in other.attempts(KEY)):
            return ", ".join(_differences(series.subject, other.subject))
    return "first run"


def _differences(now: Subject, then: Subject) -> list[str]:
    new, old = _flat(now), _flat(then)
    found = [f"{name} changed" for name in sorted({*new, *old}) if new.get(name) != old.get(name)]
    if now.label != then.label:
        found.append(f'the stored trials have the label "{then.label}"')
    if now.environment != then.environment:
        found.append("new environment: its rows, tools or prompt changed")
    return found


def _flat(subject: Subject) -> dict[str, object]:
    settings = dict(subject.settings)
    parameters = settings.pop("parameters", {})
    return settings | {f"parameters.{name}": value for name, value in parameters.items()}
