"""Progress bars for assets. They show when the command line runs the pipeline, and cost nothing otherwise."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial

from rich.progress import Progress

Bar = AbstractContextManager[Callable[[], None]]
_bars: ContextVar[Callable[[str, int | None], Bar] | None] = ContextVar("bars", default=None)


def progress(description: str, total: int | None = None) -> Bar:
    """A bar that lasts for the block, and the function that moves it one step."""
    bars = _bars.get()
    return bars(description, total) if bars else nullcontext(lambda: None)


@contextmanager
def drawing(bars: Callable[[str, int | None], Bar]) -> Iterator[None]:
    """Has `bars` make those of the assets that run inside the block."""
    token = _bars.set(bars)
    try:
        yield
    finally:
        _bars.reset(token)


@contextmanager
def showing(display: Progress) -> Iterator[None]:
    with drawing(partial(_bar, display)), display:
        yield


@contextmanager
def _bar(display: Progress, description: str, total: int | None) -> Iterator[Callable[[], None]]:
    bar = display.add_task(description, total=total)
    try:
        yield partial(display.advance, bar)
    finally:
        display.remove_task(bar)
