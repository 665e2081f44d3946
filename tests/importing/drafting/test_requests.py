"""A draft's tools and tasks are about what its users care for."""

import re
from itertools import islice

import pytest

from ebench.checking import checked_domain
from ebench.cli.importing import import_domain
from ebench.environment import Environment, Journal, Refusal
from ebench.errors import InputError
from ebench.tasks import compose, validate
from ebench.tasks.catalog import Catalog
from ebench.tasks.derived import derived_parts
from tests.importing.drafting.drafts import SCHEMAS, database, drafted, filled, query


@pytest.fixture(scope="module")
def hotel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hotel")
    domain = drafted(SCHEMAS / "believable.sql", folder)
    return Environment(domain, filled(domain, folder)), folder


def instructions(environment, count):
    found = [candidate.instruction for candidate in islice(compose(environment, seed=0), count)]
    assert len(found) == count
    return "\n".join(found)


def proven(environment, count):
    judged = validate(environment, islice(compose(environment, seed=0), count), count)
    return [judgement.task for judgement in judged if judgement.task]


def with_only(file, part):
    """The domain, with one action and the rest of its derived parts."""
    actions = [n for n, p in derived_parts(checked_domain(file)).items() if p.kind in ("action", "recipe")]
    assert part in actions
    others = "".join(f"  {name}: {{weight: 0}}\n" for name in actions if name != part)
    copy = file.with_name("only.yaml")
    copy.write_text(file.read_text() + f"parts:\n{others}" * bool(others))
    return checked_domain(copy)


def test_no_task_picks_rows_by_an_internal_column_or_sets_one(hotel):
    assert not re.search("updated|lock|version", instructions(hotel[0], 20))
    parts = derived_parts(hotel[0].domain)
    assert {"notes.created_at", "stays.starts_on"} <= set(parts)
    assert not {"stays.created_at", "guests.created_at", "stays.lock_version"} & set(parts)


AUDITED = """
CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, is_active BOOL NOT NULL);
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL, tickets_count INT NOT NULL, seat_count INT NOT NULL);
CREATE TABLE seats_taken (id INTEGER PRIMARY KEY, user_id INT NOT NULL REFERENCES users, paid_on DATE);
CREATE TABLE tickets (id INTEGER PRIMARY KEY, title TEXT NOT NULL, team_id INT NOT NULL REFERENCES teams,
    is_spam BOOL NOT NULL, is_public BOOL NOT NULL, is_pinned BOOL NOT NULL, is_billable BOOL, channel TEXT,
    assignee_id INT REFERENCES users, status TEXT, version INT NOT NULL, last_modified DATETIME NOT NULL,
    updated_by INT REFERENCES users, etag TEXT NOT NULL, deleted_at DATETIME, exchange_date DATE);
"""


def test_an_update_sets_what_matters_and_the_product_keeps_its_own_columns(tmp_path):
    domain = drafted(database(tmp_path, AUDITED), tmp_path, "none")
    internal = {c for table in domain.tables.values() for c, spec in table.columns.items() if spec.internal}
    assert internal == {"tickets_count", "version", "last_modified", "updated_by", "etag", "deleted_at"}
    assert domain.tools["update_ticket"].takes[:2] == ("status", "assignee_id")
    assert domain.tools["update_ticket"].clears == ("assignee_id",)
    assert not internal & {column for tool in domain.tools.values() for column in tool.takes}
    assert not [name for name in derived_parts(domain) if internal & set(name.split("."))]


def test_a_tool_that_takes_an_internal_column_gives_no_action_on_it(hotel, tmp_path):
    text = (
        (hotel[1] / "draft.yaml")
        .read_text()
        .replace("takes: [status_id,", "takes: [lock_version, status_id,")
    )
    (tmp_path / "edited.yaml").write_text(text)
    domain = checked_domain(tmp_path / "edited.yaml")
    assert "lock_version" in domain.tools["update_stay"].takes
    assert "update_stay.lock_version" not in derived_parts(domain)
    assert derived_parts(domain)["update_stay.status_id"].phrase == ("change {stays} to {status}",)


