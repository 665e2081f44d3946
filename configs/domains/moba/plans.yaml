# Balanced squads for a cup, under constraints of lanes, times and blocks.
tables:
  cups:
    only_for: plan
    label: name
    rows: 0
    unique: [[organizer_id, name]]
    columns:
      id: {generated: true, prefix: cup_}
      organizer_id: {references: players}
      name: {}

  cup_squads:
    only_for: plan
    noun: squad
    label: name
    rows: 0
    unique: [[cup_id, name]]
    columns:
      id: {generated: true, prefix: sqd_}
      cup_id: {references: cups}
      name: {}
      plays_at: {type: datetime}

  cup_entries:
    only_for: plan
    noun: entry
    plural: entries
    key: [cup_id, player_id]
    rows: 0
    columns:
      cup_id: {references: cups}
      player_id: {references: players}
      rating: {type: integer, min: 1}
      first_lane: {values: &lanes [top, jungle, mid, bottom, roam]}
      second_lane: {values: *lanes}
      free_at: {type: datetime}
      also_free_at: {type: datetime, nullable: true}

  cup_seats:
    only_for: plan
    noun: seat
    key: [squad_id, lane]
    rows: 0
    columns:
      squad_id: {references: cup_squads}
      lane: {values: *lanes}
      player_id: {references: players}
      is_confirmed: {type: boolean, default: false}

tools:
  list_my_cups: {only_for: plan, kind: list, table: cups, description: Lists the cups that you organize., mine: organizer_id, show: [id, name], sort: name}
  list_cup_squads:
    only_for: plan
    kind: list
    table: cup_squads
    description: Lists the squads of a cup that you organize. A squad has five seats, one for each lane.
    by: cup_id
    mine: cup_id.organizer_id
    show: [id, name, plays_at]
    sort: name
    page_size: 50
  list_cup_entries:
    only_for: plan
    kind: list
    table: cup_entries
    description: >-
      Lists the players who have entered a cup that you organize, seated or not. Each has a rating for this cup, a
      first and a second choice of lane, and one or two times at which they can play. has_blocked gives the
      nicknames of the other entrants whom they have blocked.
    by: cup_id
    mine: cup_id.organizer_id
    show: [player_id, player_id.nickname, rating, first_lane, second_lane, free_at, also_free_at]
    computed:
      has_blocked: >-
        SELECT group_concat(nickname, ', ') FROM (
          SELECT p.nickname FROM blocks b CROSS JOIN cup_entries e ON e.cup_id = x.cup_id AND e.player_id = b.blocked_id
          JOIN players p ON p.id = b.blocked_id WHERE b.player_id = x.player_id ORDER BY 1)
    sort: player_id.nickname
    page_size: 50
  list_cup_seats:
    only_for: plan
    kind: sql
    description: Lists the seats that are taken in the squads of a cup that you organize.
    parameters: {cup_id: {references: cups}}
    query: >-
      SELECT s.squad_id, s.lane, s.player_id, s.is_confirmed FROM cup_seats s JOIN cup_squads q ON q.id = s.squad_id
      JOIN cups c ON c.id = q.cup_id WHERE c.id = :cup_id AND c.organizer_id = :me
    page_size: 50
  seat_player:
    only_for: plan
    kind: insert
    table: cup_seats
    description: Gives a player an open seat in a squad of your cup. It does not check that the seat suits them.
    mine: squad_id.cup_id.organizer_id
    takes: [squad_id, lane, player_id]
    show: lane
  clear_seat:
    only_for: plan
    kind: delete
    table: cup_seats
    description: Opens a seat in a squad of your cup again, unless it is confirmed.
    mine: squad_id.cup_id.organizer_id
    show: lane
    guards: [{when: x.is_confirmed, message: This seat is confirmed.}]

