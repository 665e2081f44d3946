"""The first decision that went wrong, which explains a miss better than all that followed from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ebench.domain import Cell, Domain
from ebench.grading.activity import Activity
from ebench.grading.verdict import Breach, Verdict


@dataclass(frozen=True)
class Decision:
    request: Cell
    """The key of the row that it decides."""
    right: str
    """What was to be done and why, in a sentence."""
    rule: str | None = None
    """The one under which it is declined."""
    rows: tuple[tuple[str, tuple[Cell, ...]], ...] = ()
    """The table and key of each expected change that comes from it."""


def with_first_wrong(
    domain: Domain, verdict: Verdict, decisions: Sequence[Decision], activity: Activity
) -> Verdict:
    declined = {each.request: each.rule for each in activity.declined}
    missing = {
        (change.table, tuple(change.row[column] for column in table.primary_key))
        for change in verdict.missing
        if (table := domain.tables.get(change.table))
    }
    for place, each in enumerate(decisions, 1):
        if declined.get(each.request) != each.rule or not missing.isdisjoint(each.rows):
            detail = f"The first to go wrong was decision {place} of {len(decisions)}. {each.right}"
            return replace(verdict, breaches=(Breach("wrong decision", detail), *verdict.breaches))
    return verdict
