import pytest

from ebench.tasks.stated import states

WHOLE = [
    ("take 5.", 5),
    ("the 5th", 5),
    ("a 60-minute slot", 60),
    ("the top-5", 5),
    ("from 3-5", 5),
    ("1,2,3", 2),
    ("$12,500.50", 12500.5),
    ("25.0", 25),
    ("under .5", 0.5),
    ("below -4", -4),
    ("order 9007199254740993", 9007199254740993),
    ("前5首", 5),
    ("前5首", "5"),
    ("Ann's list", "Ann"),
    ("Anna and Ann", "Ann"),
    ("创建六月歌单并添加", "六月歌单"),
    ("把Side A删除", "Side A"),
    ("since 2025-05-01.", "2025-05-01"),
    ("at 2025-05-01 10:00", "2025-05-01"),
    ('say "Up for more?"', "Up for more?"),
    ("Cafe\u0301 Hours", "Caf\u00e9 Hours"),
]
INSIDE_ANOTHER = [
    ("15", 5),
    ("15", "5"),
    ("1.5", 5),
    ("5.5", "5"),
    ("5,000", 5),
    ("5,000", "5"),
    ("version 1.2.3", 1.2),
    ("room B12", 12),
    ("below -4", 4),
    ("4 well-known songs", -4),
    ("order 9007199254740992", 9007199254740993),
    ("since 2025-05-01", 5),
    ("at 14:30", 30),
    ("Anna", "Ann"),
    ("JoAnn", "Ann"),
    ("Ann-Marie", "Ann"),
    ("k-pop", "pop"),
    ("unread", "read"),
    ("2025-05-15", "2025-05-1"),
    ("2025-05-15", "2025-05"),
    ("2025-05-15", "05-15"),
    ("12:00", "2:00"),
    ("it_12a", "it_12"),
]


@pytest.mark.parametrize(("text", "value"), WHOLE)
def test_a_value_that_stands_whole_is_stated(text, value):
    assert states(text, value)


@pytest.mark.parametrize(("text", "value"), INSIDE_ANOTHER)
def test_a_value_inside_another_is_not_stated(text, value):
    assert not states(text, value)
