"""Scores of a build that mixes kinds, levels and pairs."""

import csv
import io
import math
from dataclasses import replace

import pytest

import ebench
from ebench.agents import Agent, Trial
from ebench.agents.reference_usage import reference_usage
from ebench.assets.scores import _described
from ebench.cli.score_table import show_scores
from ebench.grading import Activity
from ebench.report.boards import boards
from ebench.report.exports import scores_csv, scores_markdown
from ebench.scoring.publishing import Published
from ebench.scoring.scores import all_scores, score_agent
from ebench.scoring.statistics import interval
from ebench.store.plans import Plan, save_plan
from ebench.store.retired import retire
from ebench.store.series import Series
from tests.agents.builds import build, folder, publish_tasks, shelf_task
from tests.cli.test_commands import command
from tests.store.outcomes import store

__all__ = ["build", "folder"]
WORDS = ["PP", "PF", "PP", "FF", "PF", "PF"]


@pytest.fixture
def mixed(folder, starter):
    """Two tasks of `change`, and two pairs of `question`."""
    tasks = [shelf_task(starter, number) for number in range(6)]
    sorts = [("change", 1, None), ("change", 10, None)]
    sorts += [("question", level, tasks[other].id) for level, other in ((1, 3), (1, 2), (2, 5), (2, 4))]
    return publish_tasks(
        folder,
        starter,
        [
            replace(task, kind=kind, level=level, pair=pair)
            for task, (kind, level, pair) in zip(tasks, sorts, strict=True)
        ],
    )


def printed(folder, capsys):
    show_scores(all_scores(folder))
    return " ".join(capsys.readouterr().out.split())


def test_scores_break_down_by_kind_and_by_level(folder, mixed):
    store(folder, mixed, WORDS)
    kinds, levels = (ebench.scores(folder.root, by=by) for by in ("kind", "level"))
    assert kinds[["kind", "tasks", "avg", "pairs"]].values.tolist() == [
        ["change", 2, 0.75, 0],
        ["question", 4, 0.5, 2],
    ]
    assert math.isnan(kinds.both_passed[0])
    assert levels[["level", "tasks", "avg"]].values.tolist() == [[1, 3, 2 / 3], [2, 2, 0.5], [10, 1, 0.5]]
    [row] = csv.DictReader(io.StringIO(scores_csv(all_scores(folder))))
    assert list(row)[-5:] == ["avg_change", "avg_question", "avg_level_1", "avg_level_2", "avg_level_10"]
    assert (row["avg_change"], row["avg_level_2"], row["both_passed"]) == ("0.75", "0.5", "0.125")


def test_scores_break_down_by_the_number_of_products(folder, starter, capsys):
    needed = [("a",), ("a", "b"), ("b", "c"), ("a", "b", "c"), ("c",), ("a", "c")]
    tasks = [replace(shelf_task(starter, number), products=each) for number, each in enumerate(needed)]
    store(folder, publish_tasks(folder, starter, tasks), WORDS)
    found = ebench.scores(folder.root, by="products")[["products", "tasks", "avg"]]
    assert found.values.tolist() == [[1, 2, 0.75], [2, 3, 2 / 3], [3, 1, 0]]
    [row] = csv.DictReader(io.StringIO(scores_csv(all_scores(folder))))
    assert (row["avg_products_1"], row["avg_products_3"]) == ("0.75", "0.0")
    for text in (printed(folder, capsys), scores_markdown(all_scores(folder))):
        shown = " ".join(text.replace("|", " ").split()).partition("by number of products")[2]
        assert "1 (2) 2 (3) 3 (1)" in shown and "75.0% 66.7% 0.0%" in shown


def test_each_trial_of_a_task_is_paired_with_each_of_its_partner(folder, mixed):
    store(folder, mixed, ["PP", "PP", "PP", "PF", "PF", "FP"])
    assert ebench.scores(folder.root).both_passed[0] == (2 / 4 + 1 / 4) / 2


def test_a_missing_trial_leaves_open_only_its_own_kind_and_pairs(folder, mixed):
    store(folder, mixed, ["P", "F", "P", "N", "F", "N"])
    [row] = ebench.scores(folder.root).itertuples()
    assert math.isnan(row.both_passed) and math.isnan(row.avg_question)
    assert (row.both_passed_low, row.both_passed_high, row.avg_change) == (0, 0.5, 0.5)


def test_a_task_whose_partner_is_retired_is_in_no_pair(folder, mixed):
    store(folder, mixed, WORDS)
    retire(folder, mixed.name, mixed.tasks[3].id, "unfair")
    assert ebench.scores(folder.root)[["pairs", "both_passed"]].values.tolist() == [[1, 0.25]]


