# A day of interviews into rooms, around the bookings and calendars that are there.
tables:
  interviews:
    only_for: plan
    label: title
    rows: 0
    unique: [[coordinator_id, title]]
    columns:
      id: {generated: true, prefix: itv_}
      coordinator_id: {references: employees}
      title: {}
      candidate: {}
      interviewer_id: {references: employees}
      day: {type: date}
      minutes: {type: integer, values: [30, 60, 90]}
      earliest_start: {type: time}
      latest_start: {type: time}
      preferred_start: {type: time}
      room_id: {references: rooms}
      other_room_id: {references: rooms}

  interview_slots:
    only_for: plan
    noun: interview slot
    key: interview_id
    rows: 0
    columns:
      interview_id: {references: interviews}
      room_id: {references: rooms}
      start_time: {type: time, description: When it starts on its day.}

tools:
  list_my_interviews:
    only_for: plan
    kind: list
    table: interviews
    description: >-
      Lists the job interviews that you coordinate on a day. Each has two rooms that suit it equally well.
    by: day
    mine: coordinator_id
    show: [id, title, candidate, interviewer_id, interviewer_id.name, minutes, earliest_start, latest_start, preferred_start,
           room_id, room_id.name, other_room_id, other_room_id.name]
    sort: title
    page_size: 50
  list_busy_times:
    only_for: plan
    kind: sql
    description: >-
      Lists when the rooms and the interviewers of your interviews are busy on a day: their confirmed bookings and
      calendar entries. Each item has a room_id or an employee_id. Interviews are not among them.
    parameters: {day: {type: date}}
    query: >-
      WITH mine AS (SELECT * FROM interviews WHERE coordinator_id = :me AND day = :day)
      SELECT room_id, NULL AS employee_id, time(starts_at) AS start_time, time(ends_at) AS end_time FROM bookings
      WHERE status = 'confirmed' AND date(starts_at) = :day AND room_id IN (SELECT room_id FROM mine UNION SELECT other_room_id FROM mine)
      UNION SELECT NULL, employee_id, time(starts_at), time(ends_at) FROM calendar_entries
      WHERE status = 'confirmed' AND date(starts_at) = :day AND employee_id IN (SELECT interviewer_id FROM mine)
    page_size: 50
  list_interview_slots:
    only_for: plan
    kind: list
    table: interview_slots
    description: Lists the rooms and times that you have given to interviews.
    mine: interview_id.coordinator_id
    sort: start_time
    page_size: 50
  schedule_interview:
    only_for: plan
    kind: insert
    table: interview_slots
    description: >-
      Gives one of your interviews a room and a time. It needs no meeting, booking or calendar entry. Nothing is
      checked for clashes.
    mine: interview_id.coordinator_id
    takes: [interview_id, room_id, start_time]
    show: start_time
  unschedule_interview:
    only_for: plan
    kind: delete
    table: interview_slots
    description: Takes back the room and the time of one of your interviews.
    mine: interview_id.coordinator_id
    show: interview_id

