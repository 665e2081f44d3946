import re

import pytest

from ebench.environment import Environment
from ebench.errors import InputError
from ebench.importing.drafting import draft_domain
from ebench.importing.sources import read_source
from tests.importing.drafting.drafts import SCHEMAS, database, drafted, filled, query


def test_a_rails_schema_gets_an_actor_and_loses_its_bookkeeping(tmp_path):
    domain = drafted(SCHEMAS / "rails.sql", tmp_path)
    assert domain.actor == "users"
    assert "schema_migrations" not in domain.tables
    assert re.search("# Left out.*schema_migrations", (tmp_path / "draft.yaml").read_text())
    assert domain.tables["labels_tasks"].surrogate == "row_id"
    assert domain.tables["notifications"].columns["user_id"].references == "users"
    assert domain.tables["comments"].columns["body"].free_text
    assert domain.tools["update_task"].mine == "project_id.owner_id"
    assert "encrypted_password" not in domain.tools["get_user"].show
    file = filled(domain, tmp_path)
    assert query(file, "SELECT count(*) FROM tasks WHERE created_at > updated_at") == [(0,)]
    counts = [n for (n,) in query(file, "SELECT count(*) FROM notifications GROUP BY user_id")]
    assert min(counts) >= 10
    assert max(counts) <= 60


def test_nouns_leave_out_app_names_and_spell_out_abbreviations(tmp_path):
    django, dba = drafted(SCHEMAS / "django.sql", tmp_path), drafted(SCHEMAS / "dba.sql", tmp_path)
    assert [django.noun(t) for t in ("auth_user", "shop_orderitem")] == ["user", "order item"]
    assert dba.plural("TBL_CUST_ADDR") == "customer addresses"
    assert dba.tables["TBL_PROD"].label == "PROD_NM"
    assert (dba.tables["TBL_PROD"].surrogate, dba.tables["TBL_RGN"].surrogate) == ("PROD_ID", None)
    assert dba.actor is None


def test_the_actor_can_be_chosen_or_declined(tmp_path):
    assert drafted(SCHEMAS / "dba.sql", tmp_path, "tbl_cust").tools["list_my_orders"].mine == "CUST_ID"
    assert not any(tool.mine for tool in drafted(SCHEMAS / "rails.sql", tmp_path, "none").tools.values())
    with pytest.raises(InputError, match=r'Did you mean "users"'):
        drafted(SCHEMAS / "rails.sql", tmp_path, "userz")
    with pytest.raises(InputError, match="several columns"):
        drafted(SCHEMAS / "dba.sql", tmp_path, "TBL_STOCK")


PEOPLE = """
CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, email TEXT, phone INTEGER, city TEXT, state TEXT,
    c7 TEXT, notes TEXT, status TEXT, salary INTEGER, born DATE, seen DATETIME);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
INSERT INTO people SELECT i, 'Zyx' || char(97 + i % 3), 'zyx' || i || '@corp.test', 7770000 + i,
    'Zyxville' || char(97 + i % 2), 'Zyxshire' || char(97 + i % 2), 'Zyxson' || char(97 + i % 2), 'zyx note',
    CASE WHEN i = 1 THEN 'zyx only' WHEN i % 2 THEN 'gilded' ELSE 'lapsed' END,
    CASE i WHEN 1 THEN 40000 WHEN 2 THEN 987654 ELSE 41000 + 100 * i END,
    date('1931-03-07', '+' || i || ' days'), datetime('2011-05-09', '+' || i || ' days') FROM n;
"""


def test_a_draft_copies_common_categories_and_nothing_that_identifies(tmp_path):
    domain = drafted(database(tmp_path, PEOPLE), tmp_path)
    text = (tmp_path / "draft.yaml").read_text().lower()
    assert [found for found in ("zyx", "777", "40000", "987654", "1931", "2011") if found in text] == []
    columns = domain.tables["people"].columns
    assert set(columns["status"].fill.choice) == {"gilded", "lapsed"}
    assert (
        20_000
        < float(columns["salary"].fill.range[0][0])
        < float(columns["salary"].fill.range[1][0])
        < 80_000
    )


