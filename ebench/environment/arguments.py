"""A tool's arguments: the schema that a model sees, and the reading of what it sends."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ebench.domain import Cell, Domain, Row
from ebench.domain.faces import Face, filled
from ebench.domain.tools import Parameter, Tool
from ebench.domain.values import EXPECTED, ColumnType, stored
from ebench.errors import suggest

_JSON_TYPES = {"integer": "integer", "decimal": "number", "boolean": "boolean"}
# Any stretch of a list, which only a face asks for.
START, SIZE = "_start", "_size"


class Refusal(ValueError):
    """A call that changed nothing. The message is for the agent."""

    status = 422
    """As HTTP would say it, for a domain whose errors have one."""

    def shaped(self, template: Any) -> Any:
        return filled(template, {"$message": str(self), "$status": self.status})


class NoSuchTool(Refusal):
    status = 404


class NoSuchRow(Refusal):
    status = 404


class Unbound(Refusal):
    """The product has the tool or argument, and the domain does not say what it does."""

    status = 501


class NothingToChange(Refusal):
    """An update was given none of these arguments."""

    def __str__(self) -> str:
        return f"Give at least one of: {', '.join(self.args)}."


class BadArguments(Refusal):
    """They do not fit the tool's schema."""

    status = 400


@dataclass(frozen=True)
class Argument:
    name: str
    type: ColumnType
    required: bool = True
    description: str = ""
    values: tuple[Cell, ...] = ()
    default: Cell = None
    references: str | None = None
    """The table that must have a row with this key."""
    keys_of: str | None = None
    """The table whose surrogate keys it takes."""
    column: str | None = None
    clearable: bool = False
    offers_null: bool = False
    """Whether its schema says that it is clearable."""

    def schema(self) -> dict[str, Any]:
        notes = [self.description] if self.description else []
        if self.type not in (*_JSON_TYPES, "text"):
            notes.append(f"Format: {EXPECTED[self.type].split(', ')[-1]}.")
        if self.default is not None:
            notes.append(f"Default: {json.dumps(shown(self.type, self.default), ensure_ascii=False)}.")
        schema: dict[str, Any] = {"type": _JSON_TYPES.get(self.type, "string")}
        # Providers take enums of non-empty text only.
        if self.values and all(isinstance(value, str) and value for value in self.values):
            schema["enum"] = list(self.values)
        elif self.values:
            notes.append(f"One of: {', '.join(map(json.dumps, self.values))}.")
        if self.offers_null:
            notes.append(f"Null clears it{'' if self.required else '; leave it out to keep it'}.")
            schema["type"] = [schema["type"], "null"]
            schema |= {"enum": [*schema["enum"], None]} if "enum" in schema else {}
        return schema | {"description": " ".join(notes)} if notes else schema

    def read(self, value: object) -> Cell:
        try:
            cell = stored(self.type, value)
        except ValueError as error:
            raise BadArguments(f"{self.name} {error}.") from None
        if self.values and cell not in self.values:
            raise BadArguments(f"{self.name} must be one of: {', '.join(map(str, self.values))}.")
        return cell


def shown(kind: ColumnType, cell: Cell) -> Cell:
    return bool(cell) if kind == "boolean" and cell is not None else cell


def selecting_columns(domain: Domain, tool: Tool) -> tuple[str, ...]:
    """The columns whose values a caller must give to select rows."""
    if tool.by is not None or tool.table is None or tool.kind not in ("get", "update", "delete"):
        return tool.by or ()
    return tuple(column for column in domain.tables[tool.table].primary_key if column != tool.mine)


def arguments_of(domain: Domain, tool: Tool) -> tuple[Argument, ...]:
    """Required arguments come first, which is also their order by position in code."""
    found = []
    if tool.kind == "search":
        found.append(Argument("query", "text", description="Text to look for, in any letter case."))
    if tool.table:
        by = selecting_columns(domain, tool)
        found += [_of_column(domain, tool.table, column, required=True) for column in by]
        found += [_of_column(domain, tool.table, column, required=False) for column in tool.filters]
        found += [_written(domain, tool, tool.table, column, column in by) for column in tool.takes]
    found += [_of_parameter(domain, name, spec) for name, spec in tool.parameters.items()]
    if tool.paged:
        note = f"Pages hold {tool.page_size} items."
        found.append(Argument("page", "integer", required=False, description=note, default=1))
    if tool.face:
        found = [_as_faced(argument, tool.face) for argument in found]
        found += [Argument(name, "integer", required=False) for name in (START, SIZE) if tool.paged]
    return tuple(sorted(found, key=lambda argument: not argument.required))


