"""The tests that SQL joins with AND: what each compares, and the SQL without it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

from sqlglot import exp, parse_one
from sqlglot.errors import ErrorLevel, SqlglotError

from ebench.domain import Cell


@dataclass(frozen=True)
class Conjunct:
    sql: str
    """In SQLGlot's spelling, so that two ways to type a test are equal."""
    constants: tuple[Cell, ...]
    parameters: tuple[str, ...]
    flags: tuple[str, ...]
    """The columns that it tests for being true, false or empty."""


@dataclass(frozen=True)
class ColumnTest:
    """`x.column` is, or is not, a value. For a flag the value is True."""

    column: str
    value: Cell
    negated: bool


@cache
def conjuncts(sql: str) -> tuple[Conjunct, ...]:
    """Those of a query or an expression, its subqueries included."""
    tree = _parsed(sql)
    return tuple(dict.fromkeys(map(_described, _tests(tree)))) if tree else ()


def terms(condition: str) -> list[str]:
    """What an expression joins with AND, without looking into its subqueries."""
    tree = _parsed(condition)
    return [_spelled(term) for term in anded(tree)] if tree else [condition]


@cache
def without(sql: str, dropped: Collection[str]) -> str:
    """The SQL with TRUE in place of these of its conjuncts."""
    tree = _parsed(sql)
    if tree is None or not dropped:
        return sql
    for test in [test for test in _tests(tree) if _spelled(test) in dropped]:
        test.replace(exp.true())
    return _spelled(tree)


def column_test(condition: str) -> ColumnTest | None:
    test, negated = _parsed(condition), False
    while isinstance(test, exp.Not | exp.Paren):
        test, negated = test.this, negated != isinstance(test, exp.Not)
    if isinstance(test, exp.Column):
        return ColumnTest(test.name, True, negated)
    if isinstance(test, exp.EQ | exp.NEQ | exp.Is) and isinstance(test.this, exp.Column):
        negated ^= isinstance(test, exp.NEQ) or bool(test.args.get("negate"))
        return next((ColumnTest(test.this.name, v, negated) for v in _constant(test.expression)), None)
    return None


def _parsed(sql: str) -> exp.Expr | None:
    """None for SQL that only SQLite can read."""
    try:
        return parse_one(sql, dialect="sqlite")
    except (SqlglotError, RecursionError):
        return None


def _spelled(node: exp.Expr) -> str:
    return node.sql("sqlite", comments=False, unsupported_level=ErrorLevel.IGNORE)


def anded(condition: exp.Expr) -> Iterator[exp.Expr]:
    """`terms`, for a parsed expression."""
    while isinstance(condition, exp.Paren):
        condition = condition.this
    if isinstance(condition, exp.And):
        yield from anded(condition.this)
        yield from anded(condition.expression)
    else:
        yield condition


def _tests(tree: exp.Expr) -> Iterator[exp.Expr]:
    # An expression that is one test has no conjunct: without it, nothing of the part would be left.
    if not isinstance(tree, exp.Query) and len(own := list(anded(tree))) > 1:
        yield from own
    for clause in tree.find_all(exp.Where, exp.Having, exp.Join):
        condition = clause.args.get("on") if isinstance(clause, exp.Join) else clause.this
        if condition and not _looks_up_one_value(clause.parent_select):
            yield from anded(condition)


def _looks_up_one_value(select: exp.Select | None) -> bool:
    """As in `(SELECT tier FROM ranks WHERE name = :rank)`, where the test names a row and filters nothing."""
    if select is None or not isinstance(subquery := select.parent, exp.Subquery):
        return False
    many_rows = isinstance(subquery.parent, exp.From | exp.Join) or subquery.arg_key == "query"
    chooses = select.args.get("order") or any(column.find(exp.AggFunc) for column in select.selects)
    return not (many_rows or chooses)


def _constant(node: exp.Expr) -> Iterator[Cell]:
    if isinstance(node, exp.Null):
        yield None
    elif isinstance(node, exp.Boolean) or node.is_string:
        yield node.this
    elif node.is_number:
        yield int(node.to_py()) if node.is_int else float(node.to_py())


def _comparisons(test: exp.Expr) -> Iterator[exp.Expr]:
    if isinstance(test, exp.Not | exp.Paren | exp.Or):
        for inner in test.iter_expressions():
            yield from _comparisons(inner)
    else:
        yield test


def _described(test: exp.Expr) -> Conjunct:
    comparisons = [each for each in _comparisons(test) if each.find(exp.Column)]
    operands = [o for each in comparisons if isinstance(each, exp.Predicate) for o in each.iter_expressions()]
    simple = filter(None, (column_test(_spelled(each)) for each in comparisons))
    return Conjunct(
        _spelled(test),
        tuple(value for operand in operands for value in _constant(operand) if value not in (None, 0, 1)),
        tuple(operand.name for operand in operands if isinstance(operand, exp.Placeholder)),
        tuple(found.column for found in simple if found.value in (None, 0, 1)),
    )
