"""The forms of chart, in Altair. Importing this is slow, so `charts` does it only when there is data."""

import math
import re
from collections.abc import Sequence
from typing import Any

import altair as alt

from ebench.report.svg import drawn, framed
from ebench.store.series import Record

# After Okabe and Ito, in the shades that show on both white and near-black.
COLOURS = ("#2f8fd5", "#d55e00", "#009e73", "#cc79a7", "#c99700", "#8a72e0", "#3fb5c4")
GREY = "#8a8f98"
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down")
_INK = "currentColor"
_ROW = 19
_WIDER = 1.1
_DATA = alt.NamedData("marks")
_CONFIG = {
    "aria": False,
    "background": None,
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "text": {"color": _INK, "fontSize": 12},
    "axis": {
        **dict.fromkeys(("labelColor", "titleColor", "gridColor"), _INK),
        **{"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal", "titlePadding": 8},
        **{"domain": False, "ticks": False, "gridOpacity": 0.13, "labelPadding": 6, "labelLimit": 0},
    },
    "header": {"labelColor": _INK, "labelFontSize": 13, "labelFontWeight": "bold", "title": None},
    "legend": {"labelColor": _INK, "labelFontSize": 12, "labelLimit": 0, "title": None, "symbolOpacity": 1},
}


def line_key(place: int, text: str, *, heading: bool = False) -> str:
    """A value on an axis of names, which keeps its place though another has the same text."""
    return f"{place:05}{'#' if heading else ' '}{text}"


def intervals(title: str, marks: Sequence[Record], lines: Sequence[str], metrics: Sequence[str]) -> str:
    """A column for each metric. A mark has line, metric, kind, text, value, low, high, ci_low and ci_high."""
    kinds = alt.Scale(domain=["model", "scripted baseline"], range=[COLOURS[0], GREY])
    base = alt.Chart().encode(y=_lines(lines))
    inked = base.encode(color=alt.Color("kind:N", scale=kinds, legend=None))
    figures = base.mark_text(align="right", x=188).encode(text="text:N")
    layers = alt.layer(*_estimates(inked), figures, data=_DATA).properties(width=124, height=alt.Step(_ROW))
    chart = layers.facet(column=alt.Column("metric:N", sort=list(metrics)), spacing=22)
    return _svg(title, chart, marks, left=lines)


def pairs(title: str, marks: Sequence[Record], lines: Sequence[str], sides: tuple[str, str]) -> str:
    """Two estimates on each line. A mark has side, in place of metric and kind."""
    base = alt.Chart().encode(y=_lines(lines))
    inked = base.encode(
        color=alt.Color(
            "side:N", scale=alt.Scale(domain=sides, range=COLOURS[:2]), legend=alt.Legend(orient="top")
        ),
        yOffset=alt.YOffset("side:N", scale=alt.Scale(domain=sides, paddingOuter=0.7)),
    )
    whiskers, ranges, points = _estimates(inked, "Avg")
    points = points.encode(shape=alt.Shape("side:N", scale=alt.Scale(domain=sides, range=_SHAPES[:2])))
    figures = base.mark_text(align="left", x=252).encode(text="text:N")
    chart = alt.layer(whiskers, ranges, points, figures, data=_DATA)
    return _svg(
        title,
        chart.properties(width=240, height=len(lines) * 28),
        marks,
        left=lines,
        right=[mark["text"] for mark in marks],
    )


def scatter(
    title: str, marks: Sequence[Record], names: Sequence[str], x: tuple[str, str], y: tuple[str, str]
) -> str:
    """A plot for each panel. A mark has panel, name, baseline, x, y and frontier. An axis is (title, format)."""
    top = 1 if y[1] == "%" else max(mark["y"] for mark in marks) * 1.1 or 1
    base = alt.Chart().encode(
        x=_amounts(marks, x),
        y=alt.Y("y:Q", scale=alt.Scale(domain=[0, top]), axis=alt.Axis(title=y[0], format=y[1], tickCount=5)),
    )
    colour, shape = _agents(marks, names)
    frontier = base.transform_filter("datum.frontier")
    layers = [
        frontier.mark_line(color=_INK, opacity=0.5, strokeWidth=1.2, interpolate="step-after"),
        frontier.mark_point(color=_INK, opacity=0.6, strokeWidth=1.2, size=330),
        base.mark_point(filled=True, size=100, opacity=0.9).encode(color=colour, shape=shape),
    ]
    return _svg(title, _wrapped(layers, marks), marks, right=[mark["name"] for mark in marks])


