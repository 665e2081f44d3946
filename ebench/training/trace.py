"""A trace, the proofs that it can be held to, and its form as a line of chat."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ebench.environment import Environment, Mode
from ebench.messages import Message
from ebench.tasks.execution import cells
from ebench.tasks.task import Task

Supervision = Literal["masked", "full"]
WITNESS = "witness"
_KEY_LIKE = re.compile(r"\b(?=\w*\d)\w{6,}\b", re.ASCII)


@dataclass(frozen=True)
class Trace:
    task: Task
    mode: Mode
    messages: tuple[Message, ...]
    """In OpenAI's format. The content of a message that calls tools is the reasoning before them."""
    source: str = WITNESS
    """Or the model whose trial it was."""


def replays(environment: Environment, trace: Trace) -> bool:
    """Whether a fresh episode gives the same results, and a passing verdict."""
    results = iter(message["content"] for message in trace.messages if message["role"] == "tool")
    with trace.task.episode(environment, trace.mode) as episode:
        for message in trace.messages:
            for function in (call["function"] for call in message.get("tool_calls", ())):
                if episode.call(function["name"], function["arguments"]).text != next(results, None):
                    return False
            if message["role"] == "assistant" and not message.get("tool_calls"):
                episode.say(message["content"] or "")
        return episode.grade().passed


def unobserved(text: str, messages: tuple[Message, ...], place: int, tools: str) -> str | None:
    """A key, or a value of a later result, that the text mentions though nothing before `place` showed it."""
    seen = "\n".join([tools, *(str(m["content"]) for m in messages[:place] if not m.get("tool_calls"))])
    suspects = set[str](_KEY_LIKE.findall(text))
    for message in messages[place:]:
        if message["role"] == "tool":
            values = (str(cell) for cell in cells(_result(message)) if not isinstance(cell, bool | None))
            suspects.update(value for value in values if len(value) > 3 and value in text)
    for value in sorted(suspects):
        shown = value in seen or json.dumps(value, ensure_ascii=False)[1:-1] in seen
        if not shown and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.ASCII):
            return value
    return None


def _result(message: Message) -> Any:
    """A tool's JSON. What code printed may only look like it."""
    try:
        return json.loads(message["content"]) if message["content"].startswith("{") else {}
    except ValueError:
        return {}


def tools_text(environment: Environment, trace: Trace) -> str:
    return json.dumps(trace.task.episode(environment, trace.mode).tools, ensure_ascii=False)


def is_grounded(environment: Environment, trace: Trace) -> bool:
    """A model's own trial could only see its past."""
    if trace.source != WITNESS:
        return True
    tools = tools_text(environment, trace)
    return not any(
        unobserved(message["content"] or "", trace.messages, place, tools)
        for place, message in enumerate(trace.messages)
        if message.get("tool_calls")
    )


def chat_line(environment: Environment, trace: Trace, supervision: Supervision) -> dict[str, Any]:
    tools = trace.task.episode(environment, trace.mode).tools
    return {"messages": list(_weighted(trace, int(supervision == "full"))), "tools": tools}


def _weighted(trace: Trace, weight: int) -> Iterator[Message]:
    """Reasoning gets a message of its own, because a weight holds for a whole message."""
    for message in trace.messages:
        if message["role"] != "assistant":
            yield message
        elif not message.get("tool_calls"):
            yield message | {"weight": 1}
        else:
            if message["content"]:
                yield {"role": "assistant", "content": message["content"], "weight": weight}
            yield message | {"content": "", "weight": 1}
