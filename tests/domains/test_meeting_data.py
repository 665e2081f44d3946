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
    domain, _ = read_domain(DOMAINS / "meeting")
    path = tmp_path_factory.mktemp("meeting") / "database.sqlite"
    return domain, path, fill(domain, path, seed=0)


def test_meeting_is_at_least_the_size_of_the_papers_domain(built):
    domain, _, counts = built
    assert len(domain.tables) >= 13
    assert sum(len(table.columns) for table in domain.tables.values()) >= 105
    assert len(domain.references) >= 24
    assert len(domain.tools) >= 25
    assert sum(counts.values()) >= 29_350
    assert counts["employees"] >= 995


def test_meeting_is_sound_and_every_table_can_be_read(built):
    domain, path, _ = built
    assert violations(domain, path) == {}
    assert unreachable_tables(domain) == []


@pytest.mark.parametrize(
    "rows",
    [
        "meetings WHERE time(starts_at) < '09:00:00' OR time(ends_at) > '18:00:00'",
        "meetings WHERE strftime('%w', starts_at) IN ('0', '6')",
        "meetings WHERE status = 'scheduled' AND starts_at <= '2025-09-15 08:00:00'",
        "calendar_entries WHERE starts_at < '2025-09-15'",
        "departments WHERE head_id IS NULL",
        "employees WHERE manager_id IS NULL AND id NOT IN (SELECT head_id FROM departments)",
    ],
)
def test_the_data_keeps_what_the_descriptions_promise(built, rows):
    with closing(sqlite3.connect(built[1])) as connection:
        assert connection.execute(f"SELECT count(*) FROM {rows}").fetchone() == (0,)
