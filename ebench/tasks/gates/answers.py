"""The gates that show a task to have an answer, a way to it, and no other answer."""

from dataclasses import replace
from functools import lru_cache

from ebench.environment import Environment, Journal, Refusal, Twin
from ebench.environment.access import tables_read
from ebench.grading import Verdict, grade
from ebench.grading.answers import answer_in
from ebench.tasks.execution import Run, execute
from ebench.tasks.gates.evidence import NOT_APPLICABLE, Evidence
from ebench.tasks.task import WRITTEN, Candidate


def changes_something(evidence: Evidence) -> str | None:
    if fault := _fault(evidence.oracle):
        return f"the oracle failed: {fault}"
    if evidence.asks:
        answers = len(evidence.expected) == 1 and answer_in(evidence.expected) not in (None, [])
        return NOT_APPLICABLE if answers else "the oracle must give an answer, and change nothing"
    if not evidence.expected:
        return "the oracle changes nothing"
    # Foreign keys need no test here: an episode refuses any call that would leave an orphan.
    changed = {change.table for change in evidence.expected}
    for name, invariant in evidence.domain.invariants.items():
        if changed.isdisjoint(tables_read(evidence.domain, invariant.sql)):
            continue
        try:
            if (
                len(evidence.environment.query(evidence.oracle.journal, invariant.sql))
                > _offenders(evidence.environment)[name]
            ):
                return f"the oracle breaks the invariant {name}"
        except Refusal as refusal:
            return f"the invariant {name} cannot be tested: {refusal}"
    return None


def solvable(evidence: Evidence) -> str | None:
    if fault := _fault(evidence.witness):
        return f"the witness failed: {fault}"
    if not (verdict := grade(evidence.domain, evidence.expected, evidence.witness.changes)).passed:
        return f"the witness makes another diff: {_difference(verdict)}"
    return None


def one_answer(evidence: Evidence) -> str | None:
    if evidence.oracle.doubts:
        return evidence.oracle.doubts[0]
    twin = _twin(evidence.environment)
    for program in ("oracle", "witness"):
        run = execute(twin, _for_twin(evidence), program)
        if fault := _fault(run):
            return f"the {program} fails when keys and ties are reversed: {fault}"
        if not (verdict := grade(evidence.domain, twin.renamed(evidence.expected), run.changes)).passed:
            return f"the {program} makes another diff when keys and ties are reversed: {_difference(verdict)}"
    return None


def _for_twin(evidence: Evidence) -> Candidate:
    """A written task may state a key, as in "cancel order 1042". On the twin it states that row's."""
    if evidence.candidate.source != WRITTEN:
        return evidence.candidate
    keys = {str(key): _twin(evidence.environment).key(table, key) for _, table, key in evidence.unseen_keys()}
    stated = {name: keys.get(str(value), value) for name, value in evidence.candidate.stated.items()}
    return replace(evidence.candidate, stated=stated)


@lru_cache(maxsize=1)
def _twin(environment: Environment) -> Twin:
    return Twin(environment)


@lru_cache(maxsize=1)
def _offenders(environment: Environment) -> dict[str, int]:
    """How many rows break each invariant before any task. None do in data that was filled."""
    invariants = environment.domain.invariants
    return {name: len(environment.query(Journal(None), rule.sql)) for name, rule in invariants.items()}


def _difference(verdict: Verdict) -> str:
    return f"{len(verdict.missing)} rows missing, {len(verdict.unexpected)} unexpected"


def _fault(run: Run) -> str | None:
    return run.refusals[0] if run.refusals else run.error and run.error.strip().splitlines()[-1]
