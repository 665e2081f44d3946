"""A file that is slow to make, kept in the user's cache for all processes."""

import sys
import tempfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

T = TypeVar("T")


class Unusable(Exception):
    """A whole file that this machine cannot load."""


def cached(folder: Path, make: Callable[[Path], None], load: Callable[[Path], T]) -> T:
    """Loads the folder's file. If there is no sound one, one process makes it while the others wait."""
    with suppress(Unusable, OSError):
        return load(_sound_file(folder))
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        made = scratch / "made"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / "lock"))
            with suppress(Unusable):
                return load(_sound_file(folder))
            make(made)
            return load(_kept(made.read_bytes(), folder))
        except OSError as error:
            print(
                f"The sandbox cannot be kept in {folder}: {error.strerror or error}. Each process builds it "
                "again, until XDG_CACHE_HOME names a folder that can be written.",
                file=sys.stderr,
            )
        if not made.exists():
            make(made)
        return load(made)


def _name(content: bytes) -> str:
    """It holds a checksum, because damaged machine code would be run as it is."""
    return f"{zlib.crc32(content):08x}-{len(content)}.bin"


def _sound_file(folder: Path) -> Path:
    for file in folder.glob("*.bin"):
        if file.name == _name(file.read_bytes()):
            return file
    raise Unusable


def _kept(content: bytes, folder: Path) -> Path:
    """No file is written over, since other processes may have it mapped."""
    for old in folder.glob("*.bin"):
        old.unlink()
    (unfinished := folder / "unfinished").write_bytes(content)
    return unfinished.replace(folder / _name(content))
