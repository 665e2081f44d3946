"""An action's code: one call for each row. An update of the whole row, as many a PUT is, first reads what stays."""

from typing import Any

from ebench.domain.names import quoted
from ebench.environment.arguments import Argument
from ebench.environment.tools import BoundTool
from ebench.tasks.derived.views import getters, key_of


def resent_by(tool: BoundTool) -> list[Argument]:
    """The arguments that an update needs even where they stay as they are. One that needs the name is such."""
    table = tool.spec.table or ""
    needed = [a for a in tool.arguments if a.required and a.column and tool.spec.kind == "update"]
    if not any(argument.column == tool.domain.tables[table].label for argument in needed):
        return []
    getter = getters(tool.domain).get(table)
    readable = getter and all(a.column in getter.shown and a.type not in ("json", "blob") for a in needed)
    return needed if readable else []


def calling(tool: BoundTool, rows: str, values: dict[str, str]) -> dict[str, Any]:
    """The part's `code`, and its `oracle_code` if that differs. `values` has the code for each argument."""

    def loop(more: dict[str, str], *first: str) -> str:
        call = f"{tool.name}({', '.join(f'{name}={value}' for name, value in (values | more).items())})"
        return "\n    ".join([f"for one in {rows}:", *first, call])

    kept = [argument for argument in resent_by(tool) if argument.name not in values]
    if not kept:
        return {"code": loop({})}
    table = tool.spec.table or ""
    getter = getters(tool.domain)[table]
    shown = {a.name: f"_row_now[{getter.shown[a.column or '']!r}]" for a in kept}
    stored = {a.name: f"{'bool' * (a.type == 'boolean')}(_row_now[{a.column!r}])" for a in kept}
    query = f"SELECT * FROM {quoted(table)} WHERE {quoted(key_of(tool.domain, table) or '')} = :key"
    return {
        "code": loop(shown, f"_row_now = {getter.tool.name}({getter.required[0].name}=one)"),
        "oracle_code": loop(stored, f"_row_now = sql({query!r}, key=one)[0]"),
    }
