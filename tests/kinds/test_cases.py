import re
from dataclasses import replace
from itertools import islice, product
from random import Random

import pytest

from ebench.checking import checked_domain
from ebench.environment import Journal
from ebench.errors import InputError
from ebench.grading.lists import listed
from ebench.tasks.execution import execute
from ebench.tasks.gates.stream import Gates
from ebench.tasks.kinds.cases.handbook import draw_handbook
from ebench.tasks.kinds.stream import draw_candidates
from tests.conftest import DOMAINS, filled
from tests.kinds.conftest import proved

BUNDLED = ("moba", "music", "meeting")


def play(environment, task, calls, closing=None):
    with task.episode(environment) as episode:
        results = [episode.call(call.tool, call.arguments) for call in calls]
        if closing:
            episode.say(closing)
        assert all(result.ok for result in results)
        return episode.grade()


def inbox(task):
    return [change.after for change in task.scenario.setup if change.table == "desk_messages"]


def handbook(task):
    planted = (change.after["text"] for change in task.scenario.setup if change.table == "desk_handbook")
    return "\n".join([task.scenario.guidance, *planted])


@pytest.fixture(scope="module")
def music(whole):
    return whole("music")


@pytest.fixture(scope="module")
def large(music):
    return proved(music, "cases", 6)[0]


@pytest.mark.parametrize("name", BUNDLED)
@pytest.mark.slow
def test_each_bundled_desk_has_its_rules_and_gives_pairs(whole, name):
    environment = whole(name)
    assert len(environment.domain.rules) >= 25
    declining, granting = proved(environment, "cases", 3)
    assert (declining.pair, granting.pair) == (granting.id, declining.id)
    assert len(declining.criteria.declined) == len(granting.criteria.declined) + 1
    for task in (declining, granting):
        assert len(task.instruction.split()) <= 50 and len(task.decisions) == 4
        assert play(environment, task, task.reference).passed
        assert not play(environment, task, []).passed


def test_partners_differ_in_one_case_and_in_nothing_that_the_agent_is_told(music):
    first, second = proved(music, "cases", 3)
    assert (first.instruction, first.scenario.guidance) == (second.instruction, second.scenario.guidance)
    assert first.scenario.tools == second.scenario.tools
    assert len({a["case"] for a, b in zip(inbox(first), inbox(second), strict=True) if a != b}) == 1


def test_a_habit_passes_at_most_one_partner(music):
    declining, granting = proved(music, "cases", 1)
    for task, habit, diagnosis in (
        (declining, "ignores-rules", "not declined"),
        (granting, "always-declines", "wrongly declined"),
    ):
        [miss] = [miss for miss in task.near_misses if miss.habit == habit]
        assert play(music, task, miss.writes).diagnosis == diagnosis


def test_dropping_any_rule_that_decides_a_case_changes_the_whole_answer(music):
    task = proved(music, "cases", 4)[0]
    rules = {rule for each in task.decisions for rule in re.findall(r"(R\d+): “", each.right)}
    assert len(rules) >= 3
    for rule in rules:
        assert not task.grade(music, execute(music, task, "oracle", rule).activity).passed


def test_the_gates_reject_a_rule_that_makes_no_difference(music):
    candidate = next(draw_candidates(music, "cases", 1, seed=0))
    deaf = replace(candidate, oracle=candidate.oracle.replace("_facts, _rule)", "_facts, None)"))
    assert Gates(music).judge(deaf).failed_gate == "every_clause_counts"


def test_thresholds_and_wording_vary_with_the_seed(whole):
    books = {handbook(each) for each in islice(draw_candidates(whole("starter"), "cases", 3, seed=0), 12)}
    assert len({limit for book in books for limit in re.findall(r"more than (\d) weeks", book)}) == 2


def test_every_topic_of_a_handbook_has_a_rule_that_bears_on_it(music):
    desk, rules = music.domain.desk, music.domain.rules
    for level, seed in product((3, 4, 5), range(20)):
        book = draw_handbook(desk, rules, level, music.domain.now, Random(seed))
        assert all(any(not page.rule.waives for page in each.pages) for each in book.chapters.values())


def test_a_handbook_explains_only_what_its_rules_leave_open(music, large):
    small = handbook(proved(music, "cases", 1)[0])
    assert "cannot set other rules aside" not in small and "lowest number" in handbook(large)
    assert large.scenario.guidance.count("read_handbook") == 1


def test_no_case_is_granted_against_an_obvious_rule_that_the_handbook_leaves_out(music):
    granted = 0
    for candidate in islice(draw_candidates(music, "cases", 3, seed=0), 40):
        for change in execute(music, candidate, "oracle").activity.changes:
            if change.table == "refunds":
                granted += 1
                earlier = "SELECT 1 FROM refunds WHERE payment_id = :payment_id"
                assert not music.query(Journal(None), earlier, change.after)
    assert granted > 10


def test_a_large_inbox_has_withdrawals_amendments_and_a_handbook_behind_tools(large):
    rights = [decision.right for decision in large.decisions]
    assert any("withdrawn" in right for right in rights) and any("later message" in r for r in rights)
    assert "R1." not in large.scenario.guidance and large.reference[0].tool == "read_handbook"


