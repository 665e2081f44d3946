"""Runs whose process is gone, and those that only look so."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import dagster as dg
import psutil
import pytest

from ebench.pipelines.instance import dagster_home
from ebench.pipelines.sensors import clear_dead_runs
from ebench.resources.store import Store
from ebench.store import Folder

Status = dg.DagsterRunStatus
_ENDLESS_RUN = """
import sys
import dagster as dg
from ebench.resources.store import Store

@dg.asset
def endless(context, store: Store):
    print(context.run.run_id, flush=True)
    sys.stdin.read()

root, home = sys.argv[1:]
dg.materialize([endless], resources={"store": Store(root=root)}, instance=dg.DagsterInstance.from_config(home))
"""


@contextmanager
def run_to_kill(folder):
    """The id of a run that is under way in another process, which gets SIGKILL after the block."""
    command = [sys.executable, "-c", _ENDLESS_RUN, str(folder.root), str(dagster_home(folder))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("out"))


def status_after_tick(folder, instance, run_id):
    resources = {"store": Store(root=str(folder.root))}
    with dg.build_sensor_context(instance=instance, resources=resources) as context:
        clear_dead_runs(context)
    return instance.get_run_by_id(run_id).status


def test_a_run_is_left_while_it_lives_and_failed_as_soon_as_it_is_killed(folder):
    with dg.DagsterInstance.from_config(str(dagster_home(folder))) as instance:
        with run_to_kill(folder) as run_id:
            assert status_after_tick(folder, instance, run_id) == Status.STARTED
        assert status_after_tick(folder, instance, run_id) == Status.FAILURE
    assert not list(folder.root.rglob(f"running/{run_id}*"))


def unused_pid():
    return next(pid for pid in range(2**22, 0, -1) if not psutil.pid_exists(pid))


@pytest.mark.parametrize(
    ("status", "pid", "silence", "after"),
    [
        pytest.param(Status.STARTED, unused_pid(), 3600, Status.FAILURE, id="killed"),
        pytest.param(Status.STARTED, os.getpid(), 10**7, Status.FAILURE, id="pid reused after a reboot"),
        pytest.param(Status.STARTED, unused_pid(), 0, Status.STARTED, id="in another container"),
        pytest.param(Status.STARTING, None, 0, Status.STARTING, id="being launched"),
        pytest.param(Status.STARTING, None, 3600, Status.FAILURE, id="killed while being launched"),
        pytest.param(Status.CANCELING, unused_pid(), 3600, Status.CANCELED, id="killed while being canceled"),
        pytest.param(Status.NOT_STARTED, None, 3600, Status.NOT_STARTED, id="yet to be submitted"),
    ],
)
def test_a_run_without_a_lock_is_judged_by_its_log(project, status, pid, silence, after):
    run = project.instance.add_run(dg.DagsterRun("job", status=status))
    log(project.instance, run, pid, time.time() - silence)
    assert status_after_tick(project.folder, project.instance, run.run_id) == after


def test_a_long_silence_is_no_death_while_the_process_or_the_lock_is_there(project, monkeypatch):
    monkeypatch.setattr("ebench.pipelines.dead_runs._SILENCE", 0)
    run = project.instance.add_run(dg.DagsterRun("job", status=Status.STARTED))
    log(project.instance, run, os.getpid(), time.time())
    assert status_after_tick(project.folder, project.instance, run.run_id) == Status.STARTED

    @dg.asset
    def elsewhere(context, store: Store):
        log(project.instance, context.run, unused_pid(), time.time())
        return status_after_tick(project.folder, project.instance, context.run.run_id).value

    resources = {"store": project.definitions.resources["store"]}
    result = dg.materialize([elsewhere], resources=resources, instance=project.instance)
    assert result.output_for_node("elsewhere") == "STARTED"
    assert not list(project.folder.root.rglob("running/*"))


def log(instance, run, pid, timestamp):
    event = dg.DagsterEvent("LOGS_CAPTURED", run.job_name, pid=pid)
    instance.report_dagster_event(event, run.run_id, timestamp=timestamp)
