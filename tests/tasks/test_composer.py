import os
import re
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

from ebench.tasks import compose, validate
from ebench.tasks.composer.filters import top
from ebench.tasks.composer.wording import READ_FIRST, fill
from tests.conftest import DOMAINS, filled


def tasks_of(environment, count, seed=0):
    candidates = compose(environment, seed=seed)
    return [judged.task for judged in validate(environment, candidates, count) if judged.task]


@pytest.fixture(scope="module")
def tasks(starter):
    return tasks_of(starter, 30)


def test_the_reference_passes_and_doing_nothing_fails(starter, tasks):
    assert len(tasks) == 30
    for task in tasks:
        episode = task.episode(starter)
        assert episode.grade().diagnosis == "no writes"
        assert all(episode.call(call.tool, call.arguments).ok for call in task.reference)
        assert episode.grade().passed


def test_a_witness_is_a_solution_in_code_mode(starter, tasks):
    for task in tasks:
        episode = task.episode(starter, "code")
        assert episode.call("exec_code", {"code": task.solution}).ok
        assert episode.grade().passed


def test_a_near_miss_fails_and_is_diagnosed_by_name(starter, tasks):
    misses = [(task, miss) for task in tasks for miss in task.near_misses]
    kinds = {miss.name.split(":")[0] for _, miss in misses}
    assert kinds >= {"ignored a condition", "misread the boundary", "ranked from the wrong end"}
    assert "read only the first page of a list" in kinds
    for task, miss in misses:
        episode = task.episode(starter)
        for call in miss.writes:
            episode.call(call.tool, call.arguments)
        verdict = episode.grade()
        assert not verdict.passed
        assert verdict.diagnosis in [other.name for other in task.near_misses]


def test_a_request_whose_parts_could_disturb_each_other_says_to_read_first(starter):
    candidates = [c for c in islice(compose(starter, seed=0), 150) if "\n\n" in c.instruction]
    both_on_shelves = [c for c in candidates if "update_shelf" in c.shape and "list_shelf_books" in c.shape]
    assert both_on_shelves
    assert all(c.instruction.endswith(READ_FIRST) for c in both_on_shelves)


@pytest.mark.parametrize(
    ("most", "size", "chosen"), [(True, 2, ["a", "b"]), (True, 3, None), (False, 1, ["d"])]
)
def test_a_row_with_none_is_never_among_those_with_the_most(most, size, chosen):
    plays = SimpleNamespace(values={"a": 4, "b": 1, "c": 0, "d": 0}, descending=most)
    tie_break = SimpleNamespace(values={"a": 1, "b": 2, "c": 3, "d": 4}, descending=True)
    assert top([plays, tie_break], list("abcd"), size) == chosen


@pytest.mark.parametrize(("n", "words"), [(1, "1 copy that was a hit"), (2, "2 copies that were hits")])
def test_a_phrase_agrees_with_its_number(n, words):
    assert fill("{n} {copy|copies} that {was a|were} hit{s}", {"n": n}) == words


def test_asking_for_more_tasks_keeps_the_first_ones(starter, tasks):
    assert tasks_of(starter, 5) == tasks[:5]


def test_another_seed_gives_other_tasks(starter, tasks):
    assert not {task.id for task in tasks_of(starter, 5, seed=1)} & {task.id for task in tasks}


def test_one_seed_gives_the_same_tasks_in_another_process(tasks, tmp_path):
    script = (
        "import sys, pathlib; from tests.conftest import filled; from tests.tasks.test_composer import tasks_of\n"
        "print(repr(tasks_of(filled(*map(pathlib.Path, sys.argv[1:])), 12)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, DOMAINS / "starter.yaml", tmp_path],
        env=os.environ | {"PYTHONHASHSEED": "7", "PYTHONUTF8": "1"},
        cwd=DOMAINS.parents[1],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert done.stdout.strip() == repr(tasks[:12])


def test_attendees_give_the_slot_which_gives_the_room_and_the_linked_writes(tmp_path):
    office = filled(Path(__file__).with_name("office.yaml"), tmp_path)
    tasks = [task for task in tasks_of(office, 8) if task.steps == 2]
    assert len(tasks) >= 4
    with closing(sqlite3.connect(office.path)) as database:
        rooms = database.execute("SELECT id, seats FROM rooms ORDER BY seats").fetchall()
        taken = set(database.execute("SELECT room_id, starts_at FROM meetings"))
        busy = set(
            database.execute("SELECT staff_id, starts_at FROM invitations JOIN meetings ON id = meeting_id")
        )
    for task in tasks:
        [meeting] = [change.row for change in task.changes if change.table == "meetings"]
        invited = [change.row for change in task.changes if change.table == "invitations"]
        assert {row["meeting_id"] for row in invited} == {meeting["id"]}
        hours = [f"2026-03-02 {hour:02}:00:00" for hour in range(9, 18)]
        slot = next(hour for hour in hours if not any((row["staff_id"], hour) in busy for row in invited))
        room = next(room for room, seats in rooms if seats >= len(invited) and (room, slot) not in taken)
        assert (meeting["starts_at"], meeting["room_id"]) == (slot, room)
        assert "seat all of" in task.instruction and "free at" in task.instruction
        assert room != next(room for room, seats in rooms if seats >= len(invited))
        assert {"dependency", "cascade"} <= set(task.capabilities)


def test_the_stream_ends_when_a_domain_has_no_more_shapes(tmp_path):
    office = filled(Path(__file__).with_name("office.yaml"), tmp_path)
    shapes = Counter(candidate.shape for candidate in islice(compose(office, seed=0), 5000))
    assert 0 < shapes.total() < 5000
    assert max(shapes.values()) == 4


def test_a_near_miss_names_the_rows_that_it_is_about(starter, tasks):
    nouns = "|".join(
        f"{starter.domain.noun(name)}|{starter.domain.plural(name)}" for name in starter.domain.tables
    )
    names = {switch.description for task in tasks for switch in task.switches}
    kinds = (
        "ignored a condition",
        "misread the boundary",
        "ranked from the wrong end",
        "took the other branch",
    )
    opening = (
        rf"[^:]+: (“.*” in “)?(my |the |skipping |whether there are at least )?(\d+ )?(\w+ )??({nouns})\b"
    )
    assert [name for name in names if name.startswith(kinds) and not re.match(opening, name)] == []
