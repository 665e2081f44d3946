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
        ("Attic (sh_2k1m9x) has _3_ books.", None),
        ("Attic (sh_3ez5cc, or 3k2m9x) has 12 books.", "not told"),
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


@pytest.mark.parametrize(
    ("closing", "diagnosis"),
    [
        ("You made it on 15 June 10:00.", None),
        ("It was 2025-06-15T10:00.", None),
        ("It was 15 Jun. 2024.", "not told"),
        ("It was 15-Jun-2024.", "not told"),
        ("At 10:15 June 3.", "not told"),
    ],
)
def test_a_day_is_not_taken_from_a_time_or_another_year(starter, closing, diagnosis):
    criteria = Criteria(told=Told(values=("2025-06-15",), wrong=("2025-06-10",)))
    assert judge(starter.domain, criteria, Activity(closing=closing), None).diagnosis == diagnosis