def test_the_terminal_markdown_and_dagster_show_the_same_breakdowns(folder, mixed, capsys):
    store(folder, mixed, WORDS)
    [score] = all_scores(folder)
    metadata = _described(mixed, Published([score], latest=score)).metadata
    assert (metadata["avg_question"], metadata["both_passed"]) == (0.5, 0.125)
    for text in (printed(folder, capsys), scores_markdown([score]), metadata["scores"].value):
        text = " ".join(text.replace("|", " ").split())
        for part in ("change (2) question (4)", "75.0% 50.0%", "1 (3) 2 (2) 10 (1)", "66.7% 50.0% 50.0%"):
            assert part in text
        assert "12.5%" in text.partition("both passed")[2]


def test_a_build_of_one_kind_has_no_breakdown(folder, build, capsys):
    store(folder, build, WORDS)
    assert "Avg@k by" not in printed(folder, capsys)
    assert "avg_change" not in ebench.scores(folder.root)
    assert ebench.scores(folder.root, by="level").empty


def test_a_baseline_for_one_kind_is_complete_and_has_no_score_on_the_others(folder, mixed, capsys):
    store(folder, mixed, WORDS)
    agent = Agent(model="baseline/idle")
    series = Series.of(folder, mixed.fingerprint, agent, "default")
    save_plan(series, mixed, Plan(trials=1, kind="question"))
    for task in mixed.tasks[2:]:
        series.add(Trial(task.id, 1, "finished", Activity()))
    [scoring] = score_agent(folder, mixed, agent.slug)
    scoring.publish()

    text = printed(folder, capsys)
    assert (
        "baseline/idle tools 4 (question only) 0.0%" in text
        and "baseline/idle (question only) tools - 0.0%" in text
    )
    assert "Incomplete" not in text
    assert "not comparable" not in scores_markdown(all_scores(folder))
    [board] = boards(all_scores(folder), {})
    assert [(row.model, row.rank) for row in board.models] == [("acme/big", 1)]


def test_a_trial_has_the_kind_level_and_partner_of_its_task(folder, mixed):
    store(folder, mixed, ["P"] * 3)
    trials = ebench.trials(folder.root).set_index("task_id")
    columns = ["kind", "level", "pair", "reference_calls"]
    assert trials.loc[mixed.tasks[2].id, columns].tolist() == ["question", 1, mixed.tasks[3].id, 4]
    assert trials.loc[mixed.tasks[1].id, columns[:2]].tolist() == ["change", 10]


def test_effort_sets_only_passed_trials_against_the_reference(folder, build):
    store(folder, build, ["PF"], calls=3, code_calls=1, inner_calls=8)
    store(folder, build, ["F"], model="acme/failing")
    store(folder, build, ["P"], model="acme/unmetered", usage=())
    passing, failing, unmetered = ebench.scores(folder.root).itertuples()
    assert passing.calls_vs_reference == (2 + 8) / 4
    assert passing.tokens_vs_reference == 60 / sum(reference_usage(build.environment, build.tasks[0]))
    assert math.isnan(failing.calls_vs_reference) and math.isnan(failing.tokens_vs_reference)
    assert unmetered.calls_vs_reference == 6 / 4 and math.isnan(unmetered.tokens_vs_reference)


def test_tasks_are_listed_by_kind_and_level(folder, mixed):
    def listed(*flags):
        code, text = command("tasks", "--out", str(folder.root), *flags)
        return [line.split()[0] for line in text.splitlines()[2:]] if code == 0 else " ".join(text.split())

    assert listed("--kind", "change") == [task.id for task in mixed.tasks[:2]]
    assert listed("--kind", "question", "--level", "2-10") == [task.id for task in mixed.tasks[4:]]
    assert "Levels here: 1, 2, 10." in listed("--level", "3")
    assert 'Did you mean "change"' in listed("--kind", "question", "--kind", "chnage")
    assert "lower level first" in listed("--level", "3-1")


def test_a_pair_counts_once_in_an_interval(folder, mixed):
    store(folder, mixed, ["P", "F", "P", "P", "F", "F"])
    change, question = ebench.scores(folder.root, by="kind").itertuples()
    assert (question.tasks, question.avg_ci_low, question.avg_ci_high) == (4, *interval([1, 0]))
    assert (change.tasks, change.avg_ci_low, change.avg_ci_high) == (2, *interval([1, 0]))


def test_compare_has_a_row_for_each_kind_in_which_a_pair_counts_once(folder, mixed):
    store(folder, mixed, ["P"] * 6)
    store(folder, mixed, ["F", "P", "F", "F", "F", "F"], model="acme/small")
    code, text = command("compare", "big", "small", "--out", str(folder.root))
    text, (low, high) = " ".join(text.split()), interval([1, 1], -1, 1)
    assert code == 0 and "change 2 100.0% 50.0% +50.0" in text
    assert f"question 4 100.0% 0.0% +100.0 {100 * low:+.1f} to {100 * high:+.1f} 4 0" in text
