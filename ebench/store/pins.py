"""Names for builds, so that a benchmark stays the same through edits and upgrades."""

from collections.abc import Sequence
from pathlib import Path

from ebench.errors import InputError, suggest
from ebench.store.builds import Build
from ebench.store.files import Stored, restore, save, slug
from ebench.store.folder import Folder


class _Pin(Stored):
    name: str
    builds: tuple[str, ...]


def pins(folder: Folder) -> dict[str, tuple[str, ...]]:
    """The ids of the builds under each name."""
    stored = (restore(file, _Pin) for file in sorted(folder.root.glob("pins/[!.]*.json")))
    return {entry.name: entry.builds for entry in stored}


def pin(folder: Folder, name: str, builds: Sequence[Build]) -> None:
    """Names one build of each of some domains. A name never moves, because scores are published under it."""
    if not name.strip() or folder.build_path(name).is_dir():
        raise InputError(f'"{name}" cannot be the name of a build.\nChoose another, such as v1.')
    if len({build.name for build in builds}) < len(builds):
        raise InputError("A name can stand for only one build of each domain.")
    entry = _Pin(name=name, builds=tuple(sorted(build.id for build in builds)))
    if _path(folder, name).is_file() and restore(_path(folder, name), _Pin) != entry:
        advice = "Choose another name, or free this one with `ebench builds --unname`."
        raise InputError(f'"{name}" already names other builds.\n{advice}')
    save(_path(folder, name), entry)


def unpin(folder: Folder, name: str) -> None:
    if name not in (known := pins(folder)):
        raise InputError(f'No build is named "{name}". {suggest(name, known)}')
    _path(folder, name).unlink()


def _path(folder: Folder, name: str) -> Path:
    return folder.root / "pins" / f"{slug(name)}.json"
