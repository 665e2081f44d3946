"""Turning the checked stages into a build."""

import shutil
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from ebench.authoring.bill import summed
from ebench.building.identity import environment_fingerprint
from ebench.building.specs import domain_json
from ebench.building.stages import PendingBuild
from ebench.environment.answering import RULE
from ebench.errors import InputError
from ebench.store.builds import DATABASE, DOMAIN, JUDGEMENTS, MANIFEST, TASKS, Build, Manifest
from ebench.store.files import checksums, creating, digest, save
from ebench.store.records import read_json
from ebench.tasks.task import QUESTION


def is_published(pending: PendingBuild) -> bool:
    """Whether the domain's current build is already this one."""
    try:
        build = pending.folder.current(pending.spec.name)
    except InputError:
        return False
    return build.manifest.recipe == pending.fingerprints["validated_tasks"] and build.intact


def publish(pending: PendingBuild) -> Build:
    """Gathers the stages into a build, and makes it the current one."""
    database, tasks = pending.passed("database") / DATABASE, pending.passed("validated_tasks")
    inputs = pending.fingerprints["validated_tasks"]
    fingerprint = environment_fingerprint(pending.domain, database)
    if pending.spec.kind == QUESTION:  # its episodes have another tool and another rule
        fingerprint = digest(fingerprint, RULE)
    # Models need not answer alike in another output folder, so the tasks themselves count too.
    build_id = digest(inputs, fingerprint, [task for task, _ in read_json(tasks / TASKS)])[:12]
    path = pending.folder.build_path(build_id)
    if not _intact(path):
        shutil.rmtree(path, ignore_errors=True)
        with creating(path) as scratch:
            for file in (database, tasks / TASKS, tasks / JUDGEMENTS):
                shutil.copyfile(file, scratch / file.name)
            (scratch / DOMAIN).write_text(domain_json(pending.domain), encoding="utf-8")
            outcomes = map(pending.outcome, pending.fingerprints)
            manifest = Manifest(
                id=build_id,
                name=pending.spec.name,
                fingerprint=fingerprint,
                recipe=inputs,
                created=datetime.now(UTC).isoformat(),
                release=version("open-ebench"),
                tasks=pending.spec.tasks,
                seed=pending.spec.seed,
                scale=pending.spec.scale,
                real_data=pending.data is not None,
                kind=pending.spec.kind,
                bill=tuple(summed(charge for outcome in outcomes if outcome for charge in outcome.bill)),
                checksums=checksums(scratch),
            )
            save(scratch / MANIFEST, manifest)
    build = Build(path)
    pending.folder.make_current(build)
    shutil.rmtree(pending.folder.failed_path(pending.spec.name), ignore_errors=True)
    return build


def _intact(path: Path) -> bool:
    try:
        return Build(path).intact
    except InputError:
        return False
