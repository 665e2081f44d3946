"""A task set for verifiers, with the harness that plays it: `vf-eval ebench-verifiers`."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import verifiers.v1 as vf
from openai import APIStatusError, AsyncOpenAI
from pydantic import PositiveInt, model_validator

from ebench.agents.loop import converse
from ebench.agents.spec import turns_for
from ebench.environment import Mode
from ebench.harnesses.choosing import released, stored, streamed
from ebench.messages import Message
from ebench.models.faults import Answer, meaning_of
from ebench.models.outgoing import acceptable
from ebench.models.protocol import Reply
from ebench.tasks.split import Split
from ebench.training.stream import task_at

_VERDICT = "verdict"


class EbenchConfig(vf.TasksetConfig):
    domain: str = "music"
    """A bundled domain, or a file or folder. With `out`, the name of a built one."""
    kind: str = "change"
    level: int | None = None
    seed: int = 0
    split: Split = "train"
    count: PositiveInt | None = None
    """Without it, the tasks never end."""
    out: str | None = None
    """An output folder, whose build is played in place of fresh tasks."""
    build: str | None = None
    """With `out`: a pinned build, in place of the current one."""
    mode: Mode = "tools"
    allow_real_data: bool = False

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        fields = type(self).model_fields
        unused = ("kind", "level", "seed", "split", "count") if self.out else ("build",)
        if given := [name for name in unused if getattr(self, name) != fields[name].default]:
            raise ValueError(f"{', '.join(given)} cannot be set {'with' if self.out else 'without'} out.")
        return self


class EbenchData(vf.TaskData):
    """It holds no answer, since verifiers writes it into every trace."""

    address: str
    mode: Mode
    kind: str
    level: int | None = None
    pair: str | None = None


class EbenchTask(vf.Task[EbenchData]):
    @vf.reward
    async def progress(self, trace: vf.Trace) -> float:
        return _graded(trace, "progress")

    @vf.metric
    async def passed(self, trace: vf.Trace) -> float:
        return _graded(trace, "passed")


def _graded(trace: vf.Trace, name: str) -> float:
    if _VERDICT not in trace.info:
        raise RuntimeError("No episode was played. These tasks need their own harness, ebench-verifiers.")
    return float(trace.info[_VERDICT][name])


class EbenchTaskset(vf.Taskset[EbenchTask, EbenchConfig]):
    def __init__(self, config: EbenchConfig) -> None:
        super().__init__(config)
        self.INFINITE = not (config.out or config.count)

    def load(self) -> Iterator[EbenchTask]:
        config = self.config
        tasks = (
            stored(config.out, config.domain, config.build)
            if config.out
            else streamed(config.domain, config.kind, config.level, config.seed, config.split, config.count)
        )
        for task in released(tasks, allow_real_data=config.allow_real_data):
            with task.open(config.mode) as episode:
                system, request = (message["content"] for message in episode.messages)
            about = {key: getattr(task, key) for key in ("id", "address", "kind", "level", "pair")}
            data = EbenchData(system_prompt=system, prompt=request, mode=config.mode, **about)
            yield EbenchTask(data, config.task)


class EbenchHarness(vf.Harness[vf.HarnessConfig]):
    """The loop of `ebench run`, in this process. A model's code runs in our sandbox, and not in the runtime."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: EbenchData,
    ) -> vf.ProgramResult:
        task = await asyncio.to_thread(task_at, data.address)
        opening = [
            {"role": "system", "content": data.system_prompt},
            {"role": "user", "content": data.prompt},
        ]
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
            with task.open(data.mode) as episode:
                try:
                    speaker = _Intercepted(client, ctx.model)
                    await converse(speaker, opening, episode.tools, episode, turns=turns_for(task))
                finally:  # a rollout that one of verifiers' limits ends is still scored
                    trace.info[_VERDICT] = episode.grade().in_brief()
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


@dataclass(frozen=True)
class _Intercepted:
    """The model behind verifiers' endpoint. A provider's fault is raised, and leaves the rollout unscored."""

    client: AsyncOpenAI
    model: str

    async def reply(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> Reply:
        request: dict[str, Any] = {
            "model": self.model,
            "messages": [*map(acceptable, messages)],
            "tools": tools,
        }
        cause = None
        try:
            [choice] = (await self.client.chat.completions.create(**request)).choices
        except APIStatusError as error:
            message, cause = {}, error
            answer = Answer(status=error.status_code, error=str(error).lower())
        else:
            message = choice.message.to_dict(exclude_none=True)
            answer = Answer(frozenset([str(choice.finish_reason).lower()]))
        match meaning := meaning_of(answer):
            case "finished" | "output_limit":
                return Reply(message, stop=meaning)
            case "context_overflow" | "refused":
                return Reply({"content": ""}, stop=meaning)
            case "garbled":
                return Reply({"content": "(a malformed tool call)"}, garbled=True)
        raise cause or RuntimeError(f"The provider broke off its reply: {choice.finish_reason}")


class EbenchEnvConfig(vf.SingleAgentEnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    """verifiers would rent a sandbox for each rollout, in which nothing would run."""


class EbenchEnv(vf.Env[EbenchEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)
