"""Writing the report: once at a time, and only if something changed."""

from pathlib import Path

from ebench.errors import InputError, Unfinished
from ebench.report.freshness import CSV, MARKDOWN, PAGE, inputs, is_current, mark_current, report_lock
from ebench.store import Folder, write_atomically


def write_report(folder: Folder) -> Path:
    """Writes report.html, scores.csv and scores.md in the output folder, and gives the first's path."""
    if not is_current(folder.existing()):
        try:
            with report_lock(folder):
                if not is_current(folder):
                    _write(folder)
        except OSError as error:
            raise InputError(
                f"The report cannot be written in {folder.root}: {error.strerror or error}.\n"
                f"Check that the disk has room, and that you may write {PAGE} there."
            ) from None
    return folder.root / PAGE


def _write(folder: Folder) -> None:
    from ebench.report.content import gather
    from ebench.report.exports import scores_csv, scores_markdown
    from ebench.report.rendering import write_page
    from ebench.report.side_files import SideFiles
    from ebench.scoring.scores import all_scores

    read, side_files = inputs(folder), SideFiles(folder)
    scores = all_scores(folder)
    exports = {CSV: scores_csv(scores), MARKDOWN: scores_markdown(scores)}
    for name, text in exports.items():
        write_atomically(folder.root / name, text.encode(errors="backslashreplace"))
    content = gather(folder, scores, side_files)
    write_page(folder.root / PAGE, content, exports, side_files)
    side_files.sweep(content.shards)
    if content.undrawn:
        raise Unfinished(
            f"{content.undrawn}\nThe scores are whole, and {folder.root / PAGE} has all but the charts. The "
            "renderer reserves much address space: lift any `ulimit -v`, and run `ebench report`."
        )
    mark_current(folder, read)
