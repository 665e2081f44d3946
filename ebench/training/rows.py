"""The rows that a stream draws on: a domain's own, filled once and kept in the user's cache."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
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
from ebench.store.files import digest, replacing

_OPEN_AT_ONCE = 32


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
        return cls(name, kind, _current(name, kind)[1])

    @property
    def environment(self) -> Environment:
        return _unchanged(self)

    @property
    def place(self) -> dict[str, str | int | None]:
        return {"domain": self.domain, "rows": self.fingerprint}


@lru_cache(maxsize=_OPEN_AT_ONCE)
def _unchanged(rows: DomainRows) -> Environment:
    environment, fingerprint = _current(rows.domain, rows.kind)
    if fingerprint != rows.fingerprint:
        raise InputError(
            f"{rows.domain}: its rows, tools or prompt are not those that this task was drawn on.\n"
            "Use the same domain and release of ebench, or draw the tasks again."
        )
    return environment


def _current(name: str, kind: str) -> tuple[Environment, str]:
    source = domain_source(name)
    domain = checked_domain(source, [kind])
    data = data_file(domain, source)
    libraries = version("faker"), sqlite3.sqlite_version
    key = digest(domain_json(domain), data_checksum(data), code_version("ebench.fill"), libraries)
    path = user_cache_path("ebench") / "rows" / f"{key}.sqlite"
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.is_file():
                _write(domain, data, path)
    environment = Environment(domain, path)
    return environment, environment_fingerprint(environment)[:8]


def _write(domain: Domain, data: Path | None, path: Path) -> None:
    with replacing(path) as scratch:
        if data:
            copy_rows(domain, data, scratch)
        else:
            fill(domain, scratch, seed=0)
        with closing(open_read_only(scratch)) as connection:
            for broken in broken_invariants(domain, connection, 1):
                raise InputError(
                    f"{domain.name}: the invariant {broken.name} is broken.\n`ebench build` shows the rows."
                )
