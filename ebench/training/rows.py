"""The rows that a stream draws on: a domain's own, filled once and kept in the user's cache."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from filelock import FileLock
from platformdirs import user_cache_path

from ebench.building.code import code_version
from ebench.building.identity import environment_fingerprint
from ebench.building.specs import domain_json
from ebench.checking import checked_domain
from ebench.configs import bundled_domains, domain_source
from ebench.domain import Domain
from ebench.domain.kept import data_checksum, data_file
from ebench.domain.sql import open_read_only
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.fill import copy_rows, fill
from ebench.fill.invariants import broken_invariants
from ebench.store.builds import DATABASE
from ebench.store.files import checksum, digest
from ebench.tasks.kinds.registry import KINDS


@dataclass(frozen=True)
class DomainRows:
    """Those of `ebench build --kind KIND`, with its default seed and scale."""

    domain: str
    """A bundled name, or an absolute path."""
    kind: str
    fingerprint: str

    @classmethod
    def read(cls, domain: str, kind: str) -> Self:
        """As the domain's files are now."""
        name = domain if domain in bundled_domains() else str(domain_source(domain).absolute())
        environment = _current(name, kind)
        rows = cls(name, kind, _fingerprint(environment))
        _open.setdefault(rows, environment)
        return rows

    @property
    def environment(self) -> Environment:
        if self not in _open and self.read(self.domain, self.kind) != self:
            raise InputError(
                f"{self.domain} is not what it was when this task was drawn.\n"
                "Use the same domain and release of ebench, or draw the tasks again."
            )
        return _open[self]

    @property
    def place(self) -> dict[str, str | int | None]:
        return {"domain": self.domain, "rows": self.fingerprint}


_open: dict[DomainRows, Environment] = {}
"""One for each domain and kind in use. So an edit to a domain does not disturb a stream that is running."""


def _fingerprint(environment: Environment) -> str:
    return digest(domain_json(environment.domain), environment_fingerprint(environment))[:8]


def _current(name: str, kind: str) -> Environment:
    source = domain_source(name)
    domain = checked_domain(source, [kind])
    if lack := KINDS[kind].lacks(domain):
        raise InputError(f"{domain.name}: {kind} tasks need {lack}.\nAdd that to the domain.")
    data = data_file(domain, source)
    libraries = version("faker"), sqlite3.sqlite_version
    key = digest(domain_json(domain), data_checksum(data), code_version("ebench.fill"), libraries)
    folder = user_cache_path("ebench") / "rows" / key
    try:
        return Environment(domain, _sound_file(folder) or _made(domain, data, folder))
    except OSError as error:
        raise InputError(
            f"The rows of {domain.name} cannot be kept in {folder}: {error.strerror or error}.\n"
            "Set XDG_CACHE_HOME to a folder that can be written."
        ) from None


def _sound_file(folder: Path) -> Path | None:
    """Its name is its checksum, because damage may leave a database readable."""
    return next((file for file in folder.glob("*.sqlite") if file.stem == checksum(file)), None)


def _made(domain: Domain, data: Path | None, folder: Path) -> Path:
    """One process fills, while the others wait."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"), TemporaryDirectory(dir=folder) as scratch:
        if file := _sound_file(folder):
            return file
        file = Path(scratch) / DATABASE
        if data:
            copy_rows(domain, data, file)
        else:
            fill(domain, file, seed=0)
        with closing(open_read_only(file)) as connection:
            for broken in broken_invariants(domain, connection, 1):
                raise InputError(
                    f"{domain.name}: the invariant {broken.name} is broken.\n`ebench build` shows the rows."
                )
        return file.replace(folder / f"{checksum(file)}.sqlite")
