import pytest

import ebench
from ebench.agents import Agent
from ebench.cli.score_table import show_scores
from ebench.errors import InputError
from ebench.grading import Verdict
from ebench.running.planning import count_records, pending, reject
from ebench.scoring.comparison import task_rates
from ebench.scoring.scores import all_scores, is_scored
from ebench.scoring.selectors import Side, select_pair
from ebench.store import retired
from ebench.store.plans import Plan
from ebench.store.series import Series
from ebench.tasks import Task
from tests.agents.builds import build, folder, publish
from tests.cli.test_commands import command
from tests.store.outcomes import store

__all__ = ["build", "folder"]

SIDES = [
    Side(model, mode, label, f"{model}-{mode}-1")
    for model, mode, label in [
        ("openai/gpt-5", "tools", "default"),
        ("openai/gpt-5", "code", "default"),
        ("openai/gpt-5", "tools", "night 12"),
        ("openai/gpt-5-mini", "tools", "default"),
        ("openai/gpt-5-mini", "tools", "night 12"),
        ("ollama/qwen:7b", "tools", "default"),
    ]
]


@pytest.fixture
def run(folder, build):
    def run(*arguments, expect=0):
        code, printed = command(*arguments, "--out", str(folder.root))
        assert code == expect, printed
        return " ".join(printed.split())

    return run


@pytest.mark.parametrize(
    ("a", "b", "pair"),
    [
        ("gpt-5", "mini", (0, 3)),
        ("tools", "code", (0, 1)),
        ("GPT-5:code", "ollama/qwen:7b", (1, 5)),
        ("qwen:7b,tools", "mini@night 12", (5, 4)),
        ("gpt-5,default", "gpt-5,label=night 12", (0, 2)),
    ],
)
def test_a_few_words_pick_the_pair(a, b, pair):
    assert select_pair(a, b, SIDES) == tuple(SIDES[index] for index in pair)


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ("gpt", "qwen", "several things"),
        ("default", "night 12", "fit 2 pairs"),
        ("gpt-5", "gpt-5", "the same trials"),
        ("mini,code", "qwen", "No trials fit"),
        ("label=night", "default", "No model, mode or label"),
        ("", "qwen", "No model, mode or label"),
    ],
)
def test_words_that_fit_no_pair_or_several_are_refused(a, b, said):
    with pytest.raises(InputError, match=said):
        select_pair(a, b, SIDES)


def test_compare_pairs_only_the_tasks_that_both_finished(run, folder, build):
    store(folder, build, ["PP", "PF", "FF", "PP"])
    store(folder, build, ["PF", "FF", "PN"], model="acme/small")
    said = run("compare", "big", "small")
    assert "starter 2 75.0% 25.0% +50.0" in said and "only one side finished them: 2" in said
    assert "do not show which is better" in said


def test_compare_names_the_better_side_across_builds_of_one_environment(run, folder, build, starter):
    store(folder, build, ["F"] * 6)
    store(folder, publish(folder, starter, 8), ["P"] * 8, label="later")
    said = run("compare", "default", "later")
    assert "starter 6 0.0% 100.0% -100.0" in said and "B is better" in said


def test_compare_never_crosses_environments(run, folder, build, starter):
    store(folder, build, ["P"])
    store(folder, publish(folder, starter, 6, "rows-2"), ["F"], model="acme/small")
    assert "different environments" in run("compare", "big", "small", expect=2)


def test_extra_trials_of_some_tasks_do_not_change_their_rates(folder, build):
    assert list(task_rates(store(folder, build, ["FP", "P"], trials=1), build).values()) == [0, 1]


def test_a_failed_trial_is_listed_and_shown_with_its_diffs(run, folder, build):
    call = {"id": "c1", "function": {"name": "create_shelf", "arguments": "{oops"}}
    store(
        folder,
        build,
        ["P", "F"],
        messages=({"role": "assistant", "content": "[b]\x1b[2J", "tool_calls": [call]},),
    )
    ids = ebench.trials(folder.root).set_index("outcome").id
    listing = run("trial", "--agent", "big")
    assert ids["failed"] in listing and ids["passed"] not in listing
    assert ids["passed"] in run("trial", build.tasks[0].id)
    said = run("trial", ids["failed"][:8])
    assert "[b]\\x1b[2J" in said and "create_shelf {oops" in said and "Pile 1" in said
    assert "Actual changes none" in said and "Diagnosis: no writes" in said
    assert said.index("First wrong decision It should have added the shelf") < said.index("Transcript")
    assert "Verdict: passed" in run("trial", ids["passed"])
    assert "No trial matches" in run("trial", "zzz", expect=2)


