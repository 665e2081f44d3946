"""Values that only the API knows: many a schema has `status TEXT` where the API has an enum."""

from contextlib import suppress
from dataclasses import replace

from ebench.domain import Domain
from ebench.domain.faces import Face
from ebench.importing.apis.binding import Binding
from ebench.importing.apis.intents import Intents, NotOrdinary
from ebench.importing.apis.operations import Api
from ebench.importing.sources.source import Source, SourceColumn, SourceTable


def with_enums(source: Source, domain: Domain, api: Api) -> Source:
    """`domain` was drafted from `source`. Where there are rows, they know better."""
    if source.sample:
        return source
    written = _written(domain, api)

    def listed(table: SourceTable, column: SourceColumn) -> SourceColumn:
        values = written.get((table.name, column.name), [])
        unique = any(column.name in group for group in (table.primary_key, *table.unique))
        checked = any(column.name in check for check in table.checks)
        if not values or column.type != "text" or column.values or unique or checked or table.inserted:
            return column
        return replace(column, values=tuple(dict.fromkeys([*values, *filter(None, [column.default])])))

    tables = (replace(t, columns=tuple(listed(t, column) for column in t.columns)) for t in source.tables)
    return replace(source, tables=tuple(tables))


def _written(domain: Domain, api: Api) -> dict[tuple[str, str], list[str]]:
    """A filter's enum is no evidence, since it may hold a word such as `all`."""
    found: dict[tuple[str, str], list[str]] = {}
    intents = Intents(domain, api.operations)
    for operation in api.operations:
        with suppress(NotOrdinary):
            entry = Binding(domain, operation, intents.of(operation)).entry()
            face = Face(parameters=operation.parameters, arguments=entry["face"].get("arguments", {}))
            table = domain.tables[entry["table"]]
            for column in entry.get("takes", ()):
                slot = face.slot_for(table.fields[column])
                if slot and not table.columns[column].references:
                    values = [value for value in slot.schema.get("enum", ()) if isinstance(value, str)]
                    found.setdefault((entry["table"], column), []).extend(values)
    return found
