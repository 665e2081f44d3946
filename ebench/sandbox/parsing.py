"""Parsing Python on any thread."""

import ast
import gc
import io
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

_lock = threading.Lock()
_NUMBER = re.compile(r"_[0-9]+\b")


def parse(code: str) -> ast.Module:
    with _undisturbed():
        return ast.parse(code)


def parse_expression(code: str) -> ast.expr:
    with _undisturbed():
        return ast.parse(code, mode="eval").body


def pieces(code: str) -> Iterator[str]:
    """Each top-level function, and what lies between. A cut in a statement leaves a piece that does not parse."""
    piece = ""
    for line in io.StringIO(code, newline=None):
        if piece and line[0] not in " \t\n#)" and (piece.startswith("def ") or line.startswith("def ")):
            yield piece
            piece = ""
        piece += line
    yield piece


@lru_cache(maxsize=1024)
def unnumbered(code: str) -> str:
    """With `rows_0` for `rows_12`. Programs differ in little else, so one reading does for many."""
    return _NUMBER.sub("_0", code)


def parents_in(root: ast.AST) -> dict[ast.AST, ast.AST]:
    """Each node below the root with its parent, in the order of `ast.walk`, which takes three times as long."""
    nodes, parents = [root], {}
    for node in nodes:
        for field in vars(node).values():
            for child in field if type(field) is list else (field,):
                if isinstance(child, ast.AST):
                    parents[child] = node
                    nodes.append(child)
    return parents


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Early releases of CPython 3.11 and 3.12 keep the depth of a parse in shared state.

    If a finalizer lets another thread parse meanwhile, the first raises SystemError.
    """
    with _lock:
        collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if collecting:
                gc.enable()
