"""Each way to undo a write in a bundled domain, and whether it leaves a trace."""

import pytest

from ebench.environment import Journal
from ebench.grading import grade
from tests.domains.meeting import ELEVEN, NOON, TEN
from tests.domains.test_write_tools import SPECIFIED, environments  # noqa: F401 (a fixture)

NEW = object()
"""Stands for the key of the first row that was created."""


def call(tool, **arguments):
    return tool, arguments


def there_and_back(there, back, **arguments):
    return [call(there, **arguments), call(back, **arguments)]


BOOK, RELEASE = call("book_room", meeting_id="audit", room_id="elm"), call("release_room", meeting_id="audit")
CREATE = call("create_meeting", title="Plan", starts_at=TEN, ends_at=ELEVEN)
MISTITLED = call("create_meeting", title="Pan", starts_at=TEN, ends_at=ELEVEN)
CANCEL = call("cancel_meeting", meeting_id=NEW)
MOVE = call("reschedule_meeting", meeting_id="budget", starts_at=ELEVEN, ends_at=NOON)
UNRATE, RATE = call("remove_rating", song_id="s1"), call("rate_song", song_id="s1", stars=5)
RERATE = call("change_rating", song_id="s1", stars=5)
SEND = call("send_message", chat_id="crew", body="Hello")
SHELVED = {"shelf_id": "travel", "book_id": "b1"}

NO_TRACE = [
    ("meeting", [BOOK], [BOOK, RELEASE, BOOK]),
    ("meeting", [CREATE], [MISTITLED, CANCEL, CREATE]),
    ("meeting", [CREATE], [MISTITLED, call("book_room", meeting_id=NEW, room_id="fir"), CANCEL, CREATE]),
    ("meeting", [], there_and_back("remove_contact", "add_contact", employee_id="ana")),
    ("meeting", [], [call("create_chat", name="Oops"), call("dissolve_chat", id=NEW)]),
    ("meeting", [], there_and_back("invite_participant", "remove_participant", meeting_id="audit", employee_id="di")),
    ("meeting", [], [call("respond_to_invitation", meeting_id="hiring", response=r) for r in ("declined", "accepted")]),
    ("music", [RERATE], [UNRATE, RATE]),
    ("music", [], there_and_back("unfavorite_song", "favorite_song", song_id="s1")),
    ("music", [], there_and_back("unfollow_artist", "follow_artist", artist_id="a1")),
    ("music", [], there_and_back("unsave_album", "save_album", album_id="al1")),
    ("music", [], there_and_back("unsave_playlist", "save_playlist", playlist_id="run")),
    ("music", [], there_and_back("unlike_comment", "like_comment", comment_id="c2")),
    ("moba", [], [call("unblock_player", blocked_id="fay"), call("block_player", blocked_id="fay", reason="spam")]),
    ("moba", [], [call("end_bond", player_id="ned"), call("create_bond", player_id="ned", bond="rival")]),
    ("starter", [], there_and_back("remove_book_from_shelf", "add_book_to_shelf", **SHELVED)),
    ("starter", [], [call("delete_shelf", id="travel"), call("create_shelf", name="Travel", is_public=True),
                     call("add_book_to_shelf", shelf_id=NEW, book_id="b1")]),
]  # fmt: skip
A_TRACE = [
    ("meeting", [BOOK], [BOOK, RELEASE]),
    ("meeting", [BOOK], [call("release_room", meeting_id="budget"), BOOK,
                         call("book_room", meeting_id="budget", room_id="elm")]),
    ("meeting", [CREATE], [MISTITLED, call("invite_participant", meeting_id=NEW, employee_id="bo"), CANCEL, CREATE]),
    ("meeting", [], [MOVE, call("reschedule_meeting", meeting_id="budget", starts_at=TEN, ends_at=ELEVEN)]),
    ("meeting", [SEND], [SEND, SEND]),
    ("meeting", [], there_and_back("remove_chat_member", "add_chat_member", chat_id="crew", employee_id="ana")),
    ("meeting", [], there_and_back("remove_participant", "invite_participant", meeting_id="audit", employee_id="ana")),
    ("music", [RERATE], [UNRATE]),
    ("music", [RERATE], [UNRATE, call("rate_song", song_id="s1", stars=4)]),
    ("music", [RERATE], [UNRATE, call("rate_song", song_id="s1", stars=3)]),
    ("music", [], there_and_back("remove_song_from_playlist", "add_song_to_playlist", playlist_id="gym", song_id="s1")),
    ("moba", [], there_and_back("withdraw_friend_request", "send_friend_request", recipient_id="dee")),
    ("moba", [], [call("block_player", blocked_id="bo", reason="spam"), call("unblock_player", blocked_id="bo")]),
]  # fmt: skip


def changes(environment, actor, calls):
    journal, new = Journal(actor), None
    for tool, arguments in calls:
        result = environment.call(journal, tool, {k: new if v is NEW else v for k, v in arguments.items()})
        if new is None and tool.startswith("create"):
            new = result.get("id")
    return journal.changes(environment.domain)


@pytest.mark.parametrize(
    ("name", "asked", "done", "passed"),
    [(*case, True) for case in NO_TRACE] + [(*case, False) for case in A_TRACE],
    ids=lambda value: "+".join(tool for tool, _ in value) if isinstance(value, list) else None,
)
def test_a_detour_passes_only_if_it_leaves_no_trace(environments, name, asked, done, passed):  # noqa: F811
    environment = environments[name]
    expected, actual = (changes(environment, SPECIFIED[name].ACTOR, calls) for calls in (asked, done))
    assert grade(environment.domain, expected, actual).passed == passed