def test_regrade_lists_the_flipped_verdicts_and_republishes(run, folder, build, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Task, "judge", lambda *_: Verdict(passed=True))
        store(folder, build, ["P", "F"])
    assert list(ebench.scores(folder.root).avg) == [1]
    said = run("regrade")
    [flipped] = ebench.trials(folder.root).query("outcome == 'failed'").id
    assert f"{flipped} starter acme/big tools default {build.tasks[1].id} passed failed" in said
    assert list(ebench.scores(folder.root).avg) == [0.5]
    assert "Verdicts checked: 2. Verdicts flipped: 0." in run("regrade")


def test_regrade_does_not_bring_back_a_withdrawn_score(run, folder, build):
    reject(store(folder, build, ["P"]), build, Plan(trials=1), ["Trials have two records"])
    run("regrade", expect=2)
    assert ebench.scores(folder.root).empty


def test_retiring_changes_every_agents_score_until_it_is_undone(run, folder, build, capsys):
    series = store(folder, build, ["F", "P"])
    store(folder, build, ["P", "F"], model="acme/small")
    task = build.tasks[0].id
    assert "Scores refreshed: 2" in run("retire", task[:6], "--reason", "two [b]books fit")
    assert ebench.scores(folder.root)[["avg", "retired"]].values.tolist() == [[1, 1], [0, 1]]
    assert is_scored(series, build, Plan(trials=1, limit=2))
    assert list(task_rates(series, build)) == [build.tasks[1].id]
    assert "two [b]books fit" in run("retire")
    show_scores(all_scores(folder))
    assert "Retired tasks are left out: 1 of starter" in capsys.readouterr().out
    run("retire", task, "--undo")
    assert ebench.scores(folder.root)[["avg", "retired"]].values.tolist() == [[0.5, 0], [0.5, 0]]


def test_a_retired_task_is_not_played_and_is_owed_once_it_is_back(run, folder, build):
    task, agent = build.tasks[0], Agent(model="acme/big")
    run("retire", task.id, "--reason", "unfair")
    assert pending(Series.of(folder, build.fingerprint, agent), build, Plan(trials=1, limit=2)) == [
        (build.tasks[1], 1)
    ]
    series = store(folder, build, [".", "P"])
    assert [trial.records for trial in count_records(series, build, Plan(trials=1, limit=2))] == [1]
    assert list(ebench.scores(folder.root).complete) == [True]
    run("retire", task.id, "--undo")
    assert list(ebench.scores(folder.root).complete) == [False]
    assert pending(Series.of(folder, build.fingerprint, agent), build, Plan(trials=1, limit=2)) == [(task, 1)]


def test_scores_follow_a_retirement_that_was_interrupted_before_the_refresh(folder, build):
    store(folder, build, ["F", "P"])
    retired.retire(folder, build.name, build.tasks[0].id, "unfair")
    assert list(ebench.scores(folder.root).avg) == [1]


def test_a_score_whose_tasks_are_all_retired_is_gone_until_one_is_back(run, folder, build):
    store(folder, build, ["P"])
    run("retire", build.tasks[0].id, "--reason", "unfair")
    assert ebench.scores(folder.root).empty
    run("retire", build.tasks[0].id, "--undo")
    assert list(ebench.scores(folder.root).avg) == [1]


def test_a_bad_retirement_changes_nothing(run, folder, build):
    task = build.tasks[0].id
    for arguments in (
        [task],
        [task, "--reason", " "],
        [task, "--undo"],
        ["zzz", "--reason", "x"],
        ["--undo"],
    ):
        run("retire", *arguments, expect=2)
    assert run("retire") == "No task is retired."
