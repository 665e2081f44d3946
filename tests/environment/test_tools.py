import pytest

from ebench.environment import Episode, Journal, Refusal
from ebench.environment.events import write_as_others


def sql(environment, statement):
    return environment.query(Journal(None), statement)


@pytest.fixture
def shelf(starter):
    fullest = "SELECT s.*, count(*) AS books FROM shelves s JOIN shelf_books ON shelf_id = id GROUP BY id"
    return sql(starter, f"{fullest} ORDER BY books DESC, id")[0]


@pytest.fixture
def episode(starter, shelf):
    return Episode(starter, shelf["reader_id"])


def test_pages_cover_a_list_once_in_its_declared_order(episode, shelf):
    pages = [
        episode.call("list_shelf_books", {"shelf_id": shelf["id"], "page": n}).value for n in (1, 2, 3, 9)
    ]
    items = [item for page in pages for item in page["items"]]
    assert len({item["book_id"] for item in items}) == len(items) == shelf["books"]
    assert items == sorted(items, key=lambda item: item["added_at"], reverse=True)
    assert [page["has_more"] for page in pages] == [True, True, False, False]
    assert {page["total"] for page in pages} == {shelf["books"]}
    assert episode.changes() == ()


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("get_bok", {}, 'Did you mean "get_book"?'),
        (None, {}, "There is no tool"),
        ("get_book", {}, "id is required"),
        ("get_book", '{"id": ', "not valid JSON"),
        ("get_book", [1], "must be a JSON object"),
        ("get_book", {"id": "' OR 1=1 --"}, "There is no book"),
        ("get_book", {"id": ["a"]}, "must be text"),
        ("get_book", {"id": "\ud800"}, "must be text"),
        ("search_books", {"qury": "a"}, 'Did you mean "query"?'),
        ("list_books", {"genre": "poetry"}, "must be one of"),
        ("list_my_shelves", {"page": 0}, "numbered from 1"),
        ("list_my_shelves", {"page": 10**30}, "whole number"),
        ("create_shelf", {"name": "A", "is_public": "maybe"}, "true or false"),
    ],
)
def test_a_bad_call_is_refused_in_words(episode, tool, arguments, message):
    result = episode.call(tool, arguments)
    assert not result.ok
    assert message in result.error


def test_another_users_rows_cannot_be_written(starter, episode, shelf):
    [theirs, *_] = sql(starter, f"SELECT * FROM shelves WHERE reader_id <> '{shelf['reader_id']}'")
    [book, *_] = sql(starter, "SELECT id FROM books WHERE id NOT IN (SELECT book_id FROM shelf_books)")
    assert "of yours" in episode.call("delete_shelf", {"id": theirs["id"]}).error
    assert (
        "not yours"
        in episode.call("add_book_to_shelf", {"shelf_id": theirs["id"], "book_id": book["id"]}).error
    )
    assert episode.changes() == ()


def test_a_refused_call_uses_up_no_key(starter, episode, shelf):
    assert "exists already" in episode.call("create_shelf", {"name": shelf["name"]}).error
    other = Episode(starter, shelf["reader_id"])
    assert episode.call("create_shelf", {"name": "New"}) == other.call("create_shelf", {"name": "New"})


def test_a_search_ignores_case_beyond_ascii_and_has_no_wildcards(episode):
    assert episode.call("search_books", {"query": "NÚÑEZ"}).value["total"] > 0
    assert episode.call("search_books", {"query": "%"}).value["total"] == 0
    assert episode.call("search_books", {"query": "_"}).value["total"] == 0
    assert episode.call("search_books", {"query": "a" * 2000}).value["total"] == 0


@pytest.mark.parametrize(
    "title", ["Die Straße", "\uff26\uff55\uff4c\uff4c Width", "Of\ufb01ce\u00a0Hours", "50% off_"]
)
def test_a_search_finds_a_name_as_it_is_written(starter, episode, title):
    renaming = "UPDATE books SET title = :title WHERE id = (SELECT min(id) FROM books)"
    write_as_others(starter, episode.journal, [renaming], values={"title": title})
    assert [book["title"] for book in episode.call("search_books", {"query": title}).value["items"]] == [
        title
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM books",
        "WITH gone AS (SELECT 1) DELETE FROM books",
        "ATTACH ':memory:' AS other",
        "PRAGMA writable_schema = ON",
        "SELECT 1; DELETE FROM books",
        "SELECT random()",
        "SELECT date('now')",
        "SELECT _written('books', 'delete')",
    ],
)
def test_privileged_sql_only_reads_and_repeats(starter, statement):
    with pytest.raises(Refusal, match="cannot run"):
        sql(starter, statement)
