"""Ends the runs whose process is gone, which would hold their places in the queue for ever.

Dagster's run monitoring cannot: its default launcher does not say whether a run's process lives.
"""

import time

import dagster as dg
import psutil

from ebench.resources.run_locks import RunLock
from ebench.store import Folder

KILLED = "The run's process is gone: it was killed, or its machine stopped."
UNDER_WAY = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
# Seconds. A run holds no lock while it starts and ends, and its pid means nothing in another container.
_SILENCE = 300


def end_dead_runs(instance: dg.DagsterInstance, folder: Folder) -> list[str]:
    """Returns their ids."""
    ended = []
    for run in instance.get_runs(dg.RunsFilter(statuses=UNDER_WAY)):
        lock = RunLock(folder, run.run_id)
        dead = lock.abandoned if lock.taken else _dead_by_its_log(instance, run)
        # It may have ended by itself since it was listed.
        if dead and instance.get_runs(dg.RunsFilter(run_ids=[run.run_id], statuses=UNDER_WAY)):
            if run.status == dg.DagsterRunStatus.CANCELING:
                instance.report_run_canceled(run, KILLED)
            else:
                instance.report_run_failed(run, KILLED)
            lock.remove()
            ended.append(run.run_id)
    return ended


def _dead_by_its_log(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """For a run that died outside its steps, or that a release without the lock started."""
    entries = instance.all_logs(run.run_id)
    if not entries or time.time() - entries[-1].timestamp < _SILENCE:
        return False
    last_seen = {
        event.pid: entry.timestamp for entry in entries if (event := entry.dagster_event) and event.pid
    }
    return not any(_lives(pid, seen) for pid, seen in last_seen.items())


def _lives(pid: int, seen: float) -> bool:
    """A process that began well after the pid was seen is another one, as after a reboot."""
    try:
        process = psutil.Process(pid)
        return bool(process.status() != psutil.STATUS_ZOMBIE and process.create_time() < seen + _SILENCE)
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
