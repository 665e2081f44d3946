"""A draft's rows fit together, and the checks on the database say so when they do not."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from ebench.assets.database_suites import check_tables
from ebench.checking import checked_domain
from ebench.domain.tools import Tool
from ebench.environment import Environment
from ebench.environment.arguments import Refusal
from ebench.environment.database import Database
from ebench.environment.journal import Journal
from ebench.environment.tools import BoundTool
from ebench.environment.twin import Twin
from ebench.errors import InputError
from ebench.fill.invariants import broken_invariants
from ebench.importing.drafting import sizes
from tests.importing.drafting.drafts import SCHEMAS, database, drafted, filled, query

ID = "id serial PRIMARY KEY"
MADE = "created_at timestamp DEFAULT now()"


def findings(domain, file):
    with closing(sqlite3.connect(file)) as connection:
        found = {check: each for check, each in check_tables(domain, connection, 1).items() if each}
        broken = [rule.name for rule in broken_invariants(domain, connection, 1)]
    return found | ({"invariants": broken} if broken else {})


def count(file, rows):
    return query(file, f"SELECT count(*) FROM {rows}")[0][0]


def inserted(domain, file, row, times=1):
    """The refusal that inserting it through a tool meets, if any."""
    (table,) = domain.tables
    tool = Tool(kind="insert", table=table, takes=tuple(row), description="Adds one.")
    domain = domain.model_copy(update={"tools": {"add": tool}})
    bound, journal = BoundTool(domain, "add"), Journal(None)
    with (
        closing(sqlite3.connect(":memory:", isolation_level=None)) as copy,
        closing(sqlite3.connect(file)) as kept,
    ):
        kept.backup(copy)
        rows = Database(domain, copy)
        try:
            for _ in range(times):
                bound.call(rows, journal, row)
        except Refusal as refusal:
            return str(refusal)
    return ""


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setattr(sizes, "_TABLE_ROWS", 400)

    def built(ddl):
        (tmp_path / "schema.sql").write_text(ddl)
        domain = drafted(tmp_path / "schema.sql", tmp_path)
        return domain, filled(domain, tmp_path)

    return built


@pytest.fixture(scope="module")
def hotel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hotel")
    domain = drafted(SCHEMAS / "believable.sql", folder)
    return domain, filled(domain, folder)


def test_a_hotels_rows_fit_together(hotel):
    domain, file = hotel
    charges = "charges c JOIN stays s ON s.id = c.stay_id"
    assert count(file, charges) > 0.8 * count(file, "charges")
    assert count(file, f"{charges} WHERE c.guest_id <> s.guest_id OR c.created_at < s.created_at") == 0
    assert count(file, "notes n JOIN stays s ON s.id = n.stay_id WHERE n.created_at < s.created_at") == 0
    assert count(file, "stays WHERE ends_on <= starts_on OR updated_at < created_at") == 0
    assert query(file, "SELECT id, name FROM statuses") == [
        (1, "Booked"),
        (2, "Checked in"),
        (3, "Cancelled"),
    ]
    assert findings(domain, file) == {}


def test_each_spoiled_guess_is_found_with_its_rows(hotel, tmp_path):
    domain, file = hotel[0], shutil.copy(hotel[1], tmp_path / "spoiled.sqlite")
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript("""
            PRAGMA ignore_check_constraints = 1;
            UPDATE charges SET guest_id = (SELECT id FROM guests WHERE id <> guest_id ORDER BY created_at)
                WHERE id = (SELECT min(id) FROM charges WHERE stay_id IS NOT NULL);
            UPDATE charges SET amount = 100000 WHERE rowid = 1;
            UPDATE notes SET created_at = (SELECT datetime(created_at, '-1 second') FROM stays WHERE id = stay_id)
                WHERE rowid = 1;
            UPDATE stays SET ends_on = date(starts_on, '-1 day') WHERE rowid = 1;
            UPDATE statuses SET name = 'Pending' WHERE name = 'Booked';
        """)
    found = findings(domain, file)
    assert found.pop("invariants") == ["charges_stay_id_agrees"]
    for check, words in [
        ("agreement", "charges.guest_id differs from stay_id.guest_id: 1 row"),
        ("time_order", "notes.created_at is before stay_id.created_at: 1 row"),
        ("time_order", "stays.ends_on is before starts_on: 1 row"),
        ("ranges", "charges.amount is above 99999.99: 1 row"),
        ("sizes", "statuses lacks rows that it lists"),
    ]:
        assert [len(each.rows) for each in found[check] if words in str(each)] == [1], found[check]


def test_all_under_one_account_stays_under_it_though_tables_refer_to_each_other(build):
    domain, file = build(f"""
        CREATE TABLE accounts ({ID}, name text NOT NULL, owner_id int, {MADE});
        CREATE TABLE users ({ID}, email text NOT NULL, account_id int NOT NULL REFERENCES accounts, {MADE});
        CREATE TABLE chats ({ID}, account_id int NOT NULL REFERENCES accounts, assignee_id int REFERENCES users,
            last_message_id int, {MADE});
        CREATE TABLE messages ({ID}, chat_id int NOT NULL REFERENCES chats, reply_to_id int REFERENCES messages,
            sender_id int NOT NULL REFERENCES users, {MADE});
        ALTER TABLE accounts ADD FOREIGN KEY (owner_id) REFERENCES users;
        ALTER TABLE chats ADD FOREIGN KEY (last_message_id) REFERENCES messages;
    """)
    sent = "messages m JOIN chats c ON c.id = m.chat_id JOIN users u ON u.id = m.sender_id"
    for rows, fits in {
        "accounts a JOIN users u ON u.id = a.owner_id": "u.account_id = a.id",
        "chats c JOIN users u ON u.id = c.assignee_id": "u.account_id = c.account_id",
        "chats c JOIN messages m ON m.id = c.last_message_id": "m.chat_id = c.id",
        sent: "u.account_id = c.account_id AND m.created_at >= max(c.created_at, u.created_at)",
        "messages m JOIN messages p ON p.id = m.reply_to_id": "p.chat_id = m.chat_id AND p.created_at <= m.created_at",
    }.items():
        assert count(file, f"{rows} WHERE {fits}") == count(file, rows) > 0, rows
    assert findings(domain, file) == {}
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript("""
            UPDATE messages SET reply_to_id = (SELECT id FROM messages ORDER BY created_at DESC)
            WHERE id = (SELECT id FROM messages ORDER BY created_at)
        """)
    assert "messages.created_at is before reply_to_id.created_at" in str(findings(domain, file)["agreement"])


def test_a_store_that_needs_a_manager_is_managed_by_its_own_staff(build):
    domain, file = build(f"""
        CREATE TABLE staff ({ID}, last_name text, store_id int NOT NULL, {MADE});
        CREATE TABLE stores ({ID}, manager_id int NOT NULL UNIQUE REFERENCES staff, {MADE});
        CREATE TABLE sales ({ID}, store_id int NOT NULL REFERENCES stores, staff_id int NOT NULL REFERENCES staff);
        ALTER TABLE staff ADD FOREIGN KEY (store_id) REFERENCES stores;
    """)
    managed = (
        "stores s JOIN staff m ON m.id = manager_id AND m.store_id = s.id AND m.created_at >= s.created_at"
    )
    assert count(file, managed) == count(file, "stores")
    assert count(file, "sales s JOIN staff m ON m.id = staff_id WHERE m.store_id <> s.store_id") == 0
    assert findings(domain, file) == {}


def test_a_column_about_email_does_not_make_a_chat_a_person(build):
    _, file = build(f"""
        CREATE TABLE chats ({ID}, subject text, email text, last_email_sent_at timestamp);
        CREATE TABLE messages ({ID}, chat_id int NOT NULL REFERENCES chats);
        CREATE TABLE mentions ({ID}, chat_id int NOT NULL REFERENCES chats,
            message_id int NOT NULL REFERENCES messages);
    """)
    assert count(file, "mentions n JOIN messages m ON m.id = message_id WHERE m.chat_id <> n.chat_id") == 0


def test_paths_that_mean_different_rows_are_left_apart(build):
    domain, _ = build(f"""
        CREATE TABLE addresses ({ID}, street text);
        CREATE TABLE statuses ({ID}, name text);
        CREATE TABLE users ({ID}, email text, address_id int REFERENCES addresses);
        CREATE TABLE listings ({ID}, user_id int NOT NULL REFERENCES users, address_id int REFERENCES addresses,
            status_id int REFERENCES statuses);
        CREATE TABLE bookings ({ID}, user_id int NOT NULL REFERENCES users, status_id int REFERENCES statuses,
            listing_id int NOT NULL REFERENCES listings);
        CREATE TABLE comments ({ID}, user_id int REFERENCES users, booking_id int REFERENCES bookings);
        CREATE TABLE payments ({ID}, user_id int NOT NULL REFERENCES users, booking_id int NOT NULL REFERENCES bookings);
    """)
    assert [rule.description for rule in domain.invariants.values()] == [
        "Each payment's user is its booking's user."
    ]


def test_a_row_follows_its_ancestors_past_a_table_without_dates(build):
    _, file = build(f"""
        CREATE TABLE "order" ({ID}, {MADE});
        CREATE TABLE lines ({ID}, order_id int NOT NULL REFERENCES "order", quantity int);
        CREATE TABLE refunds ({ID}, line_id int NOT NULL REFERENCES lines, order_id int NOT NULL REFERENCES "order",
            refunded_on date NOT NULL);
    """)
    rows = 'refunds r JOIN lines l ON l.id = r.line_id JOIN "order" o ON o.id = l.order_id'
    assert count(file, f"{rows} WHERE r.order_id = o.id AND refunded_on >= created_at") == count(
        file, "refunds"
    )


@pytest.mark.parametrize("made", ["", f", {MADE}"])
@pytest.mark.parametrize("null", ["NULL", "NOT NULL"])
def test_an_end_follows_its_own_start(build, made, null):
    pairs = {
        ("trial_start", "trial_end"): "date",
        ("period_start", "period_end"): "timestamp",
        ("valid_from", "valid_to"): "date",
        ("departure_time", "arrival_time"): "timestamp",
        ("checked_in_at", "checked_out_at"): "timestamp",
        ("shipped_at", "delivered_at"): "timestamp",
        ("opens_at", "closes_at"): "time",
        ("min_salary", "max_salary"): "int",
        ("start_year", "end_year"): "int",
    }
    columns = ", ".join(f"{end} {kind} {null}, {start} {kind}" for (start, end), kind in pairs.items())
    _, file = build(f"CREATE TABLE things ({ID}, {columns}{made});")
    for start, end in pairs:
        assert (
            count(file, f"things WHERE {end} < {start}") == 0 < count(file, f"things WHERE {end} > {start}")
        ), end


def test_declared_sizes_hold_for_rows_and_tools(tmp_path):
    domain = drafted(SCHEMAS / "sizes.sql", tmp_path)
    file = filled(domain, tmp_path)
    fits = "length(name) <= 6 AND length(country) = 2 AND fee < 10 AND fee = round(fee, 2)"
    assert count(file, f"ports WHERE {fits} AND coalesce(length(description), 0) <= 10") == count(
        file, "ports"
    )
    port = {"name": "Genoa", "country": "IT", "fee": 9.99}
    assert inserted(domain, file, port) == ""
    assert 'length("name") <= 6' in inserted(domain, file, port | {"name": "Antwerp"})
    assert "break the rule: fee" in inserted(domain, file, port | {"fee": 10})
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(
            "PRAGMA ignore_check_constraints = 1; UPDATE ports SET name = 'Antwerp' WHERE rowid = 1"
        )
    (failure,) = findings(domain, file)["ranges"]
    assert "ports.name is longer than 6 characters" in str(failure)
    assert [row["name"] for row in failure.rows] == ["Antwerp"]


def test_small_types_hold_even_for_keys_and_unique_texts(build):
    domain, file = build("""
        CREATE TABLE `products` (id tinyint AUTO_INCREMENT PRIMARY KEY, name varchar(9) NOT NULL UNIQUE,
            stock tinyint unsigned NOT NULL, zip smallint NOT NULL, price decimal(2,2) NOT NULL,
            rate decimal(4,4) NOT NULL, salary decimal(4,0) NOT NULL, phone varchar(10) NOT NULL) ENGINE=InnoDB;
    """)
    fits = (
        "id BETWEEN 1 AND 127 AND length(name) <= 9 AND stock BETWEEN 0 AND 255 AND zip BETWEEN 0 AND 32767"
        " AND price BETWEEN 0 AND 0.99 AND rate BETWEEN 0 AND 0.9999 AND salary BETWEEN 0 AND 9999"
        " AND length(phone) = 10"
    )
    assert count(file, f"products WHERE {fits}") == count(file, "products") > 64
    keys = dict(query(file, "SELECT name, id FROM products"))
    environment = Environment(domain, file)
    twins = {name: Twin(environment).key("products", key) for name, key in list(keys.items())[:3]}
    assert all(1 <= key <= 127 and key != keys[name] for name, key in twins.items())


def test_an_insert_is_refused_once_small_keys_run_out(build):
    domain, file = build(
        "CREATE TABLE `tags` (id tinyint AUTO_INCREMENT PRIMARY KEY, note text) ENGINE=InnoDB;"
    )
    assert inserted(domain, file, {"note": "x"}, times=10) == ""
    assert "tags.id has no free value left" in inserted(domain, file, {"note": "x"}, times=127)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ("type: integer", "max_length is only for text"),
        ("default: Antwerp", "longer than the max_length of 6"),
    ],
)
def test_a_max_length_that_cannot_hold_is_named(tmp_path, edit, words):
    drafted(SCHEMAS / "sizes.sql", tmp_path)
    file = tmp_path / "draft.yaml"
    file.write_text(file.read_text().replace("max_length: 6", f"{edit}, max_length: 6"))
    with pytest.raises(InputError, match=words):
        checked_domain(file)


def test_a_size_that_the_sources_own_rows_exceed_is_not_declared(tmp_path):
    script = "CREATE TABLE t (id integer PRIMARY KEY, a varchar(3), b varchar(3)); INSERT INTO t VALUES (1, 'long', 'ok')"
    columns = drafted(database(tmp_path, script), tmp_path).tables["t"].columns
    assert (columns["a"].max_length, columns["b"].max_length) == (None, 3)


def test_a_dumped_lookup_keeps_its_arrays_and_is_older_than_the_rows_that_use_it(build):
    _, file = build(f"""
        CREATE TABLE roles ({ID}, name text, rights text[] DEFAULT '{{}}', created_at timestamp NOT NULL);
        CREATE TABLE invitations ({ID}, role_id int NOT NULL REFERENCES roles, {MADE});
        INSERT INTO roles VALUES (7, 'Agent', '{{read,"write, often"}}', '2031-01-01 00:00:00');
    """)
    ((key, rights),) = query(file, "SELECT id, rights FROM roles")
    assert (key, json.loads(rights)) == (7, ["read", "write, often"])
    assert count(file, "invitations i JOIN roles r ON r.id = role_id WHERE i.created_at < r.created_at") == 0


def test_lookups_keep_their_inserted_rows_and_no_other_table_does(build, tmp_path):
    domain, file = build(f"""
        CREATE TABLE categories ({ID}, name text NOT NULL UNIQUE, parent_id int REFERENCES categories, note text,
            hidden boolean NOT NULL DEFAULT false, {MADE});
        CREATE TABLE roles (code text PRIMARY KEY);
        CREATE TABLE permissions ({ID}, name text NOT NULL);
        CREATE TABLE grants (role_code text REFERENCES roles, permission_id int REFERENCES permissions,
            PRIMARY KEY (role_code, permission_id));
        CREATE TABLE sellers ({ID}, name text, email text);
        CREATE TABLE organizations ({ID}, name text);
        CREATE TABLE gateways ({ID}, name text, api_key text);
        CREATE TABLE goods ({ID}, name text, category_id int NOT NULL REFERENCES categories,
            seller_id int REFERENCES sellers, gateway_id int REFERENCES gateways, organization_id int);
        INSERT INTO categories (name, parent_id) VALUES ('Tools: "all"', NULL), ('no', 1);
        INSERT INTO categories (name) VALUES ('no') ON CONFLICT DO NOTHING;
        INSERT INTO roles VALUES ('admin'), ('010');
        INSERT INTO permissions (name) VALUES ('read'), ('write');
        INSERT INTO grants VALUES ('admin', 2), ('010', 1);
        INSERT INTO sellers VALUES (1, 'Private Person', 'private@example.com');
        INSERT INTO organizations VALUES (1, 'Private Ltd');
        INSERT INTO gateways VALUES (1, 'Pay', 'private key');
        INSERT INTO goods (name, category_id) VALUES ('Private good', 1);
    """)
    assert query(file, "SELECT id, name, parent_id, note, hidden FROM categories") == [
        (1, 'Tools: "all"', None, None, 0),
        (2, "no", 1, None, 0),
    ]
    assert query(file, "SELECT * FROM grants ORDER BY 2") == [("010", 1), ("admin", 2)]
    assert "private" not in (tmp_path / "draft.yaml").read_text().lower()
    assert findings(domain, file) == {}
