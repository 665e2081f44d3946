"""The report's charts: what each one shows, what it leaves out, and the note that says so."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from math import ceil, floor

from ebench.environment.modes import mode_named
from ebench.report.capability_chart import capability_chart
from ebench.report.chart_parts import NO_SCORES, Chart, estimate, left_out, range_note
from ebench.report.names import agent_names
from ebench.report.panels import (
    NamedScore,
    Panel,
    by_domain,
    clipped,
    latest,
    overall,
    short_name,
)
from ebench.scoring.records import Score
from ebench.store.series import Record

Diagnoses = Mapping[tuple[str, str, str], Sequence[str]]
"""Those of the failed trials, by agent, label and build."""

_METRICS = {"avg": "Avg", "pass_at_k": "Pass@{}", "pass_hat_k": "Pass^{}"}


def charts(scores: Sequence[Score], diagnoses: Diagnoses, nights: Mapping[str, datetime]) -> list[Chart]:
    """`nights` gives each label's start. A baseline that plays only one kind has nobody to be set beside."""
    scores = [row for row in scores if not (row.apart or row.perturb or row.task_kind)]
    rows = latest(scores, nights)
    domains = by_domain(rows)
    panels = [*overall(rows), *domains]
    agents = agent_names(scores, short_name)
    # One order for all charts, so that an agent keeps its colour and shape.
    kinds = {(row.baseline, agents[row.agent]) for row in scores}
    runs = {(row.baseline, row.name) for row in rows}
    names = [name for _, name in (*sorted(kinds), *sorted(runs - kinds))]
    # The chart covers every task, and a mode that was learned is compared on test tasks only.
    modes = sorted({row.mode for row in rows if not mode_named(row.mode).learned} - {"tools"})
    return [
        _domains(panels, earlier=bool({row.build for row in scores} - {row.build for row in rows})),
        capability_chart(rows),
        *(_mode(panels, mode) for mode in modes or ["code"]),
        _cost(panels, names),
        _effort(panels, names),
        _history(
            [
                NamedScore(**vars(row), name=agents[row.agent], run=None)
                for row in scores
                if row.label in nights
            ],
            nights,
            names,
        ),
        _diagnoses(domains, diagnoses),
    ]


