"""Values in a model's witness that a solver could not know. The twin exposes only keys."""

import ast
import re
from collections.abc import Iterator

from ebench.environment import Environment
from ebench.sandbox.parsing import parse
from ebench.tasks.part_sql import aliases
from ebench.tasks.stated import states

_COUNTED = "zero one two three four five six seven eight nine ten eleven twelve"
_RANKED = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth"
_UNITS = (7, 24, 60, 100, 1000, 1440, 3600, 86400)
_SCALING = (ast.Mult, ast.Div, ast.FloorDiv, ast.Mod)
_STOCK_TEXTS = ("items", "page", "total", "has_more", "inf", "-inf", "T", "seconds", "minutes")
_FORMAT = re.compile(r"%[a-zA-Z]|00:00(:00)?|23:59(:59)?|^\.?0?\d[df]$")


def unstated_literal(environment: Environment, witness: str, instruction: str) -> object | None:
    """The first number or text in the code that neither the request nor the product's description gives."""
    known = f"{instruction}\n{environment.domain.description}"
    words = set(re.findall(r"\w+", known.lower()))
    numbers = {0, 1} | {n for names in (_COUNTED, _RANKED) for n, w in enumerate(names.split()) if w in words}
    tree = parse(witness)
    vocabulary = {*_STOCK_TEXTS, *_names(environment), *_own_keys(tree)}
    for value in _values(tree):
        if isinstance(value, str):
            plain = value in vocabulary or not re.search(r"[^\W_]", _FORMAT.sub("", value).strip("T"))
            if not (plain or states(known, value)):
                return value
        elif isinstance(value, int | float) and value not in numbers:
            # In code, a minus sign is an operator and no part of the number.
            forms = [value, -value, *([f"{value * 100:g}%"] if abs(value) < 1e300 else [])]
            if not any(states(known, form) for form in forms):
                return value
        elif isinstance(value, bytes):
            return value
    return None


def _names(environment: Environment) -> Iterator[str]:
    """What the tools' own descriptions show, and the listed values of columns."""
    for tool in environment.tools.values():
        yield tool.name
        yield from (field.name for field in tool.fields)
        yield from aliases(tool.spec.query or "")
        for argument in tool.arguments:
            yield from (argument.name, *map(str, argument.values))
    for table in environment.domain.tables.values():
        yield from table.fields.values()
        yield from (str(value) for column in table.columns.values() for value in column.values)


def _own_keys(tree: ast.AST) -> Iterator[str]:
    """Names of the program's own fields. A key that is not written like one could be a row's name."""
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(slice=ast.Constant(str(key))) if re.fullmatch(r"[a-z_]+", key):
                yield key


def _values(node: ast.AST) -> Iterator[object]:
    """The constants that could decide what the program does."""
    match node:
        case ast.Call(func=ast.Name("print")) | ast.Expr(ast.Constant()) | ast.Raise():
            return
        case ast.Call(func=ast.Name("round"), args=[first, *_]) | ast.Assert(test=first):
            yield from _values(first)
        case ast.BinOp(left, op, right) if isinstance(op, _SCALING):
            for side in (left, right):
                if not (isinstance(side, ast.Constant) and side.value in _UNITS):
                    yield from _values(side)
        case ast.Constant(value):
            yield value
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _values(child)
