"""The files beside the report: shards of transcripts, and results kept for the next writing."""

import base64
import gzip
import hashlib
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ebench.report.freshness import FILES, release
from ebench.store import Folder, digest, write_atomically

_MEAN_TRIALS = 64
_SHARD_BYTES = 4_000_000
Kept = TypeVar("Kept")


class SideFiles:
    """Every file is named by what it holds or was made from, so none is ever edited."""

    def __init__(self, folder: Folder) -> None:
        self.path = folder.root / FILES
        self._used: set[Path] = set()

    def kept(self, key: Any, make: Callable[[], Kept], usable: Callable[[Kept], bool] = bool) -> Kept:
        """What `make` gave for this key before, else what it gives now. Both are JSON values."""
        file = self.path / f"{digest(release(), key)}.json"
        self._used.add(file)
        value: Kept
        with suppress(OSError, ValueError):
            if usable(value := json.loads(file.read_bytes())):
                return value
        value = make()
        write_atomically(file, json.dumps(value, separators=(",", ":")))
        return value

    def shard(self, name: str) -> Path:
        return self.path / f"{name}.js"

    def holds(self, name: str) -> bool:
        """Whether the shard is there, and undamaged."""
        with suppress(OSError, EOFError, ValueError, zlib.error):
            return _name(gzip.decompress(base64.b64decode(self.packed(name)))) == name
        return False

    def write_shards(self, details: Iterable[tuple[str, str]]) -> Iterator[tuple[str, list[str]]]:
        """Stores trials' details, as JSON by id, a few at a time. Gives each shard's name and ids."""
        held: dict[str, str] = {}
        size = 0
        for trial_id, detail in details:
            held[trial_id] = detail
            size += len(detail)
            # A shard ends where an id says so, not at a count, so that a new trial moves no other border.
            if size >= _SHARD_BYTES or zlib.crc32(trial_id.encode()) % _MEAN_TRIALS == 0:
                yield self._write(held), list(held)
                held, size = {}, 0
        if held:
            yield self._write(held), list(held)

    def sweep(self, shards: Iterable[str]) -> None:
        """Removes the shards and results that this writing did not use."""
        used = self._used | set(map(self.shard, shards))
        for pattern in ("?" * 16 + ".js", "?" * 16 + ".json", ".*.tmp"):
            for file in set(self.path.glob(pattern)) - used:
                file.unlink(missing_ok=True)

    def _write(self, held: dict[str, str]) -> str:
        content = ("{" + ",".join(f'"{key}":{text}' for key, text in held.items()) + "}").encode()
        name = _name(content)
        if not self.holds(name):
            packed = base64.b64encode(gzip.compress(content, 5, mtime=0)).decode()
            write_atomically(self.shard(name), f'ebenchShard("{name}","{packed}")\n')
        return name

    def packed(self, name: str) -> str:
        return self.shard(name).read_text(encoding="ascii", errors="replace").rpartition(',"')[2][:-3]


def _name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
