"""Each mistake is one edit of the starter, and is reported at the edited line."""

import pytest

from ebench.checking import checked_domain
from ebench.errors import InputError
from tests.conftest import DOMAINS

STARTER = (DOMAINS / "starter.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("references: readers", "references: reeders", ['refers to "reeders"', 'Did you mean "readers"?']),
        ("label: title", "lable: title", ["not a known key", 'Did you mean "label"?']),
        ("label: title", "label: titel", ['Did you mean "title"?']),
        ("type: decimal", "type: decimel", ['Did you mean "decimal"?']),
        ("page_size: 15", "page_size: many", ["should be a valid integer"]),
        ("now: 2025-06-15", "now: 15/06/2025", ["must be a date and time"]),
        ("default: false", "default: perhaps", ["must be true or false"]),
        ("sort: -added_at", "sort: -add_at", ['Did you mean "added_at"?']),
        ("book_id.title, status", "book_id.titel, status", ['Did you mean "book_id.title"?']),
        ("shelves WHERE reader_id = :me)", "shelves WHERE reader = :me)", ['Did you mean "reader_id"?']),
        ('created_at: ":now"', 'created_at: ":today"', ['"today", which is not a parameter']),
        ("  books.pages:", "  books.page:", ['Did you mean "books.pages"?']),
        ("shorter than {n} pages", "shorter than {limit} pages", ['"limit", which is not a binding']),
        ("shorter than {n} pages", "short", ["does not mention {n}"]),
        ("noun: shelved book", "void: {staus: unread}", ['Did you mean "status"?']),
        ("noun: shelved book", "void: {status: finishd}", ['Did you mean "finished"?']),
        ("noun: shelved book", "void: {rating: low}", ["must be a whole number"]),
        ("noun: shelved book", "void: {status: unread}", ["every new row would be void"]),
        ("default: false", "bookkeeping: true, default: false", ["cannot be bookkeeping"]),
        ("    noun: shelved book", "\tnoun: shelved book", ["not valid YAML"]),
    ],
)
def test_an_error_gives_the_file_the_line_and_the_cause(tmp_path, old, new, words):
    file = tmp_path / "shop.yaml"
    file.write_text(STARTER.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError) as caught:
        checked_domain(file)
    line = STARTER[: STARTER.index(old)].count("\n") + 1
    assert str(caught.value).startswith(f"{file}:{line}: ")
    assert all(part in str(caught.value) for part in words)


def test_a_folder_merges_its_files_and_refuses_an_entry_in_two(tmp_path):
    head, tools = STARTER.split("\ntools:")
    (tmp_path / "a.yaml").write_text(head, encoding="utf-8")
    (tmp_path / "b.yaml").write_text(f"tools:{tools}", encoding="utf-8")
    assert checked_domain(tmp_path).tools == checked_domain(DOMAINS / "starter.yaml").tools
    (tmp_path / "c.yaml").write_text("tools:\n  get_book: {}\n")
    with pytest.raises(InputError, match=r"c.yaml:2: tools.get_book is also set at .*b.yaml"):
        checked_domain(tmp_path)
