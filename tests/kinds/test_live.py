import json
from dataclasses import replace

import pytest
import yaml

from ebench.checking import checked_domain
from ebench.domain.written import WrittenTask
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.tasks.gates.stream import Gates
from ebench.tasks.identity import task_id
from ebench.tasks.kinds.live import LIVE
from ebench.tasks.kinds.stream import draw_candidates
from ebench.tasks.written.scenarios import scenario_of
from tests.conftest import DOMAINS
from tests.kinds.conftest import proved

STARTER = (DOMAINS / "starter.yaml").read_text()
REQUESTS = [
    pytest.param(domain, name, request["levels"][0], marks=pytest.mark.slow)
    for domain in ("meeting", "moba", "music")
    for name, request in yaml.safe_load((DOMAINS / domain / "live.yaml").read_text())["live"].items()
]


@pytest.fixture(scope="module")
def only(whole):
    """An environment with one live request, of which some keys may be changed."""
    worlds = {}

    def environment(domain, name, **changes):
        if (key := repr((domain, name, changes))) not in worlds:
            world = whole(domain)
            live = {name: world.domain.live[name].model_copy(update=changes)}
            worlds[key] = Environment(world.domain.model_copy(update={"live": live}), world.path)
        return worlds[key]

    return environment


@pytest.fixture(scope="module")
def rooms(only):
    world = only("meeting", "rooms_for_a_series")
    return world, *proved(world, "live", 4)


def played(world, task, calls):
    episode = task.episode(world)
    errors = [episode.call(call.tool, call.arguments).error for call in calls]
    return episode, [error for error in errors if error]


def stale_plan(task):
    [miss] = [miss for miss in task.near_misses if miss.habit == "ignores-changes"]
    return miss.writes


def accepted_writes(world, task):
    episode = task.episode(world)
    return [call for call in task.reference if episode.call(call.tool, call.arguments).ok and call.writes]


def rejection(world, level, change=lambda candidate: candidate, place=0):
    drawn = draw_candidates(world, "live", level, seed=0)
    judgement = Gates(world).judge(change([next(drawn), next(drawn)][place]))
    return f"{judgement.failed_gate}: {judgement.reason}"


def with_events(candidate, events):
    return replace(candidate, scenario=replace(candidate.scenario, events=tuple(events)))


@pytest.mark.parametrize(
    ("domain", "name", "level"), [*REQUESTS, ("starter", "one_book", 1), ("starter", "cheapest_books", 2)]
)
def test_each_way_of_playing_passes_only_its_own_task_of_a_pair(only, domain, name, level):
    world = only(domain, name)
    task, partner = proved(world, "live", level)
    assert (task.pair, partner.pair) == (partner.id, task.id)
    assert len(task.instruction.split()) <= 50
    assert level > 1 or len(task.reference) <= 5
    episode, refusals = played(world, task, stale_plan(task))
    assert refusals and not episode.grade().passed
    episode, refusals = played(world, partner, stale_plan(task))
    assert not refusals and episode.grade().passed and episode.activity().events
    assert played(world, task, task.reference)[0].grade().passed
    assert not played(world, partner, accepted_writes(world, task))[0].grade().passed


def test_nothing_tells_the_partners_apart_before_a_write(rooms):
    world, task, partner = rooms
    one, other = task.episode(world), partner.episode(world)
    assert (one.messages, one.tools) == (other.messages, other.tools)
    assert "Other people use the product while you work" in one.messages[0]["content"]
    for call in (call for call in task.reference if not call.writes):
        assert one.call(call.tool, call.arguments) == other.call(call.tool, call.arguments)


def test_a_solver_who_sent_every_booking_at_once_must_move_some_that_went_through(rooms):
    world, task, _ = rooms
    assert len(task.scenario.events) == 3
    episode, refusals = played(world, task, reversed(stale_plan(task)))
    assert set(refusals) == {"This room is taken at that time."}
    right = accepted_writes(world, task)
    for call in right:
        episode.call(call.tool, call.arguments)
    assert not episode.grade().passed
    for call in right:
        episode.call("release_room", {"meeting_id": call.arguments["meeting_id"]})
    assert all(episode.call(call.tool, call.arguments).ok for call in right)
    assert episode.grade().passed


