"""Reading a user's YAML into a typed model, with errors that give the file and line."""

import io
import json
import pickle
import re
import typing
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ebench.domain.base import Location, Problem
from ebench.domain.scalars import plain
from ebench.errors import InputError, suggest

Model = TypeVar("Model", bound=BaseModel)

MAX_FILES = 100
MAX_BYTES = 2_000_000
MAX_DEPTH = 30
# In all files together, counted after aliases are expanded.
MAX_VALUES = 200_000
MAX_CHARACTERS = 5_000_000
_ODD_SPACE = "[\u00a0\u2007\u202f\u3000]"
_SPACE_NOTE = "a no-break or wide space, as text copied from a web page does.\nReplace it with a plain space."
_SHOWN = 10
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass
class Document:
    """The content of one or more YAML files, merged by top-level key, and where each value stands."""

    data: dict[str, Any] = field(default_factory=dict)
    places: dict[Location, str] = field(default_factory=dict)
    odd_spaces: set[str] = field(default_factory=set)
    """The places that hold a space which only looks like one."""

    def parse(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            raise self.error(self._problems(error.errors(), model)) from None

    def refuse(self, problems: Iterable[Problem]) -> None:
        """Raises InputError if there are any problems."""
        if found := list(problems):
            raise self.error(found)

    def error(self, problems: Iterable[Problem]) -> InputError:
        messages = list(dict.fromkeys(self.message(problem) for problem in problems))
        more = [f"... and {len(messages) - _SHOWN} more."] if len(messages) > _SHOWN else []
        return InputError("\n".join(messages[:_SHOWN] + more))

    def message(self, problem: Problem) -> str:
        place = self.place(problem.at)
        note = f"\nThis line holds {_SPACE_NOTE}" * (place in self.odd_spaces)
        return f"{place}: {problem}{note}"

    def place(self, at: Location) -> str:
        """The file and line of a value, or of the nearest one around it."""
        return next(self.places[at[:n]] for n in range(len(at), -1, -1) if at[:n] in self.places)

    def file(self, at: Location) -> Path:
        return Path(self.place(at).rpartition(":")[0])

    def point(self, at: Location, to: Location) -> None:
        """For a value that was made from another, whose line is the one to mend."""
        self.places = {each: place for each, place in self.places.items() if each[: len(at)] != at}
        self.places[at] = self.place(to)

    def _problems(self, errors: Sequence[ErrorDetails], model: type[BaseModel]) -> Iterator[Problem]:
        # A union reports once per alternative, and the deepest report is the one that the user meant.
        located: dict[Location, ErrorDetails] = {}
        for error in errors:
            at: Location = ()
            for step in error["loc"]:
                if (*at, step) in self.places:
                    at = (*at, step)
            located.setdefault((*at, error["loc"][-1]) if error["type"] == "missing" else at, error)
        for at, error in located.items():
            if any(other != at and other[: len(at)] == at for other in located):
                continue
            if error["type"] == "extra_forbidden":
                yield Problem(at, "is not a known key", suggest(at[-1], _keys(model, at[:-1])))
            elif error["type"] == "missing":
                yield Problem(at[:-1], f'needs the key "{at[-1]}"')
            elif error["input"] is None:
                yield Problem(at, "has no value", 'Give it one. For the text "null", use quotes.')
            elif error["type"] == "literal_error":
                choices = re.findall(r"'([^']*)'", error["msg"])
                yield Problem(at, f'cannot be "{error["input"]}"', suggest(error["input"], choices))
            elif error["type"] == "value_error":
                yield Problem(at, error["msg"].removeprefix("Value error, "))
            else:
                cause = re.sub(r"^\w+ should", "should", error["msg"]).split(", unable")[0]
                cause = re.sub(r"a valid dictionary.*", "a mapping", cause).replace("tuple", "list")
                yield Problem(at, f"{cause} (found {repr(error['input'])[:60]})")


def _keys(annotation: Any, at: Location) -> list[str]:
    """The keys that the model allows at a place."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {spec.alias or name: spec for name, spec in annotation.model_fields.items()}
        if not at:
            return list(fields)
        return _keys(fields[str(at[0])].annotation, at[1:]) if at[0] in fields else []
    inner = at[1:] if typing.get_origin(annotation) in (dict, tuple, list) else at
    return [key for argument in typing.get_args(annotation) for key in _keys(argument, inner)]


def read_text(file: Path) -> str:
    """A file that a user wrote, in UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    try:
        with file.open("rb") as stream:
            raw = stream.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise InputError(f"{file}: is larger than the limit of {MAX_BYTES:,} bytes.")
        # YAML tells encodings apart as JSON does, but PyYAML reads no UTF-32, and UTF-16 only with a mark.
        return io.TextIOWrapper(io.BytesIO(raw), json.detect_encoding(raw)).read()
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}:{line}: this is not UTF-8 text.\nSave it as UTF-8.") from None


