"""`ebench workflows`."""

from typing import Annotated

import typer

from ebench.cli.options import DEFAULT_OUT, ConfigFile, Domains, Out, Pinned, flag
from ebench.cli.tasks import selected_builds
from ebench.run_config import RunConfig, WorkflowSettings


def workflows(
    domain: Domains = None,
    model: Annotated[str | None, flag("--model", "M", of=WorkflowSettings)] = None,
    build: Pinned = None,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Mine recurring call sequences from passed trials on train tasks, for `run --mode workflows`."""
    from ebench.cli.console import show_rows
    from ebench.cli.session import open_session
    from ebench.store import Folder
    from ebench.store.workflows import workflows_path

    folder = Folder(out).existing()
    builds = selected_builds(folder, domain, build)
    with open_session(out, config, RunConfig()) as session:
        for each in builds:
            run = session.runner.workflows(each, WorkflowSettings(model=model))
            if session.passed(each.name, run):
                facts = run.metadata["workflows"]
                rows = [[name, f"{tasks:,}", f"{saved:,}"] for name, tasks, saved in facts["kept"]]
                print(
                    f"{each.name}: kept {len(rows)} of the {facts['recurring']} sequences that recur in the "
                    f"passed trials of {facts['tasks']} train tasks\n"
                )
                show_rows(["workflow", "other tasks replayed", "calls saved"], rows)
                print(f"\nWrote {workflows_path(folder, each.name)}")
                if facts["earlier"]:
                    print(f"The file that it replaces is now {facts['earlier']}")
    raise typer.Exit(session.exit_code)
