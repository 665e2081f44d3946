"""Hashes that decide what is made again, and which trials still count."""

import sqlite3
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from ebench.building.specs import BuildSpec, domain_json
from ebench.domain import Domain
from ebench.models.spec import Model
from ebench.store.files import digest

Stage = Literal["schema", "database", "candidate_tasks", "validated_tasks"]

_TASKS_ONLY = ("parts", "derive", "tasks")


def stage_fingerprints(domain: Domain, spec: BuildSpec, kept: str | None) -> dict[Stage, str]:
    """For each stage, a hash of all that it is made from, the engine's code included.

    `kept` is the checksum of the domain's real rows, if it has any.
    """
    whole = domain_json(domain)
    data = domain_json(domain, without=(*_TASKS_ONLY, "tools", "description"))
    schema = digest(whole, _code("domain", "fill", "environment", "sandbox"))
    roles, panel = spec.roles, spec.roles.validators
    filler = _asked_of(spec, {"filler": roles.filler}, domain.description)
    database = digest(data, kept, spec.seed, spec.scale, _code("domain", "fill"), version("faker"), filler)
    author = _asked_of(spec, {"author": roles.author})
    candidates = digest(schema, database, spec.tasks, spec.kind, _code("tasks", "grading"), author)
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
        "validated_tasks": digest(candidates, version("pydantic-monty"), review),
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
    return found and [*found, *more, _code("authoring")]


def traces_fingerprint() -> str:
    return _code("training", "tasks", "environment", "sandbox", "grading")


def read_only(database: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)


@cache
def _code(*packages: str) -> str:
    root = Path(__file__).parents[1]
    files = [
        file
        for package in packages
        for file in sorted((root / package).rglob("*"))
        if file.suffix in (".py", ".md")
    ]
    return digest([file.read_text(encoding="utf-8") for file in files])
