"""Tasks: their one form, the composer that writes them, and the gates that prove them."""

from ebench.tasks.candidates import compose
from ebench.tasks.composer import candidates_for
from ebench.tasks.gates.stream import validate
from ebench.tasks.task import CAPABILITIES, GATES, Call, Candidate, Judgement, Slip, Switch, Task

__all__ = [
    "CAPABILITIES",
    "GATES",
    "Call",
    "Candidate",
    "Judgement",
    "Slip",
    "Switch",
    "Task",
    "candidates_for",
    "compose",
    "validate",
]
