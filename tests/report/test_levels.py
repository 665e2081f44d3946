"""The report's view of levels."""

from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

from ebench.report import is_current, plots, write_report
from ebench.report.audit import audit
from ebench.report.levels import level_charts, level_tables, without_earlier_nights
from ebench.scoring.levels import all_levels
from tests.agents.builds import build, folder
from tests.report.test_charts import texts
from tests.store.levelled import calibrated
from tests.store.outcomes import store
from tests.store.test_levels import WORDS

__all__ = ["build", "folder"]
RATES, COST = "Pass rate against level", "Level against cost"


@pytest.fixture
def plotted(monkeypatch, folder):
    def plot():
        marks = {}
        for form in ("curves", "level_scatter"):
            monkeypatch.setattr(plots, form, lambda title, found, *_: marks.update({title: found}))
        return marks, {chart.title: chart.note for chart in level_charts(all_levels(folder))}

    return plot


def test_the_charts_render_and_keep_markup_as_text(folder, build):
    calibrated(folder, build, WORDS, model="<b>a</b>&")
    calibrated(folder, build, dict.fromkeys((8, 9, 10), "PPP"))
    rates, cost = level_charts(all_levels(folder))
    for chart in (rates, cost):
        assert not [element for element in ElementTree.fromstring(chart.svg).iter() if element.get("id")]
        assert "<b>a</b>& · tools" in texts(chart.svg) and "NaN" not in chart.svg
    assert "4 trials" in texts(rates.svg) and "above 10" in texts(cost.svg)


def test_a_curve_crosses_half_at_the_level_and_goes_no_further_than_the_trials(folder, build, plotted):
    calibrated(folder, build, WORDS)
    marks, _ = plotted()
    points = [(mark["level"], mark["rate"], mark["trials"]) for mark in marks[RATES] if "trials" in mark]
    assert points == [(1, 1, 1), (3, 0.75, 4), (4, 0.5, 4), (5, 0.25, 4), (7, 0, 2)]
    curve = {mark["level"]: mark["rate"] for mark in marks[RATES] if "trials" not in mark}
    assert (min(curve), max(curve)) == (1, 7)
    assert min(curve, key=lambda level: abs(curve[level] - 0.5)) == pytest.approx(
        marks[COST][0]["level"], abs=0.25
    )


def test_baselines_are_drawn_as_such_and_never_beside_a_model(folder, build, plotted):
    calibrated(folder, build, {10: "PPPP"}, model="baseline/reference")
    marks, notes = plotted()
    assert "not models" in notes[RATES] and COST not in notes
    assert {(mark["name"], mark["baseline"]) for mark in marks[RATES]} == {
        ("baseline/reference (scripted) · tools", True)
    }
    calibrated(folder, build, WORDS)
    marks, _ = plotted()
    assert {mark["name"] for mark in marks[RATES] + marks[COST]} == {"acme/big · tools"}
    [table] = level_tables(all_levels(folder))
    assert [each.score.baseline for each in table.rows] == [False, True]


def test_an_unknown_price_is_never_drawn_as_free(folder, build, plotted):
    calibrated(folder, build, WORDS, model="local/tiny", price=None)
    marks, notes = plotted()
    assert "against the tokens" in notes[COST] and marks[COST][0]["x"] > 1000
    calibrated(folder, build, WORDS)
    marks, notes = plotted()
    assert [mark["name"] for mark in marks[COST]] == ["acme/big · tools"]
    assert "cost is unknown: local/tiny" in notes[COST]


def test_only_an_agents_last_night_is_shown(folder, build):
    for label in ("default", "a", "b"):
        calibrated(folder, build, {1: "PF"}, label=label)
    nights = {"a": datetime(2026, 1, 2, tzinfo=UTC), "b": datetime(2026, 1, 1, tzinfo=UTC)}
    assert [each.score.label for each in without_earlier_nights(all_levels(folder), nights)] == [
        "default",
        "a",
    ]


def test_the_page_gains_the_view_and_a_calibrations_trials(folder, build, monkeypatch):
    for drawing in ("charts", "level_charts"):
        monkeypatch.setattr(f"ebench.report.content.{drawing}", lambda *_: [])
    store(folder, build, ["P"])
    assert 'href="#levels"' not in write_report(folder).read_text(encoding="utf-8")
    calibrated(folder, build, WORDS, unfit=8, why_unfit="<too long>")
    assert not is_current(folder)
    page = write_report(folder).read_text(encoding="utf-8")
    assert 'href="#levels"' in page and "stays below level 8: &lt;too long&gt;" in page
    assert [(row.evaluated, row.listed, row.unreadable) for row in audit(folder)] == [(1, 1, 0), (15, 15, 0)]
