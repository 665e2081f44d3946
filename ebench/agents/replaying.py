"""Running a stored transcript's calls again. No model is asked."""

from collections.abc import Sequence
from itertools import pairwise

from ebench.agents.loop import CUT_OFF, GARBLED
from ebench.environment import Episode
from ebench.models.messages import Message, encodable


def replay(episode: Episode, messages: Sequence[Message], stop_reason: str) -> bool:
    """Does to the episode what the agent did. Returns whether it is told the same as the agent was."""
    shown = [message["content"] for message in messages if message["role"] in ("user", "tool")]
    results = {
        message["tool_call_id"]: message["content"] for message in messages if message["role"] == "tool"
    }
    told = [episode.messages[-1]["content"]]
    for message, following in pairwise([*messages, {}]):
        if message["role"] != "assistant":
            continue
        if (following.get("role"), following.get("content")) == ("user", GARBLED):
            told.append(GARBLED)
        elif calls := message.get("tool_calls"):
            for call in calls:
                name, arguments = call["function"]["name"], call["function"]["arguments"]
                cut_off = results.get(call["id"]) == CUT_OFF
                told.append(CUT_OFF if cut_off else episode.call(name, arguments).text)
        elif following or stop_reason in ("finished", "empty_turn"):
            reply = episode.say(str(message.get("content") or ""))
            told += [] if reply is None else [reply]
    return bool(encodable(told) == encodable(shown))
