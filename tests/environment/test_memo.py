import gc
import weakref

from ebench.environment import Environment, Journal
from ebench.environment.journal import journal_after

SHELVES = "SELECT count(*) AS shelves FROM shelves WHERE reader_id = :me"


def test_a_repeated_query_follows_the_actor_and_the_writes(starter):
    [row] = starter.query(Journal(None), "SELECT reader_id, count(*) AS n FROM shelves GROUP BY 1 LIMIT 1")
    journal = Journal(row["reader_id"])
    assert starter.query(Journal(None), SHELVES) == [{"shelves": 0}]
    assert starter.query(journal, SHELVES) == [{"shelves": row["n"]}]
    starter.call(journal, "create_shelf", {"name": "Fresh"})
    assert starter.query(journal, SHELVES) == [{"shelves": row["n"] + 1}]
    assert starter.query(Journal(row["reader_id"]), SHELVES) == [{"shelves": row["n"]}]


def test_a_repeated_query_keeps_types_apart_and_gives_rows_of_its_own(starter):
    def kind(value):
        return starter.query(Journal(None), "SELECT typeof(:value) AS kind", {"value": value})

    kind(1)[0].clear()
    assert [kind(1), kind(1.0)] == [[{"kind": "integer"}], [{"kind": "real"}]]


def test_episodes_of_one_scenario_start_from_its_rows_and_see_only_their_own_writes(starter):
    [row] = starter.query(Journal(None), "SELECT reader_id, count(*) AS n FROM shelves GROUP BY 1 LIMIT 1")

    def after(*names, setup=()):
        journal = journal_after(starter.domain, row["reader_id"], setup)
        for name in names:
            starter.call(journal, "create_shelf", {"name": name})
        return journal

    def added(*journals):
        return [starter.query(journal, SHELVES)[0]["shelves"] - row["n"] for journal in journals]

    one, two = (after(*names).changes(starter.domain) for names in (["A"], ["A", "B"]))
    first = after(setup=one)
    assert added(first, after(setup=two), first) == [1, 2, 1]
    starter.call(first, "create_shelf", {"name": "C"})
    assert added(first, after(setup=one), first) == [2, 1, 2]
    assert added(after("C", "D", setup=one), after(setup=one), after()) == [3, 1, 0]


def test_an_environment_that_is_dropped_frees_its_copy_of_the_rows(starter):
    environment = Environment(starter.domain, starter.path)
    copy = weakref.ref(environment.database)
    del environment
    gc.collect()
    gc.collect()
    assert copy() is None
