"""Validators: models that get only the instruction, and must arrive at the task's diff."""

import asyncio

from ebench.agents.loop import converse
from ebench.authoring.prompting import schema_text
from ebench.authoring.role_models import RoleModels
from ebench.authoring.scratch_episode import ScratchEpisode
from ebench.environment import Environment
from ebench.environment.turns import Tools
from ebench.tasks.task import Task


class Panel:
    def __init__(self, environment: Environment, role_models: RoleModels) -> None:
        self._environment, self._role_models = environment, role_models
        self._schema = schema_text(environment.domain)

    async def objection(self, task: Task) -> str | None:
        """None if a quorum reproduces the diff. A member is asked only while it could change the outcome."""
        members, quorum = len(self._role_models.roles.panel), self._role_models.roles.quorum
        dissent: list[str] = []
        agreed = 0
        while agreed < quorum <= members - len(dissent):
            asked = agreed + len(dissent)
            votes = (self._dissent(task, member) for member in range(asked, asked + quorum - agreed))
            for vote in await asyncio.gather(*votes, return_exceptions=True):
                if isinstance(vote, BaseException):
                    raise vote
                agreed += vote is None
                dissent += [vote] if vote else []
        if agreed >= quorum:
            return None
        return (
            f"{len(dissent)} of {members} validators read the instruction differently: {'; '.join(dissent)}"
        )

    async def _dissent(self, task: Task, member: int) -> str | None:
        roles, scratch = self._role_models.roles, ScratchEpisode(self._environment, task.actor)
        model, product = roles.panel[member], self._environment.context(task.actor)
        speaker = self._role_models.speaker("validator", model, member)
        messages = self._role_models.opening(
            "validator", model, task.instruction, product=product, schema=self._schema
        )
        await converse(
            speaker, messages, scratch.tools, Tools(scratch.call), turns=roles.validators.max_turns
        )
        verdict = task.grade(self._environment, scratch.activity())
        rows = f"{len(verdict.missing)} rows missing, {len(verdict.unexpected)} unexpected"
        return None if verdict.passed else f"{verdict.diagnosis} ({rows})"
