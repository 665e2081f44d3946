"""The rows that a script inserts, as far as they are literals."""

import codecs
import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from sqlglot import TokenType

from ebench.domain.values import Cell, Row
from ebench.importing.sources.clauses import Clause
from ebench.importing.sources.expressions import literal
from ebench.importing.sources.outline import Gathered, resolved
from ebench.importing.sources.rows import spelled
from ebench.importing.sources.source import SAMPLE_ROWS, SourceColumn

_ESCAPE = re.compile(r"\\([bfnrtv\\])")


def insert(table: Gathered, rest: Clause) -> None:
    """`rest` follows the table's name in an INSERT or a COPY."""
    named, rest = rest.group()
    columns = (
        resolved([item.name for item in named.items()], table.columns) if named else tuple(table.columns)
    )
    rows = _copied(rest) if rest.statement.rows else _values(rest)
    for cells in islice(rows, SAMPLE_ROWS - len(table.inserted)):
        if len(cells) == len(columns):
            row: Row = {}
            for name, cell in zip(columns, cells, strict=True):
                with suppress(ValueError):
                    value = literal(str(cell), cell.dialect) if isinstance(cell, Clause) else cell
                    row[name] = spelled(table.columns[name].type, _array(table.columns[name], value))
            table.inserted.append(row)


def _array(column: SourceColumn, value: object) -> object:
    """PostgreSQL's `{a,"b c"}` as a list, if it is flat."""
    if not (
        column.declared.endswith(("]", "array")) and (flat := re.fullmatch(r"\{([^{}\r\n]*)\}", str(value)))
    ):
        return value
    items = next(csv.reader([flat[1]], escapechar="\\", skipinitialspace=True))
    return [int(item) for item in items] if "int" in column.declared else items


def _values(rest: Clause) -> Iterator[list[Cell | Clause]]:
    for row in rest[rest.find("VALUES", "VALUE") + 1 :].items():
        cells, after = row.group()
        yield [_plain(cell) for cell in cells.items()]
        if after:
            return


def _plain(cell: Clause) -> Cell | Clause:
    """Most cells are one token, which needs no parser."""
    kind = cell.tokens[0].token_type if len(cell) == 1 else None
    if kind in (TokenType.STRING, TokenType.NATIONAL_STRING):
        return cell.name
    if kind == TokenType.NUMBER and cell.name.isdecimal() and len(cell.name) < 19:
        return int(cell.name)
    return None if kind == TokenType.NULL else cell


def _copied(rest: Clause) -> Iterator[list[Cell | Clause]]:
    if len(rest) > len(("FROM", "STDIN")):  # another format than pg_dump's
        return
    for line in rest.statement.rows.split("\n", SAMPLE_ROWS + 1)[1:-1]:
        yield [
            None if cell == r"\N" else _ESCAPE.sub(lambda m: codecs.decode(m[0], "unicode_escape"), cell)
            for cell in line.split("\t")
        ]
