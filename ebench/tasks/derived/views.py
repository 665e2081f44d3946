"""What the read tools show of each table."""

from collections.abc import Iterator
from dataclasses import dataclass

from ebench.domain import Cell, Domain
from ebench.domain.names import identifiers, role
from ebench.environment.arguments import Argument, selecting_columns
from ebench.environment.statements import field_name
from ebench.environment.tools import BoundTool
from ebench.tasks.part_sql import with_values


def key_of(domain: Domain, table: str) -> str | None:
    """The key column of a table whose rows can form a set."""
    first, *others = domain.tables[table].primary_key
    return None if others else first


def variable(words: str) -> str:
    return identifiers([words])[words]


def take_name(argument: Argument) -> str:
    """`playlist` for the argument `playlist_id`."""
    return variable(role(argument.name)) if argument.references else argument.name


@dataclass(frozen=True)
class View:
    """The rows of `table` that a tool shows: its own, or those that its column `via` refers to."""

    tool: BoundTool
    table: str
    via: str | None
    shown: dict[str, str]
    """The tool's field for each path of `table`."""

    @property
    def name(self) -> str:
        return f"{self.tool.name}.{self.via}" if self.via else self.tool.name

    @property
    def key_field(self) -> str:
        return self.shown[self.tool.domain.tables[self.table].primary_key[0]]

    @property
    def renames(self) -> dict[str, str]:
        """The tool's field for each name that parts use in `x["name"]`."""
        return {field_name(self.tool.domain, self.table, path): field for path, field in self.shown.items()}

    @property
    def required(self) -> list[Argument]:
        return [argument for argument in self.tool.arguments if argument.required]

    @property
    def once_each(self) -> bool:
        """Whether a row of `table` can appear only once in the tool's result."""
        domain, spec = self.tool.domain, self.tool.spec
        fixed = {self.via, spec.mine, *selecting_columns(domain, spec)}
        table = domain.tables[spec.table or ""]
        return not self.via or any(fixed >= set(group) for group in (table.primary_key, *table.unique_sets))

    def source_sql(self, **bound: str) -> str:
        """The tool's FROM and WHERE."""
        return self.with_arguments(self.tool.sql.source, **bound)

    def with_arguments(self, sql: str, /, **bound: str) -> str:
        """The tool's SQL with required arguments under their takes' names, others at their defaults, or as `bound`."""
        names = {
            a.name: f":{take_name(a)}" if a.required else literal(a.default) for a in self.tool.arguments
        } | bound
        return with_values(sql, names)


def literal(value: Cell) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value)


def views(domain: Domain, *kinds: str) -> Iterator[View]:
    for name, spec in domain.tools.items():
        if spec.kind not in kinds or spec.table is None:
            continue
        tool = BoundTool(domain, name)
        shown = {field.path: field.name for field in tool.fields if field.path}
        if key_of(domain, spec.table) in shown:
            yield View(tool, spec.table, None, shown)
        for via, column in domain.tables[spec.table].columns.items():
            if column.references and via in shown and via not in (spec.mine, *(spec.by or ())):
                if column.internal:
                    continue
                inner = {p.removeprefix(f"{via}."): f for p, f in shown.items() if p.startswith(f"{via}.")}
                key = domain.tables[column.references].primary_key[0]
                yield View(tool, column.references, via, inner | {key: shown[via]})


def getters(domain: Domain) -> dict[str, View]:
    """For each table, the tool that shows most of a row, given its key."""
    found = [
        view
        for view in views(domain, "get")
        if not view.via
        and len(view.required) == 1
        and selecting_columns(domain, view.tool.spec) == domain.tables[view.table].primary_key
    ]
    return {view.table: view for view in sorted(found, key=lambda view: len(view.shown))}
