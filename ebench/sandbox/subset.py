"""The plain Python on which Monty agrees with CPython. The host parses code and never runs it.

Monty differs in silence: its generators and iterators are lists, its sets keep their order, and it ignores
special methods. So a program is within the subset only if all of its syntax tree is listed here.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from ebench.sandbox.parsing import parents_in, parse, pieces, unnumbered

SYNTAX = frozenset(
    {
        *(ast.Module, ast.Expr, ast.Assign, ast.AugAssign, ast.If, ast.IfExp, ast.For, ast.While, ast.Break),
        *(ast.Continue, ast.Pass, ast.Return, ast.Lambda, ast.arguments, ast.alias, ast.Starred),
        *(ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.DictComp, ast.Subscript, ast.Slice),
        *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.USub, ast.JoinedStr, ast.Load, ast.Store),
        *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod),
        *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn, ast.Is, ast.IsNot),
    }
)
TYPES = frozenset({"bool", "dict", "float", "int", "list", "str", "tuple"})
FUNCTIONS = TYPES | {
    *("abs", "all", "any", "enumerate", "isinstance", "len", "max", "min", "range", "repr", "reversed"),
    *("round", "set", "sorted", "sum", "zip"),
}
METHODS = frozenset(
    {
        *(
            "append",
            "count",
            "extend",
            "get",
            "index",
            "items",
            "keys",
            "pop",
            "setdefault",
            "update",
            "values",
        ),
        *("endswith", "join", "lower", "replace", "split", "startswith", "strip", "upper"),
        *("date", "fromisoformat", "isoformat", "total_seconds", "weekday"),
    }
)
FIELDS = frozenset({"year", "month", "day", "hour", "minute", "days"})
_ERRORS = frozenset({"StopIteration", "ValueError"})
_PARSERS = frozenset({"float", "fromisoformat", "int"})
_VIEWS = frozenset({"items", "keys", "values"})
_ITERATORS = frozenset({"enumerate", "reversed", "zip"})
_CONSUMERS = frozenset({"dict", "join", "list", "max", "min", "set", "sorted", "sum", "tuple"})
_MUTATORS = frozenset({"append", "extend", "pop", "setdefault", "update"})
_UNITS = frozenset(
    {"weeks", "days", "hours", "minutes", "seconds"}
)  # Monty's timedelta takes whole ones only
_CONSTANTS = frozenset({str, int, float, bool, type(None)})
_RESERVED = FUNCTIONS | _ERRORS | {"_any_of", "_host", "_of_host", "_send_calls", "_unsent"}
_BUILT_IN = frozenset(dir(builtins))
_TAKEN = _BUILT_IN | _RESERVED


@dataclass(frozen=True)
class Plain:
    """A program within the subset, or a piece of one. Its names are held as `unnumbered` gives them."""

    code: str
    """As Monty must get it, line for line."""
    names: frozenset[str | None]
    """All that it reads or calls."""
    heeded: frozenset[str]
    """The names that it does more with than call them and drop the result."""

    def reads(self, name: str) -> bool:
        return unnumbered(name) in self.names

    def ignores(self, function: str) -> bool:
        """Whether it goes on alike whatever the function returns, and cannot catch what it raises."""
        return unnumbered(function) not in self.heeded and "ValueError" not in self.names


def for_monty(code: str, given: Iterable[str]) -> Plain | None:
    """None if it is outside the subset. `given` are the names of its inputs and host functions."""
    return _program(code) if _TAKEN.isdisjoint(given) else None


@lru_cache(maxsize=256)
def _program(code: str) -> Plain | None:
    # A build's thousands of programs share most of their functions, and a check costs more than a run.
    apart = [_piece(piece) for piece in pieces(code)]
    checked = [piece for piece in ([_piece(code)] if None in apart else apart) if piece]
    names = frozenset().union(*(piece.names for piece in checked))
    # Monty reads fewer spellings of numbers and times, and its refusal of one must not be caught.
    if not checked or ("ValueError" in names and names & _PARSERS):
        return None
    heeded = frozenset().union(*(piece.heeded for piece in checked))
    return Plain("".join(piece.code for piece in checked), names, heeded)


def _piece(code: str) -> Plain | None:
    if not (alike := _checked(template := unnumbered(code))):
        return None
    if alike.code == template:
        return Plain(code, alike.names, alike.heeded)
    rewritten = _checked(code)
    return rewritten and Plain(rewritten.code, alike.names, alike.heeded)


@lru_cache(maxsize=1024)
def _checked(code: str) -> Plain | None:
    try:
        tree = _Tree(parse(code))
        if not all(map(tree.agrees, tree.nodes)):
            return None
        read = [node for node in tree.nodes if isinstance(node, ast.Name)]
        called = (_called(node) for node in tree.nodes if isinstance(node, ast.Call))
        names = frozenset({*(name.id for name in read), *called})
        heeded = frozenset(name.id for name in read if not tree.is_only_called(name))
        return Plain(_stopping_early(code, tree.nodes), names, heeded)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None  # CPython may read newer Python than the host, or else says what is wrong


class _Tree:
    def __init__(self, root: ast.Module) -> None:
        self._parents, self._last = parents_in(root), root.body[-1] if root.body else None
        self.nodes = [node for node in self._parents if type(node) not in SYNTAX and not _is_plain(node)]
        """Those that need a closer look."""

    def agrees(self, node: ast.AST) -> bool:
        parent = self._parents[node]
        called = isinstance(parent, ast.Call) and parent.func is node
        match node:
            case ast.Name(name, ast.Store()):
                return name not in _RESERVED
            case ast.Name(name) if name in _ERRORS:
                return isinstance(parent, ast.Raise | ast.ExceptHandler)
            case ast.Name(name) if name in FUNCTIONS:
                tested = self._parents[parent] if isinstance(parent, ast.Tuple) else parent
                return called or (name in TYPES and _called(tested) == "isinstance")
            case ast.Name(name):
                return name not in _TAKEN or self._is_parameter(node)
            case ast.arg(name):
                return name not in _RESERVED
            case ast.keyword(name, amount):
                return name not in _UNITS or not any(map(_is_fraction, ast.walk(amount)))
            case ast.Attribute(_, name, context):
                return isinstance(context, ast.Load) and name in (METHODS if called else FIELDS)
            case ast.Call() if _called(node) in _ITERATORS:
                return self._is_consumed(node) or self._is_looped_over(node, unchanged=True)
            case ast.Call(ast.Attribute(attr=name)) if name in _VIEWS:
                return self._is_consumed(node) or self._is_looped_over(node, unchanged=False)
            case ast.Call(ast.Name("set")) | ast.Set() | ast.SetComp():
                return self._hides_order(node) or self._names_unordered(parent)
            case ast.Call():
                return True
            case ast.GeneratorExp():
                return self._is_consumed(node) or _is_search(parent)
            case ast.comprehension():
                return not node.is_async
            case ast.Compare(_, operators, others):
                return all(
                    isinstance(other, ast.Constant) and other.value is None
                    for operator, other in zip(operators, others, strict=True)
                    if isinstance(operator, ast.Is | ast.IsNot)
                )
            case ast.BinOp(left, operator):
                return not (isinstance(operator, ast.Mod) and isinstance(getattr(left, "value", 0), str))
            case ast.FormattedValue():
                return not node.format_spec and not any(map(_is_search, ast.walk(node)))
            case ast.FunctionDef():
                return not node.decorator_list and node.name not in _RESERVED
            case ast.ImportFrom("datetime", names, 0):
                return all(alias.name in ("datetime", "timedelta") and not alias.asname for alias in names)
            case ast.Try():
                return not node.finalbody  # which would run late after a call that waited
            case ast.ExceptHandler(kind, None) | ast.Raise(kind, None):
                return isinstance(kind, ast.Name) and kind.id in _ERRORS
        return False

    def is_only_called(self, name: ast.Name) -> bool:
        """Whether that is a statement of its own, and not the one that gives the program its value."""
        call = self._parents[name]
        if not (isinstance(call, ast.Call) and call.func is name):
            return False
        statement = self._parents[call]
        return isinstance(statement, ast.Expr) and statement is not self._last

    def _above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            yield (node := self._parents[node])

    def _is_parameter(self, name: ast.Name) -> bool:
        functions = (node for node in self._above(name) if isinstance(node, ast.FunctionDef | ast.Lambda))
        return any(argument.arg == name.id for function in functions for argument in function.args.args)

    def _is_consumed(self, node: ast.AST) -> bool:
        """Whether it is read to its end at once, so that it may as well be a list."""
        parent = self._parents[node]
        return isinstance(parent, ast.Call) and parent.args == [node] and _called(parent) in _CONSUMERS

    def _is_looped_over(self, node: ast.AST, *, unchanged: bool) -> bool:
        """With `unchanged`, nothing in the loop may alter a list, of which Monty would have a copy."""
        loop = self._parents[node]
        if not isinstance(loop, ast.For | ast.comprehension) or loop.iter is not node:
            return False
        whole = loop if isinstance(loop, ast.For) else self._parents[loop]
        return not unchanged or not any(map(_may_mutate, ast.walk(whole)))

    def _hides_order(self, node: ast.AST) -> bool:
        match self._parents[node]:
            case ast.Compare(_, [ast.In() | ast.NotIn()], [container]):
                return container is node
            case ast.Call(ast.Name("len" | "sorted"), [_], []):
                return True
        return False

    def _names_unordered(self, statement: ast.AST) -> bool:
        """Whether it assigns a local variable whose order nothing can see."""
        function = next((node for node in self._above(statement) if isinstance(node, ast.FunctionDef)), None)
        match statement:
            case ast.Assign([ast.Name(name) as target]) if function:
                uses = (node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name)
                return all(use is target or self._hides_order(use) for use in uses)
        return False


def _is_plain(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in _CONSTANTS


def _called(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return None


def _is_fraction(node: ast.AST) -> bool:
    return isinstance(node, ast.Div) or (isinstance(node, ast.Constant) and isinstance(node.value, float))


def _may_mutate(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return _called(node) not in (FUNCTIONS | METHODS) - _MUTATORS
    return isinstance(node, ast.AugAssign) or (
        isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    )


def _is_search(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("any" | "all"), [ast.GeneratorExp(_, loops)], []):
            return all(isinstance(loop.target, ast.Name) for loop in loops)
    return False


def _stopping_early(code: str, nodes: list[ast.AST]) -> str:
    """Monty would run a generator inside `any` or `all` to its end, with every call and error on the way."""
    searches = [node for node in nodes if isinstance(node, ast.Call) and _is_search(node)]
    inner = {node for search in searches for node in ast.walk(search.args[0])}
    text = code.encode()  # columns count bytes
    starts = [0, 0, *accumulate(map(len, text.splitlines(keepends=True)))]
    for search in sorted(
        set(searches) - inner, key=lambda node: (node.lineno, node.col_offset), reverse=True
    ):
        assert search.end_lineno and search.end_col_offset
        start, end = (
            starts[search.lineno] + search.col_offset,
            starts[search.end_lineno] + search.end_col_offset,
        )
        breaks = "\n" * (search.end_lineno - search.lineno)
        text = text[:start] + f"({ast.unparse(_AsLoops().visit(search))}{breaks})".encode() + text[end:]
    return text.decode()


class _AsLoops(ast.NodeTransformer):
    """`any(test for x in items if wanted)` as `_any_of(items, lambda x: wanted and test)`."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if not _is_search(node):
            return node
        generator, every = node.args[0], _called(node) == "all"
        assert isinstance(generator, ast.GeneratorExp)
        test = ast.UnaryOp(ast.Not(), generator.elt) if every else generator.elt
        for loop in reversed(generator.generators):
            takes = ast.arguments([], [ast.arg(ast.unparse(loop.target))], None, [], [], None, [])
            body = ast.BoolOp(ast.And(), [*loop.ifs, test]) if loop.ifs else test
            test = ast.Call(ast.Name("_any_of"), [loop.iter, ast.Lambda(takes, body)], [])
        return ast.UnaryOp(ast.Not(), test) if every else test
