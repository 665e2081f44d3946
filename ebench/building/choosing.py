"""Which builds a command means: the current ones, or those that a name, an id or an archive pins."""

from collections.abc import Sequence
from pathlib import Path

from ebench.errors import InputError, suggest
from ebench.store.builds import Build
from ebench.store.files import slug
from ebench.store.folder import Folder
from ebench.store.pins import pins


def pinned_builds(folder: Folder, entry: str) -> list[Build]:
    """The builds that `--build` stands for: a name, an id, or an archive, which is brought in."""
    named = pins(folder)
    if entry in named:
        return [folder.build(build_id) for build_id in named[entry]]
    if Path(entry).is_file():
        return _brought_in(folder, Path(entry))
    if folder.build_path(entry).is_dir():
        return [folder.build(entry)]
    known = [*named, *(build.id for build in folder.builds())]
    raise InputError(f'"{entry}" is not a build in {folder.root}, nor a file.\n{suggest(entry, known)}')


def chosen_builds(folder: Folder, domains: Sequence[str], entry: str | None) -> list[Build]:
    """The pinned builds, or else the current ones: of these domains, or of all."""
    if entry is None:
        if not (names := list(domains) or folder.domains()):
            raise InputError(f"{folder.root} holds no build.\nRun `ebench build` first.")
        return [folder.current(name) for name in names]
    builds = {build.name: build for build in pinned_builds(folder, entry)}
    for name in domains:
        if slug(name) not in builds:
            raise InputError(f'"{entry}" has no build of "{name}". {suggest(name, builds)}')
    return [builds[slug(name)] for name in domains or builds]


def chosen_build(folder: Folder, domain: str, entry: str | None) -> Build:
    return chosen_builds(folder, [domain], entry)[0]


def _brought_in(folder: Folder, archive: Path) -> list[Build]:
    """A domain that has no current build gets the archive's."""
    from ebench.checking import stored_domain_problems
    from ebench.store.archives import import_archive

    builds = import_archive(folder, archive, stored_domain_problems)
    for build in builds:
        if build.name not in folder.domains():
            folder.make_current(build)
    return builds
