description: A gym, whose members book classes, keep workouts, and ask the front desk for guest passes and freezes.
now: 2025-06-15 12:00:00
actor: members
words:
  sport: [Yoga, Spin, Boxing, Rowing, Pilates, Barre]
  move: [Squat, Press, Lunge, Row, Curl, Plank]
  routine: [Monday, Tuesday, Leg Day, Quick, Holiday, Winter]

tables:
  members:
    label: name
    rows: 16
    columns:
      id: {generated: true, prefix: mb_}
      name: {unique: true, fill: {faker: name}}
      tier: {values: [basic, gold]}
      joined_on: {type: date, fill: {range: [now-3y, now-30d]}}
  classes:
    label: title
    rows: 60
    columns:
      id: {generated: true, prefix: cl_}
      title: {unique: true, fill: {pattern: "{sport} {100-999}"}}
      room: {values: [Loft, Studio]}
      starts_at: {type: datetime, unique: true, fill: {range: [now+1d, now+30d], step: 30m}}
      places: {type: integer, min: 0, fill: {range: [1, 9]}}
  bookings:
    key: [member_id, class_id]
    rows: {per: member_id, range: [1, 3]}
    columns:
      member_id: {references: members}
      class_id: {references: classes}
  exercises:
    label: name
    rows: 60
    columns:
      id: {generated: true, prefix: ex_}
      name: {unique: true, fill: {pattern: "{move} {10-99}"}}
      area: {values: [legs, core]}
      minutes: {type: integer, fill: {range: [3, 40]}}
  workouts:
    label: name
    rows: {per: member_id, range: [4, 5]}
    unique: [[member_id, name]]
    columns:
      id: {generated: true, prefix: wo_}
      member_id: {references: members}
      name: {fill: {pattern: "{routine}"}}
  workout_exercises:
    key: [workout_id, exercise_id]
    rows: {per: workout_id, range: [2, 4]}
    columns:
      workout_id: {references: workouts}
      exercise_id: {references: exercises}
  passes:
    only_for: cases
    rows: 0
    columns:
      id: {generated: true, prefix: ps_}
      member_id: {references: members}
      class_id: {references: classes}
      guests: {type: integer}
  freezes:
    only_for: cases
    rows: 0
    columns:
      id: {generated: true, prefix: fr_}
      member_id: {references: members}
      starts_on: {type: date}
      weeks: {type: integer}

