"""Whether a text mentions a value, in any of the ways in which people write it."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time

from ebench.domain import Cell
from ebench.domain.values import comparable, stored

_SMALL = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_BELOW_100 = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6}

_UNIT = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_NUMBER = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?(?::\d\d)+"  # the parts of a date or a time are not numbers of their own
    r"|(?<![a-z\d_])(?=[a-z\d_]{0,64}[a-z]_?\d)[a-z\d_]+"  # nor are those of a key, such as sh_7k2m9x
    r"|(?<![a-z\d])(?P<minus>-\W?|minus |negative )?"
    r"(?:(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)"
    rf"|(?P<words>(?:{_UNIT}|{_SCALE})(?: {_SCALE}(?:(?: and)? {_UNIT})?|(?<=hundred)(?: and)? {_UNIT})*))"
)
_MOMENT = re.compile(r"(?P<day>\d{4}-\d\d-\d\d)?[ T]?(?P<clock>\d\d?:\d\d(?::\d\d)?)?")
_CLOCK = re.compile(
    r"(?P<at>\bat )?(?<![\d:])(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d))?)?(?!\d) ?"
    r"(?:(?P<half>[ap])\.?m\b|(?P<marked>o'clock|h\b|[点時时]|(?=(?:-|to|until) ?[\d:]+ ?[ap]\.?m\b)))?"
)


def mentions(text: Cell, value: Cell) -> bool:
    """Whether the value stands whole in the text: "15" does not mention 5, nor "Annabel" Ann.

    Letter case, accents and punctuation do not count. A number may be in digits or in English words, and an
    ISO date or time in any usual spelling.
    """
    if text is None or value is None:
        return False
    said = _plain(text)
    if not isinstance(value, str):
        return any(math.isclose(number, value, rel_tol=1e-12) for number in _numbers(said))
    if (moment := _MOMENT.fullmatch(value)) and any(moment.groups()):
        with suppress(ValueError):  # it only looks like one, as a score of 31:29 does
            day = moment["day"] and date.fromisoformat(moment["day"])
            clock = moment["clock"] and time.fromisoformat(str(stored("time", moment["clock"])))
            return (not day or _gives_day(said, day)) and (not clock or clock in _times(said))
    wanted = _plain(value)
    return f" {words} " in f" {_words(said)} " if (words := _words(wanted)) else wanted in said


def _plain(text: Cell) -> str:
    letters = unicodedata.normalize("NFKD", str(comparable("text", str(text))).casefold())
    return " ".join(unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters)).casefold().split())


def _words(text: str) -> str:
    """The words with one space between them. In a script without spaces, each character is a word."""

    def spaced(character: str) -> str:
        kind = unicodedata.category(character)[0]
        unspaced = unicodedata.east_asian_width(character) == "W" or "\u0e00" <= character <= "\u0eff"
        return " " if kind == "P" else f" {character} " if kind == "S" or unspaced else character

    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text.replace("&", " and "))
    pieces = re.split(r"(?<=\d)\.(?=\d)", text)  # a decimal point is no punctuation
    return " ".join(".".join("".join(map(spaced, piece)) for piece in pieces).split())


def _numbers(text: str) -> Iterator[float]:
    for found in _NUMBER.finditer(text):
        if found["digits"] or found["words"]:
            size = float(found["digits"].replace(",", "")) if found["digits"] else _in_words(found["words"])
            yield from (size, -size) if found["minus"] else (size,)  # it may be a dash


def _in_words(words: str) -> float:
    total = group = 0.0
    for word in words.replace("-", " ").split():
        if word not in _SCALES:
            group += _BELOW_100.get(word, 0)
        elif _SCALES[word] < 1000:
            group = (group or 1) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return total + group


def _gives_day(text: str, day: date) -> bool:
    """The year may go unsaid, but may not be another."""
    name = MONTHS[day.month - 1]
    month, m, d = rf"(?:{name}|{name[:3]}\.?|{name[:4]}\.?)", f"0?{day.month}", f"0?{day.day}"
    nth = f"(?:the )?{d}(?:st|nd|rd|th)?"
    spellings = (
        rf"{day.year}[-/.]{m}[-/.]{d}",
        rf"(?<![a-z])(?:{month} ?{nth}|{nth}(?: of |[ -]?){month})(?![a-z])(?![.,]?[ -](?!{day.year})(?:19|20)\d\d\b)",
        rf"(?<!/)(?:{m}/{d}|{d}/{m})(?!/)",
        rf"(?:{m}[-/.]{d}|{d}[-/.]{m})[-/.](?:{day.year}|{day.year % 100:02})",
        rf"(?<!年)(?:{day.year}年)?{m}月{d}",
    )
    return bool(re.search(rf"(?<!\d)(?<!\d:)(?:{'|'.join(spellings)})(?!:?\d)", text))


def _times(text: str) -> Iterator[time]:
    """Every time of day that the text may mean: "2:30" is either of two."""
    text = re.sub(r"\b(?:noon|midday)\b", "12 pm", re.sub(r"\bmidnight\b", "12 am", text))
    text = re.sub(rf"\b{_UNIT}", lambda words: f"{_in_words(words[0]):.0f}", text)
    for found in _CLOCK.finditer(text):
        hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
        if found["half"]:
            hours = [hour % 12 + 12 * (found["half"] == "p")]
        elif found["minute"] or found["at"] or found["marked"] is not None:
            hours = [hour] if found["hour"].startswith("0") else [hour, hour + 12]
        else:
            continue
        yield from (time(h, minute, second) for h in hours if h < 24 and minute < 60 and second < 60)
