"""The tables and charts of the Levels view."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from ebench.report.chart_parts import Chart, listed
from ebench.report.names import agent_names
from ebench.report.panels import clipped, short_name
from ebench.scoring.levels import AgentLevel
from ebench.store.series import DEFAULT_LABEL, Record

_AMOUNTS = {"cost": ("US dollars per trial", "$~r"), "tokens": ("Tokens per trial", "~s")}


@dataclass(frozen=True)
class LevelTable:
    """One kind of one domain: the models from the highest, and then the baselines."""

    domain: str
    kind: str
    rows: list[AgentLevel]
    levels: range


def without_earlier_nights(levels: Sequence[AgentLevel], nights: Mapping[str, datetime]) -> list[AgentLevel]:
    nightly = (each for each in levels if each.score.label in nights)
    last = {
        (each.score.domain, each.score.task_kind, each.score.agent): each
        for each in sorted(nightly, key=lambda each: nights[each.score.label])
    }
    return [*(each for each in levels if each.score.label not in nights), *last.values()]


def level_tables(levels: Sequence[AgentLevel]) -> list[LevelTable]:
    """All have the same columns, so that they can be read down the page."""
    groups = defaultdict(list)
    for each in sorted(levels, key=_rank):
        groups[each.score.domain, each.score.task_kind].append(each)
    span = range(
        min((each.bottom for each in levels), default=1), max((each.top for each in levels), default=0) + 1
    )
    return [LevelTable(domain, kind, rows, span) for (domain, kind), rows in sorted(groups.items())]


def level_charts(levels: Sequence[AgentLevel]) -> list[Chart]:
    """Baselines are drawn only where no model has a level."""
    models = [each for each in levels if not each.score.baseline]
    if not (shown := models or levels):
        return []
    agents = agent_names([each.score for each in shown], short_name)
    named: list[tuple[AgentLevel, Record]] = [
        (
            each,
            {
                "panel": f"{clipped(table.domain, 30)} · {table.kind}",
                "name": _name(each, agents),
                "baseline": not models,
            },
        )
        for table in level_tables(shown)
        for each in table.rows
    ]
    names = sorted({whose["name"] for _, whose in named})
    omitted = " Baselines are left out." * (len(shown) < len(levels))
    return [_rates(named, names, omitted), *([_cost(named, names, omitted)] if models else [])]


def _rates(named: Sequence[tuple[AgentLevel, Record]], names: Sequence[str], omitted: str) -> Chart:
    from ebench.report.plots import curves

    marks = []
    for each, whose in named:
        marks += [
            whose | {"level": level, "rate": 1 - part.failed / part.evaluated, "trials": part.evaluated}
            for level, part in each.by_level.items()
        ]
        steps = (
            np.arange(min(each.by_level), max(each.by_level) + 0.1, 0.25).tolist() if each.estimate else ()
        )
        marks += [whose | {"level": level, "rate": round(each.curve.rate(level), 3)} for level in steps]
    title = "Pass rate against level"
    note = (
        "A point is the share of a level's trials that passed, and its size is their number. "
        "The curve is the fit, over the levels that were tried: an agent's level is where it crosses 50%."
    )
    note += " An agent whose level is unknown has no curve." * (not all(each.estimate for each, _ in named))
    note += " These are scripted baselines, not models." * named[0][0].score.baseline
    return Chart(title, note + omitted, curves(title, marks, names))


def _cost(named: Sequence[tuple[AgentLevel, Record]], names: Sequence[str], omitted: str) -> Chart:
    """Tokens stand in where no model has a price, as a local one has not."""
    title = "Level against cost"
    total = next((name for name in _AMOUNTS if any(each.spent(name) for each, _ in named)), None)
    if not total:
        return Chart(title, "Needs the level of a model that reports its cost or its tokens.")
    from ebench.report.plots import level_scatter

    marks, unknown = [], []
    for each, whose in named:
        if (spent := each.spent(total)) is None or not each.estimate:
            unknown.append(whose["name"])
            continue
        low, high = each.span
        marks.append(
            whose | {"x": spent, "level": each.place, "low": low, "high": high, "text": each.estimate.shown}
        )
    note = (
        f"Each level with its 95% interval, against the {total} of one trial at that level. "
        "Higher levels are larger tasks, so an agent that gets further also pays for more work."
    )
    note += f" Left out where the level or the {total} is unknown: {listed(unknown)}." * bool(unknown)
    return Chart(title, note + omitted, level_scatter(title, marks, names, _AMOUNTS[total]))


def _name(each: AgentLevel, agents: Mapping[str, str]) -> str:
    row = each.score
    label = "" if row.label == DEFAULT_LABEL else clipped(row.label, 24)
    return " · ".join(filter(None, (agents[row.agent], row.perturb, label)))


def _rank(each: AgentLevel) -> tuple[bool, float, float]:
    return each.score.baseline, -(each.place or 0), -sum(each.span)
