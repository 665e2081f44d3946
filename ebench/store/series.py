"""The attempts of one agent in one environment under one label, on disk.

An attempt goes to a file of its own as it ends. Those files are later gathered into Parquet parts,
which never change. Nothing is edited in place, so a kill at any moment loses nothing that was added.
"""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from pydantic import Field

from ebench.agents import Agent, Trial
from ebench.errors import InputError
from ebench.models.usage import Usage, total
from ebench.store.activities import ACTIVITY, activity_columns
from ebench.store.damage import Damaged, damaged, pass_over
from ebench.store.files import FORMAT, Stored, digest, if_intact, replacing, restore, save, write_atomically
from ebench.store.folder import Folder

DEFAULT_LABEL = "default"
PART_ROWS = 200
_PART_BYTES = 16_000_000

Record = dict[str, Any]
NESTED = (*ACTIVITY, "messages", "usage")
"""Columns that hold JSON."""
_IN_EVERY_FORMAT = {"attempt", "task_id", "trial", "evaluated", "ended_at", "stop_reason", "changes"}
_COUNTS = ("turns", "calls", "failed_calls", "code_calls", "inner_calls", "sandbox_gaps", "invented_calls")
COLUMNS = {
    **dict.fromkeys(("attempt", "task_id", "stop_reason", "error", "stage", "ended_at", *NESTED), "string"),
    **dict.fromkeys(("trial", *_COUNTS, "fresh_tokens", "cached_tokens", "output_tokens"), "int64"),
    "cut_offs": "int64",
    "evaluated": "bool",
    "executed": "float64",
    "agreement": "float64",
    "cost": "float64",
    "seconds": "float64",
}


class Subject(Stored):
    """Whose trials these are. It describes an outside agent as well as one of ours."""

    environment: str
    identity: str
    label: str
    agent: str
    """The slug."""
    model: str
    mode: str
    baseline: bool = False
    settings: dict[str, Any] = Field(default_factory=dict)
    workflows: str = ""
    """The code of those that it was offered, without which its trials could not be replayed."""

    @property
    def perturb(self) -> str:
        """The families, joined by +. Empty for a clean run."""
        return str(self.settings.get("perturb", ""))

    @property
    def stand_in(self) -> Agent:
        """An agent that is given the same episodes."""
        return Agent.model_validate(
            {
                "model": "baseline/idle",
                "mode": self.mode,
                "workflows": self.workflows,
                "perturb": [*filter(None, self.perturb.split("+"))],
                "perturb_seed": self.settings.get("perturb_seed", 0),
            }
        )


