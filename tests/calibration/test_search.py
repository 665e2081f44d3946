import re
import shutil
import signal
import threading
from pathlib import Path

import pytest

import ebench
from ebench.building.specs import build_specs
from ebench.scoring.calibrations import calibration_of, calibrations
from ebench.store.pools import pools
from tests.calibration import simulated
from tests.cli.test_commands import command, dagster_runs

pytestmark = pytest.mark.slow


def test_a_spent_budget_shows_what_is_known_and_the_next_run_pays_for_no_trial_twice(calibrated, project):
    (code, printed, first), (then, _, rest) = calibrated[1]
    assert (code, len(first), then) == (1, 10, 0)
    assert "The budget of $1.00 is spent" in printed and "Trials passed, by level" in printed
    assert sorted(first + rest) == sorted(set(project.calibration().search.chosen))


def test_the_level_is_found_in_one_dagster_run_and_nothing_is_listed_as_a_build(project):
    [found] = ebench.levels("ebench-out").itertuples()
    assert abs(found.level - simulated.HALF_WAY) < 1 and found.level_low < found.level
    assert found.trials <= 60 and found.cost == pytest.approx(found.trials * simulated.COST)
    assert [job for job, _ in dagster_runs()] == ["calibrate_agent", "publish_report"] * 2
    assert not project.folder.builds() and ebench.scores("ebench-out").empty


def test_the_wrong_decisions_of_each_miss_are_counted_and_stored(project):
    found = project.calibration()
    assert [level for level, _ in found.slips] == [level for level, passed in found.outcomes if not passed]
    assert calibration_of(found.series, found.pool, found.search, verdicts=()).slips == found.slips
    assert max(count for _, count in found.slips) > 1


def test_only_the_tasks_that_were_played_are_built(project):
    found = project.calibration()
    assert sorted(found.pool.task_ids) == sorted(found.search.chosen)


def test_a_finished_search_calls_nothing(project):
    runs = dagster_runs()
    code, printed = project.calibrate()
    assert (code, simulated.met, dagster_runs()) == (0, [], runs)
    assert "is up to date" in printed and "95% interval" in printed


def test_a_retired_task_leaves_the_level_and_its_trial_can_still_be_read(project):
    before = project.calibration()
    miss = next(trial for trial in before.trials if trial["outcome"] == "failed")
    assert command("retire", miss["task_id"], "--reason", "unfair")[0] == 0
    assert ebench.levels("ebench-out").trials[0] == len(before.outcomes) - 1
    printed = command("trial", miss["id"])[1]
    assert "Verdict: failed" in printed and "The task is retired" in printed
    assert "Progress, the reward for training: 0." in printed
    assert f"Level: {miss['level']}" in command("tasks", miss["task_id"])[1]


def test_regrading_corrects_a_stored_verdict(project):
    before = project.calibration()
    outcomes = before.outcomes
    next(each for each in before.attempts if each["outcome"] == "failed")["outcome"] = "passed"
    before.keep_verdicts()
    assert project.calibration().outcomes != outcomes
    assert "Verdicts flipped: 1." in command("regrade")[1]
    assert project.calibration().outcomes == outcomes


def test_a_dry_run_calls_no_agent_and_its_range_holds_the_real_count(project):
    code, printed = project.calibrate("--dry-run", "--label", "new")
    least, most = map(int, re.search(r"Dry run: (\d+) to (\d+) trials", printed).groups())
    assert (code, simulated.met) == (0, []) and 0 < least <= len(project.calibration().outcomes) <= most
    assert set(ebench.levels("ebench-out").label) == {"default"}


def test_an_agent_that_always_raises_is_stopped_and_gets_no_level(project, monkeypatch):
    calls = []
    monkeypatch.setattr(simulated, "before_trial", lambda task: calls.append(task.id) or 1 / 0)
    code, printed = project.calibrate("--label", "broken")
    assert code == 1 and "ZeroDivisionError" in printed and len(calls) <= 10
    assert not project.calibration("broken").outcomes


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--target", "50"], "between 0 and 1"),
        (["--target", "nan"], "between 0 and 1"),
        (["--level", "0-3"], "between 1 and 10"),
        (["--kind", "cass"], "cases"),
        (["--trials", "3"], "--trials"),
        (["--build", "v1"], "--build"),
        (["--model", "openai/unpriced", "--budget", "1"], "no known prices"),
    ],
)
def test_bad_input_is_refused_before_any_trial(project, flags, cause):
    code, printed = project.calibrate("--label", "new", *flags)
    assert (code, simulated.met) == (2, []) and cause in printed


