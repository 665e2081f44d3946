# Entries without `kind` give words to parts that are derived from the tables and tools.
derive: listed

parts:
  # Players: where they come from
  my_friends:
    kind: source
    of: players
    phrase: [my friends, my friends, the players on my friend list]
    shows: [nickname, intimacy, bond, starred_by_me, starred_me, friends_since]
    sql: SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE player_a_id = :me OR player_b_id = :me
    code: pages(list_friends)
    weight: 0.3
  starred_friends:
    kind: source
    of: players
    phrase: the friends I've starred
    shows: [nickname, intimacy, bond, starred_by_me, starred_me, friends_since]
    sql: >-
      SELECT player_b_id FROM friendships WHERE player_a_id = :me AND a_starred
      UNION ALL SELECT player_a_id FROM friendships WHERE player_b_id = :me AND b_starred
    code: '[f for f in pages(list_friends) if f["starred_by_me"]]'
  requesters:
    kind: source
    of: players
    phrase: the players who've sent me a friend request
    shows: request_received_at
    sql: SELECT sender_id FROM friend_requests WHERE recipient_id = :me
    code: '[{"id": r["sender_id"], "request_received_at": r["sent_at"]} for r in pages(list_friend_requests)]'
  requested:
    kind: source
    of: players
    phrase: the players who haven't answered my friend request yet
    shows: request_sent_at
    sql: SELECT recipient_id FROM friend_requests WHERE sender_id = :me
    code: '[{"id": r["recipient_id"], "request_sent_at": r["sent_at"]} for r in pages(list_sent_friend_requests)]'
  blocked:
    kind: source
    of: players
    phrase: the players I've blocked
    shows: [reason, blocked_at]
    sql: SELECT blocked_id FROM blocks WHERE player_id = :me
    code: '[dict(b, id=b["blocked_id"]) for b in pages(list_blocked_players)]'
  recent_allies:
    kind: source
    of: players
    states: {start: ["2025-09-08", "2025-09-10", "2025-09-12"]}
    phrase: the other players who were on my side in a completed ranked match since {start}
    conditions: {other: b.player_id <> :me, on my side: b.side = a.side}
    sql: >-
      SELECT b.player_id FROM match_players a JOIN matches m ON m.id = a.match_id
      JOIN match_players b ON b.match_id = a.match_id AND b.side = a.side AND b.player_id <> :me
      WHERE a.player_id = :me AND m.mode = 'ranked' AND m.status = 'completed' AND m.started_at >= :start
    code: |
      found = []
      for m in pages(list_my_matches):
          if m["mode"] == "ranked" and m["status"] == "completed" and m["started_at"] >= start:
              players = pages(list_match_players, match_id=m["id"])
              side = [p["side"] for p in players if p["player_id"] == me][0]
              found += [p["player_id"] for p in players if p["side"] == side and p["player_id"] != me]
      return found
    tags: dependency
  plain_members:
    kind: source
    of: players
    phrase: the players in my team with the role "member"
    shows: [weekly_activity, contribution, joined_at]
    sql: SELECT player_id FROM team_members WHERE role = 'member' AND team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
    code: |
      team = pages(list_team_members, team_id=once(get_my_account)["team_id"])
      return [dict(m, id=m["player_id"]) for m in team if m["role"] == "member"]
  applicants:
    kind: source
    of: players
    phrase: the players with a pending application to my team
    shows: applied_at
    sql: SELECT player_id FROM team_applications WHERE status = 'pending' AND team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
    code: '[{"id": a["player_id"], "applied_at": a["applied_at"]} for a in pages(list_team_applications) if a["status"] == "pending"]'

  # Players: their profiles
  players.level:
    thresholds: [20, 25, 30, 35, 40, 45, 50]
    at_least: who are level {n} or higher
    less_than: who are below level {n}
    most: with the highest level
    leaning: 1
  players.rank_points:
    thresholds: [1500, 1800, 2000, 2200, 2500, 2800, 3000]
    at_least: who have at least {n} rank points
    less_than: who have fewer than {n} rank points
    most: with the most rank points
    least: with the fewest rank points
    leaning: 1
    weight: 0.7
  players.credit_score:
    thresholds: [75, 80, 85, 90]
    at_least: whose credit score is at least {n}
    less_than: whose credit score is below {n}
    at_most: whose credit score is {n} or lower
    leaning: 1
  players.last_login_at:
    at_least: who last logged in on or after {n}
    least: whose last login was longest ago
    leaning: 1
  away:
    kind: condition
    of: players
    states: {login_date: ["2025-09-06", "2025-09-10", "2025-09-13"]}
    phrase: who last logged in before {login_date}
    sql: x.last_login_at < :login_date
    code: x["last_login_at"] < login_date
    leaning: -1
  players.main_lane:
    phrase: whose main lane is {value}
    opposite: whose main lane isn't {value}
    weight: 0.4
  players.uses_voice_chat:
    phrase: who use voice chat
    opposite: who don't use voice chat
    leaning: 1
    weight: 0.4
  last_season_peak:
    kind: measure
    of: players
    thresholds: [1500, 1800, 2000, 2400, 2800]
    at_least: who peaked at {n} points or more in Season 13
    sql: >-
      (SELECT r.peak_points FROM season_records r JOIN seasons s ON s.id = r.season_id
       WHERE r.player_id = x.id AND s.name = 'Season 13')
    code: max([r["peak_points"] for r in pages(list_season_records, player_id=x["id"]) if r["season_name"] == "Season 13"], default=None)
    leaning: 1
    weight: 0.6
    tags: dependency
  online:
    kind: condition
    of: players
    phrase: who are online right now
    sql: x.presence = 'online'
    code: x["presence"] == "online"
    leaning: 1
    weight: 0.5
  in_my_region:
    kind: condition
    of: players
    phrase: who are in my region
    opposite: who are outside my region
    sql: x.region = (SELECT region FROM players WHERE id = :me)
    code: x["region"] == once(get_player, id=me)["region"]
    leaning: 1
    weight: 0.5
  ranked_as_high:
    kind: condition
    of: players
    states: {rank_name: [Gold, Platinum, Diamond]}
    phrase: whose rank is {rank_name} or higher
    opposite: whose rank is below {rank_name}
    sql: (SELECT tier FROM ranks WHERE id = x.rank_id) >= (SELECT tier FROM ranks WHERE name = :rank_name)
    code: |
      tiers = {r["name"]: r["tier"] for r in pages(list_ranks)}
      return tiers[x["rank_name"]] >= tiers[rank_name]
    near_misses:
      left out the named rank itself: (SELECT tier FROM ranks WHERE id = x.rank_id) > (SELECT tier FROM ranks WHERE name = :rank_name)
    leaning: 1
    tags: boundary
  can_befriend:
    kind: condition
    of: players
    weight: 0
    phrase: who can receive a friend request from me right now
    sql: >-
      NOT EXISTS (SELECT 1 FROM friendships WHERE player_a_id = :me AND player_b_id = x.id OR player_b_id = :me AND player_a_id = x.id)
      AND NOT EXISTS (SELECT 1 FROM blocks WHERE player_id = :me AND blocked_id = x.id OR blocked_id = :me AND player_id = x.id)
      AND NOT EXISTS (SELECT 1 FROM friend_requests WHERE sender_id = :me AND recipient_id = x.id OR recipient_id = :me AND sender_id = x.id)
    code: x["relation"] == "none"

  # Players: friendships
  intimacy:
    kind: measure
    of: players
    within: &friends [my_friends, starred_friends]
    thresholds: [100, 200, 300, 500, 800, 1000, 1200]
    at_least: whose intimacy with me is at least {n}
    less_than: whose intimacy with me is below {n}
    most: with whom I have the highest intimacy
    least: with whom I have the lowest intimacy
    sql: (SELECT intimacy FROM friendships WHERE player_a_id = :me AND player_b_id = x.id OR player_b_id = :me AND player_a_id = x.id)
    code: x["intimacy"]
    leaning: 1
    weight: 1.5
  bonded:
    kind: condition
    of: players
    within: *friends
    phrase: who have a bond with me
    opposite: who have no bond with me
    sql: (SELECT bond IS NOT NULL FROM friendships WHERE player_a_id = :me AND player_b_id = x.id OR player_b_id = :me AND player_a_id = x.id)
    code: x["bond"] is not None
    weight: 0
  starred:
    kind: condition
    of: players
    within: *friends
    phrase: whom I've starred
    opposite: whom I haven't starred
    sql: (SELECT iif(player_a_id = :me, a_starred, b_starred) FROM friendships WHERE player_a_id = :me AND player_b_id = x.id OR player_b_id = :me AND player_a_id = x.id)
    code: x["starred_by_me"]
    near_misses:
      read their star for mine: (SELECT iif(player_a_id = :me, b_starred, a_starred) FROM friendships WHERE player_a_id = :me AND player_b_id = x.id OR player_b_id = :me AND player_a_id = x.id)
    leaning: 1
    weight: 0
  starred_me:
    kind: condition
    of: players
    within: *friends
    phrase: who have starred me
    opposite: who haven't starred me
    sql: (SELECT iif(player_a_id = :me, b_starred, a_starred) FROM friendships WHERE player_a_id = :me AND player_b_id = x.id OR player_b_id = :me AND player_a_id = x.id)
    code: x["starred_me"]
    near_misses:
      read my star for theirs: (SELECT iif(player_a_id = :me, a_starred, b_starred) FROM friendships WHERE player_a_id = :me AND player_b_id = x.id OR player_b_id = :me AND player_a_id = x.id)
    leaning: 1
    weight: 1.5
  friends_since:
    kind: measure
    of: players
    within: *friends
    type: time
    at_least: who became my friend on or after {n}
    less_than: who became my friend before {n}
    sql: (SELECT friends_since FROM friendships WHERE player_a_id = :me AND player_b_id = x.id OR player_b_id = :me AND player_a_id = x.id)
    code: x["friends_since"]
    weight: 0.5
  sent_me_a_gift:
    kind: condition
    of: players
    within: *friends
    states: {gift_date: ["2025-08-01", "2025-08-10"]}
    phrase: who have sent me a gift since {gift_date}
    opposite: who haven't sent me a gift since {gift_date}
    sql: x.id IN (SELECT sender_id FROM gifts WHERE recipient_id = :me AND sent_at >= :gift_date)
    code: any(g["sender_id"] == x["id"] and g["sent_at"] >= gift_date for g in pages(list_my_gifts))
    near_misses:
      mixed up sender and recipient: x.id IN (SELECT recipient_id FROM gifts WHERE sender_id = :me AND sent_at >= :gift_date)
    leaning: 1
    weight: 0.7
  joint_win_rate:
    kind: measure
    of: players
    within: *friends
    states: &window {since: ["2025-08-10", "2025-08-15", "2025-08-21", "2025-09-01"]}
    thresholds: [40, 50, 60]
    at_least: whose joint win rate with me since {since} is at least {n}%
    more_than: whose joint win rate with me since {since} is above {n}%
    conditions: {joint: a.side = b.side}
    sql: >-
      (SELECT 100.0 * sum(m.winning_side = a.side) / count(*) FROM match_players a
       JOIN match_players b ON b.match_id = a.match_id AND b.player_id = x.id JOIN matches m ON m.id = a.match_id
       WHERE a.player_id = :me AND a.side = b.side AND m.started_at >= :since AND m.status = 'completed' AND m.mode <> 'practice')
    code: |
      played = [
          m for m in pages(list_shared_matches, player_id=x["id"])
          if m["my_side"] == m["their_side"] and m["started_at"] >= since and m["status"] == "completed" and m["mode"] != "practice"
      ]
      return 100 * len([m for m in played if m["winning_side"] == m["my_side"]]) / len(played) if played else None
    near_misses:
      counted practice matches: >-
        (SELECT 100.0 * sum(m.winning_side = a.side) / count(*) FROM match_players a
         JOIN match_players b ON b.match_id = a.match_id AND b.player_id = x.id JOIN matches m ON m.id = a.match_id
         WHERE a.player_id = :me AND a.side = b.side AND m.started_at >= :since AND m.status = 'completed')
      counted matches on opposite sides: >-
        (SELECT 100.0 * sum(m.winning_side = a.side) / count(*) FROM match_players a
         JOIN match_players b ON b.match_id = a.match_id AND b.player_id = x.id JOIN matches m ON m.id = a.match_id
         WHERE a.player_id = :me AND m.started_at >= :since AND m.status = 'completed' AND m.mode <> 'practice')
    leaning: 1
    weight: 3
    tags: [aggregation, dependency]
  matches_together:
    kind: measure
    of: players
    within: *friends
    states: *window
    at_least: who have played at least {n} matches together with me since {since}
    less_than: who have played fewer than {n} matches together with me since {since}
    most: with whom I've played the most matches together since {since}
    conditions: {together: a.side = b.side}
    sql: >-
      (SELECT count(*) FROM match_players a
       JOIN match_players b ON b.match_id = a.match_id AND b.player_id = x.id JOIN matches m ON m.id = a.match_id
       WHERE a.player_id = :me AND a.side = b.side AND m.started_at >= :since AND m.status = 'completed' AND m.mode <> 'practice')
    code: |
      played = [
          m for m in pages(list_shared_matches, player_id=x["id"])
          if m["my_side"] == m["their_side"] and m["started_at"] >= since and m["status"] == "completed" and m["mode"] != "practice"
      ]
      return len(played)
    near_misses:
      counted practice and cancelled matches: >-
        (SELECT count(*) FROM match_players a
         JOIN match_players b ON b.match_id = a.match_id AND b.player_id = x.id JOIN matches m ON m.id = a.match_id
         WHERE a.player_id = :me AND a.side = b.side AND m.started_at >= :since)
      counted matches on opposite sides: >-
        (SELECT count(*) FROM match_players a
         JOIN match_players b ON b.match_id = a.match_id AND b.player_id = x.id JOIN matches m ON m.id = a.match_id
         WHERE a.player_id = :me AND m.started_at >= :since AND m.status = 'completed' AND m.mode <> 'practice')
    leaning: 1
    weight: 3
    tags: [aggregation, dependency]
  losses_to:
    kind: measure
    of: players
    within: *friends
    states: *window
    at_least: who have beaten me from the opposing side in at least {n} matches since {since}
    conditions: {from the opposing side: a.side <> b.side}
    sql: >-
      (SELECT coalesce(sum(m.winning_side = b.side), 0) FROM match_players a
       JOIN match_players b ON b.match_id = a.match_id AND b.player_id = x.id JOIN matches m ON m.id = a.match_id
       WHERE a.player_id = :me AND a.side <> b.side AND m.started_at >= :since AND m.status = 'completed' AND m.mode <> 'practice')
    code: |
      played = [
          m for m in pages(list_shared_matches, player_id=x["id"])
          if m["my_side"] != m["their_side"] and m["started_at"] >= since and m["status"] == "completed" and m["mode"] != "practice"
      ]
      return len([m for m in played if m["winning_side"] == m["their_side"]])
    weight: 0
    tags: [aggregation, dependency]

  # Players: requests, blocks and teams
  request_received:
    kind: measure
    of: players
    within: requesters
    type: time
    at_least: whose request was sent on or after {n}
    less_than: whose request was sent before {n}
    sql: (SELECT sent_at FROM friend_requests WHERE sender_id = x.id AND recipient_id = :me)
    code: x["request_received_at"]
    leaning: 1
  request_sent:
    kind: measure
    of: players
    within: requested
    type: time
    less_than: to whom I sent the request before {n}
    sql: (SELECT sent_at FROM friend_requests WHERE recipient_id = x.id AND sender_id = :me)
    code: x["request_sent_at"]
  blocked_at:
    kind: measure
    of: players
    within: blocked
    type: time
    less_than: whom I blocked before {n}
    sql: (SELECT blocked_at FROM blocks WHERE player_id = :me AND blocked_id = x.id)
    code: x["blocked_at"]
    weight: 2
  blocked_for:
    kind: condition
    of: players
    within: blocked
    states: {cause: [abuse, griefing]}
    opposite: whom I blocked for any reason except "{cause}"
    sql: (SELECT reason = :cause FROM blocks WHERE player_id = :me AND blocked_id = x.id)
    code: x["reason"] == cause
    weight: 2
  weekly_activity:
    kind: measure
    of: players
    within: plain_members
    thresholds: [100, 200, 300, 400, 500]
    at_least: whose weekly activity is at least {n}
    less_than: whose weekly activity is below {n}
    sql: (SELECT weekly_activity FROM team_members WHERE player_id = x.id)
    code: x["weekly_activity"]
    leaning: 1
    weight: 3
  contribution:
    kind: measure
    of: players
    within: plain_members
    thresholds: [3000, 5000, 8000, 10000, 12000]
    at_least: whose team contribution is at least {n}
    less_than: whose team contribution is below {n}
    most: with the highest team contribution
    least: with the lowest team contribution
    sql: (SELECT contribution FROM team_members WHERE player_id = x.id)
    code: x["contribution"]
    leaning: 1
    weight: 3
  applied_at:
    kind: measure
    of: players
    within: applicants
    type: time
    at_least: who applied on or after {n}
    less_than: who applied before {n}
    sql: (SELECT applied_at FROM team_applications WHERE player_id = x.id AND status = 'pending' AND team_id = (SELECT team_id FROM team_members WHERE player_id = :me))
    code: x["applied_at"]
    leaning: 1

  # Heroes
  my_heroes:
    kind: source
    of: heroes
    phrase: the heroes I own
    shows: [mastery]
    sql: SELECT hero_id FROM player_heroes WHERE player_id = :me
    code: '[{"id": h["hero_id"], "mastery": h["mastery"]} for h in pages(list_my_heroes)]'
  pinned_heroes:
    kind: source
    of: heroes
    phrase: my pinned heroes
    shows: [mastery]
    sql: SELECT hero_id FROM player_heroes WHERE player_id = :me AND is_pinned
    code: '[{"id": h["hero_id"], "mastery": h["mastery"]} for h in pages(list_my_heroes) if h["is_pinned"]]'
  missing_heroes:
    kind: source
    of: heroes
    phrase: the heroes I don't own yet
    conditions: {don't own yet: id NOT IN (SELECT hero_id FROM player_heroes WHERE player_id = :me)}
    shows: [name, role, gold_price]
    sql: SELECT id FROM heroes WHERE id NOT IN (SELECT hero_id FROM player_heroes WHERE player_id = :me)
    code: |
      owned = {h["hero_id"] for h in pages(list_my_heroes)}
      return [h for h in pages(list_heroes) if h["id"] not in owned]
  heroes.role:
    phrase: whose role is {value}
    opposite: whose role isn't {value}
  heroes.lane:
    phrase: whose lane is {value}
    opposite: whose lane isn't {value}
    weight: 0.6
  heroes.damage_type: {phrase: "that deal {value} damage"}
  heroes.attack_range: {phrase: "that are {value}", weight: 0.6}
  heroes.control: {thresholds: [4, 5, 6, 7], at_least: "that have a control rating of at least {n}", weight: 0.6}
  heroes.difficulty:
    thresholds: [4, 5, 6, 7]
    at_least: that have a difficulty of {n} or more
    at_most: that have a difficulty of {n} or less
  mastery:
    kind: measure
    of: heroes
    within: &owned [my_heroes, pinned_heroes]
    thresholds: [1000, 1500, 2000, 3000, 4000, 5000]
    at_least: on which my mastery is at least {n}
    less_than: on which my mastery is below {n}
    most: on which my mastery is highest
    least: on which my mastery is lowest
    sql: (SELECT mastery FROM player_heroes WHERE player_id = :me AND hero_id = x.id)
    code: x["mastery"]
    leaning: 1
  hero_matches:
    kind: measure
    of: heroes
    within: *owned
    states: *window
    at_least: that I've played in at least {n} matches since {since}
    less_than: that I've played in fewer than {n} matches since {since}
    sql: >-
      (SELECT count(*) FROM match_players a JOIN matches m ON m.id = a.match_id
       WHERE a.player_id = :me AND a.hero_id = x.id AND m.started_at >= :since AND m.status = 'completed' AND m.mode <> 'practice')
    code: |
      played = [
          m for m in pages(list_my_matches)
          if m["hero_id"] == x["id"] and m["started_at"] >= since and m["status"] == "completed" and m["mode"] != "practice"
      ]
      return len(played)
    near_misses:
      counted practice and cancelled matches: >-
        (SELECT count(*) FROM match_players a JOIN matches m ON m.id = a.match_id
         WHERE a.player_id = :me AND a.hero_id = x.id AND m.started_at >= :since)
    leaning: 1
    weight: 2
    tags: aggregation
  hero_win_rate:
    kind: measure
    of: heroes
    within: *owned
    states: *window
    thresholds: [50, 60]
    at_least: on which my win rate since {since} is at least {n}%
    sql: >-
      (SELECT 100.0 * sum(m.winning_side = a.side) / count(*) FROM match_players a JOIN matches m ON m.id = a.match_id
       WHERE a.player_id = :me AND a.hero_id = x.id AND m.started_at >= :since AND m.status = 'completed' AND m.mode <> 'practice')
    code: |
      played = [
          m for m in pages(list_my_matches)
          if m["hero_id"] == x["id"] and m["started_at"] >= since and m["status"] == "completed" and m["mode"] != "practice"
      ]
      return 100 * len([m for m in played if m["result"] == "win"]) / len(played) if played else None
    near_misses:
      counted practice matches: >-
        (SELECT 100.0 * sum(m.winning_side = a.side) / count(*) FROM match_players a JOIN matches m ON m.id = a.match_id
         WHERE a.player_id = :me AND a.hero_id = x.id AND m.started_at >= :since AND m.status = 'completed')
    leaning: 1
    weight: 2
    tags: aggregation

  # Matches
  my_matches_in_mode:
    kind: source
    of: matches
    states: {match_mode: [ranked, ranked, casual]}
    phrase: my {match_mode} matches
    shows: [started_at, mode, status]
    sql: >-
      SELECT m.id FROM match_players p JOIN matches m ON m.id = p.match_id
      WHERE p.player_id = :me AND m.mode = :match_mode
    code: '[m for m in pages(list_my_matches) if m["mode"] == match_mode]'
  my_matches:
    kind: source
    of: matches
    phrase: all the matches I've been in
    shows: [started_at, mode, status]
    sql: SELECT match_id FROM match_players WHERE player_id = :me
    code: pages(list_my_matches)
    weight: 2
  my_saved_matches:
    kind: source
    of: matches
    phrase: my saved matches (in any mode)
    sql: SELECT match_id FROM saved_matches WHERE player_id = :me
    code: '[s["match_id"] for s in pages(list_saved_matches)]'
  matches.started_at:
    at_least: that started on or after {n}
    less_than: that started before {n}
    weight: 0.6
  matches.duration_minutes:
    thresholds: [15, 18, 20, 25]
    at_least: that lasted at least {n} minutes
    less_than: that lasted less than {n} minutes
    most: that lasted the longest
    weight: 0.7
  completed:
    kind: condition
    of: matches
    weight: 0
    phrase: that were completed
    sql: x.status = 'completed'
    code: x["status"] == "completed"
  not_practice:
    kind: condition
    of: matches
    weight: 0
    phrase: that weren't in practice mode
    sql: x.mode <> 'practice'
    code: x["mode"] != "practice"
  saved:
    kind: condition
    of: matches
    weight: 0
    phrase: that I've saved
    sql: x.id IN (SELECT match_id FROM saved_matches WHERE player_id = :me)
    code: x["id"] in [s["match_id"] for s in pages(list_saved_matches)]
  won:
    kind: condition
    of: matches
    phrase: that I won
    opposite: that I lost
    sql: x.winning_side = (SELECT side FROM match_players WHERE match_id = x.id AND player_id = :me)
    code: x["winning_side"] == x["my_side"]
    leaning: 1
  my_kills:
    kind: measure
    of: matches
    at_least: in which I had at least {n} kills
    less_than: in which I had fewer than {n} kills
    most: in which I had the most kills
    sql: (SELECT kills FROM match_players WHERE match_id = x.id AND player_id = :me)
    code: x["my_kills"]
    leaning: 1
  my_deaths:
    kind: measure
    of: matches
    at_most: in which I died no more than {n} time{s}
    more_than: in which I died more than {n} time{s}
    sql: (SELECT deaths FROM match_players WHERE match_id = x.id AND player_id = :me)
    code: x["my_deaths"]
    leaning: -1
  my_takedowns:
    kind: measure
    of: matches
    at_least: in which my kills and assists add up to at least {n}
    less_than: in which my kills and assists add up to less than {n}
    sql: (SELECT kills + assists FROM match_players WHERE match_id = x.id AND player_id = :me)
    code: x["my_kills"] + x["my_assists"]
    leaning: 1
  my_score:
    kind: measure
    of: matches
    thresholds: [6, 7, 8, 9, 10]
    at_least: in which my score was at least {n}
    less_than: in which my score was below {n}
    most: in which my score was highest
    least: in which my score was lowest
    sql: (SELECT score FROM match_players WHERE match_id = x.id AND player_id = :me)
    code: x["my_score"]
    leaning: 1
  on_pinned_hero:
    kind: condition
    of: matches
    phrase: in which I played one of my pinned heroes
    opposite: in which I played a hero I don't have pinned
    sql: (SELECT hero_id FROM match_players WHERE match_id = x.id AND player_id = :me) IN (SELECT hero_id FROM player_heroes WHERE player_id = :me AND is_pinned)
    code: x["my_hero_id"] in [h["hero_id"] for h in pages(list_my_heroes) if h["is_pinned"]]
    leaning: 1
    weight: 0.6
    tags: dependency
  beside_starred_friend:
    kind: condition
    of: matches
    phrase: in which a friend I've starred was on my side
    opposite: in which no friend I've starred was on my side
    conditions: {on my side: p.side = (SELECT side FROM match_players WHERE match_id = x.id AND player_id = :me)}
    sql: >-
      EXISTS (SELECT 1 FROM match_players p WHERE p.match_id = x.id AND p.side = (SELECT side FROM match_players WHERE match_id = x.id AND player_id = :me)
      AND p.player_id IN (SELECT player_b_id FROM friendships WHERE player_a_id = :me AND a_starred
        UNION ALL SELECT player_a_id FROM friendships WHERE player_b_id = :me AND b_starred))
    code: |
      return any(
          m["id"] == x["id"] and m["my_side"] == m["their_side"]
          for f in pages(list_friends) if f["starred_by_me"] for m in pages(list_shared_matches, player_id=f["id"])
      )
    leaning: 1
    tags: dependency

  # Budgets and capacities
  spare_gold:
    kind: value
    states: {reserve: [2000, 3000, 5000, 8000]}
    phrase: all my gold except a reserve of {reserve}
    sql: SELECT gold - :reserve FROM players WHERE id = :me
    code: once(get_my_account)["gold"] - reserve
  affordable_heroes:
    kind: source
    of: heroes
    weight: 0
    takes: {wanted: {set: heroes}, budget: {value: spare_gold}}
    phrase: >-
      {wanted} in order of release, newest first, and stop before the first one that would put the total price over {budget}
    sql: >-
      SELECT id FROM (SELECT id, sum(gold_price) OVER (ORDER BY released_on DESC) AS total FROM heroes WHERE id IN :wanted)
      WHERE total <= :budget
    code: |
      found, left = [], budget
      for hero in sorted([once(get_hero, id=key) for key in wanted], key=lambda h: h["released_on"], reverse=True):
          left -= hero["gold_price"]
          if left >= 0:
              found.append(hero["id"])
      return found
    tags: [boundary, aggregation]
  spare_gems:
    kind: value
    states: {reserve: [200, 300, 500]}
    phrase: all my gems except a reserve of {reserve}
    sql: SELECT gems - :reserve FROM players WHERE id = :me
    code: once(get_my_account)["gems"] - reserve
  affordable_skins:
    kind: source
    of: skins
    weight: 0
    takes: {mains: {set: heroes}, budget: {value: spare_gems}}
    phrase: >-
      every skin for {mains}, leaving out skins I own or that aren't on sale. Pick from that list in order of release,
      newest first, and stop before the first skin that would put the total price over {budget}
    conditions: {skins I own: id NOT IN (SELECT skin_id FROM player_skins WHERE player_id = :me)}
    sql: >-
      SELECT id FROM (
        SELECT id, sum(gem_price) OVER (ORDER BY released_on DESC) AS total FROM skins
        WHERE hero_id IN :mains AND on_sale AND id NOT IN (SELECT skin_id FROM player_skins WHERE player_id = :me))
      WHERE total <= :budget
    code: |
      owned = {s["skin_id"] for s in pages(list_my_skins)}
      offers = [s for hero in mains for s in pages(list_hero_skins, hero_id=hero) if s["on_sale"] and s["id"] not in owned]
      found, left = [], budget
      for skin in sorted(offers, key=lambda s: s["released_on"], reverse=True):
          left -= skin["gem_price"]
          if left >= 0:
              found.append(skin["id"])
      return found
    tags: [boundary, aggregation]
  free_seats:
    kind: value
    phrase: the free seats in my room
    sql: >-
      SELECT r.capacity - (SELECT count(*) FROM room_members WHERE room_id = r.id)
      - (SELECT count(*) FROM room_invitations WHERE room_id = r.id AND status = 'pending') FROM rooms r WHERE r.host_id = :me
    code: |
      room = once(get_my_account)["hosted_room_id"]
      held = [i for i in pages(list_room_invitations) if i["status"] == "pending"]
      return once(get_room, id=room)["capacity"] - len(pages(list_room_members, room_id=room)) - len(held)
    near_misses:
      took declined invitations to hold seats: >-
        SELECT r.capacity - (SELECT count(*) FROM room_members WHERE room_id = r.id)
        - (SELECT count(*) FROM room_invitations WHERE room_id = r.id) FROM rooms r WHERE r.host_id = :me
  new_to_my_room:
    kind: condition
    of: players
    weight: 0
    phrase: who have neither joined my room nor been invited to it
    sql: >-
      x.id NOT IN (SELECT player_id FROM room_members JOIN rooms r ON r.id = room_id WHERE r.host_id = :me
      UNION ALL SELECT invitee_id FROM room_invitations JOIN rooms r ON r.id = room_id WHERE r.host_id = :me)
    code: |
      members = pages(list_room_members, room_id=once(get_my_account)["hosted_room_id"])
      return x["id"] not in [m["player_id"] for m in members] + [i["invitee_id"] for i in pages(list_room_invitations)]
  free_places:
    kind: value
    phrase: the free places in my team
    sql: SELECT capacity - member_count FROM teams WHERE id = (SELECT team_id FROM team_members WHERE player_id = :me)
    code: |
      team = once(get_team, id=once(get_my_account)["team_id"])
      return team["capacity"] - team["member_count"]
  strongest_that_fit:
    kind: source
    of: players
    weight: 0
    takes: {candidates: {set: players}, places: {value: [free_seats, free_places]}}
    phrase: as many of {candidates} as it takes to fill {places}, going from the most rank points down
    # With too few candidates the places could not be filled, so there is no answer.
    sql: >-
      SELECT id FROM players WHERE id IN :candidates AND json_array_length(:candidates) > :places
      ORDER BY rank_points DESC LIMIT :places
    code: |
      sorted(candidates, key=lambda key: -once(get_player, id=key)["rank_points"])[:places]
    tags: [boundary, aggregation]
  other_applicants:
    kind: source
    of: players
    weight: 0
    takes: {chosen: {set: players}}
    phrase: every other pending application to my team
    conditions: {other: player_id NOT IN :chosen}
    sql: >-
      SELECT player_id FROM team_applications
      WHERE status = 'pending' AND player_id NOT IN :chosen AND team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
    code: '[a["player_id"] for a in pages(list_team_applications) if a["status"] == "pending" and a["player_id"] not in chosen]'
  gift_shop:
    kind: source
    of: gift_items
    named: one {name}
    shows: name
    sql: SELECT id FROM gift_items
    code: pages(list_gift_items)

  # Actions on friends
  star_friends:
    kind: action
    opening: [I can never find the right people in my friend list., I'm sorting out my friend list.]
    takes: {players: {set: players, from: my_friends, filters: [2, 3], size: [7, 25], already: starred}}
    phrase: make sure I've starred all of {players}
    code: |
      for player in players:
          set_friend_star(player_id=player, starred=True)
    leaning: 1
  unstar_friends:
    kind: action
    opening: I've starred so many friends that it no longer means anything.
    takes: {players: {set: players, from: my_friends, filters: [1, 3], size: [10, 30], already: not starred}}
    phrase: make sure none of {players} has a star from me
    code: |
      for player in players:
          set_friend_star(player_id=player, starred=False)
    leaning: -1
    weight: 0.7
  remove_friends:
    kind: action
    opening: [My friend list is overdue for a clear-out., I barely know half of my friend list.]
    takes:
      dropped:
        set: players
        from: my_friends
        where: not bonded
        filters: [2, 3]
        among: [matches_together, intimacy, not starred, starred_me, away, players.credit_score, sent_me_a_gift]
        size: [5, 18]
    phrase: ["remove {dropped} from my friends", "unfriend {dropped}"]
    code: |
      for player in dropped:
          remove_friend(player_id=player)
    leaning: -1
  gift_friends:
    kind: action
    opening: [The Lantern Festival event has started., I'd like to thank some friends for this season.]
    takes:
      item: {row: gift_items, from: gift_shop}
      players: {set: players, from: my_friends, filters: [2, 3], size: [4, 12]}
    phrase: send {item} to each of {players}
    code: |
      for player in players:
          send_gift(player_id=player, item_id=item)
    leaning: 1
    weight: 1.3
  star_closest:
    kind: action
    weight: 0
    takes: {closest: {row: players, already: starred}}
    phrase: star {closest}
    code: set_friend_star(player_id=closest, starred=True)
  bond_closest:
    kind: action
    weight: 0
    takes: {closest: {row: players}}
    states: {bond: [partner, confidant, sibling]}
    phrase: form a {bond} bond with {closest}
    code: create_bond(player_id=closest, bond=bond)
  bond_rivals:
    kind: action
    weight: 0
    takes: {players: {set: players}}
    phrase: form a rival bond with each of {players}
    code: |
      for player in players:
          create_bond(player_id=player, bond="rival")
  end_bonds:
    kind: action
    weight: 0
    takes: {players: {set: players}}
    phrase: end my bond with each of {players}
    code: |
      for player in players:
          end_bond(player_id=player)
  unfriend_them:
    kind: action
    weight: 0
    takes: {players: {set: players}}
    phrase: remove {players} from my friends
    code: |
      for player in players:
          remove_friend(player_id=player)

  # Actions on requests and blocks
  accept_requests:
    kind: action
    opening: [Friend requests have been piling up., I haven't looked at my friend requests in weeks.]
    takes: {players: {set: players, from: requesters, size: [4, 14]}}
    phrase: accept the requests from {players}
    code: |
      for player in players:
          accept_friend_request(sender_id=player)
    leaning: 1
    weight: 0.6
  other_requesters:
    kind: source
    of: players
    weight: 0
    takes: {players: {set: players}}
    phrase: all the other friend requests I've received
    conditions: {other: sender_id NOT IN :players}
    sql: SELECT sender_id FROM friend_requests WHERE recipient_id = :me AND sender_id NOT IN :players
    code: '[r["sender_id"] for r in pages(list_friend_requests) if r["sender_id"] not in players]'
  decline_the_rest:
    kind: action
    weight: 0
    takes: {rest: {set: players, from: other_requesters, filters: [0, 0], among: [], size: [2, 24]}}
    phrase: decline {rest}
    code: |
      for player in rest:
          decline_friend_request(sender_id=player)
  block_requesters:
    kind: action
    opening: I keep getting friend requests from accounts I don't trust.
    takes: {players: {set: players, from: requesters, filters: [2, 3], size: [3, 10]}}
    states: {reason: [spam, other]}
    phrase: block {players}, giving "{reason}" as the reason
    code: |
      for player in players:
          block_player(blocked_id=player, reason=reason)
    leaning: -1
    weight: 0.4
  withdraw_requests:
    kind: action
    opening: Some of the friend requests I sent are going nowhere.
    takes: {players: {set: players, from: requested, size: [4, 14]}}
    phrase: withdraw my requests to {players}
    code: |
      for player in players:
          withdraw_friend_request(recipient_id=player)
    leaning: -1
    weight: 0.3
  unblock_players:
    kind: action
    opening: I'm ready to give some people a second chance.
    takes: {players: {set: players, from: blocked, size: [4, 12]}}
    phrase: unblock {players}
    code: |
      for player in players:
          unblock_player(blocked_id=player)
    leaning: 1
    weight: 0.3
  befriend_allies:
    kind: action
    opening: I've had some good teammates in ranked lately.
    takes:
      players:
        set: players
        from: recent_allies
        among: [players.level, players.credit_score, ranked_as_high, players.rank_points, players.main_lane]
        filters: [1, 2]
        size: [4, 25]
        where: can_befriend
    states: {message: ["Good games this week!", "Up for more ranked?", "一起上分吧"]}
    phrase: send each of {players} a friend request with the message "{message}"
    code: |
      for player in players:
          send_friend_request(recipient_id=player, message=message)
    leaning: 1
    weight: 0.8

  # Actions on heroes and matches
  pin_heroes:
    kind: action
    opening: I keep running out of time on the pick screen.
    takes: {heroes: {set: heroes, from: my_heroes, size: [7, 20], already: pinned_heroes}}
    phrase: make sure that each of {heroes} is pinned
    code: |
      for hero in heroes:
          set_hero_pin(hero_id=hero, is_pinned=True)
    leaning: 1
    weight: 0.5
  unpin_heroes:
    kind: action
    opening: I have too many heroes pinned.
    takes: {heroes: {set: heroes, from: my_heroes, filters: [2, 3], size: [10, 30], already: not pinned_heroes}}
    phrase: make sure none of {heroes} is pinned
    code: |
      for hero in heroes:
          set_hero_pin(hero_id=hero, is_pinned=False)
    leaning: -1
    weight: 0.4
  buy_heroes:
    kind: action
    weight: 0
    takes: {heroes: {set: heroes, called: the heroes you picked}}
    phrase: buy {heroes}
    code: |
      for hero in heroes:
          buy_hero(hero_id=hero)
  pin_new_heroes:
    kind: action
    weight: 0
    takes: {heroes: {set: heroes}}
    phrase: pin {heroes}
    code: |
      for hero in heroes:
          set_hero_pin(hero_id=hero, is_pinned=True)
  buy_skins:
    kind: action
    weight: 0
    takes: {skins: {set: skins, called: the skins you picked}}
    phrase: buy {skins}
    code: |
      for skin in skins:
          buy_skin(skin_id=skin)
  save_matches:
    kind: action
    opening: [I'm putting together a highlight reel., I want to rewatch some of my games.]
    takes:
      matches:
        set: matches
        from: [my_matches, my_matches_in_mode]
        where: [completed, not_practice]
        size: [6, 25]
        skip: saved
        skipping: unless they're saved already
    phrase: add {matches} to my saved matches
    code: |
      for game in matches:
          save_match(match_id=game)
    leaning: 1
    weight: 1.3
  unsave_matches:
    kind: action
    opening: I've saved more matches than I'll ever rewatch.
    takes: {matches: {set: matches, from: my_saved_matches, size: [5, 20]}}
    phrase: remove {matches} from my saved matches
    code: |
      for game in matches:
          unsave_match(match_id=game)
    leaning: -1
    weight: 0.6

  # Actions on teams and rooms
  promote_members:
    kind: action
    opening: Some people in my team deserve recognition.
    actors: &officers SELECT player_id FROM team_members WHERE role IN ('captain', 'vice_captain')
    takes: {players: {set: players, from: plain_members, size: [4, 8]}}
    phrase: promote {players} to elite
    code: |
      for player in players:
          set_member_role(player_id=player, role="elite")
    leaning: 1
    weight: 0.3
  remove_members:
    kind: action
    opening: My team needs room for new people.
    actors: *officers
    takes: {players: {set: players, from: plain_members, filters: [2, 3], size: [3, 8]}}
    phrase: remove {players} from the team
    code: |
      for player in players:
          remove_team_member(player_id=player)
    leaning: -1
    weight: 0.3
  approve_chosen:
    kind: action
    weight: 0
    takes: {chosen: {set: players, called: the chosen players}}
    phrase: approve {chosen}
    code: |
      for player in chosen:
          approve_application(player_id=player)
  reject_the_rest:
    kind: action
    weight: 0
    takes: {rest: {set: players, from: other_applicants, filters: [0, 0], among: [], size: [2, 30]}}
    phrase: reject {rest}
    code: |
      for player in rest:
          reject_application(player_id=player)
  invite_chosen:
    kind: action
    weight: 0
    takes: {chosen: {set: players, called: those players}}
    phrase: invite {chosen} to the room
    code: |
      for player in chosen:
          invite_to_room(player_id=player)
  close_room:
    kind: action
    weight: 0
    phrase: dissolve the room I'm hosting now
    code: dissolve_room()
  open_room:
    kind: action
    weight: 0
    takes: {chosen: {set: players, called: those players}}
    states:
      room_name: [Saturday Scrims II, Road to Diamond, Night Owls, Café Customs, 今晚五排]
      room_mode: [classic, draft, brawl]
    phrase: open a {room_mode} room called "{room_name}" with exactly enough seats for {chosen} and me
    code: create_room(name=room_name, mode=room_mode, capacity=len(chosen) + 1)
    tags: boundary

  # Recipes
  bond_and_prune:
    kind: recipe
    opening: [I'm reorganizing my friends for the new season., My friend list should reflect who I really play with.]
    takes:
      # Both conditions must change who comes first.
      closest: {row: players, from: my_friends, where: [joint_win_rate, not bonded], among: [], filters: [2, 2], most: intimacy, called: that friend}
    do: [[star_closest, star_closest, null], bond_closest, remove_friends]
    weight: 2.8
  name_rivals:
    kind: recipe
    opening: Some of my friends keep beating me, and I want to make it official.
    takes:
      players: {set: players, from: my_friends, where: [losses_to at_least, not bonded, intimacy at_least], filters: [0, 0], among: [], size: [3, 5]}
    do: [bond_rivals, [star_friends, gift_friends]]
    weight: 0.5
  part_ways:
    kind: recipe
    opening: I've drifted apart from some people I used to be close to.
    takes:
      players:
        set: players
        from: my_friends
        where: bonded
        filters: [1, 2]
        among: [matches_together, starred_me, away, sent_me_a_gift]
        size: [3, 8]
    do: [end_bonds, [null, unfriend_them]]
    leaning: -1
    weight: 0.3
  clear_requests:
    kind: recipe
    opening: I want my friend requests down to zero today.
    takes: {players: {set: players, from: requesters, filters: [2, 3], size: [3, 10]}}
    do: [accept_requests, decline_the_rest]
    leaning: 1
    weight: 0.8
  shop_for_heroes:
    kind: recipe
    opening: [I want to widen my hero pool., I've saved up some gold for new heroes.]
    takes:
      wanted: {set: heroes, from: missing_heroes, filters: [1, 2], among: [heroes.role, heroes.lane, heroes.damage_type, heroes.difficulty, heroes.attack_range, heroes.control], size: [10, 26]}
      budget: {value: spare_gold, say: "My budget is {it}.", called: my budget}
      heroes: {set: heroes, from: affordable_heroes, filters: [0, 0], among: [], size: [4, 14], say: "Pick from {it}.", called: the heroes you picked}
    do: [buy_heroes, [null, pin_new_heroes]]
  shop_for_skins:
    kind: recipe
    opening: [I feel like dressing up the heroes I play., My gems have been piling up., It's time I treated myself to some skins.]
    takes:
      mains: {set: heroes, from: my_heroes, filters: [1, 2], size: [5, 9]}
      budget: {value: spare_gems, say: "My budget is {it}.", called: my budget}
      skins: {set: skins, from: affordable_skins, filters: [0, 0], among: [], size: [4, 16], say: "Make one list of {it}.", called: the skins you picked}
    do: [buy_skins]
    leaning: 1
    weight: 0.6
  recruit:
    kind: recipe
    opening: [It's time to go through my team's applications., I want my team at full strength for the tournament.]
    actors: *officers
    takes:
      candidates:
        set: players
        from: applicants
        filters: [1, 2]
        among: [players.credit_score, players.last_login_at, applied_at, players.main_lane, players.uses_voice_chat]
        size: [6, 20]
      places: {value: free_places}
      chosen: &fitting {set: players, from: strongest_that_fit, filters: [0, 0], among: [], size: [3, 14], say: "Choose {it}.", called: the chosen players}
    do: [approve_chosen, [null, reject_the_rest]]
    leaning: 1
  fill_room:
    kind: recipe
    opening: The room I'm hosting is still too empty.
    actors: &hosts SELECT host_id FROM rooms
    takes:
      candidates:
        set: players
        from: my_friends
        where: new_to_my_room
        filters: [1, 2]
        among: [joint_win_rate, matches_together, players.credit_score, players.last_login_at, intimacy, starred_me]
        size: [7, 25]
      places: {value: free_seats}
      chosen: *fitting
    do: [invite_chosen]
    leaning: 1
  host_friends:
    kind: recipe
    opening: [I'm hosting custom games tonight., Help me get a lobby going.]
    actors: SELECT id FROM players WHERE id NOT IN (SELECT host_id FROM rooms)
    takes: {chosen: &guests {set: players, from: my_friends, filters: [2, 3], size: [5, 15]}}
    do: [open_room, invite_chosen]
    leaning: 1
  restart_room:
    kind: recipe
    opening: My room has gone stale, so I'm starting over.
    actors: *hosts
    takes: {chosen: *guests}
    do: [close_room, open_room, invite_chosen]
    leaning: 1
    weight: 0.6
