"""What one command or launch asks for, over benchmark.yaml. None leaves a setting as that file has it.

Each setting is defined here and nowhere else: its description is the flag's help and the launchpad's.
"""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from ebench.domain.modes import AGENT_MODES, MODES
from ebench.domain.names import and_list

_MODES, _AGENT_MODES = (f"Any of {and_list(each)}." for each in (MODES, AGENT_MODES))
Part = TypeVar("Part", bound="Settings")
_Pinned = Annotated[
    str | None, Field(description="A build's name or id, or an archive. It is never rebuilt.")
]
_Seed = Annotated[int | None, Field(description="One seed gives the same rows and tasks.")]
_Scale = Annotated[float | None, Field(description="Multiplies row counts.")]
_Label = Annotated[str | None, Field(description="Trials are reused only under one label.")]
_DryRun = Annotated[bool | None, Field(description="Estimate trials, tokens and cost, and call no model.")]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def part(self, kind: type[Part]) -> Part:
        """Those of these settings that `kind` has."""
        return kind(**self.model_dump(include=set(kind.model_fields)))


class CallSettings(Settings):
    """How models may be called, in a build and in trials alike."""

    budget: Annotated[
        float | None,
        Field(
            description="US dollars: start no more work once so much is spent. A paid launch from the UI needs one."
        ),
    ] = None
    budget_key: Annotated[
        str | None,
        Field(description="Runs with one key share one budget. Default: the backfill's id, else the run's."),
    ] = None
    concurrency: Annotated[int | None, Field(description="Trials or requests in flight at once.")] = None
    probe: Annotated[bool | None, Field(description="Check first that each model returns tool calls.")] = None
    allow_real_data: Annotated[
        bool | None, Field(description="Let a domain's real rows go to a remote model.")
    ] = None


class _Served(Settings):
    api_base: Annotated[
        str | None, Field(description="Where the evaluated models, and an author named here, are served.")
    ] = None


class BuildSettings(_Served):
    """What is built from a domain."""

    tasks: Annotated[
        int | None, Field(description="Validated tasks per domain, shared evenly among kinds and levels.")
    ] = None
    kinds: Annotated[
        list[str] | None,
        Field(
            description="Any of change, question, cases, ask, live and plan, or all that a domain supports."
        ),
    ] = None
    levels: Annotated[
        str | None, Field(description="The size of the tasks: a level from 1 to 10, or a range such as 1-5.")
    ] = None
    questions: Annotated[
        int | None, Field(description="Also so many read-only questions per domain, built and scored apart.")
    ] = None
    seed: _Seed = None
    scale: _Scale = None
    author: Annotated[
        str | None, Field(description="A model that writes the tasks, in place of the composer.")
    ] = None
    roles_api_base: Annotated[
        str | None, Field(description="Where every model that takes part in the build is served.")
    ] = None


class AuthoringSettings(CallSettings, BuildSettings):
    """All that a build takes."""

    offline: Annotated[bool, Field(description="Use stored replies, and call no model.")] = False


class AgentSettings(_Served):
    """Which agents are evaluated."""

    models: Annotated[
        list[str] | None,
        Field(description="LiteLLM names, or python/MODULE:FUNCTION. Default: the scripted baselines."),
    ] = None
    modes: Annotated[list[str] | None, Field(description=_AGENT_MODES)] = None
    perturb: Annotated[
        list[str] | None,
        Field(description="Any of interface, intent, output and runtime, to be met together."),
    ] = None
    max_turns: Annotated[int | None, Field(description="Model turns in one trial.")] = None


class RolloutSettings(CallSettings):
    """Which trials of one agent are played."""

    label: _Label = None
    build: _Pinned = None
    trials: Annotated[int | None, Field(description="Trials of each task.")] = None
    limit: Annotated[int | None, Field(description="Run only so many of each domain's tasks.")] = None
    dry_run: _DryRun = None


class EvaluationSettings(RolloutSettings, AgentSettings):
    """All that follows a build."""


class RunConfig(EvaluationSettings, AuthoringSettings):
    """A whole run. In the UI, the domains are partitions."""

    domains: Annotated[list[str] | None, Field(description="Bundled names, or paths.")] = None


class CalibrationSettings(CallSettings):
    """Which of one agent's levels are searched for, and which set is built from them."""

    kinds: Annotated[
        list[str] | None,
        Field(
            description="Any of change, question, cases, ask, live and plan. Default: all that a domain supports."
        ),
    ] = None
    levels: Annotated[str | None, Field(description="The levels to search. Default: 1-10.")] = None
    target: Annotated[
        float | None,
        Field(description="Also build and pin a set that the agent passes at this rate, such as 0.5."),
    ] = None
    tasks: Annotated[
        int | None, Field(description="The size of that set, shared evenly among the kinds.")
    ] = None
    seed: _Seed = None
    scale: _Scale = None
    label: _Label = None
    dry_run: _DryRun = None


class WorkflowSettings(Settings):
    """Which trials workflows are mined from."""

    model: Annotated[str | None, Field(description="Only this model's trials. Default: every agent's.")] = (
        None
    )
    build: _Pinned = None


class TraceSettings(Settings):
    """Which training traces are made from a build."""

    count: Annotated[int, Field(ge=1, description="Traces per domain.")] = 100
    modes: Annotated[list[str], Field(min_length=1, description=f"{_MODES} Default: tools.")] = ["tools"]
    kinds: Annotated[
        list[str] | None,
        Field(description="The kinds of task, or `all` that the build supports. Default: its own."),
    ] = None
    levels: Annotated[str | None, Field(description="A level or a range. Default: the build's own.")] = None
    questions: Annotated[
        float | None,
        Field(
            ge=0,
            le=1,
            description="The share of read-only questions. Default: 0.25, or even with other kinds.",
        ),
    ] = None
    seed: Annotated[int, Field(description="Another seed gives other traces.")] = 0
    build: _Pinned = None
    model: Annotated[
        str | None, Field(description="Take this model's passed trials, in place of fresh traces.")
    ] = None
    teacher: Annotated[
        str | None,
        Field(
            description="A model that writes the reasoning. Default: roles.teacher, else the parts' own phrases."
        ),
    ] = None
    api_base: Annotated[str | None, Field(description="Where the teacher is served.")] = None
