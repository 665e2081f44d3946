"""What a server offers, and one connection's place at it. Nothing here knows MCP."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ebench.agents import Trial
from ebench.agents.outside import Attempt, finished
from ebench.environment import Mode, Result
from ebench.environment.toolbox import function_schema
from ebench.errors import InputError
from ebench.running.outside import disclosed, submit
from ebench.serving.trial_queue import Lease, TrialQueue
from ebench.store import Build
from ebench.store.plans import Plan
from ebench.store.retired import retired_tasks
from ebench.store.series import Series

_FINISH = "Ends the task and returns the verdict. Nothing can be changed afterwards, so call it last."
_NEXT_TASK = (
    "Starts a task on a fresh copy of the data, and returns its system prompt and request, or "
    '{"done": true} if none is free. While a task is open, it returns that one again and resets nothing.'
)


class Offer:
    """One task, given by its id, or all that a plan asks for."""

    def __init__(
        self, series: Series, build: Build, mode: Mode, work: str | Plan, say: Callable[[str], None]
    ) -> None:
        self.series, self.build, self.mode, self.say = series, build, mode, say
        self.task_id = work if isinstance(work, str) else None
        if self.task_id in retired_tasks(series.folder, build):
            raise InputError(
                f"The task {work} is retired.\nBring it back with `ebench retire {work} --undo`."
            )
        if not build.tasks:
            raise InputError(f"The build {build.id} of {build.name} has no tasks.\nRun `ebench build`.")
        with build.episode(work if isinstance(work, str) else build.tasks[0].id, mode) as sample:
            self.tools: list[dict[str, Any]] = [schema["function"] for schema in sample.tools]
            system, request = (message["content"] for message in sample.messages)
        self.finish = self._add_tool("finish", _FINISH)
        self.queue = TrialQueue(series, build, work) if isinstance(work, Plan) else None
        self.next_task = self._add_tool("next_task", _NEXT_TASK) if self.queue else None
        self.instructions = (
            f"Call `{self.next_task}` for a system prompt and a request. Carry out the request with the "
            f"other tools, then call `{self.finish}`. Repeat until `{self.next_task}` says done."
            if self.queue
            else f"{system}\n\nThe request:\n{request}\n\nCall `{self.finish}` before your final reply."
        )

    def __str__(self) -> str:
        work = f"{self.queue.at_start:,} remaining trials" if self.queue else f"task {self.task_id}"
        return f"{work} of {self.build.name} to {self.series.subject.model}"

    def _add_tool(self, name: str, description: str) -> str:
        """The domain's tools keep their names, which its requests and code rely on."""
        while any(tool["name"] == name for tool in self.tools):
            name = f"ebench_{name}"
        self.tools.append(function_schema(name, description)["function"])
        return name


class Connection:
    """One connection's episodes, one after another. It takes one call at a time."""

    def __init__(self, offer: Offer) -> None:
        self._offer = offer
        self._task_id = offer.task_id or ""
        self._attempt: Attempt | None = None
        self._lease: Lease | None = None
        self._trial: Trial | None = None
        self._verdict: Result | None = None

    def call(self, tool: str, arguments: dict[str, Any]) -> Result:
        offer = self._offer
        if tool in (offer.finish, offer.next_task) and arguments:
            return Result(False, error=f"{tool} takes no arguments.")
        if offer.queue and tool == offer.next_task:
            return self._next(offer.queue)
        if self._verdict:
            onward = f" Call {offer.next_task} for another." if offer.queue else ""
            over = Result(False, error=f"This task is finished.{onward}")
            return self._verdict if tool == offer.finish else over
        if not self._task_id:
            return Result(False, error=f"No task is open. Call {offer.next_task} first.")
        return self._finish() if tool == offer.finish else self._opened().call(tool, arguments)

    def leave(self) -> None:
        """Gives up an unfinished task, of which nothing is recorded."""
        self._release()
        if self._attempt and not self._verdict:
            self._offer.say(f"{self._task_id}: abandoned, not recorded")

    def _opened(self) -> Attempt:
        if not self._attempt:
            self._attempt = Attempt(self._offer.build.episode(self._task_id, self._offer.mode))
        return self._attempt

    def _next(self, queue: TrialQueue) -> Result:
        if not self._lease:
            taken = queue.take()
            if not isinstance(taken, Lease):
                return Result(True, {"done": True, "in_progress": taken})
            self._lease, self._task_id = taken, taken.task_id
            self._attempt = self._trial = self._verdict = None
        system, request = (message["content"] for message in self._opened().messages)
        slot = {"task_id": self._task_id, "trial": self._lease.number}
        return Result(True, {"done": False, **slot, "system": system, "request": request})

    def _finish(self) -> Result:
        offer = self._offer
        plan = offer.queue.plan if offer.queue else None
        # Kept, so that finishing again after a failed write cannot record it twice.
        self._trial = self._trial or replace(
            finished(self._opened(), self._task_id), number=self._lease.number if self._lease else 1
        )
        verdict = submit(offer.series, offer.build, self._trial, plan)
        # The details would give away the answer to the task's other trials.
        shown = {"passed": verdict.passed} if plan and plan.trials > 1 else disclosed(verdict)
        self._verdict = Result(True, shown)
        self._release()
        offer.say(f"{self._task_id}: {'passed' if verdict.passed else f'failed ({verdict.diagnosis})'}")
        return self._verdict

    def _release(self) -> None:
        if self._lease:
            self._lease.lock.release()
            self._lease = None
