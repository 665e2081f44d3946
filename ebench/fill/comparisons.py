"""What a reference's `where` says of a row and its parent, in a form that can be checked after the fill."""

from collections.abc import Iterator
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from ebench.domain import Domain, Reference
from ebench.fill.order import link_fill

_ORDERS: dict[type[exp.Expr], int] = {exp.EQ: 0, exp.LTE: 1, exp.LT: 1, exp.GTE: -1, exp.GT: -1}
_LOOKUP = {"expressions", "from_", "where"}


class Side(NamedTuple):
    name: str
    """A path from the row, such as `stay_id.guest_id`."""
    sql: str


class Comparison(NamedTuple):
    theirs: Side
    """Of the parent `x`."""
    ours: Side
    order: int
    """0 if they are equal, 1 if the parent's is not above the row's, and -1 if not below. Nulls say nothing."""


def comparisons(domain: Domain, link: Reference, row: str) -> Iterator[Comparison]:
    """The terms that set a path from the parent against one from the row, which their SQL calls `row`."""
    try:
        tree = sqlglot.parse_one(link_fill(domain, link).where or "1", dialect="sqlite")
    except sqlglot.errors.SqlglotError:
        return
    columns = {field: column for column, field in domain.tables[link.table].fields.items()}

    def read(node: exp.Expr) -> exp.Expr:
        return exp.column(columns[node.name], row, quoted=True) if isinstance(node, exp.Placeholder) else node

    for term in _terms(tree):
        if (order := _ORDERS.get(type(term))) is None:
            continue
        for theirs, ours, sign in ((term.this, term.expression, 1), (term.expression, term.this, -1)):
            there, here = _path(theirs), _path(ours)
            if there[:1] == ["x"] and here[:1] == [":"] and here[1] in columns:
                yield Comparison(
                    Side(".".join([link.columns[-1], *there[1:]]), theirs.sql("sqlite")),
                    Side(".".join([columns[here[1]], *here[2:]]), ours.transform(read).sql("sqlite")),
                    order * sign,
                )


def _terms(node: exp.Expr) -> Iterator[exp.Expr]:
    """Those joined by AND. `a IS NULL OR b = a` counts as `b = a`."""
    node = node.unnest()
    if isinstance(node, exp.And):
        yield from _terms(node.this)
        yield from _terms(node.expression)
    elif not isinstance(node, exp.Or):
        yield node
    elif node.this in (
        exp.Is(this=side.copy(), expression=exp.Null()) for side in node.expression.iter_expressions()
    ):
        yield node.expression


def _path(node: exp.Expr) -> list[str]:
    """`x` or `:`, then the columns of `x.a`, `:a` or `(SELECT b FROM t WHERE id = :a)`. Empty for all else."""
    if isinstance(node, exp.Placeholder):
        return [":", node.name]
    if isinstance(node, exp.Column):
        return ["x", node.name] if node.table == "x" else []
    query = node.this if isinstance(node, exp.Subquery) else None
    if not isinstance(query, exp.Select) or {k for k, v in query.args.items() if v} != _LOOKUP:
        return []
    test, selected = query.args["where"].this, query.expressions[0]
    if not (
        isinstance(test, exp.EQ) and isinstance(test.this, exp.Column) and isinstance(selected, exp.Column)
    ):
        return []
    return [*start, selected.name] if (start := _path(test.expression)) else []
