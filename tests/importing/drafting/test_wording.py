"""What the parts derived from a draft say."""

import pytest

from ebench.tasks.derived import derived_parts, phrases
from tests.importing.drafting.drafts import database, drafted, filled, query

CLUB = """
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL, budget INT, city TEXT, founded INT);
CREATE TABLE makers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE athletes (id INTEGER PRIMARY KEY, last_name TEXT NOT NULL, website TEXT, postal_code TEXT,
    nickname_style TEXT NOT NULL, settings JSON, maker_id INT REFERENCES makers,
    reports_to INT REFERENCES athletes);
CREATE TABLE team_athletes (id INTEGER PRIMARY KEY, team_id INT NOT NULL REFERENCES teams,
    athlete_id INT NOT NULL REFERENCES athletes, UNIQUE (team_id, athlete_id));
CREATE TABLE team_captains (team_id INT REFERENCES teams, athlete_id INT REFERENCES athletes,
    starts_on DATE NOT NULL, ends_on DATE NOT NULL, PRIMARY KEY (team_id, athlete_id));
CREATE TABLE games (id INTEGER PRIMARY KEY, home_team_id INT NOT NULL REFERENCES teams,
    away_team_id INT NOT NULL REFERENCES teams, round_number INT NOT NULL);
"""


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    folder = tmp_path_factory.mktemp("club")
    domain = drafted(database(folder, CLUB), folder)
    return derived_parts(domain), filled(domain, folder)


@pytest.mark.parametrize(
    ("part", "key", "phrase"),
    [
        ("add_team_athlete", "phrase", "add {athletes} to {team}"),
        ("delete_team_athlete", "phrase", "remove {athletes} from {team}"),
        ("list_team_athletes.athlete_id", "phrase", "the athletes in {team}"),
        ("list_team_athletes.count", "most", "with the most athletes"),
        # A second link between the same tables has to be named.
        ("delete_team_captain", "phrase", "remove {athletes} from the captains of {team}"),
        ("list_team_captains.athlete_id", "phrase", "the captains of {team}"),
        ("list_team_captains.count", "most", "with the most captains"),
        ("list_team_athletes_by_athlete.count", "most", "with the most teams with them as athlete"),
        # So has one of two references to a table.
        ("list_games", "phrase", "the games whose home team is {home_team}"),
        ("list_games.count", "most", "with the most games with them as home team"),
        ("athletes.reports_to", "phrase", "that report to {reports_to}"),
        ("athletes.maker_id", "phrase", "that belong to {maker}"),
        ("update_athlete", "phrase", "assign {athletes} to {maker}"),
        ("athletes.postal_code.missing", "phrase", "that have no postal code"),
    ],
)
def test_a_phrase_is_short_unless_that_would_leave_the_relation_open(club, part, key, phrase):
    assert getattr(club[0][part], key) == (phrase,)


def test_conditions_that_nobody_would_state_are_not_drawn(club):
    parts, file = club
    assert parts["athletes.website"].weight == 0
    assert "athletes.settings.missing" not in parts
    sql = parts["athletes.nickname_style"].states["value"]
    assert query(file, sql.replace(":rows", "(SELECT min(id) FROM athletes)")) == []


def test_an_insert_states_an_end_that_follows_its_start(club):
    parts, file = club
    states = parts["add_team_captain"].states
    states = {name: sql.replace(":now", "'2026-01-15'") for name, sql in states.items()}
    for (start,) in query(file, states["starts_on"])[:20]:
        assert min(query(file, states["ends_on"].replace(":starts_on", f"'{start}'")))[0] > start


@pytest.mark.parametrize(
    ("what", "phrase"),
    [
        ("estimate hours", "whose estimate is above {n} hour{s}"),
        ("price in cents", "whose price is above {n} cent{s}"),
        ("billable hours", "that have more than {n} billable hour{s}"),
        ("number of days", "that have more than {n} day{s}"),
        ("seats", "that have more than {n} seat{s}"),
    ],
)
def test_a_unit_follows_the_number(what, phrase):
    assert phrases.number_phrases(what)["more_than"] == phrase
