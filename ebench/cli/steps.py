"""The steps of `ebench build` and `ebench run`. Those that call no model go side by side, a lane for each core.

A lane runs whole Dagster jobs, so the fill, the checks, scoring and Dagster's own work are all shared out.
"""

import io
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager, redirect_stdout
from contextvars import copy_context
from functools import partial
from math import ceil
from typing import Any, TypeVar

from ebench.cli.session import Session, Terms
from ebench.compute.lanes import Lanes, Send
from ebench.compute.processes import process_count, sharing
from ebench.resources.progress import drawing, progress

Result = TypeVar("Result")
Step = Callable[[Session], Result]


class Steps:
    def __init__(self, session: Session) -> None:
        config, compute = session.config, session.config.compute
        self.session = session
        # Each process keeps to a model's limits by itself, and Dask has processes of its own.
        alone = config.roles.models or compute.scheduler or compute.workers
        self._cores = 1 if alone else process_count(compute.processes, config.tasks)
        self._count = 1 if config.build else min(self._cores, len(config.domains))  # a pin needs no building
        self._lanes = Lanes(self._count, partial(_in_lane, session.terms)) if self._count > 1 else None

    @property
    def side_by_side(self) -> bool:
        return self._lanes is not None

    def start(self, step: Step[Result], *, among: int | None = None) -> Future[Result]:
        """Without lanes, it is done on return. `among` is how many steps share the cores; by default, all lanes."""
        if self._lanes:
            cores = ceil(self._cores / (among or self._count))
            return self._lanes.submit(partial(_take, step, cores), _Receiver(self.session))
        done = Future[Result]()
        done.set_result(step(self.session))
        return done

    def start_all(self, steps: Sequence[Step[Result]]) -> list[Future[Result]]:
        """For long steps. If the last ones leave lanes free, they take those lanes' cores."""
        left = len(steps) % self._count
        return [
            self.start(step, among=left if len(steps) - place <= left else None)
            for place, step in enumerate(steps)
        ]

    def close(self) -> None:
        """Ends the lanes. Later steps are taken in this process."""
        lanes, self._lanes = self._lanes, None
        if lanes:
            lanes.close()


def as_they_end(started: Sequence[Future[Result]]) -> Iterator[Result]:
    """Those that have ended together come in their order, unlike with `as_completed`."""
    while started:
        ended, _ = wait(started, return_when=FIRST_COMPLETED)
        yield from (each.result() for each in started if each in ended)
        started = [each for each in started if each not in ended]


def _take(step: Step[Result], cores: int, session: Session) -> Result:
    with sharing(cores):
        return step(session)


@contextmanager
def _in_lane(terms: Terms, send: Send) -> Iterator[Session]:
    with redirect_stdout(_Printed(send)), drawing(partial(_bar, send)), ExitStack() as stack:
        yield _LaneSession(terms, stack, send)


class _LaneSession(Session):
    def __init__(self, terms: Terms, stack: ExitStack, send: Send) -> None:
        super().__init__(terms, stack, lambda line: send(("warn", line)))
        self._send = send

    def fail(self, line: str) -> None:
        self._send(("fail", line))


class _Printed(io.StringIO):
    def __init__(self, send: Send) -> None:
        super().__init__()
        self._send = send

    def flush(self) -> None:
        if text := self.getvalue():
            self._send(("write", text))
            self.truncate(self.seek(0))


@contextmanager
def _bar(send: Send, description: str, total: int | None) -> Iterator[Callable[[], None]]:
    send(("open_bar", description, total))
    try:
        yield partial(send, ("advance",))
    finally:
        send(("close_bar",))


class _Receiver:
    """Does on the command's screen what a step did on its lane's."""

    def __init__(self, session: Session) -> None:
        self.warn, self.fail = session.warn, session.fail
        self._bars: list[tuple[ExitStack, Callable[[], None]]] = []
        self._context = copy_context()  # it holds the screen's bars, and news comes on another thread

    def __call__(self, news: tuple[Any, ...]) -> None:
        self._context.run(getattr(self, news[0]), *news[1:])

    def write(self, text: str) -> None:
        print(text, end="", flush=True)

    def open_bar(self, description: str, total: int | None) -> None:
        self._bars.append((stack := ExitStack(), stack.enter_context(progress(description, total))))

    def advance(self) -> None:
        self._bars[-1][1]()

    def close_bar(self) -> None:
        self._bars.pop()[0].close()
