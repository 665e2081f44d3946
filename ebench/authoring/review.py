"""What follows the gates when models take part: rewording, the panel, the weak model and the balance."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ebench.agents.loop import play
from ebench.agents.spec import Agent
from ebench.authoring.panel import Panel
from ebench.authoring.rewriter import reworded
from ebench.authoring.role_models import RoleModels
from ebench.environment import Environment
from ebench.tasks.identity import task_id
from ebench.tasks.task import AUTHORED, WRITTEN, Judgement, Task

_PATIENCE = 16  # tasks in a row that the panel rejects
_AT_ONCE = 16


class Review:
    """Gathers `count` tasks from a stream of judgements, and draws no more of it than it needs."""

    def __init__(self, environment: Environment, role_models: RoleModels, count: int) -> None:
        self._environment, self._role_models, self._count = environment, role_models, count
        self._roles = role_models.roles
        self.lacking = count + (count + 3) // 4 if role_models.roles.weak else count
        """With a weak model, a quarter more are gathered, so that the balance has a choice."""
        self.hopeless: str | None = None

    @cached_property
    def _panel(self) -> Panel:
        return Panel(self._environment, self._role_models)

    def select(
        self, stream: Iterator[Judgement], advance: Callable[[], None] = lambda: None
    ) -> list[Judgement]:
        judgements: list[Judgement] = []
        while not self.hopeless and (drawn := self._draw(stream)):
            reviewed = self._role_models.run(map(self._reviewed, drawn))
            for before, after in zip(drawn, reviewed, strict=True):
                self.lacking += bool(before.task and not after.task)
                if after.task:
                    advance()
            judgements += reviewed
            asked = [j for j in judgements if "panel" in j.gates][-_PATIENCE:]
            if sum(j.failed_gate == "panel" for j in asked) == _PATIENCE:
                self.hopeless = (
                    f"The validators rejected {_PATIENCE} tasks in a row. In the last, {asked[-1].reason}."
                )
        return balanced(judgements, self._count) if self._roles.weak else judgements

    def _draw(self, stream: Iterator[Judgement]) -> list[Judgement]:
        drawn, room = [], min(self.lacking, _AT_ONCE)
        while room and (judgement := next(stream, None)):
            drawn.append(judgement)
            if judgement.task:
                room, self.lacking = room - 1, self.lacking - 1
        return drawn

    async def _reviewed(self, judgement: Judgement) -> Judgement:
        if not judgement.task:
            return judgement
        roles, source = self._roles, judgement.task.source
        if roles.filler:
            judgement = judgement.with_model("filler", roles.filler.model)
        if source != WRITTEN:
            judgement = await self._reworded(judgement)
        if "panel" not in judgement.gates and (source == AUTHORED or roles.validators.composed):
            judgement = await self._ask_panel(judgement)
        if judgement.task and roles.weak and source != WRITTEN:
            weak = Agent(**roles.weak.as_model().model_dump(), mode=roles.weak.mode)
            if await self._always_passes(weak, roles.weak.trials, judgement.task):
                return judgement.failing(
                    "weak_model", f"{weak.model} passes all of {roles.weak.trials} trials"
                )
            judgement = judgement.passing("weak_model").with_model("weak", weak.model)
        return judgement

    async def _reworded(self, judgement: Judgement) -> Judgement:
        if not ((role := self._roles.rewriter) and (task := judgement.task)):
            return judgement
        text, fault = await reworded(self._role_models, role, task, self._environment.domain.description)
        if text is not None:
            new_id = task_id(self._environment.domain, replace(task, instruction=text))
            new = judgement.changed(instruction=text, original=task.instruction, proved_id=new_id).with_model(
                "rewriter", role.model
            )
            if (new := await self._ask_panel(new.passing("values_kept"))).task:
                return new
            fault = new.reason
        return replace(judgement, note=f"The original wording stays, because {fault}.")

    async def _ask_panel(self, judgement: Judgement) -> Judgement:
        assert judgement.task
        if objection := await self._panel.objection(judgement.task):
            return judgement.failing("panel", objection)
        names = dict.fromkeys(model.model for model in self._roles.panel)
        return judgement.passing("panel").with_model("validators", ", ".join(names))

    async def _always_passes(self, agent: Agent, trials: int, task: Task) -> bool:
        for number in range(1, trials + 1):
            with task.episode(self._environment, agent.mode_spec) as episode:
                await play(
                    agent, self._role_models.speaker("weak model", agent, number), episode, task.id, number
                )
                if not episode.grade().passed:
                    return False
        return True


def balanced(judgements: Sequence[Judgement], count: int) -> list[Judgement]:
    """Leaves `count` tasks, by dropping each time the one whose rarest capability is the most common."""
    kept = {place: judgement.task for place, judgement in enumerate(judgements) if judgement.task}
    while len(kept) > count:
        have = Counter(tag for task in kept.values() for tag in task.capabilities)
        needs = {
            place: (
                task.source != WRITTEN,
                min((have[tag] for tag in task.capabilities), default=len(kept)),
                place,
            )
            for place, task in kept.items()
        }
        del kept[max(needs, key=needs.__getitem__)]
    reason = "enough other tasks have its capabilities"
    settled = list(judgements)
    for place, judgement in enumerate(judgements):
        if place in kept:
            settled[place] = judgement.passing("balance")
        elif judgement.task:
            settled[place] = judgement.failing("balance", reason)
    return settled
