"""Whether a request states a value, whole: "15" does not state 5, nor "Anna" the name Ann."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ebench.domain import Cell
from ebench.domain.values import comparable

# In Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, no space marks where a name ends.
_IN_WORD = r"[^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_BETWEEN_DIGITS = r"[-:.,/]"
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d+/\d+/\d+|\d+(?::\d\d)+")
_NUMBER = re.compile(
    rf"""(?<!{_IN_WORD})(?<!\d\.)
    (?P<sign>(?<![%)])[-\u2212][$€£¥]?|minus\ )?
    (?P<digits>(?>(?:\d+(?:,\d{{3}}(?!\d))*(?:\.\d+)?|(?<!\.)\.\d+)(?:e[-+]?\d+)?))
    (?!\.\d)""",
    re.VERBOSE,
)


def states(instruction: str, value: Cell) -> bool:
    text = _plain(instruction)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _holds_text(text, str(comparable("text", value)))
    return value in _numbers(text)


@lru_cache(maxsize=16)
def _plain(instruction: str) -> str:
    """The gates look for every key of a task in its instruction, and both grow with the level."""
    return str(comparable("text", instruction))


def _numbers(text: str) -> set[float]:
    found: set[float] = set()
    for number in _NUMBER.finditer(_DATE_OR_TIME.sub(" ", text)):
        digits = number["digits"].replace(",", "")
        size = int(digits) if digits.isdecimal() and len(digits) < 20 else float(digits)
        found.add(-size if number["sign"] else size)
        if number["sign"] == "minus ":  # it may as well be a subtraction
            found.add(size)
    return found


def _holds_text(text: str, value: str) -> bool:
    if value not in text:
        return False
    before = after = ""
    if re.match(_IN_WORD, value):
        joined = rf"\d{_BETWEEN_DIGITS}" if value[0].isdecimal() else f"{_IN_WORD}-"
        before = f"(?<!{_IN_WORD})(?<!{joined})"
    if value[-1:].isdecimal():
        # A unit may follow a number, as in "30min", but "B12a" is another name than "B12".
        after = rf"(?!{_BETWEEN_DIGITS}?\d)" + ("" if value[0].isdecimal() else f"(?!{_IN_WORD})")
    elif re.match(_IN_WORD, value[-1:]):
        after = f"(?!-?{_IN_WORD})"
    # The value is no part of the patterns, since each takes milliseconds to compile.
    begins, ends = re.compile(before).match, re.compile(after).match
    return any(begins(text, at) and ends(text, at + len(value)) for at in _places(text, value))


def _places(text: str, value: str) -> Iterator[int]:
    at = -1
    while (at := text.find(value, at + 1)) >= 0:
        yield at
