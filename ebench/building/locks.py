"""Builds of one domain take turns, whoever starts them, so that none builds to another's settings."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import BaseFileLock, FileLock, Timeout

from ebench.store.folder import Folder


@contextmanager
def domain_lock(folder: Folder, name: str, tell: Callable[[str], object] | None = None) -> Iterator[None]:
    """Waits for the domain, and holds it for the block. `tell` gets a line if there is a wait."""
    with if_free(folder, name) as free:
        if tell and not free:
            tell(f"{name}: waiting for another build")
        with _lock(folder, name):
            yield


@contextmanager
def if_free(folder: Folder, name: str) -> Iterator[bool]:
    """Whether the domain was free, in which case it is held for the block. It never waits."""
    with ExitStack() as held:
        lock = _lock(folder, name)
        with suppress(Timeout):
            held.enter_context(lock.acquire(blocking=False))
        yield lock.is_locked


def _lock(folder: Folder, name: str) -> BaseFileLock:
    """One object for each file, so that the thread which holds it may take it again."""
    folder.create()
    return FileLock(folder.domain_path(name) / ".lock", is_singleton=True)
