# The workplace desk's handbook. Each task draws some of these rules, with thresholds of its own.
rules:
  # Several topics
  training_overdue:
    topics: [room, leave, transfer]
    phrase:
      - Decline a case if the training due date in the sender's staff file is before the day the case was opened.
      - A case is declined if it was opened on a day after the training due date in the sender's staff file.
    sql: (SELECT training_due_on FROM staff_files WHERE employee_id = :sender) < date(:opened)
    code: once(get_staff_file, employee_id=sender)["training_due_on"] < opened[:10]
  resigned:
    topics: [leave, transfer]
    phrase: [Decline the case if the sender's staff file says that they have resigned., Requests from someone who has resigned are declined.]
    sql: SELECT has_resigned FROM staff_files WHERE employee_id = :sender
    code: once(get_staff_file, employee_id=sender)["has_resigned"]

  # Rooms
  room_maintenance:
    topics: room
    obvious: true
    phrase: [Decline a request for a room whose status is now "maintenance"., "A room that is under maintenance today cannot be reserved for any day. Decline the case."]
    sql: (SELECT status FROM rooms WHERE id = :room_id) = 'maintenance'
    code: pages(find_rooms, room_name=room)[0]["status"] == "maintenance"
  room_too_small:
    topics: room
    obvious: true
    phrase: [Decline a room that has fewer seats than there are people., Decline a request for more people than the room seats.]
    sql: (SELECT capacity FROM rooms WHERE id = :room_id) < :attendees
    code: pages(find_rooms, room_name=room)[0]["capacity"] < attendees
  room_extra_chairs:
    topics: room
    states: {chairs: [2, 3]}
    waives: room_too_small
    phrase: ["the room is no more than {chairs} seats short", "{chairs} extra chairs would be enough to seat everyone"]
    sql: (SELECT capacity FROM rooms WHERE id = :room_id) + :chairs >= :attendees
    code: pages(find_rooms, room_name=room)[0]["capacity"] + chairs >= attendees
  room_crowded_for_guests:
    topics: room
    waives: room_extra_chairs
    phrase: the room is for a customer visit or for interviews
    sql: ":purpose IN ('customer visit', 'interviews')"
    code: purpose in ["customer visit", "interviews"]
  room_taken:
    topics: room
    obvious: true
    phrase:
      - Decline a room if a reservation of it on record, whoever holds it, overlaps the period asked for on that day.
      - Decline the case if the room is already reserved, by anyone, for any part of the period asked for on that day.
    sql: >-
      EXISTS (SELECT 1 FROM reservations WHERE room_id = :room_id AND day = :day AND (period = :period OR 'all day' IN (period, :period)))
    code: |
      held = [r["period"] for r in pages(list_reservations, day=day) + earlier("reserve_room") if r["room_id"] == room_id and r["day"] == day]
      return any([p == period or "all day" in [p, period] for p in held])
  room_waitlist:
    topics: room
    instead: add_to_waitlist
    overrides: room_taken
    phrase: >-
      If a room is wanted for a customer visit or for interviews, and a reservation of it on record overlaps the period asked for on
      that day, do not reserve it. Use add_to_waitlist.
    sql: >-
      :purpose IN ('customer visit', 'interviews') AND EXISTS (
        SELECT 1 FROM reservations WHERE room_id = :room_id AND day = :day AND (period = :period OR 'all day' IN (period, :period)))
    code: |
      held = [r["period"] for r in pages(list_reservations, day=day) + earlier("reserve_room") if r["room_id"] == room_id and r["day"] == day]
      return purpose in ["customer visit", "interviews"] and any([p == period or "all day" in [p, period] for p in held])
  room_waitlist_closed:
    topics: room
    waives: room_waitlist
    phrase: someone is already on the waitlist for that room on that day, or the sender is already on it for any room or day
    sql: EXISTS (SELECT 1 FROM waitlist_entries WHERE (room_id = :room_id AND day = :day) OR employee_id = :sender)
    code: any([(w["room_id"] == room_id and w["day"] == day) or w["employee_id"] == sender for w in earlier("add_to_waitlist")])
  room_on_leave:
    topics: room
    phrase: [Decline a room for a day that the sender's leave on record covers., "If leave on record has the sender away on the day asked for, decline the room."]
    sql: EXISTS (SELECT 1 FROM leaves WHERE employee_id = :sender AND starts_on <= :day AND :day < date(starts_on, days || ' days'))
    code: |
      own = [v for v in pages(list_leave, employee_id=sender) + earlier("grant_leave") if v["employee_id"] == sender]
      return any([0 <= (datetime.fromisoformat(day) - datetime.fromisoformat(v["starts_on"])).days < v["days"] for v in own])
  room_senior_host:
    topics: room
    states: {grade: [4, 5]}
    waives: [room_on_leave, room_other_office]
    phrase: the room is for a workshop and the sender's level is {grade} or higher
    sql: ":purpose = 'workshop' AND (SELECT level FROM employees WHERE id = :sender) >= :grade"
    code: purpose == "workshop" and once(get_employee, id=sender)["level"] >= grade
  room_other_office:
    topics: room
    phrase: [Decline a room that is not in the office where the sender is based., People may reserve rooms only in their own office. Decline any other.]
    sql: (SELECT office_id FROM rooms WHERE id = :room_id) <> (SELECT office_id FROM employees WHERE id = :sender)
    code: pages(find_rooms, room_name=room)[0]["office_id"] != once(get_employee, id=sender)["office_id"]
  room_department_share:
    topics: room
    states: {limit: [2, 3]}
    phrase: >-
      Decline a room if the people in the sender's department, the sender included, already hold {limit} or more reservations on
      record for that day.
    sql: >-
      (SELECT count(*) FROM reservations r JOIN employees e ON e.id = r.employee_id
       WHERE r.day = :day AND e.department_id = (SELECT department_id FROM employees WHERE id = :sender)) >= :limit
    code: |
      moved = {t["employee_id"]: t["department_id"] for t in earlier("approve_transfer")}
      teams = [moved.get(r["employee_id"], r["department_id"]) for r in pages(list_reservations, day=day)]
      for who in [r["employee_id"] for r in earlier("reserve_room") if r["day"] == day] + [sender]:
          teams.append(moved.get(who, once(get_employee, id=who)["department_id"]))
      return teams[:-1].count(teams[-1]) >= limit
  room_credits:
    topics: room
    states: {limit: [4, 5]}
    phrase: Decline a room if the sender's reservations on record already cost {limit} or more credits in all.
    sql: (SELECT total(credits) FROM reservations WHERE employee_id = :sender) >= :limit
    code: sum([r["credits"] for r in pages(list_reservations, employee_id=sender) + earlier("reserve_room") if r["employee_id"] == sender]) >= limit
  room_credits_revised:
    topics: room
    since: [2025-09-11, 2025-09-12, 2025-09-13]
    replaces: room_credits
    states: {limit: [3, 4]}
    phrase: Decline a room if the sender's reservations on record for anything but customer visits already cost {limit} or more credits in all.
    sql: (SELECT total(credits) FROM reservations WHERE employee_id = :sender AND purpose <> 'customer visit') >= :limit
    code: |
      own = [r for r in pages(list_reservations, employee_id=sender) + earlier("reserve_room") if r["employee_id"] == sender]
      return sum([r["credits"] for r in own if r["purpose"] != "customer visit"]) >= limit
  room_half_empty:
    topics: room
    states: {cost: [3, 4]}
    sets: {credits: cost}
    phrase: ["A reservation costs {cost} credits if the people would fill less than half of the room's seats.", "Charge {cost} credits if the room has more than twice as many seats as there are people."]
    sql: (SELECT capacity FROM rooms WHERE id = :room_id) > 2 * :attendees
    code: pages(find_rooms, room_name=room)[0]["capacity"] > 2 * attendees
  room_interviews:
    topics: room
    states: {cost: [0, 1]}
    sets: {credits: cost}
    overrides: [room_half_empty, room_credits, room_credits_revised]
    phrase: A room for interviews costs {cost} credit{s}.
    sql: ":purpose = 'interviews'"
    code: purpose == "interviews"
  room_large_all_day:
    topics: room
    states: {seats: [20, 40]}
    sets: {period: morning}
    phrase: If a room with {seats} or more seats is wanted for the whole day, reserve it for the morning only.
    sql: ":period = 'all day' AND (SELECT capacity FROM rooms WHERE id = :room_id) >= :seats"
    code: period == "all day" and pages(find_rooms, room_name=room)[0]["capacity"] >= seats
  room_first_customer:
    topics: room
    waives: [room_large_all_day, room_department_share, training_overdue]
    phrase: the room is for a customer visit and the sender has no reservation for a customer visit on record yet
    sql: ":purpose = 'customer visit' AND NOT EXISTS (SELECT 1 FROM reservations WHERE employee_id = :sender AND purpose = 'customer visit')"
    code: |
      own = [r["purpose"] for r in pages(list_reservations, employee_id=sender) + earlier("reserve_room") if r["employee_id"] == sender]
      return purpose == "customer visit" and purpose not in own
  room_party:
    topics: room
    since: [2025-09-10, 2025-09-11, 2025-09-12]
    sets: {period: afternoon}
    overrides: room_large_all_day
    phrase: If a room is wanted for a party for the whole day, reserve it for the afternoon only.
    sql: ":purpose = 'party' AND :period = 'all day'"
    code: purpose == "party" and period == "all day"

  # Leave
  leave_twice:
    topics: leave
    obvious: true
    phrase: [Decline leave if the sender already has leave on record that starts on the same day., Decline leave for a week in which the sender already has leave on record.]
    sql: EXISTS (SELECT 1 FROM leaves WHERE employee_id = :sender AND starts_on = :starts_on)
    code: any([v["employee_id"] == sender and v["starts_on"] == starts_on for v in pages(list_leave, employee_id=sender) + earlier("grant_leave")])
  leave_notice:
    topics: leave
    states: {notice: [26, 27, 28]}
    phrase: Decline leave that starts fewer than {notice} days after the day the case was opened.
    sql: julianday(:starts_on) - julianday(date(:opened)) < :notice
    code: (datetime.fromisoformat(starts_on) - datetime.fromisoformat(opened[:10])).days < notice
  leave_notice_revised:
    topics: leave
    since: [2025-09-11, 2025-09-12, 2025-09-13]
    replaces: leave_notice
    states: {notice: [31, 37, 38]}
    phrase: Decline leave for a vacation or for study that starts fewer than {notice} days after the day the case was opened.
    sql: ":reason IN ('vacation', 'study') AND julianday(:starts_on) - julianday(date(:opened)) < :notice"
    code: reason in ["vacation", "study"] and (datetime.fromisoformat(starts_on) - datetime.fromisoformat(opened[:10])).days < notice
  leave_short:
    topics: leave
    states: {length: [2, 3]}
    waives: [leave_notice, leave_notice_revised, leave_cover]
    phrase: ["no more than {length} days of leave are asked for", "the request is for at most {length} days of leave"]
    sql: ":days <= :length"
    code: days <= length
  leave_back_to_back:
    topics: leave
    waives: leave_short
    phrase: the sender has leave on record in the week right before or right after the one asked for
    sql: EXISTS (SELECT 1 FROM leaves WHERE employee_id = :sender AND abs(julianday(starts_on) - julianday(:starts_on)) = 7)
    code: |
      own = [v for v in pages(list_leave, employee_id=sender) + earlier("grant_leave") if v["employee_id"] == sender]
      return any([abs((datetime.fromisoformat(starts_on) - datetime.fromisoformat(v["starts_on"])).days) == 7 for v in own])
  leave_cover:
    topics: leave
    phrase: >-
      Decline leave if the people in the sender's department who have leave on record in that week, leaving out the sender, already
      number the max_away of its staffing plan or more.
    sql: >-
      SELECT (SELECT count(DISTINCT e.id) FROM leaves v JOIN employees e ON e.id = v.employee_id
              WHERE v.starts_on = :starts_on AND e.department_id = p.department_id AND e.id <> :sender) >= p.max_away
      FROM staffing_plans p WHERE p.department_id = (SELECT department_id FROM employees WHERE id = :sender)
    code: |
      moved = {t["employee_id"]: t["department_id"] for t in earlier("approve_transfer")}
      teams = {v["employee_id"]: v["department_id"] for v in pages(list_leave, starts_on=starts_on)}
      for who in [v["employee_id"] for v in earlier("grant_leave") if v["starts_on"] == starts_on] + [sender]:
          teams[who] = once(get_employee, id=who)["department_id"]
      team = moved.get(sender, teams[sender])
      away = [who for who in teams if who != sender and moved.get(who, teams[who]) == team]
      return any([p["department_id"] == team and len(away) >= p["max_away"] for p in pages(list_staffing_plans)])
  leave_hosting:
    topics: leave
    phrase: Decline leave if the sender holds a room reservation on record for any of the days asked for.
    sql: EXISTS (SELECT 1 FROM reservations WHERE employee_id = :sender AND :starts_on <= day AND day < date(:starts_on, :days || ' days'))
    code: |
      own = [r for r in pages(list_reservations, employee_id=sender) + earlier("reserve_room") if r["employee_id"] == sender]
      return any([0 <= (datetime.fromisoformat(r["day"]) - datetime.fromisoformat(starts_on)).days < days for r in own])
  leave_on_trial:
    topics: leave
    phrase: >-
      Decline leave that starts within the trial period of any transfer that you have approved for the sender. Today is a trial's
      first day, so one of 2 weeks has its last day 13 days from today.
    sql: EXISTS (SELECT 1 FROM transfer_approvals WHERE employee_id = :sender AND :starts_on < date(:now, (7 * trial_weeks) || ' days'))
    code: |
      ahead = (datetime.fromisoformat(starts_on) - datetime.fromisoformat(now[:10])).days
      return any([t["employee_id"] == sender and ahead < 7 * t["trial_weeks"] for t in earlier("approve_transfer")])
  leave_unpaid_limit:
    topics: leave
    states: {limit: [3, 4, 5]}
    phrase: Decline leave if the sender already has {limit} or more days of unpaid leave on record.
    sql: (SELECT total(days) FROM leaves WHERE employee_id = :sender AND pay = 'unpaid') >= :limit
    code: |
      own = [v for v in pages(list_leave, employee_id=sender) + earlier("grant_leave") if v["employee_id"] == sender]
      return sum([v["days"] for v in own if v["pay"] == "unpaid"]) >= limit
  leave_short_staffed:
    topics: leave
    states: {length: [4, 5]}
    instead: refer_leave
    phrase: >-
      If {length} or more days of leave are asked for, and the headcount of the sender's department is at or below the min_headcount
      of its staffing plan, do not record the leave. Pass it on with refer_leave.
    sql: >-
      :days >= :length AND (
        SELECT d.headcount <= p.min_headcount FROM employees e JOIN departments d ON d.id = e.department_id
        JOIN staffing_plans p ON p.department_id = d.id WHERE e.id = :sender)
    code: |
      moved = {t["employee_id"]: t["department_id"] for t in earlier("approve_transfer")}
      team = moved.get(sender, once(get_employee, id=sender)["department_id"])
      gained = sum([int(moved[who] == team) - int(once(get_employee, id=who)["department_id"] == team) for who in moved])
      [plan] = [p for p in pages(list_staffing_plans) if p["department_id"] == team]
      return days >= length and plan["department_headcount"] + gained <= plan["min_headcount"]
  leave_contractor:
    topics: leave
    sets: {pay: unpaid}
    phrase: [A contractor's leave is unpaid., "If the sender is a contractor, record the leave as unpaid."]
    sql: &contractor (SELECT employment FROM employees WHERE id = :sender) = 'contractor'
    code: &contractor_code once(get_employee, id=sender)["employment"] == "contractor"
  leave_allowance_spent:
    topics: leave
    sets: {pay: unpaid}
    phrase: >-
      If the days asked for and the sender's days of leave on record at full pay come to more than their leave allowance, record
      all of this leave as unpaid.
    sql: >-
      :days + (SELECT total(days) FROM leaves WHERE employee_id = :sender AND pay = 'full')
      > (SELECT leave_allowance FROM staff_files WHERE employee_id = :sender)
    code: |
      own = [v for v in pages(list_leave, employee_id=sender) + earlier("grant_leave") if v["employee_id"] == sender]
      return days + sum([v["days"] for v in own if v["pay"] == "full"]) > once(get_staff_file, employee_id=sender)["leave_allowance"]
  leave_study:
    topics: leave
    since: [2025-09-10, 2025-09-11, 2025-09-12]
    sets: {pay: half}
    overrides: [leave_allowance_spent, training_overdue]
    phrase: [Leave for study is at half pay., Record study leave at half pay.]
    sql: ":reason = 'study'"
    code: reason == "study"
  leave_cap:
    topics: leave
    states: {cap: [2, 3]}
    sets: {days: cap}
    phrase: ["If a request for caregiving or study leave is for more than {cap} days, grant {cap}.", "Shorten caregiving or study leave of more than {cap} days to {cap}."]
    sql: ":reason IN ('caregiving', 'study') AND :days > :cap"
    code: reason in ["caregiving", "study"] and days > cap
  leave_long_service:
    topics: leave
    states: {year: [2023, 2024]}
    waives: [leave_cap, leave_short_staffed]
    phrase: the leave is for caregiving and the sender was hired in {year} or earlier
    sql: ":reason = 'caregiving' AND (SELECT substr(hired_on, 1, 4) FROM employees WHERE id = :sender) <= CAST(:year AS TEXT)"
    code: reason == "caregiving" and once(get_employee, id=sender)["hired_on"][:4] <= str(year)
  leave_medical:
    topics: leave
    waives: [leave_notice, leave_cover, leave_hosting, leave_on_trial, leave_unpaid_limit, leave_allowance_spent, resigned]
    phrase: [the leave is for the sender's own medical treatment, the request is for medical leave]
    sql: ":reason = 'medical'"
    code: reason == "medical"
  leave_medical_total:
    topics: leave
    states: {total: [4, 5, 6]}
    waives: leave_medical
    phrase: the days asked for and the sender's days of medical leave on record come to more than {total}
    sql: ":days + (SELECT total(days) FROM leaves WHERE employee_id = :sender AND reason = 'medical') > :total"
    code: |
      own = [v for v in pages(list_leave, employee_id=sender) + earlier("grant_leave") if v["employee_id"] == sender]
      return days + sum([v["days"] for v in own if v["reason"] == "medical"]) > total

  # Transfers
  transfer_contractor:
    topics: transfer
    phrase: [Contractors cannot transfer. Decline the case., Decline a transfer if the sender is a contractor.]
    sql: *contractor
    code: *contractor_code
  transfer_newcomer:
    topics: transfer
    states: {tenure: [240, 300, 365]}
    phrase: Decline a transfer if the sender was hired fewer than {tenure} days before the day the case was opened.
    sql: julianday(date(:opened)) - (SELECT julianday(hired_on) FROM employees WHERE id = :sender) < :tenure
    code: (datetime.fromisoformat(opened[:10]) - datetime.fromisoformat(once(get_employee, id=sender)["hired_on"])).days < tenure
  transfer_newcomer_revised:
    topics: transfer
    since: [2025-09-11, 2025-09-12, 2025-09-13]
    replaces: transfer_newcomer
    states: {grade: [2, 3]}
    phrase: Decline a transfer if the sender's level is {grade} or lower.
    sql: (SELECT level FROM employees WHERE id = :sender) <= :grade
    code: once(get_employee, id=sender)["level"] <= grade
  transfer_recent:
    topics: transfer
    states: {gap: [45, 60, 75]}
    phrase: Decline a transfer if the sender's last one is dated today, or fewer than {gap} days before today.
    sql: EXISTS (SELECT 1 FROM transfers WHERE employee_id = :sender AND julianday(date(:now)) - julianday(transferred_on) < :gap)
    code: |
      last = once(get_staff_file, employee_id=sender)["last_transfer_on"]
      recent = last is not None and (datetime.fromisoformat(now[:10]) - datetime.fromisoformat(last)).days < gap
      return recent or any([t["employee_id"] == sender for t in earlier("approve_transfer")])
  transfer_no_vacancy:
    topics: transfer
    phrase: Decline a transfer to a department whose headcount is already at or above the max_headcount of its staffing plan.
    sql: >-
      SELECT d.headcount >= p.max_headcount FROM departments d JOIN staffing_plans p ON p.department_id = d.id WHERE d.id = :department_id
    code: |
      moved = {t["employee_id"]: t["department_id"] for t in earlier("approve_transfer")}
      gained = sum([int(moved[who] == department_id) - int(once(get_employee, id=who)["department_id"] == department_id) for who in moved])
      [plan] = [p for p in pages(list_staffing_plans) if p["department_id"] == department_id]
      return plan["department_headcount"] + gained >= plan["max_headcount"]
  transfer_short_staffed:
    topics: transfer
    phrase: Decline a transfer out of a department whose headcount, before the move, is at or below the min_headcount of its staffing plan.
    sql: >-
      SELECT d.headcount <= p.min_headcount FROM employees e JOIN departments d ON d.id = e.department_id
      JOIN staffing_plans p ON p.department_id = d.id WHERE e.id = :sender
    code: |
      moved = {t["employee_id"]: t["department_id"] for t in earlier("approve_transfer")}
      team = moved.get(sender, once(get_employee, id=sender)["department_id"])
      gained = sum([int(moved[who] == team) - int(once(get_employee, id=who)["department_id"] == team) for who in moved])
      [plan] = [p for p in pages(list_staffing_plans) if p["department_id"] == team]
      return plan["department_headcount"] + gained <= plan["min_headcount"]
  transfer_invited:
    topics: transfer
    waives: [transfer_no_vacancy, transfer_short_staffed, transfer_contractor]
    phrase: [the sender asks to transfer at the invitation of the new department's head, the reason for the transfer is an invitation from the head of the new department]
    sql: ":reason = 'invited'"
    code: reason == "invited"
  transfer_intake:
    topics: transfer
    states: {limit: [1, 2]}
    waives: transfer_invited
    phrase: you have already approved at least {limit} transfer{s} into the department asked for
    sql: (SELECT count(*) FROM transfer_approvals WHERE department_id = :department_id) >= :limit
    code: len([t for t in earlier("approve_transfer") if t["department_id"] == department_id]) >= limit
  transfer_senior_intake:
    topics: transfer
    since: [2025-09-10, 2025-09-11, 2025-09-12]
    states: {grade: [4, 5]}
    waives: transfer_intake
    phrase: the sender's level is {grade} or higher
    sql: &senior (SELECT level FROM employees WHERE id = :sender) >= :grade
    code: &senior_code once(get_employee, id=sender)["level"] >= grade
  transfer_leave_clash:
    topics: transfer
    phrase: >-
      Decline a transfer if the sender has leave on record in a week in which the people in the new department who have leave on
      record already number the max_away of its staffing plan or more.
    sql: >-
      EXISTS (SELECT 1 FROM leaves own JOIN staffing_plans p ON p.department_id = :department_id WHERE own.employee_id = :sender AND (
        SELECT count(DISTINCT e.id) FROM leaves v JOIN employees e ON e.id = v.employee_id
        WHERE v.starts_on = own.starts_on AND e.department_id = :department_id) >= p.max_away)
    code: |
      moved = {t["employee_id"]: t["department_id"] for t in earlier("approve_transfer")}
      [plan] = [p for p in pages(list_staffing_plans) if p["department_id"] == department_id]
      for week in [v["starts_on"] for v in pages(list_leave, employee_id=sender) + earlier("grant_leave") if v["employee_id"] == sender]:
          teams = {v["employee_id"]: v["department_id"] for v in pages(list_leave, starts_on=week)}
          for who in [v["employee_id"] for v in earlier("grant_leave") if v["starts_on"] == week]:
              teams[who] = once(get_employee, id=who)["department_id"]
          if len([who for who in teams if moved.get(who, teams[who]) == department_id]) >= plan["max_away"]:
              return True
      return False
  transfer_conflict:
    topics: transfer
    instead: refer_transfer
    overrides: [transfer_recent, transfer_newcomer, transfer_newcomer_revised, transfer_short_staffed]
    phrase: If a transfer is asked for because of a conflict with a manager, do not approve it. Pass it on with refer_transfer.
    sql: ":reason = 'conflict'"
    code: reason == "conflict"
  transfer_referred_before:
    topics: transfer
    overrides: transfer_conflict
    phrase: Decline a transfer if you have already passed on a request of the sender's with refer_transfer.
    sql: EXISTS (SELECT 1 FROM transfer_referrals WHERE employee_id = :sender)
    code: any([t["employee_id"] == sender for t in earlier("refer_transfer")])
  transfer_other_division:
    topics: transfer
    states: {length: [6, 7, 8]}
    sets: {trial_weeks: length}
    phrase: ["A transfer to a department in another division has a trial of {length} weeks.", "If the sender's department and the new one are in different divisions, the trial is {length} weeks."]
    sql: >-
      (SELECT division_id FROM departments WHERE id = :department_id)
      <> (SELECT d.division_id FROM employees e JOIN departments d ON d.id = e.department_id WHERE e.id = :sender)
    code: |
      moved = {t["employee_id"]: t["department_id"] for t in earlier("approve_transfer")}
      divisions = {p["department_id"]: p["division_id"] for p in pages(list_staffing_plans)}
      return divisions[department_id] != divisions[moved.get(sender, once(get_employee, id=sender)["department_id"])]
  transfer_senior:
    topics: transfer
    states: {grade: [5, 6]}
    sets: {trial_weeks: 2}
    overrides: transfer_other_division
    phrase: Someone whose level is {grade} or higher transfers with a trial of 2 weeks.
    sql: *senior
    code: *senior_code
  transfer_often_away:
    topics: transfer
    states: {total: [3, 4, 5]}
    sets: {trial_weeks: 10}
    overrides: [transfer_senior, transfer_other_division]
    phrase: If the sender has {total} or more days of leave on record that are not medical, the transfer's trial is 10 weeks.
    sql: (SELECT total(days) FROM leaves WHERE employee_id = :sender AND reason <> 'medical') >= :total
    code: |
      own = [v for v in pages(list_leave, employee_id=sender) + earlier("grant_leave") if v["employee_id"] == sender]
      return sum([v["days"] for v in own if v["reason"] != "medical"]) >= total
