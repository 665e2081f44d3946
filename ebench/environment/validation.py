"""Arguments against a JSON Schema."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import regex
from jsonschema import Draft7Validator, Draft202012Validator, FormatChecker, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry

from ebench.domain.json_schemas import JsonSchema

_PATTERN_SECONDS = 1
_SHOWN = 300


def _pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
    """Python's own engine lacks `\\p{L}`, which schemas use, and has no time limit."""
    try:
        if not isinstance(value, str) or regex.search(pattern, value, timeout=_PATTERN_SECONDS):
            return
    except TimeoutError:
        pass
    yield ValidationError(f"{value!r} does not match {pattern!r}")


def _dialect(schema: JsonSchema) -> Any:
    return Draft7Validator if "draft-0" in str(schema.get("$schema")) else Draft202012Validator


def _first(errors: Iterator[ValidationError]) -> str | None:
    if (error := best_match(errors)) is None:
        return None
    place = ".".join(map(str, error.absolute_path))
    return f"{place}{': ' * bool(place)}{error.message[:_SHOWN]}"


def schema_fault(schema: JsonSchema) -> str | None:
    dialect, formats = _dialect(schema), FormatChecker(())
    formats.checks("regex", regex.error)(lambda text: not isinstance(text, str) or bool(regex.compile(text)))
    return _first(dialect(dialect.META_SCHEMA, format_checker=formats).iter_errors(schema))


def fault_finder(schema: JsonSchema) -> Callable[[Any], str | None]:
    """For a schema without references. The empty registry has nothing to fetch with."""
    checker = validators.extend(_dialect(schema), {"pattern": _pattern})(schema, registry=Registry())

    def fault(arguments: Any) -> str | None:
        try:
            return _first(checker.iter_errors(arguments))
        except (RecursionError, TypeError, ValueError, OverflowError, re.error):
            return "they cannot be checked against it"

    return fault
