from collections import Counter

import pytest

from ebench.authoring.roles import Roles
from ebench.building.mix import in_fair_order, mix_of, refuse_roles
from ebench.config import Config
from ebench.errors import InputError
from ebench.tasks import Task

pytestmark = pytest.mark.usefixtures("_stand_ins")


def counts(starter, kinds, levels, tasks):
    return {str(share): share.count for share in mix_of(starter.domain, kinds, levels, tasks).shares}


@pytest.mark.parametrize(
    ("kinds", "levels", "tasks", "expected"),
    [
        ([], [2, 3], 5, {"change at level 2": 3, "change at level 3": 2}),
        (["ask", "plan"], [], 8, {"ask": 4, "plan": 4}),
        (["ask", "plan"], [], 5, {"ask": 2, "plan": 3}),
        (["ask", "ask"], [1, 2], 3, {"ask at level 1": 2, "ask at level 2": 1}),
        (["all"], [3], 4, {"change at level 3": 2, "ask at level 3": 2}),
    ],
)
def test_tasks_are_shared_evenly_and_an_odd_one_avoids_pairs(starter, kinds, levels, tasks, expected):
    assert counts(starter, kinds, levels, tasks) == expected


def test_all_says_what_it_leaves_out_and_levels_do_not_change_its_kinds(starter):
    low, high = (mix_of(starter.domain, ["all"], [level], 9) for level in (1, 3))
    assert low.kinds == high.kinds == ("change", "ask", "plan")
    assert high.notes == (
        "starter: cases tasks need a `desk`, so there are none.",
        "starter: plan tasks go up to level 2, so none is higher.",
    )


@pytest.mark.parametrize(
    ("kinds", "levels", "tasks", "message"),
    [
        (["cases"], [], 9, "starter: cases tasks need a `desk`"),
        (["all", "cases"], [], 9, "starter: cases tasks need a `desk`"),
        (["plan"], [2, 3], 9, "plan tasks go up to level 2"),
        (["ask", "plan"], [1, 2], 5, "it takes 6 tasks to have a task, or a pair, of each kind"),
        ([], [1, 2], 1, "it takes 2 tasks to have a task of each kind"),
    ],
)
def test_what_cannot_be_built_is_refused(starter, kinds, levels, tasks, message):
    with pytest.raises(InputError, match=message):
        mix_of(starter.domain, kinds, levels, tasks)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"kinds": ["case"]}, 'Did you mean "cases"'),
        ({"levels": "0"}, "between 1 and 10"),
        ({"levels": "4-11"}, "between 1 and 10"),
        ({"levels": "5-1"}, "as in 1-5"),
        ({"levels": "1,5"}, "such as 3 or 1-5"),
        ({"levels": [1, 5]}, "such as 3 or 1-5"),
    ],
)
def test_bad_kinds_and_levels_are_named(flags, message):
    with pytest.raises(InputError, match=message):
        Config().with_flags(**flags)


def test_a_range_has_one_spelling():
    spelt = [Config(levels=given).levels for given in (3, "03", "3-3", " 1 - 5", "1\u20135")]
    assert spelt == ["3", "3", "3", "1-5", "1-5"]


@pytest.mark.parametrize(
    ("role", "refused", "allowed"),
    [("author", "plan", "change"), ("rewriter", "plan", "change"), ("weak", "ask", "plan")],
)
def test_a_role_is_refused_only_for_the_kinds_that_it_cannot_serve(starter, role, refused, allowed):
    roles = Roles.model_validate({role: "openai/test"})
    refuse_roles(roles, mix_of(starter.domain, [allowed], [], 2).shares)
    with pytest.raises(InputError, match=f"(?s)cannot have {refused}.*{role}"):
        refuse_roles(roles, mix_of(starter.domain, [allowed, refused], [], 4).shares)


def test_any_first_few_tasks_are_a_fair_sample(starter):
    shares = mix_of(starter.domain, ["change", "ask"], [1, 2, 3], 24).shares
    tasks = [
        Task(
            f"{share} {n}",
            None,
            "",
            "",
            kind=share.kind,
            level=share.level,
            pair=str(n // 2) * (share.at_once - 1),
        )
        for share in shares
        for n in range(share.count)
    ]
    ordered = in_fair_order(tasks, shares)
    assert sorted(task.id for task in ordered) == sorted(task.id for task in tasks)
    for limit in range(1, 25):
        kinds = Counter(task.kind for task in ordered[:limit])
        assert abs(kinds["ask"] - kinds["change"]) <= 2
    assert {task.level for task in ordered[:4]} == {1, 2}
    assert set(Counter((task.kind, task.level) for task in ordered[:12]).values()) == {2}
