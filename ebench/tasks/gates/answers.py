"""The gates that show a task to have an answer, and a way to it."""

from functools import partial
from itertools import chain

from ebench.environment import Refusal
from ebench.environment.journal import journal_after
from ebench.environment.user_tools import ASK_USER, SUBMIT_ANSWER
from ebench.grading import Activity, Verdict, mentions
from ebench.grading.judging import meets
from ebench.tasks.execution import Run, cells
from ebench.tasks.gates.evidence import NOT_APPLICABLE, Evidence
from ebench.tasks.gates.invariants import breaks


def changes_something(evidence: Evidence) -> str | None:
    if fault := fault_of(evidence.oracle):
        return f"the oracle failed: {fault}"
    try:
        if reason := _needs_no_work(evidence) or _misses_own_criteria(evidence):
            return reason
    except Refusal as refusal:
        return f"its goal cannot be tested: {refusal}"
    return _broken_invariant(evidence) or (None if evidence.expected else NOT_APPLICABLE)


def _needs_no_work(evidence: Evidence) -> str | None:
    criteria, candidate = evidence.criteria, evidence.candidate
    if candidate.scenario.offers(SUBMIT_ANSWER) and (evidence.expected or criteria.told.answer in (None, [])):
        return "the oracle must give an answer, and change nothing"
    if criteria.changes and not criteria.allowed:
        return None
    idle = journal_after(evidence.domain, candidate.actor, candidate.scenario.setup)
    if meets(evidence.domain, criteria, Activity(), partial(evidence.environment.query, idle)):
        return "doing nothing passes" if evidence.expected or criteria.goal else "the oracle changes nothing"
    return None


def _misses_own_criteria(evidence: Evidence) -> str | None:
    goal = evidence.criteria.goal
    if goal and goal.best and goal.best.value is None:
        return "the query to maximize or minimize must give one number"
    if (goal or evidence.criteria.forbidden or evidence.criteria.told.lists) and not (
        verdict := evidence.verdict(evidence.oracle)
    ).passed:
        return f"the oracle itself fails: {difference(verdict)}"
    return None


def _broken_invariant(evidence: Evidence) -> str | None:
    # Foreign keys need no test here: an episode refuses any call that would leave an orphan.
    whose = "the scenario or the oracle" if evidence.oracle.journal.baseline else "the oracle"
    for name, invariant in evidence.domain.invariants.items():
        try:
            if breaks(evidence.environment, evidence.oracle.journal, invariant.sql):
                return f"{whose} breaks the invariant {name}"
        except Refusal as refusal:
            return f"the invariant {name} cannot be tested: {refusal}"
    return None


def solvable(evidence: Evidence) -> str | None:
    if fault := fault_of(evidence.witness):
        return f"the witness failed: {fault}"
    if not (verdict := evidence.verdict(evidence.witness)).passed:
        return f"the witness {'fails' if verdict.breaches else 'makes another diff'}: {difference(verdict)}"
    for unmet in evidence.witness.episode.still_to_come:
        if isinstance(unmet, str):
            return f"the witness never calls {ASK_USER} for the reply {unmet!r}"
        return (
            f"the witness never sets off an event, which waits for {' or '.join(unmet.before) or 'a write'}"
        )
    return _unknowable(evidence)


def _unknowable(evidence: Evidence) -> str | None:
    """Numbers can be worked out. A witness could spell out a name that no solver gets to see."""
    texts = [value for value in evidence.criteria.told.values if isinstance(value, str)]
    if not texts:
        return None
    seen = [message["content"] for message in evidence.witness.episode.messages]
    seen += chain.from_iterable(cells(step.result) for step in evidence.witness.calls)
    for text in texts:
        if not (evidence.states(text) or any(mentions(cell, text) for cell in seen)):
            return f"{text!r} must be told, but is neither stated nor shown to the witness"
    return None


def difference(verdict: Verdict) -> str:
    rows = f"{len(verdict.missing)} rows missing, {len(verdict.unexpected)} unexpected"
    return verdict.breaches[0].detail.rstrip(".") if verdict.breaches else rows


def fault_of(run: Run) -> str | None:
    """Where others write too, a refusal that the witness catches is how it finds out."""
    if run.refusals and not (run.meets_events):
        return run.refusals[0]
    return run.error and run.error.strip().splitlines()[-1]
