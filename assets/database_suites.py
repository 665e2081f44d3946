"""Great Expectations suites that follow from a domain's schema, run on its tables.

Importing this module imports Great Expectations.
"""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

import great_expectations.expectations as gxe
import pandas as pd

from ebench.assets.expectations import failures, validate
from ebench.building.outcomes import Failure, Findings
from ebench.domain import Cell, Domain, Reference
from ebench.domain.fills import RowSource
from ebench.domain.names import quoted
from ebench.domain.values import stored
from ebench.fill.comparisons import comparisons
from ebench.fill.order import per_link

_CHECKS = ("keys", "orphans", "ranges", "sizes", "time_order", "agreement")
_CELLS = 500_000  # in memory at once
_SHIFTED = re.compile(r"(.+?) *([+-]) *[\d.]+[smhdwy]")


@dataclass
class _Suite:
    """A query for rows, and what is expected of them."""

    source: str
    """What follows FROM."""
    columns: dict[str, str]
    """The SQL of each, by its name."""
    values: dict[str, Cell] = field(default_factory=dict)
    """The query's parameters."""
    sorted_by: tuple[str, ...] = ()
    """Rows that are equal in these columns are seen together, however large the table."""
    expectations: list[tuple[str, gxe.Expectation]] = field(default_factory=list)
    """Each with its check."""

    def expect(self, check: str, expectation: gxe.Expectation) -> None:
        self.expectations.append((check, expectation))

    def parameter(self, value: Cell) -> str:
        self.values[name := f"value{len(self.values)}"] = value
        return f":{name}"

    def frames(self, connection: sqlite3.Connection) -> Iterator[pd.DataFrame]:
        names = list(self.columns)
        places = [names.index(name) for name in self.sorted_by]
        order = f" ORDER BY {', '.join(str(place + 1) for place in places)}" if places else ""
        rows = connection.execute(
            f"SELECT {', '.join(self.columns.values())} FROM {self.source}{order}", self.values
        )
        held: list[tuple[Cell, ...]] = []
        groups = (group for _, group in groupby(rows, itemgetter(*places))) if places else zip(rows)
        for group in groups:
            held += group
            if len(held) * len(names) >= _CELLS:
                yield pd.DataFrame(held, columns=names, dtype=object)
                held = []
        if held:
            yield pd.DataFrame(held, columns=names, dtype=object)


def check_tables(domain: Domain, connection: sqlite3.Connection, scale: float) -> Findings:
    """Real rows were not filled, so they are not held to the sizes and the order of times that a fill gives."""
    found: dict[str, list[Failure]] = {check: [] for check in _CHECKS}
    for suite in _suites(domain):
        outcomes = validate(suite.frames(connection), [each for _, each in suite.expectations])
        for (check, _), failure in zip(suite.expectations, outcomes, strict=True):
            if failure:
                found[check].append(failure)
    if domain.data is None:
        found["sizes"] = [*_sizes(domain, connection, scale), *_missing_rows(domain, connection)]
    return found


def _suites(domain: Domain) -> Iterator[_Suite]:
    for name, table in domain.tables.items():
        suite = _distinct(name, table.primary_key, tuple(table.columns))
        for column in table.columns:
            _expect_values(suite, domain, name, column)
            if domain.data is None:
                _expect_time_order(suite, domain, name, column)
        yield suite
        for group in table.unique_sets:
            yield _distinct(name, group, (*table.primary_key, *group), present=group)
    for link in domain.references:
        yield _parentless(domain, link)
        if domain.data is None and (suite := _agreeing(domain, link)).expectations:
            yield suite


def _rows(table: str, columns: tuple[str, ...], conditions: list[str]) -> _Suite:
    where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
    return _Suite(
        f"{quoted(table)} AS child{where}", {column: f"child.{quoted(column)}" for column in columns}
    )


