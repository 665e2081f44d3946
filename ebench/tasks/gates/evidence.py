"""A candidate's runs and the criteria that follow from them, which the gates share."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

from ebench.domain import Cell
from ebench.environment import Environment
from ebench.environment.environment import once_per_environment
from ebench.environment.user_tools import typed_for
from ebench.grading import Change, Criteria, Verdict, judge, mentions, net
from ebench.grading.judging import meets, number_of
from ebench.tasks.execution import Run, execute, inputs
from ebench.tasks.free_text import with_free_text
from ebench.tasks.identity import task_id
from ebench.tasks.outward import outward_calls, outward_program
from ebench.tasks.reference import Shown, keys_passed, reference_of
from ebench.tasks.stated import states
from ebench.tasks.task import CAPABILITIES, GATES_VERSION, Call, Candidate, Slip, Switch, Task

NOT_APPLICABLE = "not applicable"


def rehearse(environment: Environment, candidate: Candidate) -> Run:
    """The oracle's run, for a draw. The last one is kept for the gates, which in a stream come next."""
    run = execute(environment, candidate, "oracle")
    _rehearsals(environment)[:] = [(candidate, run)]
    return run


@once_per_environment
def _rehearsals(_: Environment) -> list[tuple[Candidate, Run]]:
    return []


class Evidence:
    def __init__(self, environment: Environment, candidate: Candidate) -> None:
        self.environment, self.domain = environment, environment.domain
        rehearsed = (run for drawn, run in _rehearsals(environment) if drawn == candidate)
        self.oracle = next(rehearsed, None) or execute(environment, candidate, "oracle")
        self.candidate = replace(
            candidate, scenario=typed_for(candidate.scenario, self.oracle.activity.answer)
        )
        self.expected = self.diff(self.oracle)
        self.slips: list[Slip] = []
        self.needs_every_page = False
        self.products: list[str] = []
        self._slipped: dict[Switch, Run] = {}

    @cached_property
    def criteria(self) -> Criteria:
        """The candidate's own, completed by what its oracle did. Raises Refusal if a goal's SQL fails."""
        declared, done = self.candidate.criteria, self.oracle.activity
        told = tuple(dict.fromkeys(self.oracle.told))
        # Whoever says "Summer Reads" has said "Summer".
        wrong = (value for value in self.oracle.wrong if not any(mentions(right, value) for right in told))
        if (goal := declared.goal) and goal.best:
            goal = replace(goal, best=replace(goal.best, value=number_of(self.oracle.sql(goal.best.sql))))
        if (asking := declared.asking) and asking.questions and done.pauses:
            asking = replace(asking, settled=self._expected(done.pauses[0].changes))
        return replace(
            declared,
            asking=asking,
            changes=() if goal else self.expected,
            goal=goal,
            declined=tuple(sorted(done.declined, key=str)),
            told=replace(declared.told, answer=done.answer, values=told, wrong=tuple(dict.fromkeys(wrong))),
        )

    @cached_property
    def witness(self) -> Run:
        return execute(self.environment, self.candidate, "witness")

    @cached_property
    def reference(self) -> tuple[Call, ...]:
        return reference_of(self.environment, self.witness)

    def slipped(self, switch: Switch) -> Run:
        """The run of a solver who makes this mistake."""
        if switch not in self._slipped:
            right = None if self.oracle.error else self.oracle
            self._slipped[switch] = execute(
                self.environment, self.candidate, switch.program, switch.name, right
            )
        return self._slipped[switch]

    def verdict(self, run: Run) -> Verdict:
        return judge(self.domain, self.criteria, run.activity, run.sql)

    def accepts(self, run: Run) -> bool:
        """Whether it passes, without the cost of explaining why most runs do not."""
        possible = self.criteria.allowed or self._growth(run.changes) == self._growth(self.expected)
        return bool(possible) and meets(self.domain, self.criteria, run.activity, run.sql)

    def _growth(self, changes: tuple[Change, ...]) -> Counter[str]:
        """How many rows each table gains, where grading counts every new row. Equal diffs agree in that."""
        counted = [change for change in changes if not self.domain.tables[change.table].void]
        growth = Counter(change.table for change in counted if change.op == "insert")
        growth.subtract(change.table for change in counted if change.op == "delete")
        return growth

    def states(self, value: Cell) -> bool:
        """Whether the user says it, at first or in a reply."""
        return any(
            states(words, value) for words in (self.candidate.instruction, *self.candidate.scenario.replies)
        )

    def unseen_keys(self) -> Iterator[tuple[str, str, Cell]]:
        """The tool, table and value of each key that the witness passes before a result has shown it."""
        shown = Shown(self.environment, self.candidate.actor)
        for step in self.witness.steps:
            for table, key in keys_passed(self.environment, step):
                if shown.round_of(key, table) is None:
                    yield step.tool, table, key
            shown.add(step)

    def diff(self, run: Run) -> tuple[Change, ...]:
        return self._expected(run.changes)

    def _expected(self, changes: tuple[Change, ...]) -> tuple[Change, ...]:
        return with_free_text(self.domain, self.candidate, net(self.domain, changes))

    def task(self, checks: tuple[str, ...]) -> Task:
        candidate = replace(self.candidate, criteria=self.criteria)
        tags = {*candidate.capabilities, *["full_data"] * self.needs_every_page}
        header = "".join(
            f"{name} = {value!r}\n" for name, value in inputs(self.environment, candidate).items()
        )
        given: dict[str, Any] = {field.name: getattr(candidate, field.name) for field in fields(Candidate)}
        given["capabilities"] = tuple(tag for tag in CAPABILITIES if tag in tags)
        given["proved_id"] = task_id(self.domain, candidate)
        return Task(
            **given,
            reference=outward_calls(self.environment, self.reference),
            near_misses=tuple(
                replace(slip, writes=outward_calls(self.environment, slip.writes)) for slip in self.slips
            ),
            solution=f"{header}\n{outward_program(self.environment, candidate.witness)}",
            checks=checks,
            gates_version=GATES_VERSION,
            products=tuple(self.products),
        )
