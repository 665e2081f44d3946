"""A task must mean the same on any day."""

import pytest

from ebench.environment import Journal, Refusal


@pytest.mark.parametrize(
    "clock",
    [
        "CURRENT_DATE",
        "CURRENT_TIME",
        "current_timestamp",
        "date()",
        "datetime('NOW')",
        "julianday('n' || 'ow')",
        "strftime('%Y', upper(char(110, 111, 119)))",
        "date(x'6e6f77')",
        "time(word) FROM (SELECT 'now' AS word)",
        "strftime('%' || 'Y')",
        "strftime('%Y')",
        "unixepoch()",
        "date('now', '-30 days')",
    ],
)
def test_sql_cannot_read_the_wall_clock(starter, clock):
    with pytest.raises(Refusal, match="cannot run"):
        starter.query(Journal(None), f"SELECT {clock}")
