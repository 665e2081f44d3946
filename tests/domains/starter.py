from tests.domains.cases import GENERATED, Refused, Write, deleted, inserted, recorded, updated

NOW, THEN = "2025-06-15 12:00:00", "2025-01-10 09:00:00"
ACTOR = "ada"
ROWS = {
    "readers": [("ada", "Ada Voss", "2023-01-01"), ("bo", "Bo Ito", "2023-01-01")],
    "books": [
        ("b1", "The Last Map", "history", 300, 9.99, "2020-01-01"),
        ("b2", "The Quiet Tide", "mystery", 200, 5.49, "2021-01-01"),
    ],
    "shelves": [
        ("bedside", "ada", "Bedside", 0, THEN),
        ("travel", "ada", "Travel", 1, THEN),
        *[(f"bo{number}", "bo", f"Pile {number}", 1, THEN) for number in range(20)],
    ],
    "shelf_books": [
        ("bedside", "b1", "reading", None, THEN),
        ("travel", "b1", "unread", None, THEN),
        ("bo0", "b1", "finished", 2, THEN),
    ],
}
MINE, THEIRS = {"shelf_id": "bedside", "book_id": "b1"}, {"shelf_id": "bo0", "book_id": "b1"}

WRITES = [
    Write(
        "create_shelf",
        {"name": "Pile 1"},
        [inserted("shelves", id=GENERATED, reader_id="ada", name="Pile 1", is_public=0, created_at=NOW)],
    ),
    Write("update_shelf", {"id": "bedside", "is_public": True}, [updated("shelves", "bedside", is_public=1)]),
    Write("update_shelf", {"id": "travel", "name": "Trips"}, [updated("shelves", "travel", name="Trips")]),
    Write(
        "delete_shelf",
        {"id": "bedside"},
        [deleted("shelves", "bedside"), deleted("shelf_books", "bedside", "b1")],
    ),
    Write(
        "add_book_to_shelf",
        {"shelf_id": "bedside", "book_id": "b2"},
        [
            inserted(
                "shelf_books", shelf_id="bedside", book_id="b2", status="unread", rating=None, added_at=NOW
            )
        ],
    ),
    Write(
        "set_reading_status",
        {**MINE, "status": "finished"},
        [updated("shelf_books", "bedside", "b1", status="finished")],
    ),
    Write("rate_book", {**MINE, "rating": 4}, [updated("shelf_books", "bedside", "b1", rating=4)]),
    Write("remove_book_from_shelf", MINE, [deleted("shelf_books", "bedside", "b1")]),
    recorded("lend_book", "loans", reader_id="bo", book_id="b2", weeks=3),
]

REFUSALS = [
    Refused("create_shelf", {"name": "Travel"}, "already"),
    Refused("update_shelf", {"id": "bo0", "name": "Mine"}, "yours"),
    Refused("delete_shelf", {"id": "bo0"}, "yours"),
    Refused("add_book_to_shelf", MINE, "already"),
    Refused("add_book_to_shelf", {"shelf_id": "bo0", "book_id": "b2"}, "yours"),
    Refused("set_reading_status", {**THEIRS, "status": "unread"}, "yours"),
    Refused("rate_book", {**MINE, "rating": 6}, "rating"),
    Refused("remove_book_from_shelf", THEIRS, "yours"),
    Refused("lend_book", {"reader_id": "bo", "book_id": "b2", "weeks": 0}, "weeks"),
]
