"""`ebench compare`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from ebench.cli.console import plain_table, show
from ebench.cli.options import DEFAULT_OUT, Domains, Out, Pinned
from ebench.cli.tasks import chosen_domains, selected_builds
from ebench.errors import InputError

if TYPE_CHECKING:
    from ebench.scoring.comparison import Compared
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
    from ebench.scoring.comparison import compared, pairings
    from ebench.scoring.scores import preferred_builds
    from ebench.scoring.selectors import Side, select_pair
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
    apart = {each.build.name: compared([each]) for each in found if each not in main}
    rows = [(each.build.name, compared([each])) for each in main]
    whole = compared(main)
    if len(rows) > 1:
        rows.append(("all questions" if main[0].build.kind == QUESTION else "overall", whole))
    _show_table("domain", [*rows, *apart.items()])
    if len(kinds := sorted({task.kind for each in main for task in each.shared})) > 1:
        _show_table("kind", [(kind, compared(main, kind)) for kind in kinds])
    print(f"\nDifferences are in points of Avg@k. {_conclusion(whole.gap)}")
    if len(kinds) == 1 and any(len(each.build.kinds) > 1 for each in main):
        print(f"Every task that both finished is of the kind {kinds[0]}.")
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


def _show_table(by: str, rows: Sequence[tuple[str, Compared]]) -> None:
    table = plain_table(by, "tasks", "A", "B", "A - B", "95% interval", "A better", "B better")
    for column in table.columns[1:]:
        column.justify = "right"
    for name, row in rows:
        table.add_row(
            name,
            str(row.gap.tasks),
            f"{row.a:.1%}",
            f"{row.b:.1%}",
            f"{100 * row.gap.difference:+.1f}",
            f"{100 * row.gap.low:+.1f} to {100 * row.gap.high:+.1f}",
            str(row.a_better),
            str(row.b_better),
        )
    print()
    show(table)


def _conclusion(result: Difference) -> str:
    if result.low <= 0 <= result.high:
        return "The interval includes 0, so these tasks do not show which is better."
    return f"{'A' if result.low > 0 else 'B'} is better, beyond noise."