def test_a_status_is_named_and_not_counted_unless_the_author_lists_that(hotel, tmp_path):
    count = "list_stays_by_status.count"
    assert Catalog(hotel[0].domain).parts[count].weight == 0
    assert derived_parts(hotel[0].domain)["list_stays_by_status"].phrase == ("the stays with {status}",)
    text = (hotel[1] / "draft.yaml").read_text() + f"parts:\n  {count}: {{most: used most}}\n"
    (tmp_path / "edited.yaml").write_text(text)
    assert Catalog(checked_domain(tmp_path / "edited.yaml")).parts[count].weight == 1


def test_null_clears_only_the_columns_that_say_so(hotel):
    environment, folder = hotel
    [(stay, porter, status)] = query(
        folder / "database.sqlite", "SELECT id, porter_id, status_id FROM stays WHERE porter_id LIMIT 1"
    )
    journal, other = Journal(None), status % 3 + 1

    def updated(**arguments):
        row = environment.call(journal, "update_stay", {"id": stay, **arguments})
        return row["porter_id"], row["status_id"]

    assert updated(status_id=other) == (porter, other)
    assert updated(porter_id=None, status_id=None) == (None, other)
    with pytest.raises(Refusal, match="Give at least one"):
        updated(status_id=None)
    offered = environment.tools["update_stay"].schema()["function"]["parameters"]["properties"]
    assert (offered["porter_id"]["type"], offered["status_id"]["type"]) == (["integer", "null"], "integer")


def test_without_clears_null_still_counts_as_left_out(hotel, tmp_path):
    text, file = (hotel[1] / "draft.yaml").read_text(), tmp_path / "edited.yaml"
    file.write_text(text.replace("clears: [porter_id]", "clears: []"))
    environment = Environment(checked_domain(file), hotel[1] / "database.sqlite")
    [(stay, porter)] = query(
        hotel[1] / "database.sqlite", "SELECT id, porter_id FROM stays WHERE porter_id LIMIT 1"
    )
    row = environment.call(Journal(None), "update_stay", {"id": stay, "porter_id": None, "status_id": 1})
    assert row["porter_id"] == porter
    file.write_text(text.replace("clears: [porter_id]", "clears: [status_id]"))
    with pytest.raises(InputError, match='clears names "status_id", which is not a nullable'):
        checked_domain(file)


def test_a_task_that_clears_a_column_passes_the_gates(hotel):
    domain = with_only(hotel[1] / "draft.yaml", "update_stay.porter_id.clear")
    tasks = proven(Environment(domain, hotel[1] / "database.sqlite"), 3)
    assert tasks
    for task in tasks:
        assert "lear the porter of each of" in task.instruction
        assert {call.arguments["porter_id"] for call in task.reference if call.tool == "update_stay"} == {
            None
        }


def test_links_are_called_by_what_they_link(tmp_path):
    domain = drafted(SCHEMAS / "links.sql", tmp_path)
    parts = derived_parts(domain)
    assert domain.tools["add_recipe_label"].takes == ("recipe_id", "label_id")
    assert parts["list_recipe_labels.label_id"].phrase == ("the labels of {recipe}",)
    assert parts["add_recipe_label.recipe_id"].phrase == ("add {label} to each of {recipes}",)
    assert parts["list_kitchen_chiefs.cook_id"].phrase == ("the chiefs of {kitchen}",)
    assert parts["list_kitchen_chiefs_by_cook.kitchen_id"].phrase == ("the kitchens with {cook} as chief",)
    assert parts["add_kitchen_chief"].phrase == ("add {cooks} to the chiefs of {kitchen}",)
    said = instructions(Environment(domain, filled(domain, tmp_path)), 15)
    assert not re.search(r"\bas [ab]\b|label to recipe|listed", said)


