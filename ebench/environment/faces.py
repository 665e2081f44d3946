"""Calls and replies between a tool's face and the tool as it is declared."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from typing import Any

from ebench.domain.faces import POSITIONS, Face, Slot, filled
from ebench.domain.json_schemas import Path
from ebench.environment.arguments import SIZE, START, BadArguments, Unbound
from ebench.environment.tools import BoundTool
from ebench.errors import suggest

_EVERY_ROW = 2**31


class FacedTool:
    def __init__(self, tool: BoundTool, face: Face) -> None:
        self.tool, self.face, self.name = tool, face, face.name or tool.name
        self.position = face.slot_for(*POSITIONS)
        self._arguments = {argument.name: argument for argument in tool.arguments}
        self._slots = {slot.path: slot for slot in face.slots.values()}
        self._json = {field.name for field in tool.fields if field.type == "json"}
        self.paths = {field: tuple(path.split(".")) for path, field in face.fields.items()}

    def schema(self) -> dict[str, Any]:
        parameters = deepcopy(self.face.parameters)
        function = {"name": self.name, "description": self.tool.spec.description, "parameters": parameters}
        return {"type": "function", "function": function}

    @cached_property
    def _fault(self) -> Callable[[Any], str | None]:
        from ebench.environment.validation import fault_finder  # slow to import, and few domains have faces

        return fault_finder(self.face.schema_in_full)

    @cached_property
    def first_window(self) -> dict[str, Any]:
        """The paging arguments that must be sent even for the first page."""
        size = self.tool.spec.page_size
        first = dict.fromkeys(POSITIONS, self._position_of(0, size)) | {"$size": size}
        return {
            name: value for name, value in first.items() if (s := self.face.slot_for(name)) and s.required
        }

    def outward(self, given: dict[str, Any]) -> dict[str, Any]:
        """A declared call's arguments, as the agent would send them. Raises BadArguments."""
        values, size = dict(given), self.tool.spec.page_size
        if self.tool.spec.paged:
            page = self._arguments["page"].read(values.pop("page", None) or 1)
            assert isinstance(page, int)
            values |= self.first_window
            if self.position and page != 1:
                values[self.position.target or ""] = self._position_of((page - 1) * size, size)
        sent: dict[str, Any] = {}
        for path in self.face.nulls:
            _put(sent, path, None)
        for name, value in values.items():
            argument = self._arguments.get(name)
            if value is None and not (argument and argument.clearable):
                continue
            slots = [slot for slot in self._slots.values() if slot.target == name]
            if not slots:
                raise BadArguments(f"The face of {self.tool.name} has no argument for {name!a}.")
            for slot in slots:
                _put(sent, slot.path, _typed(value, slot.schema.get("type")))
        return sent

    def inward(self, sent: dict[str, Any]) -> dict[str, Any]:
        """The declared call that the agent's stands for. Raises Refusal."""
        if fault := self._fault(sent):
            raise BadArguments(f"The arguments do not fit the schema: {fault}.")
        if self.tool.spec.kind == "unbound":
            return {}
        values: dict[str, Any] = {}
        for path, value in self._leaves(sent):
            name, slot = ".".join(map(str, path)), self._slots.get(path)
            if slot is None:
                raise BadArguments(f"There is no argument {name!a}. {suggest(name, self.face.slots)}")
            if value is None and not self._clears(slot):
                continue
            if slot.target is None and value != slot.schema.get("default"):
                raise Unbound(f"{name} is not available here, and nothing was done. Call again without it.")
            if slot.target and values.setdefault(slot.target, value) != value:
                raise BadArguments(f"{name} disagrees with another argument.")
        for slot in self._slots.values():
            if slot.target in self._arguments and self._defaults(slot):
                values.setdefault(slot.target, slot.schema["default"])
        if self.tool.spec.kind == "search":
            values.setdefault("query", "")
        return self._windowed(values) if self.tool.spec.paged else values

    def readable(self, sent: dict[str, Any]) -> dict[str, Any]:
        """What a refused call tried, so that a forbidden one is still known."""
        slots = ((self._slots.get(path), value) for path, value in self._leaves(sent))
        return {slot.target: value for slot, value in slots if slot and slot.target in self._arguments}

    def _defaults(self, slot: Slot) -> bool:
        """An update leaves alone what it is not given."""
        argument = self._arguments[slot.target or ""]
        return slot.schema.get("default") is not None and not (
            argument.column and self.tool.spec.kind == "update"
        )

    def _clears(self, slot: Slot) -> bool:
        argument = self._arguments.get(slot.target or "")
        return bool(argument and argument.clearable)

    def _leaves(self, sent: dict[str, Any], at: Path = ()) -> Iterator[tuple[Path, Any]]:
        for name, value in sent.items():
            slot = self._slots.get((*at, name))
            if slot and not slot.target and isinstance(value, dict) and slot.schema["properties"]:
                yield from self._leaves(value, slot.path)
            else:
                yield (*at, name), value

    def _windowed(self, values: dict[str, Any]) -> dict[str, Any]:
        usual = self.tool.spec.page_size
        size = _whole(values.pop("$size", usual if self.position else _EVERY_ROW), "page size", 1)
        limit = self.face.slot_for("$size")
        if limit and not self.position and size == limit.schema.get("maximum"):
            size = _EVERY_ROW  # no call could reach the rest
        start = _whole(values.pop("$offset", 0), "offset", 0)
        if "$page" in values:
            start = (_whole(values.pop("$page"), "page", self.face.first_page) - self.face.first_page) * size
        if cursor := values.pop("$cursor", None):
            try:
                start = _whole(int(urlsafe_b64decode(str(cursor)).removeprefix(b"after:")), "cursor", 0)
            except ValueError:
                raise BadArguments("That cursor is not one that this tool gave.") from None
        if size == usual and start % size == 0:
            return values | ({"page": start // size + 1} if start else {})
        return values | {START: start, SIZE: size}

    def _position_of(self, start: int, size: int) -> Any:
        positions = {
            "$page": start // size + self.face.first_page,
            "$offset": start,
            "$cursor": urlsafe_b64encode(b"after:%d" % start).decode(),
        }
        return positions.get(self.position.target or "") if self.position else None

    def reply(self, result: dict[str, Any], given: dict[str, Any]) -> Any:
        """The declared tool's result, as the agent gets it."""
        if not self.tool.spec.paged:
            return filled(self.face.result, {"$data": self._row(result)})
        size = given.get(SIZE, self.tool.spec.page_size)
        start = given.get(START, (result["page"] - 1) * size)
        values = {
            "$data": [self._row(item) for item in result["items"]],
            "$total": result["total"],
            "$has_more": result["has_more"],
            "$next": self._position_of(start + size, size) if result["has_more"] else None,
            "$page": start // size + self.face.first_page,
            "$offset": start,
            "$size": result["total"] if size == _EVERY_ROW else size,
        }
        return filled(self.face.result, values)

    def _row(self, row: dict[str, Any]) -> dict[str, Any]:
        shown: dict[str, Any] = {}
        for name, cell in row.items():
            value = _typed(cell, "object") if name in self._json else cell
            _put(shown, self.paths.get(name, (name,)), value)
        return shown


def _put(into: dict[str, Any], path: Path, value: Any) -> None:
    for name in path[:-1]:
        if into.get(name) is None:
            into[name] = {}
        into = into[name]
    into[path[-1]] = value


def _typed(value: Any, kind: Any) -> Any:
    """A stored value in the JSON type that a schema asks for, where it has such a form."""
    with suppress(ValueError, TypeError):
        if kind == "string" and isinstance(value, int | float):
            return json.dumps(value)
        if kind in ("integer", "number", "array", "object") and isinstance(value, str):
            return json.loads(value)
        if kind in ("integer", "boolean") and isinstance(value, int):
            return int(value) if kind == "integer" else bool(value)
    return value


def _whole(value: Any, what: str, least: int) -> int:
    with suppress(ValueError, TypeError, OverflowError):
        if least <= (number := int(value)) <= _EVERY_ROW:
            return number
    raise BadArguments(f"The {what} must be a whole number from {least} to {_EVERY_ROW}.")
