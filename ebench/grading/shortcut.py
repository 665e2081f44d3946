"""A quick proof that two net diffs are the same, which spares most passing diffs the search for a renaming."""

from collections import Counter
from collections.abc import Sequence

from ebench.grading.netting import Tables
from ebench.grading.verdict import Change


def plainly_same(tables: Tables, expected: Sequence[Change], actual: Sequence[Change]) -> bool:
    """Whether they hold the very same cells, but for those that cannot matter. False proves nothing."""
    if any(change.mentions for change in expected):
        return False
    graded = _graded(tables, expected)

    def outline(changes: Sequence[Change]) -> Counter[object]:
        return Counter(
            (change.table, *map(change.row.get, graded[change.table]))
            if change.op == "insert" and change.table in graded
            else (
                (change.table, change.op),
                *(row and (*row.items(),) for row in (change.before, change.after)),
            )
            for change in changes
        )

    return outline(expected).items() == outline(actual).items()


def _graded(tables: Tables, expected: Sequence[Change]) -> dict[str, list[str]]:
    """For the inserts of each table, the columns that are neither free in all nor a key that nothing uses."""
    free: dict[str, set[str]] = {}
    for table, names in {(change.table, change.free) for change in expected if change.op == "insert"}:
        free[table] = free.get(table, set(names)).intersection(names)
    rewritten = {change.table for change in expected if change.op == "update"}
    used = {
        holder.origin
        for table in {*free, *rewritten}
        for name, holder in tables[table].holders.items()
        if holder.origin != (table, name) or tables[table].key != (name,)
    }
    graded = {}
    for table, open_columns in free.items():
        layout = tables[table]
        loose = {
            name
            for name in layout.generated | open_columns
            if name not in layout.holders or (name in layout.generated and (table, name) not in used)
        }
        loose.difference_update(*(holder.scope for holder in layout.holders.values()))
        graded[table] = [name for name in layout.columns if name not in loose]
    return graded
