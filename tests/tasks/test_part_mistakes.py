"""What `ebench check` says of an author's parts. They start as the example in the drafter's prompt."""

import re
from pathlib import Path

import pytest

from ebench import authoring
from ebench.authoring.drafter.merging import merged
from tests.cli.test_commands import command

PROMPT = (Path(authoring.__file__).parent / "prompts" / "drafter.md").read_text(encoding="utf-8")
TABLES = (Path(__file__).parents[1] / "authoring" / "projects.yaml").read_text(encoding="utf-8")
EXAMPLE = merged(TABLES, re.search(r"```yaml\n(derive:.*?)```", PROMPT, re.S)[1])


@pytest.fixture
def check(tmp_path):
    def checked(fragment):
        (tmp_path / "desk.yaml").write_text(merged(EXAMPLE, fragment), encoding="utf-8")
        return command("check", str(tmp_path / "desk.yaml"))

    return checked


def test_the_example_gets_no_remark_on_its_parts(check):
    code, printed = check("name: desk")
    assert (code, "Tried on rows: change." in printed, "parts." in printed) == (0, True, False), printed


def test_a_source_may_be_reworded_though_a_derived_action_skips_by_it(check):
    code, printed = check(
        """
        tools: {list_labelled: {kind: list, table: ticket_labels, by: label_id, description: Lists them.}}
        parts:
          list_labelled.ticket_id: {phrase: "the tickets with {label}", weight: 0}
          add_label.ticket_id: {}
        """
    )
    assert (code, "parts." in printed) == (0, False), printed


@pytest.mark.parametrize(
    ("parts", "messages"),
    [
        (
            "flag: {sql: DELETE FROM tickets, code: 'list_projects()', phrase: 'put \"{label}\" on {tickets}'}",
            ["call write tools in `code`", "calls list_projects, but", "puts quotes around {label}"],
        ),
        ("""flag: {code: '[t["id"] for t in tickets]'}""", ["parts.flag.code crashes: TypeError"]),
        ("""overdue: {code: 'x["due_on"] < today'}""", ["parts.overdue.code crashes: NameError"]),
        ("update_ticket.priority: {takes: {issues: {}}}", ["issues is not a binding", "It takes tickets."]),
        ("tickets.due_on: {thresholds: [30]}", ['holds "30", but the measure gives a time']),
    ],
)
def test_a_broken_part_is_refused_with_every_cause(check, parts, messages):
    code, printed = check(f"parts:\n  {parts}")
    assert (code, [message for message in messages if message not in printed]) == (2, []), printed


@pytest.mark.parametrize(
    ("fragment", "message"),
    [
        (
            "parts: {list_projects: {phrase: our projects}}",
            "no source has `named` to pick one of the projects",
        ),
        ("parts: {overdue: {sql: '1', code: 'True'}}", "parts.flag.takes.tickets found no rows"),
        ("tools: {add_label: {guards: [{when: '1', message: Locked.}]}}", "add_label: Locked."),
        (
            "tables: {tickets: {columns: {lead_id: {fill: {sql: SELECT id FROM projects}}}}}\n"
            "tools: {list_tickets: {where: x.lead_id IN (SELECT id FROM projects)}}",
            "a column without `references`, such as tickets.lead_id",
        ),
        (
            "tools: {put_off: {kind: update, table: tickets, description: Puts off., "
            "parameters: {day: {type: date}}, set: {due_on: ':day'}}}",
            'Nothing says what to state for "day"',
        ),
    ],
)
def test_what_gives_no_task_is_named_with_its_cause(check, fragment, message):
    code, printed = check(fragment)
    assert (code, message in printed) == (0, True), printed