def read_document(files: Sequence[Path]) -> Document:
    """Reads YAML files as one. Sections merge; the same entry in two files is an error."""
    if len(files) > MAX_FILES:
        raise InputError(f"{files[0].parent}: holds more than the limit of {MAX_FILES} YAML files.")
    document: Document = pickle.loads(_read_once(tuple((file, read_text(file)) for file in files)))
    return document


@lru_cache(maxsize=8)
def _read_once(texts: tuple[tuple[Path, str], ...]) -> bytes:
    """Each step of a run reads the same files. Pickled, because whoever gets a document may change it."""
    document, totals = Document(), Counter[str]()
    for file, text in texts:
        reader = _Reader(file, totals)
        for key, value in reader.read(text).items():
            if (earlier := document.data.get(key)) is None:
                document.data[key] = value
            if earlier is None or value is None:
                continue
            both = isinstance(earlier, dict) and isinstance(value, dict)
            clashes = [(key, name) for name in value if name in earlier] if both else [(key,)]
            for at in clashes:
                raise InputError(
                    f"{reader.places[at]}: {'.'.join(at)} is also set at {document.places[at]}.\nKeep one."
                )
            earlier.update(value)
        document.places = reader.places | document.places
        document.odd_spaces |= reader.odd_spaces
    return pickle.dumps(document)


