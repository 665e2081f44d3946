"""What an agent's partition key stands for."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ebench.agents import Agent
from ebench.errors import InputError, suggest
from ebench.store.damage import damaged
from ebench.store.files import Stored, restore, save
from ebench.store.folder import Folder


class _Registered(Stored):
    agent: dict[str, Any]


def register_agent(folder: Folder, agent: Agent) -> None:
    """Keeps an agent under its slug. What its identity leaves out, such as prices, is brought up to date."""
    folder.create()
    save(_path(folder, agent.slug), _Registered(agent=agent.model_dump(mode="json", exclude_defaults=True)))


def agent_slugs(folder: Folder) -> list[str]:
    return sorted(file.stem for file in folder.root.glob("agents/[!.]*.json"))


def read_agent(folder: Folder, key: str) -> Agent:
    if key not in (known := agent_slugs(folder)):
        raise InputError(f'{folder.root} knows no agent "{key}".\n{suggest(key, known)}')
    try:
        return Agent.model_validate(restore(_path(folder, key), _Registered).agent)
    except ValidationError as error:
        raise damaged(_path(folder, key), error) from None


def _path(folder: Folder, key: str) -> Path:
    return folder.root / "agents" / f"{key}.json"
