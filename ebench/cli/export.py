"""`ebench export`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ebench.cli.options import DEFAULT_OUT, AllowRealData, ConfigFile, Domains, OneMode, Out, Pinned, To
from ebench.cli.tasks import chosen_domains, selected_builds
from ebench.cli.traces import traces

app = typer.Typer(no_args_is_help=True, help="Write what the output folder holds to a file or folder.")
app.command()(traces)
_Split = Annotated[
    Literal["train", "test", "mixed"] | None,
    typer.Option(help="Only this side. A mixed task has pieces of both. Default: all."),
]


@app.command()
def build(to: To, domain: Domains = None, build: Pinned = None, out: Out = DEFAULT_OUT) -> None:
    """Write builds as one archive, which `--build FILE` runs anywhere."""
    from ebench.running.real_data import build_label
    from ebench.store import Folder
    from ebench.store.archives import export_archive

    builds = selected_builds(Folder(out).existing(), domain, build)
    export_archive(builds, to)
    print(f"Wrote {to}: {', '.join(f'{each.name} ({build_label(each)})' for each in builds)}")


@app.command()
def results(
    to: To,
    domain: Domains = None,
    build: Pinned = None,
    allow_real_data: AllowRealData = False,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Write scores with their builds and trials as one archive, which `ebench verify` replays anywhere."""
    from ebench.config import load_config
    from ebench.running.real_data import build_label, refuse_export
    from ebench.scoring.exporting import export_results
    from ebench.store import Folder
    from ebench.store.files import checksum

    folder = Folder(out).existing()
    names = chosen_domains(folder, domain)
    offered = selected_builds(folder, domain, build) if build else folder.builds()
    allowed = allow_real_data or load_config(config).allow_real_data
    builds, scores = export_results(
        folder, [each for each in offered if each.name in names], to, None if allowed else refuse_export
    )
    labels = ", ".join(f"{each.name} ({build_label(each)})" for each in builds)
    print(
        f"Wrote {to}: {len(scores):,} scores and {sum(each.trials for each in scores):,} trials, on {labels}"
    )
    if incomplete := sum(not each.complete for each in scores):
        print(f"Incomplete scores among them: {incomplete}.")
    print(f"SHA-256: {checksum(to)}")


@app.command()
def tasks(
    to: To,
    domain: Domains = None,
    split: _Split = None,
    mode: OneMode = "tools",
    build: Pinned = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Write the tasks as JSON Lines, with their tools, their answers and a split by shape."""
    from ebench.running.real_data import build_label
    from ebench.store import Folder
    from ebench.tasks.split import MIXED, SPLITS
    from ebench.training.task_lines import task_lines, write_lines

    folder = Folder(out) if build else Folder(out).existing()
    builds = selected_builds(folder, domain, build)
    sides = Counter[str]()

    def lines() -> Iterator[dict[str, Any]]:
        for line in (line for each in builds for line in task_lines(folder, each, mode)):
            sides[line["split"]] += 1
            if split in (None, line["split"]):
                yield line

    count = write_lines(to, lines())
    labels = ", ".join(f"{each.name} ({build_label(each)})" for each in builds)
    print(f"Wrote {to}: {count:,} tasks of {labels}")
    if split in SPLITS and sides[MIXED]:
        print(
            f"Tasks with pieces of both train and test, which are in neither: {sides[MIXED]:,}. See --split mixed."
        )


@app.command()
def harbor(
    to: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="A new or empty folder.")],
    domain: Domains = None,
    split: _Split = None,
    reward: Annotated[
        Literal["passed", "progress"], typer.Option(help="1 or 0, or the dense reward.")
    ] = "passed",
    build: Pinned = None,
    allow_real_data: AllowRealData = False,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Write a Harbor task folder for each task."""
    from ebench.config import load_config
    from ebench.harnesses.harbor.folders import write_folders
    from ebench.running.real_data import build_label, refuse_export
    from ebench.store import Folder
    from ebench.store.retired import retired_tasks

    folder = Folder(out) if build else Folder(out).existing()
    builds = selected_builds(folder, domain, build)
    if not (allow_real_data or load_config(config).allow_real_data):
        for each in builds:
            refuse_export(each)
    retired = {each: retired_tasks(folder, each) for each in builds}
    chosen = [
        (each, task)
        for each in builds
        for task in each.tasks
        if task.id not in retired[each] and split in (None, task.split)
    ]
    write_folders(chosen, to, reward)
    labels = ", ".join(f"{each.name} ({build_label(each)})" for each in builds)
    print(f"Wrote {to}: {len(chosen):,} tasks of {labels}")
