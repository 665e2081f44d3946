"""An event loop that Ctrl-C always stops."""

import asyncio
import signal
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_interruptibly(work: Coroutine[Any, Any, Result]) -> Result:
    """Like `asyncio.run`, but a signal cancels the work first, and only then reaches its own handler.

    Dagster's handler raises wherever the loop happens to be. Inside a callback or a library's
    background task, asyncio would log that exception and go on spending.
    """
    if threading.current_thread() is not threading.main_thread():
        return asyncio.run(work)
    stops = (signal.SIGINT, signal.SIGTERM)
    handlers = {int(stop): handler for stop in stops if callable(handler := signal.getsignal(stop))}
    received: list[int] = []
    try:
        with asyncio.Runner() as runner:
            loop = runner.get_loop()
            task = loop.create_task(work)

            def cancel(number: int, _: object) -> None:
                received.append(number)
                signal.signal(number, handlers[number])  # a second one does not wait
                if not loop.is_closed():
                    loop.call_soon_threadsafe(task.cancel)

            for number in handlers:
                signal.signal(number, cancel)
            return loop.run_until_complete(task)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            handlers[received[0]](received[0], None)
            raise KeyboardInterrupt
