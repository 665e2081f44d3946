"""The one form of a task, whoever wrote it."""

import ast
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Literal, Self

from ebench.domain import Cell, Row
from ebench.environment import Environment, Episode, Mode, Scenario
from ebench.environment.journal import journal_after
from ebench.environment.modes import ModeSpec, Route, Turn
from ebench.environment.perturbations import Perturbation, perturbation_of
from ebench.errors import InputError
from ebench.grading import Activity, Change, Criteria, NearMiss, Verdict, judge
from ebench.grading.answers import answer_row
from ebench.grading.decisions import Decision, Miss
from ebench.grading.judging import Query
from ebench.grading.progress import progress
from ebench.grading.wording import Wording
from ebench.sandbox.parsing import parse
from ebench.tasks.blanket import blanket_changes
from ebench.tasks.origin import Origin, UnstoredOrigin, address_of
from ebench.tasks.split import MIXED, Side, side_by_shape

CAPABILITIES = ("full_data", "filtering", "aggregation", "dependency", "boundary", "cascade")
WRITTEN = "written"  # the source of a task that a user wrote out; its shape is its name
AUTHORED = "model"
QUESTION = "question"  # the kind of a task that changes nothing, and submits an answer
GATES = (
    "changes_something",
    "solvable",
    "one_answer",
    "information_gap",
    "tool_gap",
    "every_clause_counts",
    "fair",
)
GATES_VERSION = 2  # raise it whenever a candidate could meet another judgement
PRODUCT_GATE = "every_product_counts"
KIND_GATES = ("true_to_kind", "paired")
CHECKS = (
    "well_formed",
    *GATES,
    PRODUCT_GATE,
    *KIND_GATES,
    "rehearsed",
    "values_kept",
    "panel",
    "weak_model",
    "balance",
)
"""The gates, among the checks that only some domains or kinds, or models' work, meet."""


@dataclass(frozen=True)
class Switch:
    """A mistake that a program makes when its variable `slip` holds this name."""

    name: str
    description: str
    clause: bool = False
    """It drops a clause of the instruction, so it must make a difference."""
    program: Literal["oracle", "witness"] = "oracle"
    habit: str = ""
    """The scripted baseline that makes this mistake wherever it can."""


@dataclass(frozen=True)
class Candidate:
    """An instruction with its two programs, which read `me`, `now`, `slip` and each stated value by name."""

    instruction: str
    actor: Cell
    oracle: str
    witness: str
    stated: dict[str, Cell] = field(default_factory=dict)
    switches: tuple[Switch, ...] = ()
    shape: str = ""
    capabilities: tuple[str, ...] = ()
    steps: int = 1
    """How many actions it asks for, counting both arms of a branch."""
    kind: str = "change"
    source: str = "composer"
    models: dict[str, str] = field(default_factory=dict)
    """By role, the models that had a hand in it."""
    original: str = ""
    """The instruction before a model reworded it."""
    phrases: dict[str, str] = field(default_factory=dict)
    """The words for each part, by its function in the programs."""
    mentions: dict[str, tuple[Cell, ...]] = field(default_factory=dict)
    """By `table.column`, the values that the text written there must mention."""
    scenario: Scenario = field(default_factory=Scenario)
    criteria: Criteria = field(default_factory=Criteria)
    """Until it is a task, only those that its oracle does not decide."""
    proved_id: str = ""
    level: int | None = None
    pair: str | None = None
    """The id of its partner, which differs in one fact."""
    decisions: tuple[Decision, ...] = ()
    """In order, with their reasons. They explain a miss, and have no part in the verdict."""
    side: Side | None = None
    """As its pieces decided when it was drawn. Read `split`."""

    @property
    def split(self) -> Side:
        return self.side or (side_by_shape(self.shape) if self.kind in ("change", QUESTION) else MIXED)

    @cached_property
    def id(self) -> str:
        """A task's own id, once the gates have passed it. Until then, a hash of what it was made of."""
        if self.proved_id:
            return self.proved_id
        content = repr([self.instruction, self.actor, self.oracle, self.stated, self.scenario, self.criteria])
        return hashlib.sha256(content.encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any]
    writes: bool
    round: int = 1
    """Calls of one round do not depend on each other's results, so they fit in one turn, in order."""
    part: str = ""
    """The witness's function that made it."""


def rounds(calls: Iterable[Call]) -> list[Turn]:
    grouped = groupby(sorted(calls, key=lambda call: call.round), key=lambda call: call.round)
    return [[(call.tool, call.arguments) for call in group] for _, group in grouped]


@dataclass(frozen=True)
class Slip(NearMiss):
    """A near miss with the write calls that lead to it. Some of them may be refused."""

    writes: tuple[Call, ...] = ()
    habit: str = ""


