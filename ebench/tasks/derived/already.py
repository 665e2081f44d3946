"""The condition under which an update would leave a row as it is."""

from collections.abc import Mapping

from ebench.domain.names import quoted
from ebench.domain.parts import Part
from ebench.environment.tools import BoundTool
from ebench.tasks.derived.listings import own_key, pages_code
from ebench.tasks.derived.views import View


def already_so(
    tool: BoundTool, written: Mapping[str, str | bool | None], listing: View | None
) -> Part | None:
    """`written` gives each column's flag, its binding's name, or None. With a listing, the update is of a link row.

    None if every call changes something, such as a time stamp, or if the listing does not show a column.
    """
    domain, table = tool.domain, tool.spec.table or ""
    wanted = {
        c: (f":{v}", v) if isinstance(v, str) else ("NULL" if v is None else str(int(v)), str(v))
        for c, v in written.items()
    }
    for column, sql in tool.spec.set.items():
        # SQLGlot is slow to import, and playing a task has no use for it.
        from ebench.tasks.conjuncts import column_test

        if not (fixed := column_test(f"c = {sql}")):
            return None
        wanted[column] = (f"({sql}\n)", repr(fixed.value))
    shown = {f.path: f.name for f in listing.tool.fields} if listing else domain.tables[table].fields
    if not wanted or not all(column in shown for column in wanted):
        return None
    row = "r" if listing else "x"
    sql = " AND ".join(f"x.{quoted(column)} IS {value}" for column, (value, _) in wanted.items())
    code = " and ".join(f'{row}["{shown[column]}"] == {value}' for column, (_, value) in wanted.items())
    if listing is None:
        return Part(kind="condition", of=table, sql=sql, code=code, weight=0)
    key_sql, key_code = own_key(domain, listing.table)
    return Part(
        kind="condition",
        of=listing.table,
        sql=f"{key_sql} IN (SELECT x.{quoted(listing.via or '')} {listing.source_sql()} AND {sql})",
        code=f'any(r["{listing.key_field}"] == {key_code} and {code} for r in {pages_code(listing)})',
        weight=0,
    )
