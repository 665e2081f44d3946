"""A build in the making. A stage is kept, and offered to the next, only once it has passed its checks."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Self

from pydantic import Field

from ebench.authoring.bill import Charge, summed
from ebench.building.fingerprints import Stage, environment_fingerprint, stage_fingerprints
from ebench.building.specs import BuildSpec, domain_json
from ebench.domain import Domain
from ebench.domain.kept import data_checksum, data_file
from ebench.environment.answering import RULE
from ebench.errors import InputError
from ebench.store.builds import DATABASE, DOMAIN, JUDGEMENTS, MANIFEST, TASKS, Build, Manifest
from ebench.store.files import Stored, altered, checksums, creating, digest, restore, save
from ebench.store.folder import Folder
from ebench.store.records import read_json
from ebench.tasks.task import QUESTION

CANDIDATES = "candidates.parquet"
_OUTCOME = "outcome.json"


class Outcome(Stored):
    """What making a stage showed."""

    facts: dict[str, int | str]
    """Counts, and Markdown."""
    failures: dict[str, list[str]]
    """For each check, what it found."""
    bill: Sequence[Charge] = ()
    checksums: dict[str, str] = Field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return not any(self.failures.values())


class _Plan(Stored):
    recipe: BuildSpec
    domain: str


class _Failed(Exception):
    pass


class PendingBuild:
    """One reading of a domain's YAML, and the stages that follow from it."""

    def __init__(self, folder: Folder, spec: BuildSpec, domain: Domain) -> None:
        self.folder = folder
        self.spec = spec
        self.domain = domain
        self.data = None if domain.data is None else data_file(domain, spec.path(folder))
        self.fingerprints = stage_fingerprints(domain, spec, data_checksum(self.data))

    @classmethod
    def begin(cls, folder: Folder, spec: BuildSpec, read: Callable[[], Domain]) -> Self:
        """Starts the build that later stages resume. If the YAML cannot be read, there is none."""
        file = folder.domain_path(spec.name) / "draft.json"
        file.unlink(missing_ok=True)
        domain = read()
        save(file, _Plan(recipe=spec, domain=domain_json(domain)))
        return cls(folder, spec, domain)

    @classmethod
    def resume(cls, folder: Folder, name: str) -> Self:
        if not (file := folder.domain_path(name) / "draft.json").is_file():
            raise _not_offered(name, "schema")
        plan = restore(file, _Plan)
        return cls(folder, plan.recipe, Domain.model_validate_json(plan.domain))

    def is_current(self) -> bool:
        """Whether the domain's current build is already this one."""
        try:
            build = self.folder.current(self.spec.name)
        except InputError:
            return False
        return build.manifest.recipe == self.fingerprints["validated_tasks"] and build.intact

    def outcome(self, stage: Stage) -> Outcome | None:
        """The outcome of a stage that passed its checks and has not been touched since."""
        return kept_outcome(self._path(stage))

    def passed(self, stage: Stage) -> Path:
        """A stage's folder, if it and every stage before it passed their checks."""
        stages = list(self.fingerprints)
        for earlier in stages[: stages.index(stage) + 1]:
            if not self.outcome(earlier):
                raise _not_offered(self.spec.name, earlier)
        return self._path(stage)

    def make(self, stage: Stage, work: Callable[[Path], Outcome]) -> Outcome:
        """Has `work` fill and check a folder. One that fails is set aside for a person to look at."""
        aside = self.folder.failed_path(self.spec.name)
        shutil.rmtree(aside, ignore_errors=True)
        return make_checked(self._path(stage), work, aside)

    def publish(self) -> Build:
        """Gathers the stages into a build, and makes it the current one."""
        database, tasks = self.passed("database") / DATABASE, self.passed("validated_tasks")
        inputs = self.fingerprints["validated_tasks"]
        fingerprint = environment_fingerprint(self.domain, database)
        if self.spec.kind == QUESTION:  # its episodes have another tool and another rule
            fingerprint = digest(fingerprint, RULE)
        # Models need not answer alike in another output folder, so the tasks themselves count too.
        build_id = digest(inputs, fingerprint, [task for task, _ in read_json(tasks / TASKS)])[:12]
        path = self.folder.build_path(build_id)
        if not _intact(path):
            shutil.rmtree(path, ignore_errors=True)
            with creating(path) as scratch:
                for file in (database, tasks / TASKS, tasks / JUDGEMENTS):
                    shutil.copyfile(file, scratch / file.name)
                (scratch / DOMAIN).write_text(domain_json(self.domain), encoding="utf-8")
                outcomes = map(self.outcome, self.fingerprints)
                manifest = Manifest(
                    id=build_id,
                    name=self.spec.name,
                    fingerprint=fingerprint,
                    recipe=inputs,
                    created=datetime.now(UTC).isoformat(),
                    release=version("open-ebench"),
                    tasks=self.spec.tasks,
                    seed=self.spec.seed,
                    scale=self.spec.scale,
                    real_data=self.data is not None,
                    kind=self.spec.kind,
                    bill=tuple(summed(charge for outcome in outcomes if outcome for charge in outcome.bill)),
                    checksums=checksums(scratch),
                )
                save(scratch / MANIFEST, manifest)
        build = Build(path)
        self.folder.make_current(build)
        shutil.rmtree(self.folder.failed_path(self.spec.name), ignore_errors=True)
        return build

    def _path(self, stage: Stage) -> Path:
        return self.folder.root / "stages" / f"{stage}-{self.fingerprints[stage]}"


def kept_outcome(path: Path) -> Outcome | None:
    try:
        outcome = restore(path / _OUTCOME, Outcome)
    except InputError:
        return None
    return None if altered(path, outcome.checksums) else outcome


def make_checked(path: Path, work: Callable[[Path], Outcome], aside: Path | None = None) -> Outcome:
    """The folder exists afterwards only if its checks passed."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(_Failed), creating(path) as scratch:
        outcome = work(scratch).model_copy(update={"checksums": checksums(scratch)})
        save(scratch / _OUTCOME, outcome)
        if not outcome.passed:
            if aside:
                shutil.copytree(scratch, aside, dirs_exist_ok=True)
            raise _Failed
    return outcome


def _intact(path: Path) -> bool:
    try:
        return Build(path).intact
    except InputError:
        return False


def _not_offered(name: str, stage: Stage) -> InputError:
    return InputError(f"{name}: {stage} has not passed its checks.\nMaterialize {stage} first.")
