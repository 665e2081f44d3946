"""A draft's first tasks are those that its users might ask for."""

import re
import sqlite3
from contextlib import closing
from itertools import islice

import pytest

from ebench.domain.parts import Part
from ebench.environment import Environment
from ebench.tasks import compose
from ebench.tasks.catalog import Catalog
from ebench.tasks.derived.phrases import reference_phrase, time_phrases
from ebench.tasks.part_sql import with_sets
from tests.importing.drafting.drafts import drafted, filled

SCHEMA = """
CREATE TABLE users (id INTEGER PRIMARY KEY, username TEXT NOT NULL);
CREATE TABLE projects (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE work_categories (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE tickets (
  id INTEGER PRIMARY KEY, title TEXT NOT NULL, project INTEGER NOT NULL, assignee_id INTEGER, category_id INTEGER,
  status TEXT NOT NULL CHECK (status IN ('open', 'waiting', 'closed')), due_at DATETIME,
  billable INTEGER NOT NULL, allow_replies INTEGER NOT NULL, shard INTEGER NOT NULL
);
"""


def written(folder, script):
    (folder / "schema.sql").write_text(script)
    return folder / "schema.sql"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    domain = drafted(written(folder, SCHEMA), folder, actor="none")
    return Environment(domain, filled(domain, folder))


@pytest.fixture(scope="module")
def first(desk):
    return [candidate.instruction for candidate in islice(compose(desk, seed=0), 30)]


def test_references_are_guessed_from_bare_short_and_role_names(desk):
    found = {name: spec.references for name, spec in desk.domain.tables["tickets"].columns.items()}
    assert [found[name] for name in ("project", "category_id", "assignee_id", "shard")] == [
        "projects",
        "work_categories",
        "users",
        None,
    ]


def test_the_first_requests_have_one_job_and_one_condition(first):
    assert len(first) == 30
    for text in first:
        assert not re.search(r"\n| and (whose|that|are|have) |those|shard|Otherwise|\btie\b", text), text


def test_a_deadline_is_a_round_hour(desk):
    candidates = islice(compose(desk, seed=0), 60)
    times = {time for each in candidates for time in re.findall(r"\d\d:\d\d:\d\d", each.instruction)}
    assert times == {"17:00:00"}


def test_what_is_deleted_is_old_or_done_with(desk):
    deleting = [c.instruction for c in islice(compose(desk, seed=0), 60) if "elete" in c.instruction]
    assert deleting
    assert not [text for text in deleting if re.search(r'"open"|"waiting"|on or after|latest', text)]


def test_compound_requests_follow_once_the_plain_ones_run_out(tmp_path):
    script = "CREATE TABLE crates (id INTEGER PRIMARY KEY, name TEXT NOT NULL, tilt INT NOT NULL, span INT NOT NULL)"
    domain = drafted(written(tmp_path, script), tmp_path, actor="none")
    texts = (c.instruction for c in compose(Environment(domain, filled(domain, tmp_path)), seed=0))
    assert " and whose " not in next(texts)
    assert any(" and whose " in text for text in texts)


def test_a_part_that_the_author_names_keeps_its_weight(desk):
    assert Catalog(desk.domain, plain=True).parts["tickets.shard"].weight == 0
    named = desk.domain.model_copy(update={"parts": {"tickets.shard": Part(most="on the last shard")}})
    assert Catalog(named, plain=True).parts["tickets.shard"].weight == 1


def test_a_state_is_marked_and_a_setting_is_turned_on(desk):
    parts = Catalog(desk.domain).parts
    assert parts["tickets.billable"].phrase == ("that are marked billable",)
    assert parts["tickets.allow_replies"].phrase == ('that have "allow replies" turned on',)
    assert parts["tickets.due_at.missing"].phrase == ("that have no due date",)


READER = """
CREATE TABLE users (id INTEGER PRIMARY KEY, username TEXT NOT NULL);
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE team_users (team_id INTEGER NOT NULL, user_id INTEGER NOT NULL, PRIMARY KEY (team_id, user_id));
CREATE TABLE entries (id INTEGER PRIMARY KEY, title TEXT NOT NULL, active BOOLEAN NOT NULL, date_created DATETIME);
CREATE TABLE starred_entries (user_id INTEGER NOT NULL, entry_id INTEGER NOT NULL, PRIMARY KEY (user_id, entry_id));
CREATE TABLE alerts (
  id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL, name TEXT NOT NULL, archived BOOLEAN NOT NULL,
  price DECIMAL NOT NULL, created_at INTEGER NOT NULL, estimated_time INTEGER NOT NULL
);
"""


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    domain = drafted(written(folder, READER), folder, actor="users")
    return Environment(domain, filled(domain, folder))


def test_a_table_whose_name_ends_as_a_reference_does_keeps_its_own_references(reader):
    columns = reader.domain.tables["starred_entries"].columns
    assert [column.references for column in columns.values()] == ["users", "entries"]


def test_an_integer_is_a_time_if_it_is_named_as_an_instant(reader):
    types = [reader.domain.type_of("alerts", name) for name in ("created_at", "estimated_time")]
    assert types == ["datetime", "integer"]


def test_flags_and_links_have_verbs_only_where_requests_are_plain(reader):
    def phrases(requests):
        parts = Catalog(reader.domain.model_copy(update={"requests": requests})).parts
        return {phrase for part in parts.values() for phrase in part.phrase}

    spoken = {"unarchive {alerts}", "unstar {entries}", "take me off {teams}", "the teams I belong to"}
    assert spoken <= phrases("plain")
    assert not spoken & phrases("compound")


def test_the_first_requests_are_one_sentence_about_my_rows_and_give_a_reason(reader):
    texts = [candidate.instruction for candidate in islice(compose(reader, seed=0), 12)]
    assert len(set(texts)) == 12
    for text in texts:
        assert not re.search(r"[.?] |price|estimate|ctivate the entries|on or after", text), text


def test_a_word_in_a_name_is_stated_only_if_every_reading_finds_the_same_rows(reader):
    sql = with_sets(Catalog(reader.domain).parts["alerts.name.word"].states["word"])
    names = ["Old Maps", "New Maps", "Sea Maps", "Old Cars", "New Cars", "Red Cars", "Oscars"]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE alerts (id, name)")
        database.executemany("INSERT INTO alerts VALUES (?, ?)", enumerate(names))
        assert database.execute(sql, {"rows": str([*range(7)])}).fetchall() == [("Maps",)]


@pytest.mark.parametrize(
    ("column", "phrase"),
    [
        ("date created", "that were created before {n}"),
        ("warranty expires", "whose warranty expiry date is before {n}"),
    ],
)
def test_a_date_is_worded_as_people_say_it(column, phrase):
    assert time_phrases(column)["less_than"] == phrase


def test_a_possessive_stays_whole():
    assert reference_phrase("membership's user id", "X") == "whose membership's user is X"
