import pytest

from ebench.agents import Agent
from ebench.errors import InputError
from ebench.running.workflows import with_workflows
from ebench.store import Folder
from ebench.store.workflows import workflows_path
from ebench.workflows.leaks import leaks
from ebench.workflows.mode import workflows_for
from tests.agents.builds import shelf_task

AGENT = Agent(model="baseline/reference", mode="workflows")
GOOD = 'def both(id: str):\n    """Twice."""\n    return [get_book(id=id), get_book(id=id)]\n'


def offered(folder, build, content):
    workflows_path(folder, "starter").write_bytes(content if isinstance(content, bytes) else content.encode())
    return with_workflows(folder, build, [AGENT])[0]


@pytest.mark.parametrize(
    "content, message",
    [
        (GOOD.replace("):", ")"), "starter.py:1: This is not Python: expected ':'"),
        (
            GOOD.replace("[get_book", "[get_bok"),
            'starter.py:3: "get_bok" is no tool.*Did you mean "get_book"',
        ),
        (GOOD.replace('"""Twice."""', ""), "starter.py:1: both needs a docstring"),
        (GOOD.replace("id: str", "id"), "starter.py:1: The parameter id needs a type"),
        (GOOD.replace("id: str", "id: list[dict]"), "The parameter id needs a type"),
        (GOOD.replace("id: str", "*id: str"), "both can only take parameters that are passed by name"),
        (GOOD.replace("both", "get_book"), "The name get_book is taken"),
        (GOOD.replace("both", "b" * 65), "at most 64 ASCII characters"),
        (GOOD + GOOD, "starter.py:4: The name both is taken"),
        (f"async {GOOD}", "both cannot be async"),
        (f"import requests\n{GOOD}", "(?s)fails before any workflow is called.*No module named 'requests'"),
        (GOOD.replace("both", "_both"), "It holds no workflow"),
        ("", "It holds no workflow"),
        (GOOD + "\0", "This is not Python"),
        (GOOD.encode("utf-16"), "is not UTF-8 text"),
        pytest.param("#" * 1_000_001, "is larger than", id="large"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(mined, tmp_path, content, message):
    folder = Folder(tmp_path)
    workflows_path(folder, "starter").parent.mkdir()
    with pytest.raises(InputError, match=message):
        offered(folder, mined[0].current("starter"), content)


def test_an_edit_makes_another_agent_and_another_editors_line_ends_do_not(folder, build):
    windows = GOOD.replace("\n", "\r\n").encode("utf-8-sig")
    first, same, other = (
        offered(folder, build, each) for each in (GOOD, windows, GOOD.replace("Twice", "Two"))
    )
    assert first.identity == same.identity != other.identity != AGENT.identity


def test_a_signature_becomes_a_schema(starter):
    source = GOOD.replace("id: str", "id: str, ids: list[int], note: str | None, *, fast: bool = False")
    [workflow] = workflows_for(starter, source)
    parameters = workflow.schema()["function"]["parameters"]
    assert parameters["required"] == ["id", "ids", "note"]
    assert {name: each["type"] for name, each in parameters["properties"].items()} == {
        "id": "string",
        "ids": "array",
        "note": ["string", "null"],
        "fast": "boolean",
    }
    given = {"id": "a", "ids": ["2"], "note": None, "fast": None}
    assert workflow.read(given) == {"id": "a", "ids": [2], "note": None}


@pytest.mark.parametrize(
    "old, new, line",
    [("id=id)]", "id={key!r})]", 3), ("id: str", "id: str = {key!r}", 1), ("Twice", "Try {key} or so", 2)],
)
def test_a_key_of_an_answer_is_found_wherever_it_stands(starter, old, new, line):
    task = shelf_task(starter, 0)
    key = task.reference[-1].arguments["book_id"]
    assert list(leaks(starter, GOOD.replace(old, new.format(key=key)), [task])) == [
        f"{line}: {key!r} is in the answer to task {task.id}. Take it as a parameter."
    ]


def test_numbers_leak_too_but_not_what_every_agent_is_shown(starter, tasks):
    held = [tasks["told"], shelf_task(starter, 0)]  # the first tells of 2 shelves, and new books are unread
    assert list(leaks(starter, 'x = ["unread", 0, 1, 3]', held)) == []
    assert len(list(leaks(starter, 'x = [2, "Attic", "Step 0 or 1"]', held))) == 2


def test_an_edited_file_that_holds_an_answer_is_not_offered(folder, build):
    key = next(task for task in build.tasks if task.split == "test").changes[0].row["book_id"]
    with pytest.raises(InputError, match=f"starter.py:3: '{key}' is in the answer"):
        offered(folder, build, GOOD.replace("id=id)]", f"id={key!r})]"))
