"""Renamed tools and arguments, and look-alike tools that do nothing."""

import builtins
import keyword
import re
from random import Random
from typing import Any

from ebench.domain.names import MAX_NAME
from ebench.environment import Environment, Journal, Refusal
from ebench.environment.arguments import BadArguments, NoSuchTool, as_mapping
from ebench.environment.look_alikes import LookAlike, look_alike
from ebench.environment.toolbox import Schema, Toolbox
from ebench.errors import suggest
from ebench.grading import LoggedCall

_SYNONYMS = {
    "get": ("fetch", "retrieve", "load"),
    "list": ("browse", "enumerate"),
    "search": ("find", "lookup"),
    "create": ("make", "new"),
    "add": ("put", "insert"),
    "update": ("edit", "modify"),
    "set": ("change", "assign"),
    "delete": ("erase", "destroy"),
    "remove": ("drop", "detach"),
    "my": ("own",),
    "id": ("ref", "key"),
    "query": ("keywords", "term"),
    "page": ("page_number", "page_no"),
}
_MAX_DECOYS = 8


class Disguise:
    """One domain's names under one seed."""

    def __init__(self, environment: Environment, seed: int) -> None:
        rng = Random(f"{seed}:{environment.domain.name}")
        words = {word: rng.choice(options) for word, options in _SYNONYMS.items()}
        self.tools = _renamed(list(environment.tools), words, "Op")
        self.arguments = {
            name: _renamed([argument.name for argument in tool.arguments], words, "Value")
            for name, tool in environment.tools.items()
        }
        self.originals = {new: old for old, new in self.tools.items()}
        self.writers = {name for name, tool in environment.domain.tools.items() if tool.writes}
        chosen = rng.sample(list(self.tools), min(_MAX_DECOYS, (len(self.tools) + 3) // 4))
        decoys = {self.look_alike(name).named(self.tools[name], camel=True): name for name in chosen}
        self.decoys = {decoy: name for decoy, name in decoys.items() if decoy not in self.originals}

    def look_alike(self, tool: str) -> LookAlike:
        return look_alike(writes=tool in self.writers)

    def text(self, text: str, tool: str) -> str:
        """A description or a refusal, with the names that the agent knows. Plain words are left alone."""
        names = self.tools | self.arguments.get(tool, {})
        return re.sub(r"\w+_\w+", lambda match: names.get(match[0], match[0]), text)


def _renamed(names: list[str], words: dict[str, str], suffix: str) -> dict[str, str]:
    renamed: dict[str, str] = {}
    for number, name in enumerate(names):
        first, *others = "_".join(words.get(word, word) for word in name.split("_")).split("_")
        new = first + "".join(word.capitalize() for word in others)
        new = (new + suffix if new == name else new)[:MAX_NAME]
        taken = new in names or new in renamed.values() or not _is_free(new)
        renamed[name] = f"{suffix.lower()}{number}_{new}"[:MAX_NAME] if taken else new
    return renamed


def _is_free(name: str) -> bool:
    """Whether code can use it. A column `from` is the argument `from_`, whose camel case is a keyword."""
    return name.isidentifier() and not keyword.iskeyword(name) and not hasattr(builtins, name)


class Disguised:
    def __init__(self, tools: Toolbox, journal: Journal, disguise: Disguise) -> None:
        self._tools, self._journal, self._disguise = tools, journal, disguise

    def schemas(self) -> list[Schema]:
        shown = []
        for schema in self._tools.schemas():
            name = schema["function"]["name"]
            if name not in self._disguise.tools:
                shown.append(schema)
                continue
            does = self._disguise.text(schema["function"]["description"], "")
            shown.append(self._schema(schema, self._disguise.tools[name], does))
            for decoy in (decoy for decoy, of in self._disguise.decoys.items() if of == name):
                shown.append(self._schema(schema, decoy, self._disguise.look_alike(name).described(does)))
        return sorted(shown, key=lambda schema: schema["function"]["name"])

    def _schema(self, schema: Schema, name: str, description: str) -> Schema:
        old = schema["function"]
        names, takes = self._disguise.arguments[old["name"]], old["parameters"]

        def retold(argument: Schema) -> Schema:
            note = argument.get("description")
            return argument | {"description": self._disguise.text(note, old["name"])} if note else argument

        parameters = takes | {
            "properties": {names[key]: retold(value) for key, value in takes["properties"].items()},
            "required": [names[key] for key in takes["required"]],
        }
        return schema | {"function": {"name": name, "description": description, "parameters": parameters}}

    def call(self, tool: str, arguments: object) -> Any:
        disguise, log = self._disguise, self._journal.log
        if isinstance(tool, str) and tool in disguise.decoys:
            return disguise.look_alike(disguise.decoys[tool]).call(self._journal, tool)
        if not isinstance(tool, str) or tool not in disguise.originals:
            known = [schema["function"]["name"] for schema in self.schemas()]
            if tool in known:
                return self._tools.call(tool, arguments)
            log.append(LoggedCall(str(tool), None, "invented"))
            raise NoSuchTool(f"There is no tool {tool!a}. {suggest(tool, known)}")
        name = disguise.originals[tool]
        originals = {new: old for old, new in disguise.arguments[name].items()}
        try:
            given = as_mapping(arguments)
            for key in (key for key in given if key not in originals):
                raise BadArguments(f"There is no argument {key!a}. {suggest(key, originals)}")
        except BadArguments:
            log.append(LoggedCall(name, None, "arguments"))
            raise
        try:
            return self._tools.call(name, {originals[key]: value for key, value in given.items()})
        except BadArguments as refusal:  # it starts with the argument's name
            first, _, rest = str(refusal).partition(" ")
            raise BadArguments(f"{disguise.arguments[name].get(first, first)} {rest}") from None
        except Refusal as refusal:
            raise Refusal(disguise.text(str(refusal), name)) from None
