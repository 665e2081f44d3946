"""The one loop of turns and tool calls, for models, baselines and the roles of a build."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ebench.agents.spec import Agent
from ebench.agents.trial import Trial
from ebench.environment.code_mode import EXEC_CODE
from ebench.models.messages import Message, Stop, encodable
from ebench.models.protocol import NoReply, Speaker
from ebench.models.usage import Usage

if TYPE_CHECKING:
    from ebench.environment import Episode, Result

CUT_OFF = json.dumps(
    {"error": "Your reply was cut off at the output limit, so none of its calls ran. Send fewer at once."}
)
GARBLED = "That tool call was not valid, so it did not run."


@dataclass
class Talk:
    """How a conversation went."""

    messages: list[Message]
    stop: Stop = "turn_limit"
    error: str | None = None
    usage: list[Usage] = field(default_factory=list)
    turns: int = 0
    cut_offs: int = 0
    calls: int = 0
    failed_calls: int = 0
    code_calls: int = 0


async def play(agent: Agent, speaker: Speaker, episode: Episode, task_id: str, number: int) -> Trial:
    started = time.monotonic()
    talk = await converse(
        speaker,
        _opening(episode, agent),
        episode.tools,
        episode.call,
        turns=agent.turn_limit,
        user=episode.say,
    )
    return Trial(
        task_id,
        number,
        talk.stop,
        episode.activity(),
        tuple(talk.messages),
        tuple(talk.usage),
        turns=talk.turns,
        cut_offs=talk.cut_offs,
        calls=talk.calls,
        failed_calls=talk.failed_calls,
        code_calls=talk.code_calls if agent.mode == "code" else 0,
        inner_calls=episode.inner_calls,
        error=talk.error,
        **vars(episode.call_analysis()),
        seconds=time.monotonic() - started,
    )


async def converse(
    speaker: Speaker,
    opening: Sequence[Message],
    tools: Sequence[dict[str, Any]],
    run: Callable[[str, Any], Result],
    *,
    turns: int | None,
    done: Callable[[], bool] = lambda: False,
    user: Callable[[str], str | None] = lambda _: None,
) -> Talk:
    """Takes turns until the speaker cannot go on, has used its last turn, or is `done`.

    When it calls no tool, the `user` gets its words, and either replies or lets the conversation end.
    """
    talk = Talk(list(opening))
    messages, ids = talk.messages, set[str]()
    while turns is None or talk.turns < turns:
        try:
            reply = await speaker.reply(messages, tools)
        except NoReply as ending:
            talk.stop, talk.error = ending.stop, encodable(str(ending))
            talk.usage += [ending.usage] if ending.usage else []
            break
        talk.usage.append(reply.usage)
        talk.turns += 1
        talk.cut_offs += reply.stop == "output_limit"
        message = encodable(reply.message)
        messages.append(message)
        if reply.garbled:
            talk.calls, talk.failed_calls = talk.calls + 1, talk.failed_calls + 1
            messages.append({"role": "user", "content": GARBLED})
            continue
        if not message.get("tool_calls"):
            words = str(message.get("content") or "").strip()
            if (answer := user(words) if reply.stop == "finished" else None) is not None:
                message["content"] = words or "(no reply)"  # providers refuse an empty turn in a request
                messages.append({"role": "user", "content": answer})
                continue
            talk.stop = "empty_turn" if not words and reply.stop == "finished" else reply.stop
            break
        message["tool_calls"] = [_repaired(call, ids) for call in message["tool_calls"]]
        if reply.stop == "output_limit":  # a server may close the last call's JSON, so that it looks whole
            for call in message["tool_calls"]:
                talk.calls, talk.failed_calls = talk.calls + 1, talk.failed_calls + 1
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": CUT_OFF})
            continue
        # In order, because the calls of one turn may write, and a stored trial must replay.
        for call in message["tool_calls"]:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            result = (
                await asyncio.to_thread(run, name, arguments) if name == EXEC_CODE else run(name, arguments)
            )
            talk.calls += 1
            talk.failed_calls += not result.ok
            talk.code_calls += name == EXEC_CODE
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": encodable(result.text)})
        if done():
            talk.stop = "finished"
            break
    return talk


def reminding(reminder: str) -> Callable[[str], str | None]:
    """A user who answers the first words with this, and nothing after."""
    left = [reminder]
    return lambda words: left.pop() if left and words else None


def _opening(episode: Episode, agent: Agent) -> list[Message]:
    system, *rest = episode.messages
    if agent.system_prompt:
        system = system | {"content": f"{system['content']}\n\n{agent.system_prompt}"}
    return [system, *rest]


def _repaired(call: Message, ids: set[str]) -> Message:
    """A call with a name, arguments as text, and an id of its own.

    An id that is already unique is never rewritten: Gemini's thought signature travels inside it.
    """
    call_id, serial = call.get("id"), len(ids)
    while not isinstance(call_id, str) or not call_id or call_id in ids:
        serial += 1
        call_id = f"call{serial:05d}"  # nine letters and digits, which is all that Mistral takes
    ids.add(call_id)
    function = call.get("function") or {}
    arguments = function.get("arguments")
    if not isinstance(arguments, str):
        arguments = json.dumps({} if arguments is None else arguments, ensure_ascii=False)
    repaired = {
        "name": str(function.get("name") or ""),
        "arguments": arguments if arguments.strip() else "{}",
    }
    return call | {"id": call_id, "type": "function", "function": function | repaired}
