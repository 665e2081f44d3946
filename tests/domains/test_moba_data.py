import sqlite3
from contextlib import closing

import pytest

from ebench.domain import read_domain
from ebench.environment import unreachable_tables
from ebench.fill import fill
from tests.conftest import DOMAINS
from tests.fill.violations import violations


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    domain, _ = read_domain(DOMAINS / "moba")
    path = tmp_path_factory.mktemp("moba") / "database.sqlite"
    return domain, path, fill(domain, path, seed=0)


def test_moba_is_at_least_the_size_of_the_papers_domain(built):
    domain, _, counts = built
    assert len(domain.tables) >= 16
    assert sum(len(table.columns) for table in domain.tables.values()) >= 168
    assert len(domain.references) >= 29
    assert len(domain.tools) >= 33
    assert sum(counts.values()) >= 18_646
    assert counts["players"] >= 170


def test_moba_is_sound_and_every_table_can_be_read(built):
    domain, path, _ = built
    assert violations(domain, path) == {}
    assert unreachable_tables(domain) == []


def test_every_match_is_five_against_five_with_an_mvp_if_it_was_completed(built):
    query = """
        SELECT DISTINCT m.status, sum(p.side = 'blue'), sum(p.side = 'red'), sum(p.is_mvp)
        FROM matches m JOIN match_players p ON p.match_id = m.id GROUP BY m.id"""
    with closing(sqlite3.connect(built[1])) as connection:
        assert set(connection.execute(query)) == {("completed", 5, 5, 1), ("cancelled", 5, 5, 0)}
