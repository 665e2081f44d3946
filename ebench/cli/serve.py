"""`ebench serve`: tasks over MCP."""

import os
import sys
from typing import Annotated

from typer import Option

from ebench.cli.options import DEFAULT_OUT, OneMode, Out, Pinned
from ebench.cli.play import warn_of_real_rows
from ebench.cli.tasks import selected_builds
from ebench.errors import InputError


def serve(
    domain: Annotated[str, Option("--domain", metavar="D", help="A domain that has been built.")],
    task: Annotated[
        str | None, Option("--task", metavar="ID", help="Default: every task, through a next_task tool.")
    ] = None,
    agent: Annotated[str, Option(metavar="NAME", help="The name in the scores.")] = "mcp",
    mode: OneMode = "tools",
    trials: Annotated[int | None, Option(metavar="K", min=1, help="Trials of each task. Default: 1.")] = None,
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Only the first N tasks.")] = None,
    http: Annotated[
        int | None, Option(metavar="PORT", min=0, max=65535, help="HTTP, not stdio. 0 takes a free port.")
    ] = None,
    host: Annotated[
        str | None, Option(metavar="H", help="Default: 127.0.0.1. Beyond loopback, set EBENCH_TOKEN.")
    ] = None,
    idle: Annotated[
        int, Option(metavar="SECONDS", min=1, help="When an HTTP client that vanished loses its episode.")
    ] = 600,
    allow_real_data: Annotated[
        bool, Option("--allow-real-data", help="Serve a build's real rows beyond loopback.")
    ] = False,
    label: Annotated[str, Option(metavar="L", help="Keeps these trials apart from others.")] = "default",
    build: Pinned = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Serve a task, or all of a domain's, over MCP. The `finish` tool records the trial."""
    from ebench.running.outside import outside_series
    from ebench.serving.access import TOKEN_VARIABLE, granted
    from ebench.serving.connections import Offer
    from ebench.store import Folder
    from ebench.store.plans import Plan

    if task is not None and (trials or limit):
        raise InputError("--trials and --limit are for a whole domain.\nLeave them out, or leave out --task.")
    if host is not None and http is None:
        raise InputError("--host is for HTTP.\nAdd --http PORT.")
    folder = Folder(out) if build else Folder(out).existing()
    [chosen] = selected_builds(folder, [domain], build)
    access = granted(
        "127.0.0.1" if host is None else host,
        os.environ.get(TOKEN_VARIABLE),
        real_data=chosen.real_data and not allow_real_data,
    )
    series = outside_series(folder, chosen, agent, mode, label)
    offer = Offer(series, chosen, mode, Plan(trials=trials or 1, limit=limit) if task is None else task, _say)
    warn_of_real_rows(chosen)
    if http is None:
        from ebench.serving.protocol import serve_stdio

        _say(f"Serving {offer} on stdio.")
        serve_stdio(offer)
    else:
        from ebench.serving.web import serve_http

        serve_http(offer, access, http, idle)


def _say(line: str) -> None:
    sys.stderr.write(f"{line}\n")  # in one piece, as several threads write
