"""The four families, put together for one domain."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from random import Random
from typing import Literal, get_args

from ebench.domain.inbox import HANDBOOK
from ebench.environment import Environment, Journal, Scenario
from ebench.environment.environment import once_per_environment
from ebench.environment.perturbations.intent import noisy
from ebench.environment.perturbations.interface import Disguise, Disguised
from ebench.environment.perturbations.output import Reshaped, page_sizes
from ebench.environment.perturbations.runtime import Unreliable
from ebench.environment.toolbox import Toolbox
from ebench.errors import InputError, suggest

Family = Literal["interface", "intent", "output", "runtime"]


@dataclass(frozen=True)
class Perturbation:
    """With no family, episodes are as they always are. All the trials of a task meet the same faults."""

    environment: Environment
    families: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        if (reshaping := {"interface", "output"} & {*self.families}) and self.environment.faces:
            raise InputError(
                f"{self.environment.domain.name}: its tools have faces, which are shown word for word, so "
                f"{' and '.join(sorted(reshaping))} cannot be perturbed.\nPerturb intent or runtime."
            )

    @cached_property
    def disguise(self) -> Disguise | None:
        return Disguise(self.environment, self.seed) if "interface" in self.families else None

    @cached_property
    def page_sizes(self) -> dict[str, int]:
        return page_sizes(self.environment.domain, self.seed) if "output" in self.families else {}

    def worded(self, task_id: str, instruction: str, values: Iterable[str]) -> str:
        if "intent" not in self.families:
            return instruction
        return noisy(instruction, values, Random(f"{self.seed}:{task_id}"))

    def guiding(self, scenario: Scenario) -> Scenario:
        """A handbook must name the tools as the agent knows them, in the prompt and on its pages."""
        if not self.disguise:
            return scenario
        retold = partial(self.disguise.text, tool="")
        setup = (
            replace(change, after=change.row | {"text": retold(str(change.row["text"]))})
            if change.table == HANDBOOK
            else change
            for change in scenario.setup
        )
        return replace(scenario, guidance=retold(scenario.guidance), setup=tuple(setup))

    def outfit(self, task_id: str, tools: Toolbox, journal: Journal) -> Toolbox:
        domain, seed = self.environment.domain, f"{self.seed}:{task_id}"
        if "output" in self.families:
            tools = Reshaped(tools, journal, domain, self.page_sizes, seed)
        if "runtime" in self.families:
            tools = Unreliable(tools, journal, self.environment, seed)
        return Disguised(tools, journal, self.disguise) if self.disguise else tools


@once_per_environment  # a disguise costs more than an episode
def perturbation_of(environment: Environment, families: tuple[str, ...], seed: int) -> Perturbation:
    for family in families:
        if family not in get_args(Family):
            raise InputError(f'"{family}" is not a perturbation. {suggest(family, get_args(Family))}')
    return Perturbation(environment, families, seed)
