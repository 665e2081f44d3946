"""The replies of a series' unfinished trials, which are paid for, so that each can go on from its last turn."""

import hashlib
from itertools import takewhile
from pathlib import Path

from ebench.store.files import digest, write_atomically
from ebench.store.series import Series


class UnfinishedTrials:
    """A file for each trial and a line for each reply, after its checksum. Use it under the series' claim."""

    def __init__(self, series: Series) -> None:
        self._folder = series.path / "unfinished"

    def read(self, task_id: str, number: int) -> tuple[str, ...]:
        """Up to the first line that a kill or damage has spoilt. The turns from there on are asked for again."""
        if not (path := self._path(task_id, number)).is_file():
            return ()
        lines = path.read_bytes().splitlines(keepends=True)
        whole = list(takewhile(lambda line: line == _line(line.partition(b" ")[2].rstrip()), lines))
        if whole != lines:
            write_atomically(path, b"".join(whole))
        return tuple(line.partition(b" ")[2].decode() for line in whole)

    def add(self, task_id: str, number: int, reply: str) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._path(task_id, number).open("ab") as file:
            file.write(_line(reply.encode()))

    def remove(self, task_id: str, number: int) -> None:
        self._path(task_id, number).unlink(missing_ok=True)

    def _path(self, task_id: str, number: int) -> Path:
        return self._folder / f"{digest(task_id, number)}.txt"


def _line(reply: bytes) -> bytes:
    return b"%b %b\n" % (hashlib.sha256(reply).hexdigest()[:8].encode(), reply)
