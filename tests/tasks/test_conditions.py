"""The conditions inside a part's phrase, and the rows that an action has no need to write."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from ebench.checking import checked_domain
from ebench.domain.parts import Part
from ebench.environment import Journal
from ebench.errors import InputError
from ebench.tasks import compose, validate
from ebench.tasks.catalog import Catalog
from ebench.tasks.conditions import conditions, ignoring
from ebench.tasks.execution import execute
from ebench.tasks.part_code import fields_read, function
from ebench.tasks.part_sql import aliases, with_sets, with_values
from tests.conftest import filled

TICKETS = Path(__file__).with_name("tickets.yaml").read_text(encoding="utf-8")
URGENT = """
derive: listed
parts:
  tickets.replies: {}
  tickets.priority: {}
  move_ticket: {}
  urgent:
    kind: source
    of: tickets
    phrase: the urgent tickets
    conditions: {urgent: priority>=LEVEL}
    sql: SELECT id FROM tickets WHERE priority >= LEVEL
    code: '[t for t in pages(list_tickets) if once(get_ticket, id=t["id"])["priority"] >= LEVEL]'
"""


def desk_of(text, folder):
    (folder / "desk.yaml").write_text(text, encoding="utf-8")
    return filled(folder / "desk.yaml", folder)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return desk_of(TICKETS, tmp_path_factory.mktemp("desk"))


@pytest.fixture(scope="module")
def tasks(desk):
    return [judged.task for judged in validate(desk, islice(compose(desk, seed=0), 40), 16) if judged.task]


@pytest.mark.parametrize(
    ("phrase", "where", "said"),
    [
        ("my open tickets", "owner = :me AND status = 'open'", ["open"]),
        ("my reopened tickets", "owner = :me AND status = 'open'", []),
        ("tickets that are in progress", "status IN ('in_progress')", ["in progress"]),
        ("unread tickets", "NOT is_read", ["unread"]),
        ("unread tickets", "read_at IS NULL", ["unread"]),
        ("pinned tickets with over 10 replies", "(is_pinned = 1 AND replies > 10)", ["pinned", "10"]),
        ("tickets since {day}", "opened >= :day AND deleted_at IS NULL", ["{day}"]),
        ("tickets of {day}", "week = (SELECT week FROM days WHERE day = :day)", []),
        ("tickets with a late reply", "EXISTS (SELECT 1 FROM replies WHERE kind = 'late')", ["late"]),
    ],
)
def test_a_test_is_a_stated_condition_if_the_phrase_names_its_value(phrase, where, said):
    part = Part(kind="source", phrase=phrase, states={"day": ["x"]}, sql=f"SELECT id FROM t WHERE {where}")
    assert [condition.words for condition in conditions(part, "phrase")] == said


def test_ignoring_a_condition_leaves_the_others(desk):
    sql = "SELECT count(*) AS n FROM tickets WHERE {} queue = 'sales' -- AND 0"
    part = Part(kind="source", phrase="open sales tickets", sql=sql.format("status = 'open' AND"))
    wider = ignoring(part, conditions(part, "phrase")[0])
    counts = [desk.query(Journal(None), query) for query in (part.sql, wider.sql, sql.format(""))]
    assert counts[0] != counts[1] == counts[2]


def test_a_listing_that_leaves_rows_out_says_so_and_ignoring_that_fails(desk, tasks):
    on_open = [task for task in tasks if "list_open_tickets" in task.shape]
    assert on_open
    for task in on_open:
        assert '(only tickets whose status is "open")' in task.instruction
        miss = next(miss for miss in task.near_misses if '“whose status is "open"” in' in miss.name)
        episode = task.episode(desk)
        assert all(episode.call(call.tool, call.arguments).ok for call in miss.writes)
        assert not episode.grade().passed


def test_rows_that_no_tool_lists_go_unsaid(tmp_path):
    (tmp_path / "desk.yaml").write_text(TICKETS.replace("  list_tickets:", "  # list_tickets:"))
    assert Catalog(checked_domain(tmp_path / "desk.yaml")).parts["list_open_tickets"].phrase == (
        "the tickets",
    )


def test_the_gate_rejects_a_condition_that_the_data_leaves_idle(tasks, tmp_path):
    task = next(task for task in tasks if task.shape.count("list_") == task.shape.count("list_open") == 1)
    all_open = desk_of(TICKETS.replace("values: [open, closed]", "values: [open]"), tmp_path)
    idle = [switch for switch in task.switches if "whose status is" in switch.name]
    [judgement] = validate(all_open, [replace(task, switches=tuple(idle))], 1)
    assert judgement.failed_gate == "every_clause_counts"
    assert "nothing changes" in judgement.reason


@pytest.mark.parametrize(("level", "composed"), [("4", True), ("0", False)])
def test_a_declared_condition_must_matter(tmp_path, level, composed):
    desk = desk_of(TICKETS + URGENT.replace("LEVEL", level), tmp_path)
    candidate = next(compose(desk, seed=0), None)
    assert bool(candidate) == composed
    assert not candidate or any("“urgent” in" in s.description and s.clause for s in candidate.switches)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{urgent: ", "{pressing: ", "none of the part's phrases"),
        ("priority>=4", "priority > 4", 'Did you mean "priority >= 4"'),
        ("move_ticket: {}", "move_ticket: {takes: {tickets: {already: urgnt}}}", '"urgent"'),
        ("move_ticket: {}", "move_ticket: {takes: {tickets: {must: urgnt}}}", '"urgent"'),
    ],
)
def test_check_names_a_faulty_declaration(tmp_path, old, new, cause):
    (tmp_path / "desk.yaml").write_text(TICKETS + URGENT.replace("LEVEL", "4").replace(old, new))
    with pytest.raises(InputError, match=cause):
        checked_domain(tmp_path / "desk.yaml")


def test_a_witness_leaves_out_writes_that_change_nothing_and_a_solver_may_make_them(desk, tasks):
    spared = set()
    for task in tasks:
        assert all(step.changed for step in execute(desk, task, "witness").steps if step.writes)
        every_write, episode = execute(desk, task, "oracle").steps, task.episode(desk)
        spared |= {step.tool for step in every_write if not step.changed}
        assert all(episode.call(step.tool, step.arguments).ok for step in every_write)
        assert episode.grade().passed
    assert spared == {"move_ticket", "mark_read"}


def test_text_in_a_part_is_not_taken_for_its_sql_or_code():
    assert with_sets("a IN :b AND c = 'in :d'") == "a IN (SELECT value FROM json_each(:b)) AND c = 'in :d'"
    assert with_values("a = :order AND b = ':order'", {"order": "1"}) == "a = 1 AND b = ':order'"
    assert aliases("SELECT a AS total, 'b as c' AS \"kind\"") == ["total", "kind"]
    assert fields_read("""x["a"] + 'x["b"]' # x["c"]""") == ("a",)
    scope = {}
    exec(function("note", (), 'text = """one\ntwo"""\nreturn text'), scope)
    assert scope["note"]() == "one\ntwo"
