"""The bundled domain that joins the other three."""

from itertools import islice

import pytest

from ebench.config import Config
from ebench.domain import read_domain
from ebench.domain.kinds import KIND_NAMES
from ebench.environment import Episode, Scenario
from ebench.tasks import validate
from ebench.tasks.kinds.stream import draw_candidates
from tests.conftest import DOMAINS, filled

SOURCE = DOMAINS / "everyday"


@pytest.fixture(scope="module")
def everyday(tmp_path_factory):
    return filled(SOURCE, tmp_path_factory.mktemp("everyday"), kinds=KIND_NAMES)


def test_it_offers_three_products_tools_and_is_no_part_of_the_default_run():
    domain = read_domain(SOURCE)[0].for_kinds(())
    assert {*domain.products} == {*Config().domains} == {"moba", "music", "meeting"}
    assert len(domain.tools) >= 140


@pytest.mark.slow
@pytest.mark.parametrize("kind", KIND_NAMES)
def test_each_kind_has_tasks_across_products_and_a_search_finds_the_tools_of_most(everyday, kind):
    candidates = islice(draw_candidates(everyday, kind, None, seed=0), 24)
    tasks = [judgement.task for judgement in validate(everyday, candidates, 8) if judgement.task]
    assert len(tasks) == 8 and sum(len(task.products) > 1 for task in tasks) >= 2
    assert all("every_product_counts" in task.checks for task in tasks)
    assert sum(task.episode(everyday, "search").equipment.aided() for task in tasks) <= 2


@pytest.mark.slow
def test_the_readme_quotes_one_of_its_tasks(everyday):
    readme = (DOMAINS.parents[1] / "README.md").read_text(encoding="utf-8").replace("\n> ", " ")
    drawn = islice(draw_candidates(everyday, "live", None, seed=0), 24)
    quoted = (candidate for candidate in drawn if candidate.instruction in readme)
    task = next(judgement.task for judgement in validate(everyday, quoted, 2) if judgement.task)
    assert (len(task.products), len(task.scenario.events)) == (3, 3)
    assert f"takes {len(task.reference)} calls" in readme


@pytest.mark.slow
def test_a_teammate_is_found_as_a_colleague_and_a_listener_of_one_name(everyday):
    with everyday.open_file() as connection:
        [(me, song)] = connection.execute(
            "SELECT player_id, (SELECT min(id) FROM songs) FROM team_members "
            f"WHERE player_id IN ({everyday.domain.actors}) ORDER BY 1 LIMIT 1"
        )
    episode = Episode(everyday, me, scenario=Scenario(tools=everyday.schemas_only_for("cases")))

    def call(tool, **arguments):
        return episode.call(tool, arguments).value

    team = call("list_team_members", team_id=call("get_my_crownfall_account")["team_id"])["items"]
    people = [call("get_person", id=member["player_id"]) for member in team]
    for person in people:
        for app, tool in {"uses_roundhall": "get_employee", "uses_tunewell": "get_user"}.items():
            assert (call(tool, id=person["id"]) or {}).get("name") == (
                person["name"] if person[app] else None
            )
    assert {person["uses_roundhall"] for person in people} == {True, False}

    entry, wish = {"lane": "mid", "bracket": "open"}, {"song_id": song, "part": "dinner"}
    made = call("enter_cup", employee_id=me, **entry), call("queue_party_song", employee_id=me, **wish)
    assert {change.table: change.after for change in episode.changes()} == {
        "cup_entries": {"id": made[0]["id"], "employee_id": me, **entry},
        "party_songs": {"id": made[1]["id"], "employee_id": me, **wish},
    }
