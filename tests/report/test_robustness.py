"""Perturbed runs and questions: paired with clean runs, and kept apart from the benchmark."""

import pytest

from ebench.agents import Agent, Trial
from ebench.errors import InputError
from ebench.grading import Activity, Verdict
from ebench.grading.answers import answer_row
from ebench.report.boards import boards
from ebench.report.content import gather
from ebench.report.diffs import Differ, answers
from ebench.report.exports import scores_markdown
from ebench.report.health import unanimous
from ebench.report.side_files import SideFiles
from ebench.scoring.scores import all_scores, score_agent
from ebench.scoring.selectors import Side, select_pair
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series
from tests.agents.builds import build, folder  # noqa: F401
from tests.cli.test_commands import command
from tests.report.scored import scored
from tests.report.test_charts import DOMAIN, averages, plotted  # noqa: F401
from tests.report.test_report import no_charts  # noqa: F401

# ruff: noqa: F811

MIXED = [
    scored("a", ["PF"]),
    scored("a", ["PF"], domain="bank"),
    scored("a", ["PP"], perturb="runtime", agent="a-runtime"),
    scored("a", ["PP"], domain="ask", kind="question"),
    scored("a", ["PP"], domain="quiz", kind="question"),
]
SIDES = [
    Side(model, "tools", "default", f"{model}-{number}", perturb)
    for number, (model, perturb) in enumerate(
        [("big", ""), ("big", "runtime"), ("big", "interface+output"), ("small", ""), ("lone", "intent")]
    )
]


def run(folder, build, letters, label="default", **settings):
    """One trial of each of the first tasks: Passed, Failed or Not evaluated."""
    agent = Agent(model="acme/big", mode="tools", **settings)
    series = Series.of(folder, build.fingerprint, agent, label)
    save_plan(series, build, Plan(trials=1, limit=len(letters)))
    for task, letter in zip(build.tasks, letters, strict=False):
        stop = "provider_fault" if letter == "N" else "finished"
        series.add(
            Trial(
                task.id, 1, stop, Activity(() if letter == "F" else task.changes), stage="feedback_handling"
            )
        )
    for scoring in score_agent(folder, build, agent.slug):
        scoring.publish()
    return series


def drops(folder):
    return gather(folder, all_scores(folder), SideFiles(folder)).builds[0]["drops"]


def test_the_drop_is_paired_on_shared_tasks_and_agrees_with_compare(folder, build):
    run(folder, build, "PPPPFF")
    run(folder, build, "PFFPN", perturb=["runtime"], perturb_seed=3)
    (row,) = drops(folder)
    pair = row["paired"]
    assert [pair[name] for name in ("tasks", "unshared", "clean", "perturbed", "drop")] == [4, 2, 1, 0.5, 0.5]
    assert row["stages"] == {"feedback_handling": 2}
    _, printed = command("compare", "clean", "runtime", "--out", str(folder.root))
    assert f"+50.0 {100 * pair['low']:+.1f} to {100 * pair['high']:+.1f}" in " ".join(printed.split())


def test_another_label_or_other_settings_are_not_the_clean_run(folder, build):
    run(folder, build, "PP", label="other")
    run(folder, build, "PP", max_turns=7)
    run(folder, build, "NF", perturb=["runtime"])
    assert [(row["clean_agent"], row["paired"]) for row in drops(folder)] == [(None, None)]
    clean = run(folder, build, "P")
    assert [(row["clean_agent"], row["paired"]) for row in drops(folder)] == [(clean.subject.agent, None)]


def test_a_further_family_does_not_read_the_clean_trials_again(folder, build):
    clean = run(folder, build, "PP")
    clean.gather()
    run(folder, build, "PF", perturb=["runtime"])
    drops(folder)
    next(clean.path.glob("part-*.parquet")).write_text("unreadable")
    run(folder, build, "FF", perturb=["output"])
    assert [(row["score"].perturb, row["paired"]["drop"]) for row in drops(folder)] == [
        ("output", 1),
        ("runtime", 0.5),
    ]


def test_boards_and_markdown_keep_perturbed_runs_and_questions_apart():
    found = {(b.title, b.perturb): [(r.avg.value, r.rank) for r in b.models] for b in boards(MIXED, {})}
    assert found["shop", ""] == found["Overall: bank, shop", ""] == [(0.5, 1)]
    assert found["shop", "runtime"] == [(1, None)]
    assert len(found) == 6
    sections = scores_markdown(MIXED).split("\n## ")
    assert ["not part of the benchmark" in each for each in sections] == [False, False, True, True, False]
    assert "perturbed: runtime" in sections[-1]
    assert unanimous([MIXED[2]]) is None


def test_charts_draw_neither(plotted):
    marks, _ = plotted(MIXED)
    assert averages(marks[DOMAIN]) == [("a · tools", 0.5)] * 3


def test_a_range_that_leaves_nothing_open_is_one_figure(plotted):
    marks, _ = plotted([scored("a", ["PN"])])
    assert [mark["text"] for mark in marks[DOMAIN]] == ["50–100%", "100%", "0–100%"]


def test_answers_are_plain_text_and_not_among_the_changes(build):
    wanted, given = ["Zoë", "Al"], 2**60 + 1
    assert answers(wanted, given) == {"expected": ["Zoë", "Al"], "given": [str(2**60 + 1)], "right": False}
    assert answers(wanted, None)["given"] is None
    assert answers(None, given) is None
    verdict = Verdict(False, answer_row(wanted), answer_row(given))
    assert not any(Differ(build.environment).diff((), (), verdict).values())


@pytest.mark.parametrize(
    ("a", "b", "pair"),
    [
        ("clean", "runtime", (0, 1)),
        ("big", "small", (0, 3)),
        ("big,runtime", "small", (1, 3)),
        ("output+interface", "big", (2, 0)),
        ("output", "perturb=clean", (2, 0)),
        ("lone-4", "small", (4, 3)),
    ],
)
def test_families_select_and_clean_is_the_default(a, b, pair):
    sides = tuple(SIDES[index] for index in pair)
    assert select_pair(a, b, SIDES) == select_pair(*(side.selector(SIDES) for side in sides), SIDES) == sides


def test_a_missing_clean_or_perturbed_run_is_named():
    with pytest.raises(InputError, match="Only perturbed trials"):
        select_pair("lone", "big", SIDES)
    with pytest.raises(InputError, match="--perturb runtime"):
        select_pair("clean", "runtime", SIDES[:1])
