"""What a table's checks say of its values, so that most drawn rows meet them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp

from ebench.domain.names import identifiers
from ebench.importing.sources.source import SourceTable


@dataclass
class Limits:
    columns: set[str] = field(default_factory=set)
    """Those that some check names."""
    joint: set[str] = field(default_factory=set)
    """Those that a check names beside another."""
    lows: dict[str, float] = field(default_factory=dict)
    highs: dict[str, float] = field(default_factory=dict)
    lengths: dict[str, tuple[int, int]] = field(default_factory=dict)
    ordered: list[tuple[str, str]] = field(default_factory=list)
    """Pairs of columns, the smaller first."""
    formulas: dict[str, str] = field(default_factory=dict)
    """For a column that must equal an expression: that expression, as a fill's SQL."""
    mentioned: dict[str, list[str]] = field(default_factory=dict)
    """Texts that a column is compared with."""
    shapes: dict[str, str] = field(default_factory=dict)
    """A LIKE pattern that a column must match."""
    cases: dict[str, str] = field(default_factory=dict)
    json: set[str] = field(default_factory=set)
    """Text columns that must hold JSON."""


def read_checks(table: SourceTable) -> Limits:
    limits, names = Limits(), {column.name.lower(): column.name for column in table.columns}
    for check in table.checks:
        try:
            tree = sqlglot.parse_one(check, dialect="sqlite")
        except sqlglot.errors.SqlglotError:
            continue  # the fill still enforces it, by drawing again
        found = list(tree.find_all(exp.Column))
        if any(column.name.lower() not in names for column in found):
            continue
        for column in found:
            column.set("this", exp.to_identifier(names[column.name.lower()]))
        used = {column.name for column in found}
        limits.columns |= used
        limits.json |= used if "json_valid" in check.lower() else set()
        limits.joint |= used if len(used) > 1 else set()
        for test in tree.find_all(exp.EQ, exp.In):
            texts = [literal.name for literal in test.find_all(exp.Literal) if literal.is_string]
            if isinstance(subject := _bare(test.this), exp.Column) and texts:
                limits.mentioned.setdefault(subject.name, []).extend(texts)
        for term in _terms(tree):
            _learn(limits, table, term)
    return limits


def _bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren | exp.Cast):
        node = node.this
    return node


def _terms(node: exp.Expr) -> Iterator[exp.Expr]:
    """The conditions that a row without nulls must meet."""
    node = _bare(node)
    if isinstance(node, exp.And):
        yield from _terms(node.this)
        yield from _terms(node.expression)
    elif isinstance(node, exp.Or):
        sides = [side for side in (node.this, node.expression) if not isinstance(_bare(side), exp.Is)]
        if len(sides) == 1:
            yield from _terms(sides[0])
    elif isinstance(node, exp.Between):
        yield exp.GTE(this=node.this.copy(), expression=node.args["low"].copy())
        yield exp.LTE(this=node.this.copy(), expression=node.args["high"].copy())
    else:
        yield node


def _learn(limits: Limits, table: SourceTable, term: exp.Expr) -> None:
    if not isinstance(term, exp.Binary):
        return
    left, right = _bare(term.this), _bare(term.expression)
    if isinstance(term, exp.LT | exp.LTE | exp.EQ):
        _at_most(limits, table, left, right, strict=isinstance(term, exp.LT))
    if isinstance(term, exp.GT | exp.GTE | exp.EQ):
        _at_most(limits, table, right, left, strict=isinstance(term, exp.GT))
    if not isinstance(left, exp.Column):
        return
    if isinstance(term, exp.Like) and right.is_string and not term.args.get("negate"):
        limits.shapes[left.name] = right.name
    elif isinstance(term, exp.EQ) and left.name not in (c.name for c in right.find_all(exp.Column)):
        fields = identifiers(column.name for column in table.columns)
        bound = right.transform(lambda n: exp.var(f":{fields[n.name]}") if isinstance(n, exp.Column) else n)
        limits.formulas[left.name] = bound.sql("sqlite")
    elif isinstance(term, exp.EQ) and isinstance(right, exp.Upper | exp.Lower):
        limits.cases[left.name] = right.key


def _at_most(limits: Limits, table: SourceTable, small: exp.Expr, large: exp.Expr, *, strict: bool) -> None:
    if isinstance(small, exp.Column) and isinstance(large, exp.Column):
        limits.ordered.append((small.name, large.name))
    for subject, limit, sign in ((small, large, -1), (large, small, 1)):
        if not limit.is_number:
            continue
        number = float(limit.to_py())
        if isinstance(subject, exp.Column):
            gap = 1 if table.column(subject.name).type == "integer" else 0.01
            (limits.lows if sign > 0 else limits.highs)[subject.name] = number + sign * gap * strict
        elif isinstance(subject, exp.Length) and (column := subject.find(exp.Column)):
            low, high = limits.lengths.get(column.name, (0, 10_000))
            size = int(number) + sign * strict
            limits.lengths[column.name] = (size, high) if sign > 0 else (low, size)
