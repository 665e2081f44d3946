"""The shared policy, for a harness in which plain replies go through a tool."""

import json

from ebench.harnesses.replying import OVER

REPLY = "reply_to_user"


def turns(run, task):
    """Each of the policy's turns as a list of calls, each with what `ebench run` answered."""
    with task.open(run.mode) as episode:
        messages = episode.messages
        while not episode.done:
            message = run.policy.reply(messages)
            answers = episode.step(message)
            messages += [message, *answers]
            functions = [call["function"] for call in message.get("tool_calls") or ()]
            calls = [(each["name"], json.loads(each["arguments"])) for each in functions]
            texts = [answer["content"] for answer in answers] or [OVER]
            yield list(zip(calls or [(REPLY, {"message": message["content"]})], texts, strict=True))
