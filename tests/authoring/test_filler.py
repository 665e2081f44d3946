import json
import sqlite3
from itertools import count
from types import SimpleNamespace

import pytest

from ebench.authoring.filler import Filler
from ebench.authoring.role_models import Terms
from ebench.checking import checked_domain
from ebench.errors import InputError, Unfinished
from ebench.fill import fill
from ebench.fill.intake import Refused
from tests.agents.servers import call, says
from tests.authoring.actors import asked, role_models_of, rows_asked, turn_of
from tests.fill.violations import violations

ALBUM = """
description: An album.
now: 2025-06-15 12:00:00
tables:
  songs:
    rows: 2
    columns:
      id: {generated: true, prefix: s_}
      track: {type: integer, unique: true, fill: {sql: ":nth"}}
tools:
  get_song: {kind: get, table: songs, description: Gives a song.}
"""


@pytest.fixture
def filled(starter, folder, troupe, tmp_path):
    def run(choices, script, terms=None):
        troupe.scripts["filler"] = script
        role_models = role_models_of(folder, terms, filler=troupe.model(writes={"starter": choices}))
        filler = Filler(role_models, role_models.roles.filler)
        fill(starter.domain, tmp_path / "db", seed=0, scale=0.2, writer=filler)
        assert violations(starter.domain, tmp_path / "db") == {}
        return filler.written, sqlite3.connect(tmp_path / "db")

    return run


def writing(cells):
    def script(request):
        rows = [{"row_number": row["row_number"], **cells(row, request)} for row in rows_asked(request)]
        return says(calls=[call("write_rows", {"rows": rows})])

    return script


def books(**changes):
    serial = count()
    book = {"genre": "history", "pages": 100, "price": 5.5, "published_on": "2001-02-03"}
    return lambda row, request: book | {"title": f"Tome {next(serial)}'; --"} | changes


def test_a_whole_table_is_written_in_batches_and_replays_offline(filled, troupe):
    written, database = filled(["books"], writing(books()))
    assert written == {"books": 48} and [len(rows_asked(r)) for r in troupe.requests("filler")][:1] == [20]
    assert database.execute("SELECT count(*) FROM books WHERE title LIKE 'Tome %''; --'").fetchone() == (48,)
    rows = list(database.iterdump())
    system = troupe.requests("filler")[0]["messages"][0]["content"]
    assert "Dog-Ear is an app" in system and "CREATE TABLE books" in system
    assert list(filled(["books"], None, Terms(offline=True))[1].iterdump()) == rows


def test_children_are_written_for_one_parent_at_a_time_which_is_shown(filled, troupe):
    def name(row, request):
        [parent] = asked(request).split("\n\n")[1].splitlines()[1:]
        assert json.loads(parent)["id"] == row["reader_id"]
        return {"name": f"{json.loads(parent)['name']} {row['row_number']}"}

    _, database = filled(["shelves.name"], writing(name))
    strangers = (
        "SELECT * FROM shelves s JOIN readers r ON r.id = s.reader_id WHERE s.name NOT LIKE r.name || ' _'"
    )
    assert database.execute(strangers).fetchall() == [] and len(troupe.requests("filler")) == 4


def test_references_are_chosen_among_offered_keys_and_an_invented_one_goes_back(filled, troupe):
    def choose(row, request):
        offered = next(part for part in asked(request).split("\n\n") if part.startswith("Choose book_id"))
        key = json.loads(offered.splitlines()[row["row_number"]])["id"]
        return {"book_id": "bk_invented" if row["row_number"] == 1 and not turn_of(request) else key}

    written, database = filled(["shelf_books.book_id"], writing(choose))
    repair = next(request for request in troupe.requests("filler") if turn_of(request))
    assert "Row 1: books has no row with the key 'bk_invented'" in repair["messages"][-1]["content"]
    [(rows,)] = database.execute("SELECT count(*) FROM shelf_books")
    assert rows * 0.9 < written["shelf_books"] <= rows


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"title": "Same"}, "UNIQUE constraint failed: books.title"),
        ({"genre": "poetry"}, "the values, min or max of genre"),
        ({"pages": "many"}, "pages must be a whole number"),
        ({"price": None}, "the column price, which is not nullable"),
    ],
)
def test_a_row_that_stays_refused_is_drawn_instead(filled, troupe, cells, reason):
    good = books()
    written, database = filled(
        ["books"], writing(lambda row, r: good(row, r) | (cells if row["row_number"] < 3 else {}))
    )
    assert written["books"] in (42, 43) and database.execute("SELECT count(*) FROM books").fetchone() == (48,)
    assert len(troupe.requests("filler")) == 3 * 3
    assert reason in troupe.requests("filler")[-1]["messages"][-1]["content"]


def test_a_row_that_breaks_an_invariant_goes_back(filled, troupe):
    def added(row, request):
        return {"added_at": "2025-06-14 10:00:00" if turn_of(request) else "1990-01-01 00:00:00"}

    filled(["shelf_books.added_at"], writing(added))
    assert "breaks the invariant shelved_after_publication" in str(troupe.requests("filler")[-1])


def test_a_filler_of_garbage_is_given_up(filled, troupe):
    with pytest.raises(Unfinished, match="no usable row in 3 batches in a row for books"):
        filled(["books"], lambda request: says("Once upon a time"))
    assert len(troupe.requests("filler")) == 6


@pytest.mark.parametrize("choice", ["boks", "books.id", "shelves.reader_id"])
def test_what_a_model_cannot_write_is_refused(filled, choice):
    with pytest.raises(
        InputError, match=f'names "{choice}", which is no table or column that a model can write'
    ):
        filled([choice], None)


def tracks(tmp_path, write, invariant="SELECT id FROM songs WHERE 0", text=ALBUM):
    (tmp_path / "album.yaml").write_text(f"{text}invariants:\n  rule:\n    sql: {invariant}\n")
    domain = checked_domain(tmp_path / "album.yaml")
    fill(domain, tmp_path / "db", seed=0, writer=SimpleNamespace(choices=["songs.track"], write=write))
    assert violations(domain, tmp_path / "db") == {}
    return [track for (track,) in sqlite3.connect(tmp_path / "db").execute("SELECT track FROM songs")]


def test_a_row_whose_only_value_was_taken_is_left_out(tmp_path):
    def write(intake):
        intake.accept(0, {"track": 2})
        intake.fall_back(1)

    assert tracks(tmp_path, write) == [2]


def test_a_row_must_mend_what_the_drawn_one_would_have(tmp_path):
    def write(intake):
        with pytest.raises(Refused, match="breaks the invariant rule"):
            intake.accept(0, {"track": 7})
        intake.accept(0, {"track": 1})
        intake.accept(1, {"track": 7})

    opener = "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM songs WHERE track = 1)"
    assert sorted(tracks(tmp_path, write, opener)) == [1, 7]


def test_a_drawn_row_that_clashes_with_a_written_one_is_drawn_again(tmp_path):
    def write(intake):
        intake.accept(0, {"track": intake.plan[1]["track"]})
        intake.fall_back(1)

    twice = "SELECT track FROM songs GROUP BY track HAVING count(*) > 1"
    free = ALBUM.replace('unique: true, fill: {sql: ":nth"}', "fill: {range: [1, 999]}")
    assert len(set(tracks(tmp_path, write, twice, free))) == 2
