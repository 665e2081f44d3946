"""Whether a model's server returns tool calls at all. One that does not would score as a bad model."""

import json
from dataclasses import dataclass

from ebench.agents.loop import Talk, converse
from ebench.agents.trial import Trial
from ebench.environment import Result
from ebench.environment.turns import Tools
from ebench.models.protocol import Speaker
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
    """Asks for one easy call, and then sends its result, since a server may refuse its own reply in a history.

    The call is not forced with `tool_choice`, which can bypass the server's parser.
    """
    usage: list[Usage] = []
    for _ in range(TRIES):
        talk, called = await _ask(speaker)
        usage += talk.usage
        if talk.stop == "paused":
            return Probe(tuple(usage), talk.error)
        if talk.error is not None:
            return Probe(tuple(usage), f"The probe failed{' in its second turn' * called}: {talk.error}")
        if called:
            return Probe(tuple(usage))
    fault = f"It returned no usable tool call in {TRIES} probes. {_advice(talk)}, or pass --no-probe."
    return Probe(tuple(usage), fault)


async def _ask(speaker: Speaker) -> tuple[Talk, bool]:
    """The conversation, and whether a whole call came in it."""
    whole: list[bool] = []

    def run(name: str, arguments: str) -> Result:
        whole.append(name == PROBE_TOOL and _has_word(arguments))
        return Result(True, "Confirmed.")

    talk = await converse(speaker, [_REQUEST], [_TOOL], Tools(run), turns=2, done=lambda: not any(whole))
    return talk, any(whole)


def _has_word(arguments: str) -> bool:
    try:
        return bool(json.loads(arguments)["word"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return False


def _advice(talk: Talk) -> str:
    if talk.cut_offs:
        return "Its reply was cut off: raise max_tokens"
    if talk.calls:
        return "Its calls arrive broken: check the server's tool parser and chat template"
    return "Turn on tool calling in its server (vLLM: --enable-auto-tool-choice; llama.cpp: --jinja)"
