"""Filling in the parameters of a part's SQL. Text in quotes and comments is left alone."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple


class _Parameter(NamedTuple):
    name: str
    start: int
    end: int
    follows_in: bool


@cache
def with_sets(sql: str) -> str:
    """Lets SQL say `IN :songs` for a set, which is bound as a JSON array."""
    sql = sql.strip().rstrip(";")
    sets = [found for found in _parameters(sql) if found.follows_in]
    return _replaced(sql, {found: f"(SELECT value FROM json_each(:{found.name}))" for found in sets})


def with_values(sql: str, values: Mapping[str, str]) -> str:
    """The SQL with an expression in place of each of these parameters."""
    return _replaced(sql, {found: values[found.name] for found in _parameters(sql) if found.name in values})


def _replaced(sql: str, expressions: Mapping[_Parameter, str]) -> str:
    for found, expression in reversed(list(expressions.items())):
        sql = sql[: found.start] + expression + sql[found.end :]
    return sql


@cache
def _parameters(sql: str) -> tuple[_Parameter, ...]:
    # SQLGlot is slow to import, and playing a task has no use for it.
    from sqlglot import TokenError, TokenType, tokenize

    def found() -> Iterator[_Parameter]:
        tokens = tokenize(sql, "sqlite")
        for before, colon, name in zip([None, *tokens], tokens, tokens[1:], strict=False):
            if colon.token_type == TokenType.COLON:
                word = name.text.split()[0]  # SQLGlot reads `order by` as one token
                follows_in = before is not None and before.token_type == TokenType.IN
                end = name.start + len(word)
                yield _Parameter(sql[name.start : end], colon.start, end, follows_in)

    try:
        return tuple(found())
    except (TokenError, IndexError):
        return ()  # SQLite will name the fault
