"""From a file in any of the formats to its operations."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from ebench.domain.faces import Face, python_name
from ebench.domain.json_schemas import BadReference, inlined
from ebench.domain.names import MAX_NAME
from ebench.environment.face_problems import RESERVED_NAMES, is_tool_name, schema_fault_of
from ebench.errors import InputError
from ebench.importing.apis.openapi import REPLY_DEPTH, read_openapi
from ebench.importing.apis.operations import Api, Operation

_MAX_BYTES = 30_000_000
_MAX_VALUES = 3_000_000
_MAX_DEPTH = 100
_MANY_TOOLS = 128
_FORMATS = "--tools takes OpenAPI 3, a list of OpenAI function definitions, or an MCP tool list."
_SCHEMA_KEYS = ("parameters", "inputSchema", "input_schema")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """YAML 1.2, as OpenAPI asks: `no`, `on`, `12:30` and dates are text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(rf"(?:{_pattern})\Z"), None)


def read_api(file: Path) -> Api:
    """Raises InputError."""
    content = _content(file)
    try:
        if isinstance(content, dict) and content.keys() & {"openapi", "swagger"}:
            api = read_openapi(content)
        else:
            api = _functions(content)
        _check(api)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    return replace(api, notes=(*api.notes, *_beyond_providers(api)))


def _beyond_providers(api: Api) -> Iterator[str]:
    if len(api.operations) > _MANY_TOOLS:
        yield f"There are {len(api.operations)} tools. Some providers refuse more than {_MANY_TOOLS}."
    if odd := [each.name for each in api.operations if "." in each.name or len(each.name) > MAX_NAME]:
        yield f"Some providers refuse a name with a dot or over {MAX_NAME} characters: {', '.join(odd)}."


def _content(file: Path) -> Any:
    try:
        with file.open("rb") as stream:
            raw = stream.read(_MAX_BYTES + 1)
        if len(raw) > _MAX_BYTES:
            raise InputError(f"{file}: is larger than the limit of {_MAX_BYTES:,} bytes.")
        text = raw.decode(json.detect_encoding(raw))
        try:
            content = json.loads(text)
        except ValueError:
            if file.suffix.lower() == ".json":
                raise
            _limit_depth(text)
            content = yaml.load(text, _Loader)
        return _plain(content, 0, Counter())
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}.\n{_FORMATS}") from None
    except RecursionError:
        limits = f"{_MAX_VALUES:,} values or {_MAX_DEPTH} levels"
        raise InputError(f"{file}: with its aliases expanded, it is beyond the limit of {limits}.") from None
    except InputError:
        raise
    except (ValueError, yaml.YAMLError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())[:300]
        raise InputError(f"{file}: is not valid JSON or YAML: {cause}.") from None


def _limit_depth(text: str) -> None:
    # Before loading, because libyaml's composer recurses on the C stack.
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise RecursionError


def _plain(value: Any, depth: int, seen: Counter[str]) -> Any:
    """As JSON would hold it: YAML's keys may be numbers, and its aliases may loop."""
    seen["values"] += 1
    if depth > _MAX_DEPTH or seen["values"] > _MAX_VALUES:
        raise RecursionError
    if isinstance(value, dict):
        return {
            _plain(key if isinstance(key, str) else json.dumps(key, default=str), depth, seen): _plain(
                item, depth + 1, seen
            )
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_plain(item, depth + 1, seen) for item in value]
    if isinstance(value, int | float | None):
        json.dumps(value, allow_nan=False)
        return value
    return str(value).encode().decode()  # half a surrogate pair cannot be written


def _functions(content: Any) -> Api:
    for key in ("result", "tools", "functions"):
        content = content.get(key, content) if isinstance(content, dict) else content
    if not isinstance(content, list):
        raise InputError(f"this is not a description of tools.\n{_FORMATS}")
    operations, notes = [], []
    for number, entry in enumerate(content, 1):
        if isinstance(entry, dict) and entry.get("type", "function") != "function":
            notes.append(f"Tool {number} is left out: its type is {entry['type']}, not function.")
            continue
        function = entry.get("function", entry) if isinstance(entry, dict) else None
        if not isinstance(function, dict) or not isinstance(name := function.get("name"), str):
            raise InputError(f"tool {number} has no name.\n{_FORMATS}")
        schema = next(filter(None, map(function.get, _SCHEMA_KEYS)), {"type": "object", "properties": {}})
        if not isinstance(schema, dict):
            raise InputError(f"the schema of {name} is not an object.")
        output = function.get("outputSchema") or {}
        try:
            returns = inlined(output, output, cut_at=REPLY_DEPTH)
        except BadReference as error:
            raise InputError(f"the outputSchema of {name} {error}.") from None
        operations.append(Operation(name, str(function.get("description") or ""), schema, returns))
    return Api(tuple(operations), tuple(notes))


def _check(api: Api) -> None:
    if not api.operations:
        raise InputError(f"it describes no tools.\n{_FORMATS}")
    names: dict[str, str] = {}
    for operation in api.operations:
        if not is_tool_name(name := operation.name):
            raise InputError(
                f'"{name}" cannot be a tool\'s name.\n'
                f"Use letters, digits, _, - and dots, and none of: {', '.join(RESERVED_NAMES)}."
            )
        if python_name(name) in names:
            raise InputError(f'"{names[python_name(name)]}" and "{name}" are one name in code.\nRename one.')
        names[python_name(name)] = name
        if fault := schema_fault_of(Face(parameters=operation.parameters)):
            raise InputError(f"the schema of {name} {fault}.")
