"""Leaves the stack out of a step's failure. Dagster records one even for a `Failure`, and has no setting for it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_in_run: ContextVar[bool] = ContextVar("in_run", default=False)


@contextmanager
def traceback_scope() -> Iterator[None]:
    """Lasts for one run."""
    _in_run.set(True)
    try:
        yield
    finally:
        show_tracebacks()
        _in_run.set(False)


def hide_tracebacks() -> None:
    """Only in a run: the limit holds for the whole process, and ticks share theirs."""
    if _in_run.get():
        sys.tracebacklimit = 0


def show_tracebacks() -> None:
    if _in_run.get():
        vars(sys).pop("tracebacklimit", None)