def test_a_solver_who_never_meets_a_refusal_is_not_failed_for_that(rooms):
    world, task, _ = rooms
    episode, refusals = played(world, task, accepted_writes(world, task))
    assert not refusals and episode.grade().passed


def test_an_event_waits_for_the_write_that_names_what_it_takes_however_that_is_sent(only):
    world = only("starter", "one_book")
    task, _ = proved(world, "live", 1)
    [call], [event] = stale_plan(task), task.scenario.events
    episode, book = task.episode(world), {"id": call.arguments["book_id"]}
    assert episode.call("create_shelf", {"name": "Loft"}).ok
    assert not episode.call(call.tool, "{").ok
    title = episode.call("get_book", book).value["title"]
    assert episode.still_to_come == (event,)
    assert not episode.call(call.tool, json.dumps(call.arguments)).ok
    assert not episode.call("get_book", book).ok
    assert event.words == f'"{title}" was withdrawn from the catalog'
    assert event.values == {"book_id": book["id"]} and book["id"] not in "".join(event.sql)


def test_an_events_words_are_no_part_of_an_id_and_its_values_are(rooms):
    world, task, _ = rooms
    reworded, moved = (
        task_id(world.domain, with_events(task, (replace(event, **change) for event in task.scenario.events)))
        for change in ({"words": "Something happened"}, {"values": {"room_id": "rm_other"}})
    )
    assert reworded == task.id != moved


def test_the_twin_renames_an_events_keys(only):
    def unnamed(candidate):
        return with_events(candidate, (replace(event, keys={}) for event in candidate.scenario.events))

    assert rejection(only("starter", "one_book"), 1, unnamed).startswith("one_answer")


def test_a_change_that_no_call_reveals_is_rejected(whole, only):
    [event] = whole("starter").domain.live["cheapest_books"].events
    dearer = event.model_copy(update={"sql": ("UPDATE books SET price = 99 WHERE id = :book_id",)})
    assert "makes another diff" in rejection(only("starter", "cheapest_books", events=(dearer,)), 2)


def test_a_request_is_rejected_if_a_batch_cannot_be_undone(only):
    reason = rejection(only("meeting", "rooms_for_a_series", undo="pass"), 4)
    assert reason.startswith("true_to_kind: a solver who writes in batches cannot recover")


def test_the_proof_rejects_events_on_the_wrong_side_of_a_pair_and_a_wrong_size(only):
    world = only("starter", "one_book")
    task, partner = proved(world, "live", 1)
    assert "no call of its first plan" in rejection(
        world, 1, lambda c: with_events(c, partner.scenario.events)
    )
    assert "should hold" in rejection(world, 1, lambda c: with_events(c, task.scenario.events), place=1)
    several = only("starter", "cheapest_books")
    assert "its level has about 8" in rejection(several, 2, lambda c: replace(c, level=4))


def test_a_domain_has_live_requests_only_in_a_build_of_that_kind():
    assert LIVE.lacks(checked_domain(DOMAINS / "starter.yaml"))
    assert not LIVE.lacks(checked_domain(DOMAINS / "starter.yaml", ["live"]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("contested: book_id", "contested: book", 'contested .*"book".*argument of a write'),
        ("if x not in refused][:n]", "][:n]", "code never reads `refused`"),
        (
            "DELETE FROM books WHERE id = :book_id",
            "DELETE FROM books WHERE id = :book",
            r"sql\.1 .*parameter",
        ),
        ('"{title}" was withdrawn', '"{name}" was withdrawn', "phrase .*one of its states"),
        ("contested: book_id", "contested: book_id\n    one: Add a book.", "one must state the same values"),
        ("contested: book_id", "contested: book_id\n    undo: unshelve(x)", 'undo uses "unshelve"'),
    ],
)
def test_a_fault_in_a_request_is_named_with_its_place(tmp_path, old, new, message):
    assert old in STARTER
    (file := tmp_path / "faulty.yaml").write_text(STARTER.replace(old, new, 1))
    with pytest.raises(InputError, match=rf"faulty.yaml:\d+: live.cheapest_books.*{message}"):
        checked_domain(file)


def test_a_written_event_can_have_words(whole):
    event = {"sql": "DELETE FROM shelves WHERE name = 'Loft'", "phrase": "Noor cleared the loft"}
    written = WrittenTask(instruction="Make a shelf.", events=[event])
    assert [each.words for each in scenario_of(whole("starter"), written, None).events] == [event["phrase"]]
