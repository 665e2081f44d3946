"""Making a set of training traces, which is kept only once it has passed its checks."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ebench.authoring.role_models import RoleModels
from ebench.building.fingerprints import asset_code
from ebench.building.mix import Share
from ebench.building.outcomes import Failure, Outcome, Progress, checked_once
from ebench.compute.mapping import Mapper
from ebench.environment import MODES, Environment
from ebench.environment.modes import mode_named
from ebench.store import Build, Folder, digest
from ebench.tasks import Task
from ebench.tasks.identity import diff_of
from ebench.training.recording import recorded
from ebench.training.teacher import taught
from ebench.training.trace import Trace, is_grounded, replays
from ebench.training.trace_sets import (
    held_out,
    passing_trials,
    read_traces,
    trace_id,
    traces_path,
    write_traces,
)
from ebench.training.trace_tasks import training_tasks

_AT_ONCE = 16
_FAULTS = {
    "replay": "These traces give other results on a fresh episode, or fail",
    "held_out": "These traces have a piece of the test split, or the diff of one of its tasks",
    "grounded": "These traces mention what had not been observed yet",
}


@dataclass(frozen=True)
class TracesSpec:
    count: int
    modes: Sequence[str]
    shares: Mapping[Share, float]
    """The weight of each kind and level."""
    seed: int
    model: str | None = None
    """Take all of this model's passed trials, in place of fresh traces."""

    def __post_init__(self) -> None:
        for mode in self.modes:
            mode_named(mode)


@dataclass(frozen=True)
class TracesSummary:
    counts: dict[str, dict[str, int]]
    """By the task's kind, then by mode."""

    @property
    def total(self) -> int:
        return sum(sum(modes.values()) for modes in self.counts.values())


def build_traces(
    folder: Folder,
    build: Build,
    spec: TracesSpec,
    role_models: RoleModels,
    mapper: Callable[[], Mapper],
    progress: Progress,
    expect: Callable[[Sequence[str]], Sequence[Failure]],
) -> Outcome[TracesSummary]:
    """The outcome's fingerprint is the key for `traces_path`. `expect` counts the traces, given their ids."""
    benchmark = held_out(folder, build)

    def work(into: Path) -> Outcome[TracesSummary]:
        with progress(f"{build.name}: recording traces", None if spec.model else spec.count) as advance:
            if spec.model:
                write_traces(into, passing_trials(folder, build, spec.model))
            else:
                write_traces(into, _fresh(build, benchmark, spec, role_models, mapper(), advance))
        with progress(f"{build.name}: checking traces", None):
            outcome = _checked(build.environment, benchmark, read_traces(into, build), expect)
        return outcome.model_copy(update={"bill": role_models.bill()})

    made_from = (
        sorted(map(trace_id, passing_trials(folder, build, spec.model)))
        if spec.model
        else [
            spec.count,
            spec.modes,
            [(str(share), weight) for share, weight in spec.shares.items()],
            spec.seed,
            role_models.fingerprint("teacher"),
        ]
    )
    key = digest(build.id, sorted(task.id for task in benchmark), made_from, asset_code("training_traces"))
    return checked_once(traces_path(folder, key), key, TracesSummary, work)


def _fresh(
    build: Build,
    benchmark: Sequence[Task],
    spec: TracesSpec,
    role_models: RoleModels,
    mapper: Mapper,
    advance: Callable[[], None],
) -> Iterator[Trace]:
    environment = build.environment
    tasks = training_tasks(build, benchmark, spec.shares, spec.seed, mapper)
    plain = (recorded(environment, task, mode) for task in tasks for mode in MODES if mode in spec.modes)
    # A phrase may hold, by chance, the name of a row that comes later.
    traces = islice((trace for trace in _distinct(plain) if is_grounded(environment, trace)), spec.count)
    while batch := list(islice(traces, _AT_ONCE)):
        if teacher := role_models.roles.teacher:
            batch = role_models.run([taught(environment, role_models, teacher, trace) for trace in batch])
        for trace in batch:
            advance()
            yield trace


def _distinct(traces: Iterator[Trace]) -> Iterator[Trace]:
    """Two tasks may differ only in what a solver never sees, such as an event that touches other rows."""
    seen = set()
    for trace in traces:
        if (name := trace_id(trace)) not in seen:
            seen.add(name)
            yield trace


def _checked(
    environment: Environment,
    benchmark: Sequence[Task],
    stored: Iterator[Trace],
    expect: Callable[[Sequence[str]], Sequence[Failure]],
) -> Outcome[TracesSummary]:
    tested = {diff_of(environment.domain, task) for task in benchmark if task.split != "train"}
    ids: list[str] = []
    faulty: dict[str, list[str]] = {check: [] for check in _FAULTS}
    counts: dict[str, Counter[str]] = {}
    for trace in stored:
        ids.append(trace_id(trace))
        counts.setdefault(trace.task.kind, Counter())[trace.mode] += 1
        if not replays(environment, trace):
            faulty["replay"].append(ids[-1])
        if trace.task.split != "train" or diff_of(environment.domain, trace.task) in tested:
            faulty["held_out"].append(ids[-1])
        if not is_grounded(environment, trace):
            faulty["grounded"].append(ids[-1])
    found = {check: Failure.naming(fault, faulty[check]) for check, fault in _FAULTS.items()}
    summary = TracesSummary({kind: dict(modes) for kind, modes in counts.items()})
    return Outcome(summary=summary, failures={**found, "count": expect(ids)})
