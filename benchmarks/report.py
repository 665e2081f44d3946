"""Times the report on many trials: `python benchmarks/report.py OUT [TRIALS]`, after `ebench run --out OUT`.

In a scratch copy of OUT, the stored trials are repeated under further labels until there are enough.
"""

import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from ebench.report import is_current, write_report
from ebench.report.freshness import FILES
from ebench.scoring.scores import all_scores, scored_pairs
from ebench.store import Folder, save
from ebench.store.plans import scored_path
from ebench.store.series import Series, read_rows


def repeat(folder: Folder, wanted: int) -> int:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pairs, each = scored_pairs(folder), sum(row.trials for row in all_scores(folder))
    if not each:
        sys.exit(f"No trials are scored there. Run `ebench run --out {sys.argv[1]}` first.")
    copies = -(-wanted // each)
    for number in range(1, copies):
        for series, build, _ in pairs:
            label = f"{series.subject.label}-{number}"
            twin = Series(folder, series.subject.model_copy(update={"label": label}))
            shutil.copytree(series.path, twin.path, dirs_exist_ok=True)
            save(twin.path / "series.json", twin.subject)
            if (score := scored_path(series, build, "score")).is_file():
                copy = scored_path(twin, build, "score")
                shutil.copytree(score.parent, copy.parent)
                pq.write_table(pa.Table.from_pylist([read_rows(score)[0] | {"label": label}]), copy)
    return copies * each


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - start:.2f} s", flush=True)


def browse(report: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with timed("Open the page"):
            page.goto(report.as_uri())
            page.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))")
        with timed("List every trial"):
            page.get_by_role("link", name="Trials", exact=True).click()
            page.wait_for_selector("#lines a")
        with timed("Show one"):
            page.locator("#lines a").first.click()
            page.wait_for_selector(".transcript")


def main(source: str, wanted: str = "20000") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        left_out = shutil.ignore_patterns("dagster", "stages", FILES)
        folder = Folder(shutil.copytree(source, Path(scratch) / "out", ignore=left_out))
        print(f"Trials: {repeat(folder, int(wanted)):,}")
        with timed("Write from nothing"):
            report = write_report(folder)
        report.unlink()
        with timed("Write again, with no new trial"):
            write_report(folder)
        with timed("Find that nothing changed"):
            assert is_current(folder)
        beside = sum(file.stat().st_size for file in folder.root.glob(f"{FILES}/*.js"))
        print(f"Page: {report.stat().st_size / 1e6:.1f} MB. Transcripts: {beside / 1e6:.1f} MB.")
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")
        browse(report)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
