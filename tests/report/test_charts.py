from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest

from ebench.checking import checked_domain
from ebench.configs import domain_source
from ebench.domain import Domain
from ebench.report import plots
from ebench.report.charts import charts, frontier
from ebench.report.graph import table_graph
from ebench.scoring.scores import all_scores
from tests.agents.builds import build, folder
from tests.report.scored import scored
from tests.store.outcomes import store

__all__ = ["build", "folder"]

SVG = "{http://www.w3.org/2000/svg}"
DOMAIN, CAPABILITY, MODES = "Scores by domain", "What each capability costs", "Tools against code"
COST, EFFORT = "Accuracy against cost", "Calls per turn against tokens"
HISTORY, FAILURES = "Nightly history", "Why trials failed"
NIGHTS = {f"night-{30 - day}": datetime(2026, 3, 1, tzinfo=UTC) + timedelta(day) for day in range(30)}


@pytest.fixture
def plotted(monkeypatch):
    """Each chart's note and marks, without the time that rendering takes."""

    def plot(rows, diagnoses=None, nights=None):
        marks = {}
        for form in ("intervals", "pairs", "scatter", "history", "grid"):
            monkeypatch.setattr(plots, form, lambda title, found, *_: marks.update({title: found}))
        notes = {chart.title: chart.note for chart in charts(rows, diagnoses or {}, nights or {})}
        return marks, notes

    return plot


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def averages(marks):
    return [(mark["line"][6:], mark["value"]) for mark in marks if mark["metric"] == "Avg"]


def failed(row, *diagnoses):
    return {(row.agent, row.label, row.build): diagnoses}


def test_every_chart_renders_for_any_page_and_keeps_markup_as_text():
    name = "<b>a</b>\"'&\x00"
    rows = [
        scored(name, ["PP", "PF"] * 15),
        scored(name, ["PP", "PN"] * 15, mode="code"),
        scored(name, ["PP", "FF"] * 15, label="night-1", cost=0),
    ]
    found = charts(rows, failed(rows[0], "<i>partial</i>"), NIGHTS)
    assert len(found) == 7
    for chart in found:
        root = ElementTree.fromstring(chart.svg)
        assert root.get("viewBox") and root.get("aria-label") == chart.title
        assert not [element for element in root.iter() if element.get("id")]
        assert {element.get("fill") for element in root.iter(f"{SVG}text")} == {"currentColor"}
        assert "NaN" not in chart.svg and '"white"' not in chart.svg
        assert any("<b>a</b>\"'&" in (text or "") for text in texts(chart.svg))
    assert "75–100%" in texts(found[0].svg)
    # Two complete scores of three metrics each. The incomplete one has no point.
    symbols = [g for g in ElementTree.fromstring(found[0].svg).iter() if "mark-symbol" in g.get("class", "")]
    assert sum(map(len, symbols)) == 6


def test_without_scores_each_chart_says_what_would_fill_it():
    assert [(chart.svg, bool(chart.note)) for chart in charts([], {}, {})] == [(None, True)] * 7


def test_stored_scores_are_charted(folder, build, plotted):
    store(folder, build, ["PP", "PF"])
    marks, _ = plotted(all_scores(folder))
    assert averages(marks[DOMAIN]) == [("acme/big · tools", 0.75)]
    assert [(mark["x"], mark["y"]) for mark in marks[COST] + marks[EFFORT]] == [(0.5, 0.75), (60, 3)]


def test_the_frontier_keeps_ties_and_drops_what_is_beaten_on_one_axis():
    points = [(1, 0.5), (1, 0.5), (1, 0.4), (2, 0.5), (3, 0.9), (0, 0.1)]
    assert frontier(points) == [(1, 0.5), (1, 0.5), (3, 0.9), (0, 0.1)]


def test_baselines_unknown_costs_and_incomplete_scores_are_not_on_the_cost_chart(plotted):
    marks, notes = plotted(
        [
            scored("baseline/oracle", ["PP"], cost=0, baseline=True),
            scored("unpriced", ["PP"], cost=None, tokens=None),
            scored("broken", ["PN"]),
            scored("priced", ["PF"]),
        ]
    )
    assert [(mark["name"], mark["frontier"]) for mark in marks[COST]] == [("priced · tools", True)]
    assert [mark["name"] for mark in marks[EFFORT]] == ["priced · tools"]
    assert "unknown: unpriced" in notes[COST] and "incomplete: broken" in notes[COST]
    assert averages(marks[DOMAIN])[-2:] == [
        ("broken · tools", None),
        ("baseline/oracle (scripted) · tools", 1),
    ]


def test_other_tasks_of_the_same_number_get_their_own_frontier_and_are_not_paired(plotted):
    marks, notes = plotted([scored("a", ["PP", ""]), scored("a", ["", "PF"], mode="code", cost=9)])
    assert len({mark["panel"] for mark in marks[COST] if mark["frontier"]}) == 2
    assert MODES not in marks
    assert "tasks differ" in notes[CAPABILITY]