class _Reader:
    """One file's values, read as people mean them: `no`, `010` and dates stay text."""

    def __init__(self, file: Path, totals: Counter[str]) -> None:
        self.file = file
        self.places: dict[Location, str] = {(): f"{file}:1"}
        self.totals = totals
        self.odd_spaces: set[str] = set()

    def read(self, text: str) -> dict[str, Any]:
        lines = dict(enumerate(text.split("\n"), 1))
        self.odd_spaces = {f"{self.file}:{n}" for n, line in lines.items() if re.search(_ODD_SPACE, line)}
        try:
            self._limit_depth(text)
            root = yaml.compose(text, _LOADER)
        except yaml.MarkedYAMLError as error:
            self._name_paste(lines)
            mark = error.problem_mark or error.context_mark
            if mark and "nesting depth" in str(error):  # some builds of libyaml stop first
                cause = f"values nest deeper than the limit of {MAX_DEPTH}."
                raise InputError(f"{self.file}:{mark.line + 1}: {cause}") from None
            raise InputError(
                f"{self.file}:{mark.line + 1 if mark else 1}: this is not valid YAML: "
                f"{' '.join(filter(None, [error.context, error.problem]))}.\n"
                'Indent with spaces, and put quotes around text that holds ": " or starts with a symbol.'
            ) from None
        except yaml.YAMLError as error:
            raise InputError(f"{self.file}: this is not valid YAML: {str(error).splitlines()[0]}.") from None
        if not isinstance(root, yaml.MappingNode):
            self._name_paste(lines)
            found = "is empty" if root is None else "should hold keys with values"
            raise InputError(f"{self.file}:1: the file {found}.")
        return self._mapping(root, ())

    def _name_paste(self, lines: dict[int, str]) -> None:
        """Raises if the file shows the marks of a copy from a page, which a syntax error would not name."""
        for number, line in lines.items():
            if line.startswith(("```", "~~~")):
                raise InputError(f"{self.file}:{number}: this is a Markdown code fence.\nRemove both fences.")
            if re.match(rf"\s*?(-|[^\s#:]+:)? ?{_ODD_SPACE}", line):
                raise InputError(f"{self.file}:{number}: this line holds {_SPACE_NOTE}")

    def _limit_depth(self, text: str) -> None:
        # Before composing, because libyaml's composer recurses on the C stack.
        depth = 0
        for count, event in enumerate(yaml.parse(text, _LOADER)):
            if count > 2 * MAX_VALUES:
                raise self._fault(event, f"the file holds more than the limit of {MAX_VALUES:,} values.")
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise self._fault(event, f"values nest deeper than the limit of {MAX_DEPTH}.")

    def _place(self, node: Any) -> str:
        return f"{self.file}:{node.start_mark.line + 1}"

    def _fault(self, node: Any, cause: str) -> InputError:
        return InputError(f"{self._place(node)}: {cause}")

    def _value(self, node: yaml.Node, at: Location, depth: int = 0) -> Any:
        self.totals["values"] += 1
        if self.totals["values"] > MAX_VALUES or len(at) + depth > MAX_DEPTH:
            limits = f"{MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise self._fault(node, f"with its aliases expanded, this is beyond the limit of {limits}.")
        if not node.tag.startswith("tag:yaml.org,2002:") or "python/" in node.tag:
            raise self._fault(node, f"the tag {node.tag} is not supported.\nPut quotes around the value.")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, at, depth)
        if isinstance(node, yaml.SequenceNode):
            self.places.update({(*at, index): self._place(item) for index, item in enumerate(node.value)})
            return [self._value(item, (*at, index), depth) for index, item in enumerate(node.value)]
        text = self._scalar(node)
        if getattr(node, "style", None):
            return text
        value = plain(text)
        return text if node.tag.endswith(":str") and not isinstance(value, str) else value

    def _scalar(self, node: yaml.Node) -> str:
        text: str = node.value
        self.totals["characters"] += len(text)
        if self.totals["characters"] > MAX_CHARACTERS:
            limit = f"{MAX_CHARACTERS:,} characters"
            raise self._fault(node, f"with its aliases expanded, this is beyond the limit of {limit}.")
        # Where it stands for a separator, YAML takes it as part of a key or value without complaint.
        misplaced = rf"^(-|[^\s:]+:)?{_ODD_SPACE}|{_ODD_SPACE}($|#)"
        if self.odd_spaces and not getattr(node, "style", None) and re.search(misplaced, text):
            raise self._fault(node, f"this line holds {_SPACE_NOTE}")
        return text

    def _mapping(self, node: yaml.MappingNode, at: Location, depth: int = 0) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in sorted(node.value, key=lambda pair: not pair[0].tag.endswith(":merge")):
            if not isinstance(key, yaml.ScalarNode):
                raise self._fault(key, 'a key must be text.\nPut quotes around a value that starts with "{".')
            if key.tag.endswith(":merge"):
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(source, yaml.MappingNode):
                        raise self._fault(key, "<< can only merge mappings.")
                    inherited = self._value(source, at, depth + 1)
                    merged.update({name: item for name, item in inherited.items() if name not in merged})
                continue
            here = (*at, self._scalar(key))
            if key.value in own:
                name = ".".join(map(str, here))
                raise self._fault(key, f"{name} is already set at {self.places[here]}.\nKeep one.")
            self.places[here] = self._place(key)
            own[key.value] = self._value(value, here, depth)
        return merged | own
