"""Tasks as the composer or an author proposes them."""

from collections.abc import Sequence
from functools import partial
from textwrap import shorten
from typing import Any

import dagster as dg

from ebench.assets.database import database
from ebench.assets.expectations import failures
from ebench.assets.model_access import lazy_mapper, open_role_models
from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains
from ebench.assets.stages import Materialized, blocking, described, table
from ebench.building.candidates import CandidatesSummary, build_candidates
from ebench.building.code import code_version
from ebench.building.outcomes import Failure
from ebench.building.stages import PendingBuild
from ebench.domain.names import printable
from ebench.resources.authoring import Authoring
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.resources.terminal import is_attended, tell
from ebench.tasks import CAPABILITIES, Candidate, Task
from ebench.tasks.composer.selection import MAX_SOURCE_ROWS

_LONG_BUILD = 30  # tasks


@dg.asset(
    partitions_def=domains,
    deps=[database, "schema"],
    group_name="build",
    kinds={"parquet"},
    code_version=code_version(__name__),
    check_specs=blocking(
        "candidate_tasks",
        well_formed="There are candidates, each distinct, with an instruction and two programs.",
    ),
)
@own_errors()
def candidate_tasks(
    context: dg.AssetExecutionContext, store: Store, models: Models, authoring: Authoring, compute: Compute
) -> Materialized:
    """Instructions with their oracles and witnesses, composed from the domain's parts or written by a model."""
    pending = PendingBuild.resume(store.hold_domain(context), context.partition_key)
    role_models = open_role_models(context, pending, models, authoring)
    mapper = lazy_mapper(compute, authoring, pending.spec.tasks, real_data=bool(pending.data))
    # A request may hold real rows, which a log should not.
    watched = is_attended() and pending.spec.tasks >= _LONG_BUILD and not pending.data
    show = partial(_show, context) if watched else None
    outcome = build_candidates(pending, role_models, mapper, progress, expect_candidates, show)
    return described(outcome, tasks_metadata(outcome.summary))


def _show(context: dg.AssetExecutionContext, task: Task) -> None:
    request = shorten(printable(task.instruction), 240, placeholder=" ...")
    tell(context, f"{context.partition_key}: proved a first task, of {len(task.reference)} calls: {request}")


def tasks_metadata(summary: CandidatesSummary) -> dict[str, Any]:
    shares = sorted((share.kind, share.level or "", share.count) for share in summary.shares)
    return {
        "dagster/row_count": summary.count,
        "shapes": summary.shapes,
        "kinds and levels": table(("kind", "level", "count"), shares),
        "sample": table(("id", "instruction"), summary.sample.items()),
    }


def expect_candidates(candidates: Sequence[Candidate]) -> list[Failure]:
    import great_expectations.expectations as gxe
    import pandas as pd

    frame = pd.DataFrame(
        [(each.id, each.instruction, each.capabilities) for each in candidates],
        columns=["id", "instruction", "capability"],
    )
    each_candidate = [
        gxe.ExpectTableRowCountToBeBetween(
            min_value=1,
            description="No task can be composed without a write tool, and read tools that lead to its rows "
            f"by lists of at most {MAX_SOURCE_ROWS} in all their pages",
        ),
        gxe.ExpectColumnValuesToBeUnique(column="id", description="Candidates repeat"),
        gxe.ExpectColumnValuesToMatchRegex(column="instruction", regex=r"\S", description="No instruction"),
    ]
    known = gxe.ExpectColumnValuesToBeInSet(
        column="capability", value_set=list(CAPABILITIES), description="Unknown capabilities"
    )
    return [
        *failures(frame[["id", "instruction"]], each_candidate, label="id"),
        *failures(frame.explode("capability"), [known], label="id"),
    ]
