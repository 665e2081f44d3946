"""`ebench tasks`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ebench.cli.options import DEFAULT_OUT, ConfigFile, Domains, Out, Pinned
from ebench.domain.names import as_json
from ebench.errors import InputError, suggest

if TYPE_CHECKING:
    from ebench.store import Build, Folder
    from ebench.tasks import Candidate, Judgement


def tasks(
    task_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="An id, or its start.")] = None,
    domain: Domains = None,
    rejected: Annotated[
        bool, typer.Option("--rejected", help="List what the gates rejected, and why.")
    ] = False,
    kind: Annotated[
        list[str] | None, typer.Option("--kind", metavar="K", help="List only this kind. Repeats.")
    ] = None,
    level: Annotated[
        str | None, typer.Option("--level", metavar="N|A-B", help="List only these levels.")
    ] = None,
    build: Pinned = None,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """List the tasks, or show one with its evidence."""
    from ebench.cli.task_list import list_rejected, list_tasks
    from ebench.store import Folder
    from ebench.store.builds import JUDGEMENTS
    from ebench.store.pools import pools
    from ebench.store.records import read_records
    from ebench.tasks import Judgement

    folder = Folder(out) if build else Folder(out).existing()
    entries: Sequence[str] = domain or ()
    if config and not (domain or build):
        from ebench.config import load_config

        entries = load_config(config).domains
    names = [domain_name(folder, entry) for entry in entries]
    # A last attempt that fell short of its count has judgements, but no build.
    tried = folder.root.glob(f"domains/*/failed/{JUDGEMENTS}") if (rejected or task_id) and not build else ()
    judged = {
        file.parents[1].name: read_records(file, Judgement)
        for file in tried
        if not names or file.parents[1].name in names
    }
    pooled = (
        [each for each in pools(folder) if each.name in (names or [each.name])]
        if task_id and not build
        else []
    )
    others = {*judged, *(each.name for each in pooled)}
    built = [name for name in names or folder.domains() if name not in others or name in folder.domains()]
    builds = selected_builds(folder, names if build else built, build) if built or not others else []
    builds += [each for each in pooled if any(known.startswith(task_id or "") for known in each.task_ids)]
    if real := [each.name for each in builds if each.real_data]:
        print(f"Real data: the tasks of {', '.join(real)} hold real rows.", file=sys.stderr)
    if task_id is not None:
        _show_one(builds, [j for each in judged.values() for j in each], task_id)
    elif rejected:
        list_rejected({each.name: each.judgements for each in builds} | judged, kind or (), level)
    else:
        list_tasks(builds, kind or (), level)


def chosen_domains(folder: Folder, entries: list[str] | None) -> list[str]:
    """The domains that `--domain` names, or all that have a build, current or not, or a pool."""
    from ebench.store.pools import pools

    if not (built := sorted({build.name for build in (*folder.builds(), *pools(folder))})):
        raise InputError(f"{folder.root} holds no build.\nRun `ebench build` first.")
    names = [domain_name(folder, entry) for entry in entries or ()]
    for name in names:
        if name not in built:
            raise InputError(f'{folder.root} holds no build of "{name}".\n{suggest(name, built)}')
    return names or built


def domain_name(folder: Folder, entry: str) -> str:
    """The slug for `--domain`: a name in the output folder, or the path that it was built from."""
    from ebench.domain import read_domain
    from ebench.store import slug

    if (slug(entry) == entry.lower() and folder.domain_path(entry).is_dir()) or not Path(entry).exists():
        return slug(entry if Path(entry).suffix not in (".yaml", ".yml") else Path(entry).stem)
    return slug(read_domain(Path(entry))[0].name)


def selected_builds(folder: Folder, entries: Sequence[str] | None, pinned: str | None) -> list[Build]:
    """The builds that `--domain` and `--build` stand for."""
    from ebench.building.choosing import chosen_builds

    names = dict.fromkeys(domain_name(folder, entry) for entry in entries or ())
    return chosen_builds(folder, list(names), pinned)


def _show_one(builds: Sequence[Build], unbuilt: Sequence[Judgement], task_id: str) -> None:
    from ebench.tasks.describing import change_line, described, differences, goal_in_sql

    known: dict[str, tuple[Judgement, Build | None]] = {j.candidate.id: (j, None) for j in unbuilt}
    for each in builds:
        # A repaired or repeated submission may have the id of a task.
        ordered = sorted(each.judgements, key=lambda j: not j.failed_gate)
        known |= {j.candidate.id: (j, None if j.failed_gate else each) for j in ordered}
    found = [each for each in known if each.startswith(task_id)]
    if len(found) != 1:
        raise InputError(f'{len(found) or "No"} tasks match "{task_id}".\n{suggest(task_id, found or known)}')
    judgement, build = known[found[0]]
    task = build.task(found[0]) if build else None
    candidate = judgement.candidate
    print(f"Task {candidate.id}\n\n{candidate.instruction}\n")
    print(sort_of(task or candidate))
    print(f"Acting user: {candidate.actor}\nSource: {candidate.source}\nShape: {candidate.shape}")
    print(f"Capabilities: {', '.join(candidate.capabilities)}\nStated values: {as_json(candidate.stated)}")
    if candidate.models:
        section("Models", [f"{role}: {model}" for role, model in candidate.models.items()])
    if candidate.original or judgement.note:
        section(
            "Before rewording" if candidate.original else "Note",
            (candidate.original or judgement.note).splitlines(),
        )
    section("Gates", [f"{gate}: {outcome.replace('_', ' ')}" for gate, outcome in judgement.gates.items()])
    if judgement.reason:
        section("Rejected because", [judgement.reason])
    if candidate.scenario.guidance:
        section("In the system prompt", candidate.scenario.guidance.splitlines())
    if build and task and task.pair in build.task_ids:
        section("Against its partner", differences(task, build.task(task.pair)))
    for heading, lines in described(task or candidate).items():
        section(heading, lines)
    if task:
        section("Expected changes", [change_line(change) for change in task.criteria.changes])
        section("Reference", [f"round {c.round}: {c.tool} {as_json(c.arguments)}" for c in task.reference])
        section("Near misses", [f"{miss.name} ({len(miss.changes)} changes)" for miss in task.near_misses])
    if goal := candidate.criteria.goal:
        section("Goal in SQL", goal_in_sql(goal))
    section("Oracle", candidate.oracle.splitlines())
    section("Witness", candidate.witness.splitlines())


def sort_of(task: Candidate) -> str:
    facts = {"Kind": task.kind, "Level": task.level, "Partner": task.pair}
    facts["Products"] = ", ".join(getattr(task, "products", ()))  # a rejected candidate has none
    return "\n".join(f"{name}: {value}" for name, value in facts.items() if value)


def section(title: str, lines: list[str]) -> None:
    print(f"\n{title}", *(f"  {line}" for line in lines or ["none"]), sep="\n")
