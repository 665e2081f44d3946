"""The grader's promises, kept through real episodes of the starter domain."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest

from ebench.environment import Episode
from ebench.grading import Change, grade

MISTAKES = {None: None, "drop": "partial", "extra": "extra writes", "alter": "wrong values"}


@pytest.fixture(scope="module")
def shelves(starter):
    """Three shelves, so that many episodes write the same rows: (reader, shelf, its unread books)."""
    with starter.open_file() as connection:
        found = connection.execute(
            "SELECT reader_id, id, group_concat(book_id) FROM shelves JOIN shelf_books ON shelf_id = id"
            " WHERE status = 'unread' GROUP BY id HAVING count(*) >= 5 ORDER BY id LIMIT 3"
        )
        return [(reader, shelf, sorted(books.split(","))) for reader, shelf, books in found]


def play(episode, shelf, books, chance=None, mistake=None):
    """Solves one task, pausing after each call. With `chance`, in a random order and with detours."""

    def call(tool, **arguments):
        if episode.tools[-1]["function"]["name"] == "exec_code":
            code = f"import json\nprint(json.dumps({tool}(**{arguments!r})))"
            result = episode.call("exec_code", {"code": code})
            assert result.ok, result.error
            return json.loads(result.value)
        result = episode.call(tool, arguments)
        assert result.ok, result.error
        return result.value

    def fill(name, chosen):
        made = call("create_shelf", name=name)["id"]
        for book in chance.sample(chosen, len(chosen)) if chance else chosen:
            yield call("add_book_to_shelf", shelf_id=made, book_id=book)
        return made

    def once(tool, book, **arguments):
        yield call(tool, shelf_id=shelf, book_id=book, **arguments)

    def detour():
        made = yield from fill("Detour", books[:2])
        yield from once("set_reading_status", books[4], status="finished")
        yield call("list_shelf_books", shelf_id=shelf)
        yield from once("set_reading_status", books[4], status="unread")
        yield call("delete_shelf", id=made)

    steps = [
        fill("One", books[:3]),
        fill("Two", books[1 : {"drop": 3, "extra": 5}.get(mistake, 4)]),
        once("set_reading_status", books[0], status="finished" if mistake == "alter" else "reading"),
        once("remove_book_from_shelf", books[1]),
    ]
    if chance:
        steps = chance.sample([*steps, detour()], len(steps) + 1)
    for step in steps:
        yield from step


@pytest.fixture(scope="module")
def attempt(starter, shelves):
    answers = []
    for reader, shelf, books in shelves:
        reference = Episode(starter, reader)
        list(play(reference, shelf, books))
        answers.append(reference.changes())
    assert [len(answer) for answer in answers] == [10, 10, 10]

    def start(seed):
        (reader, shelf, books), answer = shelves[seed % 3], answers[seed % 3]
        mode = "code" if seed % 13 == 0 else "tools"
        episode = Episode(
            starter, reader, "", mode, grader=lambda made: grade(starter.domain, answer, made.changes)
        )
        return episode, play(episode, shelf, books, random.Random(seed), list(MISTAKES)[seed % 4]), answer

    return start


@pytest.fixture(scope="module")
def alone(attempt):
    """For each of 200 seeds: every result, and the verdict."""
    return [(list(calls), episode.grade()) for episode, calls, _ in map(attempt, range(200))]


def test_any_order_and_undone_detours_pass_and_each_mistake_fails(alone):
    assert [verdict.diagnosis for _, verdict in alone] == list(MISTAKES.values()) * 50
    assert [verdict.passed for _, verdict in alone] == [True, False, False, False] * 50


def test_interleaved_episodes_see_and_get_what_they_do_alone(attempt, alone):
    attempts = [attempt(seed) for seed in range(200)]
    turns = [seed for seed, (results, _) in enumerate(alone) for _ in results]
    random.Random(0).shuffle(turns)
    seen = [[] for _ in attempts]
    for seed in turns:
        seen[seed].append(next(attempts[seed][1]))
    assert list(zip(seen, (episode.grade() for episode, *_ in attempts), strict=True)) == alone


def test_episodes_on_many_threads_see_and_get_what_they_do_alone(attempt, alone):
    attempts = [attempt(seed) for seed in range(200)]
    with ThreadPoolExecutor(16) as threads:
        # One call at a time, so that each episode moves between threads.
        rounds = [list(threads.map(lambda a: next(a[1], ...), attempts)) for _ in range(20)]
        verdicts = list(threads.map(lambda a: a[0].grade(), attempts))
    seen = [[result for result in results if result is not ...] for results in zip(*rounds, strict=True)]
    assert list(zip(seen, verdicts, strict=True)) == alone


def test_a_stored_diff_gets_the_verdict_that_it_got_live(starter, attempt):
    for episode, calls, answer in map(attempt, range(8)):
        list(calls)
        stored = json.loads(json.dumps([asdict(change) for change in episode.changes()], sort_keys=True))
        changes = [Change(**fields | {"free": tuple(fields["free"])}) for fields in stored]
        assert grade(starter.domain, answer, changes) == episode.grade()


def test_reading_is_no_write(attempt, shelves):
    episode, _, _ = attempt(1)
    assert episode.call("list_shelf_books", {"shelf_id": shelves[1][1]}).ok
    assert episode.call("get_reading_summary").ok
    assert episode.grade().diagnosis == "no writes"
