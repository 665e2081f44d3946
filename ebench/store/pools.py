"""A pool: one kind's environment, and as many tasks of each level as calibrations have needed so far."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ebench.store.builds import JUDGEMENTS, MANIFEST, TASKS, Build
from ebench.store.damage import damaged
from ebench.store.files import Stored, altered, checksums, creating, restore, save, slug
from ebench.store.folder import Folder
from ebench.store.records import read_json, read_records, write_records
from ebench.tasks import Judgement, Task

_BATCH = "batch.json"


class Batch(Stored):
    """The next stretch of one level's stream."""

    level: int
    groups: tuple[tuple[str, ...], ...]
    """Each task's id, with its partner's."""
    draws: int
    """How far the stream has been drawn."""
    diffs: dict[str, str]
    """Those that the gates accepted, which no later task may have."""
    end: str | None = None
    """Why the stream has no more."""
    checksums: dict[str, str] = {}


class Pool(Build):
    """It serves wherever a build's tasks are played or graded, but it grows, and is never listed or scored."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._batches: dict[Path, Batch] = {}
        self._read: dict[str, Task | str] = {}
        self.refresh()

    def refresh(self) -> None:
        """Takes in what has been added since."""
        for file in sorted(self.path.glob(f"tasks/[!.]*/{_BATCH}")):
            if file.parent not in self._batches:
                self._batches[file.parent] = restore(file, Batch)
        for name in ("tasks", "task_ids", "judgements", "levels", "_records"):
            vars(self).pop(name, None)

    def batches(self, level: int) -> list[Batch]:
        return [batch for batch in self._batches.values() if batch.level == level]

    def groups(self, level: int) -> list[tuple[str, ...]]:
        return [group for batch in self.batches(level) for group in batch.groups]

    def end(self, level: int) -> str | None:
        """Why the level has no more tasks than these, if it has not."""
        return next((batch.end for batch in self.batches(level) if batch.end), None)

    def add(self, batch: Batch, judgements: Sequence[Judgement]) -> None:
        """Under the domain's lock."""
        with creating(self._batch_path(batch.level, len(self.batches(batch.level)))) as scratch:
            write_records(scratch / TASKS, Task, [each.task for each in judgements if each.task])
            write_records(scratch / JUDGEMENTS, Judgement, judgements)
            save(scratch / _BATCH, batch.model_copy(update={"checksums": checksums(scratch)}))
        self.refresh()

    @property
    def intact(self) -> bool:
        """Each level's stream must have no gap, either."""
        levels = {batch.level for batch in self._batches.values()}
        return super().intact and not any(
            altered(self._batch_path(level, place), batch.checksums)
            for level in levels
            for place, batch in enumerate(self.batches(level))
        )

    @cached_property
    def levels(self) -> dict[str, int]:
        """By task id."""
        batches = self._batches.values()
        return {task: batch.level for batch in batches for group in batch.groups for task in group}

    @cached_property
    def task_ids(self) -> tuple[str, ...]:
        return tuple(self.levels)

    @cached_property
    def judgements(self) -> tuple[Judgement, ...]:
        files = (self._in_batch(path, JUDGEMENTS) for path in self._batches)
        return tuple(judgement for file in files for judgement in read_records(file, Judgement))

    @cached_property
    def _records(self) -> dict[str, Task | str]:
        for path, batch in self._batches.items():
            if batch.groups and batch.groups[0][0] not in self._read:
                self._read |= read_json(self._in_batch(path, TASKS))
        return self._read

    def _batch_path(self, level: int, place: int) -> Path:
        return self.path / "tasks" / f"{level:02d}-{place:04d}"

    def _in_batch(self, path: Path, name: str) -> Path:
        if altered(path, {name: self._batches[path].checksums.get(name, "")}):
            raise damaged(path / name, "it was changed or removed after the build")
        return path / name


def pool_path(folder: Folder, pool_id: str) -> Path:
    return folder.root / "pools" / slug(pool_id)


def pools(folder: Folder) -> list[Pool]:
    return [Pool(file.parent) for file in sorted(folder.root.glob(f"pools/[!.]*/{MANIFEST}"))]
