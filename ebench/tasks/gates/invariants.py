"""Whether a task breaks one of its domain's invariants."""

import json

from ebench.environment import Environment, Journal
from ebench.environment.access import tables_read
from ebench.environment.environment import once_per_environment


def breaks(environment: Environment, journal: Journal, sql: str) -> bool:
    """Whether more rows offend than before any task. None do in data that was filled. Raises Refusal."""
    if not (changed := journal.tables & tables_read(environment.domain, sql)):
        return False
    before, narrowed = _offenders(environment, sql), _narrowed(environment, sql)
    if before or not changed <= narrowed.keys():
        return len(environment.query(journal, sql)) > before
    return any(
        environment.query(journal, query, {"_changed": _cells(journal, table, column)})
        for table in sorted(changed)
        for column, query in narrowed[table]
    )


@once_per_environment
def _offenders(environment: Environment, sql: str) -> int:
    return len(environment.query(Journal(None), sql))


@once_per_environment
def _narrowed(environment: Environment, sql: str) -> dict[str, list[tuple[str, str]]]:
    from ebench.tasks.gates.narrowing import narrowed  # SQLGlot is slow to import

    return narrowed(environment.domain, sql)


def _cells(journal: Journal, table: str, column: str) -> str:
    """What the changed rows held in the column, or hold now, as JSON."""
    rows = (row for (name, _), images in journal.rows.items() if name == table for row in images if row)
    return json.dumps([*{row[column]: None for row in rows}])
