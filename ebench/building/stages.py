"""A build in the making. A stage is kept, and offered to the next, only once it has passed its checks."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import Field

from ebench.authoring.bill import Charge
from ebench.building.fingerprints import Stage, stage_fingerprints
from ebench.building.outcomes import Failure
from ebench.building.specs import BuildSpec, domain_json
from ebench.domain import Domain
from ebench.domain.kept import data_checksum, data_file
from ebench.errors import InputError
from ebench.store.files import Stored, altered, checksums, creating, restore, save
from ebench.store.folder import Folder

CANDIDATES = "candidates.parquet"
_OUTCOME = "outcome.json"


class Outcome(Stored):
    """What making a stage showed."""

    facts: dict[str, int | str]
    """Counts, and Markdown."""
    failures: dict[str, Sequence[Failure | str]]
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


def _not_offered(name: str, stage: Stage) -> InputError:
    return InputError(f"{name}: {stage} has not passed its checks.\nMaterialize {stage} first.")
