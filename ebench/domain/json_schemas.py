"""JSON Schemas from a user's file. References are followed inside that file only, and nothing is fetched."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any
from urllib.parse import unquote

JsonSchema = dict[str, Any]
Path = tuple[str, ...]

_MAX_SCHEMAS = 5_000  # in one schema, with its references written out
_MAX_DEPTH = 40
_BY_NAME = ("properties", "patternProperties", "dependentSchemas")
_INSIDE = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
)


class BadReference(ValueError):
    """The message continues a sentence about the place that holds the reference."""


def followed(node: Any, root: Any) -> Any:
    """What a node refers to, with the keys that stand beside its `$ref`."""
    trail: list[str] = []
    while isinstance(node, dict) and "$ref" in node:
        if (ref := node["$ref"]) in trail:
            raise _loop([*trail, ref])
        trail.append(ref)
        target, beside = _target(ref, root), {key: value for key, value in node.items() if key != "$ref"}
        node = target | beside if isinstance(target, dict) else target
    return node


def _target(ref: Any, root: Any) -> Any:
    if not isinstance(ref, str) or not ref.startswith("#"):
        raise BadReference(
            f"has a $ref to {ref!r}, outside the file. Nothing is fetched: bundle it all into one file"
        )
    first, *steps = unquote(ref).split("/")
    try:
        for step in steps if first == "#" else [first]:
            root = root[int(step) if isinstance(root, list) else step.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        raise BadReference(f"has a $ref to {ref!r}, which is not in the file") from None
    return root


def _loop(trail: list[str]) -> BadReference:
    return BadReference(f"has a $ref that loops: {' -> '.join(trail)}. Replace one step with a plain schema")


def inlined(schema: Any, root: Any, *, cut_at: int | None = None) -> Any:
    """With every reference written out. With `cut_at`, what lies deeper is left out, so a loop is no fault."""
    made = count()

    def write(node: Any, trail: list[str], depth: int) -> Any:
        large = next(made) > _MAX_SCHEMAS
        if (large and cut_at is None) or depth > _MAX_DEPTH:
            raise BadReference(f"is beyond the limit of {_MAX_SCHEMAS:,} schemas or {_MAX_DEPTH} levels")
        if isinstance(node, list):
            return [write(item, trail, depth + 1) for item in node]
        repeated = isinstance(node, dict) and node.get("$ref") in trail
        if isinstance(node, dict) and "$ref" in node:
            if repeated and cut_at is None:
                raise _loop([*trail, node["$ref"]])
            node, trail = followed(node, root), [*trail, node["$ref"]]
        if not isinstance(node, dict):
            return node
        if dynamic := node.keys() & {"$dynamicRef", "$recursiveRef"}:
            raise BadReference(f"has a {min(dynamic)}, which loops. Replace it with a plain schema")
        written = {}
        for key, value in node.items():
            if (
                key in (*_BY_NAME, *_INSIDE)
                and cut_at is not None
                and (depth >= (cut_at // 2 if large else cut_at) or repeated)
            ):
                continue
            if key in _BY_NAME and isinstance(value, dict):
                value = {name: write(each, trail, depth + 1) for name, each in value.items()}
            written[key] = write(value, trail, depth + 1) if key in _INSIDE else value
        return written

    return write(schema, [], 0)


def rewritten(schema: Any, change: Callable[[JsonSchema], JsonSchema]) -> Any:
    """With `change` made to it and to each schema inside it, the outermost first."""
    if isinstance(schema, list):
        return [rewritten(each, change) for each in schema]
    if not isinstance(schema, dict):
        return schema
    changed = dict(change(schema))
    for key, value in changed.items():
        if key in _BY_NAME and isinstance(value, dict):
            changed[key] = {name: rewritten(each, change) for name, each in value.items()}
        elif key in _INSIDE:
            changed[key] = rewritten(value, change)
    return changed


def flattened(schema: Any) -> JsonSchema:
    """For reading its shape only: `allOf` merged, and a choice between one schema and null made."""
    if not isinstance(schema, dict):
        return {"properties": {}, "required": []}
    choices = [each for key in ("anyOf", "oneOf") for each in _listed(schema.get(key))]
    choices = [each for each in choices if flattened(each).get("type") != "null"]
    merged: JsonSchema = {}
    properties: JsonSchema = {}
    required: list[str] = []
    for part in (*map(flattened, [*_listed(schema.get("allOf")), *choices * (len(choices) == 1)]), schema):
        merged |= part
        properties |= part["properties"] if isinstance(part.get("properties"), dict) else {}
        required += [name for name in _listed(part.get("required")) if isinstance(name, str)]
    kinds = [kind for kind in _listed(merged.get("type")) if kind != "null"]
    merged |= {"type": kinds[0]} if len(kinds) == 1 else {}
    rest = {key: value for key, value in merged.items() if key not in ("allOf", "anyOf", "oneOf")}
    return rest | {"properties": properties, "required": list(dict.fromkeys(required))}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def takes_null(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    choices = [each for key in ("anyOf", "oneOf") for each in _listed(schema.get(key))]
    return "null" in (schema.get("type"), *_listed(schema.get("type"))) or any(map(takes_null, choices))


def properties_in(schema: Any, at: Path = (), needed: bool = True) -> Iterator[tuple[Path, JsonSchema, bool]]:
    """Each property at any depth, parents first: its path, its own schema, and whether it must hold a value."""
    flat = flattened(schema)
    for name, inner in flat["properties"].items():
        must = needed and name in flat["required"] and not takes_null(inner)
        yield (*at, name), inner, must
        yield from properties_in(inner, (*at, name), must)
