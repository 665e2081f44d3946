"""`ebench verify`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument

from ebench.domain.names import printable
from ebench.errors import Unfinished

_SHOWN = 30


def verify(
    file: Annotated[
        Path, Argument(metavar="FILE", exists=True, dir_okay=False, help="What `export results` wrote.")
    ],
) -> None:
    """Replay an archive of results and confirm each score. No model is called. Exits with 1 if it was altered."""
    from ebench.cli.console import console
    from ebench.cli.progress_bars import progress_bars
    from ebench.cli.score_table import show_table
    from ebench.resources.progress import progress, showing
    from ebench.running.verifying import verify as verified
    from ebench.store.files import checksum

    with showing(progress_bars(console(stderr=True))), progress("Replaying trials") as advance:
        found = verified(file, advance)
    if found.faults:
        more = [f"And {len(found.faults) - _SHOWN:,} more."] * (len(found.faults) > _SHOWN)
        lines = [f"{file} is not confirmed.", *found.faults[:_SHOWN], *more, *found.notes]
        raise Unfinished("\n".join(map(printable, lines)))
    # Two revisions of one agent would read alike.
    alike = Counter((row.build, row.model, row.mode, row.perturb, row.label) for row in found.scores)
    rows = (
        [
            row.domain + " (real data)" * row.real_data,
            row.build,
            (row.agent if alike[row.build, row.model, row.mode, row.perturb, row.label] > 1 else row.model)
            + " (a scripted baseline)" * row.baseline,
            f"{row.mode} {row.perturb}".strip(),
            row.label,
            row.extent,
            str(row.k),
            row.shown("avg") + " (incomplete)" * (not row.complete),
        ]
        for row in found.scores
    )
    columns = ["domain", "build", "agent", "mode", "label", "tasks", "k", "Avg@k"]
    show_table(columns, ([*map(printable, row)] for row in rows), texts=5)
    print("", *map(printable, found.notes), sep="\n")
    print(
        f"Confirmed: {len(found.scores):,} scores, by replaying {found.replayed:,} trials. SHA-256: {checksum(file)}"
    )
    print(
        "This does not show who made the calls, what they cost, or that no other trials were run and left out."
    )
