"""A candidate's runs, which the gates share."""

from collections.abc import Iterator
from dataclasses import fields
from functools import cached_property
from typing import Any

from ebench.domain import Cell
from ebench.environment import Environment
from ebench.grading import Change, net, signature
from ebench.tasks.execution import Run, cells, execute, in_rounds, inputs, keys_passed
from ebench.tasks.free_text import with_free_text
from ebench.tasks.stated import states
from ebench.tasks.task import CAPABILITIES, QUESTION, Call, Candidate, Slip, Task

NOT_APPLICABLE = "not applicable"


class Evidence:
    def __init__(self, environment: Environment, candidate: Candidate) -> None:
        self.environment, self.domain, self.candidate = environment, environment.domain, candidate
        self.oracle = execute(self.environment, candidate, "oracle")
        self.asks = candidate.kind == QUESTION
        self.expected = self.diff(self.oracle)
        self.slips: list[Slip] = []
        self.needs_every_page = False

    @cached_property
    def witness(self) -> Run:
        return execute(self.environment, self.candidate, "witness")

    @cached_property
    def reference(self) -> tuple[Call, ...]:
        return in_rounds(self.environment, self.witness)

    @cached_property
    def signature(self) -> str:
        return self.candidate.id if self.asks else signature(self.domain, self.expected)

    def states(self, value: Cell) -> bool:
        return states(self.candidate.instruction, value)

    def unseen_keys(self) -> Iterator[tuple[str, str, Cell]]:
        """The tool, table and value of each key that the witness passes before a result has shown it."""
        seen = {self.candidate.actor}
        for step in self.witness.steps:
            yield from (
                (step.tool, t, key) for t, key in keys_passed(self.environment, step) if key not in seen
            )
            seen.update(cells(step.result))

    def diff(self, run: Run) -> tuple[Change, ...]:
        return (
            run.changes
            if self.asks
            else with_free_text(self.domain, self.candidate, net(self.domain, run.changes))
        )

    def task(self, checks: tuple[str, ...]) -> Task:
        candidate = self.candidate
        tags = {*candidate.capabilities, *["full_data"] * self.needs_every_page}
        header = "".join(
            f"{name} = {value!r}\n" for name, value in inputs(self.environment, candidate).items()
        )
        given: dict[str, Any] = {field.name: getattr(candidate, field.name) for field in fields(Candidate)}
        given["capabilities"] = tuple(tag for tag in CAPABILITIES if tag in tags)
        return Task(
            **given,
            changes=self.expected,
            reference=self.reference,
            near_misses=tuple(self.slips),
            solution=f"{header}\n{candidate.witness}",
            checks=checks,
        )
