"""What a task of each kind costs to build, and to play, as its level rises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mean

from benchmarks.machine import Failed, cpu_seconds
from benchmarks.suite import Row, Suite
from configs import domain_source
from ebench.checking import checked_domain
from ebench.compute.collector import rare_collections
from ebench.domain.kinds import KIND_NAMES
from ebench.environment import Environment
from ebench.fill import fill
from ebench.tasks.context import context_tokens
from ebench.tasks.execution import execute
from ebench.tasks.gates.stream import validate
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.stream import draw_candidates
from ebench.tasks.levels import context_size, decisions_at

_TASKS = 2  # for each repeat: one pair, where a kind has pairs
_WARM_LEVEL = 5  # the first that needs the solver


@dataclass(frozen=True)
class _Cost:
    level: int
    seconds: float
    calls: float
    tokens: int


def kinds(suite: Suite) -> Iterator[Row]:
    """For each kind at level 1, 4, 7 and its highest: the CPU time to draw and prove a task, and its size.

    The time is a mean that includes the draws that came to nothing or were rejected, and the interpreter's
    processes. It leaves out what a build pays once: filling the database, imports, and the twin. A decision is
    counted as 2^(level - 1). Calls are the mean of the references, and the context is that of the largest task,
    as the gate `fair` estimates it.
    """
    count, failures = _TASKS * suite.repeats, []
    for name in suite.default.domains:
        domain = checked_domain(domain_source(name), KIND_NAMES)
        fill(domain, database := suite.scratch / f"kinds-{domain.name}.sqlite", seed=0)
        environment = Environment(domain, database)
        for kind in (kind for kind in KINDS.values() if not kind.lacks(domain)):
            top = kind.top_level(domain)
            levels = [*(level for level in (1, 4, 7) if level < top), top]
            try:
                _cost(environment, kind.name, min(_WARM_LEVEL, top), 1, seed="warm")
                costs = [_cost(environment, kind.name, level, count, seed=0) for level in levels]
            except Failed as failure:
                failures.append(str(failure))
                continue
            yield from _rows(
                f"`{kind.name}` of {name}, at levels {', '.join(map(str, levels))}", costs, count
            )
    if failures:
        raise Failed("\n".join(failures))


def _rows(subject: str, costs: Sequence[_Cost], count: int) -> Iterator[Row]:
    seconds = ", ".join(f"{cost.seconds:.2f}" for cost in costs)
    each = ", ".join(f"{1000 * cost.seconds / decisions_at(cost.level):.0f}" for cost in costs)
    target = "5 s; no rise for a decision"
    yield Row(f"draw and prove a task: {subject}", target, f"{seconds} s ({each} ms a decision)", str(count))
    calls = ", ".join(f"{cost.calls:.0f}" for cost in costs)
    tokens = ", ".join(f"{cost.tokens / 1000:.0f}k" for cost in costs)
    sizes = ", ".join(f"{context_size(cost.level) // 1000}k" for cost in costs)
    yield Row("its context and calls", sizes, f"{tokens} tokens; {calls} calls", str(count))


def _cost(environment: Environment, kind: str, level: int, count: int, seed: int | str) -> _Cost:
    start = cpu_seconds()
    with rare_collections():  # as in a build
        judgements = validate(environment, draw_candidates(environment, kind, level, seed=seed), count)
        tasks = [judgement.task for judgement in judgements if judgement.task]
    seconds = cpu_seconds() - start
    if len(tasks) < count:
        raise Failed(f"{environment.domain.name} gave {len(tasks)} of {count} {kind} tasks at level {level}.")
    tokens = max(context_tokens(task, execute(environment, task, "witness")) for task in tasks)
    return _Cost(level, seconds / len(tasks), mean(len(task.reference) for task in tasks), tokens)
