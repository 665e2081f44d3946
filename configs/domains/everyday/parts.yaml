# What carries people from one product into another. The products' own parts do the rest.
parts:
  # Two products have a level.
  level:
    at_least: whose job level is {n} or above
    at_most: whose job level is {n} or below
    most: with the highest job level
  players.level:
    at_least: whose Crownfall level is {n} or higher
    less_than: whose Crownfall level is below {n}
    most: with the highest Crownfall level

  # From the game to work
  my_teammates:
    kind: source
    of: players
    phrase: my Crownfall teammates
    sql: SELECT player_id FROM team_members WHERE player_id <> :me AND team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
    code: '[m["player_id"] for m in pages(list_team_members, team_id=once(get_my_crownfall_account)["team_id"]) if m["player_id"] != me]'
  team_colleagues:
    kind: source
    of: employees
    phrase: [my Crownfall teammates who are also colleagues, the colleagues on my Crownfall team]
    sql: >-
      SELECT e.id FROM team_members m JOIN employees e ON e.id = m.player_id
      WHERE e.id <> :me AND e.status <> 'departed' AND m.team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
    code: |
      team = [m["player_id"] for m in pages(list_team_members, team_id=once(get_my_crownfall_account)["team_id"]) if m["player_id"] != me]
      return [p for p in team if once(get_person, id=p)["uses_roundhall"] and once(get_employee, id=p)["status"] != "departed"]
    tags: dependency
    weight: 12
  friend_colleagues:
    kind: source
    of: employees
    phrase: my Crownfall friends who are also colleagues
    sql: >-
      SELECT id FROM employees WHERE status <> 'departed'
      AND id IN (SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id))
    code: |
      friends = [f["id"] for f in pages(list_friends)]
      return [p for p in friends if once(get_person, id=p)["uses_roundhall"] and once(get_employee, id=p)["status"] != "departed"]
    tags: dependency
    weight: 8
  colleagues_among:
    kind: source
    of: employees
    takes:
      players:
        set: players
        from: my_friends
        among: [intimacy, starred, starred_me, players.rank_points, players.main_lane, in_my_region]
        filters: [1, 2]
        size: [6, 24]
        called: that group
    phrase: the colleagues in {players}
    sql: SELECT id FROM employees WHERE id IN :players AND status <> 'departed'
    code: '[p for p in players if once(get_person, id=p)["uses_roundhall"] and once(get_employee, id=p)["status"] != "departed"]'
    tags: dependency
    weight: 8
  game_points:
    kind: measure
    of: employees
    within: &playing [team_colleagues, friend_colleagues, colleagues_among]
    thresholds: [1800, 2000, 2200, 2500, 2800]
    at_least: who have at least {n} rank points in Crownfall
    most: with the most rank points in Crownfall
    sql: (SELECT rank_points FROM players WHERE id = x.id)
    code: once(get_player, id=x["id"])["rank_points"]
    weight: 2

  # From work to the game
  is_colleague:
    kind: condition
    of: players
    within: &others [my_friends, starred_friends, my_teammates, recent_allies, requesters, requested, applicants, blocked] # never the asker
    phrase: who are also my colleagues
    opposite: who aren't my colleagues
    sql: x.id IN (SELECT id FROM employees WHERE status <> 'departed')
    code: once(get_person, id=x["id"])["uses_roundhall"] and once(get_employee, id=x["id"])["status"] != "departed"
    weight: 16
  works_in:
    kind: condition
    of: players
    within: *others
    states: {city: [Shenzhen, Beijing, Shanghai, Singapore]}
    phrase: who are colleagues based in {city}
    sql: x.id IN (SELECT e.id FROM employees e JOIN offices o ON o.id = e.office_id WHERE e.status <> 'departed' AND o.city = :city)
    code: |
      found = once(get_person, id=x["id"])["uses_roundhall"] and once(get_employee, id=x["id"])
      return bool(found) and found["status"] != "departed" and found["office_city"] == city
    weight: 4

  # From music to people
  songs_in_common: &in_common
    kind: measure
    of: players
    within: *others
    thresholds: [3, 4, 5, 10, 15]
    at_least: who share at least {n} Tunewell favorite songs with me
    sql: (SELECT count(*) FROM favorite_songs a JOIN favorite_songs b USING (song_id) WHERE a.user_id = :me AND b.user_id = x.id)
    code: |
      mine = [f["song_id"] for f in pages(list_favorite_songs)]
      theirs = pages(list_user_favorites, user_id=x["id"]) if once(get_person, id=x["id"])["uses_tunewell"] else []
      return len([f for f in theirs if f["song_id"] in mine])
    leaning: 1
    weight: 6
  colleague_songs_in_common: {<<: *in_common, of: employees, within: *playing, weight: 8}

  # From people to music
  liked_by_all:
    kind: source
    of: songs
    takes:
      people: &team_at_work
        set: employees
        from: team_colleagues
        where: active
        among: [game_points, level, hired, permanent, not_remote]
        filters: [0, 1]
        size: [3, 14]
        called: those colleagues
    phrase: the songs that all of {people} have as Tunewell favorites (ignoring anyone who doesn't use Tunewell)
    shows: title
    sql: >-
      SELECT song_id FROM favorite_songs WHERE user_id IN :people
      GROUP BY song_id HAVING count(*) = (SELECT count(*) FROM users WHERE id IN :people)
    code: |
      lists = [pages(list_user_favorites, user_id=p) for p in people if once(get_person, id=p)["uses_tunewell"]]
      liked = [f["song_id"] for each in lists for f in each]
      return [{"id": f["song_id"], "title": f["song_title"]} for each in lists[:1] for f in each if liked.count(f["song_id"]) == len(lists)]
    tags: [dependency, aggregation]
    leaning: 1
    weight: 4
  liked_by_team:
    kind: source
    of: songs
    states: {fans: [2, 3, 4, 5]}
    phrase: the songs that at least {fans} of my Crownfall teammates have as Tunewell favorites
    inside: that at least {fans} of my Crownfall teammates have as Tunewell favorites
    sql: >-
      SELECT song_id FROM favorite_songs f JOIN team_members m ON m.player_id = f.user_id
      WHERE f.user_id <> :me AND m.team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
      GROUP BY song_id HAVING count(*) >= :fans
    code: |
      counts = {}
      for m in pages(list_team_members, team_id=once(get_my_crownfall_account)["team_id"]):
          if m["player_id"] != me and once(get_person, id=m["player_id"])["uses_tunewell"]:
              for f in pages(list_user_favorites, user_id=m["player_id"]):
                  counts[f["song_id"]] = counts.get(f["song_id"], 0) + 1
      return [song for song in counts if counts[song] >= fans]
    tags: [dependency, aggregation]
    leaning: 1
    weight: 12

  # Steps of the recipes
  free_hour:
    kind: value
    takes: {people: {set: employees}}
    states: {day: ["2025-09-16", "2025-09-17", "2025-09-18", "2025-09-19", "2025-09-22"]}
    phrase: the earliest one-hour slot in working hours, on {day} or later, that starts on the hour and in which {people} and I are all free
    sql: >-
      WITH RECURSIVE hours(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM hours WHERE n < 21 * 24),
      slots AS (SELECT datetime(:day, n || ' hours') AS start, datetime(:day, (n + 1) || ' hours') AS "end" FROM hours WHERE n % 24 BETWEEN 9 AND 17),
      busy AS MATERIALIZED (
        SELECT starts_at, ends_at FROM calendar_entries WHERE (employee_id IN :people OR employee_id = :me) AND status = 'confirmed')
      SELECT start, "end" FROM slots WHERE strftime('%w', start) NOT IN ('0', '6')
      AND NOT EXISTS (SELECT 1 FROM busy WHERE starts_at < "end" AND start < ends_at) ORDER BY start LIMIT 1
    code: |
      busy = [e for one in [me] + people for e in pages(list_calendar, employee_id=one) if e["status"] == "confirmed"]
      for n in range(21 * 24):
          start, end = shift(day + " 00:00:00", hours=n), shift(day + " 01:00:00", hours=n)
          if 9 <= n % 24 <= 17 and datetime.fromisoformat(start).weekday() < 5:
              if not any(e["starts_at"] < end and start < e["ends_at"] for e in busy):
                  return {"start": start, "end": end}
    tags: boundary
  create_get_together:
    kind: action
    of: meetings
    gives: meeting
    weight: 0
    takes: {slot: {value: free_hour}}
    states: {title: [Team Social, Crownfall Club, Season Wrap-Up, Strategy Hour, Match Review, 战队聚会]}
    phrase: ['create a meeting titled "{title}" for {slot}', 'set up a meeting called "{title}" for {slot}']
    code: return create_meeting(title=title, starts_at=slot["start"], ends_at=slot["end"])["id"]
  start_club_chat:
    kind: action
    weight: 0
    takes: {people: {set: employees, called: those colleagues}}
    states: {chat_name: [After Hours, Lunchtime Matches, Games and Tunes, 下班开黑]}
    phrase: start a Roundhall group chat named "{chat_name}" and add {people} to it
    code: |
      made = create_chat(name=chat_name)["id"]
      for one in people:
          add_chat_member(chat_id=made, employee_id=one)
  fill_team_playlist:
    kind: action
    weight: 0
    takes: {songs: {set: songs, called: those songs}}
    states: {name: [Team Anthems, Victory Lap, Warm-Up Mix, Common Ground, 战队歌单]}
    phrase: make a new playlist called "{name}" with {songs}
    code: |
      made = create_playlist(name=name)["id"]
      for song in songs:
          add_song_to_playlist(playlist_id=made, song_id=song)

  # Recipes
  team_social:
    kind: recipe
    actors: &in_a_team SELECT player_id FROM team_members
    opening: [I'd like to get the people I both play and work with together., "Help me plan a get-together at work, with music."]
    takes:
      people: *team_at_work
      slot: &hour {value: free_hour, say: ["Find {it}.", "Look for {it}."], called: that slot}
      songs: &their_songs
        set: songs
        from: liked_by_all
        filters: [0, 0]
        among: []
        size: [4, 30]
        say: ["For the music, take {it}.", "As for music, I have in mind {it}."]
        called: those songs
    do: [create_get_together, invite, [on_all_calendars, null], fill_team_playlist]
    weight: 30
  listening_club:
    kind: recipe
    actors: *in_a_team
    opening: [I'm starting a music club with the people I play with at work.]
    takes: {people: *team_at_work, songs: *their_songs}
    do: [start_club_chat, fill_team_playlist]
    weight: 10
  friends_at_work:
    kind: recipe
    opening: [Some of my Crownfall friends work here too., I keep running into people from the game at work.]
    takes:
      people:
        set: employees
        from: [friend_colleagues, colleagues_among]
        where: active
        among: [colleague_songs_in_common, based_in, level, hired]
        filters: [1, 2]
        size: [3, 14]
        called: those colleagues
      slot: *hour
    do: [create_get_together, invite, [on_all_calendars, meeting_chat]]
    weight: 20
  kindred_spirits:
    kind: recipe
    opening: [I'd like to keep in touch with the people at work who share my hobbies.]
    takes:
      people:
        set: employees
        from: *playing
        must: colleague_songs_in_common at_least
        among: [game_points, based_in]
        filters: [0, 1]
        size: [3, 12]
        called: those colleagues
    do: [start_club_chat, [befriend, null]]
    weight: 10
  team_playlist:
    kind: recipe
    actors: *in_a_team
    opening: [My team needs a soundtrack., I want something to listen to while we play.]
    takes: {songs: {set: songs, from: liked_by_team, filters: [1, 2], size: [6, 30]}}
    do: [fill_team_playlist, [favorite_song, null, null]]
    leaning: 1
    weight: 12
  after_work_match:
    kind: recipe
    actors: SELECT id FROM players WHERE id NOT IN (SELECT host_id FROM game_rooms)
    opening: [I'm hosting a Crownfall match after work., The office wants a Crownfall game tonight.]
    takes:
      chosen:
        set: players
        from: my_friends
        must: is_colleague
        among: [songs_in_common, players.rank_points, intimacy, players.uses_voice_chat]
        filters: [1, 2]
        size: [4, 12]
    do: [open_room, invite_chosen]
    leaning: 1
    weight: 14
