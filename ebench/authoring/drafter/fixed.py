"""What the drafter may not change, because it is the user's own: the schema, the real tools, the file of rows."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from ebench.domain import Domain, Problem
from ebench.domain.base import Location

_OF_A_TABLE = ("unique", "checks", "foreign_keys", "only_for")
_OF_A_COLUMN = (
    *("type", "references", "on_delete", "nullable", "unique", "default"),
    *("values", "min", "max", "max_length", "generated"),
)


@dataclass(frozen=True)
class Fixed:
    name: str
    imported: Domain | None = None
    """The domain as it was imported. With none, only `name` and `data` are fixed."""
    tools: bool = False
    """Its tools are the product's real ones."""
    actor: bool = False
    """The user chose the actor."""

    def __str__(self) -> str:
        facts = ["`name`, `data`" + ", `actor`" * self.actor]
        if self.imported:
            facts += [
                f"which tables and columns there are; a table's key, {', '.join(_OF_A_TABLE)}, and rows that are listed",
                f"a column's {', '.join(_OF_A_COLUMN)} (narrow a column with its `fill`)",
            ]
        if self.tools:
            facts.append(
                "`error`; which tools there are; a tool's description and only_for; its face's name and parameters, "
                "and unless it is unbound its face's fields and result"
            )
        return "\n".join(f"- {fact}" for fact in facts)

    def problems(self, domain: Domain) -> Iterator[Problem]:
        was = dict(self._facts(self.imported)) if self.imported else {("name",): self.name, ("data",): None}
        now = dict(self._facts(domain))
        for at, value in was.items():
            if at in now and now[at] != value:
                advice = (
                    f"Make it {json.dumps(to_jsonable_python(value), ensure_ascii=False)} again, or undo."
                )
                yield Problem(at, "is the user's own, and cannot be changed", advice)

    def _facts(self, domain: Domain) -> Iterator[tuple[Location, Any]]:
        for key in ("data", "name", *["actor"] * self.actor, *["error"] * self.tools):
            yield (key,), getattr(domain, key)
        if not self.imported:
            return
        yield ("tables",), sorted(domain.tables)
        for name, table in domain.tables.items():
            at = ("tables", name)
            yield (*at, "columns"), list(table.columns)
            yield (*at, "key"), table.primary_key
            yield from (((*at, key), getattr(table, key)) for key in _OF_A_TABLE)
            if name in self.imported.tables and isinstance(self.imported.tables[name].rows, tuple):
                yield (*at, "rows"), table.rows
            for column, spec in table.columns.items():
                yield from (((*at, "columns", column, key), getattr(spec, key)) for key in _OF_A_COLUMN)
        if self.tools:
            yield ("tools",), sorted(domain.tools)
            for name, tool in domain.tools.items():
                yield from ((("tools", name, key), getattr(tool, key)) for key in ("description", "only_for"))
                is_stub = name in self.imported.tools and self.imported.tools[name].kind == "unbound"
                for key in ("name", "parameters", *(() if is_stub else ("fields", "result"))):
                    yield ("tools", name, "face", key), getattr(tool.face, key, None)
