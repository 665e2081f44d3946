from dataclasses import replace

import pytest

from ebench.grading import grade, mentions, passes, signature
from tests.grading.club import CLUB, insert, update

# A value, texts that mention it, and texts that do not.
CASES = [
    ("Ann", ["ann", "Ask ANN.", "**Ann**’s turn", "(Ann/Bo)", "请Ann参加"], ["Annabel", "Joann", ""]),
    ("Room 4", ["in room\n4!", "Room #4", "room-4"], ["Room 42", "Room 4.5", "4 rooms"]),
    ("Marlow's Café", ["“MARLOW’S cafe”"], ["Marlow"]),
    ("Cross-Team Q&A", ["the cross team Q and A"], ["cross-team"]),
    ("on_leave", ["She is on leave"], ["on leaves"]),
    ("C++", ["in c++."], ["in C"]),
    ("第四季度", ["关于第四季度目标"], ["第三季度"]),
    ("?", ["why?"], ["why"]),
    ("31:29", ["We won 31:29."], ["We won 31:2."]),
    (5, ["5", "five seats", "5.0", "the 5th", "3-5", "共5人"], ["15", "5.5", "0.5", "twenty-five", "A5", "5,000", "5:30"]),
    (16, ["Sixteen."], ["six", "sixty", "2025-09-16"]),
    (20, ["twenty sixteen-year-olds"], ["twenty-one", "twenty thousand"]),
    (1250, ["$1,250.", "one thousand two hundred and fifty", "twelve hundred fifty"], ["1,2500", "250"]),
    (100, ["a hundred"], ["hundreds", "two hundred"]),
    (9.5, ["€9.50"], ["9", "19.5"]),
    (-3, ["−3°", "minus three"], ["3", "1-3"]),
    (
        "2025-09-05",
        ["2025-09-05T10:00", "Sept. 5th", "the 5th of September", "5 Sep 2025", "on 9/5", "05.09.2025", "9月5日"],
        ["September 15", "25 September", "Sep 5, 2024", "2024-09-05", "9/5/2024", "September"],
    ),
    (
        "14:00:00",
        ["14:00", "2 PM", "2:00p.m.", "two o’clock", "2-3pm", "at 2", "下午2点"],
        ["2 am", "14:30", "12 pm", "02:00", "14 people"],
    ),
    ("12:00", ["noon"], ["12 am", "this afternoon"]),
    ("2025-09-05 09:30:00", ["Friday 5 September, 9.30am", "2025-09-05 09:30"], ["Sep 5", "9:30"]),
]  # fmt: skip


@pytest.mark.parametrize(("value", "right", "wrong"), CASES)
def test_a_value_is_mentioned_whole_in_any_usual_spelling(value, right, wrong):
    assert [text for text in (*right, *wrong, None) if mentions(text, value)] == right


def asking(change, **values):
    return replace(change, free=tuple(values), mentions=values)


def note(key, text, name="Mix"):
    return insert("lists", key, "ann", name, text)


@pytest.mark.parametrize(
    "written", [lambda text: note("x", text), lambda text: update("lists", "x", note=text)]
)
def test_a_text_passes_in_any_words_and_a_failure_says_what_it_left_out(written):
    expected = [asking(written("Bo has 3"), note=("Bo", 3))]
    assert passes(CLUB, expected, [written("Three of them are bo's.")])
    for text, left_out in {"Bob has 3": ("Bo",), "Hello": ("Bo", 3)}.items():
        [wrong] = grade(CLUB, expected, [written(text)]).wrong
        assert (wrong.columns, wrong.left_out) == (("note",), {"note": left_out})
    assert not passes(CLUB, expected, [written(None)])


def test_an_open_text_leaves_the_rest_of_its_update_graded():
    expected = [asking(update("lists", "x", note="Bo"), note=("Bo",)), update("lists", "y", note="Cy")]
    assert passes(CLUB, expected, [update("lists", "x", note="Hi Bo"), expected[1]])
    assert not passes(CLUB, expected, [update("lists", "x", note="Hi Bo", name="Mix"), expected[1]])
    assert not passes(CLUB, expected, [expected[0], update("lists", "y", note="Hi Cy")])


def test_each_text_needs_a_row_of_its_own():
    expected = [asking(note("x", "Bo"), note=("Bo",)), asking(note("y", "Cy"), note=("Cy",))]
    assert passes(CLUB, expected, [note("p", "Bo and Cy"), note("q", "Only Bo")])
    assert not passes(CLUB, expected, [note("p", "Bo and Cy"), note("q", "Nobody")])


def test_mentions_follow_their_side_of_a_symmetric_row():
    expected = [asking(insert("friends", "bob", "ann", "Hi Ann", "yo"), a_says=("Ann",))]
    assert passes(CLUB, expected, [insert("friends", "ann", "bob", "yo", "Dear ann")])
    assert not passes(CLUB, expected, [insert("friends", "ann", "bob", "yo", "Dear")])


def test_a_signature_holds_what_each_row_must_mention_and_not_its_wording():
    def of(first, second, text="any"):
        rows = [asking(note("x", text), note=first), asking(note("y", text, "Other"), note=second)]
        return signature(CLUB, rows)

    assert of(("Bo", 3), ("Cy",)) == of((3, "Bo"), ("Cy",), "other words")
    assert len({of(("Bo",), ("Cy",)), of(("Cy",), ("Bo",)), of(("Bo",), ("Cy", 3))}) == 3
