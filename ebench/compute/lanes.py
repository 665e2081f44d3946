"""Processes that each take one long step at a time, and stop when the process that started them does."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from queue import PriorityQueue, SimpleQueue
from typing import Any, Generic, TypeVar

from ebench.compute.collector import rare_collections
from ebench.errors import InputError, Unfinished

State = TypeVar("State")
Result = TypeVar("Result")
Send = Callable[[Any], None]
_NEWS, _RETURNED, _RAISED = range(3)


class Lanes(Generic[State]):
    """Steps start in the order in which they are submitted, each in the first lane that is free."""

    def __init__(self, count: int, opening: Callable[[Send], AbstractContextManager[State]]) -> None:
        """`opening` runs in each lane, and gives what its steps are called with. It may send news."""
        self._threads, self._free = ThreadPoolExecutor(count), PriorityQueue[int]()
        self._lanes = [_Lane() for _ in range(count)]
        for number, lane in enumerate(self._lanes):
            lane.write(opening)
            self._free.put(number)

    def submit(self, step: Callable[[State], Result], receive: Send) -> Future[Result]:
        """`receive` gets the news that is sent during the step, on another thread."""
        return self._threads.submit(self._take, step, receive)

    def close(self) -> None:
        """Interrupts the steps that are under way, as Ctrl-C would, and waits for them."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        try:
            for lane in self._lanes:
                lane.stop()
            self._threads.shutdown()
            for lane in self._lanes:
                lane.outward.read()  # its last news, if nobody was there to receive it
                lane.process.wait()
        finally:  # a second Ctrl-C does not wait
            for lane in self._lanes:
                with lane.process:
                    lane.process.kill()

    def _take(self, step: Callable[[State], Result], receive: Send) -> Result:
        lane = self._lanes[number := self._free.get()]
        try:
            lane.write(step)
            while (message := lane.read())[0] == _NEWS:
                receive(message[1])
        except BaseException:  # the next step must not get this one's answer
            lane.stop()
            lane.outward.read()
            raise
        finally:
            self._free.put(number)
        if message[0] == _RAISED:
            raise message[1]
        result: Result = message[1]
        return result


class _Lane:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for this process to handle
        )
        assert self.process.stdin and self.process.stdout
        self._inward, self.outward = self.process.stdin, self.process.stdout

    def write(self, content: object) -> None:
        """Pickled twice, so that the thread which listens imports nothing."""
        pickled = pickle.dumps(pickle.dumps(content))
        with suppress(BrokenPipeError, ValueError):  # it has died or been stopped, which `read` tells
            self._inward.write(pickled)
            self._inward.flush()

    def read(self) -> Any:
        try:
            return pickle.load(self.outward)
        except (EOFError, pickle.UnpicklingError):
            raise Unfinished(
                f"One of the run's processes ended with status {self.process.wait()}. The same command completes "
                "the rest.\nIf memory is short, set `compute: {processes: 1}` in benchmark.yaml."
            ) from None

    def stop(self) -> None:
        with suppress(BrokenPipeError):
            self._inward.close()


def serve() -> None:
    """A lane's life. The end of its input interrupts it, whether the other end was closed or killed."""
    inward, outward = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not come between the messages
    received = SimpleQueue[bytes]()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                received.put(pickle.load(inward))
        os.kill(os.getpid(), signal.SIGINT)
        received.put(b"")  # for a step that outlasts the signal

    def send(kind: int, content: object) -> None:
        with suppress(BrokenPipeError):
            outward.write(pickle.dumps((kind, content)))
            outward.flush()

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    with suppress(KeyboardInterrupt), rare_collections():
        threading.Thread(target=listen, daemon=True).start()
        with pickle.loads(received.get())(lambda news: send(_NEWS, news)) as state:
            for step in iter(received.get, b""):
                try:
                    send(_RETURNED, pickle.loads(step)(state))
                except Exception as error:
                    send(_RAISED, _portable(error))


def _portable(error: Exception) -> Exception:
    """Not every error can be unpickled, and none keeps its trace."""
    for kind in (InputError, Unfinished):
        if isinstance(error, kind):
            return kind(str(error))
    if isinstance(error, OSError):
        return OSError(error.errno, error.strerror or str(error), error.filename)
    return RuntimeError("".join(traceback.format_exception(error)))
