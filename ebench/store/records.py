"""Candidates, tasks and judgements as Parquet: a few columns to query, and the whole record as JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from ebench.store import format_1
from ebench.store.damage import damaged
from ebench.store.files import FORMAT
from ebench.tasks import Candidate, Judgement

Record = TypeVar("Record", bound=Candidate | Judgement)


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def write_records(path: Path, kind: type[Record], records: Sequence[Record]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = []
    for record in records:
        # A judgement's task is in the file of tasks.
        kept = replace(record, task=None) if isinstance(record, Judgement) else record
        candidate = kept.candidate if isinstance(kept, Judgement) else kept
        whole = dump(kind, kept)
        rows.append((candidate.id, candidate.instruction, candidate.shape, whole))
    names = ("id", "instruction", "shape", "record")
    columns = {name: pa.array([row[i] for row in rows], pa.string()) for i, name in enumerate(names)}
    pq.write_table(pa.table(columns, metadata={"format": str(FORMAT)}), path, compression="zstd")


def read_json(path: Path) -> list[tuple[str, str]]:
    """Each record's id and JSON. The slow part is left to `parse`."""
    return list(zip(*_read_columns(path, "id", "record"), strict=True))


def read_ids(path: Path) -> list[str]:
    return _read_columns(path, "id")[0]


def _read_columns(path: Path, *names: str) -> list[list[str]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:  # `read_table` would import pandas
            table = file.read(columns=list(names), use_threads=False)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise damaged(path, error) from None
    return [table[name].to_pylist() for name in names]


def dump(kind: type[Record], record: Candidate | Judgement) -> str:
    return _adapter(kind).dump_json(record).decode()


def parse(kind: type[Record], text: str) -> Record:
    # In JSON, a bare quote cannot be part of a text, so this finds the key alone.
    current = text if '"proved_id":' in text else json.dumps(format_1.record(json.loads(text)))
    record: Record = _adapter(kind).validate_json(current)
    return record


def read_records(path: Path, kind: type[Record]) -> tuple[Record, ...]:
    return tuple(parse(kind, text) for _, text in read_json(path))
