"""Where the report's files lie, and whether they still show what the store holds."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

from ebench.grading import GRADER_VERSION
from ebench.store import Folder, digest, write_atomically

PAGE, CSV, MARKDOWN = "report.html", "scores.csv", "scores.md"
FILES = "report-files"
_STAMP = ".stamp"
_READ = (
    "builds/[!.]*/manifest.json",
    "domains/*/current.json",
    "nights/[!.]*.json",
    "retired/*/[!.]*.json",
    "scores/*/*/score.parquet",
    "trials/*/search.json",
    "trials/*/series.json",
    "trials/*/plans/[!.]*.json",
)


def is_current(folder: Folder) -> bool:
    """Whether writing the report would change nothing. It looks at names, sizes and times only."""
    try:
        return (folder.root / FILES / _STAMP).read_bytes() == _stamp(folder, inputs(folder)).encode()
    except OSError:
        return False


def mark_current(folder: Folder, read: str) -> None:
    """`read` is `inputs` from before the store was read, so that a change meanwhile is not missed."""
    write_atomically(folder.root / FILES / _STAMP, _stamp(folder, read))


def inputs(folder: Folder) -> str:
    files = [file for pattern in _READ for file in folder.root.glob(pattern)]
    # A run's trials count once they are scored, and an outside agent's as soon as they are stored.
    for series in folder.root.glob("trials/*"):
        if not (series / "plans").is_dir():
            files += [*series.glob("part-*.parquet"), *series.glob("new/[!.]*.json")]
    return digest(release(), list(_facts(folder, files)))


@cache
def release() -> str:
    """Changes with the code that makes the report, so that an upgrade reuses nothing of an older one."""
    here = Path(__file__).parent
    wording = (here.parent / "tasks" / name for name in ("describing.py", "recounting.py"))
    sources = sorted([*here.glob("*.py"), *here.glob("page/*.*"), *wording])
    return digest(GRADER_VERSION, [file.read_text(encoding="utf-8") for file in sources])


def report_lock(folder: Folder) -> FileLock:
    return FileLock(folder.root / ".report.lock")


def _stamp(folder: Folder, read: str) -> str:
    written = [*(folder.root / name for name in (PAGE, CSV, MARKDOWN)), *folder.root.glob(f"{FILES}/*.js")]
    return digest(read, list(_facts(folder, written)))


def _facts(folder: Folder, files: Iterable[Path]) -> Iterator[tuple[str, int, int]]:
    for file in sorted(files):
        with suppress(FileNotFoundError):
            status = file.stat()
            yield file.relative_to(folder.root).as_posix(), status.st_size, status.st_mtime_ns