def _distinct(
    table: str, group: tuple[str, ...], shown: tuple[str, ...], present: tuple[str, ...] = ()
) -> _Suite:
    suite = _rows(table, shown, [f"child.{quoted(column)} IS NOT NULL" for column in present])
    suite.sorted_by, fault = group, f"{table}.{'+'.join(group)} repeats"
    if len(group) == 1:
        suite.expect("keys", gxe.ExpectColumnValuesToBeUnique(column=group[0], description=fault))
    else:
        suite.expect("keys", gxe.ExpectCompoundColumnsToBeUnique(column_list=list(group), description=fault))
    return suite


def _expect_values(suite: _Suite, domain: Domain, table: str, column: str) -> None:
    spec, kind, subject = (
        domain.tables[table].columns[column],
        domain.type_of(table, column),
        f"{table}.{column}",
    )
    is_key = column in domain.tables[table].primary_key
    if is_key or not spec.nullable:
        present = gxe.ExpectColumnValuesToNotBeNull(column=column, description=f"{subject} has no value")
        suite.expect("keys" if is_key else "ranges", present)
    if allowed := [
        stored(kind, each) for each in spec.values or ((False, True) if kind == "boolean" else ())
    ]:
        fault = f"{subject} is none of its values"
        suite.expect(
            "ranges", gxe.ExpectColumnValuesToBeInSet(column=column, value_set=allowed, description=fault)
        )
    if spec.max_length:
        fault = f"{subject} is longer than {spec.max_length} characters"
        suite.expect(
            "ranges",
            gxe.ExpectColumnValueLengthsToBeBetween(
                column=column, max_value=spec.max_length, description=fault
            ),
        )
    # A limit is a column of its own, because the expectation for a range takes neither text nor a time of day.
    if spec.min is not None:
        suite.columns[low := f"{column} (min)"] = suite.parameter(stored(kind, spec.min))
        suite.expect("ranges", _ordered(low, column, f"{subject} is below {spec.min}"))
    if spec.max is not None:
        suite.columns[high := f"{column} (max)"] = suite.parameter(stored(kind, spec.max))
        suite.expect("ranges", _ordered(column, high, f"{subject} is above {spec.max}"))


def _expect_time_order(suite: _Suite, domain: Domain, table: str, column: str) -> None:
    """A time that is drawn from `start+1h` to `now-3d` is not before `start`, and not after `now`."""
    fill, kind = domain.tables[table].columns[column].fill, domain.type_of(table, column)
    if not (fill and fill.range and kind in ("date", "datetime", "time")):
        return
    for bounds, inwards in zip(fill.range, "+-", strict=True):
        for bound in map(str, bounds):
            if (shifted := _SHIFTED.fullmatch(bound)) and shifted[2] == inwards:
                bound = shifted[1]
            if not (sql := suite.parameter(domain.now) if bound == "now" else _path(domain, table, bound)):
                continue
            # SQLite's function of the type's name gives the bound this column's spelling.
            suite.columns[name := f"{bound} ({kind})"] = f"{kind}({sql})"
            if inwards == "+":
                suite.expect("time_order", _ordered(name, column, f"{table}.{column} is before {bound}"))
            else:
                suite.expect("time_order", _ordered(column, name, f"{table}.{column} is after {bound}"))


def _path(domain: Domain, table: str, path: str) -> str | None:
    """The SQL for a path from the row `child`, such as `album_id.released_on`. None if it is no path."""
    try:
        (_, first), *steps = domain.follow(table, path)
    except KeyError:
        return None
    sql = f"child.{quoted(first)}"
    for depth, (parent, column) in enumerate(steps):
        row, key = f"parent{depth}", quoted(domain.tables[parent].primary_key[0])
        sql = f"(SELECT {row}.{quoted(column)} FROM {quoted(parent)} AS {row} WHERE {row}.{key} = {sql})"
    return sql


def _parentless(domain: Domain, link: Reference) -> _Suite:
    """An anti-join: the rows that find no parent must refer to none."""
    suite = _rows(link.table, (*domain.tables[link.table].primary_key, *link.columns), [link.orphaned])
    fault = f"{link.table}.{'+'.join(link.columns)} finds no row of {link.parent}"
    suite.expect("orphans", gxe.ExpectColumnValuesToBeNull(column=link.columns[0], description=fault))
    return suite


