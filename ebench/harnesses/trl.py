"""Tasks for TRL's `GRPOTrainer`: its datasets, its `environment_factory` and its reward."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from datasets import Dataset

from ebench.environment import Episode, Mode
from ebench.environment.toolbox import Schema
from ebench.environment.turns import words_of
from ebench.environment.user_tools import ASK_USER
from ebench.errors import InputError, suggest
from ebench.harnesses.replying import Replying
from ebench.messages import Message, encodable
from ebench.store.files import digest
from ebench.tasks import Task
from ebench.training.stream import task_at

_REWARDS = ("progress", "passed")
_Opener = Callable[[Task], Episode]


def grpo_arguments(
    train: Collection[Task],
    test: Collection[Task] = (),
    *,
    reward: str = "progress",
    mode: Mode = "tools",
    perturbation: str | Sequence[str] | None = None,
) -> dict[str, Any]:
    """Keywords for `GRPOTrainer`: `train_dataset`, `eval_dataset`, `environment_factory` and `reward_funcs`."""
    if reward not in _REWARDS:
        raise InputError(f'"{reward}" is not a reward. {suggest(reward, _REWARDS)}')
    if not (isinstance(train, Collection) and isinstance(test, Collection) and train):
        raise InputError(
            "TRL must know every task's tools before it starts, so it needs a list of one task or more.\n"
            "Take some from a stream with `list(itertools.islice(stream, 1000))`."
        )
    opener = partial(Task.open, mode=mode, perturbation=perturbation)
    factories: dict[str, Callable[[], _Rollout]] = {}

    def row(task: Task) -> dict[str, Any]:
        with opener(task) as episode:
            shown = _shown(task, episode)
            if (name := digest(shown.tools)) not in factories:
                factories[name] = _factory(shown.tools, opener)
            return {"prompt": shown.messages, "environment": name, "task": task.address}

    return {
        "train_dataset": Dataset.from_list([*map(row, train)]),
        "eval_dataset": Dataset.from_list([*map(row, test)]) if test else None,
        "environment_factory": factories,
        "reward_funcs": [_reward_function(reward)],
    }


def _shown(task: Task, episode: Episode) -> Episode | Replying:
    """TRL ends a rollout at its first plain message, which will not do where the user may answer it."""
    return Replying(episode) if task.scenario.offers(ASK_USER) else episode


class _Tool(dict[str, Any]):
    """A schema that can be called. Transformers shows a dict as it is, but rewords a function from its hints."""

    def __init__(self, schema: Schema, call: Callable[[str, dict[str, Any]], str]) -> None:
        super().__init__(schema)
        self.__name__, self._call = schema["function"]["name"], call

    def __call__(self, /, **arguments: Any) -> str:
        return self._call(self.__name__, arguments)


class _Rollout:
    """What TRL calls an environment. It takes every public method but `reset` for a tool."""

    def __init__(self, tools: dict[str, Schema], opener: _Opener) -> None:
        self._opener = opener
        for method, schema in tools.items():
            setattr(self, method, _Tool(schema, self._call))

    def reset(self, task: str, **_: Any) -> None:
        found = task_at(task)
        self.episode = self._opener(found)
        self._shown = _shown(found, self.episode)

    def _call(self, tool: str, arguments: dict[str, Any]) -> str:
        text: str = encodable(self._shown.call(tool, encodable(arguments)).text)
        return text


def _factory(tools: list[Schema], opener: _Opener) -> Callable[[], _Rollout]:
    """TRL lists the class's methods by name, and then takes the instance's. Numbers keep the tools in order."""
    numbered = {f"tool_{number:06}": schema for number, schema in enumerate(tools)}
    with_methods = type("Rollout", (_Rollout,), dict.fromkeys(numbered, lambda _: None))
    return partial(with_methods, numbered, opener)


def _reward_function(reward: str) -> Callable[..., list[float]]:
    """An environment's own `get_reward` would not see the closing message."""

    def rewards(
        environments: list[_Rollout],
        completions: list[list[Message]],
        log_metric: Callable[[str, float], None],
        **_: Any,
    ) -> list[float]:
        verdicts = []
        for rollout, completion in zip(environments, completions, strict=True):
            last = completion[-1]
            with rollout.episode as episode:
                if last.get("role") == "assistant" and not last.get("tool_calls"):
                    episode.say(encodable(words_of(last)))
            verdicts.append(episode.grade())
        log_metric("pass_rate", sum(verdict.passed for verdict in verdicts) / len(verdicts))
        return [float(getattr(verdict, reward)) for verdict in verdicts]

    rewards.__name__ = reward  # TRL's logs use it
    return rewards
