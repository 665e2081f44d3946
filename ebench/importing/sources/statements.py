"""A script cut into statements, as psql, mysql, sqlcmd or sqlite3 would send them.

What those clients do is not SQL, so SQLGlot does not know it: their commands, `DELIMITER`, `GO`, the raw rows
after `COPY`, and MySQL's comments that hold code.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ebench.errors import InputError, suggest
from ebench.importing.sources.source import SAMPLE_ROWS

_GO = r"(?im:^[ \t]*GO(?:[ \t]+\d+)?[ \t;]*(?:--[^\n]*)?$)"
_MARKS = {
    "mysql": r"/\*!\d|\bENGINE\s*=|\bAUTO_INCREMENT\b|^DELIMITER\b|^-- (MySQL|MariaDB) dump|\bUNIQUE KEY\b",
    "tsql": rf"{_GO}|\[dbo\]\.|\bIDENTITY\s*\(\d+\s*,|VARCHAR\]?\s*\(MAX\)|\bKEY (NON)?CLUSTERED\b",
    "sqlite": r"\bAUTOINCREMENT\b|\bWITHOUT ROWID\b|^PRAGMA\b|\bTABLE (IF NOT EXISTS )?[\[`]|\bGLOB\b",
}
_ALIASES = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "sqlserver": "tsql"}
_STRING, _ESCAPED = r"'(?:[^']++|'')*+'", r"'(?:[^'\\]++|\\.|'')*+'"
_NAME = r'"(?:[^"]++|"")*+"|`(?:[^`]++|``)*+`'
_COMMENT = r"/\*.*?\*/"
_NESTED = rf"/\*(?:(?!/\*|\*/).|{_COMMENT})*+\*/|{_COMMENT}"
_LEXES = {  # comments, the client's commands, and what is quoted
    "postgres": (_NESTED, r"\\[^\n]*", rf"[eE]{_ESCAPED}|{_STRING}|(?P<tag>\$\w*\$).*?(?P=tag)|{_NAME}"),
    "mysql": (
        rf"/\*!\d*|\*/|{_COMMENT}|\#[^\n]*",
        r"(?im:^(?:source|\\\.) +\S+\.\w+;?$)",
        rf'{_ESCAPED}|"(?:[^"\\]++|\\.)*+"|{_NAME}',
    ),
    "sqlite": (_COMMENT, r"(?m:^\.[a-z]+\b[^\n]*)", rf"{_STRING}|{_NAME}|\[[^\]]*\]"),
    "tsql": (_NESTED, r"(?m:^:[a-zA-Z]+\b[^\n]*)", rf"{_STRING}|{_NAME}|\[(?:[^\]]|\]\])*+\]"),
}
_INCLUDE = re.compile(r"(\\(ir?|include\w*|\.)|source|\.read|:r)\s", re.I)
_DELIMITER = re.compile(r"delimiter[ \t]+(\S+)", re.I)
_END_OF_ROWS = re.compile(r"^\\\.$|\Z", re.M)


@dataclass(frozen=True)
class Statement:
    sql: str
    """Without its comments, but with their line breaks."""
    line: int
    rows: str = ""
    """What follows `COPY ... FROM stdin`."""
    unread: str = ""
    """What is passed over here, in place of a statement."""


def dialect_named(name: str) -> str:
    if (dialect := _ALIASES.get(name.lower(), name.lower())) not in _LEXES:
        raise InputError(f'--dialect: "{name}" is not one of {", ".join(_LEXES)}.\n{suggest(name, _LEXES)}')
    return dialect


def dialect_of(text: str) -> str:
    if "-- PostgreSQL database dump" in text[:500]:
        return "postgres"
    if text.startswith("PRAGMA"):
        return "sqlite"
    return next((name for name, mark in _MARKS.items() if re.search(mark, text, re.I | re.M)), "postgres")


def statements(text: str, dialect: str, where: str, line: int = 1) -> Iterator[Statement]:
    comment, command, quoted = _LEXES[dialect]
    lexer = re.compile(
        rf"(?P<go>{_GO if dialect == 'tsql' else '(?!)'})|(?P<blank>\n|[^\S\n]+|--[^\n]*|{comment})"
        rf"|(?P<command>{command})|{quoted}|\w+|.",
        re.S,
    )
    # In a script with batches, a routine runs to the next GO.
    delimiter = "\0GO" if dialect == "tsql" and re.search(_GO, text) else ";"
    parts: list[str] = []
    words: list[str] = []
    at = depth = groups = counted = 0
    while match := lexer.match(text, at):
        word, kind = match[0], match.lastgroup
        if not parts:
            line, counted = line + text.count("\n", counted, at), at
            if changed := _DELIMITER.match(text, at):
                delimiter, at = changed[1], changed.end()
                continue
        ends = not depth and text.startswith(delimiter, at) and not (delimiter == ";" and _in_block(words))
        at = at + len(delimiter) if ends else match.end()
        if ends or (kind == "go" and not depth):
            start = at
            if words[:1] == ["COPY"] and "STDIN" in words:
                at = next(_END_OF_ROWS.finditer(text, at)).end()
            if parts:
                yield Statement("".join(parts), line, text[start:at])
            parts, words, groups = [], [], 0
        elif kind == "command" and _INCLUDE.match(word):
            here = line + text.count("\n", counted, at)
            yield Statement("", here, unread=f"another file, which is not read: {word}")
        elif kind in ("blank", "command"):
            if parts and groups <= SAMPLE_ROWS:
                parts.append("\n" * word.count("\n") or " ")
        else:
            depth += (word == "(") - (word == ")")
            if word in ("'", '"', "`") or not 0 <= depth < 100:
                break
            if groups <= SAMPLE_ROWS:  # later rows of a long INSERT would be parsed for nothing
                parts.append(word)
                words.append(word.upper())
                groups += word == ")" and not depth and words[0] == "INSERT" and dialect != "tsql"
    if match or depth:
        raise InputError(
            f"{where}:{line}: this statement's quotes or parentheses do not match, read as {dialect}.\n"
            "Mend it, name its dialect with --dialect, or write the dump again if it was cut short."
        )
    if delimiter == ";" and _in_block(words):
        yield Statement("", line, unread="the rest of the file, as this routine's BEGIN has no END")
    if parts:
        yield Statement("".join(parts), line)


def _in_block(words: list[str]) -> bool:
    """Whether a semicolon here is inside the BEGIN and END of a trigger or a routine."""
    if words[:1] != ["CREATE"] or not {"TRIGGER", "PROCEDURE", "FUNCTION"} & set(words[:4]):
        return False
    text = re.sub(r"\0END\0(IF|LOOP|WHILE|REPEAT)\b", "", "\0".join(words))
    text = re.sub(r"\0BEGIN\0TRAN(SACTION)?\b|\0\.\0(BEGIN|CASE|END)\b", "", text).replace("END\0CASE", "END")
    keys = text.split("\0")
    return "TABLE" not in words[:2] and keys.count("BEGIN") + keys.count("CASE") > keys.count("END")
