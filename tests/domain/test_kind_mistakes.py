"""What `ebench check` says of the mistakes that people make in writing a domain's kinds."""

from pathlib import Path

import pytest

from ebench.checking import checked_domain
from ebench.errors import InputError
from tests.cli.test_commands import command

GYM = (Path(__file__).parent / "gym.yaml").read_text(encoding="utf-8")
EVENT = "        sql: UPDATE classes SET places = 0 WHERE id = :class_id\n"
TASK = (
    "\ntasks:\n  hello:\n    instruction: Hi.\n    actor: {sql: SELECT id FROM members ORDER BY name LIMIT 1}\n"
    "    rules: {never: Never.}\n    declined: never\n    %s\nasks:"
)


def edited(tmp_path, old, new):
    assert GYM.count(old) == 1
    (file := tmp_path / "gym.yaml").write_text(GYM.replace(old, new), encoding="utf-8")
    return file


def line_of(file, words):
    text = file.read_text(encoding="utf-8")
    return text[: text.index(words)].count("\n") + 1


def test_a_sound_domain_gets_no_remark_and_may_keep_a_tool_for_one_kind(tmp_path):
    file = edited(tmp_path, "drop_exercise: {kind", "drop_exercise: {only_for: ask, kind")
    code, printed = command("check", str(file))
    assert (code, printed.splitlines()[2:]) == (0, ["  Tried on rows: cases, ask, live, plan."])


# The kind, the edit, words on the line that must be named, and the message.
# fmt: off
ON_ROWS = [
    ("cases", "guests > most", "guests >= most", "guests >= most", "rules.crowd.code gives True, but its sql gives False"),
    ("cases", '["tier"]', '["level"]', '["level"]', "rules.gold.code fails with KeyError"),
    ("cases", 'each["member_id"] == sender', 'each["class_id"] == sender', "earlier(", "rules.one_pass.code gives False"),
    ("cases", "{weeks: cap}", "{weeks: caps}", "caps", "rules.long_freeze.sets gives freeze a value that it does not take"),
    ("cases", "[2025-06-20,", "[06/20/2025,", "grant: freeze", "starts_on must be a date, YYYY-MM-DD, not '06/20/2025'"),
    ("cases", "c.places > 6", "c.places > 60", "> 60", "desk.topics.guest.draw finds no row"),
    ("cases", "c.places > 6", "c.places > :_six", ":_six", "desk.topics.guest.draw cannot be used"),
    ("cases", "sender, id AS member_id", "sender, NULL AS member_id", "NULL AS", "has a NULL in every row, as in member_id"),
    ("cases", "c.title, c.id", "c.room AS title, c.id", "c.room AS", "has no row that a message tells from the others"),
    ("cases", "SELECT id AS sender", "SELECT name AS sender", "name AS sender", "It must give the id of a row of members"),
    ("cases", '{"member_id": sender}', '{"member": sender}', '"member"', "desk.topics.pause.find gives [{'member'"),
    ("cases", "description: Freezes", "guards: [{when: 1, message: No.}], description: Freezes", "grant: freeze", "was refused every time"),
    ("cases", "\n  topics:\n", "\n  actors: SELECT id FROM members WHERE 0\n  topics:\n", "actors:", "desk.actors finds no row"),
    ("ask", "&mine SELECT name", "&mine SELECT NULL", "&mine", "asks.copy_workout.states.target gives NULL"),
    ("ask", "other: *mine", "other: SELECT :target", "other: S", "states.other has the same value as target"),
    ("ask", "exercises WHERE id NOT", "exercises WHERE 0 AND id NOT", "0 AND", "samples.moves finds 0 rows, fewer than 1"),
    ("ask", ":me, :source)", "NULL, :source)", "    setup:", "setup is refused: workouts.member_id needs a value"),
    ("ask", ":me, :source)", ":me, x'00ff')", "    setup:", "it gives name as bytes"),
    ("ask", "ids[source])]", "ids[source])][:1]", "vague:", "gave no task of level 2. Most failed the gate solvable"),
    ("ask", "undo: drop_exercise(**x)", "undo: pass", "correction:", "asks.copy_workout.correction gave no task of level 1"),
    ("live", "SELECT id AS class_id FROM", "SELECT id FROM", "    sql: >-\n      SELECT id FROM", 'gives rows with no field "class_id"'),
    ("live", "{room: [Loft, Studio]}", "{room: [loft]}", "    sql: >-\n      SELECT id AS", "live.next_classes.sql finds no row"),
    ("live", EVENT, f"{EVENT}      - {{phrase: Off, sql: UPDATE classes SET places = -1}}\n", "Off", "events.1.sql is refused"),
    ("plan", ' if e["area"] == area]', "]", "session:", "its `code` finds an option that its `sql` does not"),
    ("plan", "      count: {", "      late: {levels: [3, 4], phrase: x, sum: area, at_most: 3}\n      count: {", "session:", "area must be a number"),
    ("plan", "\nasks:", TASK % "setup: UPDATE members SET name = CAST(name AS BLOB)", "CAST", "it gives name as bytes"),
    ("plan", "{per: member_id, range: [1, 3]}", "{sql: SELECT NULL AS class_id}", "NULL AS", "bookings.rows.sql gives class_id NULL in its row 1"),
    ("plan", "    rows: 16\n", "    rows:\n      - {name: Ann}\n      - {name: Ann, tier: gold}\n", "tier: gold", "members.rows.1 gives name 'Ann'"),
]
WITHOUT_ROWS = [
    ("cases", "waives: crowd", "waives: crowds", "crowds", 'rules.gold.waives refers to "crowds"'),
    ("cases", 'earlier("issue_pass")', 'earlier("issue_passes")', "issue_passes", 'Did you mean "issue_pass"?'),
    ("cases", "      grant: freeze\n", "      grant: freeze\n      terms: {fee: 5}\n", "fee", "which is not an argument of freeze"),
    ("cases", "takes: [member_id, starts_on, weeks]", "takes: [member_id, starts_on], set: {weeks: 1}", "sets:", '"weeks", which is not an argument'),
    ("cases", "class_id, guests],", "class_id], set: {guests: 1}, parameters: {guest: {required: false}},", "{guests: [", 'name it "guest"'),
    ("cases", "actor: members", "actor: Members", "actor:", 'Did you mean "members"?'),
    ("cases", "since: 2025", "since: 2026", "since:", "so the rule holds for no case"),
    ("cases", "< :first", "< 2025-06-25", "< 2025", "without quotes, 2025-06-25 is a subtraction"),
    ("ask", "workout:\n    levels: [1, 4]", "workout:\n    levels: 1-4", "1-4", "as in [1, 5]"),
    ("ask", "workout:\n    levels: [1, 4]", "workout:\n    levels: [11, 12]", "[11", "starts above the top level"),
    ("change", "issue_pass: {only_for: cases, ", "issue_pass: {", "issue_pass: {", "`only_for` leaves out tables.passes"),
    ("change", "  exercises:\n", "  exercises:\n    only_for: ask\n", "references: exercises", "leaves out tables.exercises"),
    ("change", "\nasks:", TASK % "forbidden: freeze", "forbidden:", "tools.freeze"),
    ("change", "issue_pass: {only_for: cases", "issue_pass: {only_for: change", "issue_pass: {", 'cannot be "change"'),
    ("ask", "list_workout: {kind", "list_workout: {only_for: cases, kind", "code: |", "in a build of ask tasks"),
    ("cases", "  passes:\n    only_for: cases", "  passes:\n    only_for: plan", "issue_pass: {", "in a build of cases tasks"),
]
# fmt: on


