"""Parsing Python on any thread."""

import ast
import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()


def parse(code: str) -> ast.Module:
    with _undisturbed():
        return ast.parse(code)


def parse_expression(code: str) -> ast.expr:
    with _undisturbed():
        return ast.parse(code, mode="eval").body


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
