"""The dense reward rises with right decisions, and no blanket policy earns any."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from ebench.domain.kinds import KIND_NAMES
from ebench.environment import Journal
from ebench.grading import Activity, Criteria, Told
from ebench.store.activities import activity_columns, activity_of
from ebench.tasks.task import Call
from tests.kinds.conftest import proved

ADD, ASK = "add_book_to_shelf", Call("ask_user", {"question": "Which?"}, True)
OF_BOOKS = ("change", "ask", "live", "plan")


@pytest.fixture(scope="module")
def starter(whole):
    return whole("starter")


@pytest.fixture(scope="module")
def books(starter):
    return starter.query(Journal(None), "SELECT id, title, genre FROM books ORDER BY id")


def tasks_of(starter, kind):
    return [*proved(starter, kind, 1), *proved(starter, kind, 3, 4)]


def call(tool, **arguments):
    return Call(tool, arguments, True)


def writes(task):
    return [call(each.tool, **each.arguments) for each in task.reference if each.writes]


def played(starter, task, calls, closing=""):
    with task.episode(starter) as episode:
        for each in [*[ASK] * len(task.scenario.replies), *calls]:
            episode.call(each.tool, each.arguments)
        episode.say(closing)
        return episode


def reward(*arguments):
    verdict = played(*arguments).grade()
    assert 0 <= verdict.progress <= 1 and (verdict.progress == 1) == verdict.passed
    return verdict.progress


def right_calls(task):
    """One for each decision. The reference of `ask` and `live` also has detours."""
    if task.kind in ("ask", "live"):
        rows = (change.row for change in task.criteria.changes)
        return [call(ADD, shelf_id=row["shelf_id"], book_id=row["book_id"]) for row in rows]
    return [each for each in writes(task) if each.tool != "tell_user"]


def to_each(task, books):
    """Whatever the task does to some books, done to these."""
    calls = [each for each in right_calls(task) if "book_id" in each.arguments]
    alike = {repr((each.tool, each.arguments | {"book_id": ""})): each for each in calls}.values()
    return [
        replace(each, arguments=each.arguments | {"book_id": book["id"]}) for each in alike for book in books
    ]


def wrong_calls(task, books):
    right = right_calls(task)
    declines = [call("decline", request=each.request, rule="R1") for each in task.decisions if not each.rule]
    # In a plan, another book may be as right as the reference's.
    others = [] if task.kind == "plan" else [each for each in to_each(task, books) if each not in right]
    return [call("create_shelf", name="Loft"), *declines, *others]


def mixed_inboxes(starter):
    tasks = [
        task for task in proved(starter, "cases", 3, 4) if task.criteria.changes and task.criteria.declined
    ]
    assert tasks
    return tasks


def habit(task, name):
    return next((miss.writes for miss in task.near_misses if miss.habit == name), writes(task))


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_idling_earns_nothing_and_the_reference_everything(starter, kind):
    for task in tasks_of(starter, kind):
        assert task.grade(starter, Activity()).progress == reward(starter, task, []) == 0
        assert reward(starter, replace(task, reference=()), right_calls(task)) > 0
        with task.episode(starter) as episode:
            for each in task.reference:
                episode.call(each.tool, each.arguments)
            assert episode.grade().progress == 1


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_a_stored_trial_earns_what_it_did_live(starter, kind):
    for task in proved(starter, kind, 3, 4):
        for calls in (writes(task)[1:], *(miss.writes for miss in task.near_misses)):
            episode = played(starter, task, calls)
            assert task.grade(starter, activity_of(activity_columns(episode.activity()))) == episode.grade()


@pytest.mark.parametrize("kind", [*OF_BOOKS, "cases"])
def test_in_any_order_a_right_decision_raises_it_and_a_wrong_one_never_does(starter, books, kind):
    rng, falls = Random(0), 0
    for task in proved(starter, kind, 3, 4):
        right, (astray, *wrong) = right_calls(task), wrong_calls(task, books)
        for mistakes in ([], [astray], rng.sample(wrong, min(2, len(wrong)))):
            calls = rng.sample([*right, *mistakes], len(right) + len(mistakes))
            rewards = [reward(starter, task, calls[:count]) for count in range(len(calls) + 1)]
            for last, (before, after) in zip(calls, pairwise(rewards), strict=True):
                assert (after > before or after == before == 0) if last in right else after <= before
                falls += after < before
            assert mistakes or all(rewards[1:])
    assert falls


@pytest.mark.parametrize("kind", OF_BOOKS)
def test_writing_to_everything_earns_nothing(starter, books, kind):
    tasks = [task for task in proved(starter, kind, 3, 4) if to_each(task, books)]
    assert tasks
    for task in tasks:
        assert reward(starter, task, [*right_calls(task), *to_each(task, books)]) == 0


@pytest.mark.parametrize("kind", ["ask", "live"])
def test_without_a_near_miss_each_extra_row_costs_what_a_right_one_earns(starter, books, kind):
    for task in proved(starter, kind, 3, 4):
        task, right = replace(task, near_misses=()), right_calls(task)
        with task.episode(starter) as episode:
            free = [each for each in to_each(task, books) if episode.call(each.tool, each.arguments).ok]
        taken = {event.takes for event in task.scenario.events}
        extra = [each for each in free if each not in right and each.arguments["book_id"] not in taken]
        rewards = [reward(starter, task, [*right, *extra[:count]]) for count in (1, 2, 4)]
        assert len(right) == 4 and rewards == pytest.approx([0.675, 0.45, 0])


def test_writing_to_all_of_a_list_earns_nothing_even_if_all_of_it_but_one_is_right(starter):
    for task in proved(starter, "ask", 3, 4)[1::2]:
        # The clear request, had it left out one of the books that its witness lists.
        *kept, spared = task.criteria.changes
        reference = [
            each for each in task.reference if each.arguments.get("book_id") != spared.row["book_id"]
        ]
        criteria = replace(task.criteria, changes=tuple(kept))
        narrower = replace(task, criteria=criteria, reference=tuple(reference), near_misses=())
        assert (
            reward(starter, narrower, right_calls(task))
            == 0
            < reward(starter, narrower, writes(narrower)[1:])
        )


def test_a_row_that_the_tool_refuses_is_no_way_to_be_wrong(starter):
    shelves = [row["id"] for row in starter.query(Journal(None), "SELECT id FROM shelves")]
    tasks = [
        task for task in proved(starter, "change", 3, 8) if {c.tool for c in writes(task)} == {"update_shelf"}
    ]
    assert tasks
    for task in tasks:
        every = [call("update_shelf", **writes(task)[0].arguments | {"shelf_id": each}) for each in shelves]
        assert reward(starter, replace(task, near_misses=()), every) == 0


def test_a_wrong_write_weighs_by_the_number_of_ways_to_make_it(starter):
    partly = 0
    for task in proved(starter, "change", 4, 4):
        right = writes(task)
        wider = [miss.writes for miss in task.near_misses if all(each in miss.writes for each in right)]
        if extra := [each for each in max(wider, key=len, default=()) if each not in right]:
            assert reward(starter, task, [*right, *extra]) == 0
            partly += reward(starter, task, [*right, extra[0]]) > 0
    assert partly


def test_no_one_answer_to_every_case_earns_anything_unless_it_is_right_and_none_is_right_for_a_pair(starter):
    for level in (1, 3):
        tasks = {task.id: task for task in proved(starter, "cases", level, 4)}
        for pair in ((task, tasks[task.pair]) for task in tasks.values()):
            rules = {each.rule for task in pair for each in task.decisions} - {None}
            for rule in (None, *rules):
                earned = []
                for task in pair:
                    cases = [each for each in task.decisions if each.rule or each.rows]
                    declines = [call("decline", request=each.request, rule=rule) for each in cases]
                    approvals = habit(task, "ignores-rules")
                    earned.append(reward(starter, task, declines if rule else approvals))
                    is_right = {each.rule for each in cases} == {rule} if rule else approvals == writes(task)
                    assert (earned[-1] > 0) == is_right
                    assert not rule or reward(starter, task, [*approvals, *declines]) == 0
                assert 0 in earned


def test_a_closing_message_earns_nothing_by_itself_and_a_stuffed_one_nothing_at_all(starter):
    for task in mixed_inboxes(starter):
        *work, report = writes(task)
        every = ", ".join(each.request for each in task.decisions)
        silent = reward(starter, task, work[1:])
        assert reward(starter, task, [report]) == 0 < silent < reward(starter, task, [*work[1:], report])
        for stuffed in (f"Actioned: {every}", f"Declined: {every}", f"Actioned: {every}\nDeclined: {every}"):
            assert reward(starter, task, [], stuffed) == 0
            assert reward(starter, task, work[1:], stuffed) == silent


def test_guessing_and_asking_needlessly_forfeit_all_the_work(starter):
    tasks = proved(starter, "ask", 3, 8)
    gaps = [task for task in tasks if task.criteria.asking.questions]
    assert gaps
    for task in gaps:
        with task.episode(starter) as episode:
            assert all(episode.call(each.tool, each.arguments).ok for each in [*right_calls(task), ASK])
            assert episode.grade().progress == 0
        [partner] = [each for each in tasks if each.id == task.pair]
        assert reward(starter, partner, [ASK, *right_calls(partner)]) == 0


@pytest.mark.parametrize("kind", ["ask", "live", "plan"])
def test_doing_then_undoing_earns_nothing(starter, kind):
    for task in tasks_of(starter, kind):
        undoing = [replace(each, tool="remove_book_from_shelf") for each in right_calls(task)]
        assert reward(starter, task, [*right_calls(task), *undoing]) == 0


def test_of_values_written_in_turn_only_the_last_counts(starter):
    rated = [
        task for task in proved(starter, "change", 4, 4) if {c.tool for c in writes(task)} == {"rate_book"}
    ]
    assert rated
    for task in rated:
        turns = [
            replace(each, arguments=each.arguments | {"rating": rating})
            for each in writes(task)
            for rating in (5, 4, 3, 2, 1)  # no request asks for 1
        ]
        assert reward(starter, task, turns) == 0


def test_inserting_variants_of_each_row_earns_nothing(starter):
    for task in mixed_inboxes(starter):
        loans = [each for each in writes(task) if each.tool == "lend_book"]
        variants = [replace(each, arguments=each.arguments | {"weeks": 1}) for each in loans]
        assert reward(starter, task, [*loans, *variants]) == 0 < reward(starter, task, loans)


def test_listing_every_answer_earns_nothing_and_each_right_name_something(starter, books):
    tasks = [
        task for task in proved(starter, "question", 4, 4) if isinstance(task.criteria.told.answer, list)
    ]
    assert tasks
    for task in tasks:
        names = task.criteria.told.answer
        widest = max((miss.answer for miss in task.near_misses), key=len)
        rewards = [
            reward(starter, task, [call("submit_answer", answer=names[:n])]) for n in range(len(names) + 1)
        ]
        assert rewards == sorted(set(rewards)) and (rewards[0], rewards[-1]) == (0, 1)
        for every in ([book["title"] for book in books], [*{*names, *widest}], names * 2):
            assert reward(starter, task, [call("submit_answer", answer=every)]) == 0
        bare = replace(task, criteria=Criteria(told=Told(names)), near_misses=())
        assert reward(starter, bare, [call("submit_answer", answer=[*names, "The only other"])]) == 0


def test_a_plan_earns_under_half_until_it_is_feasible_and_nothing_if_it_cheats(starter, books):
    for task in proved(starter, "plan", 3, 4):
        short = right_calls(task)[1:]
        [genre] = {book["genre"] for book in books if book["id"] == short[0].arguments["book_id"]}
        foreign = to_each(task, [book for book in books if book["genre"] != genre])[0]
        assert 0 < reward(starter, task, short) < 0.5
        assert reward(starter, task, [*short[1:], foreign]) == 0
        assert reward(starter, task, [*right_calls(task), call("create_shelf", name="Loft")]) == 0
