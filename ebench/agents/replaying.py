"""Running a stored transcript's calls again. No model is asked."""

from collections.abc import Sequence
from itertools import pairwise

from ebench.agents.loop import GARBLED
from ebench.environment import Episode
from ebench.environment.turns import CUT_OFF
from ebench.messages import Message, encodable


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
        elif episode.done:
            return False
        elif (calls := message.get("tool_calls")) or following or stop_reason in ("finished", "empty_turn"):
            cut_off = any(results.get(call["id"]) == CUT_OFF for call in calls or ())
            told += [answer["content"] for answer in episode.step(message, cut_off=cut_off)]
    return bool(encodable(told) == encodable(shown))
