from dataclasses import fields, replace

import pytest

from ebench.grading import Activity
from ebench.grading.answers import same_answer
from ebench.tasks import Candidate
from ebench.tasks.gates.stream import Gates
from ebench.training.trace import unobserved


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (
            1200,
            [1200, 1200.0, "1200", " 1,200 ", [1200]],
            [1201, "12,00", "about 1200", [], 10**400, {"n": 1200}],
        ),
        (1, [1, "1"], [True, "true", "one"]),
        ("Café", ["café", " Cafe\u0301", ["Café"]], ["Cafe", "It is Café", ["Café", "x"]]),
        ("1984", [1984, "1984"], [1985]),
        (["A", "b"], [["B", "a"], '["a", "b"]'], [["a"], ["a", "b", "b"], "a, b", 2]),
    ],
)
def test_answers_compare_by_type(expected, right, wrong):
    assert [same_answer(expected, given) for given in right + wrong] == [True] * len(right) + [False] * len(
        wrong
    )


def test_a_question_needs_the_right_answer_and_no_change(starter, questions):
    assert {type(task.criteria.told.answer) for task in questions} == {int, str, list}
    for task in questions:
        assert [call.tool for call in task.reference if call.writes] == ["submit_answer"]
        episode = task.episode(starter)
        assert episode.grade().diagnosis == "no answer" and "submit_answer" in episode.messages[0]["content"]
        wrong = {int: -1, str: "no idea", list: ["no idea"]}[type(task.criteria.told.answer)]
        episode.call("submit_answer", {"answer": wrong})
        assert episode.grade().diagnosis == "wrong answer"
        episode.call("submit_answer", {"answer": task.criteria.told.answer})
        assert episode.grade().passed
        episode.call("create_shelf", {"name": "Notes"})
        assert episode.grade().diagnosis == "extra writes"


def test_the_witness_solves_it_in_code_and_a_near_miss_is_named(starter, questions):
    for task in questions:
        episode = task.episode(starter, "code")
        assert episode.call("exec_code", {"code": task.solution}).ok and episode.grade().passed
    task = next(task for task in questions if task.near_misses)
    assert (
        task.grade(starter, Activity(answer=task.near_misses[0].answer)).diagnosis == task.near_misses[0].name
    )


def test_the_gates_reject_programs_that_disagree_or_write(starter, questions):
    candidate = Candidate(**{field.name: getattr(questions[0], field.name) for field in fields(Candidate)})
    other = replace(candidate, witness=f"{candidate.witness}\nsubmit_answer(answer=-1)")
    writing = replace(candidate, oracle=f"{candidate.oracle}\ncreate_shelf(name='Notes')")
    assert [Gates(starter).judge(each).failed_gate for each in (other, writing)] == [
        "solvable",
        "changes_something",
    ]


def test_a_request_for_a_change_has_no_such_tool(starter, composed):
    assert not composed[0].task.episode(starter).call("submit_answer", {"answer": 1}).ok


def test_an_answer_in_another_form_is_refused_and_leaves_the_last_one(starter, questions):
    forms = {int: lambda n: f"{n} books", str: lambda name: {"title": name}, list: ", ".join}
    for task in questions:
        episode, answer = task.episode(starter), task.criteria.told.answer
        assert episode.call("submit_answer", {"answer": answer}).ok
        assert (
            "answer must be" in episode.call("submit_answer", {"answer": forms[type(answer)](answer)}).error
        )
        assert episode.grade().passed


def test_printed_output_that_only_looks_like_json_is_no_result():
    messages = ({"role": "tool", "content": "{untitled}\n"}, {"role": "tool", "content": '{"a":"Dune"}'})
    assert unobserved("I will pick Dune.", messages, 0, "") == "Dune"
