"""The table of each agent's level."""

from collections import defaultdict
from collections.abc import Sequence

from ebench.cli.score_table import show_table, who
from ebench.report.figures import dollars, times
from ebench.scoring.levels import AgentLevel, run_levels
from ebench.scoring.records import Score
from ebench.scoring.scores import all_scores
from ebench.store import Folder

_TITLE = "The level at which half the trials pass"
_UNKNOWN = "unknown: the trials are too few, or the pass rate does not fall through half as levels rise."


def show_run_levels(folder: Folder, scores: Sequence[Score]) -> None:
    """Of the agents that have just run, in the kinds that they ran at several levels."""
    ran = {
        (row.domain, row.agent, row.label, result.kind)
        for row in scores
        for result in row.task_results
        if result.level and result.tally.trials
    }
    earlier = [row for agent in {agent for _, agent, *_ in ran} for row in all_scores(folder, agent)]
    levels = [
        each
        for each in run_levels(folder, earlier)
        if (each.score.domain, each.score.agent, each.score.label, each.score.task_kind) in ran
    ]
    if models := [each for each in levels if not each.score.baseline]:
        show_levels(models)
    elif levels:
        _show_briefly(levels)


def show_levels(levels: Sequence[AgentLevel]) -> None:
    if not levels:
        return
    rows = [each.score for each in levels]
    show_table(
        [
            "domain",
            "agent",
            "mode",
            "kind",
            "level",
            "95% interval",
            "trials",
            "cost",
            "calls/ref",
            "tokens/ref",
        ],
        (
            [
                *who(row, rows),
                row.task_kind,
                *((found.shown, found.interval) if (found := each.estimate) else ("unknown", "")),
                f"{row.evaluated:,}",
                "-" if row.baseline else dollars(row.cost),
                *map(times, (row.calls_vs_reference, row.tokens_vs_reference)),
            ]
            for each, row in zip(levels, rows, strict=True)
        ),
        texts=4,
        title=_TITLE,
    )
    tried = sorted({level for each in levels for level in each.by_level})
    show_table(
        ["domain", "agent", "mode", "kind", *map(str, tried)],
        (
            [*who(row, rows), row.task_kind, *(_passed(each, level) for level in tried)]
            for each, row in zip(levels, rows, strict=True)
        ),
        texts=4,
        title="Trials passed, by level",
    )
    print()
    if not all(each.estimate for each in levels):
        print(_UNKNOWN)
    if missing := sum(row.not_evaluated for row in rows):
        print(f"Trials not evaluated: {missing}. The intervals hold however those would have ended.")
    if any(row.baseline for row in rows):
        print("baseline/* are scripted baselines, not models.")


def _show_briefly(levels: Sequence[AgentLevel]) -> None:
    """The baselines are many, and get one line each."""
    rows = [each.score for each in levels]
    kinds = sorted({row.task_kind for row in rows})
    lines: defaultdict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for each in levels:
        lines[*who(each.score, rows)][each.score.task_kind] = str(each.estimate or "unknown")
    show_table(
        ["domain", "scripted baseline", "mode", *kinds],
        ([*whose, *(cells.get(kind, "-") for kind in kinds)] for whose, cells in sorted(lines.items())),
        title=f"{_TITLE} (95% interval)",
    )
    print()
    if not all(each.estimate for each in levels):
        print(_UNKNOWN)


def _passed(each: AgentLevel, level: int) -> str:
    part = each.by_level.get(level)
    return f"{part.evaluated - part.failed}/{part.evaluated}" if part else "-"
