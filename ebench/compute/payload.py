"""An environment on its way to another process."""

import hashlib
import threading
import weakref
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Self

from ebench.domain import Domain
from ebench.environment import Environment
from ebench.environment.interface import Interface

_lock = threading.Lock()


@dataclass(frozen=True)
class Payload:
    key: str
    domain: str = field(compare=False)
    interface: Interface = field(compare=False)
    """A pinned build's own may differ from what this release would derive."""
    database: Path | bytes = field(compare=False)
    """Its path, for a process on this machine. Else its content, compressed."""

    @classmethod
    def of(cls, environment: Environment, *, shared_disk: bool) -> Self:
        domain = environment.domain.model_dump_json(exclude_unset=True, by_alias=True)
        content = environment.path.read_bytes()
        place = str(environment.path.resolve()) * shared_disk
        key = hashlib.sha256(f"{place}{domain}{environment.interface}".encode() + content).hexdigest()[:32]
        database = environment.path.resolve() if shared_disk else zlib.compress(content, 1)
        return cls(key, domain, environment.interface, database)

    def open(self) -> Environment:
        with _lock:
            return _opened(self)


@lru_cache(maxsize=2)  # loading an environment costs more than a task
def _opened(payload: Payload) -> Environment:
    domain = Domain.model_validate_json(payload.domain)
    if isinstance(payload.database, Path):
        return Environment(domain, payload.database, payload.interface)
    environment = Environment(domain, Path(mkdtemp(prefix="ebench-")) / "database.sqlite", payload.interface)
    weakref.finalize(environment, rmtree, environment.path.parent, ignore_errors=True)
    environment.path.write_bytes(zlib.decompress(payload.database))
    return environment
