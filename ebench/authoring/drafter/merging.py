"""Merging a fragment into a domain's YAML as text, so that the rest keeps its comments and its layout."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from textwrap import dedent, indent
from typing import Any

import yaml

from ebench.domain.document import MAX_DEPTH
from ebench.domain.scalars import plain
from ebench.errors import InputError

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_OF_A_TOOL = (("parameters",), ("face",), ("face", "arguments"), ("face", "fields"))
_UNSEEN = re.compile("[\r\x85\u2028\u2029\ufeff]")  # YAML and Python would count lines or columns differently


@dataclass
class _Entry:
    key: str
    """As it is spelled."""
    text: str
    """From the key to the end of the value, with no margin."""
    above: str = ""
    """The comments and blank lines before it."""
    inner: "dict[str, _Entry] | None" = field(default=None, repr=False)
    """The entries of a value that is a mapping."""
    one_line: bool = False
    null: bool = False


def merged(text: str, fragment: str) -> str:
    """Sections, entries, columns, parameters and faces merge by key. Other values are replaced, and null removes."""
    fragment = dedent(_UNSEEN.sub("", fragment))
    _refuse_unmergeable(fragment)
    if not (entries := _parsed(fragment)):
        raise InputError("The fragment is empty. It should hold keys with values.")
    return _block(_merge(_parsed(text), entries, ()))


def _merges(at: tuple[str, ...]) -> bool:
    return len(at) <= 2 or at[2:] in _OF_A_TOOL or (at[2] == "columns" and len(at) <= 4)


def _merge(old: dict[str, _Entry], new: dict[str, _Entry], at: tuple[str, ...]) -> dict[str, _Entry]:
    entries = dict(old)
    for name, entry in new.items():
        was = entries.get(name)
        if entry.null:
            entries.pop(name, None)
            continue
        if entry.inner is not None and _merges((*at, name)):
            if was and was.inner is not None:
                entry.text = _mapping(was, _merge(was.inner, entry.inner, (*at, name)))
            elif any(inner.null for inner in entry.inner.values()):
                entry.text = _mapping(entry, _merge({}, entry.inner, (*at, name)))
        entry.above = was.above if was else entry.above or "\n" * (not at and "\n" in entry.text)
        entries[name] = entry
    return entries


def _mapping(was: _Entry, entries: dict[str, _Entry]) -> str:
    block = f"{was.key}:\n{indent(_block(entries), '  ')}".rstrip("\n")
    line = f"{was.key}: {{{', '.join(entry.text for entry in entries.values())}}}"
    with suppress(yaml.YAMLError):  # not all that may stand in a block may stand in braces
        if not entries or (was.one_line and yaml.load(line, _LOADER) == yaml.load(block, _LOADER)):
            return line
    return block


def _block(entries: dict[str, _Entry]) -> str:
    return "".join(f"{entry.above}{entry.text}\n" for entry in entries.values())


def _parsed(text: str) -> dict[str, _Entry]:
    root = yaml.compose(text, _LOADER)
    return _entries(text.split("\n"), root, 0) if root else {}


def _entries(lines: list[str], node: Any, first: int) -> dict[str, _Entry]:
    """`first` is the line from which comments belong to this mapping."""
    found: dict[str, _Entry] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or lines[key.start_mark.line].lstrip().startswith("? "):
            raise _fault(lines, key, 'a key must be text. Put quotes around a value that starts with "{"')
        if key.value in found:
            raise _fault(lines, key, f"{key.value} is set twice")
        start, margin, end = key.start_mark.line, key.start_mark.column, _end(value)
        spelled = _between(lines, key.start_mark, key.end_mark)
        entry = found[key.value] = _Entry(spelled, "", one_line=end.line == start)
        if value.start_mark.index == value.end_mark.index:
            cause = f'"{key.value}" has no value. Within {{}}, put quotes around text that holds a comma'
            raise _fault(lines, key, f"{cause}. To remove a key, write null")
        if node.flow_style:
            entry.text = f"{spelled}: {_between(lines, value.start_mark, end)}".replace("\n", "\n  ")
        else:
            last = end.line + bool(end.column)
            while not lines[last - 1].strip():
                last -= 1
            entry.text = "\n".join(re.sub(rf"^ {{0,{margin}}}", "", line) for line in lines[start:last])
            above = (line.strip() for line in lines[first:start])
            entry.above, first = "".join(f"{line}\n" for line in above if line[:1] in ("", "#")), last
        if isinstance(value, yaml.MappingNode):
            entry.inner = _entries(lines, value, start + 1)
        entry.null = isinstance(value, yaml.ScalarNode) and not value.style and plain(value.value) is None
    return found


def _end(node: Any) -> Any:
    """A block's own end lies after the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return node.end_mark


def _between(lines: list[str], start: Any, end: Any) -> str:
    return "\n".join([*lines[start.line : end.line], lines[end.line][: end.column]])[start.column :]


def _refuse_unmergeable(fragment: str) -> None:
    lines, depth = fragment.split("\n"), 0
    try:
        for before, event in pairwise(yaml.parse(fragment, _LOADER)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise _fault(lines, event, f"values nest deeper than the limit of {MAX_DEPTH}")
            if getattr(event, "anchor", None) or getattr(event, "tag", None):
                raise _fault(lines, event, "anchors, aliases and tags cannot be merged. Write the value out")
            if isinstance(before, yaml.DocumentStartEvent) and not isinstance(event, yaml.MappingStartEvent):
                raise _fault(lines, event, "it should hold keys with values")
        yaml.compose(fragment, _LOADER)
    except yaml.MarkedYAMLError as error:
        cause = " ".join(filter(None, [error.context, error.problem]))
        advice = 'Put quotes around text that holds ": " or starts with a symbol, or has a comma or brace within {}'
        raise _fault(lines, error, f"this is not valid YAML: {cause}. {advice}") from None
    except yaml.YAMLError as error:
        raise InputError(f"The fragment is not valid YAML: {str(error).splitlines()[0]}.") from None


def _fault(lines: list[str], place: Any, cause: str) -> InputError:
    mark = place.problem_mark if isinstance(place, yaml.MarkedYAMLError) else place.start_mark
    line = min(mark.line if mark else 0, len(lines) - 1)
    return InputError(f"Line {line + 1} of the fragment: {cause}.\n  > {lines[line].strip()[:300]}")
