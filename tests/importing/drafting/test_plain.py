"""A draft's first tasks are those that its users might ask for."""

import re
from itertools import islice

import pytest

from ebench.domain.parts import Part
from ebench.environment import Environment
from ebench.tasks import compose
from ebench.tasks.catalog import Catalog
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
    assert "whose" not in next(texts)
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
