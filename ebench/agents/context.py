"""Whether a model's context can hold the tasks."""

from __future__ import annotations

import json
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from ebench.agents.routes import scripted_turns
from ebench.agents.spec import Agent
from ebench.environment.perturbations import Perturbation
from ebench.models.keys import key_of
from ebench.models.library import table_entry
from ebench.models.protocol import NoReply
from ebench.models.spec import Model

if TYPE_CHECKING:
    from ebench.environment import Environment
    from ebench.tasks.task import Task

_CHARACTERS_PER_TOKEN = 3.5
# The gates keep a task's results to about 60 thousand tokens, so there is no need to measure.
_AMPLE = 128_000


def context_warning(agent: Agent, environment: Environment, tasks: Iterable[Task]) -> str | None:
    """One line, if the context is known to be smaller than some task's reference solution."""
    if agent.is_baseline or agent.is_function or not (distinct := {task.id: task for task in tasks}):
        return None
    if warning := cutting_warning(agent):
        return warning
    size = context_size(agent)
    if size is None or size >= _AMPLE:
        return None
    needs = [context_need(agent, environment, task) for task in distinct.values()]
    if not (over := sum(need > size for need in needs)):
        return None
    return (
        f"{agent.model}: its context of {size:,} tokens is too small for {over} of {len(needs)} tasks, which "
        f"need up to about {max(needs):,}. A trial that overflows is graded on the state reached."
    )


def cutting_warning(model: Model) -> str | None:
    if not model.model.startswith("ollama") or "num_ctx" in model.parameters:
        return None
    return (
        f"{model.model}: Ollama silently cuts a transcript that outgrows its context, which may be "
        "only 4,096 tokens. Set parameters: {num_ctx: 65536}."
    )


def context_size(model: Model) -> int | None:
    """Input tokens, by the model's parameters, else by its own server, else by LiteLLM's table."""
    listed = table_entry(model)
    size = model.parameters.get("num_ctx") or _served(model) or listed.get("max_input_tokens")
    return size if isinstance(size, int) else None


def _served(model: Model) -> object:
    """vLLM, SGLang and llama.cpp list the length that they were started with."""
    import httpx

    provider, _, name = model.model.partition("/")
    if not model.api_base or provider not in ("openai", "hosted_vllm"):
        return None
    try:
        headers = {"Authorization": f"Bearer {key}"} if (key := key_of(model)) else {}
        listing = httpx.get(f"{model.api_base}/models", headers=headers, timeout=5).json()
        entries = [entry for entry in listing["data"] if entry["id"] == name]
        # llama.cpp answers to any name with its one model.
        [entry] = entries[:1] or [each for each in listing["data"] if each["owned_by"] == "llamacpp"]
        return entry["max_model_len"] if "max_model_len" in entry else entry["meta"]["n_ctx"]
    except (httpx.HTTPError, httpx.InvalidURL, NoReply, ValueError, TypeError, KeyError):
        return None


def context_need(agent: Agent, environment: Environment, task: Task) -> int:
    with task.episode(environment, agent.mode_spec) as episode:
        size = len(json.dumps([episode.messages, episode.tools, agent.system_prompt], ensure_ascii=False))
        if not agent.mode_spec.runs_code:  # code can keep results out of the transcript
            for tool, arguments in chain(*scripted_turns(Perturbation(environment), task, agent.mode_spec)):
                size += len(f"{tool}{arguments}{episode.call(tool, arguments).text}")
    return round(size / _CHARACTERS_PER_TOKEN)
