asks:
  invite_colleague:
    levels: [1, 1]
    actors: &leads SELECT id FROM employees WHERE level >= 9 ORDER BY 1
    phrase: ['Invite {first} from {department} to "{meeting}".', 'Can you invite {first} from {department} to my "{meeting}" meeting?']
    fact: last
    question: &which_one Which {first} from {department} do you mean?
    reply: "{first} {last}."
    states:
      # None of another job's stand-ups, which a correction could not leave as they were.
      meeting: &my_meetings >-
        SELECT title FROM meetings WHERE organizer_id = :me AND status = 'scheduled' AND title NOT LIKE '% Stand-up %' ORDER BY 1
      # None whose name is part of another's, as Payments is.
      department: &departments >-
        SELECT name FROM departments d WHERE (SELECT count(*) FROM departments WHERE instr(name, d.name)) = 1 ORDER BY 1
      first: &only_first_name >-
        WITH staff AS (SELECT e.* FROM employees e JOIN departments d ON d.id = e.department_id WHERE d.name = :department),
        named AS (SELECT substr(name, 1, instr(name, ' ') - 1) AS first FROM staff WHERE status = 'active' AND level < 9)
        SELECT first FROM named WHERE length(first) > 2 AND (SELECT count(*) FROM staff WHERE instr(name, first)) = 1 ORDER BY 1
      last: &their_last_name >-
        SELECT substr(e.name, length(:first) + 2) FROM employees e JOIN departments d ON d.id = e.department_id
        WHERE d.name = :department AND instr(e.name, :first || ' ') = 1
      other: &free_last_name >-
        SELECT DISTINCT substr(name, instr(name, ' ') + 1) AS last FROM employees WHERE instr(name, ' ')
        AND :first || ' ' || last NOT IN (SELECT name FROM employees) ORDER BY 1
    setup: &no_room >-
      DELETE FROM bookings WHERE meeting_id IN (SELECT id FROM meetings WHERE organizer_id = :me AND title = :meeting)
    namesake: &rename_colleague >-
      UPDATE employees SET name = :first || ' ' || :other WHERE id = (
        SELECT e.id FROM employees e JOIN departments d ON d.id = e.department_id
        WHERE d.name = :department AND e.status = 'active' AND e.level < 9 AND instr(e.name, :first) = 0 ORDER BY e.extension LIMIT 1)
    sql: >-
      SELECT m.id AS meeting_id, e.id AS employee_id FROM meetings m, employees e JOIN departments d ON d.id = e.department_id
      WHERE m.organizer_id = :me AND m.title = :meeting AND d.name = :department AND e.name LIKE :first || ' ' || coalesce(:last, '%')
    code: |
      people = [e for e in pages(search_employees, query=first) if e["department_name"] == department]
      ids = [e["id"] for e in people if e["name"].split(" ")[0] == first and last in (None, e["name"].split(" ")[-1])]
      return [{"meeting_id": m["id"], "employee_id": e} for m in pages(list_my_meetings) if m["title"] == meeting for e in ids]
    do: &invite invite_participant(meeting_id=x["meeting_id"], employee_id=x["employee_id"])

  move_meeting:
    levels: [1, 1]
    actors: *leads
    phrase: Move "{meeting}" to {day}, at the same time of day.
    fact: day
    vague: Move "{meeting}" to the day we agreed on, at the same time of day.
    question: To which day should "{meeting}" move?
    reply: ["To {day}.", "We said {day}."]
    correction: Sorry, wrong day. It should be on {day}.
    states:
      meeting: *my_meetings
      # Nobody's calendar reaches this far, so no clash gives a reason to ask.
      day: &days [2025-10-06, 2025-10-07, 2025-10-08, 2025-10-09, 2025-10-10]
      other: *days
    setup: *no_room
    sql: SELECT id, starts_at, ends_at FROM meetings WHERE organizer_id = :me AND title = :meeting
    code: '[m for m in pages(list_my_meetings) if m["title"] == meeting]'
    do: reschedule_meeting(meeting_id=x["id"], starts_at=day + x["starts_at"][10:], ends_at=day + x["ends_at"][10:])
    undo: reschedule_meeting(meeting_id=x["id"], starts_at=x["starts_at"], ends_at=x["ends_at"])

  invite_to_series:
    levels: [2, 7]
    actors: *leads
    phrase: ["Invite {first} from {department} to all my {series} stand-ups.", "Each of my {series} stand-ups needs an invitation for {first} from {department}."]
    fact: last
    question: *which_one
    reply: By {first} from {department} I mean {first} {last}.
    states:
      series: &new_project >-
        SELECT value FROM json_each('["Zephyr", "Tundra", "Saffron", "Quartz", "Puffin", "Nutmeg", "Marlin", "Lagoon", "Indigo",
          "Heron", "Granite", "Fjord", "Dune", "Cinder", "Basalt", "Avalon"]')
        WHERE NOT EXISTS (SELECT 1 FROM chats WHERE instr(name, value)) AND NOT EXISTS (
          SELECT 1 FROM meetings WHERE organizer_id = :me AND instr(title, value))
      department: *departments
      first: *only_first_name
      last: *their_last_name
      other: *free_last_name
      time: ["09:00", "09:15", "09:30", "09:45", "10:00", "13:30", "16:45", "17:30"]
    setup: >-
      WITH RECURSIVE days(k) AS (SELECT 0 UNION ALL SELECT k + 1 FROM days WHERE k + 1 < :n),
      starts AS (SELECT k, datetime(date(:now) || ' ' || :time, (7 + k + k / 5 * 2) || ' days') AS at FROM days)
      INSERT INTO meetings (id, organizer_id, title, starts_at, ends_at, join_code, created_at)
      SELECT new_key('meetings'), :me, :series || ' Stand-up ' || (k + 1), at, datetime(at, '15 minutes'),
        substr(new_key('meetings'), 5), datetime(:now, '-3 days') FROM starts
    namesake: *rename_colleague
    sql: >-
      SELECT m.id AS meeting_id, e.id AS employee_id FROM meetings m, employees e JOIN departments d ON d.id = e.department_id
      WHERE m.organizer_id = :me AND m.title LIKE :series || ' Stand-up %'
        AND d.name = :department AND e.name LIKE :first || ' ' || coalesce(:last, '%')
    code: |
      people = [e for e in pages(search_employees, query=first) if e["department_name"] == department]
      ids = [e["id"] for e in people if e["name"].split(" ")[0] == first and last in (None, e["name"].split(" ")[-1])]
      meetings = [m["id"] for m in pages(list_my_meetings) if m["title"].startswith(series + " Stand-up")]
      return [{"meeting_id": m, "employee_id": e} for m in meetings for e in ids]
    do: *invite

  invite_chat:
    levels: [2, 10]
    actors: *leads
    phrase: ['Invite everyone in my {chat} chat to "{meeting}".', 'The people in my {chat} chat should all get an invitation to "{meeting}".']
    fact: meeting
    vague: Invite everyone in my {chat} chat to the meeting we talked about on Friday.
    question: To which meeting should I invite the {chat} chat?
    reply: The {chat} chat should be invited to "{meeting}".
    correction:
      - Sorry, wrong meeting. The {chat} chat should be invited to "{meeting}". Leave "{other}" as it was before.
      - Actually, I need the {chat} people in "{meeting}" instead. The guest list of "{other}" should stay as it was.
      - I meant "{meeting}" for the {chat} chat, and no new invitations to "{other}".
    states: {chat: *new_project, meeting: *my_meetings, other: *my_meetings}
    samples:
      people: >-
        SELECT id FROM employees WHERE status = 'active' AND id <> :me AND hired_on < date(:now, '-20 days') AND id NOT IN (
          SELECT employee_id FROM participants JOIN meetings m ON m.id = meeting_id WHERE m.organizer_id = :me AND m.title IN (:meeting, :other))
        ORDER BY 1
    setup:
      - DELETE FROM bookings WHERE meeting_id IN (SELECT id FROM meetings WHERE organizer_id = :me AND title IN (:meeting, :other))
      - INSERT INTO chats (id, owner_id, name, created_at) VALUES (new_key('chats'), :me, :chat, datetime(:now, '-6 days', '2 hours'))
      - >-
        INSERT INTO chat_members (chat_id, employee_id, joined_at)
        SELECT id, owner_id, created_at FROM chats WHERE name = :chat UNION ALL
        SELECT c.id, p.value, datetime(c.created_at, (3 * p.key + 1) || ' minutes') FROM chats c, json_each(:people) p WHERE c.name = :chat
      # Whoever takes back invitations to the wrong meeting must leave those who were invited before.
      - >-
        INSERT INTO participants (meeting_id, employee_id) SELECT m.id, p.value FROM meetings m, json_each(:people) p
        WHERE m.organizer_id = :me AND m.title = :other AND p.key % 4 = 3
    sql: >-
      SELECT m.id AS meeting_id, e.employee_id FROM meetings m, chats c JOIN chat_members e ON e.chat_id = c.id
      WHERE m.organizer_id = :me AND m.title = :meeting AND c.name = :chat AND e.employee_id <> :me
        AND e.employee_id NOT IN (SELECT employee_id FROM participants WHERE meeting_id = m.id)
    code: |
      [to] = [m["id"] for m in pages(list_my_meetings) if m["title"] == meeting]
      [found] = [c["chat_id"] for c in pages(list_my_chats) if c["chat_name"] == chat]
      there = [me] + [p["employee_id"] for p in pages(list_participants, meeting_id=to)]
      people = [e["employee_id"] for e in pages(list_chat_members, chat_id=found)]
      return [{"meeting_id": to, "employee_id": e} for e in people if e not in there]
    do: *invite
    undo: remove_participant(meeting_id=x["meeting_id"], employee_id=x["employee_id"])

  add_chat_to_contacts:
    levels: [2, 10]
    actors: *leads
    phrase: ["Add everyone in the {chat} chat to my contacts.", "Save the people in the {chat} chat as contacts."]
    fact: owner
    question: Which {chat} chat do you mean?
    reply: I mean the {chat} chat that {owner} owns.
    states:
      chat: *new_project
      owner: &owners >-
        SELECT name FROM employees WHERE level >= 9 AND id <> :me AND id NOT IN (
          SELECT employee_id FROM contacts WHERE owner_id = :me
          UNION SELECT employee_id FROM chat_members WHERE joined_at = datetime(:now, '-5 days')) ORDER BY 1
      other: *owners
    # Members of such chats all joined at one time, by which a later sample keeps clear of them.
    samples:
      people: >-
        SELECT id FROM employees WHERE status = 'active' AND level < 9 AND id NOT IN (
          SELECT employee_id FROM contacts WHERE owner_id = :me
          UNION SELECT employee_id FROM chat_members WHERE joined_at = datetime(:now, '-5 days')) ORDER BY 1
      other_people: >-
        SELECT id FROM employees WHERE status = 'active' AND level < 9 AND id NOT IN :people AND id NOT IN (
          SELECT employee_id FROM contacts WHERE owner_id = :me
          UNION SELECT employee_id FROM chat_members WHERE joined_at = datetime(:now, '-5 days')) ORDER BY 1
    setup:
      - >-
        INSERT INTO chats (id, owner_id, name, created_at)
        SELECT new_key('chats'), id, :chat, datetime(:now, '-5 days') FROM employees WHERE name IN (:owner, :other)
      - >-
        INSERT INTO chat_members (chat_id, employee_id, joined_at)
        SELECT c.id, iif(p.key = 0, o.id, p.value), c.created_at FROM chats c JOIN employees o ON o.id = c.owner_id,
          json_each(iif(o.name = :owner, :people, :other_people)) p WHERE c.name = :chat
      - >-
        INSERT INTO chat_members (chat_id, employee_id, joined_at)
        SELECT c.id, :me, c.created_at FROM chats c JOIN employees o ON o.id = c.owner_id WHERE c.name = :chat AND o.name = :owner
    namesake: >-
      INSERT INTO chat_members (chat_id, employee_id, joined_at)
      SELECT c.id, :me, c.created_at FROM chats c JOIN employees o ON o.id = c.owner_id WHERE c.name = :chat AND o.name = :other
    sql: >-
      SELECT e.employee_id FROM chats c JOIN employees o ON o.id = c.owner_id JOIN chat_members e ON e.chat_id = c.id
      WHERE c.name = :chat AND o.name = coalesce(:owner, o.name) AND e.employee_id <> :me
        AND c.id IN (SELECT chat_id FROM chat_members WHERE employee_id = :me)
    code: |
      chats = [c for c in pages(list_my_chats) if c["chat_name"] == chat]
      if owner:
          chats = [c for c in chats if once(get_employee, id=c["owner_id"])["name"] == owner]
      return [e for c in chats for e in pages(list_chat_members, chat_id=c["chat_id"]) if e["employee_id"] != me]
    do: add_contact(employee_id=x["employee_id"])
