import json
import random
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ebench.agents import Agent, Trial
from ebench.errors import InputError
from ebench.grading import Activity
from ebench.running.planning import count_records, pending
from ebench.running.rollouts import roll_out
from ebench.scoring.verdicts import read_trials
from ebench.store.activities import activity_of
from ebench.store.files import write_atomically
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series, Subject
from tests.agents.builds import build, folder, publish

__all__ = ["build", "folder"]

REFERENCE = Agent(model="baseline/reference")


def run(folder, build, agent=REFERENCE, label="default", **plan):
    series = Series.of(folder, build.fingerprint, agent, label)
    with series.claimed():
        save_plan(series, build, Plan(**plan))
        work = pending(series, build, Plan(**plan))
        roll_out(series, build, agent, work, 4)
    return len(work)


def test_more_trials_tasks_or_a_larger_limit_add_to_the_stored_ones(folder, build, starter):
    assert run(folder, build, trials=1, limit=2) == 2
    assert run(folder, build, trials=1, limit=2) == 0
    assert run(folder, build, trials=2) == 10
    larger = publish(folder, starter, 7)
    assert run(folder, larger, trials=2) == 2
    trials = read_trials(folder)
    assert (len(trials), trials.id.nunique(), set(trials.build)) == (14, 14, {larger.id})
    assert set(trials.outcome) == {"passed"}


def test_other_settings_labels_or_rows_reuse_nothing(folder, build, starter):
    run(folder, build, trials=1)
    assert run(folder, build, Agent(model=REFERENCE.model, revision="2"), trials=1) == 6
    assert run(folder, build, label="../Night | 1", trials=1) == 6
    assert run(folder, publish(folder, starter, 6, "rows-2"), trials=1) == 6
    assert read_trials(folder).current.value_counts().to_dict() == {False: 18, True: 6}


def test_only_trials_that_were_not_evaluated_are_retried_and_refused_ones_last(folder, build):
    series = Series.of(folder, build.fingerprint, REFERENCE)
    save_plan(series, build, Plan(trials=1, limit=3))
    for task, stop in zip(build.tasks, ["provider_fault", "turn_limit", "not_started"], strict=False):
        series.add(Trial(task.id, 1, stop))
    assert sorted(read_trials(folder).outcome) == ["failed", "not_evaluated", "not_evaluated"]
    assert pending(Series.of(folder, build.fingerprint, REFERENCE), build, Plan(trials=1, limit=3)) == [
        (build.tasks[2], 1),
        (build.tasks[0], 1),
    ]
    run(folder, build, trials=1, limit=3)
    assert sorted(read_trials(folder).outcome) == ["failed", "passed", "passed"]


def test_a_stored_transcript_replays_to_the_stored_diff(folder, build):
    careless = Agent(model="baseline/careless")
    run(folder, build, careless, trials=2)
    series = Series.of(folder, build.fingerprint, careless)
    assert not list(series.path.glob("new/*"))
    records = list(series.attempts(["task_id", "messages", "changes"]))
    assert len(records) == 12
    for record in records:
        episode = build.episode(record["task_id"])
        for message in json.loads(record["messages"]):
            for made in message.get("tool_calls", ()):
                episode.call(made["function"]["name"], made["function"]["arguments"])
        assert episode.changes() == activity_of(record).changes


def test_an_interrupted_gathering_neither_loses_nor_doubles_a_trial(folder, build, monkeypatch):
    series = Series.of(folder, build.fingerprint, REFERENCE)
    series.add(Trial(build.tasks[0].id, 1, "finished"))
    (series.path / "new" / ".half.json.0.tmp").write_text('{"attempt": ')
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", lambda *_, **__: None)
        series.gather()
    assert len(list(series.attempts([]))) == 1
    series.gather()
    assert len(list(series.attempts([]))) == 1


def test_two_runs_at_once_play_each_trial_once(folder, build):
    both = threading.Barrier(2)

    def start(_):
        both.wait()
        return run(folder, folder.current("starter"), trials=3)

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(start, range(2))) == [0, 18]
    assert len(read_trials(folder)) == 18


def test_an_outside_agents_trial_needs_only_its_changes(folder, build):
    names = {"identity": "mine", "label": "default", "agent": "mine", "model": "mine", "mode": "tools"}
    task = build.tasks[0]
    Series(folder, Subject(environment=build.fingerprint, **names)).add(
        Trial(task.id, 1, "finished", Activity(task.changes))
    )
    [row] = read_trials(folder).itertuples()
    assert (row.model, row.outcome, row.baseline) == ("mine", "passed", False)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("part-0.parquet", "junk", "that one file"),
        ("new/a.json", "", "that one file"),
        ("new/a.json", '{"format": 99}', "newer"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_never_skipped(folder, build, name, content, message):
    run(folder, build, trials=1)
    write_atomically(Series.of(folder, build.fingerprint, REFERENCE).path / name, content)
    with pytest.raises(InputError, match=message):
        pending(Series.of(folder, build.fingerprint, REFERENCE), build, Plan(trials=1))


def test_an_empty_folder_gives_a_frame_with_its_columns(folder):
    assert list(read_trials(folder))[:7] == [
        "domain",
        "model",
        "mode",
        "label",
        "task_id",
        "trial",
        "outcome",
    ]


@pytest.mark.slow
def test_transcripts_are_not_held_in_memory(folder, build):
    series = Series.of(folder, build.fingerprint, REFERENCE)
    read_trials(folder)
    tracemalloc.start()
    for number in range(2000):
        series.add(Trial(build.tasks[0].id, number + 1, "finished", messages=({"content": "x" * 50_000},)))
    assert len(read_trials(folder)) == 2000
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2000 * 50_000 / 3


_KILLED = """
import sys
from ebench.agents import Agent
from ebench.store import Folder, series as storage
from ebench.running.planning import pending
from ebench.running.rollouts import roll_out
from ebench.store.plans import Plan
storage.PART_ROWS = 3
folder, agent = Folder(sys.argv[1]), Agent(model="baseline/reference")
build = folder.current("starter")
series = storage.Series.of(folder, build.fingerprint, agent)
with series.claimed():
    roll_out(series, build, agent, pending(series, build, Plan(trials=60)), 4, lambda: print(flush=True))
"""


@pytest.mark.slow
def test_a_killed_run_keeps_every_finished_trial(folder, build):
    chance, series, finished = random.Random(0), Series.of(folder, build.fingerprint, REFERENCE), 0
    for _ in range(6):
        with subprocess.Popen([sys.executable, "-c", _KILLED, folder.root], stdout=subprocess.PIPE) as child:
            finished += sum(bool(child.stdout.readline()) for _ in range(chance.randint(1, 20)))
            child.kill()
            finished += len(child.stdout.readlines())
        assert len(list(series.attempts([]))) >= finished > 0
    run(folder, build, trials=60)
    assert [trial.records for trial in count_records(series, build, Plan(trials=60))] == [1] * 360
