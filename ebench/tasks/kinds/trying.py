"""Which kinds of task a domain supports, and whether each of their entries gives one, without a build."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from ebench.domain import Domain, Problem
from ebench.domain.base import ProblemError
from ebench.environment import Environment
from ebench.fill import copy_rows, fill
from ebench.fill.size import expected_rows
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.gates.stream import validate
from ebench.tasks.kinds.composed.change import CHANGE
from ebench.tasks.kinds.kind import Entry, Finding, Kind
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.stream import draw_candidates, obstacle
from ebench.tasks.kinds.tried_parts import part_findings

_QUICK_ROWS = 10_000  # about two seconds of filling
_QUICK_BYTES = 2_000_000  # of real rows
_CANDIDATES = 24
# The gates that no want of rows explains.
_ADVICE = {
    "changes_something": "",
    "solvable": "The witness runs `code`, which must come to the same rows as `sql`.",
}
_FINDINGS = {CHANGE.name: part_findings}  # it needs the gates, which need the kinds


def is_quick_to_try(domain: Domain, data: Path | None, scale: float) -> bool:
    return data.stat().st_size <= _QUICK_BYTES if data else expected_rows(domain, scale) <= _QUICK_ROWS


def declared_kinds(domain: Domain) -> list[str]:
    """Those that it supports through sections of their own, where a fault may show only on rows."""
    own = [CHANGE.name] if domain.parts and not CHANGE.lacks(domain) else []
    return own + [name for name, kind in KINDS.items() if not kind.composed and not kind.lacks(domain)]


def findings(
    domain: Domain, kinds: Sequence[str], data: Path | None, seed: int, scale: float
) -> Iterator[Finding]:
    """Raises FillError."""
    if not kinds:
        return
    domain = domain.for_kinds(kinds)
    with TemporaryDirectory() as scratch:
        database = Path(scratch) / "database.sqlite"
        if data:
            copy_rows(domain, data, database)
        else:
            fill(domain, database, seed=seed, scale=scale)
        environment = Environment(domain, database)
        for name in kinds:
            try:
                yield from _findings(environment, KINDS[name], seed)
            except ProblemError as error:
                yield Finding(error.problem)


def _findings(environment: Environment, kind: Kind, seed: int) -> Iterator[Finding]:
    try:
        found = list(_FINDINGS.get(kind.name, kind.findings)(environment, Random(seed)))
    except DeadEnd as end:
        found = [Finding(problem) for problem in end.args]
    yield from found
    for entry in () if any(each.is_fault for each in found) else kind.entries(environment.domain):
        domain = environment.domain.model_copy(update=entry.sections)
        alone = environment if domain == environment.domain else Environment(domain, environment.path)
        tried = (_finding(alone, kind.name, entry, level, seed) for level in entry.levels)
        yield from islice(filter(None, tried), 1)


def _finding(environment: Environment, kind: str, entry: Entry, level: int, seed: int) -> Finding | None:
    """Above its lowest level, an entry may only lack rows, or need the others beside it."""
    candidates = islice(draw_candidates(environment, kind, level, seed=seed), _CANDIDATES)
    judgements = list(validate(environment, candidates, 1))
    if any(judgement.task for judgement in judgements):
        return None
    if rejected := [judgement for judgement in judgements if judgement.failed_gate != "paired"]:
        gate = Counter(judgement.failed_gate for judgement in rejected).most_common(1)[0][0]
        reason = next(judgement.reason for judgement in rejected if judgement.failed_gate == gate)
        cause = f"gave no task of level {level}. Most failed the gate {gate}, as in: {reason}"
        problem, broken = Problem(entry.at, cause, _ADVICE.get(str(gate), "")), gate in _ADVICE
        return Finding(problem, broken or level == entry.levels[0])
    problem = obstacle(environment, kind, level, seed) or Problem(entry.at, "finds no rows that suit it")
    # An item of a list that is tried alone has lost its place there.
    at = (
        (*entry.at, *problem.at[len(entry.at) :])
        if problem.at[: len(entry.at)] == (*entry.at[:-1], 0)
        else problem.at
    )
    advice = f"So no task of level {level} came of it."
    return Finding(replace(problem, at=at, advice=advice), level == entry.levels[0])
