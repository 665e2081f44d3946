"""The models and the workers that take part in a stage of a build."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import dagster as dg

from ebench.assets.spending import open_budget
from ebench.authoring.prompting import read_overrides
from ebench.authoring.role_models import RoleModels, Terms
from ebench.authoring.roles import Roles
from ebench.building.stages import PendingBuild
from ebench.compute.mapping import Mapper
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.terminal import tell
from ebench.run_config import AuthoringSettings, CallSettings
from ebench.running.real_data import refuse_remote
from ebench.store import Build, Folder
from ebench.store.replies import Replies


def open_role_models(
    context: dg.AssetExecutionContext, pending: PendingBuild, models: Models, config: AuthoringSettings
) -> RoleModels:
    spec = pending.spec
    terms = _terms(context, pending.folder, spec.roles, spec.name if pending.data else None, models, config)
    return RoleModels(spec.roles, spec.prompts, Replies(pending.folder), terms)


def open_teacher(
    context: dg.AssetExecutionContext,
    folder: Folder,
    build: Build,
    models: Models,
    config: AuthoringSettings,
    name: str | None,
    api_base: str | None,
) -> RoleModels:
    configured = models.settings().with_flags(teacher=name, roles_api_base=api_base).roles
    roles = Roles(teacher=configured.teacher)
    terms = _terms(context, folder, roles, build.name if build.real_data else None, models, config)
    # A teacher calls no tool, so there is nothing to probe.
    return RoleModels(
        roles, read_overrides(configured.prompts), Replies(folder), replace(terms, probing=False)
    )


def lazy_mapper(
    compute: Compute, config: AuthoringSettings, tasks: int, *, real_data: bool
) -> Callable[[], Mapper]:
    """A stage that is reused starts no worker."""
    return partial(compute.mapper, tasks, private=real_data and not config.allow_real_data)


def _terms(
    context: dg.AssetExecutionContext,
    folder: Folder,
    roles: Roles,
    real: str | None,
    models: Models,
    config: AuthoringSettings,
) -> Terms:
    """`real` is the domain's name, if it holds real rows."""
    if not roles.models:
        return Terms()
    asked = models.settings(config.part(CallSettings))
    if real and not asked.allow_real_data and not config.offline:
        for model in roles.models:
            refuse_remote(real, model)
    budget = partial(open_budget, context, folder, limit=asked.budget, key=config.budget_key)
    return Terms(budget, asked.concurrency, asked.probe, config.offline, partial(tell, context))
