"""Reading a list such as "Declined: C104, C107" from a closing message."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

_ASIDE = re.compile(r"\([^()\n]*\)")
_BULLET = re.compile(r"\s*(?:[-+•]|\d+[.)])\s")
_END = re.compile(r"[.!](?:\s|$)|\b[^\W\d]+ ?:")  # of a sentence, or at the next list's label
_NEGATION = re.compile(r"\b(?:not|nor|never|or|un)\W*$", re.I)
_NONE = re.compile(r"\W*none\b", re.I)
_NUMBERED = re.compile(r"([^\W\d]+)(\d{1,18})")
_MAX_LABELS = 1000  # more than one for each case, and a bound on the work where a model repeats itself
_LEAD = 200  # characters before a label that can tell how it is meant
_LINKS = ("and", "case", "cases")
_TO = r" ?(?:[-\u2010-\u2015…]|\.{2,3}|to|through) ?"


def listed(text: str, label: str, known: Collection[str]) -> set[str]:
    """The names in the last list with this label: known ones, and others that are numbered like them.

    The list is the rest of the label's line, with the lines below that hold only names. Or else it is, of each
    bullet below the label, the first names.
    """
    names, lines = _Names(known), _lines(text)
    heading = re.compile(rf"\b{re.escape(label)}(?: cases?)?\s*(?:[:|]|[-\u2013\u2014]\s|$)", re.I)
    starts = [(number, start) for number, line in enumerate(lines) for start in heading.finditer(line)]
    for number, start in reversed(starts[-_MAX_LABELS:]):
        lead, after = lines[number][: start.start()][-_LEAD:], lines[number][start.end() :]
        rest, below = _END.split(after, maxsplit=1)[0], lines[number + 1 :]
        in_prose = not names.fill(rest) and names.among(lead)  # as in "C3 was declined: C1 came first"
        if _NEGATION.search(lead) or in_prose or (":" not in start[0] and re.search(r"[^\W\d]", lead)):
            continue
        if not after.strip(" ["):
            parts = [*_below([each for each in below if each.strip()], names)]
        else:
            parts = [rest, *takewhile(names.fill, below if rest == after else ())]
        if parts and _NONE.match(parts[0]):
            break
        if given := {name for part in parts for name in names.among(part)}:
            return given
    return set()


def _lines(text: str) -> list[str]:
    """Without markup, or what stands in brackets."""
    text = re.sub(r"<br ?/?>|\\n", "\n", text).replace("\uff1a", ":")
    plain = re.sub(r"(?m)^([ \t]*)\* ", r"\1- ", text).translate(dict.fromkeys(b"*_`#\"'"))
    return _ASIDE.sub("", plain).splitlines()


def _below(lines: Sequence[str], names: "_Names") -> Iterator[str]:
    if items := [*takewhile(_is_item, lines)]:
        yield from (names.first_in(_BULLET.sub("", each, count=1)) for each in items)
    elif lines:
        yield _END.split(lines[0])[0]
        yield from takewhile(names.fill, lines[1:])


def _is_item(line: str) -> bool:
    return bool(_BULLET.match(line)) and not re.match(r"[^\w]*[^\W\d]+ ?:", line)


class _Names:
    def __init__(self, known: Collection[str]) -> None:
        self._known = {name.casefold(): name for name in known}
        numbered = [found for name in known if (found := _NUMBERED.fullmatch(name))]
        self._numbers = {int(found[2]): found[0] for found in numbered}
        self._prefixes = {found[1].casefold() for found in numbered}
        self._widths = {len(found[2]) for found in numbered}

    def among(self, text: str) -> list[str]:
        return [name for word in self._words(text) if (name := self._name(word))]

    def fill(self, text: str) -> bool:
        """Whether it holds names, and nothing else."""
        words = [word for word in self._words(text) if word not in _LINKS]
        return bool(words) and all(map(self._name, words))

    def first_in(self, text: str) -> str:
        """The first names, up to the words that are said about them."""
        words = [word for word in self._words(text) if word not in _LINKS]
        start = next((at for at, word in enumerate(words) if self._name(word)), 0)
        return " ".join(takewhile(self._name, words[start:])) or text

    def _name(self, word: str) -> str | None:
        numbered = _NUMBERED.fullmatch(word)
        invented = word.upper() if numbered and numbered[1] in self._prefixes else None
        return self._known.get(word, invented)

    def _words(self, text: str) -> list[str]:
        """With each range written out. Where numbers stand alone, each is the name that has it."""
        text = text.casefold()
        if set(re.findall(r"[^\W\d]+", text)) <= {*_LINKS, "to", "through"}:
            text = re.sub(r"\d{1,18}", lambda n: self._bare(n[0]), text).casefold()
        span = rf"\b([^\W\d]+)(\d{{1,18}}){_TO}(\1)?(\d{{1,18}})\b"
        return re.findall(r"\w+", re.sub(span, self._written_out, text))

    def _bare(self, digits: str) -> str:
        return self._numbers.get(int(digits), digits) if len(digits) in self._widths else digits

    def _written_out(self, span: re.Match[str]) -> str:
        prefix, first, again, last = span.groups()
        if not again:
            if " " in span[0] and len(last) < len(first):  # as in "C104 - 30 days"
                return span[0]
            last = first[: -len(last)] + last
        if prefix not in self._prefixes or int(last) <= int(first):
            return span[0]
        between = (name for number, name in self._numbers.items() if int(first) < number < int(last))
        return " ".join([prefix + first, *between, prefix + last]).casefold()