def frontier(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The pairs of cost and Avg that no other beats on one while matching it on the other."""
    return [
        (cost, avg)
        for cost, avg in points
        if not any(other != (cost, avg) and other[0] <= cost and other[1] >= avg for other in points)
    ]


def _domains(panels: Sequence[Panel], *, earlier: bool) -> Chart:
    title = "Scores by domain"
    if not panels:
        return Chart(title, NO_SCORES)
    note = "Lines are 95% intervals. Agents share a heading only if they ran the same tasks."
    return _intervals(title, note + " Scores on earlier builds are left out." * earlier, panels)


def _intervals(title: str, note: str, panels: Sequence[Panel]) -> Chart:
    from ebench.report.plots import intervals, line_key

    rows = [row for panel in panels for row in panel.rows]
    mixed = len({row.k for row in rows}) > 1
    metrics = {metric: name.format("k" if mixed else rows[0].k) for metric, name in _METRICS.items()}
    lines: list[str] = []
    marks = []
    for panel in panels:
        if lines:
            lines.append(line_key(len(lines), ""))
        lines.append(line_key(len(lines), panel.title, heading=True))
        for row in panel.rows:
            lines.append(line_key(len(lines), row.name + f" (k={row.k})" * mixed))
            common = {"line": lines[-1], "kind": "scripted baseline" if row.baseline else "model"}
            marks += [
                common | estimate(row.metric(metric)) | {"metric": name, "text": _figure(row, metric)}
                for metric, name in metrics.items()
            ]
    note += " Grey marks are scripted baselines, not models." * any(row.baseline for row in rows)
    return Chart(title, note + range_note(rows), intervals(title, marks, lines, list(metrics.values())))


def _mode(panels: Sequence[Panel], mode: str) -> Chart:
    title = f"Tools against {mode}"
    if not (found := [(panel, pairs) for panel in panels if (pairs := _pairs(panel, mode))]):
        return Chart(title, f"Run a model on the same tasks with --mode tools and with --mode {mode}.")
    from ebench.report import plots

    lines: list[str] = []
    marks = []
    for panel, pairs in found:
        lines.append(plots.line_key(len(lines), panel.title, heading=True))
        for name, tools, other in pairs:
            lines.append(plots.line_key(len(lines), name))
            complete = tools.complete and other.complete
            change = (
                f"{round(100 * (other.avg.value - tools.avg.value)):+} points" if complete else "incomplete"
            )
            for row, text in ((tools, ""), (other, change)):
                marks.append(estimate(row.avg) | {"line": lines[-1], "side": row.mode, "text": text})
    note = f"Avg of one model in both modes on the same tasks, with 95% intervals. The figure is {mode} minus tools."
    note += range_note(row for _, pairs in found for _, *both in pairs for row in both)
    return Chart(title, note, plots.pairs(title, marks, lines, ("tools", mode)))


def _pairs(panel: Panel, mode: str) -> list[tuple[str, NamedScore, NamedScore]]:
    """A score does not hold its agent's settings, so a model with several has every pairing, named in full."""
    return [
        (_pair_name(tools, other), tools, other)
        for tools in panel.models
        for other in panel.models
        if (tools.mode, other.mode) == ("tools", mode)
        and (tools.model, tools.run) == (other.model, other.run)
    ]


def _pair_name(tools: NamedScore, other: NamedScore) -> str:
    name = tools.name.replace(" · tools", "")
    if name == other.name.replace(f" · {other.mode}", ""):
        return name
    slugs = [f"#{row.agent[-8:]}" for row in (tools, other)]
    return f"{name.replace(f' {slugs[0]}', '')} (tools {slugs[0]}, {other.mode} {slugs[1]})"


def _cost(panels: Sequence[Panel], names: Sequence[str]) -> Chart:
    title = "Accuracy against cost"
    models = [row for panel in panels for row in panel.models]
    omitted = left_out("the cost is unknown", [r for r in models if r.complete and r.cost_per_task is None])
    omitted += left_out("the score is incomplete", [row for row in models if not row.complete])
    marks = []
    for panel in panels:
        priced = [
            (row, (row.cost_per_task, row.avg.value))
            for row in panel.models
            if row.complete and row.cost_per_task is not None
        ]
        best = frontier([point for _, point in priced])
        marks += [_point(panel, row) | {"x": x, "y": y, "frontier": (x, y) in best} for row, (x, y) in priced]
    if not marks:
        return Chart(title, f"Needs a complete score of a model whose price is known.{omitted}")
    from ebench.report.plots import scatter

    note = (
        "Ringed agents form the Pareto frontier: on the same tasks, no other is both as cheap and more accurate, "
        f"or cheaper and as accurate. Baselines are left out.{omitted}"
    )
    return Chart(title, note, scatter(title, marks, names, ("US dollars per trial", "$~r"), ("Avg", "%")))


def _effort(panels: Sequence[Panel], names: Sequence[str]) -> Chart:
    title = "Calls per turn against tokens"
    marks, unknown = [], []
    for panel in panels:
        for row in panel.models:
            if row.tokens is None or row.calls_per_turn is None:
                unknown.append(row)
            elif row.complete:
                tokens = row.tokens / row.trials
                marks.append(_point(panel, row) | {"x": tokens, "y": row.calls_per_turn, "frontier": False})
    omitted = left_out("tokens or turns are unknown", [row for row in unknown if row.complete])
    omitted += left_out("the score is incomplete", [r for p in panels for r in p.models if not r.complete])
    if not marks:
        return Chart(title, f"Needs a complete score of a model that reports its tokens.{omitted}")
    from ebench.report.plots import scatter

    note = f"Tokens are fresh input, cached input and output together. Baselines are left out.{omitted}"
    return Chart(
        title, note, scatter(title, marks, names, ("Tokens per trial", "~s"), ("Calls per turn", "~r"))
    )


def _history(rows: Sequence[NamedScore], nights: Mapping[str, datetime], names: Sequence[str]) -> Chart:
    title = "Nightly history"
    if not rows:
        return Chart(title, "No night has been scored. Run ebench nightly.")
    from ebench.report.plots import history

    marks = [
        _point(panel, row) | estimate(row.avg) | {"time": round(nights[row.label].timestamp() * 1000)}
        for panel in by_domain(rows)
        for row in panel.rows
    ]
    note = "Avg by night. A new build or another set of tasks starts a new plot."
    note += " Dashed grey lines are scripted baselines." * any(row.baseline for row in rows)
    return Chart(title, note + range_note(rows), history(title, marks, names))


def _diagnoses(panels: Sequence[Panel], diagnoses: Diagnoses) -> Chart:
    title = "Why trials failed"
    counts = {
        series: Counter(each.partition(":")[0].strip() for each in found if each)
        for series, found in diagnoses.items()
        if any(found)
    }
    failing = [
        (panel, rows) for panel in panels if (rows := [row for row in panel.rows if _series(row) in counts])
    ]
    if not failing:
        return Chart(title, "No scored trial has failed. Each failure is counted here by its diagnosis.")
    from ebench.report.plots import grid, line_key

    totals = sum((counts[_series(row)] for _, rows in failing for row in rows), Counter[str]())
    columns = {
        kind: line_key(place, clipped(kind, 36)) for place, (kind, _) in enumerate(totals.most_common())
    }
    lines: list[str] = []
    marks = []
    for panel, rows in failing:
        lines.append(line_key(len(lines), panel.title, heading=True))
        for row in rows:
            lines.append(line_key(len(lines), row.name + " (incomplete)" * (not row.complete)))
            own = counts[_series(row)]
            marks += [
                {"line": lines[-1], "column": columns[kind], "count": count, "share": count / own.total()}
                for kind, count in own.items()
            ]
    note = (
        "Failed trials by diagnosis. The stronger the shade, the larger the share of that agent's failures."
    )
    return Chart(title, note, grid(title, marks, lines, list(columns.values())))


def _series(row: NamedScore) -> tuple[str, str, str]:
    return row.agent, row.label, row.build


def _point(panel: Panel, row: NamedScore) -> Record:
    return {"panel": panel.title, "name": row.name, "baseline": row.baseline}


def _figure(row: NamedScore, metric: str) -> str:
    low, high = row.metric(metric).low, row.metric(metric).high
    if row.complete:
        return f"{low:.1%}"
    least, most = floor(round(100 * low, 6)), ceil(round(100 * high, 6))
    # Missing trials may leave nothing open, as for Pass@k once every task has passed.
    return f"{least}%" if least == most else f"{least}–{most}%"
