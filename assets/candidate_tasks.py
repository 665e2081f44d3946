"""Tasks as the composer or an author proposes them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import dagster as dg

from ebench.assets import markdown
from ebench.assets.database import database
from ebench.assets.expectations import failures
from ebench.assets.model_access import open_role_models
from ebench.assets.partitions import domains
from ebench.assets.stages import Materialized, blocking, materialize
from ebench.authoring.author import Author
from ebench.authoring.role_models import RoleModels
from ebench.building.stages import CANDIDATES, Outcome, PendingBuild
from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.resources.authoring import Authoring
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.sandbox.parsing import parse
from ebench.store.builds import DATABASE, JUDGEMENTS
from ebench.store.records import write_records
from ebench.tasks import CAPABILITIES, Candidate, Judgement, candidates_for, compose
from ebench.tasks.written import written_candidates


@dg.asset(
    partitions_def=domains,
    deps=[database, "schema"],
    group_name="build",
    kinds={"parquet"},
    check_specs=blocking(
        "candidate_tasks",
        well_formed="There are candidates, each distinct, with an instruction and two programs.",
    ),
)
def candidate_tasks(
    context: dg.AssetExecutionContext, store: Store, models: Models, authoring: Authoring, compute: Compute
) -> Materialized:
    """Instructions with their oracles and witnesses, composed from the domain's parts or written by a model."""
    pending = PendingBuild.resume(store.folder, context.partition_key)
    environment = Environment(pending.domain, pending.passed("database") / DATABASE)
    role_models = open_role_models(context, pending, models, authoring)
    mapper = partial(
        compute.mapper, pending.spec.tasks, private=bool(pending.data) and not authoring.allow_real_data
    )
    return materialize(
        pending, "candidate_tasks", partial(_propose, pending, environment, role_models, mapper)
    )


def _propose(
    pending: PendingBuild,
    environment: Environment,
    role_models: RoleModels,
    mapper: Callable[[], Mapper],
    into: Path,
) -> Outcome:
    spec, hopeless = pending.spec, None
    wanted = spec.tasks if role_models.roles.author else candidates_for(spec.tasks)
    candidates: list[Candidate] = []
    with progress(
        f"{spec.name}: {'authoring' if role_models.roles.author else 'composing'} tasks", wanted
    ) as advance:
        if role_models.roles.author:
            author, submissions = (
                Author(environment, role_models, role_models.roles.author, spec.seed, spec.tasks),
                [],
            )
            candidates += written_candidates(environment)
            for judgement in author.submissions(lambda: wanted - len(candidates)):
                submissions.append(judgement)
                if judgement.task and judgement.candidate.id not in {each.id for each in candidates}:
                    candidates.append(judgement.candidate)
                    advance()
            write_records(into / JUDGEMENTS, Judgement, submissions)
            hopeless = author.hopeless
        else:
            for candidate in islice(
                compose(environment, seed=spec.seed, kind=spec.kind, mapper=mapper()), wanted
            ):
                candidates.append(candidate)
                advance()
    write_records(into / CANDIDATES, Candidate, candidates)
    return Outcome(
        facts={
            "dagster/row_count": len(candidates),
            "shapes": len({candidate.shape for candidate in candidates}),
            "sample": markdown.table(("id", "instruction"), [(c.id, c.instruction) for c in candidates[:5]]),
        },
        failures={"well_formed": [hopeless, rejected_hint(spec.name)] if hopeless else _check(candidates)},
        bill=role_models.bill(),
    )


def rejected_hint(domain: str) -> str:
    return f"See why with `ebench tasks --domain {domain} --rejected`."


def _check(candidates: Sequence[Candidate]) -> list[str]:
    import great_expectations.expectations as gxe
    import pandas as pd

    frame = pd.DataFrame(
        [
            (
                c.id,
                c.instruction,
                _parses(c.oracle),
                _parses(c.witness),
                set(c.capabilities) <= {*CAPABILITIES},
            )
            for c in candidates
        ],
        columns=["id", "instruction", "oracle", "witness", "tags"],
    )
    true = partial(gxe.ExpectColumnValuesToBeInSet, value_set=[True])
    expectations = [
        gxe.ExpectTableRowCountToBeBetween(
            min_value=1,
            description="No task can be composed without a write tool and read tools that lead to its rows",
        ),
        gxe.ExpectColumnValuesToBeUnique(column="id", description="Candidates repeat"),
        gxe.ExpectColumnValuesToMatchRegex(column="instruction", regex=r"\S", description="No instruction"),
        true(column="oracle", description="The oracle is not a program"),
        true(column="witness", description="The witness is not a program"),
        true(column="tags", description="Unknown capabilities"),
    ]
    return failures(frame, expectations, label="id")


def _parses(program: str) -> bool:
    try:
        return bool(parse(program).body)
    except (SyntaxError, ValueError):
        return False
