# The smallest domain that needs a chain of bindings: attendees, their slot, its room, linked writes.
now: 2026-03-02 08:00:00
actor: staff
tables:
  staff:
    noun: colleague
    label: name
    rows: 40
    columns:
      id: {generated: true, prefix: st_}
      name: {unique: true, fill: {faker: name}}
      team: {values: [Design, Sales]}
      level: {type: integer, fill: {range: [1, 9]}}
  rooms:
    label: name
    rows: 12
    columns:
      id: {generated: true, prefix: rm_}
      name: {unique: true, fill: {faker: city}}
      seats: {type: integer, unique: true, fill: {range: [3, 40]}}
  meetings:
    label: title
    rows: 60
    columns:
      id: {generated: true, prefix: mt_}
      title: {fill: {faker: catch_phrase}}
      room_id: {references: rooms}
      starts_at: {type: datetime, fill: {range: ["2026-03-02 09:00:00", "2026-03-02 17:00:00"], step: 1h}}
  invitations:
    key: [meeting_id, staff_id]
    rows: {per: meeting_id, range: [0, 1]}
    columns:
      meeting_id: {references: meetings}
      staff_id: {references: staff}
tools:
  list_team: {kind: list, table: staff, by: team, page_size: 8, description: Lists a team.}
  list_rooms: {kind: list, table: rooms, description: Lists the rooms.}
  list_meetings: {kind: list, table: meetings, description: Lists the meetings. Each lasts an hour.}
  list_invitations:
    {kind: list, table: invitations, by: staff_id, show: [meeting_id.starts_at], description: When someone is busy.}
  create_meeting:
    kind: insert
    table: meetings
    description: Books a room for an hour.
    takes: [title, room_id, starts_at]
    guards:
      - when: EXISTS (SELECT 1 FROM meetings WHERE room_id = :room_id AND starts_at = :starts_at)
        message: The room is taken.
  invite: {kind: insert, table: invitations, takes: [meeting_id, staff_id], description: Invites someone.}
derive: listed
parts:
  list_team: {phrase: "the people in {team}"}
  list_rooms: {phrase: the rooms}
  staff.level: {at_least: "at level {n} or above", at_most: "at level {n} or below"}
  rooms.seats: {least: with the fewest seats, weight: 0}
  first_free_hour:
    kind: value
    takes: {attendees: {set: staff}}
    phrase: the first full hour today, from 09:00 on, when all of {attendees} are free
    sql: >-
      WITH RECURSIVE hours(start) AS (
        SELECT datetime(date(:now), '+9 hours') UNION ALL SELECT datetime(start, '+1 hour') FROM hours LIMIT 9)
      SELECT start, datetime(start, '+1 hour') AS end FROM hours WHERE NOT EXISTS (
        SELECT 1 FROM invitations i JOIN meetings m ON m.id = i.meeting_id
        WHERE i.staff_id IN :attendees AND m.starts_at = start) ORDER BY start LIMIT 1
    code: |
      busy = [i["meeting_starts_at"] for one in attendees for i in pages(list_invitations, staff_id=one)]
      start = now[:10] + " 09:00:00"
      while start in busy:
          start = shift(start, hours=1)
      return {"start": start, "end": shift(start, hours=1)}
  seats_all:
    kind: condition
    of: rooms
    weight: 0
    takes: {attendees: {set: staff}}
    phrase: that seat all of {attendees}
    sql: x.seats >= json_array_length(:attendees)
    code: x["seats"] >= len(attendees)
    near_misses: {wanted a spare seat: x.seats > json_array_length(:attendees)}
  free_then:
    kind: condition
    of: rooms
    takes: {slot: {value: first_free_hour}}
    phrase: that are free at {slot}
    sql: NOT EXISTS (SELECT 1 FROM meetings WHERE room_id = x.id AND starts_at = :slot_start)
    code: not any(m["room_id"] == x["id"] and m["starts_at"] == slot["start"] for m in pages(list_meetings))
  book:
    kind: action
    weight: 0
    of: meetings
    gives: meeting
    takes: {slot: {value: first_free_hour}, room: {row: rooms}}
    states: {title: [Kickoff, Retro]}
    phrase: create the meeting "{title}" in {room} at {slot}
    code: return create_meeting(title=title, room_id=room, starts_at=slot["start"])["id"]
  invite_all:
    kind: action
    weight: 0
    takes: {meeting: {row: meetings}, attendees: {set: staff}}
    phrase: invite {attendees} to {meeting}
    code: |
      for one in attendees:
          invite(meeting_id=meeting, staff_id=one)
  schedule:
    kind: recipe
    takes:
      attendees: {set: staff, say: "The attendees are {it}.", called: the attendees}
      slot: {value: first_free_hour, say: "Find {it}.", called: that time}
      room: {row: rooms, must: [seats_all, free_then], least: rooms.seats, filters: [0, 0]}
    do: [book, invite_all]
