"""The parameters and names in a domain's SQL. Text in quotes and comments is left alone."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sqlglot import Token

_KEPT = 1024  # statements. Each handbook brings new ones, and a stream has no end


class _Parameter(NamedTuple):
    name: str
    start: int
    end: int
    follows_in: bool


@lru_cache(maxsize=_KEPT)
def with_sets(sql: str) -> str:
    """Lets SQL say `IN :songs` for a set, which is bound as a JSON array."""
    sql = sql.strip().rstrip(";")
    sets = [found for found in _parameters(sql) if found.follows_in]
    return _replaced(sql, {found: f"(SELECT value FROM json_each(:{found.name}))" for found in sets})


def with_values(sql: str, values: Mapping[str, str]) -> str:
    """The SQL with an expression in place of each of these parameters."""
    return _replaced(sql, {found: values[found.name] for found in _parameters(sql) if found.name in values})


def aliases(sql: str) -> list[str]:
    """The names that follow AS."""
    return [name.text for before, name in pairwise(_tokens(sql)) if before.token_type.name == "ALIAS"]


def _replaced(sql: str, expressions: Mapping[_Parameter, str]) -> str:
    for found, expression in reversed(list(expressions.items())):
        sql = sql[: found.start] + expression + sql[found.end :]
    return sql


@lru_cache(maxsize=_KEPT)
def _parameters(sql: str) -> tuple[_Parameter, ...]:
    tokens, found = _tokens(sql), []
    for before, colon, name in zip([None, *tokens], tokens, tokens[1:], strict=False):
        if colon.token_type.name == "COLON":
            word = sql[name.start : name.end + 1].split()[0]  # SQLGlot reads `order by` as one token
            follows_in = before is not None and before.token_type.name == "IN"
            found.append(_Parameter(word, colon.start, name.start + len(word), follows_in))
    return tuple(found)


def _tokens(sql: str) -> list["Token"]:
    # SQLGlot is slow to import, and playing a task has no use for it.
    from sqlglot import TokenError, tokenize

    try:
        return tokenize(sql, "sqlite")
    except TokenError:
        return []  # SQLite will name the fault
