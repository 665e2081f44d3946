"""What a server offers, and one connection's place at it. Nothing here knows MCP."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import replace
from typing import Any

from ebench.agents import Trial
from ebench.agents.outside import Attempt, finished, stopped
from ebench.environment import Mode, Result
from ebench.environment.toolbox import Schema
from ebench.errors import InputError
from ebench.running.outside import disclosed, submit, take_stock
from ebench.serving.trial_queue import Lease, TrialQueue
from ebench.store import Build
from ebench.store.plans import Plan
from ebench.store.retired import retired_tasks
from ebench.store.series import Series

_FINISH = (
    "Ends the task and returns the verdict. Nothing can be changed afterwards, so call it last. "
    'If the user has more to say, it returns {"reply": ...} instead, and the task goes on.'
)
_MESSAGE = {"type": "string", "description": "What you say to the user."}
_GET_TASK = "Returns the task's system prompt and request. Call it first."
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
        take_stock(series)
        self.queue = TrialQueue(series, build, work) if isinstance(work, Plan) else None
        tasks = work.tasks(build) if isinstance(work, Plan) else [build.task(work)]
        with tasks[0].episode(build.environment, mode) as first:
            system, request = (message["content"] for message in first.messages)
            own = {schema["function"]["name"] for schema in tasks[0].scenario.tools}
            shared = [schema for schema in first.tools if schema["function"]["name"] not in own]
        self._between_tasks = [*shared, *_in_common(s for task in tasks for s in task.scenario.tools)]
        self._controls: list[Schema] = []
        self.finish = self._add_control("finish", _FINISH, message=_MESSAGE)
        self.opener = self._add_control(
            *(("next_task", _NEXT_TASK) if self.queue else ("get_task", _GET_TASK))
        )
        """The tool that gives the request."""
        self.instructions = (
            f"Call `{self.opener}` for a system prompt and a request. Carry out the request with the "
            f"other tools, then call `{self.finish}`. "
        ) + (
            f"Repeat until `{self.opener}` says done."
            if self.queue
            # Some clients keep only 2,048 characters, so the copy for those that call no tool comes last.
            else "A copy of both follows, which your client may have cut short.\n\n"
            f"{system}\n\nThe request:\n{request}\n\nCall `{self.finish}` before your final reply."
        )

    def __str__(self) -> str:
        work = f"{self.queue.at_start:,} remaining trials" if self.queue else f"task {self.task_id}"
        return f"{work} of {self.build.name} to {self.series.subject.model}"

    def tools(self, attempt: Attempt | None) -> list[Schema]:
        """An open task's own tools. Before one is open, those of all tasks, for a client that asks only once."""
        return [
            schema["function"] for schema in (attempt.tools if attempt else self._between_tasks)
        ] + self._controls

    def _add_control(self, name: str, description: str, **optional: Schema) -> str:
        """The domain's tools keep their names, which its requests and code rely on."""
        while any(tool["name"] == name for tool in self.tools(None)):
            name = f"ebench_{name}"
        parameters = {"type": "object", "properties": optional, "required": []}
        self._controls.append({"name": name, "description": description, "parameters": parameters})
        return name


def _in_common(schemas: Iterable[Schema]) -> list[Schema]:
    """One schema for each name, which every task's form of that tool fits."""
    found: dict[str, Schema] = {}
    for schema in schemas:
        function = schema["function"]
        known = found.setdefault(function["name"], deepcopy(schema))["function"]["parameters"]
        takes = function["parameters"]["properties"]
        known["required"] = [name for name in known["required"] if name in takes]
        for name, argument in takes.items():
            before = known["properties"].setdefault(name, argument)
            known["properties"][name] = {k: v for k, v in before.items() if argument.get(k) == v}
    return list(found.values())


class Connection:
    """One connection's episodes, one after another. It takes one call at a time."""

    def __init__(self, offer: Offer) -> None:
        self._offer = offer
        self._task_id = offer.task_id or ""
        self._attempt: Attempt | None = None
        self._lease: Lease | None = None
        self._trial: Trial | None = None
        self._verdict: Result | None = None

    @property
    def tools(self) -> list[Schema]:
        return self._offer.tools(self._attempt)

    @property
    def finished(self) -> bool:
        return self._verdict is not None

    def call(self, tool: str, arguments: dict[str, Any]) -> Result:
        offer, message = self._offer, arguments.get("message") or ""
        if tool == offer.opener and arguments:
            return Result(False, error=f"{tool} takes no arguments.")
        if tool == offer.finish and (arguments.keys() - {"message"} or not isinstance(message, str)):
            return Result(False, error=f"{tool} takes no arguments but message, which is text.")
        if tool == offer.opener:
            return self._next(offer.queue) if offer.queue else Result(True, self._task())
        if self._verdict:
            onward = f" Call {offer.opener} for another." if offer.queue else ""
            over = Result(False, error=f"This task is finished.{onward}")
            return self._verdict if tool == offer.finish else over
        if not self._task_id:
            return Result(False, error=f"No task is open. Call {offer.opener} first.")
        return self._finish(message.strip()) if tool == offer.finish else self._opened().call(tool, arguments)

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
        return Result(True, {"done": False, "trial": self._lease.number, **self._task()})

    def _task(self) -> dict[str, Any]:
        system, request = (message["content"] for message in self._opened().messages[:2])
        return {"task_id": self._task_id, "system": system, "request": request}

    def _finish(self, message: str) -> Result:
        offer = self._offer
        if not self._trial and (reply := stopped(self._opened(), message)) is not None:
            return Result(True, {"reply": reply})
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
