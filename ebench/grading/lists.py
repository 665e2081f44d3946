"""Reading a list such as "Declined: C104, C107" from a closing message."""

import re
from collections.abc import Collection

_ASIDE = re.compile(r"\([^()\n]*\)")
_BULLET = re.compile(r"\s*(?:[-+•]|\d+[.)])\s")
_END = re.compile(r"[.!](?:\s|$)|\b[^\W\d]+ ?:")  # of a sentence, or at the next list's label


def listed(text: str, label: str, known: Collection[str]) -> set[str]:
    """Those of the known names that stand in the last list with this label.

    The list is the rest of the label's line or else, of each bullet below it, the first name.
    """
    lines = _ASIDE.sub(
        "", re.sub(r"(?m)^(\s*)\* ", r"\1- ", text).translate(dict.fromkeys(b"*_`#"))
    ).splitlines()
    names, found = {name.casefold(): name for name in known}, set[str]()

    def named(words: str) -> list[str]:
        return [names[word] for word in re.findall(r"\w+", words.casefold()) if word in names]

    for number, line in enumerate(lines):
        for start in re.finditer(rf"\b{re.escape(label)}\s*:", line, re.I):
            rest = _END.split(line[start.end() :])[0]
            if not line[start.end() :].strip():
                below = [each for each in lines[number + 1 :] if each.strip()]
                end = next((at for at, each in enumerate(below) if not _is_item(each)), len(below))
                rest = " ".join(name for each in below[:end] for name in named(each)[:1])
                rest = rest or _END.split("".join(below[:1]))[0]
            if named(rest) or re.search(r"\bnone\b", rest, re.I):
                found = set(named(rest))
    return found


def _is_item(line: str) -> bool:
    return bool(_BULLET.match(line)) and not re.match(r"[^\w]*[^\W\d]+ ?:", line)
