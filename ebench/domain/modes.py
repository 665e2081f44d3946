"""The names of the modes, for flags and settings. They are declared in `environment/modes/`."""

from typing import Literal, get_args

Mode = Literal["tools", "code", "search"]
MODES: tuple[Mode, ...] = get_args(Mode)
