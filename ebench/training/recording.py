"""From a task to its trace: the witness's real calls and results, with words around them."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from ebench.domain.names import as_json, words
from ebench.environment import Environment, Mode
from ebench.environment.code_mode import EXEC_CODE
from ebench.environment.user_tools import SUBMIT_ANSWER
from ebench.messages import Message
from ebench.tasks.task import Call, Task
from ebench.training.programs import as_shown
from ebench.training.trace import Trace


def recorded(environment: Environment, task: Task, mode: Mode) -> Trace:
    turns = [list(calls) for _, calls in groupby(task.reference, key=lambda call: call.round)]
    if mode == "code":
        turns = [[Call(EXEC_CODE, {"code": as_shown(task.solution)}, True)]]
    with task.episode(environment, mode) as episode:
        messages, made, noticed = episode.messages, 0, ""
        for calls in turns:
            ids = [f"call{made + number:05d}" for number in range(1, len(calls) + 1)]
            results = [episode.call(call.tool, call.arguments) for call in calls]
            plan = _plan_in_code(task) if mode == "code" else _plan(task, calls)
            emitted = [
                {
                    "id": id,
                    "type": "function",
                    "function": {"name": call.tool, "arguments": as_json(call.arguments)},
                }
                for id, call in zip(ids, calls, strict=True)
            ]
            messages.append(
                {"role": "assistant", "content": f"{noticed} {plan}".strip(), "tool_calls": emitted}
            )
            messages += [
                {"role": "tool", "tool_call_id": id, "content": result.text}
                for id, result in zip(ids, results, strict=True)
            ]
            made, noticed = made + len(calls), _noticed(calls, [result.value for result in results])
    return Trace(task, mode, (*messages, closing(task)))


def closing(task: Task) -> Message:
    if (answer := task.criteria.told.answer) is not None:
        text = f"The answer: {', '.join(answer) if isinstance(answer, list) else answer}."
    else:
        done = Counter(call.tool for call in task.reference if call.writes)
        text = "Done. " + " ".join(f"{words(tool).capitalize()}: {_times(n)}." for tool, n in done.items())
    return {"role": "assistant", "content": text}


def _phrase(task: Task, part: str) -> str | None:
    """A part's words, if the instruction has them as they are."""
    phrase = task.phrases.get(part, "").removeprefix("that ")
    return phrase if phrase and phrase.lower() in task.instruction.lower() else None


def _plan(task: Task, calls: Sequence[Call]) -> str:
    sentences = []
    groups = Counter(
        (_phrase(task, c.part), c.tool, c.writes, c.arguments.get("page", 1) != 1) for c in calls
    )
    for (phrase, tool, writes, further), count in groups.items():
        if tool == SUBMIT_ANSWER:
            sentences.append("That settles the question, so I can submit the answer.")
        elif further:
            sentences.append(f"I'll read the further page{'s' * (count > 1)} of {tool}.")
        else:
            aim = f"Now “{phrase}”: " if writes else f"For “{phrase}”, "
            sentences.append(f"{aim if phrase else ''}I'll call {tool} {_times(count)}.")
    return " ".join(dict.fromkeys(sentences))


def _plan_in_code(task: Task) -> str:
    reads, writes = (
        [
            f"“{phrase}”"
            for part in dict.fromkeys(c.part for c in task.reference if c.writes == side)
            if (phrase := _phrase(task, part))
        ]
        for side in (False, True)
    )
    plan = "One program can do this. It reads every page that it needs"
    return (
        plan
        + (f", for {', '.join(reads)}" if reads else "")
        + (f", and then acts: {', '.join(writes)}." if writes else ".")
    )


def _noticed(calls: Sequence[Call], values: Sequence[Any]) -> str:
    unfinished = {
        call.tool: value["total"]
        for call, value in zip(calls, values, strict=True)
        if isinstance(value, dict) and value.get("has_more") and value.get("page") == 1
    }
    return " ".join(
        f"A list from {tool} has {total} items, more than its first page."
        for tool, total in unfinished.items()
    )


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
