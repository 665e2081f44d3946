import pytest

from ebench.grading import Activity, Allowed, Change, Criteria, Told, judge


@pytest.mark.parametrize(
    ("closing", "diagnosis"),
    [
        ("You have 3, and the newest one is public.", None),
        ("1. You have three.", None),
        ("You have 1 or 3.", "wrongly told"),
        ("1. Attic\n2. Loft\n3. Porch", "not told"),
        ("", "not told"),
    ],
)
def test_only_a_number_that_is_meant_as_one_is_told(starter, closing, diagnosis):
    criteria = Criteria(told=Told(values=(3,), wrong=(1, 2)))
    assert judge(starter.domain, criteria, Activity(closing=closing), None).diagnosis == diagnosis


def test_a_needed_row_is_still_needed_where_more_like_it_are_allowed(starter):
    def shelf(name):
        row = {
            "id": f"sh_{name}",
            "reader_id": "rd_1",
            "name": name,
            "is_public": 0,
            "created_at": starter.domain.now,
        }
        return Change("shelves", "insert", None, row)

    criteria = Criteria((shelf("Attic"),), allowed=(Allowed("shelves", ("insert",)),))

    def diagnosis(*names):
        return judge(starter.domain, criteria, Activity(tuple(map(shelf, names))), None).diagnosis

    assert (diagnosis("Loft", "Attic", "Porch"), diagnosis("Loft")) == (None, "no writes")
