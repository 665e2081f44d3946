"""A proof's calls and program, which use the tools as declared, in the form that an agent must send."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ebench.domain.faces import placeholders, python_name
from ebench.environment import Environment, Refusal
from ebench.environment.faces import FacedTool
from ebench.sandbox.parsing import parse
from ebench.tasks.task import Call

# A list is read to its end at once, since a reply need not tell the total.
_ADAPTER = """\
import json as _json

def _dig(value, path):
    for step in path:
        value = value[step]
    return value

def _place(into, path, kind, value):
    if kind == "string" and isinstance(value, (int, float)):
        value = _json.dumps(value)
    elif kind in ("integer", "number", "array", "object") and isinstance(value, str):
        value = _json.loads(value)
    elif kind in ("integer", "boolean") and isinstance(value, int):
        value = int(value) if kind == "integer" else bool(value)
    for step in path[:-1]:
        into[step] = into.get(step) or {}
        into = into[step]
    into[path[-1]] = value

def _flat(row, api):
    flat = dict(row) | {name: _dig(row, path) for name, path in api["fields"].items() if path[0] in row}
    for name in api["json"]:
        if flat.get(name) is not None:
            flat[name] = _json.dumps(flat[name], sort_keys=True, ensure_ascii=False)
    return flat

def _send(tool, api, values):
    sent = {}
    for path in api["nulls"]:
        _place(sent, path, None, None)
    for name, path, kind in api["arguments"]:
        if values.get(name) is not None or (name in values and name in api["clears"]):
            _place(sent, path, kind, values[name])
    return tool(sent)

def _call(tool, api, positional, named):
    whole = len(positional) == 1 and isinstance(positional[0], dict)
    values = (positional[0] if whole else dict(zip(api["order"], positional))) | named
    if "start" not in api:
        return _flat(_dig(_send(tool, api, values), api["reply"]["$data"]), api)
    rows, at = [], api["start"]
    while True:
        reply = _send(tool, api, values | at)
        found = _dig(reply, api["reply"]["$data"])
        rows += [_flat(row, api) for row in found]
        ended = [not _dig(reply, api["reply"][key]) for key in ("$has_more", "$next") if key in api["reply"]]
        if not api["size"] or len(found) < api["size"] or any(ended):
            break
        cursor = _dig(reply, api["reply"]["$next"]) if "$next" in api["reply"] else None
        at = at | {"$page": api["first"] + len(rows) // api["size"], "$offset": len(rows), "$cursor": cursor}
    skipped = ((values.get("page") or 1) - 1) * api["size"]
    return {"items": rows[skipped:], "page": values.get("page") or 1, "total": len(rows), "has_more": False}
"""


def outward_calls(environment: Environment, calls: Iterable[Call]) -> tuple[Call, ...]:
    """Without those that no face can express, which were refused."""

    def sent() -> Iterator[Call]:
        for call in calls:
            face = environment.faces.get(call.tool)
            with suppress(Refusal):
                yield replace(call, tool=face.name, arguments=face.outward(call.arguments)) if face else call

    return tuple(sent())


def outward_program(environment: Environment, code: str) -> str:
    if not environment.faces:
        return code
    tree, used = parse(code), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and (face := environment.faces.get(node.id)):
            node.id = f"_via_{node.id}"
            used[node.id] = face
    functions = (
        f"def {name}(*positional, **named):\n"
        f"    return _call({python_name(face.name)}, {_facts(face)!r}, positional, named)\n"
        for name, face in used.items()
    )
    return "\n".join([_ADAPTER, *functions, ast.unparse(tree), ""]) if used else code


def _facts(faced: FacedTool) -> dict[str, Any]:
    face, tool = faced.face, faced.tool
    slots = [slot for slot in face.slots.values() if slot.target]
    facts = {
        "order": [argument.name for argument in tool.arguments],
        "arguments": [(slot.target, slot.path, slot.schema.get("type")) for slot in slots],
        "nulls": face.nulls,
        "clears": [argument.name for argument in tool.arguments if argument.clearable],
        "fields": faced.paths,
        "json": [field.name for field in tool.fields if field.type == "json"],
        "reply": dict(placeholders(face.result)),
    }
    if not tool.spec.paged:
        return facts
    size = tool.spec.page_size if faced.position else 0
    return facts | {"start": faced.first_window, "size": size, "first": face.first_page}
