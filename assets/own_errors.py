"""Our own errors as Dagster's failures, so that the UI shows the message first, and not as a cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import dagster as dg

from ebench.errors import InputError, Unfinished
from ebench.resources.tracebacks import hide_tracebacks, show_tracebacks

_CAUSE, _BAD_INPUT, _UNFINISHED = "cause", "bad input", "unfinished"


class FailedTick(dg.Failure, dg.DagsterError):
    """On a tick, Dagster wraps every error in one of its own, unless it is a DagsterError."""


@contextmanager
def own_errors(failure: type[dg.Failure] = dg.Failure) -> Iterator[None]:
    """Decorates the function of every asset, schedule and sensor. Any other error is a bug, and keeps its trace."""
    show_tracebacks()  # an earlier step may have hidden them
    try:
        yield
    except (InputError, Unfinished) as error:
        hide_tracebacks()
        cause = _BAD_INPUT if isinstance(error, InputError) else _UNFINISHED
        raise failure(str(error).strip(), {_CAUSE: cause}, allow_retries=False) from None


@dataclass(frozen=True)
class OwnError:
    message: str
    bad_input: bool


def own_error(event: dg.DagsterEvent) -> OwnError | None:
    """What `own_errors` made of an error, read back from the event of the step that it failed."""
    failure = getattr(event.event_specific_data, "user_failure_data", None)
    if not failure or _CAUSE not in failure.metadata:
        return None
    return OwnError(failure.description, failure.metadata[_CAUSE].value == _BAD_INPUT)
