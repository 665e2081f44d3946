"""`ebench regrade` and `ebench retire`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ebench.cli.console import plain_table, show
from ebench.cli.options import DEFAULT_OUT, Domains, Out
from ebench.cli.tasks import chosen_domains
from ebench.errors import InputError, suggest

if TYPE_CHECKING:
    from ebench.scoring.rescoring import Rescoring
    from ebench.store import Folder


def regrade(domain: Domains = None, out: Out = DEFAULT_OUT) -> None:
    """Grade the stored trials again, list the verdicts that flip and republish the scores. Needs no model."""
    from ebench.scoring.rescoring import recalibrate
    from ebench.store import Folder

    folder = Folder(out).existing()
    names = chosen_domains(folder, domain)
    if not (results := [*_rescore(folder, names), *recalibrate(folder, names)]):
        raise InputError(f"{folder.root} holds no scores to grade again.\nRun `ebench run` first.")
    graded, flips = sum(result.graded for result in results), _show_flips(results)
    print(f"Verdicts checked: {graded}. Verdicts flipped: {flips}. Scores republished: {len(results)}.")


def retire(
    task_id: Annotated[str | None, Argument(metavar="[ID]", help="A task's id, or its start.")] = None,
    reason: Annotated[str | None, Option(metavar="TEXT", help="What is wrong with the task.")] = None,
    undo: Annotated[bool, Option("--undo", help="Count the task again.")] = False,
    domain: Domains = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Exclude a task from every agent's runs and scores. Without an id, list the retired tasks."""
    from ebench.store import Folder, retired

    folder = Folder(out).existing()
    names = chosen_domains(folder, domain)
    listed = {(each.domain, each.task): each for each in retired.retirements(folder) if each.domain in names}
    if not task_id:
        if undo or reason is not None or task_id is not None:
            raise InputError("No task is named.\nGive its id, which `ebench tasks` lists.")
        table = plain_table("id", "domain", "retired", "reason")
        for each in listed.values():
            table.add_row(each.task, each.domain, each.retired_at[:10], each.reason)
        if listed:
            show(table)
        else:
            print("No task is retired.")
        return

    name, task = _find(folder, names, task_id)
    if undo:
        if reason is not None:
            raise InputError("--undo takes no --reason.\nLeave one of them out.")
        if (name, task) not in listed:
            raise InputError(f"Task {task} is not retired.\n`ebench retire` lists those that are.")
        retired.reinstate(folder, name, task)
        print(f"Task {task} of {name} counts again. Any trials that it lacks are played by the next run.")
    else:
        if not (reason := (reason or "").strip()):
            raise InputError(f"Retiring task {task} needs a reason.\nGive it with --reason TEXT.")
        retired.retire(folder, name, task, reason.encode(errors="replace").decode())
        print(f"Task {task} of {name} is retired for all agents. To undo: ebench retire {task} --undo")
    results = _rescore(folder, [name])
    if flips := _show_flips(results):
        print(f"Verdicts flipped, because the grader has changed: {flips}.")
    print(f"Scores refreshed: {len(results)}.")


def _find(folder: Folder, names: Sequence[str], start: str) -> tuple[str, str]:
    from ebench.store.pools import pools

    builds = (build for build in (*folder.builds(), *pools(folder)) if build.name in names)
    known = {(build.name, task) for build in builds for task in build.task_ids}
    found = sorted(each for each in known if each[1].startswith(start))
    if not found:
        raise InputError(f'No task matches "{start}".\n{suggest(start, sorted(task for _, task in known))}')
    if len(found) > 1:
        options = ", ".join(f"{task} ({name})" for name, task in found[:12])
        raise InputError(f'{len(found)} tasks match "{start}": {options}.\nGive more of the id, or --domain.')
    return found[0]


def _rescore(folder: Folder, names: Sequence[str]) -> list[Rescoring]:
    from ebench.scoring.rescoring import rescore
    from ebench.scoring.scores import scored_pairs

    pairs = [(series, build, plan) for series, build, plan in scored_pairs(folder) if build.name in names]
    return [result for pair in pairs if (result := rescore(*pair))]


def _show_flips(results: Sequence[Rescoring]) -> int:
    flips = {flip.trial_id: (flip, result.score) for result in results for flip in result.flips}
    if flips:
        table = plain_table("trial", "domain", "agent", "mode", "label", "task", "was", "now")
        table.columns[0].no_wrap = True
        for flip, score in flips.values():
            whose = (score.domain, score.model, score.mode, score.label)
            table.add_row(flip.trial_id, *whose, flip.task_id, flip.was, flip.now)
        show(table)
    return len(flips)
