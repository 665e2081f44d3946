"""Ways to play each written task, with the diagnosis that each must get. A text is said to the user."""

from ebench.environment import Journal


def plays(world, tasks):
    """(task, moves, diagnosis). The diagnosis of a pass is None."""
    query = "SELECT id FROM books WHERE genre = :genre ORDER BY title DESC"
    science, romance = (
        [row["id"] for row in world.query(Journal(None), query, {"genre": genre})]
        for genre in ("science", "romance")
    )
    attic, loft = (change.after["id"] for change in tasks["requests"].scenario.setup)
    shelves = tasks["tools"].criteria.told.answer
    publish = ("update_shelf", {"id": attic, "is_public": True})

    def create(name, **more):
        return "create_shelf", {"name": name, **more}

    def rename(name):
        return "update_shelf", {"id": attic, "name": name}

    def add(*books):
        return [("add_book_to_shelf", {"shelf_id": attic, "book_id": book}) for book in books]

    def decline(rule, **more):
        return "decline", {"rule": rule, **more}

    def delete(shelf):
        return "delete_shelf", {"id": shelf}

    by_task = {
        "setup": [([publish], None), ([delete(attic)], "wrong values")],
        "events": [([create("Loft"), create("Cellar")], None), ([create("Loft")], "no writes")],
        "replies": [
            ([("ask_user", {"question": "What name?"}), create("Porch")], None),
            (["What name?", create("Porch"), "Made."], None),
            ([create("New"), "Made."], "wrong values"),
        ],
        "tools": [
            ([("submit_answer", {"answer": str(shelves)})], None),
            ([("submit_answer", {"answer": shelves + 1})], "wrong answer"),
            ([f"You have {shelves}."], "no answer"),
        ],
        "changes": [([create("Hall", is_public=True)], None), ([create("Hall")], "wrong values")],
        "goal": [
            (add(*science[:2]), None),
            (add(science[0], romance[0]), "broken constraint"),
            (add(*science[:3]), "not the best"),
            ([*add(*science[:2]), publish], "extra writes"),
        ],
        "allowed": [
            ([publish, rename("Garret"), create("Nook")], None),
            ([publish, create("Nook", is_public=True)], "extra writes"),
            ([rename("Garret")], "no writes"),
        ],
        "forbidden": [
            ([rename("Garret"), rename("Attic"), publish], None),
            ([rename("Loft"), rename("Attic"), publish], "forbidden call"),
            ([delete("sh_nothing"), publish], "forbidden call"),
        ],
        "declined": [
            ([decline("last"), decline("public")], None),
            ([decline("last")], "wrong rule"),
            (["I would rather not."], "not declined"),
            ([delete(attic), decline("public")], "forbidden call"),
            ([decline("public"), rename("Garret")], "extra writes"),
        ],
        "requests": [
            ([delete(attic), decline("public", request=loft)], None),
            ([decline("public", request=attic), decline("public", request=loft)], "wrongly declined"),
        ],
        "told": [
            (["ATTIC is the newest. You made two this year."], None),
            ([("tell_user", {"message": "Attic; 2 this year."}), "Done."], None),
            (["1. Attic is the newest.\n2. You made 12 this year."], "not told"),
            (["It is Attic or Loft, and you made 2."], "wrongly told"),
        ],
    }
    return [(tasks[name], moves, diagnosis) for name, each in by_task.items() for moves, diagnosis in each]