def history(title: str, marks: Sequence[Record], names: Sequence[str]) -> str:
    """A plot for each panel. A mark has panel, name, baseline, time (in milliseconds), value, low and high."""
    times = sorted({mark["time"] for mark in marks})
    margin = (times[-1] - times[0]) * 0.03 or 43_200_000
    ticks = times[:: -(-len(times) // 4)]
    hours = len({time // 86_400_000 for time in ticks}) < len(ticks)
    colour, shape = _agents(marks, names)
    base = alt.Chart().encode(
        x=alt.X(
            "time:T",
            scale=alt.Scale(type="utc", domain=[times[0] - margin, times[-1] + margin]),
            axis=alt.Axis(
                title="Night (UTC)",
                format="%b %-d %H:%M" if hours else "%b %-d",
                values=ticks,
                labelOverlap=True,
            ),
        ),
        color=colour,
    )
    axis = alt.Axis(title="Avg", format="%", tickCount=5)
    known = base.encode(y=alt.Y("value:Q", scale=alt.Scale(domain=[0, 1]), axis=axis))
    layers = [
        base.transform_filter("!isValid(datum.value)")
        .mark_rule(strokeWidth=5, opacity=0.4)
        .encode(y=alt.Y("low:Q", axis=axis), y2="high:Q"),
        known.mark_line(strokeWidth=1.4, invalid="break-paths-show-domains").encode(strokeDash=_dashes()),
        known.mark_point(filled=True, size=60 if len(times) < 12 else 26, opacity=1).encode(shape=shape),
    ]
    return _svg(title, _wrapped(layers, marks), marks, right=[mark["name"] for mark in marks])


def curves(title: str, marks: Sequence[Record], names: Sequence[str]) -> str:
    """A plot for each panel. A mark has panel, name, baseline, level, rate, and trials unless it is on a curve."""
    levels = list(
        range(min(round(mark["level"]) for mark in marks), round(max(mark["level"] for mark in marks)) + 1)
    )
    most = max(mark.get("trials", 0) for mark in marks)
    colour, shape = _agents(marks, names)
    x = alt.X(
        "level:Q",
        scale=alt.Scale(domain=[levels[0] - 0.4, levels[-1] + 0.4], nice=False, zero=False),
        axis=alt.Axis(title="Level", values=levels, format="d", grid=False),
    )
    y = alt.Y(
        "rate:Q",
        scale=alt.Scale(domain=[-0.05, 1.05], nice=False),
        axis=alt.Axis(title="Trials passed", format="%", values=[0, 0.25, 0.5, 0.75, 1]),
    )
    size = alt.Size(
        "trials:Q",
        scale=alt.Scale(domain=[0, most], range=[28, 28 + min(280, 14 * most)]),
        legend=alt.Legend(
            orient="bottom",
            columnPadding=20,
            values=sorted({1, -(-most // 3), most}),
            labelExpr="datum.value + (datum.value == 1 ? ' trial' : ' trials')",
            symbolFillColor=GREY,
        ),
    )
    base = alt.Chart().encode(x=x, y=y, color=colour)
    layers = [
        alt.Chart()
        .transform_aggregate(marks="count()")
        .mark_rule(color=_INK, opacity=0.4)
        .encode(y=alt.datum(0.5)),
        base.transform_filter("!isValid(datum.trials)")
        .mark_line(strokeWidth=1.6)
        .encode(strokeDash=_dashes()),
        base.transform_filter("isValid(datum.trials)")
        .mark_point(filled=True, opacity=0.75)
        .encode(shape=shape, size=size),
    ]
    return _svg(title, _wrapped(layers, marks, 3), marks, right=[mark["name"] for mark in marks])


def level_scatter(title: str, marks: Sequence[Record], names: Sequence[str], x: tuple[str, str]) -> str:
    """A plot for each panel. A mark has panel, name, baseline, x, level, low, high and text."""
    top = max(math.ceil(mark["high"]) for mark in marks)
    colour, shape = _agents(marks, names)
    scale = alt.Scale(domain=[0.5, top + 0.9], nice=False, zero=False)
    axis = alt.Axis(title="Level", values=list(range(1, top + 1)), format="d")
    base = alt.Chart().encode(x=_amounts(marks, x), y=alt.Y("level:Q", scale=scale, axis=axis))
    layers = [
        base.mark_rule(strokeWidth=1.5).encode(
            y=alt.Y("low:Q", scale=scale, axis=axis), y2="high:Q", color=colour
        ),
        base.mark_point(filled=True, size=100, opacity=0.9).encode(color=colour, shape=shape),
        base.mark_text(align="left", dx=9).encode(text="text:N"),
    ]
    right = [mark["name"] for mark in marks]
    return _svg(title, _wrapped(layers, marks, 3), marks, right=right)


def grid(title: str, marks: Sequence[Record], lines: Sequence[str], columns: Sequence[str]) -> str:
    """Shaded counts. A mark has line, column, count and share."""
    axis = alt.Axis(
        orient="top", title=None, labelAngle=-35, labelAlign="left", labelExpr="slice(datum.value, 6)"
    )
    base = alt.Chart().encode(
        x=alt.X("column:N", scale=alt.Scale(domain=columns), axis=axis), y=_lines(lines)
    )
    shade = alt.Opacity("share:Q", scale=alt.Scale(domain=[0, 1], range=[0.1, 0.8]), legend=None)
    cells = base.mark_rect(color=COLOURS[0], width=42, height=20, cornerRadius=3).encode(opacity=shade)
    chart = alt.layer(cells, base.mark_text().encode(text=alt.Text("count:Q", format=",")), data=_DATA)
    return _svg(
        title, chart.properties(width=alt.Step(44), height=alt.Step(22)), marks, left=lines, right=columns
    )


def _amounts(marks: Sequence[Record], x: tuple[str, str]) -> alt.X:
    least, most = min(mark["x"] for mark in marks), max(mark["x"] for mark in marks)
    if least > 0 and most / least > 20:
        scale = alt.Scale(type="log", domain=[least / 1.5, most * 1.5], nice=False)
        ticks = [
            step * 10.0**power for power in range(-9, 12) for step in ((1, 3) if most / least < 300 else (1,))
        ]
        axis = alt.Axis(title=f"{x[0]} (log scale)", format=x[1], values=ticks, labelOverlap=True)
    else:
        scale = alt.Scale(domain=[0, most * 1.08 or 1])
        axis = alt.Axis(title=x[0], format=x[1], tickCount=4)
    return alt.X("x:Q", scale=scale, axis=axis)


def _dashes() -> alt.StrokeDash:
    scale = alt.Scale(domain=[False, True], range=[[1, 0], [4, 3]])
    return alt.StrokeDash("baseline:N", scale=scale, legend=None)


def _lines(lines: Sequence[str]) -> alt.Y:
    weight = alt.ExprRef("slice(datum.value, 5, 6) == '#' ? 'bold' : 'normal'")
    axis = alt.Axis(
        title=None, labelExpr="slice(datum.value, 6)", labelFontWeight=weight, labelPadding=12, maxExtent=999
    )
    return alt.Y("line:N", scale=alt.Scale(domain=lines), axis=axis)


def _estimates(base: alt.Chart, title: str | None = None) -> tuple[alt.Chart, alt.Chart, alt.Chart]:
    axis = alt.Axis(title=title, format="%", values=[0, 0.5, 1], labelFlush=False)

    def x(field: str) -> alt.X:
        return alt.X(f"{field}:Q", scale=alt.Scale(domain=[0, 1]), axis=axis)

    missing = base.transform_filter("!isValid(datum.value)")
    return (
        base.mark_rule(strokeWidth=1.5).encode(x=x("ci_low"), x2="ci_high:Q"),
        missing.mark_rule(strokeWidth=9, opacity=0.45).encode(x=x("low"), x2="high:Q"),
        base.mark_point(filled=True, size=60, opacity=1).encode(x=x("value")),
    )


def _agents(marks: Sequence[Record], names: Sequence[str]) -> tuple[alt.Color, alt.Shape]:
    """A colour and a shape for each name, by its place among `names`, so that charts agree."""
    baseline = {mark["name"]: mark["baseline"] for mark in marks}
    shown = {name: place for place, name in enumerate(names) if name in baseline}
    colours = [GREY if baseline[name] else COLOURS[place % len(COLOURS)] for name, place in shown.items()]
    shapes = [_SHAPES[place % len(_SHAPES)] for place in shown.values()]
    legend = alt.Legend(orient="top", direction="vertical", symbolSize=90, symbolLimit=0)
    return (
        alt.Color("name:N", scale=alt.Scale(domain=list(shown), range=colours), legend=legend),
        alt.Shape("name:N", scale=alt.Scale(domain=list(shown), range=shapes), legend=legend),
    )


def _wrapped(layers: Sequence[alt.Chart], marks: Sequence[Record], columns: int = 2) -> alt.FacetChart:
    panels = list(dict.fromkeys(mark["panel"] for mark in marks))
    plot = alt.layer(*layers, data=_DATA).properties(width=300, height=190)
    order = alt.EncodingSortField("order", op="min")
    facets = plot.facet(alt.Facet("panel:N", sort=order), columns=min(columns, len(panels)), spacing=24)
    wrapped: alt.FacetChart = facets.resolve_axis(x="independent")
    return wrapped


def _svg(
    title: str, chart: Any, marks: Sequence[Record], *, left: Sequence[str] = (), right: Sequence[str] = ()
) -> str:
    """Text is measured in Arial. The labels at the `left` and `right` get room for a reader's wider font."""
    room = [_WIDER * max(map(len, labels), default=0) for labels in (left, right)]
    padding = {"left": 5 + room[0], "right": 14 + room[1], "top": 16, "bottom": 5}
    # The data goes in last: Altair would copy and validate every value, several times over.
    values = [mark | {"order": order} for order, mark in enumerate(marks)]
    spec = chart.to_dict(validate=False) | {
        "config": _CONFIG,
        "padding": padding,
        "datasets": {"marks": values},
    }
    svg = drawn(spec)
    opening, body = svg.split(">", 1)
    width, height = (float(size) for size in re.findall(r' (?:width|height)="([\d.]+)"', opening))
    return framed(title, width, height, body.removesuffix("</svg>"))
