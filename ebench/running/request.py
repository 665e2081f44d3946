"""One agent's trials on one build, as a command or a launch asks for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ebench.agents import Agent
from ebench.building.choosing import chosen_build
from ebench.config import Config
from ebench.environment.modes.workflows import refuse
from ebench.errors import InputError
from ebench.models.budget import required_prices
from ebench.running.workflows import require_usable, with_workflows
from ebench.store.agents import read_agent
from ebench.store.builds import Build
from ebench.store.folder import Folder
from ebench.store.plans import Plan
from ebench.store.series import DEFAULT_LABEL, Series
from ebench.tasks.kinds.registry import habit_kinds


@dataclass(frozen=True)
class RolloutRequest:
    folder: Folder
    build: Build
    agent: Agent
    config: Config
    """With the run's own settings applied."""
    label: str | None = None

    @classmethod
    def load(cls, folder: Folder, domain: str, agent: str, config: Config, label: str | None) -> Self:
        """From the slugs of a domain and an agent."""
        build = chosen_build(folder, domain, config.build)
        playable = playable_agent(folder, agent)
        if playable.mode == "workflows":  # a launch may pair any agent with any domain
            if not playable.workflows:
                with_workflows(folder, build, [playable])  # says what is wrong with the file, if anything is
                refuse()
            require_usable(build, playable.workflows, f"The workflows of {agent}")
        return cls(folder, build, playable, config, label)

    @property
    def series(self) -> Series:
        return Series.of(self.folder, self.build.fingerprint, self.agent, self.label or DEFAULT_LABEL)

    @property
    def plan(self) -> Plan:
        """Outside its own kind a habit plays as the reference does, which would show nothing."""
        kind = habit_kinds().get(self.agent.habit or "")
        return Plan(
            trials=self.config.trials,
            limit=self.config.limit,
            kind=kind if kind in self.build.kinds else None,
        )

    @property
    def private(self) -> bool:
        """Whether the build holds real rows that may not leave this machine."""
        return self.build.real_data and not self.config.allow_real_data

    @property
    def title(self) -> str:
        return f"{self.build.name}: {self.agent.title}"


def playable_agent(folder: Folder, slug: str) -> Agent:
    if (stored := read_agent(folder, slug)).slug != slug:
        raise InputError(
            f'"{slug}" ran in the {stored.mode} mode of an earlier release. Its trials are kept, but it can '
            f"play no more.\nRun `ebench run --model {stored.model} --mode {stored.mode}` to start a new series."
        )
    return stored


def requests_for(
    folder: Folder, builds: Sequence[Build], config: Config, label: str | None
) -> list[RolloutRequest]:
    """Each of the config's agents on each build."""
    return [
        RolloutRequest(folder, build, agent, config, label)
        for build in builds
        for agent in with_workflows(folder, build, config.agents(build.kinds))
    ]


def check_agents(config: Config) -> None:
    """Refuses an agent that could not run, before anything is built or paid for."""
    for agent in config.agents():
        if agent.is_function:
            from ebench.agents.functions import load_function

            load_function(agent)
        if config.budget is not None:
            required_prices(agent)
