"""`ebench compare`."""

from __future__ import annotations

from statistics import fmean
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from ebench.cli.console import plain_table, show
from ebench.cli.options import DEFAULT_OUT, Domains, Out, Pinned
from ebench.cli.tasks import chosen_domains, selected_builds
from ebench.errors import InputError

if TYPE_CHECKING:
    from ebench.scoring.statistics import Difference

_SELECTOR = "A model, mode, label, perturbation or clean, or several: gpt-5.5,code,runtime."


def compare(
    a: Annotated[str, Argument(metavar="A", help=_SELECTOR)],
    b: Annotated[str, Argument(metavar="B", help=_SELECTOR)],
    domain: Domains = None,
    build: Pinned = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Compare two models, modes, labels or perturbations, on the tasks that both finished."""
    from ebench.scoring.comparison import pairings
    from ebench.scoring.scores import preferred_builds
    from ebench.scoring.selectors import Side, select_pair
    from ebench.scoring.statistics import paired_difference
    from ebench.scoring.verdicts import current_builds
    from ebench.store import Folder
    from ebench.store.retired import retired_tasks
    from ebench.store.series import Series
    from ebench.tasks.task import QUESTION

    folder = Folder(out).existing()
    names = chosen_domains(folder, domain)
    offered = selected_builds(folder, domain, build) if build else preferred_builds(folder)
    builds = [each for each in offered if each.name in names]
    environments = {build.fingerprint for build in builds}
    stored = [series for series in Series.stored(folder) if series.subject.environment in environments]
    if not stored:
        raise InputError(f"{folder.root} holds no trials of {', '.join(names)}.\nRun `ebench run` first.")
    sides = sorted({Side.of(series) for series in stored})
    pair = select_pair(a, b, sides)
    ours, theirs = ([series for series in stored if Side.of(series) == side] for side in pair)
    ran = [{series.subject.environment for series in side} for side in (ours, theirs)]
    if not (found := pairings(ours, theirs, builds)):
        cause = (
            "have no finished, unretired task in common"
            if ran[0] & ran[1]
            else "ran in different environments (other rows, tools or prompt)"
        )
        raise InputError(f'"{a}" and "{b}" {cause}.\nRun both on one build.')

    for letter, side, series in zip("AB", pair, (ours[0], theirs[0]), strict=True):
        print(f"{letter}: {side.selector(sides)}{' (a scripted baseline)' * series.subject.baseline}")
    # Questions are no part of the benchmark, so they count in the conclusion only if there is nothing else.
    main = [each for each in found if each.build.kind != QUESTION] or found
    apart = [(each.build.name, each.a, each.b) for each in found if each not in main]
    rows = [(each.build.name, each.a, each.b) for each in main]
    all_a = {f"{each.build.name}/{task}": rate for each in main for task, rate in each.a.items()}
    all_b = {f"{each.build.name}/{task}": rate for each in main for task, rate in each.b.items()}
    if len(rows) > 1:
        rows.append(("all questions" if main[0].build.kind == QUESTION else "overall", all_a, all_b))
    table = plain_table("domain", "tasks", "A", "B", "A - B", "95% interval", "A better", "B better")
    for column in table.columns[1:]:
        column.justify = "right"
    for name, first, second in [*rows, *apart]:
        result, shared = paired_difference(first, second), first.keys() & second.keys()
        table.add_row(
            name,
            str(result.tasks),
            *(f"{fmean(rates[task] for task in shared):.1%}" for rates in (first, second)),
            f"{100 * result.difference:+.1f}",
            f"{100 * result.low:+.1f} to {100 * result.high:+.1f}",
            str(sum(first[task] > second[task] for task in shared)),
            str(sum(first[task] < second[task] for task in shared)),
        )
    print()
    show(table)
    print(f"\nDifferences are in points of Avg@k. {_conclusion(paired_difference(all_a, all_b))}")
    if apart:
        print("Questions are listed apart, and have no say in that.")
    if unshared := sum(len(each.a.keys() ^ each.b.keys()) for each in found):
        print(f"Tasks left out, because only one side finished them: {unshared}.")
    if retired := sum(len(retired_tasks(folder, each.build)) for each in found):
        print(f"Tasks left out, because they are retired: {retired}.")
    tried = {build.name for build in builds if build.fingerprint in ran[0] | ran[1]}
    for name in sorted(tried - {each.build.name for each in found}):
        print(f"{name} is left out: no task was finished by both in one environment.")
    for each in found:
        if not build and each.build.id not in current_builds(folder):
            print(f"{each.build.name} is compared on build {each.build.id}, which is not the current one.")


def _conclusion(result: Difference) -> str:
    if result.low <= 0 <= result.high:
        return "The interval includes 0, so these tasks do not show which is better."
    return f"{'A' if result.low > 0 else 'B'} is better, beyond noise."
