"""The dense reward where rows hang together."""

import pytest

from ebench.domain import Domain
from ebench.grading import Activity, Change, Criteria, judge
from ebench.grading.decisions import Miss
from ebench.grading.progress import progress

KEY = {"generated": True}
PARTIES = Domain.model_validate(
    {
        "name": "parties",
        "now": "2025-01-01",
        "tables": {
            "parties": {
                "columns": {"id": KEY, "status": {}, "size": {"type": "integer"}},
                "void": {"status": "cancelled"},
            },
            "guests": {"key": ["party", "name"], "columns": {"party": {"references": "parties"}, "name": {}}},
        },
    }
)


def party(status, size):
    return {"id": "p1", "status": status, "size": size}


def guests(names):
    return [Change("guests", "insert", None, {"party": "p1", "name": name}) for name in names]


def reward(expected, made):
    criteria, activity = Criteria(tuple(expected)), Activity(tuple(made))
    verdict = judge(PARTIES, criteria, activity, None)
    return progress(Miss(PARTIES, criteria, activity, verdict, (), {"status", "name"}, None), (), None, None)


def test_a_count_that_follows_from_other_rows_is_no_decision():
    def invited(names, status="open"):
        return [Change("parties", "update", party("open", 0), party(status, len(names))), *guests(names)]

    assert [reward(invited("abc"), invited(names)) for names in ("a", "ab")] == pytest.approx([0.3, 0.6])
    closed = [reward(invited("abc", "closed"), invited(names, "closed")) for names in ("", "a", "ab")]
    assert 0 < closed[0] < closed[1] < closed[2]

    def created(names):
        return [Change("parties", "insert", None, party("open", len(names))), *guests(names)]

    assert [reward(created("ab"), created(names)) for names in ("", "a")] == pytest.approx([0.3, 0.6])


def test_the_rows_under_a_cancelled_one_earn_nothing():
    def held(status):
        return [Change("parties", "insert", None, party(status, 4)), *guests("abcd")]

    assert reward(held("open"), held("cancelled")) == 0 < reward(held("open"), held("closed"))
