"""Drawing the report's pictures, and the outer element of each."""

import atexit
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from html import escape
from typing import Any

_SMALLEST = 0.8
"""Below this scale the text is too small to read, so the picture scrolls in its container."""
_RENDERER = """
import json, sys, vl_convert
for spec in sys.stdin:
    print(json.dumps(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])), flush=True)
"""
_one_at_a_time = threading.Lock()


class NotDrawn(Exception):
    """The renderer could not start, or ended."""


class _Renderer:
    """A process of its own, because the JavaScript engine in it aborts when it cannot reserve memory."""

    def __init__(self) -> None:
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _RENDERER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
            start_new_session=True,  # Ctrl-C is for this process to handle
        )
        atexit.register(self.close)

    def draw(self, spec: Mapping[str, Any]) -> str:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(spec), file=self._process.stdin, flush=True)
        if line := self._process.stdout.readline():
            return str(json.loads(line))
        status = self._process.wait()
        self._errors.seek(0)
        # The frames of a stack trace, Python's or the engine's, are indented or under a heading.
        said = [line.strip("#. \n") for line in self._errors if not line.startswith((" ", "=", "Traceback"))]
        raise NotDrawn(next(filter(None, said), f"it ended with status {status}"))

    def close(self) -> None:
        with suppress(BrokenPipeError), self._errors, self._process:
            self._process.kill()


_renderer = cache(_Renderer)


def drawn(spec: Mapping[str, Any]) -> str:
    """A Vega-Lite chart as SVG."""
    with _one_at_a_time:
        try:
            renderer = _renderer()
        except OSError as error:
            raise NotDrawn(error.strerror) from None
        try:
            return renderer.draw(spec)
        except BaseException:  # after an interrupt too, or the next chart would get this one's answer
            _renderer.cache_clear()
            renderer.close()
            raise


def framed(title: str, width: float, height: float, body: str) -> str:
    """`body` must hold no ids, so that a page can show any picture any number of times."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(title)}" '
        f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'style="max-width:100%;min-width:{width * _SMALLEST:.0f}px;height:auto">{body}</svg>'
    )
