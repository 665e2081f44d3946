"""How much of a model's context a task takes, if it makes the witness's calls one by one and says nothing."""

import json
from typing import Any

from ebench.environment import Environment, Episode
from ebench.environment.environment import once_per_environment
from ebench.tasks.execution import Run
from ebench.tasks.task import Candidate

_CHARACTERS_PER_TOKEN = 3  # JSON with opaque keys is denser than prose
_FRAME = 10  # tokens that mark a call and its result


def tokens_in(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) // _CHARACTERS_PER_TOKEN


def context_tokens(candidate: Candidate, witness: Run) -> int:
    scenario = candidate.scenario
    given = [witness.episode.messages, scenario.tools, candidate.instruction, scenario.replies]
    calls = [(step.tool, step.arguments, step.result) for step in witness.calls]
    return (
        _tool_tokens(witness.environment) + tokens_in([given, calls, witness.refusals]) + _FRAME * len(calls)
    )


@once_per_environment
def _tool_tokens(environment: Environment) -> int:
    return tokens_in(Episode(environment, None).tools)
