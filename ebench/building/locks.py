"""Builds of one domain take turns, whoever starts them, so that none builds to another's settings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from ebench.store.folder import Folder


@contextmanager
def domain_lock(folder: Folder, name: str, tell: Callable[[str], object] | None = None) -> Iterator[None]:
    """Waits for the domain, and holds it for the block. A thread that holds it may take it again.

    `tell` gets a line if there is a wait, and may raise so as not to wait.
    """
    folder.create()
    lock = FileLock(folder.domain_path(name) / ".lock", is_singleton=True)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        if tell:
            tell(f"{name}: waiting for another build")
        held = lock.acquire()
    with held:
        yield
