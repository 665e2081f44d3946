"""The expectations that follow from a schema, on whole and on damaged databases."""

import sqlite3
from contextlib import closing

import pytest

from ebench.assets import database_suites
from ebench.assets.database_suites import _suites, check_tables
from ebench.assets.expectations import check_result
from ebench.building.database import _broken_checks
from ebench.domain import read_domain
from ebench.domain.names import quoted
from ebench.fill import fill

DEPOT = """
now: 2025-06-15 12:00:00
tables:
  bays:
    key: [hall, number]
    rows: [{hall: A, number: 1}, {hall: A, number: 2}, {hall: B, number: 1}]
    columns:
      hall: {min: A, max: C}
      number: {type: integer}
  drivers:
    rows: 4
    columns:
      id: {generated: true}
      badge: {unique: true, nullable: true, fill: {pattern: "B{1-999}", nulls: 0.9}}
      hired_on: {type: date, min: 2020-01-01, fill: {range: [2021-01-01, now-1y]}}
  "it's stops":
    rows: {per: driver, range: [2, 2]}
    unique: [[driver, arrives]]
    checks: [arrives <= leaves]
    foreign_keys: [{columns: [hall, number], references: bays}]
    columns:
      id: {generated: true}
      driver: {references: drivers}
      hall: {nullable: true}
      number: {type: integer, nullable: true}
      arrives: {type: datetime, fill: {range: [driver.hired_on, now-9d]}}
      leaves: {type: datetime, fill: {range: [arrives+1h, now]}}
      "Gate $opens {at}": {type: time, max: "18:00", fill: {range: ["06:00", "18:00"]}}
      seal: {type: integer, min: 9007199254740995, fill: {choice: [9007199254740995]}}
      cold: {type: boolean}
      load: {values: [full, "2025-01-01"]}
"""
STOPS = quoted("it's stops")


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("depot")
    (folder / "depot.yaml").write_text(DEPOT, encoding="utf-8")
    domain, _ = read_domain(folder / "depot.yaml")
    fill(domain, folder / "depot.sqlite", seed=0)
    return domain, folder / "depot.sqlite"


@pytest.fixture
def domain(depot):
    return depot[0]


@pytest.fixture
def loose(depot):
    """The filled tables, without the constraints that would refuse damage."""
    domain, path = depot
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("ATTACH ? AS whole", [str(path)])
        for table in map(quoted, domain.tables):
            connection.execute(f"CREATE TABLE main.{table} AS SELECT * FROM whole.{table}")
        yield connection


def found(domain, connection, scale=1):
    return {check: each for check, each in check_tables(domain, connection, scale).items() if each}


def test_filled_tables_pass_and_so_do_nulls_that_repeat_or_leave_a_reference_open(domain, loose):
    loose.executescript(f"""
        UPDATE drivers SET badge = NULL;
        UPDATE {STOPS} SET hall = 'Z', number = NULL WHERE rowid = 1;
    """)
    assert found(domain, loose) == {}
    assert list(_broken_checks(domain, loose)) == []


def test_every_expectation_can_fail(domain, loose):
    loose.executescript(f"""
        UPDATE drivers SET badge = 'same';
        INSERT INTO bays VALUES ('A', 1), (NULL, NULL), ('0', 1), ('D', 1);
        INSERT INTO drivers SELECT id, NULL, '1999-01-01' FROM drivers LIMIT 1;
        INSERT INTO drivers VALUES (NULL, NULL, NULL), ('late', NULL, '2030-01-01');
        INSERT INTO {STOPS} SELECT * FROM {STOPS} LIMIT 1;
        INSERT INTO {STOPS} (id) VALUES (NULL);
        INSERT INTO {STOPS} VALUES
            ('a', 'nobody', 'B', 2, '2031-01-01 00:00:00', '2030-01-01 00:00:00', '18:00:01', 9007199254740994, 2, 'x'),
            ('b', 'late', 'A', 1, '2024-01-01 00:00:00', '2024-01-02 00:00:00', '07:00:00', NULL, 1, 'full');
    """)
    failures = found(domain, loose)
    told = {(check, each.text.rpartition(": ")[0]) for check in failures for each in failures[check]}
    expected = {(check, each.description) for suite in _suites(domain) for check, each in suite.expectations}
    assert told - {("sizes", "These tables have more rows than they declare")} == expected
    assert all(each.rows for check in failures for each in failures[check])
    assert len(expected) == 31

    assert [each.text for each in failures["orphans"]] == [
        "it's stops.driver finds no row of drivers: 1 row",
        "it's stops.hall+number finds no row of bays: 1 row",
    ]
    assert [row["table"] for row in failures["sizes"][0].rows] == list(domain.tables)
    (broken,) = _broken_checks(domain, loose)
    assert broken.text == "it's stops breaks its check arrives <= leaves: 1 row"
    assert [row["id"] for row in broken.rows] == ["a"]


def test_a_failure_shows_its_rows_in_the_metadata_and_no_value_in_its_text(domain, loose):
    loose.execute("UPDATE drivers SET hired_on = NULL, badge = '<b>|' WHERE rowid = 2")
    (key,) = loose.execute("SELECT id FROM drivers WHERE rowid = 2").fetchone()
    (failure,) = found(domain, loose)["ranges"]
    assert failure.text == "drivers.hired_on has no value: 1 row"
    assert [(row["id"], row["hired_on"]) for row in failure.rows] == [(key, None)]
    assert r"| \<b\>\| | null |" in check_result("ranges", [failure]).metadata["failing rows"].value


def test_rows_that_repeat_are_found_in_a_table_that_is_read_in_parts(domain, loose, monkeypatch):
    monkeypatch.setattr(database_suites, "_CELLS", 8)
    loose.execute("INSERT INTO bays VALUES ('A', 2), ('B', 1), ('A', 2)")
    bays = next(_suites(domain))
    assert [len(frame) for frame in bays.frames(loose)] == [4, 2]
    monkeypatch.setattr(database_suites, "_suites", lambda _: [bays])
    assert [each.text for each in found(domain, loose)["keys"]] == ["bays.hall+number repeats: 5 rows"]


def test_sizes_follow_the_scale_and_real_rows_are_not_held_to_a_fill(domain, loose):
    (short,) = database_suites._sizes(domain, loose, 2)
    assert short.rows == ({"table": "drivers", "rows": 4, "least": 8, "most": 8},)
    loose.execute("UPDATE drivers SET hired_on = '2030-01-01'")
    assert found(domain.model_copy(update={"data": "rows.sqlite"}), loose, scale=2) == {}
