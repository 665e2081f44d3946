"""Tasks that are neither played nor scored. Their builds and trials stay as they are."""

from datetime import UTC, datetime
from pathlib import Path

from ebench.store.builds import Build
from ebench.store.files import Stored, restore, save, slug
from ebench.store.folder import Folder


class Retirement(Stored):
    domain: str
    task: str
    reason: str
    retired_at: str


def retirements(folder: Folder) -> list[Retirement]:
    return [restore(file, Retirement) for file in sorted(folder.root.glob("retired/*/[!.]*.json"))]


def retired_tasks(folder: Folder, build: Build) -> set[str]:
    """The ids of the build's tasks that are retired."""
    ids = {each.task for each in retirements(folder) if each.domain == build.name}
    return ids & {task.id for task in build.tasks} if ids else ids


def retire(folder: Folder, domain: str, task: str, reason: str) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    save(_path(folder, domain, task), Retirement(domain=domain, task=task, reason=reason, retired_at=now))


def reinstate(folder: Folder, domain: str, task: str) -> None:
    _path(folder, domain, task).unlink(missing_ok=True)


def _path(folder: Folder, domain: str, task: str) -> Path:
    return folder.root / "retired" / slug(domain) / f"{slug(task)}.json"
