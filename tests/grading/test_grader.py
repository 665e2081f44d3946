import pytest

from ebench.grading import Change, NearMiss, grade, net, signature
from tests.grading.club import CLUB, delete, insert, row, update


def passes(expected, actual):
    verdict = grade(CLUB, expected, actual)
    assert verdict.passed != bool(verdict.missing or verdict.unexpected)
    assert verdict.passed == (verdict.diagnosis is None)
    if verdict.passed and len(net(CLUB, expected)) == len(net(CLUB, actual)) == len(actual):
        assert signature(CLUB, expected) == signature(CLUB, actual)
    return verdict.passed


def playlist(key, name, songs, make=insert):
    entries = [make("entries", f"{key}-{n}", key, song) for n, song in enumerate(songs)]
    return [make("lists", key, "ann", name, code=key), *entries]


def test_doing_nothing_fails_even_if_a_near_miss_does_nothing():
    verdict = grade(CLUB, playlist("x", "Mix", "a"), [], [NearMiss("gave up", ())])
    assert (verdict.passed, verdict.diagnosis, len(verdict.missing)) == (False, "no writes", 2)


def test_order_and_generated_values_do_not_matter():
    assert passes(playlist("x", "Mix", "abc"), playlist("y", "Mix", "cab")[::-1])


def test_children_must_be_under_the_right_new_parent():
    expected = playlist("x", "One", "ab") + playlist("y", "Two", "cd")
    assert passes(expected, playlist("y", "One", "ab") + playlist("x", "Two", "cd"))
    assert not passes(expected, playlist("x", "One", "cd") + playlist("y", "Two", "ab"))
    twins = playlist("x", "One", "ab") + playlist("y", "One", "cd")
    assert not passes(twins, playlist("x", "One", "ac") + playlist("y", "One", "bd"))


def test_an_old_key_is_never_renamed():
    assert not passes([insert("entries", "e", "old", "a")], [insert("entries", "e", "other", "a")])
    assert not passes([delete("lists", "x", "ann", "Mix")], [delete("lists", "y", "ann", "Mix")])
    assert not passes(
        playlist("x", "Mix", "a"), [*playlist("y", "Mix", ""), insert("entries", "e", "x", "a")]
    )


def test_an_updated_row_may_refer_to_a_new_one():
    def adopt(key, mentor):
        return [insert("people", key, "Zed"), update("people", "ann", "Ann", mentor=mentor)]

    assert passes(adopt("p", "p"), adopt("q", "q"))
    assert not passes(adopt("p", "p"), adopt("q", "p"))


@pytest.mark.parametrize(
    ("column", "one", "same", "other"),
    [
        ("price", 25, 25.0, 25.01),
        ("price", 0.3, 0.1 + 0.2, None),
        ("price", 0, -0.0, None),
        ("price", -1, "-1", -2),
        ("due", "2025-01-01 10:00:00", "2025-01-01T11:00+01:00", "2025-01-01 11:00:00"),
        ("name", "Caf\u00e9", " Cafe\u0301 ", "caf\u00e9"),
        ("name", 'Mia\'s "Mix"', "Mia\u2019s \u201cMix\u201d", "Mias Mix"),
        ("name", "Year-End 2...", "Year\u2011End\u202f2\u2026\u200b", "Year End 2..."),
        ("name", "\u597d\uff0c\u597d", "\u597d,\u597d", "\u597d\u597d"),
    ],
)
def test_values_compare_by_their_columns_type(column, one, same, other):
    assert passes([insert("lists", "x", **{column: one})], [insert("lists", "x", **{column: same})])
    assert not passes([insert("lists", "x", **{column: one})], [insert("lists", "x", **{column: other})])
    before, after = (row("lists", "x", **{column: value}) for value in (one, same))
    assert net(CLUB, [Change("lists", "update", before, after)]) == ()


def test_keys_compare_exactly():
    assert not passes([insert("tags", "x", "rock")], [insert("tags", "x", "rock ")])


def test_free_text_is_ungraded_only_where_the_expected_insert_leaves_it_open():
    assert passes([insert("lists", "x", note="a", free=("note",))], [insert("lists", "y", note="b")])
    assert not passes([insert("lists", "x", note="a")], [insert("lists", "y", note="b", free=("note",))])
    assert not passes([update("lists", "x", note="a")], [update("lists", "x", note="b")])


def test_a_free_row_does_not_take_the_match_that_a_stated_one_needs():
    expected = [insert("lists", "x", note="a", free=("note",)), insert("lists", "y", note="a")]
    assert passes(expected, [insert("lists", "p", note="a"), insert("lists", "q", note="b")])
    assert not passes(expected, [insert("lists", "p", note="b"), insert("lists", "q", note="b")])


def test_a_generated_column_is_graded_in_an_update():
    assert not passes([update("lists", "x", code="1")], [update("lists", "x", code="2")])


def test_a_generated_part_of_a_key_is_renamed_where_it_is_referred_to():
    def lines(first, second, remarked):
        added = [insert("lines", "x", 1, first), insert("lines", "x", 2, second)]
        return [*added, insert("remarks", "r", "x", remarked), insert("remarks", "s", "old", 1)]

    assert passes(lines("a", "b", 1), lines("b", "a", 2))
    assert not passes(lines("a", "b", 1), lines("b", "a", 1))