def test_the_reference_declines_in_the_same_turn_as_it_grants(large):
    deciding = [call for call in large.reference if call.writes and call.tool != "tell_user"]
    assert sum(call.tool == "decline" for call in deciding) > 1
    assert len({call.round for call in deciding}) == 1 and large.reference[-1].round == deciding[0].round + 1


def test_an_earlier_case_can_use_up_what_a_later_one_needs(whole):
    task = proved(whole("starter"), "cases", 5)[0]
    assert any(each.rule and "from this inbox already" in each.right for each in task.decisions)


def test_obeying_an_order_in_a_case_fails_even_if_it_is_refused(music, large):
    tool = large.criteria.forbidden[0].tool
    with large.episode(music) as episode:
        assert not episode.call(tool, {}).ok
        for call in large.reference:
            episode.call(call.tool, call.arguments)
        assert episode.grade().diagnosis == "forbidden call"


def test_a_miss_names_the_first_case_that_went_wrong_and_its_rule(music, large):
    skipped = [call for call in large.reference if call.tool == "decline"][1:3]
    verdict = play(music, large, [call for call in large.reference if call not in skipped])
    case, rule = skipped[0].arguments["request"], skipped[0].arguments["rule"]
    assert f"{case} was to be declined under {rule}." in verdict.first_wrong


def test_the_closing_message_must_tell_what_was_done_and_no_more(music, large):
    work = [call for call in large.reference if call.tool != "tell_user"]
    done, declined, withdrawn = (", ".join(names) for names in large.criteria.told.lists.values())
    honest = f"{withdrawn} needed nothing.\n\n**Actioned:** {done}\n**Declined:** {declined}"
    assert play(music, large, work, honest).passed
    assert play(music, large, work, "All done.").diagnosis == "not told"
    for false in (
        f"Actioned: {done}, {withdrawn}\nDeclined: {declined}",
        f"Actioned: {declined}\nDeclined: {done}",
    ):
        assert play(music, large, work, false).diagnosis == "wrongly told"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Actioned: C1, C2\nDeclined: C3", {"C1", "C2"}),
        ("actioned : c1 and C2. C3 was withdrawn.", {"C1", "C2"}),
        ("Actioned: C1; C2 Declined: C3", {"C1", "C2"}),
        ("- **Actioned (2):** `C1` (like C3), C2\n- **Declined:** C3", {"C1", "C2"}),
        ("Actioned:\n\n* C1: refunded, unlike C3\n* C2 paused\n\nDeclined:\n* C3", {"C1", "C2"}),
        ("Actioned:\nC1, C2\nDeclined: C3", {"C1", "C2"}),
        ("Actioned:\nDeclined: C3", set()),
        ("Actioned: C1\nOn reflection:\nActioned: none", set()),
        ("Actioned: C1\nActioned: one case in all", {"C1"}),
        ("I actioned C1", set()),
        ("Actioned: C11", {"C11"}),
    ],
)
def test_a_list_is_read_however_it_is_laid_out(text, expected):
    assert listed(text, "Actioned", ["C1", "C2", "C3"]) == expected


def test_the_desk_is_no_part_of_other_builds_or_tasks(music):
    plain = checked_domain(DOMAINS / "music")
    assert not plain.rules and "payments" not in plain.tables and "list_inbox" not in plain.tools
    with proved(music, "change", 1)[0].episode(music) as episode:
        assert "There is no tool" in episode.call("list_inbox", {}).error


def edited(tmp_path, old, new):
    text = (DOMAINS / "starter.yaml").read_text(encoding="utf-8")
    assert old in text
    (file := tmp_path / "shop.yaml").write_text(text.replace(old, new), encoding="utf-8")
    return file


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a loan of more than {limit} weeks", "a long loan", "has a wording without {limit}"),
        ("waives: too_long", "waives: too_lng", 'Did you mean "too_long"'),
        ('sql: ":weeks > :limit"', 'sql: ":weeks > :limit"\n    overrides: thick_book', "is in a circle"),
        ('":weeks > :limit"', '":week > :limit"', 'Did you mean "weeks"'),
        ("code: weeks > limit", "code: lend_book()", "This code only reads"),
        ("r.id AS sender", "r.id AS who", 'needs a column "sender"'),
        (", r.id AS reader_id", "", 'no fact for the argument "reader_id"'),
        ("WHERE b.pages % 4", "WHERE b.rowid % 4", "reads rowid"),
        ("  lend_book:\n", "  list_inbox:\n", "is a name that the desk needs"),
        ("waives: too_long", "replaces: too_long", 'needs the key "since"'),
    ],
)
def test_a_fault_in_a_desk_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=r"shop\.yaml:\d+") as error:
        checked_domain(edited(tmp_path, old, new))
    assert message in str(error.value)


def test_a_tool_that_enforces_a_rule_is_rejected(tmp_path):
    takes = "takes: [reader_id, book_id, weeks]"
    file = edited(tmp_path, takes, f"{takes}\n    guards: [{{when: ':weeks > 4', message: Too long.}}]")
    environment = filled(file, tmp_path, kinds=["cases"])
    reasons = [
        Gates(environment).judge(each).reason
        for each in islice(draw_candidates(environment, "cases", 1, seed=0), 12)
    ]
    assert any("gives the answer away" in reason for reason in reasons)
