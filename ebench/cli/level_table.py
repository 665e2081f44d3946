"""The table of each agent's level."""

from collections.abc import Sequence

from ebench.cli.score_table import show_table, who
from ebench.report.figures import dollars, times
from ebench.scoring.levels import AgentLevel


def show_levels(levels: Sequence[AgentLevel]) -> None:
    if not levels:
        return
    rows = [each.score for each in levels]
    show_table(
        ["domain", "agent", "mode", "kind", "level", "95% interval", "trials", "cost", "calls/ref"],
        (
            [
                *who(row, rows),
                row.task_kind,
                *((found.shown, found.interval) if (found := each.estimate) else ("unknown", "")),
                f"{row.evaluated:,}",
                *(("-", "-") if row.baseline else (dollars(row.cost), times(row.calls_vs_reference))),
            ]
            for each, row in zip(levels, rows, strict=True)
        ),
        texts=4,
        title="The level at which half the trials pass",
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
        print("unknown: the trials are too few, or the pass rate does not fall through half as levels rise.")
    if missing := sum(row.not_evaluated for row in rows):
        print(f"Trials not evaluated: {missing}. The intervals hold however those would have ended.")
    if any(row.baseline for row in rows):
        print("baseline/* are scripted baselines, not models.")


def _passed(each: AgentLevel, level: int) -> str:
    part = each.by_level.get(level)
    return f"{part.evaluated - part.failed}/{part.evaluated}" if part else "-"
