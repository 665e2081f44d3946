"""The commands, and how their errors end."""

import io
import sys
from typing import Annotated

import typer

from ebench.cli import (
    builds,
    calibrate,
    check,
    compare,
    disputes,
    export,
    init,
    nightly,
    pipeline,
    play,
    report,
    serve,
    tasks,
    trial,
    ui,
    verify,
    workflows,
)
from ebench.compute.collector import rare_collections
from ebench.errors import InputError, Unfinished

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (pipeline.run, pipeline.build, init.init, check.check, tasks.tasks, ui.ui):
    app.command()(command)
app.command()(calibrate.calibrate)
app.command()(builds.builds)
app.command()(nightly.nightly)
app.command()(report.report)
app.command()(compare.compare)
app.command()(trial.trial)
app.command()(verify.verify)
app.command()(serve.serve)
app.command()(workflows.workflows)
app.command()(disputes.regrade)
app.command()(disputes.retire)
app.add_typer(export.app, name="export")
app.add_typer(play.app, name="play")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"ebench {version('open-ebench')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Build benchmarks of tool-using LLM agents from YAML, and run them.

    Exit codes: 0 done; 1 a check or a gate failed, or results are incomplete; 2 bad usage or input.
    """


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the data is not all ASCII; a terminal may be
    try:
        with rare_collections():
            app(arguments, prog_name="ebench")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except Unfinished as error:
        print(error, file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        print(f"{error.filename or 'ebench'}: {error.strerror or error}.", file=sys.stderr)
        sys.exit(1)