plans:
  cup_squads:
    levels: [1, 8]
    phrase:
      - "I'm organizing the {cup}. Please fill {the open seat|every open seat} from the players who entered, and leave the confirmed seats as they are."
      - "Sign-ups for my {cup} have closed. Can you fill {the last open seat|all the open seats} from the entrants? The confirmed seats stay as they are."
    states:
      cup: [Harvest Cup, Lantern Cup, Moonrise Cup, Riverside Open, Autumn Invitational]
      cup_id: SELECT new_key('cups')
      squads: SELECT max(1, :n / 4)
      # Two or three squads play at each time. With more, the solver's proof takes too long.
      times: SELECT max(2, :squads / iif(:n < 128, 3, 2))
      first_time: SELECT datetime(date(:now, '+7 days'), '+10 hours')
      total: [22, 24, 25, 26, 28]
    setup: INSERT INTO cups VALUES (:cup_id, :me, :cup)
    steps:
      - times: :squads
        rows: >-
          SELECT a.value || ' ' || b.value AS name
          FROM json_each('["Amber", "Azure", "Coral", "Crimson", "Golden", "Indigo", "Ivory", "Olive", "Scarlet", "Silver", "Teal", "Violet"]') a,
            json_each('["Bears", "Cobras", "Comets", "Drakes", "Hawks", "Hornets", "Knights", "Lions", "Owls", "Rams", "Sharks", "Tigers"]') b
        sql: >-
          INSERT INTO cup_squads VALUES (new_key('cup_squads'), :cup_id, :name,
            datetime(:first_time, (:nth % :times / 6) || ' days', (:nth % :times % 6 * 2) || ' hours'))
      # The solution: squad by squad, five players without a block between them, whose ratings come to about the total.
      - times: 5 * :squads
        states:
          squad: SELECT id FROM cup_squads WHERE cup_id = :cup_id ORDER BY name LIMIT 1 OFFSET (:nth - 1) / 5
          lane: >-
            SELECT value FROM json_each('["top", "jungle", "mid", "bottom", "roam"]')
            WHERE value NOT IN (SELECT lane FROM cup_seats WHERE squad_id = :squad)
          player: >-
            SELECT id FROM players WHERE id <> :me AND id NOT IN (
              SELECT player_id FROM cup_entries WHERE cup_id = :cup_id
              UNION ALL SELECT b.blocked_id FROM cup_seats s CROSS JOIN blocks b ON b.player_id = s.player_id WHERE s.squad_id = :squad
              UNION ALL SELECT b.player_id FROM cup_seats s CROSS JOIN blocks b ON b.blocked_id = s.player_id WHERE s.squad_id = :squad)
            ORDER BY id LIMIT 40
          rating: >-
            SELECT value FROM json_each('[1, 2, 3, 4, 5, 6, 7, 8, 9]'), (
              SELECT :total - total(rating) AS lacking, 4 - count(*) AS later FROM cup_seats s
              CROSS JOIN cup_entries e ON e.cup_id = :cup_id AND e.player_id = s.player_id WHERE s.squad_id = :squad)
            WHERE lacking - value BETWEEN later AND 9 * later
          other_lane: &other_lane SELECT value FROM json_each('["top", "jungle", "mid", "bottom", "roam"]') WHERE value <> :lane
          is_first: [0, 1]
          time: SELECT plays_at FROM cup_squads WHERE id = :squad
          other_time: &other_time >-
            SELECT plays_at FROM cup_squads WHERE cup_id = :cup_id AND plays_at <> :time
            UNION SELECT datetime(:first_time, '-1 day')
        sql:
          - &entry >-
            INSERT INTO cup_entries VALUES (:cup_id, :player, :rating, iif(:is_first, :lane, :other_lane),
              iif(:is_first, :other_lane, :lane), min(:time, :other_time), max(:time, :other_time))
          - INSERT INTO cup_seats VALUES (:squad, :lane, :player, (:nth - 1) % 5 >= min(:n, 4))
      # More have entered than there are seats.
      - times: 3 + :n / 8
        rows: SELECT id AS player FROM players WHERE id <> :me AND id NOT IN (SELECT player_id FROM cup_entries WHERE cup_id = :cup_id) ORDER BY id
        states:
          lane: SELECT lane FROM cup_seats s JOIN cup_squads q ON q.id = s.squad_id WHERE q.cup_id = :cup_id AND NOT s.is_confirmed ORDER BY 1
          other_lane: *other_lane
          is_first: [1]
          rating: [1, 2, 3, 4, 5, 6, 7, 8, 9]
          time: SELECT DISTINCT plays_at FROM cup_squads WHERE cup_id = :cup_id ORDER BY 1
          other_time: *other_time
        sql: *entry
    clear: DELETE FROM cup_seats WHERE NOT is_confirmed AND squad_id IN (SELECT id FROM cup_squads WHERE cup_id = :cup_id)

    sql: >-
      SELECT q.id AS squad_id, p.id AS player_id, q.cup_id, q.name AS squad, l.value AS lane, p.nickname AS player, e.rating,
        l.value = e.first_lane AS is_first_choice, l.value IN (e.first_lane, e.second_lane) AS is_choice,
        q.plays_at IN (e.free_at, e.also_free_at) AS is_free,
        (SELECT total(o.rating) FROM cup_seats s CROSS JOIN cup_entries o ON o.cup_id = q.cup_id AND o.player_id = s.player_id
          WHERE s.squad_id = q.id AND s.is_confirmed) AS confirmed_rating,
        (SELECT json_group_array(min(p.nickname, nickname) || ' and ' || max(p.nickname, nickname)) FROM players WHERE id IN (
          SELECT blocked_id FROM blocks WHERE player_id = p.id UNION ALL SELECT player_id FROM blocks WHERE blocked_id = p.id)
          AND EXISTS (SELECT 1 FROM cup_entries WHERE cup_id = q.cup_id AND player_id = players.id)) AS blocks
      FROM cups c JOIN cup_squads q ON q.cup_id = c.id JOIN cup_entries e ON e.cup_id = c.id JOIN players p ON p.id = e.player_id
      JOIN json_each('["top", "jungle", "mid", "bottom", "roam"]') l
      WHERE c.organizer_id = :me AND c.name = :cup
      AND NOT EXISTS (SELECT 1 FROM cup_seats WHERE squad_id = q.id AND lane = l.value AND is_confirmed)
      AND p.id NOT IN (SELECT s.player_id FROM cup_seats s JOIN cup_squads o ON o.id = s.squad_id JOIN cups k ON k.id = o.cup_id
        WHERE s.is_confirmed AND k.organizer_id = :me AND k.name = :cup)
    code: |
      cup_id = [c["id"] for c in pages(list_my_cups) if c["name"] == cup][0]
      entries = {e["player_id"]: e for e in pages(list_cup_entries, cup_id=cup_id)}
      seats = pages(list_cup_seats, cup_id=cup_id)
      seated = {s["player_id"]: True for s in seats}
      foes = {e["player_nickname"]: {} for e in entries.values()}
      for e in entries.values():
          for other in e["has_blocked"].split(", ") if e["has_blocked"] else []:
              foes[e["player_nickname"]][other] = foes[other][e["player_nickname"]] = True
      options = []
      for q in pages(list_cup_squads, cup_id=cup_id):
          confirmed = {s["lane"]: entries[s["player_id"]] for s in seats if s["squad_id"] == q["id"]}
          for e in entries.values():
              name = e["player_nickname"]
              if e["player_id"] in seated or q["plays_at"] not in [e["free_at"], e["also_free_at"]]:
                  continue
              if [c for c in confirmed.values() if c["player_nickname"] in foes[name]]:
                  continue
              options += [
                  {"squad_id": q["id"], "player_id": e["player_id"], "squad": q["name"], "lane": lane, "player": name,
                   "rating": e["rating"], "is_first_choice": lane == e["first_lane"],
                   "confirmed_rating": sum([c["rating"] for c in confirmed.values()]),
                   "blocks": [" and ".join(sorted([name, other])) for other in foes[name]]}
                  for lane in [e["first_lane"], e["second_lane"]] if lane not in confirmed
              ]
      return options
    do: seat_player(squad_id=x["squad_id"], lane=x["lane"], player_id=x["player_id"])
    key: [squad, lane, player]
    chosen: >-
      SELECT q.name AS squad, s.lane, p.nickname AS player FROM cups c JOIN cup_squads q ON q.cup_id = c.id
      JOIN cup_seats s ON s.squad_id = q.id JOIN players p ON p.id = s.player_id
      WHERE c.organizer_id = :me AND c.name = :cup AND NOT s.is_confirmed
    allowed: {table: cup_seats, ops: insert, where: {is_confirmed: false}}

    constraints:
      every seat filled: {phrase: "Every squad ends up with five players, one in each lane.", per: [squad, lane], exactly: 1}
      one seat each: {levels: [2, 10], phrase: Nobody has more than one seat., per: player, at_most: 1}
      balance:
        levels: [2, 10]
        phrase: In each squad, the five ratings add up to at least {at_least} and at most {at_most}.
        per: squad
        sum: rating
        base: confirmed_rating
        at_least: planted
        at_most: planted
        slack: 8
      no blocks:
        levels: [2, 10]
        phrase: No two of the players whom you seat are in one squad if either has blocked the other.
        per: squad
        across: blocks
        at_most: 1
    requirements:
      no blocks with confirmed players:
        phrase: Nobody joins a confirmed player whom they have blocked, or who has blocked them.
        sql: >-
          NOT EXISTS (SELECT 1 FROM cup_seats s WHERE s.squad_id = x.squad_id AND s.is_confirmed AND (
            EXISTS (SELECT 1 FROM blocks WHERE player_id = s.player_id AND blocked_id = x.player_id)
            OR EXISTS (SELECT 1 FROM blocks WHERE player_id = x.player_id AND blocked_id = s.player_id)))
      choice of lane: {phrase: Everyone plays their first or second choice of lane., sql: x.is_choice}
      free to play: {phrase: Everyone is free at the time when their squad plays., sql: x.is_free}
    maximize:
      levels: [5, 10]
      phrase: Within these rules, as many players as possible must get their first choice of lane.
      sum: is_first_choice
