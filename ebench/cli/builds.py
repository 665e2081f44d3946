"""`ebench builds`."""

from typing import Annotated

import typer

from ebench.cli.console import plain_table, show
from ebench.cli.options import DEFAULT_OUT, Domains, Out
from ebench.cli.tasks import chosen_domains, selected_builds
from ebench.errors import InputError


def builds(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The builds to name.")] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Pin these builds, or else the current ones.")
    ] = None,
    unname: Annotated[str | None, typer.Option(metavar="NAME", help="Free a name. Its builds stay.")] = None,
    domain: Domains = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """List the builds, or name some so that `--build NAME` runs them unchanged."""
    from ebench.store import Folder
    from ebench.store.pins import pin, pins, unpin

    folder = Folder(out).existing()
    if ids and name is None:
        raise InputError("Give the name for these builds with --name.")
    if unname is not None:
        unpin(folder, unname)
    if name is not None:
        chosen = [folder.build(each) for each in ids] if ids else selected_builds(folder, domain, None)
        pin(folder, name, chosen)
    named, current = pins(folder), {folder.current(each).id for each in folder.domains()}
    shown = chosen_domains(folder, domain)
    table = plain_table("id", "domain", "tasks", "seed", "scale", "created", "current", "names")
    for build in (build for build in folder.builds() if build.name in shown):
        facts = build.manifest
        table.add_row(
            build.id,
            build.name + " (real data)" * build.real_data,
            *map(str, (facts.tasks, facts.seed, f"{facts.scale:g}", facts.created[:16].replace("T", " "))),
            "yes" * (build.id in current),
            ", ".join(each for each, members in named.items() if build.id in members),
        )
    show(table)
