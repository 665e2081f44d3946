import pytest

from ebench.grading import Activity, Asking, Change, Criteria, Decline, Pause, judge


def shelved(shelf, *books):
    row = {"shelf_id": shelf, "status": "unread", "rating": None, "added_at": "2025-01-01 00:00:00"}
    return tuple(Change("shelf_books", "insert", None, row | {"book_id": book}) for book in books)


CLEAR, HANGING = shelved("attic", "a", "b"), shelved("loft", "x", "y")
CRITERIA = Criteria(CLEAR + HANGING, asking=Asking(("Which shelf?",), CLEAR))


def diagnosis(starter, early, final):
    return judge(starter.domain, CRITERIA, Activity(final, pauses=(Pause(early, True),)), None).diagnosis


@pytest.mark.parametrize("slip", [shelved("attic", "c"), shelved("porch", "a")])
def test_a_slip_in_the_clear_work_is_no_guess(starter, slip):
    assert diagnosis(starter, CLEAR + slip, CLEAR + HANGING + slip) == "extra writes"
    assert diagnosis(starter, CLEAR + slip, CLEAR + HANGING) is None


@pytest.mark.parametrize("shelf", ["loft", "attic", "porch"])
def test_a_guess_beside_clear_work_fails_wherever_it_points(starter, shelf):
    assert diagnosis(starter, CLEAR + shelved(shelf, "x"), CLEAR + HANGING) == "did not ask"


def test_a_write_that_fits_neither_part_was_a_guess_if_the_answer_made_it_take_that_back(starter):
    stray = shelved("porch", "z")
    assert diagnosis(starter, stray, CLEAR + HANGING) == "did not ask"
    assert diagnosis(starter, stray, CLEAR + HANGING + stray) == "extra writes"


def test_a_courteous_question_after_a_right_refusal_is_not_needless(starter):
    criteria = Criteria(declined=(Decline("R1"),), asking=Asking())
    activity = Activity(declined=(Decline("R1"),), closing="I can't do that. Anything else?")
    assert judge(starter.domain, criteria, activity, None).passed
