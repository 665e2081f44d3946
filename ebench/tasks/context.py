"""How much of a model's context a task takes, if it makes the witness's calls one by one and says nothing."""

import json
from typing import Any

from ebench.tasks.execution import Run
from ebench.tasks.task import Candidate

_CHARACTERS_PER_TOKEN = 3  # JSON with opaque keys is denser than prose
_FRAME = 10  # tokens that mark a call and its result


def tokens_in(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) // _CHARACTERS_PER_TOKEN


def context_tokens(candidate: Candidate, witness: Run) -> int:
    episode = witness.episode
    given = [episode.messages, episode.tools, candidate.instruction, candidate.scenario.replies]
    calls = [(step.tool, step.arguments, step.result) for step in witness.calls]
    return tokens_in([given, calls, witness.refusals]) + _FRAME * len(calls)