def test_the_trials_that_ctrl_c_cut_short_are_the_first_to_be_played(project, monkeypatch):
    at, released = project.calibration().search.chosen[9], threading.Event()

    def interrupt(task):
        if task.id == at:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            released.wait()
            raise RuntimeError("This trial was given up.")

    with monkeypatch.context() as patch:
        patch.setattr(simulated, "before_trial", interrupt)
        assert project.calibrate("--label", "cut")[0] == 130
    released.set()
    cut = project.calibration("cut")
    done = {trial["task_id"] for trial in cut.trials}
    assert cut.owed and project.calibrate("--label", "cut")[0] == 0
    assert set(simulated.met[: len(cut.owed)]) == set(cut.owed) and done.isdisjoint(simulated.met)
    assert sorted(project.calibration("cut").outcomes) == sorted(project.calibration().outcomes)


def test_a_task_that_is_never_evaluated_is_passed_over_and_retried_by_the_next_run(project, monkeypatch):
    bad = project.calibration().search.chosen[5]
    with monkeypatch.context() as patch:
        patch.setattr(simulated, "before_trial", lambda task: task.id == bad and 1 / 0)
        code, printed = project.calibrate("--label", "flaky")
    assert code == 1 and "Trials not evaluated: 1." in printed and len(simulated.met) > 20
    assert project.calibrate("--label", "flaky")[0] == 0 and simulated.met[0] == bad


def test_the_ends_are_named_and_one_task_of_each_pair_is_played(project):
    models = ["--model", "baseline/reference", "--model", "baseline/idle"]
    code, printed = project.calibrate(*models, "--kind", "cases", "--level", "2-3", "--target", 0.5)
    assert code == 1 and "above 3" in printed and "below 2" in printed
    assert "even at level 3, the highest" in printed and "at level 2, the lowest" in printed
    assert not project.folder.builds()
    [pool] = (each for each in pools(project.folder) if each.kinds == ("cases",))
    for found in (each for each in calibrations(project.folder) if each.kind == "cases"):
        played = [
            [task in found.search.chosen for task in pair] for pair in pool.groups(found.outcomes[-1][0])
        ]
        assert played[:2] == [[True, False], [False, True]] and [True, True] not in played


@pytest.mark.parametrize("cause", ["an edit", "damage"])
def test_a_pool_that_is_built_again_costs_no_trial(project, cause):
    before = project.calibration()
    if cause == "damage":
        shutil.rmtree(before.pool.path / "tasks" / "03-0000")
    else:
        text = Path("shop.yaml").read_text()
        Path("shop.yaml").write_text(text.replace("\nwords:\n", "\nwords:\n  unused: [a, b]\n"))
    code, printed = project.calibrate("--concurrency", 3)
    assert (code, simulated.met) == (0, []) and "its tasks were built again" in printed
    assert project.calibration().outcomes == before.outcomes


def test_a_target_set_is_fresh_pinned_and_passed_at_the_rate_and_the_current_build_stays(project):
    assert command("build", "--tasks", "4")[0] == 0
    current, specs = project.folder.current("shop").id, build_specs(project.folder)
    code, printed = project.calibrate("--target", 0.6, "--tasks", 12)
    assert code == 0, printed
    assert (project.folder.current("shop").id, build_specs(project.folder)) == (current, specs)
    run = re.search(r"ebench (run --build .*)", printed)[1].split()
    assert command(*run, "--trials", "1")[0] == 0
    [score] = ebench.scores("ebench-out").itertuples()
    tasks = project.folder.build(score.build).tasks
    assert len(tasks) == 12 and {task.id for task in tasks}.isdisjoint(project.calibration().search.chosen)
    assert sum(simulated.chance(task.level) for task in tasks) / 12 == pytest.approx(0.6, abs=0.15)
