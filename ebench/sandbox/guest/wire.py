"""Values as text, between the host and the guest: JSON, and a few more types that code passes to tools."""

import json
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

_TAG = "\0type"
# A datetime is also a date, so it comes first.
_TYPES: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
}


def _tagged(value: object) -> object:
    for name, (kind, written, _) in _TYPES.items():
        if isinstance(value, kind):
            return {_TAG: name, "value": written(value)}
    if isinstance(value, Iterable):
        return dict(value) if isinstance(value, Mapping) else list(value)
    raise TypeError(f"A tool cannot take a value of type {type(value).__name__}.")


def _untagged(entries: dict[str, Any]) -> object:
    return _TYPES[entries[_TAG]][2](entries["value"]) if _TAG in entries else entries


encode = json.JSONEncoder(default=_tagged, separators=(",", ":")).encode


def decode(text: str) -> Any:
    return json.loads(text, object_hook=_untagged if "\\u0000" in text else None)
