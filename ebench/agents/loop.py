"""The one loop of turns and tool calls, for models, baselines and the roles of a build."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from ebench.agents.spec import Agent
from ebench.agents.trial import Trial
from ebench.environment.turns import Listener, words_of
from ebench.messages import Message, Stop, encodable
from ebench.models.protocol import NoReply, Speaker
from ebench.models.usage import Usage

if TYPE_CHECKING:
    from ebench.environment import Episode

GARBLED = "That tool call was not valid, so it did not run."
NO_WORDS = "(no reply)"  # providers refuse an empty turn in a request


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
    code_calls: int = 0


async def play(agent: Agent, speaker: Speaker, episode: Episode, task_id: str, number: int) -> Trial:
    started = time.monotonic()
    talk = await converse(speaker, _opening(episode, agent), episode.tools, episode, turns=agent.turn_limit)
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
        failed_calls=episode.failed_calls,
        code_calls=talk.code_calls,
        inner_calls=episode.inner_calls,
        error=talk.error,
        **vars(episode.call_analysis()),
        seconds=time.monotonic() - started,
    )


async def converse(
    speaker: Speaker,
    opening: Sequence[Message],
    tools: Sequence[dict[str, Any]],
    listener: Listener,
    *,
    turns: int | None,
    done: Callable[[], bool] = lambda: False,
) -> Talk:
    """Takes turns until the listener has nothing to add, or the speaker cannot go on, has no turn left or is `done`."""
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
        message = {"role": "assistant"} | encodable(reply.message)
        messages.append(message)
        if reply.garbled:
            talk.calls += 1
            listener.failed_calls += 1
            messages.append({"role": "user", "content": GARBLED})
        elif message.get("tool_calls"):
            message["tool_calls"] = [_repaired(call, ids) for call in message["tool_calls"]]
            cut_off = reply.stop == "output_limit"
            names = [call["function"]["name"] for call in message["tool_calls"]]
            step = partial(listener.step, message, cut_off=cut_off)
            programs = sum(name in listener.programs for name in names)
            messages += await asyncio.to_thread(step) if programs else step()
            talk.calls += len(names)
            talk.code_calls += 0 if cut_off else programs
            if not cut_off and done():
                talk.stop = "finished"
                break
        elif answer := listener.step(message, cut_off=reply.stop != "finished"):
            message["content"] = words_of(message) or NO_WORDS
            messages += answer
        else:
            talk.stop = "empty_turn" if reply.stop == "finished" and not words_of(message) else reply.stop
            break
    return talk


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