@dataclass(frozen=True)
class Task(Candidate):
    """A candidate that passed the gates, with the evidence."""

    reference: tuple[Call, ...] = ()
    near_misses: tuple[Slip, ...] = ()
    solution: str = ""
    """The witness with its inputs, ready for `exec_code`."""
    checks: tuple[str, ...] = ()
    """Those of CHECKS that it passed."""
    gates_version: int = GATES_VERSION
    products: tuple[str, ...] = ()
    """Those that it was proved to need, in a domain that joins several."""
    origin: UnstoredOrigin = field(default=None, compare=False, repr=False)

    @property
    def address(self) -> str:
        """A short text, from which `ebench.task` gives this task in any process."""
        return address_of(self._origin, self.id)

    @property
    def _origin(self) -> Origin:
        if not self.origin:
            raise InputError(f"Task {self.id} came from neither a build nor a stream, so it has no rows.")
        return self.origin

    @property
    def changes(self) -> tuple[Change, ...]:
        """The expected changes as scripts read them, with a question's answer as the last."""
        return (*self.criteria.changes, *answer_row(self.criteria.told.answer))

    def quoted_values(self) -> Iterator[str]:
        """A written or authored witness may spell out a value of the instruction, and not declare it."""
        constants = (node.value for node in ast.walk(parse(self.witness)) if isinstance(node, ast.Constant))
        for value in (*self.stated.values(), *constants):
            if isinstance(value, str) and value and value in self.instruction:
                yield value

    def open(
        self, mode: Mode = "tools", perturbation: str | Sequence[str] | None = None, perturb_seed: int = 0
    ) -> Episode:
        """A fresh attempt. `perturbation` names one family or several, as `ebench run --perturb` does."""
        environment = self._origin.environment
        asked = perturbation or ()
        families = tuple(asked) if isinstance(asked, Iterable) and not isinstance(asked, str) else (asked,)
        return self.episode(environment, mode, perturbation_of(environment, families, perturb_seed))

    def episode(
        self,
        environment: Environment,
        mode: Mode | ModeSpec = "tools",
        perturbation: Perturbation | None = None,
    ) -> Episode:
        reworded = perturbation and perturbation.worded(self.id, self.instruction, self.quoted_values())
        return Episode(
            environment,
            self.actor,
            reworded or self.instruction,
            mode,
            perturbation.guiding(self.scenario) if perturbation else self.scenario,
            grader=partial(self.grade, environment),
            outfit=partial(perturbation.outfit, self.id) if perturbation else None,
            renamed=perturbation.disguise.tools if perturbation and perturbation.disguise else {},
            reference=lambda: Route(
                environment, rounds(self.reference), self.solution, partial(self.episode, environment)
            ),
        )

    def grade(self, environment: Environment, activity: Activity, *, rewarded: bool = True) -> Verdict:
        """The verdict on an episode, live or stored. Unless `rewarded`, a failure has no `progress`, which is slow."""
        if (verdict := self.judge(environment, activity)).passed:
            return verdict
        domain, criteria = environment.domain, self.criteria
        written = (*self.scenario.setup, *activity.events, *activity.changes, *criteria.changes)
        writes = environment.declared((call.tool, call.arguments) for call in self.reference if call.writes)
        chosen = {name for _, arguments in writes for name in arguments}
        wording = Wording(domain, self.actor, environment.label, written)
        miss = Miss(domain, criteria, activity, verdict, self.decisions, chosen, wording)
        ended, untouched = (self._query(environment, activity, own) for own in (activity.changes, ()))
        # Where a kind knows the habit that it is to catch, its other near misses are slips, and no blanket policy.
        blankets = [each for each in self.near_misses if each.habit and each.changes] or self.near_misses
        blanket = partial(self._blanket, environment)
        reward = progress(miss, blankets, ended, untouched, blanket) if rewarded else verdict.progress
        first, count = miss.first_wrong()
        return replace(verdict, first_wrong=first, wrong_decisions=count, progress=reward)

    def judge(self, environment: Environment, activity: Activity) -> Verdict:
        """The verdict without a failure's `first_wrong` and `progress`. Only a goal makes it read the database."""
        query = self._query(environment, activity, activity.changes)
        return judge(environment.domain, self.criteria, activity, query, self.near_misses)

    def _blanket(self, environment: Environment) -> tuple[Change, ...]:
        with self.episode(environment) as episode:
            calls = ((call.tool, call.arguments) for call in self.reference)
            return blanket_changes(environment, episode, calls, len(self.criteria.changes))

    def _query(self, environment: Environment, activity: Activity, own: Sequence[Change]) -> Query:
        def query(sql: str) -> list[Row]:
            made = (*self.scenario.setup, *activity.events, *own)
            return environment.query(journal_after(environment.domain, self.actor, made), sql)

        return query


@dataclass(frozen=True)
class Judgement:
    """What the gates made of a candidate. Gates after a failed one are not reached, and not listed."""

    candidate: Candidate
    gates: dict[str, Literal["passed", "failed", "not_applicable"]]
    reason: str = ""
    task: Task | None = None
    note: str = ""
    conversation: int | None = None
    """With an author: the one in which it was submitted."""

    def passing(self, check: str) -> Self:
        task = self.task and replace(self.task, checks=(*self.task.checks, check))
        return replace(self, gates=self.gates | {check: "passed"}, task=task)

    def failing(self, check: str, reason: str) -> Self:
        return replace(self, gates=self.gates | {check: "failed"}, reason=reason, task=None)

    def changed(self, **fields: Any) -> Self:
        task = self.task and replace(self.task, **fields)
        return replace(self, candidate=replace(self.candidate, **fields), task=task)

    def with_model(self, role: str, model: str) -> Self:
        return self.changed(models=self.candidate.models | {role: model})

    @property
    def failed_gate(self) -> str | None:
        return next((gate for gate, outcome in self.gates.items() if outcome == "failed"), None)


def funnel(judgements: Sequence[Judgement]) -> list[tuple[str, int, int]]:
    """Each gate, and each other check that was made, with how many candidates reached it and failed it."""
    rejected = Counter(judgement.failed_gate for judgement in judgements)
    reached = Counter(check for judgement in judgements for check in judgement.gates)
    return [(check, reached[check], rejected[check]) for check in CHECKS if check in GATES or reached[check]]