def test_with_real_rows_there_are_no_fills_and_now_follows_the_latest_date(tmp_path):
    source = read_source(
        str(database(tmp_path, PEOPLE + "UPDATE people SET born = '9999-01-01' WHERE id = 5"))
    )
    text = draft_domain(source, name="real", actor=None, data="real.sqlite")
    assert "data: real.sqlite" in text
    assert 'now: "2011-11-26 12:00:00"' in text
    assert not re.search(r"\b(fill|rows):\s[{\d]", text)


def test_a_wide_schema_is_reached_by_few_tools(tmp_path):
    script = "".join(f"CREATE TABLE t{n} (id INTEGER PRIMARY KEY, size INT NOT NULL);" for n in range(70))
    domain = drafted(database(tmp_path, script), tmp_path)
    file, last = filled(domain, tmp_path), domain.tools["browse_table"].parameters["table_name"].values[-1]
    found = query(file, domain.tools["browse_table"].query.replace(":table_name", f"'{last}'"))
    assert len(found) == query(file, f"SELECT count(*) FROM {last}")[0][0]
    assert Environment(domain, file).tools["browse_table"]


@pytest.mark.parametrize(
    "check",
    [
        "a BETWEEN 5000 AND 5003",
        "a < -10 AND b > a",
        "c = a * b",
        "length(t) = 11",
        "t LIKE 'INV-%'",
        "t = upper(t)",
        "t = 'x' OR t = 'y'",
        "(t = 'done') = (d IS NOT NULL)",
        "e > d",
        "d > e",
    ],
)
def test_fills_meet_a_check(tmp_path, check):
    columns = "a INT NOT NULL, b INT NOT NULL, c INT NOT NULL, t TEXT NOT NULL, d DATE, e DATE NOT NULL"
    source = database(tmp_path, f"CREATE TABLE things (id INTEGER PRIMARY KEY, {columns}, CHECK ({check}))")
    file = filled(drafted(source, tmp_path), tmp_path)
    assert query(file, f"SELECT count(*) FROM things WHERE {check}")[0][0] > 50


def test_a_check_that_no_row_meets_is_named(tmp_path):
    source = database(tmp_path, "CREATE TABLE things (a INT NOT NULL, CHECK (a % 2 = 5))")
    with pytest.raises(InputError, match=r"things.*a.? % 2 = 5"):
        filled(drafted(source, tmp_path), tmp_path)


OLD_SHOP = """
CREATE TABLE shippers (id int PRIMARY KEY, name varchar(40) NOT NULL DEFAULT '', cost_per_ship int,
    discontinued int NOT NULL, is_rank int CHECK (is_rank > 5), head_of_state text);
CREATE TABLE parcels (id int PRIMARY KEY, shipper_id int NOT NULL REFERENCES shippers, line_number int NOT NULL);
CREATE TABLE parcels_early (CHECK (id < 100)) INHERITS (parcels);
"""


def test_the_habits_of_old_schemas_are_seen_through(tmp_path):
    (tmp_path / "old.sql").write_text(OLD_SHOP)
    domain = drafted(tmp_path / "old.sql", tmp_path)
    assert list(domain.tables) == ["shippers", "parcels"]
    assert domain.noun("shippers") == "shipper"
    columns = domain.tables["shippers"].columns
    assert (columns["discontinued"].type, columns["is_rank"].type) == ("boolean", "integer")
    assert columns["name"].default is None
    assert columns["head_of_state"].fill.faker == "name"
    lines = "SELECT DISTINCT max(line_number) = count(*) FROM parcels GROUP BY shipper_id"
    assert query(filled(domain, tmp_path), lines) == [(1,)]
