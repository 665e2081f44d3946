"""An invariant's query, narrowed to the rows that a change can have made offend.

A new result of a plain join holds a changed row, or a row whose subquery now meets other rows than before.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from sqlglot import Token, TokenType, exp, parse_one, tokenize
from sqlglot.errors import SqlglotError

from ebench.domain import Domain
from ebench.domain.names import quoted
from ebench.tasks.conjuncts import anded

_PLAIN = {"expressions", "from_", "joins", "where"}


@dataclass(frozen=True)
class _Column:
    alias: str
    table: str
    name: str


def narrowed(domain: Domain, sql: str) -> dict[str, list[tuple[str, str]]]:
    """By table, a column and a query for each place that reads it. Tables that allow none are left out.

    If nothing offended before, the queries together find something exactly when the whole one does. Each takes
    :_changed, a JSON array of what the table's changed rows hold, or held, in its column.
    """
    try:
        query, tokens = parse_one(sql, read="sqlite"), tokenize(sql, "sqlite")
    except (SqlglotError, RecursionError):
        return {}
    if not _is_plain(query):
        return {}
    found, words = {}, [token.text.lower() for token in tokens]
    for table in domain.tables:
        places = [each for each in query.find_all(exp.Table) if each.name.lower() == table.lower()]
        ties = [tie for place in places if (tie := next(_ties(domain, query, place), None))]
        if len(ties) == words.count(table.lower()):  # the words also show `x IN table`
            found[table] = [(own.name, _restricted(sql, tokens, joined)) for own, joined in ties]
    return found


def _is_plain(query: exp.Expr) -> bool:
    clauses = {clause for clause, given in query.args.items() if given}
    return (
        clauses <= _PLAIN and not query.find(exp.With) and not any(j.side for j in query.find_all(exp.Join))
    )


def _sources(select: exp.Expr) -> list[exp.Expr]:
    return [each.this for each in (select.args.get("from_"), *select.args.get("joins", ())) if each]


def _ties(domain: Domain, query: exp.Expr, place: exp.Table) -> Iterator[tuple[_Column, _Column]]:
    """A column of the place's table, and one of the join that equals it wherever the row has a say."""
    own = _columns(domain, place)
    if any(place is source for source in _sources(query)):
        keys = (each for each in own if each.name in domain.tables[each.table].primary_key)
        yield from ((key, key) for key in keys)
        return
    select = place.parent_select
    if not select or select.parent_select is not query or [*map(id, _sources(select))] != [id(place)]:
        return
    alias = place.alias_or_name.lower()
    inner = {(prefix, each.name.lower()): each for each in own for prefix in ("", alias)}
    joined = (each for source in _sources(query) for each in _columns(domain, source))
    outer = {(each.alias.lower(), each.name.lower()): each for each in joined if each.alias.lower() != alias}
    for one, other in _equal_columns(select):
        mine, theirs = inner.get(one), outer.get(other)
        if mine and theirs and len({domain.type_of(each.table, each.name) for each in (mine, theirs)}) == 1:
            yield mine, theirs


def _columns(domain: Domain, source: exp.Expr) -> list[_Column]:
    """Without those that JSON could round."""
    return [
        _Column(source.alias_or_name, table, name)
        for table, spec in domain.tables.items()
        if isinstance(source, exp.Table) and table.lower() == source.name.lower()
        for name in spec.columns
        if domain.type_of(table, name) != "decimal"
    ]


def _equal_columns(select: exp.Select) -> Iterator[list[tuple[str, str]]]:
    """Each two that its WHERE holds equal, by table and name, and both ways round."""
    for test in anded(where.this) if (where := select.args.get("where")) else ():
        sides = [
            (c.table.lower(), c.name.lower()) for c in test.iter_expressions() if isinstance(c, exp.Column)
        ]
        if isinstance(test, exp.EQ) and len(sides) == 2:
            yield from (sides, sides[::-1])


def _restricted(sql: str, tokens: list[Token], column: _Column) -> str:
    """The author's own text with one more condition, since SQLGlot's spelling might mean something else."""
    among = f"{quoted(column.alias)}.{quoted(column.name)} IN (SELECT value FROM json_each(:_changed))"
    end = next(token.end + 1 for token in reversed(tokens) if token.token_type != TokenType.SEMICOLON)
    kinds = [token.token_type for token in tokens]
    depths = accumulate((kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN) for kind in kinds)
    for token, depth in zip(tokens, depths, strict=True):
        if token.token_type == TokenType.WHERE and not depth:
            return f"{sql[: token.end + 1]} {among} AND ({sql[token.end + 1 : end]})"
    return f"{sql[:end]} WHERE {among}"
