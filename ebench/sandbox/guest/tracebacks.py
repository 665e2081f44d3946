"""Python's usual report of an error, with only the program's own lines."""

import linecache
import traceback
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from ebench.sandbox.guest.modules import AVAILABLE

RUN = "<run "  # how the file name of each run's code starts


class Frame(NamedTuple):
    line: int
    function: str
    text: str
    earlier: bool = False

    def __str__(self) -> str:
        earlier = " of an earlier run" if self.earlier else ""
        inside = "" if self.function.startswith("<") else f", in {self.function}"
        return f"  line {self.line}{earlier}{inside}\n    {self.text.strip()[:200]}"


def formatted(frames: Iterable[Frame], message: str) -> str:
    shown = [text for text, _ in groupby(map(str, frames))]
    heading = ["Traceback (most recent call last):"] if shown else []
    return "\n".join([*heading, *shown[-8:], message[:2000]])


def report(error: BaseException, current: str) -> str:
    """`current` is the file name of the run that failed."""
    places = [
        (frame.f_code.co_filename, line or 1, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename == current:
        places.append((current, error.lineno or 1, "<module>"))
        message = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, ModuleNotFoundError):
        message = f"ModuleNotFoundError: {error}. {AVAILABLE}"
    else:
        message = "".join(traceback.format_exception_only(error)).rstrip()
    frames = (
        Frame(line, function, linecache.getline(file, line), earlier=file != current)
        for file, line, function in places
        if file.startswith(RUN)
    )
    return formatted(frames, message)
