"""Whether a model's server returns tool calls at all. One that does not would score as a bad model."""

import json
from dataclasses import dataclass

from ebench.agents.trial import Trial
from ebench.models.messages import Message
from ebench.models.protocol import NoReply, Reply, Speaker
from ebench.models.usage import Usage

PROBE_TOOL = "confirm_connection"
TRIES = 3

_TOOL = {
    "type": "function",
    "function": {
        "name": PROBE_TOOL,
        "description": "Confirms that the connection works.",
        "parameters": {
            "type": "object",
            "properties": {"word": {"type": "string", "description": "The word that the user gave."}},
            "required": ["word"],
        },
    },
}
_REQUEST = {"role": "user", "content": f'Call the tool {PROBE_TOOL} now, with the word "ready".'}


@dataclass(frozen=True)
class Probe:
    usage: tuple[Usage, ...]
    fault: str | None = None
    """Why the model cannot be used, in one line."""

    def attempt(self, task_id: str, number: int) -> Trial:
        """A record that is never graded. It is kept with a trial's attempts, so that its cost is counted."""
        return Trial(task_id, number, "probe", usage=self.usage, turns=len(self.usage), error=self.fault)


async def probe(speaker: Speaker) -> Probe:
    """Asks for one easy call. It is not forced with `tool_choice`, which can bypass the server's parser."""
    usage: list[Usage] = []
    for _ in range(TRIES):
        try:
            reply = await speaker.reply([_REQUEST], [_TOOL])
        except NoReply as ending:
            usage += [ending.usage] if ending.usage else []
            return Probe(tuple(usage), str(ending) if ending.fatal else f"The probe failed: {ending}")
        usage.append(reply.usage)
        if any(map(_is_whole, reply.message.get("tool_calls", ()))):
            return Probe(tuple(usage))
    fault = f"It returned no usable tool call in {TRIES} probes. {_advice(reply)}, or pass --no-probe."
    return Probe(tuple(usage), fault)


def _is_whole(call: Message) -> bool:
    function = call.get("function") or {}
    try:
        return function.get("name") == PROBE_TOOL and bool(json.loads(function["arguments"])["word"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return False


def _advice(reply: Reply) -> str:
    if reply.stop == "output_limit":
        return "Its reply was cut off: raise max_tokens"
    if reply.garbled or reply.message.get("tool_calls"):
        return "Its calls arrive broken: check the server's tool parser and chat template"
    return "Turn on tool calling in its server (vLLM: --enable-auto-tool-choice; llama.cpp: --jinja)"
