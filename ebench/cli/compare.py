"""`ebench compare`."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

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
    as_json: Annotated[
        bool, Option("--json", help="Print the comparison as JSON, and nothing else.")
    ] = False,
    fail_on_drop: Annotated[
        bool,
        Option(
            "--fail-on-drop", help="Exit with 1 if B is below A beyond noise, or if either is incomplete."
        ),
    ] = False,
    out: Out = DEFAULT_OUT,
) -> None:
    """Compare two models, modes, labels or perturbations, on the tasks that both finished."""
    from ebench.scoring.comparison import compared, dropped, pairings, unfinished
    from ebench.scoring.regressions import drop_wording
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

    # Questions are no part of the benchmark, so they count in the conclusion only if there is nothing else.
    main = [each for each in found if each.build.kind != QUESTION] or found
    apart = {each.build.name: compared([each]) for each in found if each not in main}
    domains, whole = {each.build.name: compared([each]) for each in main}, compared(main)
    kinds = {
        kind: compared(main, kind) for kind in sorted({task.kind for each in main for task in each.shared})
    }

    notes = []
    if len(kinds) == 1 and any(len(each.build.kinds) > 1 for each in main):
        notes.append(f"Every task that both finished is of the kind {next(iter(kinds))}.")
    if apart:
        notes.append("Questions are listed apart, and have no say in that.")
    if unshared := sum(len(each.a.keys() ^ each.b.keys()) for each in found):
        notes.append(f"Tasks left out, because only one side finished them: {unshared}.")
    if retired := sum(len(retired_tasks(folder, each.build)) for each in found):
        notes.append(f"Tasks left out, because they are retired: {retired}.")
    tried = {build.name for build in builds if build.fingerprint in ran[0] | ran[1]}
    for name in (left_out := sorted(tried - {each.build.name for each in found})):
        notes.append(f"{name} is left out: no task was finished by both in one environment.")
    for each in found:
        if not build and each.build.id not in current_builds(folder):
            notes.append(
                f"{each.build.name} is compared on build {each.build.id}, which is not the current one."
            )

    named = {
        letter: {**asdict(side), "selector": side.selector(sides), "baseline": series.subject.baseline}
        for letter, side, series in zip("ab", pair, (ours[0], theirs[0]), strict=True)
    }
    if not as_json:
        for letter, side in named.items():
            print(f"{letter.upper()}: {side['selector']}{' (a scripted baseline)' * side['baseline']}")
        total = "all questions" if main[0].build.kind == QUESTION else "overall"
        _show_table("domain", [*domains.items(), *[(total, whole)] * (len(domains) > 1), *apart.items()])
        if len(kinds) > 1:
            _show_table("kind", [*kinds.items()])
        print(f"\nDifferences are in points of Avg@k. {_conclusion(whole.gap)}", *notes, sep="\n")
        if not fail_on_drop:
            return

    drop, used = dropped(main), [*(each.build for each in found), *builds]
    lacking = {"a": unfinished(ours, used), "b": unfinished(theirs, used)}
    faults = ["B is below A beyond noise."] * drop.regressed + [
        f"{letter.upper()} is incomplete: {count} of its tasks in {name} lack an evaluated trial."
        for letter, counts in lacking.items()
        for name, count in counts.items()
    ]
    faults += [f"{name} could not be compared. To do without it, give --domain." for name in left_out]
    if as_json:
        document = {
            **named,
            "builds": {each.build.name: each.build.id for each in found},
            "overall": _figures(whole),
            "domains": _each(domains),
            "kinds": _each(kinds),
            "questions": _each(apart),
            "drop": asdict(drop) | {"regressed": drop.regressed},
            "unfinished": lacking,
            "faults": faults,
            "notes": notes,
        }
        print(json.dumps(document, indent=2, allow_nan=False))
    else:
        print(f"\n{drop_wording(drop, 'A')}", *(f"Gate failed: {fault}" for fault in faults), sep="\n")
    raise Exit(1 if fail_on_drop and faults else 0)


def _each(rows: Mapping[str, Compared]) -> dict[str, dict[str, float]]:
    return {name: _figures(row) for name, row in rows.items()}


def _figures(row: Compared) -> dict[str, float]:
    return {"a": row.a, "b": row.b, **asdict(row.gap), "a_better": row.a_better, "b_better": row.b_better}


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