class Series:
    """Opening one writes nothing. Any number of processes may add and read at once."""

    def __init__(self, folder: Folder, subject: Subject) -> None:
        self.folder = folder
        self.subject = subject
        self.key = digest(subject.environment, subject.identity, subject.label)
        self.path = folder.root / "trials" / self.key
        self._added = 0

    @classmethod
    def of(cls, folder: Folder, environment: str, agent: Agent, label: str = DEFAULT_LABEL) -> Self:
        subject = Subject(
            environment=environment,
            identity=agent.identity,
            label=label,
            agent=agent.slug,
            model=agent.model,
            mode=agent.mode,
            baseline=agent.is_baseline,
            settings=agent.settings,
            workflows=agent.workflows,
        )
        return cls(folder, subject)

    @classmethod
    def stored(cls, folder: Folder) -> list[Self]:
        found = []
        for file in sorted(folder.root.glob("trials/*/series.json")):
            try:
                found.append(cls(folder, restore(file, Subject)))
            except Damaged as error:
                pass_over(error)
        return found

    @property
    def exists(self) -> bool:
        return if_intact(self.path / "series.json", Subject) is not None

    def create(self) -> None:
        if not self.exists:
            self.folder.create()
            save(self.path / "series.json", self.subject)

    @contextmanager
    def claimed(self, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Hold this from choosing trial numbers until they are added, so that none is paid for twice."""
        self.folder.create()
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / "claim.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            waiting()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def add(self, trial: Trial) -> None:
        """The attempt is on the disk when this returns."""
        self.create()
        write_atomically(self.path / "new" / f"{trial.attempt}.json", json.dumps(record_of(trial)))
        self._added += 1
        if self._added % PART_ROWS == 0:
            self.gather()

    def add_all(self, records: Iterable[Record], added: Callable[[], None]) -> None:
        """Straight into parts, for attempts that cost nothing to make again. `added` follows each to the disk."""
        self.create()
        held: list[Record] = []
        size = 0

        def write() -> None:
            part, held[:] = held[:], []  # first, so that Ctrl-C cannot have it written twice
            if part:
                self._write_part(part)
            for _ in part:
                added()

        try:
            for record in records:
                held.append(record)
                size += sum(len(record[name]) for name in NESTED)
                if len(held) >= PART_ROWS or size >= _PART_BYTES:
                    write()
                    size = 0
        finally:
            write()

    def gather(self) -> None:
        """Moves single attempts into Parquet parts."""
        self.create()
        with FileLock(self.path / "gather.lock"):
            files: list[Path] = []
            size = 0
            for file in self._singles():
                files.append(file)
                size += file.stat().st_size
                if len(files) >= PART_ROWS or size >= _PART_BYTES:
                    self._move_to_part(files)
                    files, size = [], 0
            if files:
                self._move_to_part(files)

    def attempts(self, columns: Sequence[str]) -> Iterator[Record]:
        """These columns of every attempt, in no order, holding one part in memory at a time."""
        wanted = list(dict.fromkeys(["attempt", *columns]))
        seen: set[str] = set()
        for record in self._rows(wanted):
            # An attempt is in two places between the writing of its part and the removal of its file.
            if record["attempt"] not in seen:
                seen.add(record["attempt"])
                yield {name: record.get(name) for name in wanted}

    def _rows(self, columns: list[str]) -> Iterator[Record]:
        # Singles first: one that vanishes meanwhile is in a part by the time that the parts are listed.
        for file in self._singles():
            try:
                yield _read_single(file)
            except FileNotFoundError:
                continue
        for part in sorted(self.path.glob("part-*.parquet")):
            yield from read_rows(part, columns)

    def _singles(self) -> list[Path]:
        return sorted(self.path.glob("new/[!.]*.json"))

    def _move_to_part(self, files: Sequence[Path]) -> None:
        self._write_part([_read_single(file) for file in files])
        for file in files:
            file.unlink()

    def _write_part(self, records: Sequence[Record]) -> None:
        write_rows(self.path / f"part-{uuid.uuid4().hex}.parquet", records, COLUMNS)


def write_rows(path: Path, rows: Sequence[Record], columns: dict[str, str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = [(name, pa.type_for_alias(kind)) for name, kind in columns.items()]
    table = pa.Table.from_pylist(rows, pa.schema(types, metadata={"format": str(FORMAT)}))
    with replacing(path) as scratch:
        pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)


def read_rows(path: Path, columns: Sequence[str] | None = None) -> list[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            version = int((file.schema_arrow.metadata or {}).get(b"format", FORMAT))
            rows = list(file.read(columns=columns, use_threads=False).to_pylist())
    except (OSError, ValueError, pa.ArrowException) as error:
        raise damaged(path, error) from None
    _refuse_newer(path, version)
    return rows


def record_of(trial: Trial) -> Record:
    record = {name: getattr(trial, name) for name in COLUMNS if hasattr(trial, name)}
    nested = {"messages": trial.messages, "usage": [vars(use) for use in trial.usage]}
    totals = {part.name: total(getattr(use, part.name) for use in trial.usage) for part in fields(Usage)}
    texts = {name: json.dumps(value, separators=(",", ":")) for name, value in nested.items()}
    return (
        record | activity_columns(trial.activity) | texts | totals | {"trial": trial.number, "format": FORMAT}
    )


def _read_single(file: Path) -> Record:
    try:
        record: Record = json.loads(file.read_bytes())
        version = int(record["format"])
    except (ValueError, TypeError, KeyError) as error:
        raise damaged(file, error) from None
    _refuse_newer(file, version)
    if missing := sorted(_IN_EVERY_FORMAT - record.keys()):
        raise damaged(file, f"it lacks {', '.join(missing)}")
    return record


def _refuse_newer(path: Path, version: int) -> None:
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer ebench (format {version}).\nUpgrade.")
