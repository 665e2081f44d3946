import re
from contextlib import closing

import pytest

from ebench.domain.schema import empty_database
from ebench.errors import InputError
from ebench.fill import database, fill, fill_problems


def table(column="{}", keys=""):
    return f"t: {{{keys} columns: {{id: {{generated: true}}, size: {{type: integer}}, v: {column}}}}}"


def problems(domain):
    with closing(empty_database(domain)) as connection:
        found = list(fill_problems(domain, connection))
    return "\n".join(f"{'.'.join(map(str, one.at))} {one.cause} {one.advice}" for one in found)


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        (table("{fill: {pattern: '{colr}'}}"), 'v.fill.pattern refers to "colr".*"color"'),
        (table("{fill: {pattern: '{loop}'}}"), "nested more than"),
        (table("{fill: {pattern: '{v}'}}"), "depends on itself"),
        (table("{fill: {range: [1, 2]}}"), "cannot fill a text column"),
        (table("{type: integer, fill: {range: [5, 2]}}"), "ends before it starts"),
        (table("{type: integer, fill: {range: [sise, 2]}}"), '"sise".*"size"'),
        (table("{type: integer, fill: {range: [1, 2], step: 0}}"), "fill.step cannot be"),
        (table("{type: date, fill: {range: [now-30, now]}}"), "take a unit"),
        (table("{type: date, fill: {range: [now-9000y, now-8000y]}}"), "outside the years"),
        (table("{type: date, fill: {range: [size, now]}}"), "cannot bound a date"),
        (table("{type: integer, fill: {choice: [one]}}"), "whole number"),
        (table("{values: [a], fill: {choice: [b]}}"), "not among"),
        (table("{fill: {nulls: 0.5}}"), "nullable: true"),
        (table("{fill: {where: x.id}}"), "refers to no table"),
        (table("{fill: {sql: ':sise + 1'}}"), '"sise".*"size"'),
        (table("{fill: {sql: 'random()'}}"), "must repeat"),
        (table("{fill: {derive: x.nope}}"), "derive is not valid SQL"),
        (table("{references: t, nullable: true, fill: {prefer: x.nope}}"), "prefer is not valid SQL"),
        (table("{fill: {faker: frist_name}}"), '"first_name"'),
        (table("{fill: {faker: date_this_year}}"), "use range"),
        (table("{fill: {faker: name, locales: en_UK}}"), "locales has no"),
        (table(keys="rows: {per: v},"), 'rows.per refers to "v"'),
        (table(keys="rows: {sql: SELECT 1 AS sise},"), '"sise".*"size"'),
        (table(keys="rows: [{size: big}],"), "rows.0.size must be a whole number"),
        (table(keys="rows: 99000000000,"), "limit"),
    ],
)
def test_a_faulty_fill_is_found_without_filling(domain_of, tables, expected):
    domain = domain_of(tables, "words: {color: [red], loop: ['{loop}']}")
    assert re.search(expected, problems(domain))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("{sql: DELETE FROM t}", "only reading"),
        ("{sql: 'SELECT :me'}", "uses :me"),
        ("{sql: SELECT rand()}", "no such function"),
        ("{sql: SELECT 1, repair: DROP TABLE t}", "repair.0"),
    ],
)
def test_a_faulty_invariant_is_found_without_filling(domain_of, rule, expected):
    assert expected in problems(domain_of(table(), f"invariants: {{rule: {rule}}}"))


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        (table("{fill: {choice: [a], pattern: b}}"), "has both choice and pattern"),
        (table("{fill: {choice: []}}"), "nothing to pick"),
        (table("{fill: {step: 2}}"), "has step but no range"),
        (table(keys="rows: {per: v, range: [3, 1]},"), "ends before it starts"),
        (table(keys="rows: {range: [1, 3]},"), "needs either"),
        (table(keys="rows: {per: v, rnge: [1, 3]},"), 'Did you mean "range"'),
        (table(keys="rows: -1,"), "greater than or equal to 0"),
    ],
)
def test_a_malformed_fill_is_refused_with_its_line(domain_of, tables, expected):
    with pytest.raises(InputError, match=f"(?s)shop.yaml:3: .*{expected}"):
        domain_of(tables)


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        (table("{unique: true, values: [a, b]}"), r"row 3 .* unique columns \(v\)"),
        (table(keys="checks: size > 1000,"), 'check "size > 1000"'),
        (table("{fill: {sql: 'NULL'}}"), "v, which is not nullable"),
        (table("{references: u}") + "\nu: {rows: 0, columns: {id: {}}}", "u has no row that fits"),
        (table("{references: u, unique: true}") + "\nu: {rows: 3, columns: {id: {}}}", "unique columns"),
        (table("{references: u, fill: {choice: [x]}}") + "\nu: {columns: {id: {}}}", "FOREIGN KEY"),
        (table("{type: integer, fill: {derive: x.id}}"), "derive gives a value"),
        (
            table("{fill: {sql: 'WITH n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n'}}"),
            "ran for",
        ),
    ],
)
def test_rows_that_cannot_exist_are_named_and_the_old_file_stays(
    domain_of, tmp_path, monkeypatch, tables, expected
):
    monkeypatch.setattr(database, "STATEMENT_SECONDS", 0.1)
    target = tmp_path / "out" / "shop.sqlite"
    target.parent.mkdir()
    target.write_text("earlier")
    with pytest.raises(InputError, match=expected):
        fill(domain_of(tables), target, seed=0)
    assert [file.read_text() for file in target.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize("scale", [0, -1, float("nan"), float("inf"), 1e12])
def test_an_impossible_scale_is_refused(domain_of, tmp_path, scale):
    with pytest.raises(InputError, match="scale"):
        fill(domain_of(table()), tmp_path / "shop.sqlite", seed=0, scale=scale)


def test_a_fill_cannot_compute_its_way_to_the_wall_clock(filled):
    with pytest.raises(InputError, match="wall clock"):
        filled(table("""{type: date, fill: {sql: "date(lower('NOW'))"}}"""))
