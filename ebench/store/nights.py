"""Nights: what each was to run, and what came of it. Their trials and scores are kept under their labels."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from ebench.store.files import Stored, restore, save, slug
from ebench.store.folder import Folder


class Finding(BaseModel):
    """What a night showed of one agent on one domain."""

    domain: str
    agent: str
    troubles: tuple[str, ...]
    """Any of regressed, failed and incomplete."""
    text: str
    newly_failing: tuple[str, ...] = ()
    passed_nothing: bool = False
    compared: bool = True


class Report(BaseModel):
    faults: tuple[str, ...]
    findings: tuple[Finding, ...]

    @property
    def troubles(self) -> list[str]:
        found = {trouble for finding in self.findings for trouble in finding.troubles}
        return sorted(found | {"failed"} if self.faults else found)

    def text(self, label: str) -> str:
        heading = f"{label}: {', '.join(self.troubles) or self._untroubled()}"
        return "\n".join([heading, *self.faults, *(finding.text for finding in self.findings)])

    def _untroubled(self) -> str:
        """A night on which no drop could have shown must not reassure."""
        if idle := sorted({finding.agent for finding in self.findings if finding.passed_nothing}):
            return f"complete, but {', '.join(idle)} passed no trial"
        if not any(finding.compared for finding in self.findings):
            return "complete, with nothing to compare it to"
        return "complete, with no regression found"


class Night(Stored):
    """It is fixed when the night starts, so that an edit or a build meanwhile changes nothing."""

    label: str
    started: datetime
    scheduled: bool
    builds: dict[str, str] = {}
    """Ids, by domain."""
    agents: tuple[str, ...] = ()
    """Slugs."""
    trials: int = 1
    limit: int | None = None
    budget: float | None = None
    against: str | None = None
    calibrated: tuple[tuple[str, str], ...] = ()
    """The domains and agents whose levels it finds too, in these `kinds`."""
    kinds: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    """Why a part of the night could not start."""
    report: Report | None = None
    """None until the night has ended."""
    reported: datetime | None = None
    """When the report was made. A run that ends later calls for a new one."""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(domain, agent) for domain in self.builds for agent in self.agents]


def nights(folder: Folder) -> list[Night]:
    """Oldest first."""
    found = (restore(file, Night) for file in folder.root.glob("nights/[!.]*.json"))
    return sorted(found, key=lambda night: (night.started, night.label))


def read_night(folder: Folder, label: str) -> Night | None:
    night = restore(_path(folder, label), Night) if _path(folder, label).is_file() else None
    return night if night and night.label == label else None


def save_night(folder: Folder, night: Night) -> None:
    folder.create()
    save(_path(folder, night.label), night)


def _path(folder: Folder, label: str) -> Path:
    return folder.root / "nights" / f"{slug(label)}.json"
