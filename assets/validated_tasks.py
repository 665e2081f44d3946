"""The candidates that pass every gate. With them, a build is complete."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import dagster as dg

from ebench.assets import markdown
from ebench.assets.candidate_tasks import candidate_tasks, rejected_hint
from ebench.assets.expectations import failures
from ebench.assets.model_access import open_role_models
from ebench.assets.partitions import domains
from ebench.assets.stages import Materialized, blocking, materialize
from ebench.authoring.author import Author
from ebench.authoring.review import Review
from ebench.authoring.role_models import RoleModels
from ebench.authoring.submission import together
from ebench.building.publishing import publish
from ebench.building.stages import CANDIDATES, Outcome, PendingBuild
from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.resources.authoring import Authoring
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.store.builds import DATABASE, JUDGEMENTS, TASKS
from ebench.store.records import read_records, write_records
from ebench.tasks import CAPABILITIES, Candidate, Judgement, Task, candidates_for, compose
from ebench.tasks.gates.stream import Gates
from ebench.tasks.task import WRITTEN, funnel

_PATIENCE = 6


@dg.asset(
    partitions_def=domains,
    deps=[candidate_tasks],
    group_name="build",
    kinds={"parquet"},
    check_specs=blocking(
        "validated_tasks",
        solvable="As stored, each task is passed by its reference and failed by doing nothing. "
        "No written task is rejected.",
        count="There are as many tasks as were asked for.",
    ),
)
def validated_tasks(
    context: dg.AssetExecutionContext, store: Store, models: Models, authoring: Authoring, compute: Compute
) -> Materialized:
    """The tasks that passed the seven gates, and why the others did not."""
    pending = PendingBuild.resume(store.folder, context.partition_key)
    proposed, role_models = (
        pending.passed("candidate_tasks"),
        open_role_models(context, pending, models, authoring),
    )
    mapper = partial(
        compute.mapper, pending.spec.tasks, private=bool(pending.data) and not authoring.allow_real_data
    )
    result = materialize(
        pending, "validated_tasks", partial(_validate, pending, proposed, role_models, mapper)
    )
    if pending.outcome("validated_tasks"):
        context.add_asset_metadata({"build": publish(pending).id})
    return result


def _validate(
    pending: PendingBuild, proposed: Path, role_models: RoleModels, mapper: Callable[[], Mapper], into: Path
) -> Outcome:
    environment = Environment(pending.domain, pending.passed("database") / DATABASE)
    spec, stored = pending.spec, read_records(proposed / CANDIDATES, Candidate)
    review, author = Review(environment, role_models, spec.tasks), None
    if role_models.roles.author:
        held = read_records(proposed / JUDGEMENTS, Judgement)
        author = Author(environment, role_models, role_models.roles.author, spec.seed, spec.tasks, held)
        written = [candidate for candidate in stored if candidate.source == WRITTEN]
        stream = together(environment, written, chain(held, author.submissions(lambda: review.lacking)))
    else:
        # Where the gates reject unusually many, the same stream is drawn further before giving up.
        exhausted = len(stored) < candidates_for(spec.tasks)
        more = () if exhausted else compose(environment, seed=spec.seed, kind=spec.kind, mapper=mapper())
        further = islice(more, len(stored), _PATIENCE * len(stored))
        gates = Gates(environment)
        # One after the other, because a mapper draws ahead, and drawing further repeats the stored draws.
        stream = chain.from_iterable(gates.judge_all(part, mapper()) for part in (stored, further))
    with progress(f"{spec.name}: validating tasks", spec.tasks) as advance:
        judgements = review.select(stream, advance)
    hopeless = review.hopeless or (author and author.hopeless)
    write_records(into / JUDGEMENTS, Judgement, judgements)
    write_records(into / TASKS, Task, [judgement.task for judgement in judgements if judgement.task])
    tasks = read_records(into / TASKS, Task)
    tagged = [(name, sum(name in task.capabilities for task in tasks)) for name in CAPABILITIES]
    return Outcome(
        facts={
            "dagster/row_count": len(tasks),
            "shapes": len({task.shape for task in tasks}),
            "gate funnel": markdown.table(("gate", "reached", "rejected"), funnel(judgements)),
            "capabilities": markdown.table(("capability", "tasks"), tagged),
            "sample": markdown.table(("id", "instruction"), [(t.id, t.instruction) for t in tasks[:5]]),
        },
        failures=_check(pending, environment, tasks, judgements, hopeless or None),
        bill=role_models.bill(),
    )


def _check(
    pending: PendingBuild,
    environment: Environment,
    tasks: Sequence[Task],
    judgements: Sequence[Judgement],
    hopeless: str | None,
) -> dict[str, list[str]]:
    import great_expectations.expectations as gxe
    import pandas as pd

    frame = pd.DataFrame(
        [(task.id, *_replay(environment, task)) for task in tasks], columns=["id", "idle", "reference"]
    )
    solvable = [
        gxe.ExpectColumnValuesToBeInSet(column="idle", value_set=[False], description="Doing nothing passes"),
        gxe.ExpectColumnValuesToBeInSet(
            column="reference", value_set=[True], description="The reference fails"
        ),
    ]
    wanted = pending.spec.tasks
    count = gxe.ExpectTableRowCountToEqual(value=wanted, description=f"{wanted} tasks were asked for")
    if short := failures(frame, [count]):
        rejected = ", ".join(f"{gate} {number}" for gate, _, number in funnel(judgements) if number)
        short += [
            f"Of {len(judgements)} candidates, the gates rejected: {rejected or 'none'}.",
            f"{rejected_hint(pending.spec.name)} {hopeless or 'Ask for fewer tasks, or add rows, tools or parts.'}",
        ]
    refused = [
        f"The written task {j.candidate.shape} ({j.candidate.id}) failed the gate {j.failed_gate}: {j.reason}"
        for j in judgements
        if j.candidate.source == WRITTEN and j.failed_gate
    ]
    return {"solvable": refused + failures(frame, solvable, label="id"), "count": short}


def _replay(environment: Environment, task: Task) -> tuple[bool, bool]:
    """Whether the task is passed before its reference's calls, and after them."""
    with task.episode(environment) as episode:
        idle = episode.grade().passed
        accepted = [episode.call(call.tool, call.arguments).ok for call in task.reference if call.writes]
        return idle, all(accepted) and episode.grade().passed
