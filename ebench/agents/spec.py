"""What an agent is: a model in a mode, with its settings."""

import hashlib
import json
import re
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator

from ebench.domain.modes import AgentMode
from ebench.environment.modes import ModeSpec, mode_named
from ebench.environment.perturbations import Family
from ebench.models.spec import (
    Count,
    Model,
)
from ebench.workflows.mode import offering

if TYPE_CHECKING:
    from ebench.tasks.task import Task

DEFAULT_MAX_TURNS = 100
_TURNS_PER_CALL = 3  # of the reference


def turns_for(task: "Task") -> int:
    """The usual limit on turns grows with a task that has a level, or it would decide the high ones."""
    return max(DEFAULT_MAX_TURNS, _TURNS_PER_CALL * len(task.reference) if task.level else 0)


class Agent(Model):
    """A model in a mode. It holds no secret, so it can be stored."""

    mode: AgentMode = "tools"
    max_turns: Count | None = None
    perturb: Annotated[tuple[Family, ...], AfterValidator(lambda names: tuple(sorted(set(names))))] = ()
    perturb_seed: int = 0
    workflows: str = ""
    """In workflows mode, one domain's file as it was when the run began."""

    @property
    def mode_spec(self) -> ModeSpec:
        return offering(self.workflows) if self.workflows else mode_named(self.mode)

    @property
    def turn_limit(self) -> int | None:
        """A script ends by itself, so only a limit that the user set applies to it."""
        return self.max_turns or (None if self.is_baseline or self.is_function else DEFAULT_MAX_TURNS)

    def for_task(self, task: "Task") -> Self:
        if not task.level or self.turn_limit != DEFAULT_MAX_TURNS:
            return self
        return self.model_copy(update={"max_turns": turns_for(task)})

    @property
    def settings(self) -> dict[str, Any]:
        """All that can change what the agent does.

        Unset values are left out, so that a setting added in a later release keeps stored trials.
        """
        settings: dict[str, Any] = {"model": self.model, "mode": self.mode, "max_turns": self.turn_limit}
        settings["revision"] = self.revision
        settings |= self.mode_spec.identity
        if self.perturb:
            settings |= {"perturb": "+".join(self.perturb), "perturb_seed": self.perturb_seed}
        if not self.is_baseline:
            settings |= self.voice
        return {name: value for name, value in settings.items() if value}

    @property
    def identity(self) -> str:
        """A hash of the settings. Trials are reused only under the same one."""
        return hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def slug(self) -> str:
        """A partition key and a file name. Two runs with different settings never share one."""
        name = re.sub(r"[^a-z0-9]+", "-", self.model.lower())[-60:].strip("-") or "model"
        return "-".join([name, self.mode, *self.perturb, self.identity[:8]])

    @property
    def title(self) -> str:
        return f"{self.model} ({', '.join([self.mode, *self.perturb])})"
