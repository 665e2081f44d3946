"""Handing out an agent's remaining trials, each to one connection at a time."""

from dataclasses import dataclass

from filelock import BaseFileLock, FileLock, Timeout

from ebench.running.outside import expect, numbers
from ebench.scoring.rescoring import rescore
from ebench.store import Build
from ebench.store.files import digest
from ebench.store.plans import Plan
from ebench.store.retired import retired_tasks
from ebench.store.series import Series


@dataclass(frozen=True)
class Lease:
    """The right to play one trial. As a file lock it binds other servers too, and dies with its process."""

    task_id: str
    number: int
    lock: BaseFileLock


class TrialQueue:
    """Safe on any thread: all that it changes, it changes under the series' claim."""

    def __init__(self, series: Series, build: Build, plan: Plan) -> None:
        self._series, self._build, self.plan = series, build, plan
        tasks = [task.id for task in plan.tasks(build)]
        with series.claimed():
            if any(series.attempts(["task_id"])):
                series.create()  # again, if its file was damaged
            if series.exists:
                expect(series, build, plan)
            done = {(task, number) for task in tasks for number in numbers(series, task).values()}
        # Round by round, so that a task's trials lie far apart.
        slots = ((task, number) for number in range(1, plan.trials + 1) for task in tasks)
        self._open = dict.fromkeys(slot for slot in slots if slot not in done)
        self._scored = False
        retired = retired_tasks(series.folder, build)
        self.at_start = sum(task not in retired for task, _ in self._open)

    def take(self) -> Lease | int:
        """A trial to play. If none is free, the number that other connections hold."""
        series, held = self._series, 0
        retired = retired_tasks(series.folder, self._build)
        with series.claimed():
            (series.path / "leases").mkdir(exist_ok=True)
            for task, number in list(self._open):
                if task in retired:
                    continue
                if number in numbers(series, task).values():
                    del self._open[task, number]
                    continue
                lock = FileLock(series.path / "leases" / f"{digest(task, number)}.lock", thread_local=False)
                try:
                    lock.acquire(blocking=False)
                except Timeout:
                    held += 1
                else:
                    return Lease(task, number, lock)
            if not held and not self._scored and series.exists:
                # The work is done, so readers need not grade it again each time.
                rescore(series, self._build, self.plan)
                self._scored = True
        return held
