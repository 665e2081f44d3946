"""A DDL file cut into statements and words.

SQLGlot refuses a whole statement over one unknown type or storage option, and dumps also hold client
commands and raw rows. So the outline is read here, and SQLGlot gets the expressions.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ebench.errors import InputError

_MARKS = {
    "mysql": r"/\*!\d|\bENGINE\s*=|\bAUTO_INCREMENT\b|^DELIMITER\b|^-- (MySQL|MariaDB) dump|\bUNIQUE KEY\b",
    "sqlite": r"\bAUTOINCREMENT\b|\bWITHOUT ROWID\b|^PRAGMA\b|\bTABLE (IF NOT EXISTS )?[\[`]|\bGLOB\b",
}
_STRING, _ESCAPED = r"'(?:[^']++|'')*+'", r"'(?:[^'\\]++|\\.|'')*+'"
_NAME = r'"(?:[^"]++|"")*+"|`(?:[^`]++|``)*+`'
_LEXES = {  # comments, strings and quoted names
    "postgres": (r"/\*.*?\*/|\\[^\n]*", rf"[eE]{_ESCAPED}|{_STRING}|(?P<tag>\$\w*\$).*?(?P=tag)", _NAME),
    "mysql": (r"/\*!\d*|\*/|/\*.*?\*/|\#[^\n]*", _ESCAPED, _NAME),
    "sqlite": (r"/\*.*?\*/|(?m:^\.[a-z]+\b[^\n]*)", _STRING, rf"{_NAME}|\[[^\]]*\]"),
}
_DELIMITER = re.compile(r"delimiter[ \t]+(\S+)", re.I)
_END_OF_ROWS = re.compile(r"^\\\.$|\Z", re.M)


@dataclass(frozen=True)
class Word:
    """A word, a sign, a string, a quoted name, or a whole group in parentheses."""

    text: str
    spaced: bool = False
    inner: tuple["Word", ...] | None = None

    @property
    def key(self) -> str:
        """Compares with keywords, which a quoted name never equals."""
        return "()" if self.inner is not None else self.text.upper()

    @property
    def name(self) -> str:
        quote = self.text[-1]
        return self.text[1:-1].replace(quote * 2, quote) if self.text[0] in "\"'`[" else self.text


Words = tuple[Word, ...]


def dialect_of(text: str) -> str:
    if "-- PostgreSQL database dump" in text[:500]:
        return "postgres"
    if text.startswith("PRAGMA"):
        return "sqlite"
    return next((name for name, mark in _MARKS.items() if re.search(mark, text, re.I | re.M)), "postgres")


def sql_of(words: Words) -> str:
    return "".join(" " * word.spaced + word.text for word in words).strip()


def items(words: Words | None) -> list[Words]:
    """The parts of a list with commas."""
    parts: list[list[Word]] = [[]]
    for word in words or ():
        if word.text == ",":
            parts.append([])
        else:
            parts[-1].append(word)
    return [tuple(part) for part in parts if part]


def statements(text: str, dialect: str, where: str) -> Iterator[Words]:
    comment, string, name = _LEXES[dialect]
    lexer = re.compile(rf"(?P<blank>\s+|--[^\n]*|{comment})|{string}|{name}|\d+\.\d+|\w+|::|.", re.S)
    stack: list[list[Word]] = [[]]
    at, start, delimiter, spaced = 0, 0, ";", False
    while match := lexer.match(text, at):
        if not stack[0]:
            start = at
            if changed := _DELIMITER.match(text, at):
                delimiter, at = changed[1], changed.end()
                continue
        if text.startswith(delimiter, at) and len(stack) == 1:
            at += len(delimiter)
            if delimiter == ";" and _in_block(stack[0]):
                stack[0].append(Word(";"))
            elif words := tuple(stack[0]):
                stack = [[]]
                if words[0].key == "COPY" and any(word.key == "STDIN" for word in words):
                    at = next(_END_OF_ROWS.finditer(text, at)).end()
                yield words
            continue
        at, word = match.end(), match[0]
        if word in ("'", '"', "`") or (word == ")" and len(stack) == 1) or len(stack) > 100:
            break
        if word == ")":
            inner = tuple(stack.pop())
            stack[-1][-1] = Word(f"({sql_of(inner)})", stack[-1][-1].spaced, inner)
        elif not match["blank"]:
            stack[-1].append(Word(word, spaced))
            if word == "(":
                stack.append([])
        spaced = bool(match["blank"])
    if match or len(stack) > 1:
        line = text.count("\n", 0, start) + 1
        raise InputError(
            f"{where}:{line}: this statement's quotes or parentheses do not match.\n"
            "Mend it, or write the dump again if it was cut short."
        )
    if stack[0]:
        yield tuple(stack[0])


def _in_block(words: list[Word]) -> bool:
    """Whether a semicolon here is inside the BEGIN and END of a trigger or a routine."""
    if not words or words[0].key != "CREATE":
        return False
    keys = [word.key for word in words]
    if not {"TRIGGER", "PROCEDURE", "FUNCTION"} & set(keys[:4]):
        return False
    text = re.sub(r"\0END\0(IF|LOOP|WHILE|REPEAT)\b", "", "\0".join(keys)).replace("END\0CASE", "END")
    keys = text.split("\0")
    return keys.count("BEGIN") + keys.count("CASE") > keys.count("END")
