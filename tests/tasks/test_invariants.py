"""Looking only at the changed rows must find all that the whole query finds."""

from random import Random

import pytest

from ebench.environment import Journal
from ebench.environment.events import write_as_others
from ebench.tasks.gates.invariants import breaks
from ebench.tasks.gates.narrowing import narrowed
from tests.conftest import filled

DOMAIN = """
name: depot
now: "2025-01-06 09:00:00"
tables:
  shelves:
    rows: 6
    columns:
      id: {type: integer, generated: true}
      size: {type: integer, fill: {range: [5, 6]}}
  boxes:
    rows: 24
    columns:
      id: {type: integer, generated: true}
      shelf_id: {references: shelves}
      size: {type: integer, fill: {range: [1, 4]}}
tools:
  list_boxes: {kind: list, table: boxes, description: Lists the boxes.}
"""
OF_SHELF = "FROM boxes WHERE shelf_id = s.id"
# Each with the tables whose changes it can be narrowed to.
INVARIANTS = {
    "SELECT b.id FROM boxes b JOIN shelves s ON s.id = b.shelf_id WHERE b.size > s.size": "boxes shelves",
    "SELECT 1 FROM boxes JOIN shelves s ON s.id = shelf_id AND 6 < s.size -- no WHERE": "boxes shelves",
    "SELECT b.rowid FROM BOXES b, shelves s WHERE s.id = b.shelf_id AND b.size > s.size;": "boxes shelves",
    "SELECT 1 FROM boxes a JOIN boxes b ON a.shelf_id = b.shelf_id WHERE a.size > b.size + 4": "boxes shelves",
    f"SELECT 1 FROM shelves s WHERE size < (SELECT max(size) {OF_SHELF}) OR size = 9": "boxes shelves",
    f"SELECT 1 FROM shelves s WHERE s.id IN (SELECT shelf_id {OF_SHELF} AND size > 6)": "boxes shelves",
    "SELECT 1 FROM boxes a WHERE 3 < (SELECT max(size) - a.size FROM boxes o WHERE a.shelf_id = o.shelf_id)": (
        "boxes shelves"
    ),
    "SELECT 1 FROM shelves s WHERE NOT EXISTS (SELECT 1 FROM boxes WHERE shelf_id = s.id)": "boxes shelves",
    f"SELECT 1 FROM shelves s WHERE size < (SELECT max(size) {OF_SHELF} OR size > 7)": "shelves",
    "SELECT 1 FROM shelves s WHERE size < (SELECT max(size) FROM boxes WHERE shelf_id <> s.id)": "shelves",
    "SELECT 1 FROM shelves s WHERE size < (SELECT max(size) FROM boxes s WHERE size = s.size)": "shelves",
    f"SELECT 1 FROM shelves s WHERE (SELECT count(*) {OF_SHELF} AND size < (SELECT max(size) - 4 FROM boxes))": (
        "shelves"
    ),
    "SELECT 1 FROM boxes WHERE size > 2.5 * (SELECT avg(size) FROM boxes)": "shelves",
    "SELECT 1 FROM boxes GROUP BY 'all' HAVING sum(size > 4) + count(*) > 24": "",
    "SELECT 1 FROM shelves s LEFT JOIN boxes b ON b.size < s.size WHERE b.id IS NULL": "",
    "SELECT 1 FROM boxes LIMIT 1 OFFSET 24": "",
    "SELECT 1 FROM boxes WHERE size > 2": "boxes shelves",
}
WRITES = [
    "UPDATE boxes SET size = :size WHERE id = (SELECT id FROM boxes LIMIT 1 OFFSET :place)",
    "UPDATE shelves SET size = :size WHERE id = (SELECT id FROM shelves LIMIT 1 OFFSET :place)",
    "INSERT INTO boxes SELECT new_key('boxes'), id, :size FROM shelves LIMIT 1 OFFSET :place",
    "DELETE FROM boxes WHERE size < :size",
    "UPDATE boxes SET shelf_id = (SELECT id FROM shelves LIMIT 1 OFFSET :place) WHERE size < :size",
]


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    (file := tmp_path_factory.mktemp("depot") / "depot.yaml").write_text(DOMAIN)
    return filled(file, file.parent)


@pytest.mark.parametrize("sql", INVARIANTS)
def test_an_invariant_is_broken_exactly_when_its_query_finds_more_rows(depot, sql):
    rng, seen = Random(0), set()
    for _ in range(60):
        journal = Journal(None)
        for write in rng.choices(WRITES, k=rng.randint(1, 2)):
            write_as_others(
                depot, journal, [write], values={"size": rng.randint(1, 9), "place": rng.randrange(6)}
            )
        more = len(depot.query(journal, sql)) > len(depot.query(Journal(None), sql))
        assert breaks(depot, journal, sql) == more
        seen.add(more)
    assert seen == {True, False}


@pytest.mark.parametrize("sql", INVARIANTS)
def test_a_query_is_narrowed_where_each_row_has_a_say_in_few_others(depot, sql):
    assert sorted(narrowed(depot.domain, sql)) == INVARIANTS[sql].split()
