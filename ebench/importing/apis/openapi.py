"""OpenAPI 3.0 and 3.1: each operation as one function, whose arguments are its parameters and its body's."""

import re
from collections.abc import Iterator
from typing import Any

from ebench.domain.json_schemas import BadReference, JsonSchema, flattened, followed, inlined, rewritten
from ebench.domain.names import MAX_NAME
from ebench.environment.face_problems import is_tool_name
from ebench.errors import InputError
from ebench.importing.apis.operations import Api, Operation

REPLY_DEPTH = 6  # an envelope, a list, a row and its parent, with room for an allOf
_METHODS = ("get", "post", "put", "patch", "delete")
_SHAPE = {"type", "properties", "required", "allOf", "title", "description", "example", "examples", "xml"}


def read_openapi(root: dict[str, Any]) -> Api:
    if not str(root.get("openapi")).startswith("3."):
        raise InputError("only OpenAPI 3 can be read.\nConvert Swagger 2 first, as with swagger2openapi.")
    operations: list[Operation] = []
    notes: list[str] = []
    for path, item in _mapping(root.get("paths"), "paths").items():
        place = path
        try:
            item = _mapping(followed(item, root), path) if path.startswith("/") else {}
            for method in (method for method in item if method in _METHODS):
                place = f"{method.upper()} {path}"
                operation = _mapping(item[method], place)
                name = _name(operation, method, path, {each.name for each in operations})
                if operation.get("operationId") not in (None, name):
                    notes.append(f"{operation['operationId']} is named {name}, as a function must be.")
                texts = (operation.get(key) for key in ("summary", "description"))
                description = "\n\n".join(dict.fromkeys(str(text) for text in texts if text))
                parameters = _parameters(root, item, operation, place)
                returns, fails = (_reply(root, operation, codes, place) for codes in (r"2..", r"4..|default"))
                operations.append(Operation(name, description, parameters, returns, fails, method, path))
        except BadReference as error:
            raise InputError(f"{place} {error}.") from None
    return Api(tuple(operations), tuple(notes))


def _mapping(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise InputError(f"{place} has {ascii(value)[:40]} where OpenAPI has keys with values.")
    return value or {}


def _name(operation: dict[str, Any], method: str, path: str, taken: set[str]) -> str:
    given = str(operation.get("operationId") or f"{method} {path.replace('{', 'by ')}")
    name = base = re.sub(r"[^A-Za-z0-9_-]+", "_", given).strip("_")[:MAX_NAME] or method
    number = 1
    while name in taken or not is_tool_name(name):
        name = f"{base[: MAX_NAME - 5]}_{(number := number + 1)}"
    return name


def _declared(root: Any, item: dict[str, Any], operation: dict[str, Any], place: str) -> Iterator[Any]:
    """An operation's own come last, and so prevail. Headers and cookies are the client's affair."""
    for owner in (item, operation):
        if not isinstance(listed := owner.get("parameters") or [], list):
            raise InputError(f"the parameters of {place} are not a list.")
        for parameter in (_mapping(followed(each, root), place) for each in listed):
            if not isinstance(parameter.get("name"), str):
                raise InputError(f"{place} has a parameter without a name.")
            if parameter.get("in") in ("path", "query"):
                yield parameter


def _parameters(root: Any, item: dict[str, Any], operation: dict[str, Any], place: str) -> JsonSchema:
    properties, required = {}, {}
    for parameter in _declared(root, item, operation, place):
        schema = _argument(parameter.get("schema") or _content(parameter, place), root)
        properties[parameter["name"]] = _described(schema, parameter)
        required[parameter["name"]] = parameter["in"] == "path" or parameter.get("required") is True
    more = {}
    if body := _mapping(followed(operation.get("requestBody"), root), place):
        schema = _argument(_content(body, place), root)
        flat = flattened(schema)
        if flat["properties"] and _only_fields(schema) and not flat["properties"].keys() & properties:
            properties |= flat["properties"]
            required |= dict.fromkeys(flat["required"], True)
            more = {key: schema[key] for key in ("additionalProperties",) if key in schema}
        else:
            name = "body" if "body" not in properties else "request_body"
            properties[name], required[name] = _described(schema, body), body.get("required") is True
    needed = [name for name, must in required.items() if must]
    return {"type": "object", "properties": properties, "required": needed, **more}


def _only_fields(schema: Any) -> bool:
    """Whether it says nothing that would be lost if its properties stood beside the parameters."""
    if not isinstance(schema, dict):
        return False
    others = (key for key in schema.keys() - _SHAPE - {"additionalProperties"} if not key.startswith("x-"))
    parts = schema.get("allOf", [])
    return not any(others) and isinstance(parts, list) and all(map(_only_fields, parts))


def _described(schema: Any, owner: dict[str, Any]) -> Any:
    has_words = isinstance(schema, dict) and isinstance(owner.get("description"), str)
    return schema | {"description": owner["description"]} if has_words else schema


def _content(owner: dict[str, Any], place: str) -> Any:
    content = _mapping(owner.get("content"), place)
    kind = next((kind for kind in content if "json" in kind), next(iter(content), ""))
    return _mapping(content.get(kind), place).get("schema") or {}


def _argument(schema: Any, root: Any) -> Any:
    return rewritten(inlined(schema, root), _as_json_schema)


def _as_json_schema(schema: JsonSchema) -> JsonSchema:
    """OpenAPI 3.0's own spellings in JSON Schema's, without the properties that only a reply has."""
    schema = dict(schema)
    if schema.pop("nullable", None) is True and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool) and schema.pop(flag) and bound in schema:
            schema[flag] = schema.pop(bound)
    properties = flattened(schema)["properties"]
    kept_back = {name for name, each in properties.items() if flattened(each).get("readOnly") is True}
    if isinstance(own := schema.get("properties"), dict):
        schema["properties"] = {name: each for name, each in own.items() if name not in kept_back}
    if isinstance(schema.get("required"), list):
        schema["required"] = [name for name in schema["required"] if str(name) not in kept_back]
    return schema


def _reply(root: Any, operation: dict[str, Any], codes: str, place: str) -> JsonSchema:
    replies = _mapping(operation.get("responses"), place).items()
    schemas = [
        inlined(_content(_mapping(followed(reply, root), place), place), root, cut_at=REPLY_DEPTH)
        for code, reply in replies
        if re.fullmatch(codes, code)
    ]
    return next((schema for schema in schemas if schema and isinstance(schema, dict)), {})
