"""Builds as one checksummed ZIP file, which runs on another machine without the YAML."""

import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ebench.domain import Domain, Problem
from ebench.errors import InputError
from ebench.store.builds import (
    DATABASE,
    DOMAIN,
    INTERFACE,
    JUDGEMENTS,
    MANIFEST,
    TASKS,
    Build,
    discard_if_damaged,
)
from ebench.store.files import creating, replacing, slug
from ebench.store.folder import Folder

MAX_BYTES = 20 * 2**30
UNREADABLE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError)
_Problems = Callable[[Domain], Iterable[Problem]]


class UnusableArchive(InputError):
    def __init__(self, file: Path, cause: str) -> None:
        super().__init__(
            f"{file} cannot be used as a build: {cause}.\nWrite it again with `ebench export build`."
        )
        self.cause = cause


def export_archive(builds: Sequence[Build], to: Path) -> None:
    with archive_of(builds, to):
        pass


@contextmanager
def archive_of(builds: Sequence[Build], to: Path) -> Iterator[zipfile.ZipFile]:
    """The archive, still open for more. It takes its place only if the block ends well."""
    with replacing(to) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for build in builds:
            if not build.intact:
                raise InputError(f"{build.path} no longer matches its checksums.\nBuild it again.")
            for name in (MANIFEST, *build.manifest.checksums):
                archive.write(build.path / name, f"{build.id}/{name}")
        yield archive


def import_archive(folder: Folder, file: Path, problems: _Problems) -> list[Build]:
    """Copies an archive's builds into the folder. One whose domain has `problems` is refused."""
    try:
        with zipfile.ZipFile(file) as archive:
            ids = [
                name.removesuffix(f"/{MANIFEST}")
                for name in archive.namelist()
                if name.endswith(f"/{MANIFEST}")
            ]
            if not ids or any(build_id != slug(build_id) for build_id in ids):
                raise ValueError("it holds no build")
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
            folder.create()
            builds = [_unpack(folder, archive, build_id, problems) for build_id in ids]
    except UNREADABLE as error:
        raise UnusableArchive(file, str(error).partition("\n")[0].rstrip(".")) from None
    return builds


def _unpack(folder: Folder, archive: zipfile.ZipFile, build_id: str, problems: _Problems) -> Build:
    with creating(folder.build_path(build_id)) as scratch:
        # Only these names are ever written, whatever else the archive lists.
        for name in (MANIFEST, DOMAIN, DATABASE, TASKS, JUDGEMENTS, INTERFACE):
            if name not in (JUDGEMENTS, INTERFACE) or f"{build_id}/{name}" in archive.namelist():
                with archive.open(f"{build_id}/{name}") as source, (scratch / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
        build = Build(scratch)
        listed = {file.name for file in scratch.iterdir()} - {MANIFEST} == set(build.manifest.checksums)
        if not (listed and build.id == build_id and build.name == slug(build.name) and build.intact):
            raise ValueError("its files do not match their checksums")
        for problem in problems(build.domain):
            raise ValueError(f"{'.'.join(map(str, problem.at))} {problem.cause}")
        discard_if_damaged(folder.build_path(build_id))
    return folder.build(build_id)
