"""A whole turn of a conversation: an assistant's message in, and the messages that answer it out."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from ebench.environment.code_mode import EXEC_CODE
from ebench.errors import InputError
from ebench.messages import Message, encodable

CUT_OFF = json.dumps(
    {"error": "Your reply was cut off at the output limit, so none of its calls ran. Send fewer at once."}
)


@dataclass(frozen=True)
class Result:
    ok: bool
    value: Any = None
    error: str | None = None
    body: Any = None
    """The error in the domain's own shape, if it has one."""

    @property
    def text(self) -> str:
        """What a model is shown."""
        if self.ok and isinstance(self.value, str):
            return self.value
        shown = self.value if self.ok else self.body or {"error": self.error}
        return json.dumps(shown, ensure_ascii=False, separators=(",", ":"))


class Listener(ABC):
    """Whatever an assistant talks to: an episode, or the desk of a model that helps to build."""

    done = False
    """Whether the conversation is over."""
    programs: Container[str] = (EXEC_CODE,)
    """The tools whose calls run in the sandbox."""
    failed_calls = 0
    """Of those that came in a `step`, or were too garbled for one."""

    @abstractmethod
    def call(self, tool: str, arguments: Any = None) -> Result: ...

    @abstractmethod
    def say(self, message: str) -> str | None: ...

    def step(self, message: Mapping[str, Any] | BaseModel, *, cut_off: bool = False) -> list[Message]:
        """Takes an assistant's message in OpenAI's format, and returns its calls' results or the user's reply.

        Words that get no reply end the conversation. A message that was `cut_off` at the output limit has no
        effect, since a server may close its last call's JSON so that it looks whole.
        """
        turn = _assistants(message)
        if self.done:
            raise InputError("This episode is over, so it takes no more turns. Look at `episode.done`.")
        if calls := turn.get("tool_calls"):
            # In order, because the calls of one turn may write, and a stored trial must replay.
            return [self._answer(call, cut_off) for call in calls]
        reply = None if cut_off else self.say(words_of(turn))
        self.done = reply is None
        return [] if reply is None else [{"role": "user", "content": reply}]

    def _answer(self, call: Message, cut_off: bool) -> Message:
        function = call["function"]
        result = None if cut_off else self.call(str(function.get("name") or ""), function.get("arguments"))
        self.failed_calls += not (result and result.ok)
        content = encodable(result.text) if result else CUT_OFF
        return {"role": "tool", "tool_call_id": call.get("id"), "content": content}


class Tools(Listener):
    """Calls that are no episode's. The first words that come in place of a call get the `reminder`."""

    def __init__(self, run: Callable[[str, Any], Result], reminder: str | None = None) -> None:
        self._run, self._reminder = run, reminder

    def call(self, tool: str, arguments: Any = None) -> Result:
        return self._run(tool, arguments)

    def say(self, message: str) -> str | None:
        reply, self._reminder = self._reminder if message else None, None
        return reply


def words_of(message: Message) -> str:
    """Its text, which may come in parts."""
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text") or "") for part in content if part.get("type") == "text")
    return str(content).strip()


def _assistants(message: object) -> Message:
    fields = message.model_dump() if isinstance(message, BaseModel) else message
    if not isinstance(fields, Mapping) or fields.get("role") != "assistant":
        raise InputError(
            'step takes one message in OpenAI\'s format, with "role": "assistant", '
            f"such as `response.choices[0].message`. It got {message!r:.80}."
        )
    for key in ("tool_calls", "content"):
        parts = fields.get(key) or []
        is_text = key == "content" and isinstance(parts, str)
        if not (is_text or (isinstance(parts, list) and all(isinstance(part, dict) for part in parts))):
            raise InputError(f"The message's {key} must be a list of objects, and not {parts!r:.80}.")
    if fields.get("function_call"):
        raise InputError("The message has the old function_call. Ask the model with `tools`, for tool_calls.")
    turn: Message = encodable(dict(fields))
    for call in turn.get("tool_calls") or ():
        if not isinstance(call.get("function"), dict):
            raise InputError(f'A tool call needs "function", with its name and arguments: {call!r:.80}.')
    return turn
