"""Work that is kept, in a folder of its own, only once it has passed its checks."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from pydantic import Field

from ebench.authoring.bill import Charge
from ebench.domain import Row
from ebench.errors import InputError
from ebench.store.files import Stored, altered, checksums, creating, restore, save

ROWS_SHOWN = 5
_OUTCOME = "outcome.json"

Summary = TypeVar("Summary")
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[], None]]]
"""Given a description and perhaps a total: a bar for the block, and the function that moves it one step."""


@dataclass(frozen=True)
class Failure:
    """Something that a check found wrong."""

    text: str
    rows: tuple[Row, ...] = field(default=(), hash=False)
    """The first few rows at fault, if it is about rows."""

    @classmethod
    def in_rows(cls, fault: str, count: int, first: Sequence[Row], label: str | None = None) -> Self:
        """`count` rows have the fault. The text names them by their `label`, and else holds none of their values."""
        rows = tuple(first[:ROWS_SHOWN])
        if not label:
            return cls(f"{fault}: {count:,} {'row' if count == 1 else 'rows'}", rows)
        more = f"; and {count - len(rows):,} more" if count > len(rows) else ""
        return cls(f"{fault}: {'; '.join(str(row[label]) for row in rows)}{more}", rows)

    @classmethod
    def naming(cls, fault: str, ids: Iterable[str]) -> list[Self]:
        """One failure for the things with these names or ids, or none if there are none."""
        rows: list[Row] = [{"id": each} for each in ids]
        return [cls.in_rows(fault, len(rows), rows, "id")] if rows else []

    def __str__(self) -> str:
        return self.text


Findings = Mapping[str, Sequence[Failure]]
"""For each check, what it found."""


class Outcome(Stored, Generic[Summary]):
    """What the work and its checks showed."""

    summary: Summary
    failures: Findings
    warnings: Findings = {}
    """Of the checks that do not block."""
    bill: Sequence[Charge] = ()
    fingerprint: str = ""
    checksums: dict[str, str] = {}
    reused: bool = Field(default=False, exclude=True)

    @property
    def passed(self) -> bool:
        return not self.found

    @property
    def found(self) -> list[Failure]:
        return [failure for failures in self.failures.values() for failure in failures]


class _Failed(Exception):
    pass


def kept_outcome(path: Path, summary: Any = Any) -> Outcome[Any] | None:
    """None unless the folder passed its checks, is untouched since, and has a summary of this type."""
    try:
        outcome = restore(path / _OUTCOME, Outcome[summary])
    except InputError:
        return None
    return None if altered(path, outcome.checksums) else outcome.model_copy(update={"reused": True})


def checked_once(
    path: Path,
    fingerprint: str,
    summary: type[Summary],
    work: Callable[[Path], Outcome[Summary]],
    aside: Path | None = None,
) -> Outcome[Summary]:
    """Has `work` fill and check the folder, unless it is kept. One that fails goes `aside`, or nowhere."""
    # Two domains may share a folder. It appears whole, so one that appears after this test is not removed.
    if path.exists():
        if kept := kept_outcome(path, summary):
            return kept
        shutil.rmtree(path, ignore_errors=True)
    if aside:
        shutil.rmtree(aside, ignore_errors=True)
    with suppress(_Failed), creating(path) as scratch:
        made = work(scratch)
        outcome = made.model_copy(update={"fingerprint": fingerprint, "checksums": checksums(scratch)})
        save(scratch / _OUTCOME, outcome)
        if not outcome.passed:
            if aside:
                shutil.copytree(scratch, aside)
            raise _Failed
    return outcome
