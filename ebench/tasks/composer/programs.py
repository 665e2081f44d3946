"""Writing a task's oracle and witness.

Both have the same outline. They differ in the function that each part becomes: its SQL, or its tool code.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from textwrap import indent

from ebench.sandbox.parsing import parse_expression
from ebench.tasks.catalog import Catalog, fields_read
from ebench.tasks.composer.bindings import Use, per_row_sql, with_sets
from ebench.tasks.task import Switch

FIRST_PAGE = Switch("first page", "read only the first page of a list", program="witness")

_SHARED = {
    "_top": """
def _top(rows, size, flipped, *orders):
    rows = [key for key in rows if orders[0][0][key] is not None]
    for values, descending in reversed(orders):
        rows = sorted(rows, key=lambda key: values[key], reverse=descending != flipped)
    cutoff([[values[key] for values, _ in orders] for key in rows], size)  # oracle
    return rows[:size]
""",
    "_named": """
def _named(names, name):
    rows = [key for key in names if str(names[key]).strip().lower() == str(name).strip().lower()]
    named(name, len(rows))  # oracle
    return rows[0]
""",
    "_rounded": """
def _rounded(value):
    return round(value, 9) if isinstance(value, float) else value
""",
    "_column": """
def _column(rows):
    return [key for key in {list(row.values())[0]: None for row in rows} if key is not None]
""",
    "_only": """
def _only(rows):
    return rows[0] if len(rows[0]) > 1 else list(rows[0].values())[0]
""",
    "pages": f"""
_lists = {{}}
def pages(tool, **arguments):
    call = (tool, repr(sorted(arguments.items())))
    if call not in _lists:
        reply = once(tool, **arguments)
        items = list(reply["items"])
        while reply["has_more"] and slip != "{FIRST_PAGE.name}":
            reply = tool(page=reply["page"] + 1, **arguments)
            items += reply["items"]
        _lists[call] = items
    return _lists[call]
""",
    "_row": """
def _row(table, field, key, needed, getter):
    row = _seen.setdefault((table, key), {field: key})
    if getter is not None and not all([name in row for name in needed]):
        row.update(once(getter, **{field: key}))
    return row
""",
    "_keys": """
def _keys(table, field, rows):
    found = {}
    for row in rows:
        row = row if isinstance(row, dict) else {field: row}
        if row[field] is not None:
            found[row[field]] = None
            _seen.setdefault((table, row[field]), {}).update(row)
    return list(found)
""",
    "_seen": "\n_seen = {}\n",
    "once": """
_replies = {}
def once(tool, **arguments):
    call = (tool, repr(sorted(arguments.items())))
    if call not in _replies:
        _replies[call] = tool(**arguments)
    return _replies[call]
""",
    "shift": """
def shift(moment, **amount):
    return (datetime.fromisoformat(moment) + timedelta(**amount)).isoformat(" ")
""",
    "datetime": "from datetime import datetime\n",
    "timedelta": "from datetime import timedelta\n",
}
# Names that a part's code may use besides its bindings and the tools.
PROVIDED = ("me", "now", "slip", *(name for name in _SHARED if not name.startswith("_")))


def miss_name(use: Use, description: str) -> str:
    return f"{use.function}: {description}"


@cache
def _body(code: str) -> str:
    """Code that is one expression gives its value."""
    try:
        parse_expression(f"({code}\n)")
    except SyntaxError:
        return code.rstrip()
    return f"return ({code.strip()}\n)" if "\n" in code.strip() or "#" in code else f"return {code.strip()}"


def _function(name: str, arguments: Iterable[str], body: str) -> str:
    return f"def {name}({', '.join(arguments)}):\n{indent(body, '    ')}\n"


def _in_sql(catalog: Catalog, use: Use) -> str:
    part, per_row = use.part, use.part.kind in ("condition", "measure")
    names = ["rows"] * per_row + list(use.bound)

    def statement(sql: str) -> str:
        return repr(with_sets(per_row_sql(catalog, part, sql) if per_row else sql))

    lines = [f"_sql = {statement(part.sql)}"]
    for description, sql in part.near_misses.items():
        lines += [f"if slip == {miss_name(use, description)!r}:", f"    _sql = {statement(sql)}"]
    found = f"sql({', '.join(['_sql', *(f'{name}={name}' for name in names)])})"
    if per_row:
        lines.append(f'return {{row["key"]: _rounded(row["value"]) for row in {found}}}')
    else:
        lines.append(f"return {'_column' if part.kind == 'source' else '_only'}({found})")
    return _function(use.function, names, "\n".join(lines))


def _in_code(catalog: Catalog, use: Use) -> str:
    part, names = use.part, list(use.bound)
    if part.kind in ("value", "action"):
        return _function(use.function, names, _body(part.code))
    table = catalog.domain.tables[part.of or ""]
    place = f"{part.of!r}, {table.fields[table.primary_key[0]]!r}"
    if part.kind == "source":
        inner = _function("_found", [], _body(part.code))
        return _function(use.function, names, f"{inner}return _keys({place}, _found())")
    getter = catalog.getters.get(part.of or "")
    row = f"_row({place}, _key, {fields_read(part)!r}, {getter.tool.name if getter else None})"
    inner = _function("_value", ["x"], _body(part.code))
    return _function(
        use.function, ["rows", *names], f"{inner}return {{_key: _rounded(_value({row})) for _key in rows}}"
    )


def program(catalog: Catalog, uses: Sequence[Use], lines: Sequence[str], *, oracle: bool) -> str:
    functions = [
        (_in_sql if oracle and use.part.kind != "action" else _in_code)(catalog, use) for use in uses
    ]
    text = "\n".join([*functions, *lines]) + "\n"
    for name, definition in _SHARED.items():  # each needs only later ones
        if re.search(rf"(?<![\w.]){name}[(.]", text):
            text = (
                re.sub(r"  # oracle" if oracle else r".*  # oracle\n", "", definition.lstrip()) + "\n" + text
            )
    return text
