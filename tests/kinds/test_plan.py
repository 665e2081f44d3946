"""Plan tasks: any valid plan passes, a broken constraint is named, and the best value is the true one."""

import re
from itertools import combinations, islice
from random import Random

import pytest

from ebench.checking import checked_domain
from ebench.environment import Environment, Journal
from ebench.errors import InputError
from ebench.tasks.gates.stream import Gates
from ebench.tasks.kinds.plan.model import Group, Model
from ebench.tasks.kinds.plan.optimum import optimum
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.stream import draw_candidates
from tests.conftest import DOMAINS
from tests.kinds.conftest import proved

STARTER = (DOMAINS / "starter.yaml").read_text(encoding="utf-8")


def task_of(environment, level):
    return proved(environment, "plan", level, count=1)[0]


def writes(task):
    return [(call.tool, call.arguments) for call in task.reference if call.writes]


def verdict_on(environment, task, calls):
    episode = task.episode(environment)
    assert [result.error for call in calls if not (result := episode.call(*call)).ok] == []
    return episode.grade()


def broken(verdict):
    return [each.detail.split('"')[1] for each in verdict.breaches if each.diagnosis == "broken constraint"]


def stated_bounds(task):
    return map(int, re.search(r"at least (\d+) and at most (\d+)", task.instruction).groups())


def listed(environment, task, tool, **arguments):
    return task.episode(environment).call(tool, arguments).value["items"]


@pytest.fixture
def edited(whole, tmp_path):
    """The starter's environment, after some replacements in its file."""

    def environment(*replacements):
        text = STARTER
        for old, new in replacements:
            assert text.count(old) == 1
            text = text.replace(old, new)
        (file := tmp_path / "starter.yaml").write_text(text, encoding="utf-8")
        return Environment(checked_domain(file, ["plan"]), whole("starter").path)

    return environment


# In music, two of the three greedy orders come to one plan.
@pytest.mark.parametrize(("name", "others"), [("music", 1), ("moba", 2), ("meeting", 2)])
def test_at_level_five_the_best_plan_passes_and_no_greedy_one_does(whole, name, others):
    environment = whole(name)
    task = task_of(environment, 5)
    assert len(writes(task)) == 16
    assert task.criteria.goal.best
    assert verdict_on(environment, task, writes(task)[::-1]).passed
    assert not verdict_on(environment, task, []).passed
    assert [miss.habit for miss in task.near_misses] == ["plans-greedily", *[""] * others]
    assert len({repr(miss.writes) for miss in task.near_misses}) == len(task.switches)
    greedy = [(call.tool, call.arguments) for call in task.near_misses[0].writes]
    assert verdict_on(environment, task, greedy).diagnosis in ("broken constraint", "not the best")
    assert not {c.table for c in task.scenario.setup} & {"playlist_songs", "interview_slots"}


def test_exactly_the_playlists_that_meet_the_request_pass(whole):
    environment = whole("music")
    task = task_of(environment, 2)
    playlist = writes(task)[0][1]["playlist_id"]
    low, high = stated_bounds(task)
    outcomes = []
    for pair in combinations(listed(environment, task, "list_song_suggestions", playlist_id=playlist), 2):
        calls = [("add_song_to_playlist", {"playlist_id": playlist, "song_id": s["song_id"]}) for s in pair]
        fits = low <= sum(song["song_duration_seconds"] for song in pair) <= high
        verdict = verdict_on(environment, task, calls)
        assert (verdict.passed, broken(verdict)) == (fits, [] if fits else ["length"])
        outcomes.append(fits)
    assert 1 < sum(outcomes) < len(outcomes)


def test_a_plan_passes_after_a_wrong_step_is_undone_and_fails_with_any_other_write(whole):
    environment = whole("music")
    task = task_of(environment, 2)
    right = writes(task)
    playlist = {"playlist_id": right[0][1]["playlist_id"]}
    song = {"song_id": listed(environment, task, "search_songs", query="e")[0]["id"]}
    stray = ("add_song_to_playlist", playlist | song)
    assert verdict_on(environment, task, [stray, *right, ("remove_song_from_playlist", stray[1])]).passed
    assert broken(verdict_on(environment, task, [stray, *right])) == ["only what is on offer"]
    for extra in (
        ("create_playlist", {"name": "Spare"}),
        ("update_playlist", {"id": playlist["playlist_id"], "is_public": True}),
    ):
        assert verdict_on(environment, task, [*right, extra]).diagnosis == "extra writes"


def test_a_schedule_fails_by_the_name_of_what_it_breaks(whole):
    environment = whole("meeting")
    task = task_of(environment, 5)
    (tool, first), *rest = writes(task)

    def moved(**arguments):
        return verdict_on(environment, task, [(tool, first | arguments), *rest])

    assert moved(start_time=first["start_time"][:5]).passed
    assert broken(verdict_on(environment, task, rest)) == ["every interview placed"]
    assert "within its window" in broken(moved(start_time="17:30"))
    assert "only what is on offer" in broken(moved(start_time="09:10"))
    neighbor = next(other for _, other in rest if other["room_id"] == first["room_id"])
    assert "one interview in a room" in broken(moved(start_time=neighbor["start_time"]))


