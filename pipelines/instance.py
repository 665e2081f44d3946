"""The Dagster instance of an output folder, which the command line and the UI share."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dagster as dg
import yaml
from filelock import FileLock

from ebench.store import Folder, write_atomically
from ebench.store.damage import damaged

_DATABASES = ("history/runs.db", "history/runs/index.db", "schedules/schedules.db")
_NOT_LITERAL = frozenset("?%#[*")
_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
python_logs:
  python_log_level: INFO
concurrency:
  runs:
    max_concurrent_runs: 2
"""


def dagster_home(folder: Folder) -> Path:
    """Settings are written once, so a user's edits stay."""
    folder.create()
    home = folder.root / "dagster"
    if not (settings := home / "dagster.yaml").exists() or not settings.stat().st_size:
        write_atomically(settings, _SETTINGS)
    return home


@contextmanager
def opened_instance(
    folder: Folder, overrides: dict[str, Any] | None = None
) -> Iterator[tuple[dg.DagsterInstance, Path]]:
    """The instance, and the path by which Dagster's processes can reach it meanwhile."""
    home = dagster_home(folder)
    settings = home / "dagster.yaml"
    with ExitStack() as stack:
        reached = home
        if _NOT_LITERAL & set(str(home)):  # Dagster pastes its home into URLs and glob patterns
            reached = Path(stack.enter_context(TemporaryDirectory(prefix="ebench-"))) / home.name
            reached.symlink_to(home, target_is_directory=True)
        with FileLock(home / ".lock"):  # two processes cannot create the instance's tables at once
            for name in _DATABASES:
                _refuse_if_damaged(home / name)
            try:
                if not isinstance(yaml.safe_load(settings.read_bytes()), dict | None):
                    raise damaged(settings, "it holds no keys")
                instance = dg.DagsterInstance.local_temp(str(reached), overrides=overrides)
            except (
                yaml.YAMLError,
                UnicodeError,
                dg.DagsterInvalidConfigError,
                dg.DagsterInvariantViolationError,
            ) as error:
                raise damaged(settings, " ".join(str(error).split())) from None
        yield stack.enter_context(instance), reached


def _refuse_if_damaged(file: Path) -> None:
    """Dagster's own error names no file, and may come in the middle of a run."""
    if not file.exists():
        return
    with closing(sqlite3.connect(file, timeout=30)) as connection:
        try:
            [(finding,)] = connection.execute("PRAGMA quick_check(1)")
            tables = connection.execute("SELECT name FROM sqlite_master").fetchall()
        except sqlite3.OperationalError:
            return  # busy or out of reach, which is no damage
        except (sqlite3.DatabaseError, UnicodeError) as error:
            raise damaged(file, error) from None
    if finding != "ok" or not tables:
        raise damaged(file, "its tables are damaged or gone")
