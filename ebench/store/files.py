"""How the store writes: whole files or none, under names that follow from their content."""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ebench.errors import InputError
from ebench.store.damage import Damaged, damaged

FORMAT = 2


class Stored(BaseModel):
    """A JSON file in the store. Keys that a later release adds are ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: int = FORMAT


Model = TypeVar("Model", bound=Stored)


def digest(*parts: object) -> str:
    """A short hash of JSON values. The order of keys counts."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def checksums(folder: Path) -> dict[str, str]:
    return {file.name: checksum(file) for file in sorted(folder.iterdir())}


def altered(folder: Path, expected: Mapping[str, str]) -> bool:
    """Whether any of these files is missing or changed."""
    return any(
        not (folder / name).is_file() or checksum(folder / name) != expected[name] for name in expected
    )


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def slug(name: str) -> str:
    """A name that is safe as a file name and as a Dagster partition key."""
    plain = re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:60]
    return plain or digest(name)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path whose file replaces `path`, durably and at once, if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = _beside(path)
    try:
        yield scratch
        _sync(scratch)
        scratch.replace(path)
        _sync(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """A scratch folder that becomes `path` if the block ends well. A folder already there stays as it is."""
    scratch = _beside(path)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for file in scratch.iterdir():
            _sync(file)
        try:
            scratch.rename(path)
        except OSError:
            if not path.is_dir():
                raise
        _sync(path.parent)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def save(path: Path, model: Stored) -> None:
    write_atomically(path, model.model_dump_json(indent=2) + "\n")


def restore(path: Path, kind: type[Model]) -> Model:
    try:
        content = json.loads(path.read_bytes())
        if isinstance(content, dict) and content.get("format", FORMAT) > FORMAT:
            raise InputError(f"{path} was written by a newer ebench (format {content['format']}).\nUpgrade.")
        return kind.model_validate(content).model_copy(update={"format": FORMAT})
    except (OSError, TypeError, UnicodeError, json.JSONDecodeError, ValidationError) as error:
        raise damaged(path, error) from None


def if_intact(path: Path, kind: type[Model]) -> Model | None:
    """None if the file is missing or damaged, for a caller that can make it again."""
    try:
        return restore(path, kind)
    except Damaged:
        return None


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")


def _sync(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
