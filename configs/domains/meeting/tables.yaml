# Each department has a head and two team leads (level 9 and up). They organize the meetings and own the chats.
tables:
  offices:
    label: city
    rows:
      - {city: Shenzhen, building: Kapok Tower, address: 18 Haiyun Road, country: China, floors: 28, desks: 340}
      - {city: Beijing, building: Ginkgo Court, address: 7 Qinghe Lane, country: China, floors: 24, desks: 300}
      - {city: Shanghai, building: Magnolia Plaza, address: 260 Linjiang Road, country: China, floors: 31, desks: 320}
      - {city: Singapore, building: Tembusu House, address: 41 Harbour Rise, country: Singapore, floors: 25, desks: 280}
    columns:
      id: {generated: true, prefix: off_}
      city: {unique: true}
      building: {}
      address: {}
      country: {}
      floors: {type: integer, min: 1}
      desks: {type: integer, min: 0}
      opened_on: {type: date, fill: {range: [2009-01-01, 2012-12-31]}}

  divisions:
    label: name
    rows: [{name: Technology, code: TEC}, {name: Product, code: PRD}, {name: Commercial, code: COM}, {name: Corporate, code: COR}]
    columns:
      id: {generated: true, prefix: div_}
      name: {unique: true}
      code: {unique: true}

  departments:
    label: name
    rows:
      - {name: Cloud Platform, division_id: Technology, field: engineering}
      - {name: Cloud Security, division_id: Technology, field: engineering}
      - {name: Mobile Apps, division_id: Technology, field: engineering}
      - {name: Web Apps, division_id: Technology, field: engineering}
      - {name: Payments, division_id: Technology, field: engineering}
      - {name: Payments Risk, division_id: Technology, field: engineering}
      - {name: Audio and Video, division_id: Technology, field: engineering}
      - {name: Developer Tools, division_id: Technology, field: engineering}
      - {name: Data Platform, division_id: Technology, field: data}
      - {name: Data Science, division_id: Technology, field: data}
      - {name: Consumer Product, division_id: Product, field: product}
      - {name: Enterprise Product, division_id: Product, field: product}
      - {name: Design Studio, division_id: Product, field: product}
      - {name: Growth, division_id: Product, field: product}
      - {name: Enterprise Sales, division_id: Commercial, field: sales}
      - {name: Channel Sales, division_id: Commercial, field: sales}
      - {name: Brand Marketing, division_id: Commercial, field: marketing}
      - {name: Product Marketing, division_id: Commercial, field: marketing}
      - {name: Customer Success, division_id: Commercial, field: support}
      - {name: Customer Support, division_id: Commercial, field: support}
      - {name: Finance, division_id: Corporate, field: finance}
      - {name: Procurement, division_id: Corporate, field: finance}
      - {name: People Operations, division_id: Corporate, field: people}
      - {name: Talent, division_id: Corporate, field: people}
    columns:
      id: {generated: true, prefix: dep_}
      name: {unique: true}
      division_id: {references: divisions}
      field: {values: [engineering, data, product, sales, marketing, support, finance, people]}
      office_id: {references: offices, fill: {sql: "SELECT id FROM offices ORDER BY city LIMIT 1 OFFSET :nth % 4"}}
      head_id:
        references: employees
        nullable: true
        fill: {derive: SELECT id FROM employees WHERE department_id = x.id AND level >= 11}
      cost_center: {unique: true, fill: {pattern: "CC-{1000-9999}"}}
      headcount:
        type: integer
        min: 0
        fill: {derive: "SELECT count(*) FROM employees WHERE department_id = x.id AND status <> 'departed'"}

  employees:
    label: name
    rows: {per: department_id, range: [42, 46]}
    columns:
      id: {generated: true, prefix: emp_}
      name: {unique: true, fill: {pattern: ["{first} {last}", "{first} {last}", "{first} {last}", "{first} {last}", "{zh_family}{zh_given}"]}}
      department_id: {references: departments}
      manager_id:
        references: employees
        nullable: true
        fill:
          derive: >-
            SELECT id FROM employees WHERE department_id = x.department_id AND x.level < 11
            AND CASE WHEN x.level >= 9 THEN level >= 11 ELSE level IN (9, 10) END ORDER BY rand() LIMIT 1
      office_id:
        references: offices
        fill:
          sql: >-
            SELECT CASE WHEN :nth = 1 OR rand() < 0.5 THEN office_id ELSE (SELECT id FROM offices ORDER BY rand() LIMIT 1) END
            FROM departments WHERE id = :department_id
      level:
        type: integer
        min: 1
        max: 12
        fill: {sql: "CAST(CASE WHEN :nth = 1 THEN 11 + 2 * rand() WHEN :nth <= 3 THEN 9 + 2 * rand() ELSE 1 + 5 * rand() + 3 * rand() END AS INTEGER)"}
      profession: {fill: {pattern: "{profession:department_id.field}"}}
      job_title:
        fill:
          sql: >-
            CASE WHEN :level >= 11 THEN 'Department Head' WHEN :level >= 9 THEN 'Team Lead'
            WHEN :level >= 6 THEN 'Senior ' || :profession WHEN :level <= 2 THEN 'Junior ' || :profession ELSE :profession END
      status:
        values: [active, on_leave, departed]
        fill: {sql: "CASE WHEN :level >= 9 OR rand() < 0.84 THEN 'active' WHEN rand() < 0.6 THEN 'on_leave' ELSE 'departed' END"}
      employment: {values: [permanent, contractor], fill: {sql: "CASE WHEN :level < 8 AND rand() < 0.2 THEN 'contractor' ELSE 'permanent' END"}}
      work_mode: {values: [on_site, hybrid, remote], fill: {choice: {on_site: 5, hybrid: 3, remote: 2}}}
      hired_on: {type: date, fill: {sql: "date(:now, -CAST(100 + 90 * (:level - 1) * rand() + 2400 * rand() * rand() AS INTEGER) || ' days', 'weekday 1')"}}
      extension: {unique: true, fill: {pattern: "{20000-69999}"}}

  transfers:
    rows:
      sql: >-
        SELECT id AS employee_id, department_id AS to_department_id FROM employees
        WHERE level < 9 AND hired_on < date(:now, '-1 year') AND rand() < 0.25
    checks: [from_department_id <> to_department_id]
    columns:
      id: {generated: true, prefix: trf_}
      employee_id: {references: employees}
      from_department_id:
        references: departments
        fill: {where: "x.id <> :to_department_id AND x.division_id = (SELECT division_id FROM departments WHERE id = :to_department_id)"}
      to_department_id: {references: departments}
      approved_by: {references: employees, fill: {sql: "SELECT id FROM employees WHERE department_id = :from_department_id AND level >= 11"}}
      transferred_on: {type: date, fill: {range: [now-100d, now-3d]}}

  contacts:
    key: [owner_id, employee_id]
    rows:
      sql: >-
        SELECT o.id AS owner_id, e.id AS employee_id FROM employees o CROSS JOIN employees e
        WHERE o.level >= 9 AND e.id <> o.id AND rand() < CASE WHEN e.department_id = o.department_id THEN 0.2 ELSE 0.022 END
    checks: [owner_id <> employee_id]
    columns:
      owner_id: {references: employees}
      employee_id: {references: employees}
      added_at: {type: datetime, bookkeeping: true, fill: {range: [[owner_id.hired_on, employee_id.hired_on], now-1d]}}

  rooms:
    label: name
    rows: {per: office_id, range: [14, 14]}
    columns:
      id: {generated: true, prefix: rm_}
      name: {unique: true, fill: {pattern: "{room}"}}
      office_id: {references: offices}
      floor: {type: integer, fill: {range: [2, 24]}}
      capacity: {type: integer, min: 1, fill: {sql: "json_extract('[6,10,12,14,16,16,18,20,22,24,28,32,40,60]', '$[' || (:nth - 1) || ']')"}}
      has_video: {type: boolean, fill: {sql: ":capacity >= 40 OR rand() < 0.55"}}
      has_whiteboard: {type: boolean, fill: {choice: {true: 3, false: 2}}}
      status: {values: [in_service, maintenance], fill: {sql: "CASE WHEN :capacity < 40 AND rand() < 0.2 THEN 'maintenance' ELSE 'in_service' END"}}

  meetings:
    label: title
    rows: {per: organizer_id, range: [13, 15]}
    unique: [[organizer_id, title]]
    void: {status: cancelled}
    checks: [starts_at < ends_at]
    columns:
      id: {generated: true, prefix: mtg_}
      organizer_id: {references: employees, fill: {where: x.level >= 9}}
      title: {fill: {pattern: "{topic} {occasion}"}}
      agenda: {nullable: true, free_text: true, fill: {pattern: "{agenda}", nulls: 0.4}}
      # An organizer's first three are in the past weeks. The rest fall on different ones of the next 12 working days.
      starts_at:
        type: datetime
        fill:
          sql: >-
            SELECT datetime(date(:now),
              CASE WHEN :nth <= 3 THEN CAST(5 * rand() AS INTEGER) - 7 * :nth ELSE day + day / 5 * 2 END || ' days',
              (540 + 30 * CAST(15 * rand() AS INTEGER)) || ' minutes')
            FROM (SELECT (:nth * 7 + extension) % 12 AS day FROM employees WHERE id = :organizer_id)
      ends_at: {type: datetime, fill: {sql: "datetime(:starts_at, (30 + 30 * CAST(2.2 * rand() + 1.3 * rand() AS INTEGER)) || ' minutes')"}}
      status:
        values: [scheduled, ended, cancelled]
        default: scheduled
        fill: {sql: "CASE WHEN :starts_at < :now THEN 'ended' WHEN rand() < 0.12 THEN 'cancelled' ELSE 'scheduled' END"}
      join_code: {generated: true}
      waiting_room: {type: boolean, default: false, description: Whether people wait to be let in., fill: {choice: {true: 1, false: 2}}}
      auto_record: {type: boolean, default: false, description: Whether recording starts by itself., fill: {choice: {true: 1, false: 2}}}
      created_at: {type: datetime, fill: {range: [now-60d, [starts_at-2d, now-3d]]}}

  participants:
    key: [meeting_id, employee_id]
    # A meeting draws on its organizer's department, on one other, and on leads from anywhere. Each test of
    # rand() names the inner table, or SQLite would draw once for the whole inner loop.
    rows:
      sql: >-
        WITH m AS MATERIALIZED (
          SELECT m.id, m.organizer_id, o.department_id AS home,
            (SELECT id FROM departments WHERE id <> o.department_id AND m.id IS NOT NULL ORDER BY rand() LIMIT 1) AS guest,
            CASE m.status WHEN 'ended' THEN 0.22 + 0.15 * rand() ELSE 0.05 + 0.16 * rand() END AS share
          FROM meetings m JOIN employees o ON o.id = m.organizer_id),
        leads AS MATERIALIZED (SELECT id FROM employees WHERE level >= 9)
        SELECT m.id AS meeting_id, e.id AS employee_id FROM m CROSS JOIN employees e ON e.department_id IN (m.home, m.guest)
        WHERE e.id <> m.organizer_id AND e.status <> 'departed' AND rand() < m.share * (1 - 0.5 * (e.department_id = m.guest))
        UNION SELECT m.id, l.id FROM m CROSS JOIN leads l WHERE rand() < 0.02 * (l.id <> m.organizer_id)
    columns:
      meeting_id: {references: meetings}
      employee_id: {references: employees}
      role: {values: [required, optional], default: required, fill: {choice: {required: 3, optional: 1}}}
      response:
        values: [pending, accepted, tentative, declined]
        default: pending
        fill: {choice: {pending: 4, accepted: 11, tentative: 2, declined: 3}}
      minutes_attended:
        type: integer
        nullable: true
        min: 0
        fill:
          sql: >-
            SELECT CASE WHEN status <> 'ended' THEN NULL WHEN :response = 'declined' OR rand() < 0.25 THEN 0
              ELSE CAST(round((julianday(ends_at) - julianday(starts_at)) * 1440 * min(1, 0.2 + 1.3 * rand())) AS INTEGER) END
            FROM meetings WHERE id = :meeting_id

  bookings:
    rows:
      sql: >-
        SELECT id AS meeting_id, organizer_id AS booked_by, starts_at, ends_at, created_at,
          CASE status WHEN 'cancelled' THEN 'cancelled' ELSE 'confirmed' END AS status
        FROM meetings WHERE status <> 'ended' AND rand() < 0.85
    void: {status: cancelled}
    columns:
      id: {generated: true, prefix: bkg_}
      meeting_id: {references: meetings}
      room_id:
        references: rooms
        fill:
          sql: >-
            SELECT id FROM rooms WHERE status = 'in_service' AND office_id = (SELECT office_id FROM employees WHERE id = :booked_by)
            AND capacity > (SELECT count(*) FROM participants WHERE meeting_id = :meeting_id)
            ORDER BY capacity * (0.3 + rand()) LIMIT 1
      booked_by: {references: employees}
      starts_at: {type: datetime}
      ends_at: {type: datetime}
      status: {values: [confirmed, cancelled], default: confirmed}
      created_at: {type: datetime}

  calendar_entries:
    noun: calendar entry
    plural: calendar entries
    label: title
    rows:
      sql: >-
        WITH turns(n) AS (VALUES (0), (1), (2), (3)),
        own AS MATERIALIZED (
          SELECT e.id, n * 3 + CAST(3 * rand() AS INTEGER) AS day, 540 + 30 * CAST(15 * rand() AS INTEGER) AS minute,
            60 + 30 * CAST(3 * rand() AS INTEGER) AS length, rand() AS pick
          FROM employees e CROSS JOIN turns WHERE e.status = 'active' AND rand() < 0.9 - 0.05 * n),
        going AS (
          SELECT meeting_id, employee_id FROM participants WHERE response IN ('accepted', 'tentative')
          UNION ALL SELECT id, organizer_id FROM meetings)
        SELECT g.employee_id, m.id AS meeting_id, 'meeting' AS kind, m.starts_at, m.ends_at,
          CASE m.status WHEN 'cancelled' THEN 'cancelled' ELSE 'confirmed' END AS status
        FROM going g JOIN meetings m ON m.id = g.meeting_id WHERE m.status <> 'ended'
        UNION ALL SELECT id, NULL,
          CASE WHEN pick < 0.5 THEN 'focus' WHEN pick < 0.7 THEN 'training' WHEN pick < 0.85 THEN 'travel' ELSE 'appointment' END,
          datetime(date(:now), (day + day / 5 * 2) || ' days', minute || ' minutes'),
          datetime(date(:now), (day + day / 5 * 2) || ' days', (minute + length) || ' minutes'),
          CASE WHEN rand() < 0.15 THEN 'cancelled' ELSE 'confirmed' END
        FROM own
    checks: [starts_at < ends_at, "(kind = 'meeting') = (meeting_id IS NOT NULL)"]
    columns:
      id: {generated: true, prefix: cal_}
      employee_id: {references: employees}
      meeting_id: {references: meetings, nullable: true}
      kind: {values: [meeting, focus, appointment, training, travel]}
      title: {fill: {pattern: "{entry:kind}"}}
      starts_at: {type: datetime}
      ends_at: {type: datetime}
      status: {values: [confirmed, cancelled], default: confirmed}

  recordings:
    rows: {sql: "SELECT id AS meeting_id, ends_at AS saved_at FROM meetings WHERE status = 'ended' AND (auto_record OR rand() < 0.4)"}
    columns:
      id: {generated: true, prefix: rec_}
      meeting_id: {references: meetings}
      size_mb:
        type: integer
        min: 1
        fill: {sql: "SELECT CAST((julianday(ends_at) - julianday(starts_at)) * 1440 * (4 + 4 * rand()) AS INTEGER) FROM meetings WHERE id = :meeting_id"}
      view_count: {type: integer, min: 0, fill: {range: [0, 40], skew: 1}}
      saved_at: {type: datetime}
      duration_minutes:
        type: integer
        min: 1
        fill: {sql: "SELECT (strftime('%s', ends_at) - strftime('%s', starts_at)) / 60 FROM meetings WHERE id = :meeting_id"}
      is_shared: {type: boolean, fill: {sql: ":view_count > 3"}}
      has_transcript: {type: boolean}
      download_count: {type: integer, min: 0, fill: {range: [0, view_count], skew: 2}}
      expires_on: {type: date, fill: {sql: "date(:saved_at, '+90 days')"}}

  chats:
    label: name
    rows: {per: owner_id, range: [2, 3]}
    unique: [[owner_id, name]]
    columns:
      id: {generated: true, prefix: cht_}
      owner_id: {references: employees, fill: {where: x.level >= 9}}
      name: {fill: {pattern: "{chat}"}}
      meeting_id: {references: meetings, nullable: true, description: The meeting that the chat is linked to., fill: {sql: "NULL"}}
      announcement: {nullable: true, free_text: true, fill: {pattern: "{announcement}", nulls: 0.5}}
      created_at: {type: datetime, fill: {range: [[owner_id.hired_on, now-1y], now-45d]}}

  chat_members:
    key: [chat_id, employee_id]
    rows:
      sql: >-
        SELECT c.id AS chat_id, e.id AS employee_id FROM chats c JOIN employees o ON o.id = c.owner_id CROSS JOIN employees e
        WHERE e.id = o.id OR rand() < CASE WHEN e.department_id = o.department_id THEN 0.4 WHEN e.office_id = o.office_id THEN 0.04 ELSE 0.008 END
    columns:
      chat_id: {references: chats, on_delete: cascade}
      employee_id: {references: employees}
      is_muted: {type: boolean, default: false, fill: {choice: {true: 2, false: 3}}}
      joined_at:
        type: datetime
        fill:
          sql: >-
            SELECT CASE WHEN c.owner_id = e.id THEN c.created_at ELSE datetime(
              julianday(max(c.created_at, e.hired_on)) + rand() * (julianday(:now) - 30 - julianday(max(c.created_at, e.hired_on)))) END
            FROM chats c, employees e WHERE c.id = :chat_id AND e.id = :employee_id

  messages:
    rows:
      sql: >-
        WITH turns(n) AS (VALUES (1), (2), (3)),
        talkers AS MATERIALIZED (
          SELECT c.chat_id, c.employee_id FROM chat_members c JOIN employees e ON e.id = c.employee_id
          WHERE rand() < (e.status = 'active') * (0.5 - 0.25 * c.is_muted))
        SELECT chat_id, employee_id AS sender_id FROM talkers CROSS JOIN turns WHERE n = 1 OR rand() < 0.15
    columns:
      id: {generated: true, prefix: msg_}
      chat_id: {references: chats, on_delete: cascade}
      sender_id: {references: employees}
      body: {free_text: true, description: The message's text., fill: {pattern: "{message}"}}
      sent_at: {type: datetime, fill: {sql: "datetime(date(:now), (CAST(5 * rand() AS INTEGER) - 7 - 7 * CAST(4 * rand() AS INTEGER)) || ' days', CAST(32400 + 32400 * rand() AS INTEGER) || ' seconds')"}}
