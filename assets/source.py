"""Each domain's YAML, as a source whose version changes when its meaning does."""

import warnings

import dagster as dg

from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains
from ebench.building.mix import ALL
from ebench.building.specs import BuildSpec, build_specs, domain_json
from ebench.domain import read_domain
from ebench.domain.kept import data_checksum, data_file
from ebench.domain.kinds import KIND_NAMES
from ebench.errors import InputError
from ebench.resources.store import Store
from ebench.store import Folder, digest

# Dagster is pinned to one minor version, and a user can do nothing about these.
warnings.filterwarnings("ignore", ".*`(observable_source_asset|DataVersionsByPartition)`", dg.BetaWarning)


def source_version(folder: Folder, spec: BuildSpec) -> str:
    try:
        domain, _ = read_domain(source := spec.path(folder))
        read = domain.for_kinds(KIND_NAMES if ALL in spec.kinds else spec.kinds)
        content = domain_json(read) + (data_checksum(data_file(domain, source)) or "")
    except InputError as error:  # a broken file is a change too; `schema` reports it
        content = str(error)
    asked = (spec.tasks, spec.kinds, spec.levels, spec.seed, spec.task_seed, spec.scale)
    return digest(content, *asked, spec.roles.model_dump_json(), spec.prompts)


@dg.observable_source_asset(
    partitions_def=domains,
    group_name="build",
    description="The domain's YAML, with the tasks, kinds, levels, seed and scale asked of it.",
)
@own_errors()
def domain_yaml(store: Store) -> dg.DataVersionsByPartition:
    folder = store.folder
    return dg.DataVersionsByPartition(
        {name: source_version(folder, spec) for name, spec in build_specs(folder).items()}
    )