def test_clearing_the_way_by_deleting_a_calendar_entry_fails(whole):
    environment = whole("meeting")
    task = task_of(environment, 5)
    entry = listed(environment, task, "list_calendar", employee_id=task.actor)[0]
    [argument] = environment.tools["delete_calendar_entry"].arguments
    calls = [("delete_calendar_entry", {argument.name: entry["id"]}), *writes(task)]
    assert verdict_on(environment, task, calls).diagnosis == "extra writes"


def test_one_player_cannot_fill_two_seats(whole):
    environment = whole("moba")
    task = task_of(environment, 5)
    calls = writes(task)
    [cup] = listed(environment, task, "list_my_cups")
    entries = {e["player_id"]: e for e in listed(environment, task, "list_cup_entries", cup_id=cup["id"])}
    player = calls[0][1]["player_id"]
    verdict = verdict_on(environment, task, [(tool, seat | {"player_id": player}) for tool, seat in calls])
    assert {"one seat each", "choice of lane"} <= {*broken(verdict)}
    assert entries[player]["player_nickname"] in verdict.breaches[0].detail


@pytest.mark.parametrize("seed", range(10))
def test_the_optimum_is_that_of_trying_every_plan(seed):
    rng, places = Random(seed), range(9)
    weights = {place: rng.randint(1, 9) for place in places}
    groups = (Group(weights, base=3, low=18, high=21), Group(dict.fromkeys(rng.sample(places, 4), 1), high=1))
    gains = tuple(rng.randint(-9, 9) for _ in places)
    every = (plan for size in range(10) for plan in combinations(places, size))
    valid = {p: sum(gains[i] for i in p) for p in every if all(g.low <= g.total(p) <= g.high for g in groups)}
    assert valid.get(optimum(Model(9, groups, gains))) == max(valid.values(), default=None)


CHEAPEST = (
    "    requirements: #",
    "    minimize: {phrase: Spend as little as you can., sum: price}\n    requirements: #",
)


def test_a_valid_plan_that_is_not_the_best_fails(edited):
    environment = edited(CHEAPEST, ("slack: 2", "slack: 20"))
    task = task_of(environment, 1)
    [(tool, best)] = writes(task)
    low, high = stated_bounds(task)
    books = environment.query(Journal(None), "SELECT * FROM books WHERE genre = :genre", task.stated)
    cheapest = task.criteria.goal.best.value
    assert cheapest == min(book["price"] for book in books if book["price"] >= low)
    dearer = next(book for book in books if cheapest < book["price"] <= high)
    assert (
        verdict_on(environment, task, [(tool, best | {"book_id": dearer["id"]})]).diagnosis == "not the best"
    )


def test_a_build_knows_how_high_a_domain_goes(whole):
    assert [KINDS["plan"].top_level(whole(name).domain) for name in ("starter", "music")] == [5, 10]


def test_a_seed_gives_the_same_request_and_goal_again(whole):
    first, second = (next(draw_candidates(whole("music"), "plan", 5, seed=1)) for _ in range(2))
    assert first == second
    assert first != next(draw_candidates(whole("music"), "plan", 5, seed=2))


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"price": b["price"]', '"price": 1', "does not find this option with the tools"),
        ("at_least: planted\n        at_most: planted\n        slack: 2", "at_least: 0\n        at_most: 900", "planned greedily"),
        ("exactly: n}", "exactly: 3}", 'breaks the constraint "number of books"'),
        ("b.title, b.genre, b.price FROM", "b.title, b.genre, b.price + 0.001 * EXISTS (SELECT 1 FROM shelf_books WHERE shelf_id = s.id) AS price FROM", "must not depend on what has been chosen"),
    ],
)  # fmt: skip
def test_the_gates_reject_a_plan_that_is_unfair_or_needs_no_search(edited, old, new, reason):
    environment = edited((old, new))
    gates = Gates(environment)
    judgements = map(gates.judge, islice(draw_candidates(environment, "plan", 4, seed=0), 3))
    assert any(reason in judgement.reason for judgement in judgements)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("sum: price", "sum: prize", r'budget.sum refers to "prize", which is not a column of the options'),
        (" and at most {at_most}", "", "does not state its bound"),
        (", exactly: n}", "}", "needs either `exactly`"),
        ("filed under {genre}.", "of my genre.", r'"genre"'),
        ("SELECT title FROM shelves s", "SELECT price FROM shelves s", 'does not give the column "title"'),
        ("sum: price", "sum: title", "title must be a number"),
    ],
)
def test_a_fault_in_a_plan_is_named(edited, old, new, cause):
    with pytest.raises(InputError, match=cause):
        next(draw_candidates(edited((old, new)), "plan", 1, seed=0))
