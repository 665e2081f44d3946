"""Workflows, mined by `ebench workflows`. You may edit them, and add your own.

Each function whose name starts with no underscore is offered as a tool, with its docstring and typed parameters.
It runs in the sandbox, where each of the domain's tools is a function that raises ValueError if it is refused.
"""


def _all_pages(tool, /, **arguments):
    items, page = [], 1
    while True:
        result = tool(**arguments, page=page)
        items += result["items"]
        if not result["has_more"]:
            return items
        page += 1


def _for_each(values, call):
    """As among the calls of one turn, a refusal does not stop the rest."""
    results = {}
    for value in dict.fromkeys(values):
        try:
            results[value] = call(value)
        except ValueError as refusal:
            results[value] = {"error": str(refusal)}
    return results


def _values(results, field):
    """The field of every row in them, without nulls."""
    if isinstance(results, dict) and field in results:
        return [] if results[field] is None else [results[field]]
    inner = results.values() if isinstance(results, dict) else results if isinstance(results, list) else []
    return [value for each in inner for value in _values(each, field)]


def _given(**arguments):
    """A null would clear these."""
    return {name: value for name, value in arguments.items() if value is not None}


def add_book_to_shelf_for_each_book(shelf_id: str, book_ids: list[str]) -> dict:
    """Calls add_book_to_shelf for each of book_ids. Gives each value's result or error; an error does not
    stop the rest."""
    return _for_each(book_ids, lambda book_id: add_book_to_shelf(shelf_id=shelf_id, book_id=book_id))


def list_shelf_books_all_pages(shelf_id: str) -> list:
    """Calls list_shelf_books, reading every page."""
    return _all_pages(list_shelf_books, shelf_id=shelf_id)


def list_shelf_books_for_each(shelf_ids: list[str]) -> dict:
    """Calls list_shelf_books for each of shelf_ids, reading every page. Gives each value's result or error;
    an error does not stop the rest."""
    return _for_each(shelf_ids, lambda shelf_id: _all_pages(list_shelf_books, shelf_id=shelf_id))
