"""YAML as a person would lay it out: a line for each column, and comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ebench.domain.names import printable

_SPECIAL = {"true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf"}
_BLOCK_LISTS = ("checks", "foreign_keys", "rows")


@dataclass(frozen=True)
class Commented:
    value: Any
    comment: str


def comment(text: str) -> str:
    return f"# {printable(text)}"


def flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    if value is None:
        return "null"
    if not isinstance(value, str):
        return str(value).lower()
    if re.fullmatch(r"[^\W\d]([\w .+'-]*[\w.])?", value) and value.lower() not in _SPECIAL:
        return value
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped) + '"'


def block(mapping: dict[str, Any], indent: int) -> Iterator[str]:
    """One line for each key, except for those that read better spread out."""
    margin = "  " * indent
    for key, value in mapping.items():
        start = f"{margin}{flow(key)}:"
        if isinstance(value, Commented):
            yield f"{start} {flow(value.value)}{f'  {comment(value.comment)}' * bool(value.comment)}"
        elif key == "columns":
            yield start
            yield from block(value, indent + 1)
        elif key in _BLOCK_LISTS and isinstance(value, list):
            yield start
            yield from (f"{margin}  - {flow(item)}" for item in value)
        elif key == "query" and value.replace("\n", "").isprintable():
            yield f"{start} |-"
            yield from (f"{margin}  {line}" for line in value.split("\n"))
        else:
            yield f"{start} {flow(value)}"