def kept(tmp_path, script):
    file, data = tmp_path / "kept.yaml", tmp_path / "kept.data.sqlite"
    import_domain(file, str(database(tmp_path, script)), "none", data, None, None, None)
    return file, data


def test_real_rows_follow_a_renamed_link(tmp_path):
    _, data = kept(
        tmp_path,
        """CREATE TABLE "User" (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO "User" VALUES (1, 'a'), (2, 'b');
        CREATE TABLE "_Follows" (A INT NOT NULL REFERENCES "User", B INT NOT NULL REFERENCES "User", UNIQUE (A, B));
        INSERT INTO "_Follows" VALUES (2, 1);""",
    )
    assert query(data, "SELECT user_id, other_user_id FROM _Follows") == [(2, 1)]


MEMBERS = """
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE athletes (id INTEGER PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, wage INT NOT NULL);
CREATE TABLE contracts (team_id INT REFERENCES teams, athlete_id INT REFERENCES athletes, role TEXT NOT NULL,
    is_active BOOL NOT NULL, minutes INT NOT NULL, PRIMARY KEY (team_id, athlete_id));
"""


def test_a_links_column_is_not_said_as_if_it_were_the_rows_own(tmp_path):
    parts = derived_parts(drafted(database(tmp_path, MEMBERS), tmp_path))
    assert parts["athletes.role"].phrase == ('whose role is "{value}"',)
    assert parts["list_contracts.athlete_id.role"].phrase == ('whose contract\'s role is "{value}"',)
    assert parts["list_contracts.athlete_id.is_active"].opposite == ("whose contract is inactive",)
    assert parts["list_contracts.athlete_id.minutes"].at_least == (
        "whose contract's minutes are at least {n}",
    )


def test_stated_amounts_are_round_and_deadlines_lie_ahead(tmp_path):
    script = "CREATE TABLE jobs (id INTEGER PRIMARY KEY, name TEXT, credit_limit DECIMAL NOT NULL, due_on DATE NOT NULL)"
    domain = drafted(database(tmp_path, script), tmp_path)
    parts, file = derived_parts(domain), filled(domain, tmp_path)
    limits = [n for (n,) in query(file, parts["update_job.credit_limit"].states["credit_limit"]) if n >= 100]
    assert limits
    assert all(len(str(n).rstrip("0")) <= 2 for n in limits)
    [(first,), *_] = sorted(
        query(file, parts["update_job.due_on"].states["due_on"].replace(":now", f"'{domain.now}'"))
    )
    assert first > domain.now


UNUSED = """
CREATE TABLE rooms (id INTEGER PRIMARY KEY, name TEXT NOT NULL, area INT NOT NULL, rent INT NOT NULL);
CREATE TABLE tags (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE room_tags (room_id INT REFERENCES rooms, tag_id INT REFERENCES tags, PRIMARY KEY (room_id, tag_id));
CREATE TABLE repairs (id INTEGER PRIMARY KEY, room_id INT NOT NULL REFERENCES rooms, note TEXT NOT NULL,
    workers INT NOT NULL, starts_on DATE NOT NULL, ends_on DATE NOT NULL, CHECK (ends_on > starts_on));
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40)
INSERT INTO rooms SELECT i, 'Room ' || i, 10 + i * 7 % 41, 300 + i * 37 % 500 FROM n;
INSERT INTO tags SELECT id, 'Tag ' || id FROM rooms WHERE id < 12;
"""


@pytest.mark.parametrize("action", ["add_repair", "add_room_tag.room_id"])
def test_an_insert_on_an_empty_table_gives_tasks(tmp_path, action):
    file, data = kept(tmp_path, UNUSED)
    tasks = proven(Environment(with_only(file, action), data), 3)
    assert tasks
    assert all(action.partition(".")[0] in {call.tool for call in task.reference} for task in tasks)
