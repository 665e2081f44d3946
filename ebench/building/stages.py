"""A build in the making. A stage is kept, and offered to the next, only once it has passed its checks."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field

from ebench.building.fingerprints import Stage, stage_fingerprints
from ebench.building.locks import domain_lock
from ebench.building.outcomes import Outcome, Summary, checked_once, kept_outcome
from ebench.building.specs import BuildSpec, domain_json, spec_of
from ebench.checking import checked_document, only_for_problems
from ebench.domain import Domain
from ebench.domain.kept import data_checksum, data_file
from ebench.errors import InputError
from ebench.store.files import Stored, restore, save
from ebench.store.folder import Folder

_INPUTS = "draft.json"


class _Inputs(Stored):
    """What the first stage read, for the stages after it."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    spec: BuildSpec = Field(validation_alias="recipe", serialization_alias="recipe")
    domain: str


class PendingBuild:
    """One reading of a domain's YAML, and the stages that follow from it.

    Each step takes the domain's lock. Whoever runs several steps holds it between them too.
    """

    def __init__(self, folder: Folder, spec: BuildSpec, domain: Domain) -> None:
        self.folder = folder
        self.spec = spec
        self.mix = spec.mix(domain)
        self.domain = domain.for_kinds(self.mix.kinds)
        self.data = None if domain.data is None else data_file(domain, spec.path(folder))
        self.fingerprints = stage_fingerprints(self.domain, spec, self.mix, data_checksum(self.data))

    @classmethod
    def read(cls, folder: Folder, spec: BuildSpec) -> Self:
        domain, document = checked_document(spec.path(folder))
        document.refuse(only_for_problems(domain, spec.mix(domain).kinds))
        return cls(folder, spec, domain)

    @classmethod
    def begin(cls, folder: Folder, name: str) -> Self:
        """Starts the build that later stages resume. If the YAML cannot be read, there is none."""
        with domain_lock(folder, name):
            spec, file = spec_of(folder, name), folder.domain_path(name) / _INPUTS
            file.unlink(missing_ok=True)
            pending = cls.read(folder, spec)
            save(file, _Inputs(spec=spec, domain=domain_json(pending.domain)))
        return pending

    @classmethod
    def resume(cls, folder: Folder, name: str) -> Self:
        with domain_lock(folder, name):
            if not (file := folder.domain_path(name) / _INPUTS).is_file():
                raise _not_offered(name, "schema")
            inputs = restore(file, _Inputs)
        return cls(folder, inputs.spec, Domain.model_validate_json(inputs.domain))

    def outcome(self, stage: Stage) -> Outcome[Any] | None:
        """The outcome of a stage that passed its checks and has not been touched since."""
        return kept_outcome(self._path(stage))

    def passed(self, stage: Stage) -> Path:
        """A stage's folder, if it and every stage before it passed their checks."""
        stages = list(self.fingerprints)
        for earlier in stages[: stages.index(stage) + 1]:
            if not self.outcome(earlier):
                raise _not_offered(self.spec.name, earlier)
        return self._path(stage)

    def make(
        self, stage: Stage, summary: type[Summary], work: Callable[[Path], Outcome[Summary]]
    ) -> Outcome[Summary]:
        """Has `work` fill and check a folder, unless it is kept. One that fails is set aside to be looked at."""
        with domain_lock(self.folder, self.spec.name):
            aside = self.folder.failed_path(self.spec.name)
            return checked_once(self._path(stage), self.fingerprints[stage], summary, work, aside)

    def _path(self, stage: Stage) -> Path:
        return self.folder.root / "stages" / f"{stage}-{self.fingerprints[stage]}"


def _not_offered(name: str, stage: Stage) -> InputError:
    return InputError(f"{name}: {stage} has not passed its checks.\nMaterialize {stage} first.")