def test_a_capability_is_set_against_the_tasks_without_it(plotted):
    # Every third task has full_data. Only nine have multi_hop.
    words = (["PF", "PP", "PP"] * 10)[:-1]
    marks, notes = plotted([scored("a", words), scored("b", [*words[:-1], "PN"])])
    found = [(m["line"][6:], m["side"], m["value"], m["text"]) for m in marks[CAPABILITY]]
    assert found[4:] == [
        ("a · tools", "with it", 0.5, ""),
        ("a · tools", "without it", 1, "-50 points (-64 to -25)"),
        ("b · tools", "with it", 0.5, ""),
        ("b · tools", "without it", None, "incomplete"),
    ]
    assert "Too few tasks to compare: multi hop (9 with, 20 without)." in notes[CAPABILITY]
    marks, notes = plotted([scored("a", words[:12])])
    assert CAPABILITY not in marks and "10 tasks on each side" in notes[CAPABILITY]


def test_only_agents_with_the_same_domains_are_pooled_and_earlier_builds_stay_out(plotted):
    marks, notes = plotted(
        [
            scored("a", ["PP"]),
            scored("a", ["FF"], domain="bank"),
            scored("b", ["PP"]),
            scored("b", ["PP"], domain="bank", build="old", current=False, scored_at="2027"),
        ]
    )
    assert [(m["name"], m["y"]) for m in marks[COST] if m["panel"].startswith("All")] == [("a · tools", 0.5)]
    assert [mark["panel"] for mark in marks[COST] if mark["name"] == "b · tools"] == ["shop · 1 task"]
    assert "earlier builds" in notes[DOMAIN]


def test_thirty_nights_are_one_line_of_scores_and_thirty_points_of_history(plotted):
    rows = [scored("a", ["PF" if label == "night-1" else "PP"], label=label) for label in sorted(NIGHTS)]
    old = scored("a", ["FF"], label="night-9", build="old", current=False)
    marks, _ = plotted([*rows, old], nights=NIGHTS)
    assert averages(marks[DOMAIN]) == [("a · tools · latest night", 0.5)]
    panels = [mark["panel"] for mark in marks[HISTORY]]
    assert sorted(map(panels.count, set(panels))) == [1, 30]


def test_agents_of_one_model_and_mode_are_told_apart(plotted):
    rows = [scored("a", ["PP"], agent="a-tools-11111111"), scored("a", ["FF"], agent="a-tools-22222222")]
    marks, _ = plotted([*rows, scored("a", ["PF"], mode="code")])
    assert {mark["name"] for mark in marks[COST]} == {
        "a · tools #11111111",
        "a · tools #22222222",
        "a · code",
    }
    assert {mark["line"][6:]: mark["text"] for mark in marks[MODES] if mark["text"]} == {
        "a (tools #11111111, code #0123abcd)": "-50 points",
        "a (tools #22222222, code #0123abcd)": "+50 points",
    }


def test_near_misses_are_grouped_by_the_words_before_the_colon(plotted):
    row = scored("a", ["FF", "FF"])
    diagnoses = failed(
        row, "ignored a condition: that have x", *["ignored a condition: y: z"] * 2, "partial", ""
    )
    diagnoses[row.agent, row.label, "old"] = ["partial"] * 7
    found = [(m["column"][6:], m["count"], m["share"]) for m in plotted([row], diagnoses)[0][FAILURES]]
    assert found == [("ignored a condition", 3, 0.75), ("partial", 1, 0.25)]


def boxes(domain):
    groups = ElementTree.fromstring(table_graph(domain)).iter(f"{SVG}g")
    return {
        g.find(f"{SVG}text").text: tuple(float(g.find(f"{SVG}rect").get(n)) for n in "xy") for g in groups
    }


@pytest.mark.parametrize("name", ["starter", "moba"])
def test_the_graph_has_every_table_apart_and_parents_first(name):
    domain = checked_domain(domain_source(name))
    at = boxes(domain)
    assert set(at) == set(domain.tables)
    assert all(a == b or at[a][0] != at[b][0] or abs(at[a][1] - at[b][1]) > 26 for a in at for b in at)
    assert all(
        at[link.parent][0] < at[link.table][0] for link in domain.references if link.parent != link.table
    )


def test_the_graph_draws_cycles_self_references_and_lone_tables():
    parents = {"a": ["c"], "b": ["a", "b"], "c": ["b"], "lone": []}
    tables = {
        name: {
            "rows": 1,
            "columns": {"id": {"type": "integer"}} | {f"{p}_id": {"references": p} for p in own},
        }
        for name, own in parents.items()
    }
    domain = Domain.model_validate({"name": "loop", "now": "2026-01-01 00:00:00", "tables": tables})
    assert set(boxes(domain)) == set(parents)
    assert table_graph(domain).count('z" fill="currentColor"') == 4