@pytest.mark.parametrize(
    ("kind", "old", "new", "place", "message"),
    [
        pytest.param(*each, id=each[4], marks=[pytest.mark.slow] * (n % 4 > 0))
        for n, each in enumerate(ON_ROWS)
    ],
)
def test_a_mistake_that_shows_on_rows_is_named_with_its_line(tmp_path, kind, old, new, place, message):
    file = edited(tmp_path, old, new)
    code, printed = command("check", str(file), "--kind", kind)
    assert code == 2 and message in printed and f"gym.yaml:{line_of(file, place)}: " in printed, printed


@pytest.mark.parametrize(
    ("kind", "old", "new", "place", "message"), WITHOUT_ROWS, ids=[each[4] for each in WITHOUT_ROWS]
)
def test_a_mistake_that_shows_without_rows_is_named_with_its_line(tmp_path, kind, old, new, place, message):
    file = edited(tmp_path, old, new)
    with pytest.raises(InputError) as error:
        checked_domain(file, [kind])
    assert message in str(error.value) and f"gym.yaml:{line_of(file, place)}: " in str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{most: [2, 3]}", "{most: [20, 30]}", "rules.crowd.sql held for none of"),
        (
            "description: Issues",
            "guards: [{when: ':guests > 2', message: Too many.}], description: Issues",
            "rules.crowd applied only where the call was refused",
        ),
    ],
)
def test_a_rule_that_decides_no_case_is_pointed_out(tmp_path, old, new, message):
    code, printed = command("check", str(edited(tmp_path, old, new)), "--kind", "cases")
    assert code == 0 and message in printed, printed


def test_a_kind_to_try_must_be_one():
    code, printed = command("check", "starter", "--kind", "case")
    assert code == 2 and 'Did you mean "cases"?' in printed
