"""Train and test share no piece, in streams and in builds."""

import re
from dataclasses import replace

import pytest

from ebench.checking import checked_domain
from ebench.configs import bundled_domains
from ebench.domain import read_domain
from ebench.domain.kinds import KIND_NAMES
from ebench.tasks.kinds.cases.held_out import held_out_rules
from ebench.tasks.kinds.stream import draw_at
from ebench.tasks.kinds.template_sides import TemplateSides
from ebench.tasks.split import SPLITS, side_by_shape
from ebench.training.rows import DomainRows


def drawn(domain, kind, levels, split, count):
    """Before the gates, which have no say in the split."""
    environment, found = DomainRows.read(domain, kind).environment, []
    for level in levels:
        groups = filter(None, (draw_at(kind, level, 0, environment, number, split) for number in range(300)))
        found += [candidate for _ in range(count) for candidate in next(groups)]
    return found


def pieces(shape):
    """Read from the shape as a user would: jobs, the first arm of a branch, and templates without their gap."""
    for piece in re.split(r"; | \+ ", shape):
        yield re.sub(r"^if enough: | else: .*|\((vague|namesake|correction)\)", "", piece)


def assert_apart(domain, kind, levels, count):
    train, test = (drawn(domain, kind, levels, split, count) for split in SPLITS)
    assert ({each.split for each in train}, {each.split for each in test}) == ({"train"}, {"test"})
    trained, tested = ({piece for each in side for piece in pieces(each.shape)} for side in (train, test))
    assert not trained & tested


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_the_sides_share_no_piece_across_levels(kind):
    assert_apart("starter", kind, (None, 2, 5), 2)


def test_one_of_the_few_questions_of_level_1_is_held_out():
    assert_apart("starter", "question", (1,), 6)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KIND_NAMES)
def test_both_sides_reach_tasks_of_many_jobs(kind):
    assert_apart("music", kind, (1, 7), 2)


def test_no_train_handbook_has_a_held_out_rule_and_one_decides_each_test_pair():
    assert held_out_rules(checked_domain(bundled_domains()["starter"], ["cases"]).rules) == {"thick_book"}
    train, test = (drawn("starter", "cases", (1, 3), split, 4) for split in SPLITS)
    assert not any("the book has at least" in each.scenario.guidance for each in train)
    assert all(
        "the book has at least" in each.scenario.guidance and "thick_book" in each.shape for each in test
    )
    for each in drawn("starter", "cases", (1, 3), None, 8):
        stands, decides = "the book has at least" in each.scenario.guidance, "thick_book" in each.shape
        assert each.split == ("test" if decides else "mixed" if stands else "train")


def test_a_builds_task_with_jobs_of_both_sides_is_mixed():
    candidates = drawn("starter", "change", (None,), None, 40)
    assert {each.split for each in candidates} == {"train", "test", "mixed"}
    for each in candidates:
        sides = {side_by_shape(piece) for piece in pieces(each.shape)}
        assert each.split in ({"mixed"} if len(sides) > 1 else {*sides, *["mixed"] * ("else:" in each.shape)})


def test_a_stored_task_whose_pieces_were_not_noted_is_never_wrongly_train():
    [plan] = drawn("starter", "plan", (1,), "train", 1)
    assert replace(plan, side=None).split == "mixed"
    shapes = ["shape 0; shape 1", "shape 5; shape 6", "shape 0; shape 5", "if enough: shape 0 else: act"]
    assert [*map(side_by_shape, shapes)] == ["train", "test", "mixed", "mixed"]


def test_a_template_is_held_out_whole_only_if_its_levels_keep_another():
    domain, _ = read_domain(bundled_domains()["music"])
    asks = TemplateSides.of(domain.asks).whole
    for level in (1, 2, 10):
        assert {asks[name] for name, each in domain.asks.items() if each.suits(level)} == {*SPLITS}
    assert TemplateSides.of(domain.plans).whole == {}
    assert 5 <= len(held := held_out_rules(domain.rules)) <= 7
    assert not any(domain.rules[name].obvious for name in held)