tools:
  get_member: {kind: get, table: members, description: Gives a member.}
  list_classes: {kind: list, table: classes, sort: starts_at, description: Lists the classes.}
  list_my_bookings: {kind: list, table: bookings, mine: member_id, description: Lists your bookings.}
  book_class:
    kind: insert
    table: bookings
    mine: member_id
    takes: class_id
    description: Books a class.
    guards: [{when: (SELECT places FROM classes WHERE id = :class_id) = 0, message: That class is full.}]
  list_exercises: {kind: list, table: exercises, sort: name, description: Lists the exercises.}
  list_my_workouts: {kind: list, table: workouts, mine: member_id, description: Lists your workouts.}
  list_workout: {kind: list, table: workout_exercises, by: workout_id, mine: workout_id.member_id, description: Lists a workout's exercises.}
  add_exercise: {kind: insert, table: workout_exercises, mine: workout_id.member_id, takes: [workout_id, exercise_id], description: Adds an exercise to a workout.}
  drop_exercise: {kind: delete, table: workout_exercises, mine: workout_id.member_id, description: Takes an exercise out of a workout.}
  issue_pass: {only_for: cases, kind: insert, table: passes, takes: [member_id, class_id, guests], description: Issues a guest pass.}
  freeze: {only_for: cases, kind: insert, table: freezes, takes: [member_id, starts_on, weeks], description: Freezes a membership.}

desk:
  description: You are covering the gym's front desk.
  topics:
    guest:
      title: Guest passes
      procedure: Issue the pass with issue_pass.
      draw: SELECT m.id AS sender, m.id AS member_id, c.title, c.id AS class_id FROM members m, classes c WHERE c.places > 6
      states: {guests: [1, 2, 3, 4]}
      message: May I bring {guests} guest{s} to {title}?
      amend: {guests: "Make that {guests}."}
      find: '[{"member_id": sender, "class_id": c["id"]} for c in pages(list_classes) if c["title"] == title]'
      grant: issue_pass
    pause:
      title: Freezes
      procedure: Freeze the membership with freeze.
      draw: SELECT id AS sender, id AS member_id FROM members
      states: {weeks: [2, 4, 6, 8], starts_on: [2025-06-20, 2025-07-01]}
      message: Please freeze my membership for {weeks} weeks from {starts_on}.
      find: '[{"member_id": sender}]'
      grant: freeze

rules:
  crowd:
    topics: guest
    states: {most: [2, 3]}
    phrase: Decline a pass for more than {most} guests.
    sql: ":guests > :most"
    code: guests > most
  gold:
    topics: guest
    waives: crowd
    phrase: the sender is a gold member
    sql: (SELECT tier FROM members WHERE id = :sender) = 'gold'
    code: once(get_member, id=sender)["tier"] == "gold"
  one_pass:
    topics: guest
    phrase: Decline a pass if the sender has had one from this inbox.
    sql: EXISTS (SELECT 1 FROM passes WHERE member_id = :sender)
    code: any([each["member_id"] == sender for each in earlier("issue_pass")])
  notice:
    topics: pause
    states: {first: [2025-06-25]}
    phrase: Decline a freeze that starts before {first}.
    sql: ":starts_on < :first"
    code: starts_on < first
  long_freeze:
    topics: pause
    since: 2025-06-11
    states: {cap: [4, 6]}
    sets: {weeks: cap}
    phrase: A freeze of more than {cap} weeks is cut to {cap}.
    sql: ":weeks > :cap"
    code: weeks > cap

asks:
  copy_workout:
    levels: [1, 4]
    phrase: Copy everything in "{source}" to my "{target}" workout.
    fact: target
    vague: Copy everything in "{source}" to the workout that I mentioned.
    question: Where should "{source}" be copied?
    reply: Copy "{source}" to "{target}".
    correction: Sorry, "{source}" should go to "{target}". Leave "{other}" as it was.
    states:
      source: [Coach's Picks, Rehab, Warm-up]
      target: &mine SELECT name FROM workouts WHERE member_id = :me AND name NOT IN ('Coach''s Picks', 'Rehab', 'Warm-up') ORDER BY 1
      other: *mine
    samples:
      moves: SELECT id FROM exercises WHERE id NOT IN (SELECT exercise_id FROM workout_exercises JOIN workouts w ON w.id = workout_id WHERE member_id = :me) ORDER BY 1
    setup:
      - INSERT INTO workouts VALUES (new_key('workouts'), :me, :source)
      - INSERT INTO workout_exercises SELECT w.id, value FROM workouts w, json_each(:moves) WHERE member_id = :me AND name = :source
    sql: >-
      SELECT t.id AS workout_id, e.exercise_id FROM workouts s JOIN workout_exercises e ON e.workout_id = s.id, workouts t
      WHERE s.member_id = :me AND s.name = :source AND t.member_id = :me AND t.name = :target
    code: |
      ids = {w["name"]: w["id"] for w in pages(list_my_workouts)}
      return [{"workout_id": ids[target], "exercise_id": e["exercise_id"]} for e in pages(list_workout, workout_id=ids[source])]
    do: add_exercise(**x)
    undo: drop_exercise(**x)

live:
  next_classes:
    levels: [1, 4]
    phrase: Book me into the next {n} classes in the {room} that have a place, and that I'm not in yet.
    one: Book me into the next class in the {room} that has a place, and that I'm not in yet.
    states: {room: [Loft, Studio]}
    sql: >-
      SELECT id AS class_id FROM classes WHERE room = :room AND places > 0
      AND id NOT IN (SELECT class_id FROM bookings WHERE member_id = :me) ORDER BY starts_at LIMIT :n
    code: |
      booked = [b["class_id"] for b in pages(list_my_bookings)]
      rows = [{"class_id": c["id"]} for c in pages(list_classes) if c["room"] == room and c["places"] and c["id"] not in booked]
      return [x for x in rows if x not in refused][:n]
    do: book_class(**x)
    contested: class_id
    events:
      - phrase: The class filled up
        sql: UPDATE classes SET places = 0 WHERE id = :class_id

plans:
  session:
    levels: [1, 4]
    phrase: 'Fill my empty workout "{workout}":'
    states: {workout: [Race Prep, Lunch Break], area: [legs, core], workout_id: SELECT new_key('workouts')}
    samples: {moves: SELECT id FROM exercises WHERE area = :area ORDER BY 1}
    setup:
      - INSERT INTO workouts VALUES (:workout_id, :me, :workout)
      - INSERT INTO workout_exercises SELECT :workout_id, value FROM json_each(:moves)
    clear: DELETE FROM workout_exercises WHERE workout_id = :workout_id
    sql: SELECT w.id AS workout_id, e.id AS exercise_id, e.name, e.area, e.minutes FROM workouts w, exercises e WHERE w.member_id = :me AND w.name = :workout
    code: |
      [mine] = [w["id"] for w in pages(list_my_workouts) if w["name"] == workout]
      return [dict(e, workout_id=mine, exercise_id=e["id"]) for e in pages(list_exercises) if e["area"] == area]
    do: add_exercise(workout_id=x["workout_id"], exercise_id=x["exercise_id"])
    key: name
    chosen: >-
      SELECT e.name FROM workouts w JOIN workout_exercises l ON l.workout_id = w.id JOIN exercises e ON e.id = l.exercise_id
      WHERE w.member_id = :me AND w.name = :workout
    allowed: {table: workout_exercises, ops: insert, where: {workout_id: {sql: SELECT :workout_id}}}
    constraints:
      count: {phrase: "Exactly {n} exercise{s}.", exactly: n}
      length: {phrase: "From {at_least} to {at_most} minutes in all.", sum: minutes, at_least: planted, at_most: planted}
    requirements:
      area: {phrase: "Only exercises for the {area}.", sql: x.area = :area}
