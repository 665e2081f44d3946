"""Rewrites the Python that Monty lacks into Python that it has. The host parses code and never runs it.

What the new code calls is in `shims/_gaps.monty`.
"""

import ast
import datetime
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ebench.sandbox.parsing import parse, parse_expression

_BUILT_IN = (
    str,
    list,
    tuple,
    dict,
    set,
    frozenset,
    datetime.date,
    datetime.datetime,
    re.Pattern,
    deque,
    Counter,
)
# Monty can call a built-in type's method, but cannot pass it as a value.
_METHODS = {"__getitem__", "__contains__"} | {
    name for kind in _BUILT_IN for name in dir(kind) if name[0] != "_" and callable(getattr(kind, name))
}
_TYPES = {"str", "list", "dict", "set"}
_MISSING_METHODS = {
    *("isocalendar", "fromisocalendar", "timetuple", "utcnow", "today", "min", "max", "sort"),
    *("difference_update", "intersection_update", "symmetric_difference_update"),
    *("union", "intersection", "difference"),  # of several sets
    *("maketrans", "translate", "format_map", "move_to_end"),
}
_MISSING_NAMES = {
    "collections": {"OrderedDict"},
    "dataclasses": {"asdict"},
    "datetime": {"UTC"},
    "functools": {"cmp_to_key", "wraps"},
    "sys": {"exit"},
}
_MISSING = _MISSING_METHODS.union(*_MISSING_NAMES.values())
_SIGNS = re.compile(
    rf"\b(?:del|yield|{'|'.join(sorted(_MISSING - {'min', 'max', 'sort'}))})\b"
    r"|\b(?:any|all|next)\((?!\[)|\.(?:min|max|sort)\b|(?:key=|map\(|filter\()\w+\.|\b(?:str|dict|set)\."
    r"|\bin (?:itertools\.)?(?:count|cycle|repeat)\(|collections\.abc|\.update\(\*"
)
_FUNCTION = re.compile(r"^(def .*\n(?:(?:[ \t#].*)?(?:\n|\Z))*)", re.MULTILINE)
_ENDLESS = {"count", "cycle", "repeat"}


@dataclass(frozen=True)
class Source:
    written: str
    runnable: str
    lines: tuple[tuple[int, int], ...] = ()
    """Where each statement starts: in the runnable code, and in the written."""
    valid: bool = False
    """Known to be Python."""
    eager: bool = False
    """It has a generator that may be endless, and that the sandbox runs to its end."""

    def line(self, number: int) -> tuple[int, str]:
        """The written line behind a line of the runnable code."""
        if self.lines:
            number = max((pair for pair in self.lines if pair[0] <= number), default=self.lines[0])[1]
        return number, "".join(re.split(r"\r\n?|\n", self.written)[number - 1 : number]).strip()


@lru_cache(maxsize=256)
def rewrite_sparingly(code: str) -> Source:
    """Rewrites only the top-level pieces that seem to need it.

    Rewriting costs far more than running, and a build's thousands of programs share most of their functions.
    """
    runnable, lines = "", list[tuple[int, int]]()
    written = 0
    for piece in _FUNCTION.split(code):
        source = _rewritten_piece(piece)
        if source is None or piece.count('"""') % 2 or piece.count("'''") % 2:  # cut within a statement
            return rewrite(code, show=False)
        starts = source.lines or [(n, n) for n in range(1, piece.count("\n") + 2)]
        offset = runnable.count("\n")
        lines += [(offset + ours, written + theirs) for ours, theirs in starts]
        runnable += source.runnable + ("\n" if source.lines else "")
        written += piece.count("\n")
    return Source(code, runnable, tuple(lines))


@lru_cache(maxsize=2048)
def _rewritten_piece(piece: str) -> Source | None:
    if not _SIGNS.search(piece):
        return Source(piece, piece)
    return source if (source := rewrite(piece, show=False)).valid else None


def rewrite(code: str, *, show: bool) -> Source:
    """With `show`, the value of a last expression is printed."""
    try:
        tree = parse(code)
        if show and tree.body and isinstance(last := tree.body[-1], ast.Expr):
            last.value = _gap("show", last.value)
        rewriter = _Rewriter()
        runnable = ast.unparse(ast.fix_missing_locations(rewriter.visit(tree)))
        lines = tuple(zip(_starts(parse(runnable)), _starts(tree), strict=True))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Source(code, code)  # Monty reads newer Python than the host may, or else says what is wrong
    return Source(code, runnable, lines, valid=True, eager=rewriter.eager)


def _starts(node: ast.AST) -> Iterator[int]:
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        for child in getattr(node, field, ()):
            if not isinstance(child, ast.match_case):
                yield child.lineno
            yield from _starts(child)


def _expression(template: str) -> ast.expr:
    return parse_expression(template)


def _gap(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name("_gaps", ast.Load()), function, ast.Load()), list(arguments), [])


