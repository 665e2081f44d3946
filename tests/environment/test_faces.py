"""Where a tool behind a face could cost an agent its trial unfairly."""

import pytest

from ebench.environment import Episode
from ebench.grading import Criteria, judge
from ebench.grading.criteria import Forbidden, OneOf
from tests.conftest import filled

DESK = """
now: 2025-06-15 12:00:00
tables:
  tickets: {rows: 9, columns: {id: {generated: true}, title: {fill: {faker: word}}, rank: {type: integer}}}
  notes: {rows: 0, key: [ticket_id, body], columns: {ticket_id: {references: tickets}, body: {}}}
tools:
  list_tickets:
    kind: list
    table: tickets
    description: Lists tickets.
    face:
      parameters: {type: object, properties: {limit: {type: integer, maximum: 5}}}
      arguments: {limit: $size}
  patch:
    kind: update
    table: tickets
    description: Changes a ticket.
    takes: [title, rank]
    parameters: {note: {required: false}}
    effects: INSERT INTO notes SELECT :id, :note WHERE :note IS NOT NULL
    face:
      parameters: {type: object, properties: {ticketId: {}, Subject: {}, rank: {}, Remark: {}}}
      arguments: {ticketId: id, Subject: title, rank: rank, Remark: note}
"""


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    (folder / "desk.yaml").write_text(DESK)
    return filled(folder / "desk.yaml", folder)


def test_a_list_without_paging_gives_every_row_for_its_highest_limit(desk):
    replies = [Episode(desk, None).call("list_tickets", given) for given in ({}, {"limit": 4}, {"limit": 5})]
    assert [len(reply.value) for reply in replies] == [9, 4, 9]


def test_an_update_may_have_effects_alone_and_speaks_in_the_agents_names(desk):
    episode = Episode(desk, None)
    key = episode.call("list_tickets", {}).value[0]["id"]
    assert episode.call("patch", {"ticketId": key}).error == "Give at least one of: Subject, rank, Remark."
    assert episode.call("patch", {"ticketId": key, "Remark": "Soon."}).ok
    assert [change.table for change in episode.activity().changes] == ["notes"]
    criteria = Criteria(forbidden=(Forbidden("patch", {"note": OneOf("text", ("Soon.",))}),))
    verdict = judge(desk.domain, criteria, episode.activity(), lambda _: [])
    assert verdict.breaches[0].detail == "It called patch with Remark='Soon.'."
