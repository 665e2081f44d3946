from collections import Counter
from dataclasses import replace

import pytest

from ebench.authoring.review import Review, balanced
from ebench.errors import Unfinished
from ebench.tasks import Judgement, Task
from tests.agents.servers import call, fails, says
from tests.authoring.actors import asked, role_models_of, turn_of


def solving(composed, solves=lambda task, request: True):
    """A model that knows the answers."""

    def script(request):
        task = next(j.task for j in composed if j.task.instruction in asked(request))
        if turn_of(request) or not solves(task, request):
            return says("Done.")
        return says(calls=[call("exec_code", {"code": task.solution})])

    return script


def reviewed(starter, folder, judgements, count, **roles):
    return Review(starter, role_models_of(folder, **roles), count).select(iter(judgements))


def test_without_roles_nothing_is_asked_and_no_more_is_drawn_than_needed(starter, folder, composed):
    assert reviewed(starter, folder, composed, 2) == composed[:2]


@pytest.mark.parametrize(
    ("right", "kept"), [("ab", True), ("ac", True), ("bc", True), ("a", False), ("c", False)]
)
def test_two_of_three_must_reproduce_the_diff(starter, folder, troupe, composed, right, kept):
    troupe.scripts["validator"] = solving(composed, lambda task, request: request["model"] in right)
    panel = {"models": [troupe.model(name) for name in "abc"], "composed": True}
    [judgement] = reviewed(starter, folder, composed[:1], 1, validators=panel)
    assert judgement.gates["panel"] == ("passed" if kept else "failed")


def test_a_providers_fault_is_no_vote(starter, folder, troupe, composed):
    troupe.scripts["validator"] = lambda request: fails(500)
    with pytest.raises(Unfinished, match="The validator openai/test was stopped"):
        reviewed(starter, folder, composed, 1, validators={"models": [troupe.model()], "composed": True})


def test_a_panel_that_rejects_everything_ends_the_search(starter, folder, troupe, composed):
    troupe.scripts["validator"] = lambda request: says("No.")
    review = Review(
        starter, role_models_of(folder, validators={"models": [troupe.model()], "composed": True}), 4
    )
    assert len(review.select(iter(composed * 50))) == 16
    assert "rejected 16 tasks in a row" in review.hopeless


def test_tasks_that_the_weak_model_always_passes_are_dropped(starter, folder, troupe, composed):
    easy, lucky = composed[0].task, composed[1].task
    seen = Counter()

    def solves(task, request):
        seen[task.id] += 1
        return task is easy or (task is lucky and seen[task.id] < 3)

    troupe.scripts["solver"] = solving(composed, solves)
    judgements = reviewed(starter, folder, composed[:6], 4, weak=troupe.model(mode="code"))
    assert [j.gates["weak_model"] for j in judgements] == ["failed", *["passed"] * 5]
    assert Counter(j.failed_gate for j in judgements) == {None: 4, "weak_model": 1, "balance": 1}
    assert (seen[easy.id], seen[lucky.id], seen[composed[2].task.id]) == (3, 3, 1)


def test_the_balance_drops_from_the_commonest_capability():
    tags = [
        ("boundary",),
        ("filtering",),
        ("filtering",),
        ("filtering", "cascade"),
        ("filtering",),
        ("boundary",),
    ]
    tasks = [Task(str(n), None, "", "", capabilities=each) for n, each in enumerate(tags)]
    kept = [j.task.instruction for j in balanced([Judgement(t, {}, task=t) for t in tasks], 4) if j.task]
    assert kept == ["0", "1", "3", "5"]


def rewriter(reword):
    return lambda request: says(calls=[call("submit_wording", {"instruction": reword(asked(request))})])


def test_a_rewording_that_the_panel_confirms_replaces_the_instruction(starter, folder, troupe, composed):
    troupe.scripts |= {"rewriter": rewriter(lambda text: f"你好！{text}"), "validator": solving(composed)}
    role = troupe.model(language="Chinese", personas="a hurried student")
    [judgement] = reviewed(starter, folder, composed, 1, rewriter=role)
    old, new = composed[0].task, judgement.task
    assert (new.instruction, new.original) == (f"你好！{old.instruction}", old.instruction)
    assert new.checks[-2:] == ("values_kept", "panel") and new.models["rewriter"] == "openai/test"
    assert new.id == judgement.candidate.id != old.id and new.changes == old.changes
    assert "in Chinese, as this person would: a hurried student" in str(troupe.requests("rewriter")[0])


@pytest.mark.parametrize(
    ("reword", "why"),
    [
        (lambda text: "Tidy my shelves.", "the new wording loses"),
        (lambda text: f"Do not: {text}", "validators read"),
    ],
)
def test_otherwise_the_original_stays(starter, folder, troupe, composed, reword, why):
    troupe.scripts |= {"rewriter": rewriter(reword), "validator": lambda request: says("I did nothing.")}
    [judgement] = reviewed(starter, folder, composed, 1, rewriter=troupe.model())
    assert replace(judgement, note="") == composed[0] and why in judgement.note