def _agreeing(domain: Domain, link: Reference) -> _Suite:
    """Each row beside its parent, with both sides of what the reference's `where` compares."""
    pairs = zip(link.to, link.columns, strict=True)
    joined = " AND ".join(f"x.{quoted(to)} = child.{quoted(column)}" for to, column in pairs)
    suite = _rows(link.table, (*domain.tables[link.table].primary_key, *link.columns), [])
    suite.source += f" JOIN {quoted(link.parent)} AS x ON {joined}"
    for theirs, ours, order in comparisons(domain, link, "child"):
        suite.columns |= dict([theirs, ours])
        subject = f"{link.table}.{ours.name}"
        if order:
            low, high = (theirs.name, ours.name)[::order]
            fault = f"{subject} is {'before' if order > 0 else 'after'} {theirs.name}"
            suite.expect("agreement", _ordered(low, high, fault))
        else:
            same = gxe.ExpectColumnPairValuesToBeEqual(
                column_A=ours.name,
                column_B=theirs.name,
                ignore_row_if="either_value_is_missing",
                description=f"{subject} differs from {theirs.name}",
            )
            suite.expect("agreement", same)
    return suite


def _missing_rows(domain: Domain, connection: sqlite3.Connection) -> Iterator[Failure]:
    """The rows that a table lists are looked for by their label, or else by their key."""
    for name, table in domain.tables.items():
        if not isinstance(table.rows, tuple) or not table.rows:
            continue
        given = (c for c in (table.label, *table.primary_key) if c and all(c in row for row in table.rows))
        if column := next((c for c in given if not table.columns[c].references), None):
            kind = domain.type_of(name, column)
            rows = pd.DataFrame(
                [row | {column: stored(kind, row[column])} for row in table.rows], dtype=object
            )
            held = [cell for (cell,) in connection.execute(f"SELECT {quoted(column)} FROM {quoted(name)}")]
            fault = f"{name} lacks rows that it lists"
            present = gxe.ExpectColumnValuesToBeInSet(column=column, value_set=held, description=fault)
            yield from failures(rows, [present], label=column)


def _sizes(domain: Domain, connection: sqlite3.Connection, scale: float) -> list[Failure]:
    sizes = pd.DataFrame(
        _declared_sizes(domain, connection, scale), columns=["table", "rows", "least", "most"]
    )
    expectations = [
        _ordered("least", "rows", "These tables have fewer rows than they declare"),
        _ordered("rows", "most", "These tables have more rows than they declare"),
    ]
    return failures(sizes, expectations, label="table")


def _declared_sizes(
    domain: Domain, connection: sqlite3.Connection, scale: float
) -> Iterator[tuple[str, int, int, int]]:
    """A table's rows, with the least and most that it may have. With `per`, those of its largest parent."""
    for name, table in domain.tables.items():
        rows, counts = table.rows, f"SELECT count(*) AS n FROM {quoted(name)}"
        if not isinstance(rows, RowSource):
            most = max(round(rows * scale), min(rows, 1)) if isinstance(rows, int) else len(rows)
            least = 0 if isinstance(rows, int) and scale < 1 else most  # scaled down, its parents may run out
        elif (link := per_link(domain, name)) and not table.symmetric:  # whose rows change sides
            least, most = 0, rows.range[1]  # a parent may have too few rows to link to
            counts += f" GROUP BY {', '.join(map(quoted, link.columns))}"
        else:
            continue
        yield (
            name,
            connection.execute(f"SELECT coalesce(max(n), 0) FROM ({counts})").fetchone()[0],
            least,
            most,
        )


def _ordered(low: str, high: str, fault: str) -> gxe.Expectation:
    return gxe.ExpectColumnPairValuesAToBeGreaterThanB(
        column_A=high, column_B=low, or_equal=True, ignore_row_if="either_value_is_missing", description=fault
    )