plans:
  interview_day:
    levels: [1, 9]
    phrase:
      - "Please schedule {the interview|all the interviews} that I coordinate on {day}. Existing meetings, bookings and calendars stay as they are."
      - "I have {an interview|interviews} to place on {day}. Can you schedule {it|them}, without changing any meeting, booking or calendar?"
    actors: SELECT e.id FROM employees e JOIN departments d ON d.id = e.department_id WHERE d.field = 'people' AND e.status = 'active' ORDER BY 1
    states:
      day: SELECT date(:now, value || ' days') FROM json_each('[1, 2, 3, 4, 7, 8, 9, 10, 11]')
      room_count: SELECT max(2, 1 + :n / 8)
      rooms: >-
        SELECT json_group_array(id) FROM (
          SELECT r.id FROM rooms r, employees me WHERE me.id = :me AND r.status = 'in_service'
          ORDER BY r.office_id <> me.office_id, r.office_id, r.capacity LIMIT :room_count)
      # A few for each room, so that they move between the rooms.
      interviewers: >-
        SELECT json_group_array(id) FROM (
          SELECT id, office_id, row_number() OVER (PARTITION BY office_id ORDER BY substr(id, -1 - strftime('%d', :day) % 5)) AS place
          FROM employees WHERE status = 'active' AND level >= 6 AND id <> :me) e
        WHERE place <= 1 + 3 * (SELECT count(*) FROM rooms WHERE office_id = e.office_id AND id IN :rooms)
    # The solution packs each room from the morning on. An interview's window and other room are then drawn around its slot.
    steps:
      - states:
          room: >-
            SELECT value FROM json_each(:rooms) r ORDER BY (
              SELECT max(time(start_time, minutes || ' minutes')) FROM (
                SELECT * FROM interview_slots WHERE room_id = r.value ORDER BY start_time DESC LIMIT 1) s
              JOIN interviews i ON i.id = s.interview_id), key LIMIT 1
          other_room: >-
            SELECT id FROM rooms WHERE id IN :rooms AND id <> :room AND office_id = (SELECT office_id FROM rooms WHERE id = :room) ORDER BY id
          start: >-
            WITH busy AS MATERIALIZED (
              SELECT time(starts_at) AS since, time(ends_at) AS until FROM bookings WHERE room_id = :room AND status = 'confirmed' AND date(starts_at) = :day
              UNION ALL SELECT start_time, time(start_time, minutes || ' minutes') FROM interview_slots s JOIN interviews i ON i.id = s.interview_id WHERE s.room_id = :room)
            SELECT at FROM (SELECT '09:00:00' AS at UNION SELECT until FROM busy)
            WHERE at < '18:00:00' AND NOT EXISTS (SELECT 1 FROM busy WHERE since <= at AND at < until) ORDER BY at LIMIT 1
          minutes: >-
            SELECT value FROM json_each('[30, 30, 30, 60, 60, 90]') WHERE time(:start, value || ' minutes') <= (
              SELECT coalesce(min(time(starts_at)), '18:00:00') FROM bookings
              WHERE room_id = :room AND status = 'confirmed' AND starts_at BETWEEN :day || ' ' || :start AND date(:day, '+1 day'))
          end: SELECT time(:start, :minutes || ' minutes')
          interviewer: >-
            SELECT id FROM employees e WHERE id IN :interviewers AND +office_id = (SELECT office_id FROM rooms WHERE id = :room)
            AND NOT EXISTS (SELECT 1 FROM calendar_entries WHERE employee_id = e.id AND status = 'confirmed'
              AND starts_at < :day || ' ' || :end AND :day || ' ' || :start < ends_at)
            AND NOT EXISTS (SELECT 1 FROM interviews i JOIN interview_slots s ON s.interview_id = i.id WHERE i.interviewer_id = e.id
              AND s.start_time <= :end AND :start <= time(s.start_time, i.minutes || ' minutes'))
            ORDER BY id
          first_name: [Adrian, Beatriz, Caleb, Devi, Esther, Fatima, Gustav, Hye-jin, Ivan, Joanna, Kofi, Lucia, Malik, Nina, Oscar, Paloma, Quentin, Rosa, Sergei, Thandi]
          # Whoever is in that office already and has time gets another round, and there are three at most.
          candidate: >-
            WITH returning_candidates AS MATERIALIZED (
              SELECT i.candidate FROM rooms r CROSS JOIN interview_slots s ON s.room_id = r.id JOIN interviews i ON i.id = s.interview_id
              WHERE r.office_id = (SELECT office_id FROM rooms WHERE id = :room) GROUP BY 1
              HAVING count(*) < 3 AND NOT max(s.start_time < :end AND :start < time(s.start_time, i.minutes || ' minutes')))
            SELECT candidate FROM returning_candidates UNION ALL SELECT :first_name || ' ' || value
            FROM json_each('["Achebe", "Bauer", "Costa", "Dubois", "Eriksen", "Fong", "Gill", "Haddad", "Jensen", "Kaur", "Lopez", "Mensah", "Novak", "Park", "Reyes", "Silva"]')
            WHERE NOT EXISTS (SELECT 1 FROM returning_candidates) AND :first_name || ' ' || value NOT IN (SELECT candidate FROM interviews)
          topic: >-
            SELECT value FROM json_each('["screening", "case study", "team fit", "past projects"]')
            WHERE NOT EXISTS (SELECT 1 FROM interviews WHERE coordinator_id = :me AND title = :candidate || ', ' || value)
          before: [0, 30, 60, 90, 120]
          after: [0, 30, 30, 60, 90]
          earliest: SELECT max('09:00:00', time(:start, -:before || ' minutes'))
          latest: SELECT min(time('18:00:00', -:minutes || ' minutes'), time(:start, :after || ' minutes'))
          preferred: >-
            WITH RECURSIVE starts(at) AS (SELECT :earliest UNION ALL SELECT time(at, '30 minutes') FROM starts WHERE at < :latest)
            SELECT at FROM starts
          id: SELECT new_key('interviews')
        sql:
          - >-
            INSERT INTO interviews VALUES (:id, :me, :candidate || ', ' || :topic, :candidate, :interviewer, :day, :minutes,
              :earliest, :latest, :preferred, min(:room, :other_room), max(:room, :other_room))
          - INSERT INTO interview_slots VALUES (:id, :room, :start)
    clear: DELETE FROM interview_slots

    sql: >-
      SELECT i.id AS interview_id, i.interviewer_id, r.id AS room_id, i.title AS interview, i.candidate, e.name AS interviewer,
        r.name AS room, time(t.value * 1800, 'unixepoch') AS start_time, time(t.value * 1800 + i.minutes * 60, 'unixepoch') AS end_time,
        i.earliest_start, i.latest_start, abs(t.value * 30 - unixepoch('1970-01-01 ' || i.preferred_start) / 60) AS minutes_off,
        (SELECT json_group_array(time((t.value + key) * 1800, 'unixepoch')) FROM json_each('[0, 0, 0]') WHERE key < i.minutes / 30) AS half_hours,
        (SELECT json_group_array(time((t.value + key) * 1800, 'unixepoch')) FROM json_each('[0, 0, 0, 0]') WHERE key <= i.minutes / 30) AS half_hours_with_break
      FROM interviews i JOIN employees e ON e.id = i.interviewer_id JOIN rooms r ON r.id IN (i.room_id, i.other_room_id)
      JOIN json_each('[18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35]') t
      WHERE i.coordinator_id = :me AND i.day = :day
    code: |
      def minute(time):
          return int(time[:2]) * 60 + int(time[3:5])

      def clock(at):
          return ("0" + str(at // 60))[-2:] + ":" + ("0" + str(at % 60))[-2:] + ":00"

      busy = {}
      for b in pages(list_busy_times, day=day):
          busy.setdefault(b["room_id"] or b["employee_id"], []).append([minute(b["start_time"]), minute(b["end_time"])])
      options = []
      for i in pages(list_my_interviews, day=day):
          for room_id, room in [[i["room_id"], i["room_name"]], [i["other_room_id"], i["other_room_name"]]]:
              taken = busy.get(room_id, []) + busy.get(i["interviewer_id"], [])
              for at in range(minute(i["earliest_start"]), minute(i["latest_start"]) + 1, 30):
                  end = at + i["minutes"]
                  if not [b for b in taken if b[0] < end and at < b[1]]:
                      options.append({
                          "interview_id": i["id"], "room_id": room_id, "interview": i["title"], "candidate": i["candidate"],
                          "interviewer": i["interviewer_name"], "room": room, "start_time": clock(at),
                          "minutes_off": abs(at - minute(i["preferred_start"])),
                          "half_hours": [clock(t) for t in range(at, end, 30)],
                          "half_hours_with_break": [clock(t) for t in range(at, end + 30, 30)],
                      })
      return options
    do: schedule_interview(interview_id=x["interview_id"], room_id=x["room_id"], start_time=x["start_time"])
    key: [interview, room, start_time]
    chosen: >-
      SELECT i.title AS interview, r.name AS room, s.start_time FROM interview_slots s
      JOIN interviews i ON i.id = s.interview_id JOIN rooms r ON r.id = s.room_id
    allowed: {table: interview_slots, ops: insert}

    constraints:
      every interview placed:
        phrase: "{It|Each interview} goes in one of its two rooms, and starts on the hour or the half hour."
        per: interview
        exactly: 1
      one interview in a room: {levels: [2, 10], phrase: A room holds one interview at a time., per: room, across: half_hours, at_most: 1}
      one interview for a candidate: {levels: [2, 10], phrase: No candidate has two interviews at once., per: candidate, across: half_hours, at_most: 1}
      one interview for an interviewer: {levels: [2, 3], phrase: No interviewer has two interviews at once., per: interviewer, across: half_hours, at_most: 1}
      breaks for interviewers:
        levels: [4, 10]
        phrase: An interviewer has at least 30 minutes between the end of one interview and the start of the next.
        per: interviewer
        across: half_hours_with_break
        at_most: 1
    requirements:
      within its window:
        phrase: "{It|Each} starts no earlier than its earliest start, and no later than its latest."
        sql: x.start_time BETWEEN x.earliest_start AND x.latest_start
      room is free:
        phrase: The room has no booking during the interview.
        sql: >-
          NOT EXISTS (SELECT 1 FROM bookings WHERE room_id = x.room_id AND status = 'confirmed'
            AND starts_at BETWEEN :day AND date(:day, '+1 day') AND time(starts_at) < x.end_time AND x.start_time < time(ends_at))
      interviewer is free:
        phrase: The interviewer's calendar is free during the interview.
        sql: >-
          NOT EXISTS (SELECT 1 FROM calendar_entries WHERE employee_id = x.interviewer_id AND status = 'confirmed'
            AND starts_at BETWEEN :day AND date(:day, '+1 day') AND time(starts_at) < x.end_time AND x.start_time < time(ends_at))
    minimize:
      levels: [5, 10]
      phrase: >-
        Keep as close to the preferred starts as these rules allow: the minutes by which the interviews start
        before or after them, added up, must be as few as possible.
      sum: minutes_off
