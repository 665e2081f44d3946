"""What an archive of results holds beside its builds: results.json, and a JSON Lines file for each score."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any, Self

from pydantic import BaseModel

from ebench.store.files import FORMAT, Stored
from ebench.store.plans import Plan
from ebench.store.retired import Retirement
from ebench.store.series import NESTED, Record, Subject

INDEX = "results.json"
CHECKSUMS = "checksums.json"


class Listed(BaseModel):
    """One attempt at a trial."""

    task_id: str
    trial: int
    sha256: str
    """Of its record, however that is spaced."""


class Result(BaseModel):
    """One score, and what it was worked out from."""

    subject: Subject
    build: str
    plan: Plan
    figures: dict[str, float | None]
    outcomes: dict[str, dict[str, int]]
    """By task, how many trials had each outcome."""
    file: str
    attempts: dict[str, Listed]


class Index(Stored):
    release: str
    grader_version: int
    retired: tuple[Retirement, ...]
    results: tuple[Result, ...]

    @classmethod
    def read(cls, archive: zipfile.ZipFile) -> Self:
        index = cls.model_validate_json(archive.read(INDEX))
        if index.format > FORMAT:
            raise ValueError(f"a newer ebench wrote it (format {index.format}), so upgrade")
        return index

    def write(self, archive: zipfile.ZipFile) -> None:
        """Last, since the checksums cover every other file."""
        archive.writestr(INDEX, self.model_dump_json(indent=1))
        archive.writestr(CHECKSUMS, json.dumps(_checksums(archive), indent=1))


def write_attempts(archive: zipfile.ZipFile, file: str, records: Iterable[Record]) -> dict[str, Listed]:
    listed = {}
    with archive.open(file, "w", force_zip64=True) as lines:
        for record in records:
            nested = {name: json.loads(record[name]) for name in NESTED if record[name] is not None}
            plain = {name: value for name, value in record.items() if name not in NESTED}
            line = json.dumps(plain | nested, separators=(",", ":")).encode()
            lines.write(line + b"\n")
            listed[record["attempt"]] = Listed(
                task_id=record["task_id"], trial=record["trial"], sha256=_sum(plain | nested)
            )
    return listed


def read_attempts(archive: zipfile.ZipFile, file: str) -> Iterator[tuple[Record, str]]:
    """Each record as the store keeps it, with its checksum."""
    with archive.open(file) as lines:
        for number, line in enumerate(lines, 1):
            try:
                given = dict(json.loads(line))
            except (ValueError, TypeError):
                raise ValueError(f"line {number} of {file} is not a JSON object") from None
            yield given | {name: json.dumps(given[name]) for name in NESTED if name in given}, _sum(given)


def altered_files(archive: zipfile.ZipFile) -> list[str]:
    """Those that were changed, added or removed. Of a name that is there twice, readers may see either."""
    stated, found, names = dict(json.loads(archive.read(CHECKSUMS))), _checksums(archive), archive.namelist()
    twice = {name for name in names if names.count(name) > 1}
    return sorted(twice | {name for name in stated | found if stated.get(name) != found.get(name)})


def _checksums(archive: zipfile.ZipFile) -> dict[str, str]:
    found = {}
    for entry in archive.infolist():
        if entry.filename != CHECKSUMS and not entry.is_dir():
            with archive.open(entry) as file:
                found[entry.filename] = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    return found


def _sum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
