"""Whether a run's process lives. It holds a lock, which the system frees however the process ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ebench.store import Folder


@dataclass(frozen=True)
class RunLock:
    folder: Folder
    run_id: str

    @contextmanager
    def held(self) -> Iterator[None]:
        self.folder.create()
        try:
            with FileLock(self._file("lock"), thread_local=False):
                # A lock's own file is there before it is taken, and after it is freed.
                self._file("taken").touch()
                try:
                    yield
                finally:
                    self._file("taken").unlink(missing_ok=True)
        finally:
            self.remove()

    @property
    def taken(self) -> bool:
        """The run has taken the lock, and has not given it back."""
        return self._file("taken").exists()

    @property
    def abandoned(self) -> bool:
        try:
            with FileLock(self._file("lock")).acquire(blocking=False):
                return self.taken
        except Timeout:
            return False

    def remove(self) -> None:
        for suffix in ("taken", "lock"):
            self._file(suffix).unlink(missing_ok=True)

    def _file(self, suffix: str) -> Path:
        return self.folder.root / "dagster" / "running" / f"{self.run_id}.{suffix}"
