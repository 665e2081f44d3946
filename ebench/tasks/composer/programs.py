"""Writing a task's oracle and witness.

Both have the same outline. They differ in the function that each part becomes: its SQL, or its tool code.
"""

from collections.abc import Sequence

from ebench.sandbox.parsing import unnumbered
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer.bindings import Use, per_row_sql
from ebench.tasks.derived import DerivedPart
from ebench.tasks.part_code import fields_read, function, names_read
from ebench.tasks.part_sql import with_sets
from ebench.tasks.task import Switch

FIRST_PAGE = Switch("first page", "read only the first page of a list", program="witness")
WEIGHED = "_weighed"  # how the oracle of a task with a level reports a number of rows to decide on
DUE = "_due"  # how an oracle of several jobs asks whether it must do one, or can take it from the right run
KEYS, VALUES = "_keys_of", "_values_of"  # `sql`, with just a source's keys, or a value for each key
FORGET = "_forget()"  # a witness's line after writes that its later reads must see

_FUNCTIONS = {
    "_top": """
def _top(rows, size, flipped, *orders):
    rows = [key for key in rows if orders[0][0][key] is not None]
    for values, descending in reversed(orders):
        rows = sorted(rows, key=lambda key: values[key], reverse=descending != flipped)
    return rows[:size]
""",
    "_named": """
def _named(names, name):
    return [key for key in names if str(names[key]).strip().lower() == str(name).strip().lower()][0]
""",
    "_forget": """
def _forget():
    for remembered in (_lists, _seen, _replies):
        for key in list(remembered):
            remembered.pop(key)
""",
    "_rounded": """
def _rounded(value):
    return round(value, 9) if isinstance(value, float) else value
""",
    "pages": f"""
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
    "_lists": "_lists = {}",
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
def once(tool, **arguments):
    call = (tool, repr(sorted(arguments.items())))
    if call not in _replies:
        _replies[call] = tool(**arguments)
    return _replies[call]
""",
    "_replies": "_replies = {}",
    "shift": """
def shift(moment, **amount):
    return (datetime.fromisoformat(moment) + timedelta(**amount)).isoformat(" ")
""",
    "datetime": "from datetime import datetime\n",
    "timedelta": "from datetime import timedelta\n",
}
# These also report ties and namesakes to the gates, and raise StopIteration when no row fits.
_ORACLE_FUNCTIONS = _FUNCTIONS | {
    "_top": """
def _top(rows, size, flipped, *orders):
    rows = [key for key in rows if orders[0][0][key] is not None]
    for values, descending in reversed(orders):
        rows = sorted(rows, key=lambda key: values[key], reverse=descending != flipped)
    cutoff([[values[key] for values, _ in orders] for key in rows], size)
    if size == 1 and not rows:
        raise StopIteration
    return rows[:size]
""",
    "_named": """
def _named(names, name):
    rows = [key for key in names if str(names[key]).strip().lower() == str(name).strip().lower()]
    named(name=name, matches=len(rows))
    if not rows:
        raise StopIteration
    return rows[0]
""",
    "_only": """
def _only(rows):
    if not rows:
        raise StopIteration
    return rows[0] if len(rows[0]) > 1 else list(rows[0].values())[0]
""",
}
# Names that a part's code may use besides its bindings and the tools.
PROVIDED = ("me", "now", "slip", *(name for name in _FUNCTIONS if not name.startswith("_")))


def miss_name(use: Use, description: str) -> str:
    return f"{use.function}: {description}"


def unless_nothing_fits(reads: Sequence[str], writes: Sequence[str]) -> list[str]:
    """An oracle's lines. A solver whom a slip leaves with no slot, say, stops there: that is no crash."""
    return [
        "try:",
        *(f"    {line}" for line in reads or ["pass"]),
        "except StopIteration:",
        "    pass",
        "else:",
        *(f"    {line}" for line in writes or ["pass"]),
    ]


def _in_sql(catalog: Catalog, use: Use) -> str:
    part, per_row = use.part, use.part.kind in ("condition", "measure")
    names = ["rows"] * per_row + list(use.bound)

    def statement(sql: str) -> str:
        return repr(with_sets(per_row_sql(catalog, part, sql) if per_row else sql))

    slips = {miss_name(use, description): sql for description, sql in part.near_misses.items()}
    for switch, condition in zip(use.switches, use.conditions, strict=True):
        slips[switch.name] = use.ignoring(condition).part.sql
    lines = [f"def {use.function}({', '.join(names)}):", f"    _sql = {statement(part.sql)}"]
    for slip, sql in slips.items():
        lines += [f"    if slip == {slip!r}:", f"        _sql = {statement(sql)}"]
    given = ", ".join(["_sql", *(f"{name}={name}" for name in names)])
    found = f"_only(sql({given}))" if part.kind == "value" else f"{VALUES if per_row else KEYS}({given})"
    return "\n".join([*lines, f"    return {found}\n"])


def _in_code(catalog: Catalog, use: Use) -> str:
    part, names = use.part, tuple(use.bound)
    if part.kind in ("value", "action"):
        return function(use.function, names, part.code)
    table = catalog.domain.tables[part.of or ""]
    place = f"{part.of!r}, {table.fields[table.primary_key[0]]!r}"
    if part.kind == "source":
        return function(use.function, names, f"_keys({place}, _found())", function("_found", (), part.code))
    getter = catalog.getters.get(part.of or "")
    row = f"_row({place}, _key, {list(fields_read(part.code))!r}, {getter.tool.name if getter else None})"
    values = f"{{_key: _rounded(_value({row})) for _key in rows}}"
    return function(use.function, ("rows", *names), values, function("_value", ("x",), part.code))


def _for_oracle(catalog: Catalog, use: Use) -> str:
    if use.part.kind != "action":
        return _in_sql(catalog, use)
    own = use.part.oracle_code if isinstance(use.part, DerivedPart) else ""
    return function(use.function, tuple(use.bound), own or use.part.code)


def program(catalog: Catalog, uses: Sequence[Use], lines: Sequence[str], *, oracle: bool) -> str:
    """The lines, after the parts' functions and the provided ones that they need."""
    pieces = [(_for_oracle if oracle else _in_code)(catalog, use) for use in uses]
    return with_provided([*pieces, "\n".join(lines) + "\n"], oracle=oracle)


def with_provided(own: Sequence[str], *, oracle: bool = False) -> str:
    """The pieces of a program, after the provided functions that they need."""
    pieces = list(own)
    provided = _ORACLE_FUNCTIONS if oracle else _FUNCTIONS
    for name, definition in provided.items():  # each needs only later ones
        if any(name in names_read(unnumbered(piece)) for piece in pieces if name in piece):
            pieces.insert(0, definition.lstrip())
    return "\n".join(pieces)
