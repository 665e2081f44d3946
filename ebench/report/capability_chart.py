"""The chart that sets the tasks with each capability against those without."""

from collections.abc import Sequence

from ebench.report.chart_parts import NO_SCORES, Chart, estimate, left_out, listed, range_note
from ebench.report.figures import gap
from ebench.report.panels import (
    NamedScore,
    by_capability,
    clipped,
    cohorts,
)
from ebench.scoring.capabilities import MIN_TASKS, Contrast

_SIDES = ("with it", "without it")


def capability_chart(rows: Sequence[NamedScore]) -> Chart:
    title = "What each capability costs"
    if not rows:
        return Chart(title, NO_SCORES)
    models = [row for row in rows if not row.baseline]
    cohort, *others = cohorts(models or rows)
    if not (found := by_capability(cohort)):
        return Chart(title, "No scored task has a capability. Add tags to the written tasks.")
    enough = [group for group in found.values() if group[0].without]
    scarce = [_split(group[0]) for group in found.values() if not group[0].without]
    omitted = f" Too few tasks to compare: {', '.join(scarce)}." * bool(scarce)
    omitted += " Baselines are left out." * (0 < len(models) < len(rows))
    omitted += left_out("the tasks differ", [row for other in others for row in other])
    if not enough:
        return Chart(title, f"Needs {MIN_TASKS} tasks on each side, with a capability and without.{omitted}")
    from ebench.report import plots

    lines: list[str] = []
    marks = []
    for group in enough:
        lines.append(plots.line_key(len(lines), _split(group[0]), heading=True))
        for each in group:
            lines.append(plots.line_key(len(lines), each.score.label))
            marks += [
                estimate(avg) | {"line": lines[-1], "side": side, "text": text}
                for side, avg, text in zip(
                    _SIDES, (each.score.avg, each.without), ("", gap(each)), strict=True
                )
                if avg
            ]
    note = (
        f"Avg on the tasks of {listed(row.domain for row in cohort)} with a capability and without, where each "
        f"side has at least {MIN_TASKS}. The figure is with minus without. Intervals are 95%. "
        "The two sides differ in other ways too, so a gap does not prove a cause."
    )
    return Chart(title, note + omitted + range_note(cohort), plots.pairs(title, marks, lines, _SIDES))


def _split(contrast: Contrast) -> str:
    name = clipped(contrast.score.capability, 30).replace("_", " ")
    return f"{name} ({contrast.score.tasks:,} with, {contrast.tasks_without:,} without)"
