"""A drafted domain's text, with the product's tools in place of the guessed ones."""

import builtins
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from ebench.domain import Domain
from ebench.domain.faces import Face
from ebench.domain.names import identifiers
from ebench.domain.scalars import as_json, plain
from ebench.importing.apis.binding import Binding
from ebench.importing.apis.intents import Intents, NotOrdinary
from ebench.importing.apis.operations import Api, Operation
from ebench.importing.apis.replies import error_shape
from ebench.importing.drafting.writing import comment, flow
from ebench.tasks.composer.programs import PROVIDED

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TYPES = {"string": "text", "integer": "integer", "number": "decimal", "boolean": "boolean"}
_LINE = 110
_DEEPEST = 20  # a domain's YAML has a limit, and a schema starts some levels down
_IN_PROGRAMS = {*PROVIDED, *dir(builtins), "sql", "named", "cutoff", "tell", "x", "n", "s", "rows", "one"}


@dataclass(frozen=True)
class Bound:
    text: str
    unbound: list[str]
    """Each operation that is a stub, and why."""
    partly: list[str]
    """Each operation with optional arguments that stand for nothing."""


def with_tools(text: str, domain: Domain, api: Api) -> Bound:
    """`text` is the YAML that `domain` was read from."""
    intents, unbound, partly = Intents(domain, api.operations), [], []
    lines = ["tools:"]
    names = identifiers(operation.name for operation in api.operations)
    for operation in api.operations:
        name = names[operation.name] + "_tool" * (names[operation.name] in _IN_PROGRAMS)
        lines.append(f"  {flow(name)}:")
        try:
            entry = Binding(domain, operation, intents.of(operation)).entry()
            if loose := _unmapped(operation, entry["face"].get("arguments", {})):
                partly.append(f"{operation.name}: {', '.join(loose)}")
                lines.append("    " + comment(f"A call is refused if it uses: {', '.join(loose)}."))
        except NotOrdinary as reason:
            unbound.append(f"{operation.name}: {reason}")
            entry = _stub(operation)
            lines.append(f"    {comment(f'Unbound, since {reason}. Every call is refused.')}")
            lines.append(f"    {comment('To complete it, make its kind sql, and add a query or effects.')}")
        called = {"name": operation.name} if name != operation.name else {}
        entry["face"] = called | entry["face"] | {"parameters": _as_written(operation.parameters)}
        lines += [*_block(entry, 2), ""]
    if error := error_shape(api.operations):
        lines = [*_block({"error": error}, 0), *lines]
    return Bound(_replacing(text, "tools", lines), unbound, partly)


def _unmapped(operation: Operation, arguments: dict[str, str]) -> list[str]:
    slots = Face(parameters=operation.parameters, arguments=arguments).slots
    loose = [
        p for p, slot in slots.items() if not (slot.target or any(a.startswith(f"{p}.") for a in arguments))
    ]
    return [path for path in loose if not any(path.startswith(f"{other}.") for other in loose)]


def _stub(operation: Operation) -> dict[str, Any]:
    """With its arguments mapped to parameters, so that only the SQL is left to write."""
    slots = {name: s for name, s in Face(parameters=operation.parameters).slots.items() if len(s.path) == 1}
    names = identifiers(slots)
    parameters = {
        names[name]: {"type": _TYPES.get(str(slot.schema.get("type")), "json")}
        | ({} if slot.required else {"required": False})
        for name, slot in slots.items()
    }
    head = {"kind": "unbound", "description": operation.description}
    return head | ({"parameters": parameters, "face": {"arguments": names}} if slots else {"face": {}})


def _as_written(schema: dict[str, Any]) -> Any:
    """As JSON text where YAML would not read it back the same."""

    def survives(value: Any, depth: int) -> bool:
        if isinstance(value, dict | list):
            inner = value.values() if isinstance(value, dict) else value
            return depth < _DEEPEST and all(survives(each, depth + 1) for each in inner)
        return isinstance(value, str) or as_json(plain(json.dumps(value))) == value

    return schema if survives(schema, 0) else json.dumps(schema, ensure_ascii=False)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and not ("\n" in value and value.replace("\n", "").isprintable()):
        return flow(value)
    return json.dumps(value, ensure_ascii=False)


def _block(mapping: dict[str, Any], indent: int) -> Iterator[str]:
    for key, value in mapping.items():
        start = f"{'  ' * indent}{flow(key)}:"
        line = f"{start} {_flow(value)}"
        if isinstance(value, dict) and value and (len(line) > _LINE or key == "face"):
            yield from (start, *_block(value, indent + 1))
        else:
            yield line


def _replacing(text: str, section: str, lines: list[str]) -> str:
    """With the comment above the section gone too."""
    old = text.split("\n")
    root: Any = yaml.compose(text, _LOADER)
    keys = {key.value: key.start_mark.line for key, _ in root.value}
    start = keys[section]
    end = min((line for line in keys.values() if line > start), default=len(old))
    while old[start - 1].startswith("#"):
        start -= 1
    while old[end - 1].startswith("#"):
        end -= 1
    return "\n".join([*old[:start], *lines, *old[end:]])