def test_a_symmetric_pair_has_no_direction_but_each_side_keeps_its_columns():
    expected = [insert("friends", "ann", "bob", "hi", "yo")]
    assert passes(expected, [insert("friends", "bob", "ann", "yo", "hi")])
    assert not passes(expected, [insert("friends", "bob", "ann", "hi", "yo")])
    assert (
        net(CLUB, [delete("friends", "ann", "bob", "hi"), insert("friends", "bob", "ann", None, "hi")]) == ()
    )
    open_side = [insert("friends", "bob", "ann", "any", "hi", free=("a_says",))]
    assert passes(open_side, expected)
    assert not passes(open_side, [insert("friends", "ann", "bob", "no", "any")])


def test_a_symmetric_pair_of_new_rows_does_not_depend_on_how_their_keys_sort():
    def meet(one, two):
        people = [insert("people", one, "One"), insert("people", two, "Two")]
        return [*people, insert("friends", one, two, "hi"), insert("friends", one, "m")]

    assert passes(meet("a", "z"), meet("z", "a"))


def test_a_row_put_back_with_its_children_is_unchanged():
    detour = playlist("old", "Mix", "aab", delete) + playlist("new", "Mix", "baa")
    assert net(CLUB, detour) == ()
    assert grade(CLUB, [insert("tags", "z", "t")], detour).diagnosis == "no writes"
    assert passes([insert("tags", "old", "t")], [*detour, insert("tags", "new", "t")])
    assert passes(
        [update("tags", "old", "t", 1, weight=2)],
        [*detour, delete("tags", "old", "t", 1), insert("tags", "new", "t", 2)],
    )


def test_a_row_put_back_without_a_child_or_with_other_content_is_a_change():
    gone = playlist("old", "Mix", "ab", delete)
    assert net(CLUB, gone + playlist("new", "Mix", "a")) == (gone[2],)
    assert len(net(CLUB, gone + playlist("new", "Max", "ab"))) == 6


def test_rows_that_refer_to_each_other_can_be_put_back():
    gone = [delete("people", "a", "A", "b"), delete("people", "b", "B", "a")]
    assert net(CLUB, [*gone, insert("people", "x", "A", "y"), insert("people", "y", "B", "x")]) == ()
    assert len(net(CLUB, [*gone, insert("people", "x", "A", "x"), insert("people", "y", "B", "x")])) == 4


def test_of_two_equal_rows_either_may_be_the_one_put_back():
    one, two = playlist("1", "Mix", "a", delete), playlist("2", "Mix", "a", delete)
    assert passes(one, one + two + playlist("3", "Mix", "a"))
    assert passes(two, one + two + playlist("3", "Mix", "a"))


def test_equal_rows_put_back_are_told_apart_by_their_children():
    gone = playlist("1", "Mix", "ab", delete) + playlist("2", "Mix", "ac", delete)
    back = playlist("3", "Mix", "acd") + playlist("4", "Mix", "abe")
    assert passes([insert("entries", "p", "1", "e"), insert("entries", "q", "2", "d")], gone + back)


def rings(*sizes):
    return [
        insert("people", f"{ring}.{n}", "Same", f"{ring}.{(n + 1) % size}")
        for ring, size in enumerate(sizes)
        for n in range(size)
    ]


def test_rows_that_look_alike_from_nearby_are_still_told_apart():
    assert passes(rings(3, 6, 3), rings(6, 3, 3))
    assert not passes(rings(3, 3, 6), rings(6, 6))
    assert signature(CLUB, rings(3, 3)) != signature(CLUB, rings(6))


def test_hundreds_of_identical_rows_need_no_search():
    def lists(prefix, last, make=insert):
        return [c for n in range(200) for c in playlist(f"{prefix}{n}", "Mix", "aa" if n else last, make)]

    assert passes(lists("x", "aa"), lists("y", "aa")[::-1])
    assert not passes(lists("x", "aa"), lists("y", "ab"))
    assert not passes(rings(*[2] * 97, 6), rings(*[2] * 97, 3, 3))
    assert net(CLUB, playlist("x", "Mix", "a" * 200, delete) + playlist("y", "Mix", "a" * 200)) == ()


def test_a_wrong_row_is_shown_once_with_its_columns():
    expected, actual = playlist("x", "Mix", "abc"), playlist("y", "Max", "abc")
    verdict = grade(CLUB, expected, actual)
    assert (verdict.missing, verdict.unexpected) == ((expected[0],), (actual[0],))
    assert [(w.expected, w.actual, w.columns) for w in verdict.wrong] == [(expected[0], actual[0], ("name",))]


def test_changes_to_different_rows_are_not_paired():
    assert not grade(CLUB, [update("lists", "x", name="A")], [update("lists", "y", name="A")]).wrong
    assert not grade(CLUB, [insert("tags", "x", "a", 1)], [insert("tags", "x", "b", 1)]).wrong


@pytest.mark.parametrize(
    ("songs", "diagnosis"),
    [("ab", "partial"), ("abcd", "extra writes"), ("abd", "wrong values"), ("a", "first page only")],
)
def test_a_failure_is_diagnosed_by_the_first_near_miss_or_else_by_its_form(songs, diagnosis):
    misses = [NearMiss(name, tuple(playlist("m", "Mix", "a"))) for name in ("first page only", "later")]
    assert (
        grade(CLUB, playlist("x", "Mix", "abc"), playlist("y", "Mix", songs), misses).diagnosis == diagnosis
    )
