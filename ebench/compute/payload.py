"""An environment on its way to another process."""

import hashlib
import threading
import weakref
import zlib
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Self

from ebench.domain import Domain
from ebench.environment import Environment

_KEPT = 2
_opened: dict[str, Environment] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class Payload:
    key: str
    domain: str
    database: Path | bytes
    """Its path, for a process on this machine. Else its content, compressed."""

    @classmethod
    def of(cls, environment: Environment, *, shared_disk: bool) -> Self:
        domain = environment.domain.model_dump_json(exclude_unset=True, by_alias=True)
        content = environment.path.read_bytes()
        place = str(environment.path.resolve()) * shared_disk
        key = hashlib.sha256(f"{place}{domain}".encode() + content).hexdigest()[:32]
        return cls(key, domain, environment.path.resolve() if shared_disk else zlib.compress(content, 1))

    def open(self) -> Environment:
        """A process keeps the last few, since loading one costs more than a task."""
        with _lock:
            _opened[self.key] = _opened.pop(self.key) if self.key in _opened else self._unpacked()
            while len(_opened) > _KEPT:
                del _opened[next(iter(_opened))]
            return _opened[self.key]

    def _unpacked(self) -> Environment:
        domain = Domain.model_validate_json(self.domain)
        if isinstance(self.database, Path):
            return Environment(domain, self.database)
        environment = Environment(domain, Path(mkdtemp(prefix="ebench-")) / "database.sqlite")
        weakref.finalize(environment, rmtree, environment.path.parent, ignore_errors=True)
        environment.path.write_bytes(zlib.decompress(self.database))
        return environment
