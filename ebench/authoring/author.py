"""The author: a model that makes a change, and then writes the task that asks for it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from ebench.agents.loop import converse
from ebench.authoring import roles
from ebench.authoring.prompting import schema_text
from ebench.authoring.role_models import RoleModels
from ebench.authoring.scratch_episode import ScratchEpisode
from ebench.authoring.submission import SCHEMA, SUBMIT, SubmissionJudge
from ebench.domain import Cell
from ebench.domain.names import quoted
from ebench.environment import Environment, Journal, Refusal, Result
from ebench.environment.arguments import as_mapping
from ebench.environment.toolbox import function_schema
from ebench.environment.turns import Tools
from ebench.messages import encodable
from ebench.tasks.askers import askers_among
from ebench.tasks.task import CAPABILITIES, Judgement

WAVE = 8
"""A conversation is told of earlier waves only, so its requests depend on neither timing nor the count."""
PATIENCE = 8
_SHOWN_SHAPES = 40
_START_OVER = function_schema("start_over", "Undoes every change in your scratch copy, and clears variables.")
_REMINDER = f"Nothing has been accepted yet. Hand the task in with {SUBMIT}."
# Left to themselves, the conversations of one wave would all write the same task.
_FORMS = (
    "two separate jobs in one message",
    "a ranking with a cut-off",
    "a branch, where one count or sum decides which of two things is done",
    "a selection that depends on another selection",
    "a set that is compared with another set",
    "one selection, followed by several linked changes",
)


class Author:
    def __init__(
        self,
        environment: Environment,
        role_models: RoleModels,
        role: roles.Author,
        seed: int,
        tasks: int,
        judged: Iterable[Judgement] = (),
    ) -> None:
        """`judged` are the judgements of the conversations so far."""
        self._environment, self._role_models, self._role, self._seed = environment, role_models, role, seed
        self._most = 4 * tasks + PATIENCE
        self._judge = SubmissionJudge(environment, role.model)
        self._schema = schema_text(environment.domain)
        self._last = {j.conversation: j for j in judged if j.conversation is not None}

    @property
    def hopeless(self) -> str | None:
        """Why it is not worth asking again."""
        recent = list(self._last.values())[-PATIENCE:]
        if len(recent) < PATIENCE or not all(judgement.failed_gate for judgement in recent):
            return None
        reason, _ = Counter(judgement.reason for judgement in recent).most_common(1)[0]
        return (
            f"The author {self._role.model} wrote no acceptable task in {PATIENCE} conversations in a row. "
            f"The most common reason: {reason.rstrip('.')}. Use a more capable model."
        )

    def submissions(self, lacking: Callable[[], int]) -> Iterator[Judgement]:
        """Every submission of further conversations. No more are started than tasks are lacking."""
        while (first := len(self._last)) < self._most and lacking() > 0 and not self.hopeless:
            numbers = range(first, min(first + lacking(), (first // WAVE + 1) * WAVE, self._most))
            judged = self._role_models.run([self._conversation(number) for number in numbers])
            self._last |= {number: judgements[-1] for number, judgements in zip(numbers, judged, strict=True)}
            yield from (judgement for judgements in judged for judgement in judgements)

    async def _conversation(self, number: int) -> list[Judgement]:
        actor, brief = self._brief(number)
        attempts = _Attempts(self._environment, self._judge, actor, self._role.repairs)
        messages = self._role_models.opening(
            "author", self._role, brief, product=self._environment.context(actor), schema=self._schema
        )
        conversation = await converse(
            self._role_models.speaker("author", self._role, [self._seed, number]),
            messages,
            [*attempts.scratch.tools, _START_OVER, SCHEMA],
            Tools(attempts.call, _REMINDER),
            turns=self._role.max_turns,
            done=lambda: attempts.over,
        )
        silent = f"the author submitted nothing ({conversation.stop.replace('_', ' ')})"
        judgements = attempts.judgements or [
            self._judge.malformed(actor, f"(conversation {number + 1})", silent)
        ]
        return [replace(judgement, conversation=number) for judgement in judgements]

    def _brief(self, number: int) -> tuple[Cell, str]:
        domain, rng = self._environment.domain, Random(f"{self._seed}:{number}")
        earlier = [self._last[n] for n in range(number // WAVE * WAVE)]
        accepted = [judgement.candidate for judgement in earlier if not judgement.failed_gate]
        have = Counter(tag for candidate in accepted for tag in candidate.capabilities)
        short = sorted(CAPABILITIES, key=lambda tag: have[tag] + 2 * rng.random())[:2]
        lines = [f"Write one task. It should need these capabilities: {', '.join(short)}."]
        if writers := [name for name, tool in domain.tools.items() if tool.writes]:
            lines.append(f"If the data allows, use {rng.choice(writers)}, and make it {rng.choice(_FORMS)}.")
        if shapes := [candidate.shape for candidate in accepted[-_SHOWN_SHAPES:]]:
            lines += ["These exist already, so write something else:", *(f"- {shape}" for shape in shapes)]
        return rng.choice(self._actors()), "\n".join(lines)

    def _actors(self) -> Sequence[Cell]:
        domain = self._environment.domain
        if domain.actor is None:
            return [None]
        key = quoted(domain.tables[domain.actor].primary_key[0])
        rows = self._environment.query(
            Journal(None), f"SELECT {key} AS k FROM {quoted(domain.actor)} ORDER BY 1"
        )
        return askers_among(self._environment, (row["k"] for row in rows)) or [None]


class _Attempts:
    """One conversation's scratch episode and submissions."""

    def __init__(self, environment: Environment, judge: SubmissionJudge, actor: Cell, repairs: int) -> None:
        self._environment, self._judge, self._actor, self._repairs = environment, judge, actor, repairs
        self.scratch = ScratchEpisode(environment, actor)
        self.judgements: list[Judgement] = []

    @property
    def over(self) -> bool:
        return len(self.judgements) > self._repairs or any(judgement.task for judgement in self.judgements)

    def call(self, tool: str, arguments: Any) -> Result:
        if self.over:
            return Result(False, error="This conversation is over.")
        if tool == "start_over":
            self.scratch = ScratchEpisode(self._environment, self._actor)
            return Result(True, "The scratch copy is as it was at the start.")
        return self._submit(arguments) if tool == SUBMIT else self.scratch.call(tool, arguments)

    def _submit(self, arguments: Any) -> Result:
        try:
            given = encodable(as_mapping(arguments))
        except Refusal as refusal:
            judgement = self._judge.malformed(self._actor, "(unreadable)", str(refusal))
        else:
            judgement = self._judge.judge(self._actor, given, self.scratch.changes())
        self.judgements.append(judgement)
        if judgement.task:
            return Result(True, "Accepted.")
        left = self._repairs + 1 - len(self.judgements)
        reason = judgement.reason.rstrip(".")
        return Result(
            False, error=f"Rejected by the gate {judgement.failed_gate}: {reason}. Tries left: {left}."
        )
