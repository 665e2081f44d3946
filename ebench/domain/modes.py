"""The names of the modes, for flags and settings. They are declared in `environment/modes/`."""

from typing import Literal, get_args

Mode = Literal["tools", "code", "search"]
MODES: tuple[Mode, ...] = get_args(Mode)
AgentMode = Literal[Mode, "workflows"]
"""The last needs a file of the output folder, so only a run has it."""
AGENT_MODES: tuple[AgentMode, ...] = get_args(AgentMode)
