"""Traces to fine-tune on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import dagster as dg
from pydantic import Field

from ebench.assets.expectations import failures
from ebench.assets.model_access import open_teacher
from ebench.assets.partitions import domains
from ebench.assets.stages import Materialized, blocking, described
from ebench.authoring.role_models import RoleModels
from ebench.building.fingerprints import traces_fingerprint
from ebench.building.stages import Outcome, kept_outcome, make_checked
from ebench.compute.mapping import Mapper
from ebench.environment import MODES
from ebench.errors import InputError, suggest
from ebench.resources.authoring import Authoring
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.store import Build, digest
from ebench.store.pins import chosen_build
from ebench.tasks import Task
from ebench.tasks.split import split_of
from ebench.training.recording import recorded
from ebench.training.stream import training_tasks
from ebench.training.teacher import taught
from ebench.training.trace import Trace, diff_of, is_grounded, replays
from ebench.training.trace_sets import (
    held_out,
    passing_trials,
    read_traces,
    trace_id,
    traces_path,
    write_traces,
)

_AT_ONCE = 16
_CHECKS = {
    "replay": "Each trace gives the same results on a fresh episode, and passes.",
    "held_out": "No trace has the shape or the diff of a task in the test split.",
    "grounded": "No reasoning mentions what had not been observed yet.",
    "count": "There are as many distinct traces as were asked for.",
}


class TracesConfig(dg.Config):
    count: int = Field(default=100, ge=1)
    modes: list[str] = Field(default=["tools"], min_length=1)
    """`tools`, `code` or both."""
    questions: float = Field(default=0.25, ge=0, le=1)
    """Their share of the tasks."""
    seed: int = 0
    build: str | None = None
    teacher: str | None = None
    """A model that writes the reasoning. Default: roles.teacher, else the parts' own phrases."""
    api_base: str | None = None
    model: str | None = None
    """Take all of this model's passed trials, in place of fresh traces."""


@dg.asset(
    partitions_def=domains,
    deps=["validated_tasks"],
    group_name="train",
    kinds={"parquet"},
    check_specs=blocking("training_traces", **_CHECKS),
)
def training_traces(
    context: dg.AssetExecutionContext,
    config: TracesConfig,
    store: Store,
    models: Models,
    authoring: Authoring,
    compute: Compute,
) -> Materialized:
    """The witnesses' real calls and results on fresh tasks, with reasoning and a final answer."""
    for mode in set(config.modes) - set(MODES):
        raise InputError(f'"{mode}" is not a mode. {suggest(mode, MODES)}')
    folder = store.folder
    build = chosen_build(folder, context.partition_key, config.build or models.settings().build)
    role_models = open_teacher(context, folder, build, models, authoring, config.teacher, config.api_base)
    benchmark = held_out(folder, build)
    test = [task for task in benchmark if split_of(task.shape) == "test"]
    trials = partial(passing_trials, folder, build)

    def work(into: Path) -> Outcome:
        mapper = compute.mapper(config.count, private=build.real_data and not authoring.allow_real_data)
        write_traces(
            into,
            trials(config.model) if config.model else _fresh(build, benchmark, config, role_models, mapper),
        )
        return _checked(build, test, into, config).model_copy(update={"bill": role_models.bill()})

    asked = config.model_dump(include={"count", "modes", "questions", "seed"})
    made_from = (
        sorted(map(trace_id, trials(config.model)))
        if config.model
        else [asked, role_models.fingerprint("teacher")]
    )
    key = digest(build.id, sorted(task.id for task in benchmark), made_from, traces_fingerprint())
    path = traces_path(folder, key)
    kept = kept_outcome(path)
    return described(
        kept or make_checked(path, work), key, reused=kept is not None, traces=key, build=build.id
    )


def _fresh(
    build: Build, benchmark: Sequence[Task], config: TracesConfig, role_models: RoleModels, mapper: Mapper
) -> Iterator[Trace]:
    environment = build.environment
    tasks = training_tasks(environment, benchmark, config.seed, config.questions, mapper)
    plain = (recorded(environment, task, mode) for task in tasks for mode in MODES if mode in config.modes)
    # A phrase may hold, by chance, the name of a row that comes later.
    traces = islice((trace for trace in plain if is_grounded(environment, trace)), config.count)
    with progress(f"{build.name}: recording traces", config.count) as advance:
        while batch := list(islice(traces, _AT_ONCE)):
            if teacher := role_models.roles.teacher:
                batch = role_models.run([taught(environment, role_models, teacher, trace) for trace in batch])
            for trace in batch:
                advance()
                yield trace


def _checked(build: Build, test: Sequence[Task], path: Path, config: TracesConfig) -> Outcome:
    """The traces are read back, so that it is the stored ones which are checked."""
    import great_expectations.expectations as gxe
    import pandas as pd

    environment, rows, kinds = build.environment, [], Counter[str]()
    diffs = {diff_of(environment, task) for task in test}
    with progress(f"{build.name}: checking traces"):
        for trace in read_traces(path):
            apart = split_of(trace.task.shape) == "train" and diff_of(environment, trace.task) not in diffs
            rows.append(
                (trace_id(trace), replays(environment, trace), apart, is_grounded(environment, trace))
            )
            kinds[f"{trace.task.kind} traces in {trace.mode} mode"] += 1
    frame = pd.DataFrame(rows, columns=["id", "replay", "held_out", "grounded"])
    found = {
        name: failures(
            frame,
            [gxe.ExpectColumnValuesToBeInSet(column=name, value_set=[True], description="Not so")],
            label="id",
        )
        for name in frame.columns[1:]
    }
    short = (
        f"{config.model} has no passed trial on the train split"
        if config.model
        else "The domain has too few shapes"
    )
    enough = gxe.ExpectTableRowCountToBeBetween(
        min_value=1 if config.model else config.count, description=short
    )
    distinct = gxe.ExpectColumnValuesToBeUnique(column="id", description="Traces repeat")
    return Outcome(
        facts={"dagster/row_count": len(rows), **kinds},
        failures=found | {"count": failures(frame, [enough, distinct])},
    )
