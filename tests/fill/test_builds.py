import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from ebench.domain import read_domain
from ebench.fill import fill
from tests.conftest import DOMAINS
from tests.fill.violations import violations

SHOP = """
orders:
  rows: 10
  columns:
    id: {generated: true}
    total: {type: integer, fill: {derive: SELECT total(amount) FROM lines WHERE order_id = x.id}}
lines:
  rows: 100
  columns: {id: {generated: true}, order_id: {references: orders}, amount: {type: integer}}
"""
RULE = "invariants: {small: {sql: SELECT id FROM lines WHERE amount > 50%s}}"
ELSEWHERE = """
import sys
from pathlib import Path
from ebench.domain import read_domain
from ebench.fill import fill
fill(read_domain(Path(sys.argv[1]))[0], Path(sys.argv[2]), seed=3, scale=0.1)
assert "faker" not in sys.modules
"""


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def test_one_seed_gives_the_same_database_in_any_process(tmp_path):
    for number in ("1", "2"):
        command = [sys.executable, "-c", ELSEWHERE, DOMAINS / "music", tmp_path / number]
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": number}, check=True)
    assert dump(tmp_path / "1") == dump(tmp_path / "2")


def test_another_seed_gives_other_rows_and_scale_multiplies_them(tmp_path):
    domain, _ = read_domain(DOMAINS / "starter.yaml")
    first = fill(domain, tmp_path / "a", seed=0)
    fill(domain, tmp_path / "b", seed=1)
    assert not {line for line in dump(tmp_path / "a") if line.startswith("INSERT")} & set(
        dump(tmp_path / "b")
    )
    assert 2.7 < sum(fill(domain, tmp_path / "c", seed=0, scale=3).values()) / sum(first.values()) < 3.3


def test_a_new_table_leaves_the_other_tables_rows_alone(filled):
    before = filled(SHOP)("SELECT * FROM lines")
    assert filled("banners: {columns: {id: {}}}" + SHOP)("SELECT * FROM lines") == before


def test_derived_columns_follow_a_repair(filled):
    query = filled(SHOP, RULE % ", repair: DELETE FROM lines WHERE amount > 50")
    assert 0 < query("SELECT max(amount) FROM lines")[0] <= 50
    assert query("SELECT sum(total) FROM orders") == query("SELECT sum(amount) FROM lines")


@pytest.mark.parametrize("repair", ["", ", repair: UPDATE lines SET amount = amount + 0"])
def test_what_no_repair_mends_is_counted(filled, domain_of, tmp_path, repair):
    [large] = filled(SHOP, RULE % repair)("SELECT count(*) FROM lines WHERE amount > 50")
    assert violations(domain_of(SHOP, RULE % repair), tmp_path / "shop.sqlite").get("small", 0) == large
    assert large > 0


def test_a_planted_orphan_is_counted(filled, domain_of, tmp_path):
    filled(SHOP)
    path = tmp_path / "shop.sqlite"
    assert violations(domain_of(SHOP), path) == {}
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("INSERT INTO lines VALUES ('stray', 'gone', 1)")
    assert violations(domain_of(SHOP), path) == {"lines.order_id -> orders": 1}


def test_two_unique_texts_can_both_outgrow_their_words(filled):
    text = "{unique: true, fill: {pattern: [a, b]}}"
    query = filled(f"heroes: {{rows: 30, columns: {{id: {{}}, name: {text}, title: {text}}}}}")
    assert query("SELECT count(DISTINCT name), count(DISTINCT title) FROM heroes") == [(30, 30)]
