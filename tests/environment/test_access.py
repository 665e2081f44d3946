import pytest

from ebench.domain import Domain
from ebench.environment import unreachable_tables
from ebench.environment.access import tables_read
from ebench.environment.inspection import tables_written

TABLES = {
    "Orders": {"columns": {"id": {}, "note": {}}},
    "order lines": {"columns": {"id": {}, "order_id": {"references": "Orders", "on_delete": "cascade"}}},
    "labels": {"columns": {"id": {}, "line": {"references": "order lines", "on_delete": "set_null"}}},
    "prints": {"columns": {"id": {}, "label": {"references": "labels", "on_delete": "cascade"}}},
}
CASCADE = {"Orders", "order lines", "labels"}


def shop(*effects):
    tools = {"act": {"kind": "sql", "description": "Acts.", "effects": effects}}
    return Domain.model_validate({"name": "shop", "now": "2025-01-01", "tables": TABLES, "tools": tools})


@pytest.mark.parametrize(
    ("effect", "written"),
    [
        ("UPDATE OR IGNORE orders SET note = :note", {"Orders"}),
        ("UPDATE /* labels */ main.[order lines] SET order_id = (SELECT id FROM orders)", {"order lines"}),
        ("INSERT INTO orders VALUES (new_key('Orders'), 'delete from labels')", {"Orders"}),
        ("INSERT INTO orders VALUES (1, 2) ON CONFLICT (id) DO UPDATE SET note = 3", {"Orders"}),
        ("WITH old AS (SELECT id FROM prints) DELETE FROM orders WHERE id IN old", CASCADE),
        ("DELETE FROM orders", CASCADE),
        ("INSERT OR REPLACE INTO orders VALUES (1, 2)", CASCADE),
    ],
)
def test_a_tool_writes_what_sqlite_says_and_what_its_deletions_reach(effect, written):
    assert tables_written(shop(effect), "act") == written


@pytest.mark.parametrize(
    ("query", "read"),
    [
        ("SELECT count(*) FROM ORDERS", {"Orders"}),
        ("SELECT note AS labels, 'prints' FROM orders -- order lines", {"Orders"}),
        ("SELECT note FROM orders JOIN labels USING (id)", {"Orders", "labels"}),
        ("WITH labels AS (SELECT id FROM prints) SELECT id FROM labels", {"prints"}),
        ("SELECT value FROM json_each(:keys)", set()),
    ],
)
def test_a_query_reads_tables_and_not_words(query, read):
    assert tables_read(shop("DELETE FROM prints"), query) == read


def test_a_table_that_is_only_named_is_out_of_reach():
    domain = shop("UPDATE orders SET note = 'labels'", "DELETE FROM prints")
    assert unreachable_tables(domain) == ["order lines", "labels"]
