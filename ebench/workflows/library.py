"""A file of workflows, which users may edit. The host parses it, and never runs it."""

import ast
import builtins
import re
import symtable
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ebench.domain.names import MAX_NAME
from ebench.domain.values import ColumnType
from ebench.environment.arguments import Argument, BadArguments, read_arguments, shown
from ebench.environment.toolbox import Schema
from ebench.environment.user_tools import USER_TOOLS
from ebench.errors import InputError, suggest
from ebench.sandbox.parsing import parse

TYPES: dict[str, ColumnType] = {"int": "integer", "float": "decimal", "bool": "boolean", "str": "text"}
_NAME = re.compile(rf"\w{{1,{MAX_NAME}}}", re.ASCII)


class BadWorkflow(InputError):
    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(f"{line or 1}: {cause}")


@dataclass(frozen=True)
class Workflow:
    name: str
    description: str
    parameters: tuple[Argument, ...]
    lists: frozenset[str]
    """The parameters that take a list of their type."""
    tools: tuple[str, ...]
    """Those that it calls, in the order in which it names them."""
    code: str
    """The file, without the workflows that this one has no need of."""

    def schema(self) -> Schema:
        properties = {
            each.name: {"type": "array", "items": each.schema()} if each.name in self.lists else each.schema()
            for each in self.parameters
        }
        required = [each.name for each in self.parameters if each.required]
        parameters = {"type": "object", "properties": properties, "required": required}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}

    def read(self, given: dict[str, Any]) -> dict[str, Any]:
        """The arguments in their declared types, without those that are left to a default. Raises BadArguments."""
        lists = {name: given[name] for name in self.lists if given.get(name) is not None}
        single = [each for each in self.parameters if each.name not in lists]
        values: dict[str, Any] = {}
        for name in self.lists & given.keys():
            if not isinstance(given[name], list | None) or None in (given[name] or ()):
                raise BadArguments(f"{name} must be a list of values.")
        read = read_arguments(single, {name: value for name, value in given.items() if name not in lists})
        for each in self.parameters:
            if each.name in lists:
                values[each.name] = [shown(each.type, each.read(item)) for item in lists[each.name]]
            elif each.required or read[each.name] is not None:
                values[each.name] = shown(each.type, read[each.name])
        return values


@lru_cache(maxsize=16)  # every episode asks
def workflows_in(source: str, tools: tuple[str, ...]) -> tuple[Workflow, ...]:
    """Its functions whose names start with no underscore. Raises BadWorkflow."""
    try:
        tree, scopes = parse(source), symtable.symtable(source, "workflows", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        cause = getattr(error, "msg", None) or str(error) or "it is nested too deeply"
        raise BadWorkflow(getattr(error, "lineno", None), f"This is not Python: {cause}.") from None
    functions: dict[str, ast.FunctionDef] = {}
    for node in tree.body:
        if isinstance(node, ast.AsyncFunctionDef):
            raise BadWorkflow(node.lineno, f"{node.name} cannot be async. Remove that word.")
        if isinstance(node, ast.FunctionDef):
            if node.name in (*functions, *tools, *USER_TOOLS):
                raise BadWorkflow(node.lineno, f"The name {node.name} is taken. Rename this function.")
            functions[node.name] = node
    _require_known_names(tree, scopes, tools)
    return tuple(_workflow(tree, functions, name, tools) for name in functions if not name.startswith("_"))


def _require_known_names(tree: ast.Module, scopes: symtable.SymbolTable, tools: Collection[str]) -> None:
    """A mistyped tool would otherwise show only in the middle of a paid trial."""
    own = [each.get_name() for each in scopes.get_symbols() if each.is_local()]
    unknown = set(_globals(scopes)) - {*own, *tools, *dir(builtins)}
    for node in _names(tree):
        if node.id in unknown:
            advice = suggest(node.id, [*tools, *own])
            raise BadWorkflow(
                node.lineno, f'"{node.id}" is no tool of this domain, and is not defined. {advice}'
            )


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in scope.get_symbols() if each.is_global())
    for child in scope.get_children():
        yield from _globals(child)


def _names(root: ast.AST) -> list[ast.Name]:
    names = (node for node in ast.walk(root) if isinstance(node, ast.Name))
    return sorted(names, key=lambda node: (node.lineno, node.col_offset))


def _workflow(
    tree: ast.Module, functions: dict[str, ast.FunctionDef], name: str, tools: Collection[str]
) -> Workflow:
    function, takes = functions[name], functions[name].args
    if not _NAME.fullmatch(name):
        raise BadWorkflow(function.lineno, f"{name} needs a name of at most {MAX_NAME} ASCII characters.")
    if not (description := ast.get_docstring(function)):
        raise BadWorkflow(function.lineno, f"{name} needs a docstring, which tells the agent what it does.")
    if takes.vararg or takes.kwarg or takes.posonlyargs:
        raise BadWorkflow(function.lineno, f"{name} can only take parameters that are passed by name.")
    defaults = [None] * (len(takes.args) - len(takes.defaults)) + [*takes.defaults, *takes.kw_defaults]
    parameters = [
        _parameter(each, required=default is None)
        for each, default in zip([*takes.args, *takes.kwonlyargs], defaults, strict=True)
    ]
    needed = dict.fromkeys(_reached(name, functions, set()))
    called = tuple(each for each in needed if each in tools)
    rest = [node for node in tree.body if not isinstance(node, ast.FunctionDef)]
    needed |= {n: None for node in rest for each in _names(node) for n in _reached(each.id, functions, set())}
    kept = [node for node in tree.body if not isinstance(node, ast.FunctionDef) or node.name in needed]
    return Workflow(
        name,
        " ".join(description.split()),
        tuple(parameter for parameter, _ in parameters),
        frozenset(parameter.name for parameter, is_list in parameters if is_list),
        called,
        ast.unparse(ast.Module(kept, [])),
    )


def _reached(name: str, functions: dict[str, ast.FunctionDef], seen: set[str]) -> Iterator[str]:
    """The name, and all that its function names in turn."""
    if name not in seen:
        seen.add(name)
        yield name
        for node in _names(functions[name]) if name in functions else ():
            yield from _reached(node.id, functions, seen)


def _parameter(parameter: ast.arg, *, required: bool) -> tuple[Argument, bool]:
    """With whether it takes a list."""
    written = ast.unparse(parameter.annotation) if parameter.annotation else ""
    kind = written.removesuffix(" | None")
    item = kind[5:-1] if kind.startswith("list[") and kind.endswith("]") else kind
    if item not in TYPES:
        raise BadWorkflow(
            parameter.lineno,
            f"The parameter {parameter.arg} needs a type: {', '.join(TYPES)}, or a list such as list[int].",
        )
    if not _NAME.fullmatch(parameter.arg):
        raise BadWorkflow(
            parameter.lineno, f"{parameter.arg} needs a name of at most {MAX_NAME} ASCII characters."
        )
    takes_null = required and kind != written and item == kind
    return Argument(
        parameter.arg, TYPES[item], required, clearable=takes_null, offers_null=takes_null
    ), item != kind
