import re

import pytest

from tests.cli.test_commands import command
from tests.conftest import DOMAINS

STARTER = (DOMAINS / "starter.yaml").read_text(encoding="utf-8").split("\nplans:")[0]


def without(*tools):
    return re.sub(rf"\n  ({'|'.join(tools)}):(\n    .*)+", "", STARTER)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            STARTER.replace("\ntables:", "\ntables:\n  logs: {columns: {id: }}"),
            "tables.logs is reached by no tool",
        ),
        (
            STARTER.replace("    label: name\n", ""),
            "tables.shelves has no label. Add one, such as `label: name`",
        ),
        (without("get_book"), "tables.books has no get tool. Add one, and tasks can filter books by pages"),
        (without("list_my_shelves"), "tables.shelves has no list tool"),
        (
            STARTER + "\n  wipe: {kind: sql, description: Wipes., effects: DELETE FROM shelf_books}",
            "tools.wipe yields no action",
        ),
        (STARTER.split("  create_shelf:")[0], "tools give no action"),
    ],
    ids=["unreached", "label", "get", "list", "write", "none"],
)
def test_check_says_what_would_unlock_more_tasks(tmp_path, text, words):
    (tmp_path / "shop.yaml").write_text(text, encoding="utf-8")
    code, printed = command("check", str(tmp_path / "shop.yaml"))
    assert code == 0
    assert re.search(rf"shop.yaml:\d+: {re.escape(words)}", printed)


def test_the_starter_needs_no_advice():
    assert "unlock" not in command("check", "starter")[1]
