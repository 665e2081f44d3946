import asyncio
import subprocess
import sys
from dataclasses import replace

import pytest

from ebench.agents import Agent
from ebench.agents.batch import play_all
from ebench.agents.spec import DEFAULT_MAX_TURNS
from ebench.tasks.task import Call
from tests.agents.builds import shelf_task


def played(environment, task, name, trials=1, **settings):
    kept = []
    work = [(task, number + 1) for number in range(trials)]
    asyncio.run(play_all(Agent(model=f"baseline/{name}", **settings), environment, work, kept.append, 4))
    return [
        (trial, task.grade(environment, trial.activity)) for trial in sorted(kept, key=lambda t: t.number)
    ]


def test_the_reference_plays_one_round_a_turn(starter):
    [(trial, verdict)] = played(starter, shelf_task(starter, 0), "reference")
    assert verdict.passed
    assert [len(m.get("tool_calls", ())) for m in trial.messages if m["role"] == "assistant"] == [1, 1, 2, 0]


def test_in_code_mode_the_reference_makes_one_call(starter):
    for trial, verdict in played(starter, shelf_task(starter, 0), "reference", 8, mode="code"):
        assert verdict.passed
        assert (trial.calls, trial.code_calls, trial.inner_calls) == (1, 1, 3)


def test_only_a_stated_turn_limit_cuts_the_reference_short(starter):
    task = shelf_task(starter, 0)
    reads = [Call("list_my_shelves", {}, False, -n) for n in range(DEFAULT_MAX_TURNS)]
    task = replace(task, reference=(*reads, *task.reference))
    assert played(starter, task, "reference")[0][1].passed
    assert not played(starter, task, "reference", max_turns=5)[0][1].passed


def test_idle_is_evaluated_and_fails(starter):
    [(trial, verdict)] = played(starter, shelf_task(starter, 0), "idle")
    assert (trial.evaluated, verdict.diagnosis) == (True, "no writes")


@pytest.mark.parametrize("mode", ["tools", "code"])
@pytest.mark.parametrize(("number", "slip"), [(0, "partial"), (1, "wrong book")])
def test_careless_slips_on_the_same_trials_every_time(starter, mode, number, slip):
    task = shelf_task(starter, number)
    first, again = (
        [v.diagnosis for _, v in played(starter, task, "careless", 12, mode=mode)] for _ in range(2)
    )
    assert first == again
    assert set(first) == {None, slip}


def test_a_failure_to_store_a_trial_stops_the_batch(starter):
    offered = []

    def keep(trial):
        offered.append(trial)
        raise OSError("No space left on device")

    work = [(shelf_task(starter, 0), number) for number in range(50)]
    with pytest.raises(OSError, match="No space"):
        asyncio.run(play_all(Agent(model="baseline/idle"), starter, work, keep, 2))
    assert len(offered) <= 2


def test_baselines_run_without_the_slow_libraries(folder, build):
    program = f"""
import asyncio, sys
import ebench.scoring.scores
from ebench.agents import Agent
from ebench.agents.batch import play_all
from ebench.store import Folder
build = Folder({str(folder.root)!r}).current("starter")
asyncio.run(play_all(Agent(model="baseline/reference"), build.environment, [(build.tasks[0], 1)], id))
print({{"litellm", "pandas", "great_expectations"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
