"""A miss of any kind is told by its first wrong decision."""

import re
from dataclasses import replace

import pytest

from ebench.domain.kinds import KIND_NAMES
from ebench.grading import Activity, Criteria, Told
from ebench.running.outside import disclosed
from ebench.tasks.task import Call
from tests.kinds.conftest import proved
from tests.kinds.test_ask import variant


@pytest.fixture(scope="module")
def starter(whole):
    return whole("starter")


def writes(task):
    return [call for call in task.reference if call.writes]


def verdict_on(environment, task, calls, closing=""):
    with task.episode(environment) as episode:
        for call in calls:
            episode.call(call.tool, call.arguments)
        episode.say(closing)
        return episode.grade()


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_every_miss_has_a_short_account_and_no_pass_has_one(starter, kind):
    for task in proved(starter, kind, 3):
        assert "first_wrong" not in disclosed(verdict_on(starter, task, writes(task)))
        for calls in ([], *(miss.writes for miss in task.near_misses)):
            verdict = verdict_on(starter, task, calls)
            assert 0 < len(verdict.first_wrong.split()) < 120 and verdict.wrong_decisions > 0
            assert list(disclosed(verdict))[:3] == ["passed", "diagnosis", "first_wrong"]


def test_of_several_rows_that_were_left_out_it_names_the_first_and_counts_them(starter):
    _, task = proved(starter, "ask", 3)
    first, second, third, fourth = writes(task)
    book, shelf = (second.arguments[name] for name in ("book_id", "shelf_id"))
    title = starter.label("books", book)
    account = verdict_on(starter, task, [third, first]).first_wrong
    assert account.startswith("It should have added the shelved book")
    assert f'book "{title}" [{book}]' in account and shelf in account
    assert fourth.arguments["book_id"] not in account
    assert account.endswith("It got 2 of 4 changes right.")
    counts = [verdict_on(starter, task, writes(task)[:made]).wrong_decisions for made in range(5)]
    assert counts == [4, 3, 2, 1, 0]


def test_a_row_in_the_place_of_another_is_one_decision(starter):
    _, task = proved(starter, "ask", 3)
    *rest, last = calls = writes(task)
    wrong, right = calls[0].arguments["shelf_id"], last.arguments["shelf_id"]
    astray = replace(last, arguments=last.arguments | {"shelf_id": wrong})
    account = verdict_on(starter, task, [astray, *rest[1:]]).first_wrong
    assert re.fullmatch(
        f"It added .*{wrong}.*, and should have added .*{right}.* 2 of 4 changes right.", account
    )


def test_a_write_too_many_is_counted_apart(starter):
    [task, *_] = proved(starter, "plan", 3)
    account = verdict_on(
        starter, task, [*writes(task), Call("create_shelf", {"name": "Loft"}, True)]
    ).first_wrong
    assert account == 'It added the shelf "Loft", and should not have. It has 1 change too many.'


def test_a_plan_is_told_by_its_first_broken_constraint(starter):
    [task, *_] = proved(starter, "plan", 3)
    verdict = verdict_on(starter, task, writes(task)[1:])
    total = len(task.criteria.goal.constraints)
    tally = f"It got {total - len(verdict.breaches)} of {total} constraints right."
    assert verdict.first_wrong == f"{verdict.breaches[0].detail} {tally}"


def test_a_guess_comes_before_any_row(starter):
    task = next(each for each in proved(starter, "ask", 3, 8) if each.criteria.asking.questions)
    calls = [call for call in writes(task) if call.tool != "ask_user"]
    assert task.criteria.asking.questions[0] in verdict_on(starter, task, calls[1:]).first_wrong


def test_each_case_is_blamed_for_its_own_calls(starter):
    [task, *_] = proved(starter, "cases", 5)
    *work, closing = writes(task)
    open_cases = [each for each in task.decisions if each.rule or each.rows]
    for call, case in zip(work, open_cases, strict=True):
        account = verdict_on(
            starter, task, [*(each for each in work if each is not call), closing]
        ).first_wrong
        assert case.right in account and account.endswith("It got 15 of 16 decisions right.")


def test_a_withdrawn_case_that_was_acted_on_is_named(starter):
    [task, *_] = proved(starter, "cases", 5)
    *work, closing = writes(task)
    case = task.criteria.told.lists[""][0]
    report = closing.arguments["message"].replace("Actioned: ", f"Actioned: {case}, ")
    verdict = verdict_on(starter, task, [*work, Call("create_shelf", {"name": "Loft"}, True)], report)
    assert f"{case} was withdrawn" in verdict.first_wrong


@pytest.mark.parametrize(
    ("right", "given", "account"),
    [
        (["A", "B", "C"], ["c", "D", "A"], 'Its answer leaves out "B". It got 2 of 3 names right, with 1 too many.'),
        (["A"], ["A", "a"], 'Its answer should not have "a". It got 1 of 1 name right, with 1 too many.'),
        (14, 12, "It answered 12, and 14 was right."),
        (["A"], None, "It submitted no answer."),
    ],
)  # fmt: skip
def test_an_answer_is_told_by_its_first_wrong_name(starter, right, given, account):
    task = replace(proved(starter, "question", 3)[0], criteria=Criteria(told=Told(right)), near_misses=())
    assert task.grade(starter, Activity(answer=given)).first_wrong == account


@pytest.mark.slow
def test_a_count_that_follows_from_a_row_is_no_decision(whole):
    music = variant(whole("music"), "copy_playlist")
    _, task = proved(music, "ask", 2)
    assert len(task.criteria.changes) == 3
    account = verdict_on(music, task, writes(task)[1:]).first_wrong
    assert account.startswith("It should have added") and account.endswith("It got 1 of 2 changes right.")
