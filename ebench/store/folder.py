"""The output folder, and the builds that it offers."""

import os
from pathlib import Path
from typing import Self

from ebench.errors import InputError, suggest
from ebench.store.builds import MANIFEST, Build
from ebench.store.damage import damaged
from ebench.store.files import Stored, if_intact, restore, save, slug

_MARKER = "ebench.json"


class _Current(Stored):
    build: str
    inputs: str = ""
    """The fingerprint of all that it was last made from."""


class Folder:
    """Everything that ebench keeps. Opening one writes nothing."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).expanduser().resolve()
        if_intact(self.root / _MARKER, Stored)  # refuses a newer format

    def create(self) -> None:
        try:
            if not if_intact(self.root / _MARKER, Stored):
                save(self.root / _MARKER, Stored())
        except OSError as error:
            raise InputError(
                f"{self.root} cannot be the output folder: {error.strerror}.\nChoose another with --out."
            ) from None

    def existing(self) -> Self:
        """For readers, to whom a mistyped folder would otherwise look empty."""
        if not self.root.is_dir():
            raise InputError(
                f"{self.root} is not an output folder.\nRun `ebench build` first, or name another."
            )
        return self

    def domain_path(self, name: str) -> Path:
        return self.root / "domains" / slug(name)

    def failed_path(self, name: str) -> Path:
        """Where the files of a domain's last stage lie, if that stage failed its checks."""
        return self.domain_path(name) / "failed"

    def build_path(self, build_id: str) -> Path:
        return self.root / "builds" / slug(build_id)

    def domains(self) -> list[str]:
        """The slugs of the domains that have a current build."""
        return sorted(file.parent.name for file in self.root.glob("domains/*/current.json"))

    def current(self, name: str) -> Build:
        """The domain's latest build that passed every check."""
        pointer = self.domain_path(name) / "current.json"
        if not pointer.is_file():
            built = self.domains()
            advice = f"{suggest(name, built)} Or run" if built else "Run"
            raise InputError(f'{self.root} holds no build of "{name}".\n{advice} `ebench build` first.')
        build_id = restore(pointer, _Current).build
        if not self.build_path(build_id).is_dir():
            raise damaged(pointer, f'its build "{build_id}" is gone')
        return self.build(build_id)

    def build(self, build_id: str) -> Build:
        if not self.build_path(build_id).is_dir():
            known = [build.id for build in self.builds()]
            raise InputError(f'{self.root} holds no build "{build_id}".\n{suggest(build_id, known)}')
        return Build(self.build_path(build_id))

    def builds(self) -> list[Build]:
        """Every build, oldest first."""
        found = [Build(file.parent) for file in self.root.glob(f"builds/[!.]*/{MANIFEST}")]
        return sorted(found, key=lambda build: (build.manifest.created, build.id))

    def make_current(self, build: Build, inputs: str = "") -> None:
        save(self.domain_path(build.name) / "current.json", _Current(build=build.id, inputs=inputs))

    def current_inputs(self, name: str) -> str:
        return restore(self.domain_path(name) / "current.json", _Current).inputs
