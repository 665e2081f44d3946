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
    domain, _ = read_domain(DOMAINS / "music")
    path = tmp_path_factory.mktemp("music") / "database.sqlite"
    return domain, path, fill(domain, path, seed=0)


def test_music_is_at_least_the_size_of_the_papers_domain(built):
    domain, _, counts = built
    assert len(domain.tables) >= 12
    assert sum(len(table.columns) for table in domain.tables.values()) >= 72
    assert len(domain.references) >= 16
    assert len(domain.tools) >= 27
    assert sum(counts.values()) >= 28_321
    assert counts["users"] >= 54


def test_music_is_sound_and_every_table_can_be_read(built):
    domain, path, _ = built
    assert violations(domain, path) == {}
    assert unreachable_tables(domain) == []


@pytest.mark.parametrize(
    ("rows", "fewest", "most"),
    [
        ("playlists WHERE owner_id = u.id", 4, 6),
        ("favorite_songs WHERE user_id = u.id", 30, 90),
        ("followed_artists WHERE user_id = u.id", 10, 30),
        ("plays WHERE user_id = u.id", 100, 250),
        ("(SELECT 1 FROM plays WHERE user_id = u.id GROUP BY song_id HAVING count(*) >= 3)", 5, 60),
        (
            "(SELECT DISTINCT song_id FROM favorite_songs NATURAL JOIN plays WHERE user_id = u.id)",
            5,
            70,
        ),
    ],
)
def test_every_user_has_enough_to_work_on(built, rows, fewest, most):
    with closing(sqlite3.connect(built[1])) as connection:
        counts = [
            count for (count,) in connection.execute(f"SELECT (SELECT count(*) FROM {rows}) FROM users u")
        ]
    assert fewest <= min(counts) < max(counts) <= most


def test_music_can_be_scaled_down(built, tmp_path):
    domain, _, counts = built
    small = fill(domain, tmp_path / "small.sqlite", seed=1, scale=0.1)
    assert 0 < sum(small.values()) < sum(counts.values()) / 5
    assert violations(domain, tmp_path / "small.sqlite") == {}
