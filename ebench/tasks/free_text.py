"""How much of the text that a solver writes is graded."""

from collections.abc import Sequence
from dataclasses import replace

from ebench.domain import Domain
from ebench.grading import Change
from ebench.tasks.task import Candidate


def with_free_text(domain: Domain, candidate: Candidate, changes: Sequence[Change]) -> tuple[Change, ...]:
    """The expected changes, marked with the columns that the request leaves open."""

    def marked(change: Change) -> Change:
        columns, stated = domain.tables[change.table].columns, candidate.stated.values()
        free = [name for name, cell in change.row.items() if columns[name].free_text and cell not in stated]
        return replace(change, free=tuple(free))

    return tuple(marked(change) if change.op == "insert" else change for change in changes)
