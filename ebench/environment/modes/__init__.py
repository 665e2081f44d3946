"""How an agent reaches the tools. A mode is a module here, named below and in `domain/modes.py`."""

from ebench.environment.modes import code, search, workflows
from ebench.environment.modes.spec import Equipment, ModeSpec, Route, Seat, Turn
from ebench.errors import InputError, suggest

__all__ = ["Equipment", "ModeSpec", "Route", "Seat", "Turn", "mode_named"]

_MODES = {
    "tools": ModeSpec(),
    "code": code.MODE,
    "search": search.MODE,
    "workflows": workflows.MODE,
}


def mode_named(name: str | ModeSpec) -> ModeSpec:
    if isinstance(name, ModeSpec):
        return name
    if not isinstance(name, str) or name not in _MODES:
        raise InputError(f'"{name}" is not a mode. {suggest(name, _MODES)}')
    return _MODES[name]
