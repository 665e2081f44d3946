"""One candidate before the seven gates, and those of its products and its kind. Each returns the reason for a rejection, or None."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from ebench.environment import Environment
from ebench.tasks.gates import answers, clauses, fairness, gaps, products, uniqueness
from ebench.tasks.gates.evidence import NOT_APPLICABLE, Evidence
from ebench.tasks.identity import diff_of
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.task import PRODUCT_GATE, Candidate, Judgement

_GATES: dict[str, Callable[[Evidence], str | None]] = {
    "changes_something": answers.changes_something,
    "solvable": answers.solvable,
    "one_answer": uniqueness.one_answer,
    "information_gap": gaps.information_gap,
    "tool_gap": gaps.tool_gap,
    "every_clause_counts": clauses.every_clause_counts,
    "fair": fairness.fair,
}


def validate_one(
    gates: tuple[str, ...], environment: Environment, candidate: Candidate
) -> tuple[Judgement, str]:
    """The judgement on a candidate alone, and the signature of its diff if it passed."""
    evidence = Evidence(environment, candidate)
    outcomes: dict[str, Literal["passed", "failed", "not_applicable"]] = {}
    tests = {gate: _GATES[gate] for gate in gates}
    kind = KINDS.get(candidate.kind)
    if len(environment.domain.products) > 1:
        in_vain = bool(kind and kind.looks_in_vain)
        tests[PRODUCT_GATE] = partial(products.every_product_counts, may_look_in_vain=in_vain)
    if kind and kind.proof and (candidate.level or not kind.composed):
        tests["true_to_kind"] = kind.proof
    for gate, test in tests.items():
        reason = test(evidence)
        if reason and reason is not NOT_APPLICABLE:
            return Judgement(candidate, outcomes | {gate: "failed"}, reason), ""
        outcomes[gate] = "not_applicable" if reason else "passed"
    passed = tuple(gate for gate, outcome in outcomes.items() if outcome == "passed")
    task = evidence.task(passed)
    judgement = Judgement(replace(candidate, proved_id=task.id), outcomes, task=task)
    return judgement, diff_of(environment.domain, task)
