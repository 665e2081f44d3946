"""The rewriter: a model that says an instruction in another voice or language."""

import re
from random import Random
from typing import Any

from ebench.agents.loop import converse
from ebench.authoring import roles
from ebench.authoring.role_models import RoleModels
from ebench.environment import Refusal, Result
from ebench.environment.arguments import as_mapping
from ebench.environment.toolbox import function_schema
from ebench.environment.turns import Tools
from ebench.messages import encodable
from ebench.tasks.stated import states
from ebench.tasks.task import Task

_SUBMIT = "submit_wording"
_SCHEMA = function_schema(_SUBMIT, "Hands in the new message.", instruction={"type": "string"})
_TURNS = 3
_NUMBER = r"\d+(?:[-:.,]\d+)*"
_VERBATIM = re.compile(rf'"([^"\n]+)"|(?<![\w.])({_NUMBER})')


def kept_values(task: Task) -> list[str]:
    """What must survive: the stated values, and whatever else is quoted or written in digits."""
    found = [quoted or number for quoted, number in _VERBATIM.findall(task.instruction)]
    texts = [value for value in task.stated.values() if isinstance(value, str)]
    return list(dict.fromkeys([*found, *texts]))


async def reworded(
    role_models: RoleModels, role: roles.Rewriter, task: Task, product: str
) -> tuple[str | None, str]:
    """The new instruction, or None with the reason."""
    kept = kept_values(task)
    accepted: list[str] = []
    faults = ["the rewriter submitted nothing"]

    def call(tool: str, arguments: Any) -> Result:
        try:
            text = as_mapping(arguments).get("instruction") if tool == _SUBMIT else None
        except Refusal:
            text = None
        if not isinstance(text, str) or not text.strip():
            return Result(False, error=f"Call {_SUBMIT}, with the message as `instruction`.")
        if lost := [value for value in (*kept, *task.stated.values()) if not states(text, value)]:
            faults.append(f"the new wording loses {lost[0]!r}")
            return Result(False, error=f"These must stay exactly as they are: {lost}")
        accepted.append(encodable(text.strip()))
        return Result(True, "Accepted.")

    messages = role_models.opening(
        "rewriter",
        role,
        task.instruction,
        product=product,
        language=role.language or "the language of the message",
        persona=Random(task.id).choice(role.personas or ("an ordinary user of this product",)),
        values="\n".join(f"- {value}" for value in kept) or "(none)",
    )
    speaker, reminder = role_models.speaker("rewriter", role, 0), f"Hand it in with {_SUBMIT}."
    await converse(
        speaker, messages, [_SCHEMA], Tools(call, reminder), turns=_TURNS, done=lambda: bool(accepted)
    )
    return (accepted[0], "") if accepted else (None, faults[-1])
