"""A score, and the columns in which it is stored and exported."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self

from ebench.scoring.metrics import METRICS, Tally
from ebench.scoring.statistics import unit_of
from ebench.scoring.verdicts import HEADING
from ebench.store.series import Record
from ebench.tasks.task import QUESTION

MEANS = ("turns", "calls", "code_calls", "inner_calls")
TOKENS = ("fresh_tokens", "cached_tokens", "output_tokens")
TOTALS = (*TOKENS, "cost")
_ENDS = ("ci_low", "ci_high", "low", "high")
_ESTIMATES = (*METRICS, "both_passed")
COLUMNS = {
    **dict.fromkeys(("domain", "model", "mode", "label"), "string"),
    "k": "int64",
    **dict.fromkeys((*METRICS, "coverage"), "float64"),
    "complete": "bool",
    **{f"{metric}_{end}": "float64" for metric in METRICS for end in _ENDS},
    **dict.fromkeys(("tasks", "build_tasks", "retired", "trials", "not_evaluated"), "int64"),
    **dict.fromkeys((*MEANS, "calls_per_turn", "code_share", *TOTALS, "cost_per_task"), "float64"),
    **HEADING,
    "grader_version": "int64",
    "scored_at": "string",
    "pairs": "int64",
    **dict.fromkeys(("both_passed", *(f"both_passed_{end}" for end in _ENDS)), "float64"),
    **dict.fromkeys(("calls_vs_reference", "tokens_vs_reference"), "float64"),
}
STORED_COLUMNS = {name: kind for name, kind in COLUMNS.items() if name != "current"} | dict.fromkeys(
    ("stamp", "retirements", "shares", "task_kind"), "string"
)


@dataclass(frozen=True)
class TaskResult:
    """What one task of the build adds to a score. One that the score does not cover has no trials."""

    task: str
    capabilities: Sequence[str]
    retired: bool
    outcomes: dict[str, int]
    effort: dict[str, int]
    """Sums over the evaluated trials."""
    spent: dict[str, float | None]
    """Sums over all attempts, since the broken ones were paid for too. Empty if none used anything."""
    kind: str = "change"
    level: int | None = None
    pair: str | None = None
    products: int = 0
    """How many it needs, in a domain that joins several."""
    split: str = ""

    @property
    def unit(self) -> str:
        return unit_of(self.task, self.pair)

    @property
    def tally(self) -> Tally:
        return Tally(*(self.outcomes.get(name, 0) for name in ("passed", "failed", "not_evaluated")))


def packed(results: Iterable[TaskResult]) -> str:
    return json.dumps([vars(result) for result in results], separators=(",", ":"))


@dataclass(frozen=True)
class Metric:
    value: float
    """NaN unless every trial was evaluated."""
    low: float
    high: float
    """`low` and `high` are the value if each missing trial had failed, and if each had passed."""
    ci_low: float
    ci_high: float
    """The ends of the 95% interval over tasks, in which a pair is one."""

    @property
    def complete(self) -> bool:
        return not math.isnan(self.value)

    @property
    def shown(self) -> str:
        """As a percentage, or as a range if trials are missing."""
        return f"{self.low:.1%}" if self.complete else f"{self.low:.1%} to {self.high:.1%}"


@dataclass(frozen=True, kw_only=True)
class Score:
    """An agent under a label, on one build or pooled over several. A figure that is unknown is None."""

    domain: str
    build: str
    """A pooled score lists its domains and builds, joined by commas."""
    kind: str
    """The build's."""
    real_data: bool
    current: bool = False
    agent: str
    model: str
    mode: str
    perturb: str
    baseline: bool
    label: str
    capability: str = ""
    task_kind: str = ""
    level: int | None = None
    products: int | None = None
    """Each of these four is set if the score covers only the tasks that have it."""

    k: int
    avg: Metric
    pass_at_k: Metric
    pass_hat_k: Metric
    complete: bool
    coverage: float
    tasks: int
    build_tasks: int
    retired: int
    trials: int
    not_evaluated: int
    pairs: int = 0
    """Those of which it covers both tasks."""
    both_passed: Metric | None = None

    turns: float | None
    calls: float | None
    code_calls: float | None
    inner_calls: float | None
    calls_per_turn: float | None
    code_share: float | None
    fresh_tokens: float | None
    cached_tokens: float | None
    output_tokens: float | None
    cost: float | None
    cost_per_task: float | None
    calls_vs_reference: float | None = None
    tokens_vs_reference: float | None = None
    """What the passed trials took, over what the reference would take in their place."""

    shares: str
    """`task_results`, packed: a year of nights holds too many to keep as objects."""
    grader_version: int
    scored_at: str
    stamp: str | None = None
    """A hash of the grader, plan and attempts that were scored."""
    retirements: str | None = None
    """A hash of the tasks that were retired by then."""

    @property
    def task_results(self) -> list[TaskResult]:
        # Format 1 stored no kind, since a build had only one.
        return [TaskResult(**{"kind": self.kind} | result) for result in json.loads(self.shares)]

    @property
    def apart(self) -> bool:
        """Whether it is on a build of questions, which is no part of the benchmark."""
        return self.kind == QUESTION

    @property
    def extent(self) -> str:
        """How much of the build it covers: "120", "10 of 120" or "20 (cases only)"."""
        if not self.task_kind:
            return f"{self.tasks:,}" + f" of {self.build_tasks:,}" * (self.tasks < self.build_tasks)
        return f"{self.tasks:,}{self.only}"

    @property
    def only(self) -> str:
        """To follow the name or the count of a score on one kind."""
        return f" ({self.task_kind} only)" if self.task_kind else ""

    @property
    def evaluated(self) -> int:
        return self.trials - self.not_evaluated

    @property
    def failed(self) -> int:
        return sum(result.tally.failed for result in self.task_results)

    @property
    def tokens(self) -> float | None:
        fresh, cached, output = self.fresh_tokens, self.cached_tokens, self.output_tokens
        return None if fresh is None or cached is None or output is None else fresh + cached + output

    def metric(self, name: str) -> Metric:
        return {"avg": self.avg, "pass_at_k": self.pass_at_k, "pass_hat_k": self.pass_hat_k}[name]

    def shown(self, name: str) -> str:
        return self.metric(name).shown

    def as_row(self) -> Record:
        row = dict(vars(self))
        for name in _ESTIMATES:
            if metric := row[name]:
                row |= {name: metric.value} | {f"{name}_{end}": getattr(metric, end) for end in _ENDS}
        return row

    @classmethod
    def from_row(cls, row: Record) -> Self:
        metrics = {
            name: Metric(row[name], **{end: row[f"{name}_{end}"] for end in _ENDS})
            for name in _ESTIMATES
            if row.get(name) is not None
        }
        values: Record = {field.name: row[field.name] for field in fields(cls) if field.name in row} | metrics
        return cls(**values)
