"""A build: one domain's environment and tasks, in a folder that never changes and needs no YAML."""

import shutil
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from ebench.authoring.bill import Charge
from ebench.domain import Domain
from ebench.environment import Environment, Episode, Mode
from ebench.environment.interface import Interface
from ebench.errors import InputError, suggest
from ebench.store import format_1
from ebench.store.damage import damaged
from ebench.store.files import Stored, altered, if_intact, restore
from ebench.store.records import parse, read_ids, read_json, read_records
from ebench.tasks import Judgement, Task
from ebench.tasks.task import WRITTEN

MANIFEST = "manifest.json"
DOMAIN = "domain.json"
INTERFACE = "interface.json"
DATABASE = "database.sqlite"
TASKS = "tasks.parquet"
JUDGEMENTS = "judgements.parquet"
MIXED = "mixed"


class Manifest(Stored):
    id: str
    name: str
    fingerprint: str
    recipe: str
    """The fingerprint of everything that the build was first made from."""
    created: str
    release: str
    """The version of ebench that made the build."""
    tasks: int
    seed: int
    scale: float
    real_data: bool = False
    kind: str = "change"
    kinds: tuple[str, ...] = ()
    levels: tuple[int, ...] = ()
    bill: tuple[Charge, ...] = ()
    """What the models that took part used."""
    checksums: dict[str, str]
    """Each file's SHA-256."""


class Build:
    """A domain's database, tools and validated tasks."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = restore(path / MANIFEST, Manifest)

    def __repr__(self) -> str:
        return f"<Build {self.id} of {self.name}: {self.manifest.tasks} tasks>"

    def __reduce__(self) -> tuple[type["Build"], tuple[Path]]:
        """Another process opens it anew, since what it has loaded holds locks and connections."""
        return Build, (self.path,)

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def name(self) -> str:
        """The domain's slug."""
        return self.manifest.name

    @property
    def fingerprint(self) -> str:
        """A hash of what an agent meets: the rows, the tools and the prompt."""
        return self.manifest.fingerprint

    @property
    def real_data(self) -> bool:
        """Whether the rows are someone's own, and not synthetic. Every report and export says so."""
        return self.manifest.real_data

    @property
    def kind(self) -> str:
        """`change`; `mixed` if other kinds, or levels, were asked for; or `question` for DOMAIN-questions."""
        return self.manifest.kind

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of task that it was built with."""
        return self.manifest.kinds or (self.kind,)

    @property
    def database(self) -> Path:
        return self.path / DATABASE

    @property
    def rows(self) -> "BuildRows":
        return BuildRows(self.path.absolute())

    @cached_property
    def domain(self) -> Domain:
        content = self._verified(DOMAIN).read_bytes()
        try:
            return Domain.model_validate_json(content)
        except ValueError as error:
            raise damaged(self.path / DOMAIN, error) from None

    @cached_property
    def environment(self) -> Environment:
        self._verified(DATABASE)
        if INTERFACE not in self.manifest.checksums:
            derived = Environment(self.domain, self.database).interface
            return Environment(self.domain, self.database, format_1.interface(derived))
        content = self._verified(INTERFACE).read_bytes()
        try:
            interface = TypeAdapter(Interface).validate_json(content)
        except ValueError as error:
            raise damaged(self.path / INTERFACE, error) from None
        return Environment(self.domain, self.database, interface)

    @cached_property
    def tasks(self) -> tuple[Task, ...]:
        return tuple(map(self.task, self._records))

    @cached_property
    def task_ids(self) -> tuple[str, ...]:
        """In the order of `tasks`, at a small part of the cost."""
        return tuple(dict.fromkeys(read_ids(self._verified(TASKS))))

    @cached_property
    def must_pass(self) -> dict[str, str]:
        """By id, the names of the written tasks that are marked so. The mark is no part of a task."""
        names = {name for name, task in self.domain.tasks.items() if task.must_pass}
        tasks = self.tasks if names else ()
        return {task.id: task.shape for task in tasks if task.source == WRITTEN and task.shape in names}

    @cached_property
    def judgements(self) -> tuple[Judgement, ...]:
        """What the gates made of each candidate that they saw, without the tasks."""
        return read_records(self._verified(JUDGEMENTS), Judgement)

    @property
    def intact(self) -> bool:
        return not altered(self.path, self.manifest.checksums)

    def task(self, task_id: str) -> Task:
        if task_id not in self._records:
            raise InputError(f'{self.name} has no task "{task_id}". {suggest(task_id, self._records)}')
        if isinstance(task := self._records[task_id], str):
            task = self._records[task_id] = replace(parse(Task, task), origin=self.rows)
        return task

    def episode(self, task_id: str, mode: Mode = "tools") -> Episode:
        """A fresh attempt at a task."""
        return self.task(task_id).episode(self.environment, mode)

    @cached_property
    def _records(self) -> dict[str, Task | str]:
        return _shared_records(self._verified(TASKS), self.manifest.checksums[TASKS])

    def _verified(self, name: str) -> Path:
        """Damage may leave a file readable, and its tasks or rules wrong."""
        if altered(self.path, {name: self.manifest.checksums.get(name, "")}):
            raise damaged(self.path / name, "it was changed or removed after the build")
        return self.path / name


@dataclass(frozen=True)
class BuildRows:
    """The origin of a build's tasks."""

    path: Path

    @property
    def environment(self) -> Environment:
        return _shared_environment(self.path)

    @property
    def place(self) -> dict[str, str | int | None]:
        return {"build": str(self.path)}


@lru_cache(maxsize=8)
def _shared_environment(path: Path) -> Environment:
    return Build(path).environment


def discard_if_damaged(path: Path) -> None:
    """Makes room for the same build to be written again."""
    manifest = if_intact(path / MANIFEST, Manifest)
    if not manifest or altered(path, manifest.checksums):
        shutil.rmtree(path, ignore_errors=True)


@lru_cache(maxsize=4)
def _shared_records(path: Path, _checksum: str) -> dict[str, Task | str]:
    """Each task, as JSON until it is asked for. Every step of a run opens the build anew, and parsing is slow."""
    return dict(read_json(path))
