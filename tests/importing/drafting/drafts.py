"""Drafting and building, as `ebench init --from` and a build do."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ebench.checking import checked_domain
from ebench.environment import unreachable_tables
from ebench.fill import fill
from ebench.importing.drafting import draft_domain
from ebench.importing.sources import read_source

SCHEMAS = Path(__file__).parent / "schemas"


def drafted(source, folder, actor=None):
    if isinstance(source, Path):
        source = read_source(str(source))
    file = folder / "draft.yaml"
    file.write_text(draft_domain(source, name="draft", actor=actor, data=None), encoding="utf-8")
    domain = checked_domain(file)
    assert unreachable_tables(domain) == []
    assert len(domain.tools) <= 41
    return domain


def filled(domain, folder):
    """The database's file, once it is known to have no orphans and no empty table."""
    file = folder / "database.sqlite"
    assert min(fill(domain, file, seed=0).values()) > 0
    assert query(file, "PRAGMA foreign_key_check") == []
    return file


def query(file, sql):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(sql).fetchall()


def database(folder, script):
    with closing(sqlite3.connect(folder / "source.sqlite")) as connection:
        connection.executescript(script)
    return folder / "source.sqlite"
