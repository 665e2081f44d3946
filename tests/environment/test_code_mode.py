import json
from contextlib import closing

import pytest

from ebench.environment import Episode
from ebench.grading import grade


@pytest.fixture
def open_episode(starter):
    with (
        starter.open_file() as connection,
        closing(connection.execute("SELECT min(id) FROM readers")) as rows,
    ):
        (reader,) = rows.fetchone()
    return lambda mode="code": Episode(
        starter, reader, "", mode, grader=lambda made: grade(starter.domain, (), made.changes)
    )


def run(episode, code):
    return episode.call("exec_code", {"code": code})


def test_code_sees_what_a_direct_call_sees(open_episode):
    episode = open_episode()
    printed = run(episode, "import json\nprint(json.dumps(list_my_shelves()))").value
    assert json.loads(printed) == episode.call("list_my_shelves").value
    assert episode.inner_calls == 1


def test_code_makes_the_changes_that_direct_calls_make(open_episode, starter):
    by_code, by_tools = open_episode(), open_episode("tools")
    assert run(
        by_code, "create_shelf('One')\nfor name in ['Two']: create_shelf(name=name, is_public=True)"
    ).ok
    by_tools.call("create_shelf", {"name": "Two", "is_public": True})
    by_tools.call("create_shelf", {"name": "One"})
    assert len(by_code.changes()) == 2
    assert grade(starter.domain, by_tools.changes(), by_code.changes()).passed


def test_variables_and_tools_last_between_runs_but_not_between_episodes(open_episode):
    episode = open_episode()
    assert run(episode, "import heapq\nf = list_my_shelves\ndef g(): return get_reading_summary()\nn = 2").ok
    assert run(episode, "bool(f() and g()), heapq.nlargest(1, [n, 1])").value == "(True, [2])\n"
    assert "NameError" in run(open_episode(), "n").error


def test_an_error_gives_the_output_so_far_and_keeps_earlier_work(open_episode):
    episode = open_episode()
    refusal = episode.call("get_book", {"book_id": "none"}).error
    result = run(episode, "n = 1\ncreate_shelf('Kept')\nprint('so far', end='')\nget_book(book_id='none')")
    assert result.error.splitlines() == [
        "so far",
        "Traceback (most recent call last):",
        "  line 4",
        "    get_book(book_id='none')",
        f"ValueError: {refusal}",
    ]
    assert (len(episode.changes()), episode.inner_calls, episode.sandbox_gaps) == (1, 2, 0)
    assert run(episode, "n").value == "1\n"


def test_a_write_before_a_stopped_run_is_made_once_and_the_model_is_told(open_episode):
    episode = open_episode()
    assert run(episode, "shelf = create_shelf('Once')").ok
    assert run(episode, "shelf = None\n'a' * 10**9").error.splitlines() == [
        "MemoryError: One run may use at most 256 MB.",
        "Variables are as they were before this run. Its tool calls stand.",
    ]
    assert run(episode, "shelf['name']").value == "'Once'\n"
    assert (len(episode.changes()), episode.inner_calls) == (1, 1)


@pytest.mark.parametrize("arguments", [None, "{", "[]", {"code": 1}, {"source": "1"}, {"code": "1", "x": 1}])
def test_bad_arguments_are_refused(open_episode, arguments):
    assert open_episode().call("exec_code", arguments).error


@pytest.mark.parametrize("value", ["{1}", "[[]]", "print", "lambda: 1", "10**5000", "float('nan')", "{1: 2}"])
def test_a_strange_argument_to_a_tool_is_an_error_in_the_code(open_episode, value):
    episode = open_episode()
    assert "Error" in run(episode, f"create_shelf('x', is_public={value})").error
    assert "Error" in run(episode, f"list_my_shelves({value})").error
    assert episode.changes() == ()


@pytest.mark.parametrize("name", ["sql", "exec_code", "slip"])
def test_only_the_public_tools_are_there(open_episode, name):
    assert "NameError" in run(open_episode(), f"{name}('SELECT 1')").error


def test_the_description_is_true(open_episode):
    episode = open_episode()
    description = episode.tools[-1]["function"]["description"]
    modules = description.split("such as ")[1].split(".\n")[0]
    version = "'Python %d.%d (%d-bit)' % (*sys.version_info[:2], sys.maxsize.bit_length() + 1)"
    assert run(episode, f"import sys, {modules}\nprint({version}, end='')").value in description
