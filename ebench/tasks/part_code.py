"""What a part's Python reads and calls, and the function that it becomes."""

import ast
from collections.abc import Sequence
from functools import cache, lru_cache
from textwrap import dedent

from ebench.sandbox.parsing import parents_in, parse, parse_expression

_KEPT = 1024  # a stream of candidates is endless


def statements(code: str) -> list[ast.stmt]:
    """Code as a function's body. Code that is one expression gives its value. Raises SyntaxError."""
    try:
        return [ast.Return(parse_expression(f"({code}\n)"))]
    except SyntaxError:
        return parse(dedent(code)).body


def function(name: str, arguments: Sequence[str], code: str, inner: str = "") -> str:
    """The source of a function whose body is the code, after the definition `inner`."""
    return f"def {name}({', '.join(arguments)}):\n{_body(code, inner)}\n"


def procedure(name: str, arguments: Sequence[str], code: str) -> str:
    """A function that need give no value, so that the sandbox may send its calls to the host together."""
    return f"def {name}({', '.join(arguments)}):\n{_body(code, '', gives=False)}\n"


@lru_cache(maxsize=_KEPT)
def _body(code: str, inner: str, *, gives: bool = True) -> str:
    [definition] = parse("def _(): pass").body
    assert isinstance(definition, ast.FunctionDef)
    definition.body = [*parse(inner).body, *statements(code)]
    if not gives and isinstance(last := definition.body[-1], ast.Return) and last.value:
        definition.body[-1] = ast.Expr(last.value)
    return ast.unparse(definition).partition("\n")[2]


def _nodes(code: str) -> list[ast.AST]:
    try:
        return [node for statement in statements(code) for node in parents_in(statement)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # `check` reports it


@lru_cache(maxsize=_KEPT)
def names_read(code: str) -> tuple[str, ...]:
    names = (node.id for node in _nodes(code) if isinstance(node, ast.Name))
    return tuple(dict.fromkeys(names))


def names_bound(code: str) -> set[str]:
    return {
        node.id for node in _nodes(code) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


def _field(node: ast.AST) -> str | None:
    match node:
        case ast.Subscript(ast.Name("x"), ast.Constant(str(field))):
            return field
    return None


@cache
def fields_read(code: str) -> tuple[str, ...]:
    """The fields that it reads from the row `x`."""
    return tuple(dict.fromkeys(filter(None, map(_field, _nodes(code)))))


@cache
def calls_for_each_row(code: str) -> bool:
    """Whether it passes a field of the row `x` to a tool."""
    return any(
        isinstance(node.func, ast.Name) and node.func.id in ("pages", "once") and _field(keyword.value)
        for node in _nodes(code)
        if isinstance(node, ast.Call)
        for keyword in node.keywords
    )
