# No set of people holds the asker, so each action says in so many words what it does about them.
derive: listed

parts:
  # People: where they come from
  two_departments:
    kind: source
    of: employees
    states:
      first: &nearby_department >-
        SELECT d.name FROM departments d JOIN employees e ON e.id = :me WHERE d.id <> e.department_id AND d.office_id = e.office_id
      second: SELECT name FROM departments WHERE name <> :first AND id <> (SELECT department_id FROM employees WHERE id = :me)
    phrase: ["the people in the {first} and {second} departments", "the members of the {first} and {second} departments"]
    shows: &listed [name, level, status, office_city, hired_on]
    sql: SELECT e.id FROM employees e JOIN departments d ON d.id = e.department_id WHERE d.name IN (:first, :second)
    code: |
      found = [d["id"] for d in pages(list_departments) if d["name"] in (first, second)]
      return [e for d in found for e in pages(list_department_members, department_id=d)]
    weight: 3
  one_department:
    kind: source
    of: employees
    states: {department: *nearby_department}
    phrase: the people in the {department} department
    shows: *listed
    sql: SELECT e.id FROM employees e JOIN departments d ON d.id = e.department_id WHERE d.name = :department
    code: '[e for d in pages(list_departments) if d["name"] == department for e in pages(list_department_members, department_id=d["id"])]'
  my_department:
    kind: source
    of: employees
    phrase: the people in my department
    shows: *listed
    sql: SELECT id FROM employees WHERE department_id = (SELECT department_id FROM employees WHERE id = :me)
    code: pages(list_department_members, department_id=once(get_employee, id=me)["department_id"])
  my_reports:
    kind: source
    of: employees
    phrase: my direct reports
    outside: who don't report directly to me
    sql: SELECT id FROM employees WHERE manager_id = :me
    code: '[e["id"] for e in pages(list_my_reports)]'
    weight: 0.6
  my_contacts:
    kind: source
    of: employees
    phrase: my contacts
    outside: who aren't in my contacts
    sql: SELECT employee_id FROM contacts WHERE owner_id = :me
    code: '[c["employee_id"] for c in pages(list_my_contacts)]'
    weight: 0.5
  in_chat:
    kind: source
    of: employees
    takes: {chat: &my_chat {row: chats, from: owned_chats, among: chat_size}}
    phrase: the members of {chat}
    inside: who are in {chat}
    outside: who aren't in {chat} yet
    sql: SELECT employee_id FROM chat_members WHERE chat_id = :chat
    code: '[m["employee_id"] for m in pages(list_chat_members, chat_id=chat)]'
  invited_before:
    kind: source
    of: employees
    takes: {past: {row: meetings, from: my_past_meetings}}
    phrase: the people who were invited to {past}
    sql: SELECT employee_id FROM participants WHERE meeting_id = :past
    code: '[p["employee_id"] for p in pages(list_participants, meeting_id=past)]'
    tags: dependency
  invited:
    kind: source
    of: employees
    takes: {meeting: &my_meeting {row: meetings, from: my_meetings}}
    phrase: the people invited to {meeting}
    outside: who haven't been invited to {meeting}
    sql: SELECT employee_id FROM participants WHERE meeting_id = :meeting
    code: '[p["employee_id"] for p in pages(list_participants, meeting_id=meeting)]'
    weight: 0
  not_declined:
    kind: source
    of: employees
    takes: {meeting: *my_meeting}
    phrase: the participants of {meeting} who haven't declined
    sql: SELECT employee_id FROM participants WHERE meeting_id = :meeting AND response <> 'declined'
    code: '[p["employee_id"] for p in pages(list_participants, meeting_id=meeting) if p["response"] != "declined"]'
    weight: 0
  optional_participants:
    kind: source
    of: employees
    takes: {meeting: *my_meeting}
    phrase: the optional participants of {meeting}
    sql: SELECT employee_id FROM participants WHERE meeting_id = :meeting AND role = 'optional'
    code: '[p["employee_id"] for p in pages(list_participants, meeting_id=meeting) if p["role"] == "optional"]'
    weight: 0

  # People: what can be asked of them
  active:
    kind: condition
    of: employees
    phrase: who are active (not on leave or departed)
    sql: x.status = 'active'
    code: x["status"] == "active"
    near_misses: {kept people who are on leave: x.status <> 'departed'}
    weight: 0
  not_me:
    kind: condition
    of: employees
    phrase: who aren't me
    sql: x.id <> :me
    code: x["id"] != me
    weight: 0
  level:
    kind: measure
    of: employees
    thresholds: [3, 4, 5, 6, 7]
    at_least: who are at level {n} or above
    more_than: who are above level {n}
    at_most: who are at level {n} or below
    less_than: who are below level {n}
    most: with the highest level
    sql: x.level
    code: x["level"]
    weight: 3
  hired:
    kind: measure
    of: employees
    type: time
    at_least: who were hired on or after {n}
    less_than: who were hired before {n}
    most: with the latest hire date
    least: with the earliest hire date
    sql: x.hired_on
    code: x["hired_on"]
    weight: 1.5
  based_in:
    kind: condition
    of: employees
    states: {city: &my_city "SELECT o.city FROM offices o JOIN employees e ON e.office_id = o.id WHERE e.id = :me"}
    phrase: who are based in {city}
    opposite: who are based outside {city}
    sql: x.office_id = (SELECT id FROM offices WHERE city = :city)
    code: x["office_city"] == city
    weight: 1.5
  permanent:
    kind: condition
    of: employees
    phrase: who aren't contractors
    sql: x.employment = 'permanent'
    code: x["employment"] == "permanent"
  not_remote:
    kind: condition
    of: employees
    phrase: whose work mode is on-site or hybrid
    sql: x.work_mode <> 'remote'
    code: x["work_mode"] != "remote"
    weight: 0.7
  manages_nobody:
    kind: condition
    of: employees
    phrase: who have no direct reports
    sql: NOT EXISTS (SELECT 1 FROM employees WHERE manager_id = x.id)
    code: x["direct_reports"] == 0
    weight: 0
  outside_my_department:
    kind: condition
    of: employees
    within: [in_chat, invited, invited_before, my_contacts]
    phrase: who aren't in my department
    sql: x.department_id <> (SELECT department_id FROM employees WHERE id = :me)
    code: x["department_id"] != once(get_employee, id=me)["department_id"]
  not_just_transferred:
    kind: condition
    of: employees
    within: my_department
    states: {since: ["2025-07-01", "2025-07-15", "2025-08-01"]}
    phrase: who didn't transfer into the department on or after {since}
    sql: NOT EXISTS (SELECT 1 FROM transfers WHERE employee_id = x.id AND to_department_id = x.department_id AND transferred_on >= :since)
    code: |
      moves = pages(list_transfers, to_department_id=once(get_employee, id=me)["department_id"])
      return not any(t["employee_id"] == x["id"] and t["transferred_on"] >= since for t in moves)
  entries_that_week:
    kind: measure
    of: employees
    within: [my_reports, my_department, one_department, invited]
    thresholds: [2, 3, 4, 5]
    at_most: who have no more than {n} confirmed calendar entries from 2025-09-22 through 2025-09-26
    sql: >-
      (SELECT count(*) FROM calendar_entries WHERE employee_id = x.id AND status = 'confirmed'
       AND date(starts_at) BETWEEN '2025-09-22' AND '2025-09-26')
    code: |
      entries = pages(list_calendar, employee_id=x["id"])
      return len([e for e in entries if e["status"] == "confirmed" and "2025-09-22" <= e["starts_at"][:10] <= "2025-09-26"])
    near_misses:
      counted cancelled entries: >-
        (SELECT count(*) FROM calendar_entries WHERE employee_id = x.id AND date(starts_at) BETWEEN '2025-09-22' AND '2025-09-26')
    tags: aggregation
  minutes_there:
    kind: measure
    of: employees
    within: invited_before
    takes: {past: {row: meetings}}
    thresholds: [15, 20, 25, 30, 45, 60]
    at_least: who attended it for at least {n} minutes
    less_than: who attended less than {n} minutes of it (no-shows included)
    sql: (SELECT minutes_attended FROM participants WHERE meeting_id = :past AND employee_id = x.id)
    code: '[p["minutes_attended"] for p in pages(list_participants, meeting_id=past) if p["employee_id"] == x["id"]][0]'
    weight: 8
  posted:
    kind: condition
    of: employees
    within: in_chat
    takes: {chat: {row: chats}}
    states: {since: ["2025-08-25", "2025-09-01"]}
    phrase: who have posted there on or after {since}
    opposite: who haven't posted there on or after {since}
    sql: EXISTS (SELECT 1 FROM messages WHERE chat_id = :chat AND sender_id = x.id AND sent_at >= :since)
    code: any(m["sender_id"] == x["id"] and m["sent_at"] >= since for m in pages(list_messages, chat_id=chat))
    leaning: 1
    weight: 3
  muted:
    kind: condition
    of: employees
    within: in_chat
    takes: {chat: {row: chats}}
    phrase: who have muted that chat
    opposite: who haven't muted that chat
    sql: (SELECT is_muted FROM chat_members WHERE chat_id = :chat AND employee_id = x.id)
    code: any(m["employee_id"] == x["id"] and m["is_muted"] for m in pages(list_chat_members, chat_id=chat))
    leaning: -1
    weight: 2
  has_not_accepted:
    kind: condition
    of: employees
    within: invited
    takes: {meeting: {row: meetings}}
    phrase: who haven't accepted (tentative doesn't count)
    sql: (SELECT response <> 'accepted' FROM participants WHERE meeting_id = :meeting AND employee_id = x.id)
    code: any(p["employee_id"] == x["id"] and p["response"] != "accepted" for p in pages(list_participants, meeting_id=meeting))
  free_for_it:
    kind: condition
    of: employees
    takes: {meeting: {row: meetings}}
    phrase: who are free for the whole meeting
    sql: >-
      NOT EXISTS (SELECT 1 FROM calendar_entries e JOIN meetings m ON m.id = :meeting
        WHERE e.employee_id = x.id AND e.status = 'confirmed' AND e.starts_at < m.ends_at AND m.starts_at < e.ends_at)
    code: |
      m, entries = once(get_meeting, id=meeting), pages(list_calendar, employee_id=x["id"])
      return not any(e["status"] == "confirmed" and e["starts_at"] < m["ends_at"] and m["starts_at"] < e["ends_at"] for e in entries)
    tags: boundary
    weight: 0
  invited_to_none:
    kind: condition
    of: employees
    takes: {meetings: {set: meetings}}
    phrase: who haven't been invited to any of {meetings}
    sql: NOT EXISTS (SELECT 1 FROM participants WHERE employee_id = x.id AND meeting_id IN :meetings)
    code: not any(p["employee_id"] == x["id"] for m in meetings for p in pages(list_participants, meeting_id=m))
    weight: 0

  # Meetings
  my_meetings:
    kind: source
    of: meetings
    phrase: [the upcoming meetings I organize, the upcoming meetings that I'm organizing]
    named: my meeting {name}
    conditions: {upcoming: status = 'scheduled'}
    shows: &summary [title, starts_at, ends_at, status]
    sql: SELECT id FROM meetings WHERE organizer_id = :me AND status = 'scheduled'
    code: '[m for m in pages(list_my_meetings) if m["status"] == "scheduled"]'
  my_booked_meetings:
    kind: source
    of: meetings
    phrase: the meetings I organize that have a room booked
    named: my meeting {name}
    conditions: {that have a room booked: id IN (SELECT meeting_id FROM bookings WHERE status = 'confirmed')}
    shows: *summary
    sql: SELECT id FROM meetings WHERE organizer_id = :me AND id IN (SELECT meeting_id FROM bookings WHERE status = 'confirmed')
    code: '[m for m in pages(list_my_meetings) if m["status"] == "scheduled" and once(get_meeting, id=m["id"])["room_id"]]'
  all_my_meetings:
    kind: source
    of: meetings
    phrase: the meetings I organize
    shows: *summary
    sql: SELECT id FROM meetings WHERE organizer_id = :me
    code: pages(list_my_meetings)
    weight: 0
  my_past_meetings:
    kind: source
    of: meetings
    phrase: the meetings I organized that have ended
    named: my meeting {name}
    shows: *summary
    sql: SELECT id FROM meetings WHERE organizer_id = :me AND status = 'ended'
    code: '[m for m in pages(list_my_meetings) if m["status"] == "ended"]'
  my_invitations:
    kind: source
    of: meetings
    phrase: the upcoming meetings that I'm invited to
    conditions: {upcoming: m.status = 'scheduled'}
    sql: >-
      SELECT m.id FROM participants p JOIN meetings m ON m.id = p.meeting_id
      WHERE p.employee_id = :me AND m.status = 'scheduled'
    code: '[i["meeting_id"] for i in pages(list_my_invitations) if i["meeting_status"] == "scheduled"]'
  start:
    kind: measure
    of: meetings
    type: time
    at_least: that take place on or after {n}
    less_than: that take place before {n}
    most: with the latest start
    least: with the earliest start
    sql: x.starts_at
    code: x["starts_at"]
  length:
    kind: measure
    of: meetings
    thresholds: [60, 90]
    at_least: that last at least {n} minutes
    more_than: that last longer than {n} minutes
    at_most: that last no more than {n} minutes
    sql: (strftime('%s', x.ends_at) - strftime('%s', x.starts_at)) / 60
    code: int((datetime.fromisoformat(x["ends_at"]) - datetime.fromisoformat(x["starts_at"])).total_seconds()) // 60
  acceptances:
    kind: measure
    of: meetings
    less_than: that have fewer than {n} acceptances (not counting tentative ones)
    at_least: that have at least {n} acceptances (not counting tentative ones)
    most: with the most acceptances (not counting tentative ones)
    conditions: {acceptances: response = 'accepted'}
    sql: (SELECT count(*) FROM participants WHERE meeting_id = x.id AND response = 'accepted')
    code: len([p for p in pages(list_participants, meeting_id=x["id"]) if p["response"] == "accepted"])
    near_misses:
      counted tentative responses: (SELECT count(*) FROM participants WHERE meeting_id = x.id AND response IN ('accepted', 'tentative'))
    leaning: 1
    tags: [aggregation, dependency]
  required_declined:
    kind: condition
    of: meetings
    phrase: that have been declined by a required participant
    sql: EXISTS (SELECT 1 FROM participants WHERE meeting_id = x.id AND role = 'required' AND response = 'declined')
    code: any(p["role"] == "required" and p["response"] == "declined" for p in pages(list_participants, meeting_id=x["id"]))
    near_misses:
      counted optional participants: EXISTS (SELECT 1 FROM participants WHERE meeting_id = x.id AND response = 'declined')
    leaning: -1
    tags: dependency
  unanswered:
    kind: measure
    of: meetings
    at_least: that have at least {n} responses still pending
    sql: (SELECT count(*) FROM participants WHERE meeting_id = x.id AND response = 'pending')
    code: len([p for p in pages(list_participants, meeting_id=x["id"]) if p["response"] == "pending"])
    leaning: -1
    tags: [aggregation, dependency]
  declined_by_me:
    kind: condition
    of: meetings
    phrase: that I've declined
    sql: x.id IN (SELECT meeting_id FROM participants WHERE employee_id = :me AND response = 'declined')
    code: any(i["meeting_id"] == x["id"] and i["response"] == "declined" for i in pages(list_my_invitations))
    weight: 0
  no_agenda:
    kind: condition
    of: meetings
    phrase: that have no agenda
    sql: x.agenda IS NULL
    code: x["agenda"] is None
    leaning: -1
  afternoon:
    kind: condition
    of: meetings
    states: {hour: ["12:00", "13:00", "14:00"]}
    phrase: that start at {hour} or later in the day
    opposite: that start before {hour} on their day
    sql: strftime('%H:%M', x.starts_at) >= :hour
    code: x["starts_at"][11:16] >= hour
  clashing:
    kind: condition
    of: meetings
    phrase: that overlap a confirmed entry for something else on my calendar
    conditions: {for something else: e.meeting_id IS NOT x.id}
    sql: >-
      EXISTS (SELECT 1 FROM calendar_entries e WHERE e.employee_id = :me AND e.status = 'confirmed'
        AND e.meeting_id IS NOT x.id AND e.starts_at < x.ends_at AND x.starts_at < e.ends_at)
    code: |
      others = [e for e in pages(list_calendar, employee_id=me) if e["status"] == "confirmed" and e["meeting_id"] != x["id"]]
      return any(e["starts_at"] < x["ends_at"] and x["starts_at"] < e["ends_at"] for e in others)
    leaning: -1
    tags: boundary
  spare_seats:
    kind: measure
    of: meetings
    within: [my_booked_meetings, all_my_meetings]
    thresholds: [5, 6, 8, 10]
    at_least: whose room has at least {n} more seats than the meeting needs
    sql: >-
      (SELECT r.capacity - 1 - (SELECT count(*) FROM participants WHERE meeting_id = x.id AND response <> 'declined')
       FROM bookings b JOIN rooms r ON r.id = b.room_id WHERE b.meeting_id = x.id AND b.status = 'confirmed')
    code: once(get_room, id=x["room_id"])["capacity"] - x["seats_needed"] if x["room_id"] else None
    weight: 0
    tags: [boundary, dependency]

  # Chats
  owned_chats:
    kind: source
    of: chats
    phrase: the chats I own
    named: ["my {name} chat"]
    conditions: {I own: c.owner_id = :me}
    shows: name
    sql: SELECT c.id FROM chat_members m JOIN chats c ON c.id = m.chat_id WHERE m.employee_id = :me AND c.owner_id = :me
    code: '[{"id": c["chat_id"], "name": c["chat_name"]} for c in pages(list_my_chats) if c["owner_id"] == me]'
  chat_size:
    kind: measure
    of: chats
    most: with the most members
    sql: (SELECT count(*) FROM chat_members WHERE chat_id = x.id)
    code: len(pages(list_chat_members, chat_id=x["id"]))

  # Times
  free_slot:
    kind: value
    takes: {people: {set: employees}}
    states:
      day: ["2025-09-16", "2025-09-17", "2025-09-18", "2025-09-19", "2025-09-22", "2025-09-23", "2025-09-24"]
      minutes: [60, 60, 90, 120]
    phrase: &slot_words
      - the earliest {minutes}-minute slot in working hours, on {day} or later, that starts on the hour or half hour and in which {people} and I are all free
      - the first time on or after {day} when {people} and I are all free for {minutes} minutes, within working hours and starting on the hour or half hour
    # The steps come in order. With an ORDER BY, SQLite would try three weeks of them before it took the first.
    sql: &slot_sql >-
      WITH RECURSIVE steps(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM steps WHERE n < 21 * 18 - 1),
      slots AS (
        SELECT datetime(:day, (n / 18) || ' days', (540 + n % 18 * 30) || ' minutes') AS start,
          datetime(:day, (n / 18) || ' days', (540 + n % 18 * 30 + :minutes) || ' minutes') AS "end"
        FROM steps WHERE n % 18 * 30 + :minutes <= 540),
      busy AS MATERIALIZED (
        SELECT starts_at, ends_at FROM calendar_entries WHERE (employee_id IN :people OR employee_id = :me) AND status = 'confirmed')
      SELECT start, "end" FROM slots WHERE strftime('%w', start) NOT IN ('0', '6')
      AND NOT EXISTS (SELECT 1 FROM busy WHERE starts_at < "end" AND start < ends_at) LIMIT 1
    code: &slot_code |
      busy = [e for one in [me] + people for e in pages(list_calendar, employee_id=one) if e["status"] == "confirmed"]
      for days in range(21):
          opening = shift(day + " 09:00:00", days=days)
          if datetime.fromisoformat(opening).weekday() < 5:
              taken = [e for e in busy if e["starts_at"][:10] == opening[:10]]
              for offset in range(0, 541 - minutes, 30):
                  start, end = shift(opening, minutes=offset), shift(opening, minutes=offset + minutes)
                  if not any(e["starts_at"] < end and start < e["ends_at"] for e in taken):
                      return {"start": start, "end": end}
    tags: boundary
  # It starts after the meeting's own day, so that nobody has to decide whether a meeting blocks itself.
  later_slot:
    kind: value
    takes: {meeting: {row: meetings}, people: {set: employees}}
    states:
      day: SELECT date(starts_at, CASE strftime('%w', starts_at) WHEN '5' THEN '+3 days' ELSE '+1 day' END) FROM meetings WHERE id = :meeting
      minutes: SELECT (strftime('%s', ends_at) - strftime('%s', starts_at)) / 60 FROM meetings WHERE id = :meeting
    phrase: *slot_words
    sql: *slot_sql
    code: *slot_code
    tags: boundary

  # Rooms
  city_rooms:
    kind: source
    of: rooms
    states: {city: *my_city}
    phrase: the rooms in the {city} office
    shows: &room_fields [name, floor, capacity, status]
    sql: SELECT r.id FROM rooms r JOIN offices o ON o.id = r.office_id WHERE o.city = :city
    code: '[r for o in pages(list_offices) if o["city"] == city for r in pages(list_rooms, office_id=o["id"])]'
  other_rooms:
    kind: source
    of: rooms
    takes: {meeting: {row: meetings}}
    phrase: the rooms in the same office # the recipe says that the meeting leaves its own
    shows: *room_fields
    sql: >-
      SELECT r.id FROM bookings b JOIN rooms held ON held.id = b.room_id JOIN rooms r ON r.office_id = held.office_id
      WHERE b.meeting_id = :meeting AND b.status = 'confirmed' AND r.id <> held.id
    code: |
      held = once(get_room, id=once(get_meeting, id=meeting)["room_id"])
      return [r for r in pages(list_rooms, office_id=held["office_id"]) if r["id"] != held["id"]]
  in_service: {kind: condition, of: rooms, phrase: that are in service, sql: "x.status = 'in_service'", code: 'x["status"] == "in_service"'}
  video: {kind: condition, of: rooms, phrase: that have video equipment, sql: x.has_video, code: 'x["has_video"]'}
  whiteboard: {kind: condition, of: rooms, phrase: that have a whiteboard, sql: x.has_whiteboard, code: 'x["has_whiteboard"]'}
  seats: {kind: measure, of: rooms, least: with the fewest seats, sql: x.capacity, code: 'x["capacity"]'}
  floor: {kind: measure, of: rooms, least: on the lowest floor, most: on the highest floor, sql: x.floor, code: 'x["floor"]'}
  seats_all:
    kind: condition
    of: rooms
    takes: {people: {set: employees}}
    phrase: that can seat {people} plus me
    sql: x.capacity > json_array_length(:people)
    code: x["capacity"] > len(people)
    near_misses: {wanted a spare seat: x.capacity > json_array_length(:people) + 1}
    tags: boundary
  seats_more:
    kind: condition
    of: rooms
    takes: {meeting: {row: meetings}, people: {set: employees}}
    phrase: that can seat everyone the meeting needs a seat for now, plus {people}
    sql: x.capacity > json_array_length(:people) + (SELECT count(*) FROM participants WHERE meeting_id = :meeting AND response <> 'declined')
    code: x["capacity"] >= len(people) + once(get_meeting, id=meeting)["seats_needed"]
    tags: boundary
  free_then:
    kind: condition
    of: rooms
    takes: {slot: &slot {value: free_slot}}
    phrase: that are free for {slot}
    sql: NOT EXISTS (SELECT 1 FROM bookings WHERE room_id = x.id AND status = 'confirmed' AND starts_at < :slot_end AND :slot_start < ends_at)
    code: |
      held = [b for b in pages(list_room_bookings, room_id=x["id"]) if b["status"] == "confirmed"]
      return not any(b["starts_at"] < slot["end"] and slot["start"] < b["ends_at"] for b in held)
    near_misses:
      took a cancelled booking for a clash: NOT EXISTS (SELECT 1 FROM bookings WHERE room_id = x.id AND starts_at < :slot_end AND :slot_start < ends_at)
      took back-to-back for a clash: >-
        NOT EXISTS (SELECT 1 FROM bookings WHERE room_id = x.id AND status = 'confirmed' AND starts_at <= :slot_end AND :slot_start <= ends_at)
  free_during:
    kind: condition
    of: rooms
    takes: {meeting: {row: meetings}}
    phrase: that are free for the whole meeting
    sql: >-
      NOT EXISTS (SELECT 1 FROM bookings b JOIN meetings m ON m.id = :meeting
        WHERE b.room_id = x.id AND b.status = 'confirmed' AND b.starts_at < m.ends_at AND m.starts_at < b.ends_at)
    code: |
      m, held = once(get_meeting, id=meeting), pages(list_room_bookings, room_id=x["id"])
      return not any(b["status"] == "confirmed" and b["starts_at"] < m["ends_at"] and m["starts_at"] < b["ends_at"] for b in held)

  # Steps of the recipes
  create:
    kind: action
    of: meetings
    gives: meeting
    weight: 0
    takes: {slot: *slot}
    states:
      title: &titles [2026 Planning Kickoff, Cross-Team Alignment, Ways of Working, Year-End Priorities, Lessons Learned,
                      Launch Readiness, Quarterly Town Hall, Process Clinic, 第四季度目标对齐]
    phrase: ['create a meeting titled "{title}" in {slot}', 'set up a meeting called "{title}" for {slot}']
    code: return create_meeting(title=title, starts_at=slot["start"], ends_at=slot["end"])["id"]
  create_recorded:
    kind: action
    of: meetings
    gives: meeting
    weight: 0
    takes: {slot: *slot}
    states: {title: *titles}
    phrase: create a meeting titled "{title}" in {slot}, with automatic recording on
    code: return create_meeting(title=title, starts_at=slot["start"], ends_at=slot["end"], auto_record=True)["id"]
  book:
    kind: action
    weight: 0
    takes: {meeting: &a_meeting {row: meetings}, room: {row: rooms}}
    phrase: book {room} for the meeting
    code: book_room(meeting_id=meeting, room_id=room)
  change_room:
    kind: action
    weight: 0
    takes: {meeting: *a_meeting, room: {row: rooms}}
    phrase: release the meeting's current room and book the new one
    code: |
      release_room(meeting_id=meeting)
      book_room(meeting_id=meeting, room_id=room)
  invite:
    kind: action
    weight: 0
    takes: &meeting_and_people {meeting: *a_meeting, people: &those {set: employees, called: those people}}
    phrase: invite {people} as required participants
    code: |
      for one in people:
          invite_participant(meeting_id=meeting, employee_id=one)
  invite_optional:
    kind: action
    weight: 0
    takes: *meeting_and_people
    phrase: invite {people} as optional participants
    code: |
      for one in people:
          invite_participant(meeting_id=meeting, employee_id=one, role="optional")
  on_all_calendars:
    kind: action
    weight: 0
    takes: *meeting_and_people
    phrase: ["put the meeting on my calendar and on the calendars of all {people}", "add the meeting to the calendars of {people}, and to mine"]
    code: |
      for one in [me] + people:
          add_meeting_to_calendar(meeting_id=meeting, employee_id=one)
  on_their_calendars:
    kind: action
    weight: 0
    takes: *meeting_and_people
    phrase: put the meeting on the calendars of {people}, leaving mine and everyone else's as they are
    code: |
      for one in people:
          add_meeting_to_calendar(meeting_id=meeting, employee_id=one)
  on_senior_calendars:
    kind: action
    weight: 0
    takes:
      meeting: *a_meeting
      people: *those
      seniors:
        set: employees
        from: people
        filters: [0, 0]
        most: level
        ties: hired least
        size: [3, 6]
        called: those senior attendees
    phrase: put the meeting on my calendar and on the calendars of {seniors}, but on nobody else's
    code: |
      for one in [me] + seniors:
          add_meeting_to_calendar(meeting_id=meeting, employee_id=one)
  meeting_chat:
    kind: action
    weight: 0
    takes: *meeting_and_people
    states: {chat_name: &chat_names [Prep and Follow-ups, Working Group, Action Items, Questions and Notes, Task Force, 专项讨论群]}
    phrase: start a group chat named "{chat_name}", linked to the meeting, and add {people} to it
    code: |
      made = create_chat(name=chat_name, meeting_id=meeting)["id"]
      for one in people:
          add_chat_member(chat_id=made, employee_id=one)
  new_chat:
    kind: action
    of: chats
    gives: made
    weight: 0
    takes: {people: *those}
    states: {chat_name: *chat_names}
    phrase: start a group chat named "{chat_name}", not linked to any meeting, and add {people} to it
    code: |
      made = create_chat(name=chat_name)["id"]
      for one in people:
          add_chat_member(chat_id=made, employee_id=one)
      return made
  welcome:
    kind: action
    weight: 0
    takes: {made: {row: chats}}
    states: {text: [Welcome! Details to follow., Please introduce yourselves here., 欢迎大家，详情稍后同步。]}
    phrase: post the message "{text}" in {made}
    code: send_message(chat_id=made, body=text)
  befriend:
    kind: action
    weight: 0
    takes: {people: {set: employees, called: those people, skip: is_contact, skipping: skipping any who are there already}}
    phrase: add {people} to my contacts
    code: |
      for one in people:
          add_contact(employee_id=one)
  is_contact:
    kind: condition
    of: employees
    weight: 0
    phrase: who are in my contacts
    sql: x.id IN (SELECT employee_id FROM contacts WHERE owner_id = :me)
    code: x["id"] in [c["employee_id"] for c in pages(list_my_contacts)]
  move:
    kind: action
    weight: 0
    takes: {meeting: *a_meeting, slot: *slot}
    phrase: reschedule the meeting to {slot}
    code: reschedule_meeting(meeting_id=meeting, starts_at=slot["start"], ends_at=slot["end"])
  uninvite:
    kind: action
    weight: 0
    takes: *meeting_and_people
    phrase: remove {people} from the meeting
    code: |
      for one in people:
          remove_participant(meeting_id=meeting, employee_id=one)
  make_optional:
    kind: action
    weight: 0
    takes: {meeting: *a_meeting, people: {set: employees, called: those people, already: optional_participants}}
    phrase: make sure that each of {people} is marked as optional
    code: |
      for one in people:
          set_participant_role(meeting_id=meeting, employee_id=one, role="optional")
  cancel:
    kind: action
    weight: 0
    takes: {meetings: {set: meetings}}
    phrase: cancel {meetings}
    code: |
      for one in meetings:
          cancel_meeting(meeting_id=one)
  announce:
    kind: action
    weight: 0
    takes: {chat: *my_chat}
    states: {text: [Some of my meetings are off. Please check your calendars., "I've cancelled a few meetings, sorry for the short notice."]}
    phrase: post the message "{text}" in {chat}
    code: send_message(chat_id=chat, body=text)
  decline:
    kind: action
    weight: 0
    takes: {meetings: {set: meetings, already: declined_by_me}}
    phrase: make sure I've declined all of {meetings}
    code: |
      for one in meetings:
          respond_to_invitation(meeting_id=one, response="declined")
  release:
    kind: action
    weight: 0
    takes: {meetings: {set: meetings, called: those meetings}}
    phrase: release the rooms booked for {meetings}
    code: |
      for one in meetings:
          release_room(meeting_id=one)
  invite_to_each:
    kind: action
    weight: 0
    takes: {meetings: {set: meetings}, people: *those}
    phrase: invite {people} to each of {meetings} as optional participants, and put each of the meetings on their calendars
    code: |
      for meeting in meetings:
          for one in people:
              invite_participant(meeting_id=meeting, employee_id=one, role="optional")
              add_meeting_to_calendar(meeting_id=meeting, employee_id=one)
  remove_from_chat:
    kind: action
    weight: 0
    takes: {chat: {row: chats}, people: *those}
    phrase: remove {people} from {chat}
    code: |
      for one in people:
          remove_chat_member(chat_id=chat, employee_id=one)
  dissolve:
    kind: action
    weight: 0
    takes: {chat: {row: chats}}
    phrase: dissolve the old chat
    code: dissolve_chat(id=chat)
  destination:
    kind: value
    states:
      target: >-
        SELECT d.name FROM departments d JOIN departments mine ON mine.head_id = :me
        WHERE d.division_id = mine.division_id AND d.id <> mine.id
    phrase: the {target} department
    sql: SELECT id FROM departments WHERE name = :target
    code: '[d["id"] for d in pages(list_departments) if d["name"] == target][0]'
  transfer:
    kind: action
    weight: 0
    takes: {people: *those, department: {value: destination}}
    phrase: transfer {people} to {department}
    code: |
      for one in people:
          transfer_employee(id=one, department_id=department)

  # Recipes
  meet_on_site:
    kind: recipe
    actors: &leads SELECT id FROM employees WHERE level >= 9
    opening: [I need to get two departments into one room., Help me organize an in-person session., I'm planning a cross-team meeting.]
    takes:
      people:
        set: employees
        from: two_departments
        where: [active, based_in]
        among: [level, hired, permanent, not_remote]
        filters: [1, 3]
        size: [12, 28]
        say: ["The attendees are {source} {where}.", "For attendees, I want {source} {where}."]
        called: the attendees
      slot: &find_slot {value: free_slot, say: ["Find {it}.", "Look for {it}."], called: that slot}
      room: &smallest_room
        row: rooms
        from: city_rooms
        where: in_service
        must: [seats_all, free_then]
        among: [video, whiteboard]
        filters: [0, 2]
        least: seats
        ties: [floor least, floor most]
        say: ["For the room, take {it}.", "The room should be {it}."]
    do: [[create, create, create_recorded], book, invite, [on_all_calendars, on_all_calendars, on_senior_calendars], meeting_chat]
    weight: 5
  meet_in_a_room:
    kind: recipe
    actors: *leads
    opening: [I need a meeting and a room for it., Please organize a workshop for me.]
    takes:
      people: &invitees
        set: employees
        from: [one_department, my_department, my_reports, in_chat, invited_before]
        where: [active, not_me]
        among: [level, hired, permanent, not_remote, entries_that_week, minutes_there, posted, muted, outside_my_department]
        filters: [2, 3]
        size: [11, 28]
        called: the attendees
        say: ["Pick the attendees from {source}: I want all the ones {where}.", "For attendees, look through {source} and take the ones {where}."]
      slot: *find_slot
      room: *smallest_room
    do: [[create, create_recorded], book, invite, on_all_calendars, [meeting_chat, meeting_chat, null]]
    leaning: 1
    weight: 2.5
  meet_online:
    kind: recipe
    actors: *leads
    opening: ["I need an online meeting, so no room.", Set up a call for me. It doesn't need a room.]
    takes: {people: *invitees, slot: *find_slot}
    do: [[create, create_recorded], [invite, invite_optional], [on_all_calendars, on_their_calendars], [meeting_chat, befriend]]
    leaning: 1
    weight: 1.5
  reschedule:
    kind: recipe
    actors: *leads
    opening: [One of my meetings has to move., Something has come up and I need to push a meeting back.]
    takes:
      meeting: *my_meeting
      people:
        set: employees
        from: not_declined
        among: []
        filters: [0, 0]
        size: [10, 27]
        say: The attendees are {it}.
        called: the attendees
      slot: {value: later_slot, say: "Find {it}.", called: that slot}
      room: *smallest_room
    do: [move, book, [meeting_chat, meeting_chat, null]]
    weight: 0.8
  widen_meeting:
    kind: recipe
    actors: *leads
    opening: ["I'm opening up {meeting} to more people, and moving it to another room."]
    takes:
      meeting: {row: meetings, from: my_booked_meetings}
      people:
        set: employees
        from: [one_department, my_department]
        where: [active, not invited, free_for_it, not_me]
        among: [level, hired, based_in, permanent]
        filters: [2, 4]
        size: [10, 24]
        say: "For extra guests, look through {source} and take the ones {where}."
        called: the extra guests
      room:
        row: rooms
        from: other_rooms
        where: in_service
        must: [seats_more, free_during]
        among: [video, whiteboard]
        filters: [0, 1]
        least: seats
        ties: floor least
        say: To replace its current room, take {it}.
    do: [change_room, [invite, invite_optional], on_their_calendars]
    weight: 1.2
  shadow_meetings:
    kind: recipe
    actors: *leads
    opening: I'd like some colleagues to sit in on my meetings.
    takes:
      meetings: {set: meetings, from: all_my_meetings, where: spare_seats at_least, among: [start, length, afternoon], filters: [1, 1], size: [2, 6]}
      people:
        set: employees
        from: [one_department, my_reports]
        where: [active, invited_to_none]
        among: [level, hired, based_in]
        filters: [0, 1]
        most: hired
        size: [3, 5]
        called: those people
    do: [invite_to_each]
    weight: 0.5
  clear_my_meetings:
    kind: recipe
    actors: *leads
    opening: [I'm running too many meetings., I need to free up some time., We're cutting back on meetings.]
    takes: {meetings: {set: meetings, from: my_meetings, filters: [1, 3], size: [4, 9]}}
    do: [cancel, [announce, null, null]]
    leaning: -1
    weight: 3
  decline_invitations:
    kind: recipe
    actors: *leads
    opening: [I've been invited to more than I can attend., My calendar is out of control.]
    takes: {meetings: {set: meetings, from: my_invitations, filters: [1, 3], size: [5, 20]}}
    do: [decline]
    leaning: -1
    weight: 0.6
  give_back_rooms:
    kind: recipe
    actors: *leads
    opening: "Rooms are scarce, so some of my meetings will go ahead online."
    takes: {meetings: {set: meetings, from: my_booked_meetings, among: [acceptances, start, length], filters: [1, 2], size: [3, 8]}}
    do: [release]
    leaning: -1
    weight: 0.2
  trim_meeting:
    kind: recipe
    actors: *leads
    opening: One of my meetings has grown too big.
    takes:
      meeting: *my_meeting
      people:
        set: employees
        from: invited
        among: [level at_most, level less_than, hired at_least, not based_in, has_not_accepted, outside_my_department]
        filters: [1, 2]
        size: [5, 20]
        called: those people
    do: [uninvite, [new_chat, null]]
    weight: 0.8
  relax_meeting:
    kind: recipe
    actors: *leads
    opening: Not everyone has to be at one of my meetings.
    takes:
      meeting: *my_meeting
      people:
        set: employees
        from: invited
        among: [level at_most, not based_in, has_not_accepted, outside_my_department]
        filters: [1, 2]
        size: [4, 20]
        called: those people
    do: [make_optional]
    weight: 0.2
  split_chat:
    kind: recipe
    actors: *leads
    opening: [One of my group chats has become too crowded., I'd like to split a group chat in two.]
    takes:
      chat: *my_chat
      people: &members
        set: employees
        from: in_chat
        where: [active, not_me]
        among: [level, hired, based_in, posted, muted, outside_my_department]
        filters: [2, 3]
        size: [11, 35]
        called: those people
    do: [remove_from_chat, new_chat, [welcome, null]]
    weight: 1.5
  restart_chat:
    kind: recipe
    actors: *leads
    opening: One of my group chats needs a fresh start.
    takes: {chat: *my_chat, people: *members}
    do: [new_chat, [welcome, null], dissolve]
    leaning: 1
    weight: 2
  reorganize:
    kind: recipe
    actors: SELECT head_id FROM departments
    opening: [We're reorganizing my department., Part of my department is moving to another one.]
    takes:
      people:
        set: employees
        from: my_department
        where: [active, manages_nobody, not_me]
        among: [level, hired, based_in, permanent, not_just_transferred]
        filters: [2, 3]
        size: [9, 20]
        called: those people
    do: [transfer, [new_chat, new_chat, befriend, null]]
    weight: 1.5
