"""Every kind of task, by name."""

from ebench.tasks.kinds.kind import Kind

_EVERY: list[Kind] = []
KINDS = {kind.name: kind for kind in _EVERY}
