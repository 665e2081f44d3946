"""A reply's envelope and an error's shape, from their schemas."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from json import dumps, loads
from typing import Any

from ebench.domain.json_schemas import JsonSchema, flattened
from ebench.domain.names import words
from ebench.importing.apis.operations import Operation

_OF_A_PAGE = {
    "$total": r"total( (count|items|results|elements|records|entries))?|\w+s count",
    "$has_more": r"(has )?more|has next( page)?",
    "$next": r"next( (page|cursor|offset|token|page token))?|(end )?cursor",
    "$page": r"(current )?page( number)?",
    "$offset": r"offset|skip",
    "$size": r"limit|per page|(page )?size",
}
_OF_AN_ERROR = {
    "$message": r"(error )?(message|msg|description)|detail|error|reason",
    "$status": r"(status )?code|status",
}
_ROWS = r"data|items?|results?|records?|content|values?|rows|entries"


def envelope(
    schema: JsonSchema, many: bool, is_subject: Callable[[str], bool], outermost: bool = True
) -> tuple[Any, JsonSchema]:
    """The template of a reply, or None if the schema gives none, and the schema of a row in it."""
    flat = flattened(schema)
    if many and flat.get("type") == "array":
        return "$data", flattened(flat.get("items"))
    inner = {name: flattened(each) for name, each in flat["properties"].items()}
    fitting = [
        n for n, each in inner.items() if (each.get("type") == "array" if many else each["properties"])
    ]
    named = [name for name in fitting if is_subject(name) or re.fullmatch(_ROWS, words(name))]
    if not many and (not named or any(words(name) == "id" for name in inner)):
        return "$data", flat
    if not (holder := next(iter(named or fitting * (len(fitting) == 1)), None)):
        # As in {"data": {"results": [...], "total": 3}}. A reply's schema may be recursive, so only one step down.
        for name, each in inner.items() if outermost else ():
            template, row = envelope(each, many, is_subject, outermost=False)
            if template and re.fullmatch(_ROWS, words(name)):
                return {name: template, **_template(flat, _OF_A_PAGE, name)}, row
        return None, flattened({})
    rest = _template(flat, _OF_A_PAGE if many else {}, holder)
    return {holder: "$data", **rest}, flattened(inner[holder].get("items")) if many else inner[holder]


def error_shape(operations: Iterable[Operation]) -> Any:
    """The commonest among those with a place for the reason."""
    shapes = (dumps(_template(flattened(operation.fails), _OF_AN_ERROR)) for operation in operations)
    common = Counter(shape for shape in shapes if '"$message"' in shape).most_common(1)
    return loads(common[0][0]) if common else None


def _template(schema: JsonSchema, meanings: dict[str, str], without: str = "") -> dict[str, Any]:
    """Only what can be given truly."""
    found: dict[str, Any] = {}
    for name, each in schema["properties"].items():
        each = flattened(each)
        if name == without:
            continue
        if each.get("type") == "array":
            inside = _template(flattened(each.get("items")), meanings) if meanings is _OF_AN_ERROR else {}
            found |= {name: [inside]} if inside and "$message" not in found.values() else {}
        elif each["properties"]:
            found |= {name: inside} if (inside := _template(each, meanings)) else {}
        elif each.get("format") not in ("uri", "url"):
            meant = (key for key, pattern in meanings.items() if re.fullmatch(pattern, words(name)))
            if (key := next(meant, None)) and not (key == "$status" and each.get("type") == "string"):
                found[name] = key
    return found
