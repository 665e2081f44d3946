"""`ebench report`."""

from ebench.cli.options import DEFAULT_OUT, Out
from ebench.errors import InputError


def report(out: Out = DEFAULT_OUT) -> None:
    """Write report.html, scores.csv and scores.md in the output folder."""
    from ebench.report import write_report
    from ebench.report.freshness import CSV, MARKDOWN
    from ebench.store import Folder
    from ebench.store.pools import pools

    folder = Folder(out).existing()
    if not (builds := [*folder.builds(), *pools(folder)]):
        raise InputError(f"{folder.root} holds no build.\nRun `ebench run` first.")
    print(f"Report: {write_report(folder)}\nScores: {CSV} and {MARKDOWN}, beside it")
    if real := sorted({build.name for build in builds if build.real_data}):
        print(f"Real data: the tasks and transcripts of {', '.join(real)} hold real rows.")
