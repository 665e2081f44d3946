"""Hashes that decide what is made again, and which trials still count."""

from dataclasses import astuple
from importlib.metadata import version
from typing import Literal

from ebench.building.code import code_version
from ebench.building.mix import Mix
from ebench.building.specs import BuildSpec, domain_json
from ebench.domain import Domain
from ebench.models.spec import Model
from ebench.store.files import digest

Stage = Literal["schema", "database", "candidate_tasks", "validated_tasks"]

_DECIDES_ROWS = {"name", "now", "actor", "data", "words", "tables", "invariants"}


def stage_fingerprints(domain: Domain, spec: BuildSpec, mix: Mix, real_rows: str | None) -> dict[Stage, str]:
    """For each stage, a hash of all that it is made from, the code of its work and its checks included.

    `real_rows` is the checksum of the domain's real rows, if it has any.
    """
    whole = domain_json(domain)
    data = domain_json(domain, only=_DECIDES_ROWS)
    schema = digest(whole, asset_code("schema"))
    roles, panel = spec.roles, spec.roles.validators
    filler = _asked_of(spec, {"filler": roles.filler}, domain.description)
    database = digest(
        data, real_rows, spec.seed, spec.scale, asset_code("database"), version("faker"), filler
    )
    author = _asked_of(spec, {"author": roles.author})
    shares = [*map(astuple, mix.shares)]
    candidates = digest(schema, database, shares, spec.draw_seed, asset_code("candidate_tasks"), author)
    members = {f"validator {place}": model for place, model in enumerate(roles.panel)}
    review = _asked_of(
        spec,
        {"weak": roles.weak, "rewriter": roles.rewriter, **members},
        roles.quorum,
        panel.composed,
        panel.max_turns,
    )
    return {
        "schema": schema,
        "database": database,
        "candidate_tasks": candidates,
        "validated_tasks": digest(
            candidates, asset_code("validated_tasks"), version("pydantic-monty"), review, *spec.spared
        ),
    }


def _asked_of(spec: BuildSpec, roles: dict[str, Model | None], *more: object) -> list[object]:
    """All that decides what these roles are asked and answer. Keys, prices and limits on speed do not."""
    found: list[object] = [
        [
            role,
            model.voice | model.model_dump(exclude=set(Model.model_fields)),
            spec.prompts.get(role.split()[0]),
        ]
        for role, model in roles.items()
        if model
    ]
    return found and [*found, *more]


def asset_code(asset: str) -> str:
    """An asset imports both the work and its checks, so its code version covers the two."""
    return code_version(f"ebench.assets.{asset}")