def _as_faced(argument: Argument, face: Face) -> Argument:
    """Tasks are derived from arguments, so these must say what the face insists on."""
    if not (slot := face.slot_for(argument.name)):
        return argument
    required = argument.required or slot.required
    # Where every argument must be sent, null is the only way to leave one out.
    clearable = argument.clearable and slot.nullable and (argument.required or slot.path not in face.nulls)
    listed = slot.schema.get("enum", ()) if argument.type == "text" and not argument.references else ()
    allowed = [value for value in argument.values or listed if isinstance(value, str) and value in listed]
    return replace(argument, required=required, clearable=clearable, values=tuple(allowed) or argument.values)


def _of_column(domain: Domain, table: str, column: str, /, **details: Any) -> Argument:
    spec, kind = domain.tables[table].columns[column], domain.type_of(table, column)
    return Argument(
        **{"name": domain.tables[table].fields[column], **details},
        type=kind,
        description=spec.description,
        values=tuple(stored(kind, value) for value in spec.values),
        references=spec.references,
        keys_of=domain.keyed_table(table, column),
    )


def _written(domain: Domain, tool: Tool, table: str, column: str, also_selects: bool) -> Argument:
    spec = domain.tables[table].columns[column]
    if tool.kind == "insert":
        default = stored(domain.type_of(table, column), spec.default)
        required = default is None and not spec.nullable
        return _of_column(domain, table, column, required=required, default=default, column=column)
    name = "new_" * also_selects + domain.tables[table].fields[column]
    alone = len(tool.takes) == 1
    nulls = {
        "clearable": (alone and spec.nullable) or column in tool.clears,
        "offers_null": column in tool.clears,
    }
    return _of_column(domain, table, column, name=name, required=alone, column=column, **nulls)


def _of_parameter(domain: Domain, name: str, spec: Parameter) -> Argument:
    kind, keys_of = spec.type, None
    if spec.references:
        key = domain.tables[spec.references].primary_key[0]
        kind, keys_of = domain.type_of(spec.references, key), domain.keyed_table(spec.references, key)
    values = tuple(stored(kind, value) for value in spec.values)
    required = spec.required and spec.default is None
    default = stored(kind, spec.default)
    return Argument(name, kind, required, spec.description, values, default, spec.references, keys_of)


def as_mapping(arguments: object) -> dict[str, Any]:
    """Arguments as a model may send them: nothing, a mapping, or its JSON."""
    if type(arguments) is dict:
        return arguments.copy()
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments.strip() or "{}", strict=False)
        except (ValueError, RecursionError) as error:
            raise BadArguments(f"The arguments are not valid JSON: {error}.") from None
    if arguments is None:
        return {}
    if not isinstance(arguments, Mapping):
        raise BadArguments("The arguments must be a JSON object.")
    return dict(arguments)


def named_arguments(
    tool: str, names: Sequence[str], positional: tuple[Any, ...], named: dict[str, Any]
) -> dict[str, Any]:
    """The arguments of a call from code, which may give them by position, or as one dict."""
    if not positional:
        return named
    if len(positional) == 1 and isinstance(positional[0], dict):
        return positional[0] | named
    if len(positional) > len(names) or named.keys() & names[: len(positional)]:
        raise BadArguments(f"{tool} takes these arguments, each once: {', '.join(names) or 'none'}.")
    return dict(zip(names, positional, strict=False)) | named


def read_arguments(expected: Sequence[Argument], given: Mapping[str, Any]) -> Row:
    """Every argument's stored value. Null counts as left out, because models send it for that."""
    values: Row = {}
    for argument in expected:
        value = given.get(argument.name)
        values[argument.name] = argument.default if value is None else argument.read(value)
    for name in given:
        if name not in values:
            raise BadArguments(f"There is no argument {name!a}. {suggest(name, values)}")
    for argument in expected:
        cleared = argument.clearable and argument.name in given
        if argument.required and values[argument.name] is None and not cleared:
            raise BadArguments(f"{argument.name} is required.")
    return values
