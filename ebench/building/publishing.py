"""Turning the checked stages into a build."""

import json
import shutil
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from ebench.authoring.bill import summed
from ebench.building.identity import environment_fingerprint
from ebench.building.specs import BuildSpec, domain_json
from ebench.building.stages import PendingBuild
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.store.builds import (
    DATABASE,
    DOMAIN,
    INTERFACE,
    JUDGEMENTS,
    MANIFEST,
    MIXED,
    TASKS,
    Build,
    Manifest,
    discard_if_damaged,
)
from ebench.store.files import checksums, creating, digest, save
from ebench.store.records import read_json


def is_published(pending: PendingBuild) -> bool:
    """Whether the domain's current build is already this one."""
    try:
        build = pending.folder.current(pending.spec.name)
    except InputError:
        return False
    return (
        pending.folder.current_inputs(build.name) == pending.fingerprints["validated_tasks"] and build.intact
    )


def publish(pending: PendingBuild) -> Build:
    """Gathers the stages into a build, and makes it the current one, unless its shares were made to measure."""
    database, tasks = pending.passed("database") / DATABASE, pending.passed("validated_tasks")
    environment = Environment(pending.domain, database)
    fingerprint = _fingerprint(environment, pending.spec.kind)
    path = pending.folder.build_path(_build_id(fingerprint, pending.spec, domain_json(pending.domain), tasks))
    write_build(pending, path, environment, fingerprint, tasks / TASKS, tasks / JUDGEMENTS)
    build = Build(path)
    if not pending.spec.shares:
        pending.folder.make_current(build, pending.fingerprints["validated_tasks"])
    shutil.rmtree(pending.folder.failed_path(pending.spec.name), ignore_errors=True)
    return build


def is_true_to_id(build: Build) -> bool:
    """Whether its id is the hash of its rows, tools, prompt and tasks. Checksums can be written anew; this cannot."""
    domain = (build.path / DOMAIN).read_text(encoding="utf-8")
    fingerprint = _fingerprint(build.environment, "change" if build.kind == MIXED else build.kind)
    return (fingerprint, _build_id(fingerprint, build.manifest, domain, build.path)) == (
        build.fingerprint,
        build.id,
    )


def _fingerprint(environment: Environment, kind: str) -> str:
    """Trials are kept by fingerprint, and an outside agent answers for every build that has its own."""
    return digest(environment_fingerprint(environment), kind)


def _build_id(fingerprint: str, facts: BuildSpec | Manifest, domain: str, tasks: Path) -> str:
    described = {name: getattr(facts, name) for name in ("name", "tasks", "seed", "scale")}
    return digest(fingerprint, described, domain, read_json(tasks / TASKS))[:12]


def write_build(
    pending: PendingBuild, path: Path, environment: Environment, fingerprint: str, *files: Path
) -> None:
    """The folder's name is the build's id. One that is there already stays, unless it is damaged."""
    discard_if_damaged(path)
    if path.is_dir():
        return
    with creating(path) as scratch:
        for file in (pending.passed("database") / DATABASE, *files):
            shutil.copyfile(file, scratch / file.name)
        (scratch / DOMAIN).write_text(domain_json(pending.domain), encoding="utf-8")
        (scratch / INTERFACE).write_text(json.dumps(asdict(environment.interface)), encoding="utf-8")
        outcomes = map(pending.outcome, pending.fingerprints)
        manifest = Manifest(
            id=path.name,
            name=pending.spec.name,
            fingerprint=fingerprint,
            recipe=pending.fingerprints["validated_tasks"],
            created=datetime.now(UTC).isoformat(),
            release=version("open-ebench"),
            tasks=pending.spec.tasks,
            seed=pending.spec.seed,
            scale=pending.spec.scale,
            real_data=pending.data is not None,
            kind=MIXED if pending.spec.mixed else pending.spec.kind,
            kinds=tuple(dict.fromkeys(share.kind for share in pending.mix.shares)),
            levels=tuple(sorted({share.level for share in pending.mix.shares if share.level})),
            bill=tuple(summed(charge for outcome in outcomes if outcome for charge in outcome.bill)),
            checksums=checksums(scratch),
        )
        save(scratch / MANIFEST, manifest)
