# Requests during which someone else gets there first. A last sort by key makes the twin show any tie.
live:
  one_contact:
    phrase:
      - Add {first} to my contacts. If they've left the company, add {second} instead.
      - I need one more contact. Add {first}, or {second} if {first} has left the company.
    actors: &organizers SELECT id FROM employees WHERE level >= 9 ORDER BY id
    levels: [1, 1]
    states:
      first: >-
        SELECT name FROM employees WHERE status = 'active' AND level < 7
        AND id NOT IN (SELECT employee_id FROM contacts WHERE owner_id = :me) ORDER BY name
      second: >-
        SELECT name FROM employees WHERE status = 'active' AND level < 7 AND name <> :first
        AND id NOT IN (SELECT employee_id FROM contacts WHERE owner_id = :me) ORDER BY name
    sql: SELECT id AS employee_id FROM employees WHERE name IN (:first, :second) AND status <> 'departed' ORDER BY name = :second LIMIT 1
    code: |
      name = second if refused else first
      return [{"employee_id": e["id"]} for e in pages(search_employees, query=name) if e["name"] == name]
    do: add_contact(**x)
    contested: employee_id
    events: &left
      phrase: "{person} left the company"
      states: {person: SELECT name FROM employees WHERE id = :employee_id}
      sql:
        - UPDATE employees SET status = 'departed' WHERE id = :employee_id
        - UPDATE departments SET headcount = headcount - 1 WHERE id = (SELECT department_id FROM employees WHERE id = :employee_id)

  rooms_for_a_series:
    phrase:
      - >-
        Book a room for each of my "{series}" meetings, in the office where I'm based. Each gets the smallest free room
        that seats it, on the lower floor if two are the same size. Earlier meetings get first pick.
      - >-
        My "{series}" meetings need rooms in the office where I'm based. In order of start time, give each the smallest
        free room that seats it. If two are the same size, take the lower floor.
    actors: *organizers
    levels: [2, 10]
    states:
      series: [Campus Interview, Design Critique, Customer Call, Portfolio Review]
      day: &day [1, 2, 3, 4]
      slot: &slot [0, 1, 2, 3]
    samples: &dice
      dice: WITH RECURSIVE die(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM die WHERE n < 959) SELECT n FROM die
    setup:
      # Twelve a day, half an hour apart, so that each overlaps the next few.
      - &series >-
        INSERT INTO meetings (id, organizer_id, title, starts_at, ends_at, join_code, created_at)
        SELECT new_key('meetings'), :me, :series || ' ' || (key + 1), start, datetime(start, (60 + value % 3 * 30) || ' minutes'),
          substr(new_key('meetings'), 5), datetime(:now, '-3 days')
        FROM (SELECT key, value, datetime(date(:now), (:day + key / 12 + (:day + key / 12) / 5 * 2) || ' days',
          (540 + 30 * (:slot + key % 12)) || ' minutes') AS start FROM json_each(:dice))
      - >-
        WITH guests AS MATERIALIZED (
          SELECT id, row_number() OVER (ORDER BY extension) AS place, count(*) OVER () AS total FROM employees
          WHERE status = 'active' AND id <> :me AND department_id = (SELECT department_id FROM employees WHERE id = :me))
        INSERT INTO participants (meeting_id, employee_id)
        SELECT m.id, g.id FROM json_each(:dice) d
        CROSS JOIN meetings m ON m.organizer_id = :me AND m.title = :series || ' ' || (d.key + 1)
        CROSS JOIN guests g ON (g.place + d.value) % g.total <= d.value / 3 % 4 * (d.value / 12 % 5)
    # `held` says until when the earlier meetings hold each room.
    sql: >-
      WITH RECURSIVE wanted AS MATERIALIZED (
        SELECT id, starts_at, ends_at, row_number() OVER (ORDER BY starts_at) AS turn,
          (SELECT count(*) FROM participants WHERE meeting_id = m.id AND response <> 'declined') AS guests
        FROM meetings m WHERE organizer_id = :me AND instr(title, :series) = 1),
      given(turn, meeting_id, room_id, held) AS (
        SELECT 0, NULL, NULL, '{}'
        UNION ALL SELECT w.turn, w.id, r.id, json_set(g.held, '$.' || r.id, w.ends_at)
        FROM given g JOIN wanted w ON w.turn = g.turn + 1 JOIN rooms r ON r.id = (
          SELECT id FROM rooms x WHERE office_id = (SELECT office_id FROM employees WHERE id = :me)
          AND status = 'in_service' AND capacity > w.guests AND coalesce(json_extract(g.held, '$.' || x.id), '') <= w.starts_at
          AND NOT EXISTS (SELECT 1 FROM bookings
            WHERE room_id = x.id AND status = 'confirmed' AND starts_at < w.ends_at AND w.starts_at < ends_at)
          ORDER BY capacity, floor, id LIMIT 1))
      SELECT meeting_id, room_id FROM given WHERE turn > 0 ORDER BY turn
    code: |
      rooms = pages(list_rooms, office_id=once(get_employee, id=me)["office_id"])
      rooms = sorted([r for r in rooms if r["status"] == "in_service"], key=lambda r: (r["capacity"], r["floor"]))
      rows, held = [], {}
      for meeting in [once(get_meeting, id=m["id"]) for m in pages(list_my_meetings) if m["title"].startswith(series)]:
          start, end = meeting["starts_at"], meeting["ends_at"]
          for room in rooms:
              x = {"meeting_id": meeting["id"], "room_id": room["id"]}
              if room["capacity"] >= meeting["seats_needed"] and held.get(room["id"], "") <= start and x not in refused:
                  bookings = pages(list_room_bookings, room_id=room["id"])
                  if not any(b["starts_at"] < end and start < b["ends_at"] and b["status"] == "confirmed" for b in bookings):
                      rows.append(x)
                      held[room["id"]] = end
                      break
      return rows
    do: book_room(**x)
    undo: release_room(meeting_id=x["meeting_id"])
    contested: room_id
    events:
      phrase: "{rival} booked {room} for {time}"
      states:
        rival: >-
          SELECT name FROM employees
          WHERE level >= 9 AND id <> :me AND office_id = (SELECT office_id FROM rooms WHERE id = :room_id) ORDER BY name
        room: SELECT name FROM rooms WHERE id = :room_id
        time: SELECT substr(starts_at, 1, 16) FROM meetings WHERE id = :meeting_id
      sql:
        - >-
          INSERT INTO meetings (id, organizer_id, title, starts_at, ends_at, join_code, created_at)
          SELECT new_key('meetings'), e.id, 'Escalation Call ' || :time, starts_at, ends_at, substr(new_key('meetings'), 5), :now
          FROM meetings m, employees e WHERE m.id = :meeting_id AND e.name = :rival
        - >-
          INSERT INTO bookings (id, meeting_id, room_id, booked_by, starts_at, ends_at, created_at)
          SELECT new_key('bookings'), id, :room_id, organizer_id, starts_at, ends_at, :now FROM meetings
          WHERE title = 'Escalation Call ' || :time AND organizer_id = (SELECT id FROM employees WHERE name = :rival)

  mentors:
    phrase:
      - >-
        Invite one mentor from {department} to each of my "{series}" meetings. The longest-serving person gets the earliest
        meeting, the next one gets the second, and so on. Skip anyone who is on leave or has left.
    actors: *organizers
    levels: [2, 5]
    states:
      series: [Onboarding Session, Career Chat, Intern Welcome]
      department: &other_department SELECT name FROM departments WHERE id <> (SELECT department_id FROM employees WHERE id = :me) ORDER BY name
      day: *day
      slot: *slot
    samples: *dice
    setup: *series
    sql: >-
      SELECT m.id AS meeting_id, e.id AS employee_id
      FROM (SELECT id, row_number() OVER (ORDER BY starts_at) AS turn FROM meetings WHERE organizer_id = :me AND instr(title, :series) = 1) m
      JOIN (SELECT id, row_number() OVER (ORDER BY hired_on, id) AS turn FROM employees
        WHERE status = 'active' AND department_id = (SELECT id FROM departments WHERE name = :department)) e USING (turn)
      ORDER BY turn
    code: |
      members = pages(list_department_members, department_id=[d["id"] for d in pages(list_departments) if d["name"] == department][0])
      gone = [x["employee_id"] for x in refused]
      mentors = sorted([e for e in members if e["status"] == "active" and e["id"] not in gone], key=lambda e: e["hired_on"])
      meetings = [m for m in pages(list_my_meetings) if m["title"].startswith(series)]
      return [{"meeting_id": m["id"], "employee_id": e["id"]} for m, e in zip(meetings, mentors)]
    do: invite_participant(**x)
    undo: remove_participant(**x)
    contested: employee_id
    events: *left

  transfers:
    phrase:
      - >-
        {department} needs {n} more people, and I've agreed to send them from my department. Transfer the most recently
        hired ones who are active and at level {grade} or below.
    actors: SELECT head_id FROM departments ORDER BY name
    levels: [2, 4]
    states: {department: *other_department, grade: [5, 6, 7]}
    sql: >-
      SELECT id, (SELECT id FROM departments WHERE name = :department) AS department_id FROM employees
      WHERE status = 'active' AND level <= :grade AND department_id = (SELECT department_id FROM employees WHERE id = :me)
      ORDER BY hired_on DESC, id LIMIT :n
    code: |
      departments = pages(list_departments)
      members = pages(list_department_members, department_id=[d["id"] for d in departments if d["head_id"] == me][0])
      members = sorted([e for e in members if e["status"] == "active" and e["level"] <= grade], key=lambda e: e["hired_on"], reverse=True)
      rows = [{"id": e["id"], "department_id": d["id"]} for e in members for d in departments if d["name"] == department]
      return [x for x in rows if x not in refused][:n]
    do: transfer_employee(**x)
    contested: id
    events:
      phrase: "{person} went on leave"
      states: {person: SELECT name FROM employees WHERE id = :id}
      sql: UPDATE employees SET status = 'on_leave' WHERE id = :id