def _called(node: ast.AST) -> str | None:
    if not isinstance(node, ast.Call):
        return None
    return node.func.id if isinstance(node.func, ast.Name) else getattr(node.func, "attr", None)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """What is in a function, but not in the functions within it."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            yield child
            yield from _own_nodes(child)


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.eager = False

    def visit_Delete(self, node: ast.Delete) -> list[ast.stmt]:
        statements: list[ast.stmt] = []
        for target in node.targets:
            match target:
                case ast.Subscript(value, ast.Slice(lower, upper, step)):
                    bounds = [self.visit(bound or ast.Constant(None)) for bound in (lower, upper, step)]
                    statements.append(ast.Expr(_gap("delete_slice", self.visit(value), *bounds)))
                case ast.Subscript(value, index):
                    statements.append(ast.Expr(_gap("delete", self.visit(value), self.visit(index))))
                case ast.Name(name):  # a name cannot be unbound, but its value can be let go
                    statements.append(ast.Assign([ast.Name(name, ast.Store())], ast.Constant(None)))
                case ast.Tuple(items) | ast.List(items):
                    statements += self.visit_Delete(ast.copy_location(ast.Delete(items), node))
                case _:
                    statements.append(ast.Delete([target]))
        return [ast.copy_location(statement, node) for statement in statements]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        missing = _MISSING_NAMES.get(node.module or "", set())
        module = "typing" if node.module == "collections.abc" else node.module
        return [
            ast.copy_location(ast.ImportFrom("_gaps" if a.name in missing else module, [a], node.level), node)
            for a in node.names
        ]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """A generator collects all that it yields, and then gives an iterator over that."""
        own = list(_own_nodes(node))
        yields = [child for child in own if isinstance(child, ast.Yield | ast.YieldFrom)]
        statements = [child for child in own if isinstance(child, ast.Expr) and child.value in yields]
        if yields and len(yields) == len(statements):  # else it uses what is sent in, and Monty says no
            self.eager |= any(isinstance(child, ast.While) or _called(child) in _ENDLESS for child in own)
            for statement in statements:
                assert isinstance(statement.value, ast.Yield | ast.YieldFrom)
                method = "append" if isinstance(statement.value, ast.Yield) else "extend"
                value = statement.value.value or ast.Constant(None)
                statement.value = ast.Call(_expression(f"_yielded.{method}"), [value], [])
            end = ast.copy_location(ast.Return(), node)
            for child in (*own, end):
                if isinstance(child, ast.Return):
                    child.value = _expression("_gaps.iterate(_yielded)")
            start = ast.Assign([ast.Name("_yielded", ast.Store())], ast.List([], ast.Load()))
            node.body = [ast.copy_location(start, node), *node.body, end]
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function, name = node.func, _called(node)
        first = node.args[0] if node.args else None
        if isinstance(first, ast.GeneratorExp) and name in ("any", "all", "next") and _can_wait(first):
            # These stop early, which matters when the expression raises or calls a tool.
            node.args[0] = self._lazy(first.elt, first.generators)
            node.args[1:] = [self.visit(argument) for argument in node.args[1:]]
            node.func = _gap("stopping_early", self.visit(function))
            return node
        several = name == "update" and (len(node.args) > 1 or isinstance(first, ast.Starred))
        if isinstance(function, ast.Attribute) and not (
            several or function.attr in _MISSING or getattr(function.value, "id", None) in _TYPES
        ):
            function.value = self.visit(function.value)
        else:
            node.func = self.visit(function)
        node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load) or not (node.attr in _METHODS or node.attr in _MISSING):
            return node
        call = _expression(f"lambda _self, *_a, **_k: _self.{node.attr}(*_a, **_k)")
        kinds = tuple(kind.__name__ for kind in _BUILT_IN if hasattr(kind, node.attr))
        return _gap("attribute", node.value, ast.Constant(node.attr), call, _expression(repr(kinds)))

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        if _can_wait(node) and any(_called(loop.iter) in _ENDLESS for loop in node.generators):
            return self._lazy(node.elt, node.generators)
        self.generic_visit(node)
        return _gap("iterate", ast.ListComp(node.elt, node.generators))

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A dotted name in a pattern must stay one."""
        pattern, node.pattern = node.pattern, ast.MatchAs()
        self.generic_visit(node)
        node.pattern = pattern
        return node

    def _lazy(self, element: ast.expr, loops: list[ast.comprehension]) -> ast.expr:
        """An iterator that takes one item at a time through a comprehension of its own."""
        loop, *inner = loops
        result = self._lazy(element, inner) if inner else self.visit(element)
        conditions = [self.visit(condition) for condition in loop.ifs]
        step = _expression("lambda _item: None")
        assert isinstance(step, ast.Lambda)
        step.body = ast.ListComp(
            result, [ast.comprehension(loop.target, _expression("[_item]"), conditions, 0)]
        )
        return _gap("Lazy", step, self.visit(loop.iter), ast.Constant(bool(inner)))


def _can_wait(node: ast.GeneratorExp) -> bool:
    """Whether it means the same inside a lambda."""
    return not any(isinstance(child, ast.NamedExpr | ast.Await) for child in ast.walk(node))
