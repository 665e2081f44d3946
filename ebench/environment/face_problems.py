"""Whether each face fits its tool, and leaves all that the tool shows within an agent's reach."""

import re
from collections import Counter
from collections.abc import Iterator

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.domain.faces import OF_A_PAGE, OF_AN_ERROR, PAGING, POSITIONS, Face, placeholders, python_name
from ebench.domain.json_schemas import BadReference
from ebench.environment.arguments import SIZE, START
from ebench.environment.tools import BoundTool
from ebench.environment.user_tools import USER_TOOLS

RESERVED_NAMES = (*USER_TOOLS, "exec_code", "finish")


def is_tool_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_.-]{1,128}", name)) and name not in RESERVED_NAMES


def schema_problems(domain: Domain) -> Iterator[Problem]:
    """A tool cannot be made ready while there are any."""
    for name, tool in domain.tools.items():
        if tool.face and (fault := schema_fault_of(tool.face)):
            yield Problem(("tools", name, "face", "parameters"), fault)


def schema_fault_of(face: Face) -> str | None:
    from ebench.environment.validation import schema_fault  # slow to import, and few domains have faces

    try:
        fault = schema_fault(face.schema_in_full)
    except BadReference as error:
        return str(error)
    if fault:
        return f"is not a valid JSON Schema: {fault}"
    return None if face.schema_in_full.get("type") == "object" else "must have the type object"


def face_problems(domain: Domain) -> Iterator[Problem]:
    yield from unknown(("error",), dict(placeholders(domain.error)), OF_AN_ERROR, "a part of an error")
    if domain.error is not None and "$message" not in dict(placeholders(domain.error)):
        yield Problem(("error",), "has no place for the reason", "Put $message in it.")
    shown = {
        name: python_name(tool.face.name or name) if tool.face else name
        for name, tool in domain.tools.items()
    }
    counts = Counter(shown.values())
    for name, tool in domain.tools.items():
        if not (face := tool.face):
            continue
        at, bound = ("tools", name, "face"), BoundTool(domain, name)
        if not is_tool_name(face.name or name):
            yield Problem((*at, "name"), "cannot be a tool's name", "Use letters, digits, _, - and dots.")
        if counts[shown[name]] > 1:
            yield Problem((*at, "name"), f'is "{shown[name]}" in code, as another tool is', "Rename one.")
        if tool.kind != "unbound":
            yield from _argument_problems((*at, "arguments"), bound, face)
            yield from _reply_problems(at, bound, face)


def _argument_problems(at: Location, tool: BoundTool, face: Face) -> Iterator[Problem]:
    targets, paged = list(face.arguments.values()), tool.spec.paged
    own = [a for a in tool.arguments if not (paged and a.name in ("page", START, SIZE))]
    yield from unknown(at, face.arguments, face.slots, "a property of its parameters")
    yield from unknown(at, targets, [*(a.name for a in own), *PAGING * paged], "an argument of the tool")
    for argument in own:
        if argument.name not in targets:
            yield Problem(at, f'gives the tool no "{argument.name}"', "Map a property to it, or remove it.")
    for path, slot in face.slots.items():
        around = slot.schema["required"] or any(mapped.startswith(f"{path}.") for mapped in face.arguments)
        if slot.required and not (slot.target or around):
            yield Problem(at, f'leaves out "{path}", which is required', "Map it to an argument of the tool.")
    if (size := face.slot_for("$size")) and size.required and not face.slot_for(*POSITIONS):
        yield Problem(at, "cannot reach a second page", f"Map a property to one of {', '.join(POSITIONS)}.")
    if sum(target in POSITIONS for target in targets) > 1:
        yield Problem(at, f"has more than one of {', '.join(POSITIONS)}", "Keep one.")


def _reply_problems(at: Location, tool: BoundTool, face: Face) -> Iterator[Problem]:
    used = dict(placeholders(face.result))
    yield from unknown((*at, "result"), used, ["$data", *OF_A_PAGE * tool.spec.paged], "a part of its reply")
    if "$data" not in used:
        yield Problem((*at, "result"), "has no place for the rows", "Put $data in it.")
    if face.slot_for("$cursor") and "$next" not in used:
        yield Problem((*at, "result"), "never gives the cursor", "Put $next in it.")
    names = [field.name for field in tool.fields]
    if names:  # a query's fields are known only once it runs
        yield from unknown((*at, "fields"), face.fields.values(), names, "a field of the tool")
    paths = [*face.fields, *(name for name in names if name not in face.fields.values())]
    for path in face.fields:
        if sum(f"{other}.".startswith(f"{path}.") or path.startswith(f"{other}.") for other in paths) > 1:
            yield Problem((*at, "fields", path), "would hide another field", "Rename one.")
    for field, times in Counter(face.fields.values()).items():
        if times > 1:
            yield Problem((*at, "fields"), f'shows "{field}" twice', "Keep one.")
