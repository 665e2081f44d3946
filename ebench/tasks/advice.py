"""What an author could add to a domain to get more tasks from it."""

from collections.abc import Iterator

from ebench.domain import Domain, Problem
from ebench.environment import unreachable_tables
from ebench.environment.tools import BoundTool
from ebench.tasks.catalog import Catalog


def advice(domain: Domain) -> Iterator[Problem]:
    """The most limiting first. None of these makes the domain invalid."""
    catalog, unreachable = Catalog(domain), unreachable_tables(domain)
    for name in unreachable:
        yield Problem(
            ("tables", name),
            "is reached by no tool",
            "Give it a tool, and tasks can be about it."
            if domain.has_faces
            else "The domain will not build until a tool reads or writes it, or it is removed.",
        )
    yield from _action_advice(catalog)
    for name, table in domain.tables.items():
        if name not in unreachable and len(table.primary_key) == 1:
            yield from _table_advice(catalog, name)


def _action_advice(catalog: Catalog) -> Iterator[Problem]:
    domain = catalog.domain
    actions = [part for part in catalog.parts.values() if part.kind == "action"]
    if not any(part.weight for part in catalog.parts.values() if part.kind in ("action", "recipe")):
        count = len(domain.tasks)
        yield Problem(
            ("tools",),
            "give no action, so no task can be composed",
            f"Build the written tasks alone with --tasks {count}."
            if count
            else "List an action under parts, or remove `derive: listed`."
            if actions
            else "Add an insert, update or delete tool, and a list tool that shows the rows it acts on.",
        )
    yield from idle_tools(catalog)


def idle_tools(catalog: Catalog) -> Iterator[Problem]:
    actions = [part for part in catalog.parts.values() if part.kind == "action"]
    called = {tool for part in actions for tool in catalog.tools_called(part)}
    for name, tool in catalog.domain.tools.items():
        if tool.writes and name not in called:
            advice = f"{_way_to_an_action(BoundTool(catalog.domain, name))}, or write an action part for it."
            yield Problem(("tools", name), "yields no action, so no composed task calls it", advice)


def _way_to_an_action(tool: BoundTool) -> str:
    spec, required = tool.spec, [argument for argument in tool.arguments if argument.required]
    for argument in (argument for argument in required if argument.name in spec.parameters):
        if not (argument.references or argument.values or argument.type == "boolean"):
            return f'Nothing says what to state for "{argument.name}". Give it `values`, or take a column instead'
        if argument.references and spec.kind == "update":
            return f'In an update only a column can refer to a row. Take one instead of "{argument.name}"'
    optional = [argument.name for argument in tool.arguments if argument.references]
    if optional and not any(argument.references for argument in required) and spec.kind == "insert":
        return f"An action goes through the rows of a required reference. Require {' or '.join(optional)}"
    return "Let it take the key of a row that a list tool shows"


def _table_advice(catalog: Catalog, name: str) -> Iterator[Problem]:
    domain, table, at = catalog.domain, catalog.domain.tables[name], ("tables", name)
    plural = domain.plural(name)
    if not any(part.kind == "source" and part.of == name for part in catalog.parts.values()):
        if name != domain.actor:
            yield Problem(
                at, "has no list tool that shows its key", f"Add one, and tasks can pick {plural} from it."
            )
        return
    tools = [tool for tool in domain.tools.values() if tool.table == name and not tool.writes]
    shown = {column for tool in tools for column in tool.show or table.columns}
    shown |= {column for tool in tools for column in (*(tool.by or ()), tool.mine) if column}
    hidden = [column for column in table.columns if column not in (*shown, *table.primary_key)]
    if hidden and name not in catalog.getters and name != domain.actor:
        yield Problem(
            at, "has no get tool", f"Add one, and tasks can filter {plural} by {', '.join(hidden[:4])}."
        )
    texts = [
        column
        for column, spec in table.columns.items()
        if spec.type == "text" and not (spec.generated or spec.references or spec.values or spec.free_text)
    ]
    if not table.label and texts and any(link.parent == name for link in domain.references):
        yield Problem(
            at,
            "has no label",
            f"Add one, such as `label: {texts[0]}`, and tasks can name one of the {plural}.",
        )
