# Each request finds its people in one product, and acts in another.
asks:
  invite_by_nickname:
    levels: [1, 1]
    phrase: 'One of my colleagues goes by "{nickname}" in Crownfall. Invite them to my "{meeting}" meeting.'
    fact: meeting
    vague: 'One of my colleagues goes by "{nickname}" in Crownfall. Invite them to the meeting we talked about yesterday.'
    question: Which meeting do you mean?
    reply: '"{nickname}" should be invited to "{meeting}".'
    correction: Sorry, that invitation should be for "{meeting}". Leave "{other}" as it was before.
    states:
      nickname: SELECT nickname FROM players JOIN employees USING (id) WHERE status = 'active' AND id <> :me ORDER BY 1
      meeting: &new_title >-
        SELECT value FROM json_each('["Team Social", "Crownfall Club", "Season Wrap-Up", "Strategy Hour", "Match Review",
          "Tournament Briefing", "Games Lunch", "Listening Session", "Quiz Afternoon", "Cup Draw"]')
        WHERE value NOT IN (SELECT title FROM meetings WHERE organizer_id = :me)
      other: *new_title
    setup: &two_meetings >-
      INSERT INTO meetings (id, organizer_id, title, starts_at, ends_at, join_code, created_at)
      SELECT new_key('meetings'), :me, value, datetime('2025-10-06 16:00:00', (length(value) % 5) || ' days'),
        datetime('2025-10-06 17:00:00', (length(value) % 5) || ' days'), substr(new_key('meetings'), 5), datetime(:now, '-3 days')
      FROM json_each(json_array(:meeting, :other))
    sql: >-
      SELECT m.id AS meeting_id, p.id AS employee_id FROM players p JOIN employees USING (id), meetings m
      WHERE m.organizer_id = :me AND m.title = :meeting AND p.nickname = :nickname
    code: |
      [into] = [m["id"] for m in pages(list_my_meetings) if m["title"] == meeting]
      return [{"meeting_id": into, "employee_id": p["id"]} for p in pages(search_players, query=nickname) if p["nickname"] == nickname]
    do: &invite invite_participant(meeting_id=x["meeting_id"], employee_id=x["employee_id"])
    undo: &uninvite remove_participant(meeting_id=x["meeting_id"], employee_id=x["employee_id"])

  invite_fans:
    levels: [2, 5]
    phrase: 'Invite to my "{meeting}" meeting every Crownfall friend who is a colleague and has "{title}" by {artist} as a Tunewell favorite.'
    fact: meeting
    vague: 'Invite every Crownfall friend who is a colleague and has "{title}" by {artist} as a Tunewell favorite to the meeting we talked about yesterday.'
    question: Which meeting should the fans of "{title}" be invited to?
    reply: The fans of "{title}" should be invited to "{meeting}".
    correction: Sorry, the fans of "{title}" should be invited to "{meeting}". Leave "{other}" as it was before.
    states:
      meeting: *new_title
      other: *new_title
      title: >-
        SELECT title FROM songs WHERE released_on < date(:now, '-1 year') AND id NOT IN (SELECT song_id FROM favorite_songs)
        AND title IN (SELECT title FROM songs GROUP BY 1 HAVING count(*) = 1) ORDER BY 1
      artist: SELECT a.name FROM songs s JOIN artists a ON a.id = s.artist_id WHERE s.title = :title
    samples:
      fans: >-
        SELECT id FROM users JOIN employees USING (id) WHERE status = 'active' AND id IN (
          SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id)) ORDER BY 1
    setup:
      - *two_meetings
      # So do the friends who are no colleagues, and some colleagues who are no friends.
      - >-
        INSERT OR IGNORE INTO favorite_songs (user_id, song_id, favorited_at)
        SELECT u.id, s.id, datetime(:now, '-200 days', length(u.name) || ' hours') FROM users u, songs s WHERE s.title = :title AND (
          u.id IN :fans OR u.id NOT IN (SELECT id FROM employees WHERE status <> 'departed') OR length(u.name) % 4 = 0 AND u.id <> :me AND u.id NOT IN (
            SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id)))
    sql: >-
      SELECT m.id AS meeting_id, e.id AS employee_id FROM meetings m, songs s JOIN artists a ON a.id = s.artist_id
      JOIN favorite_songs f ON f.song_id = s.id JOIN employees e ON e.id = f.user_id
      WHERE m.organizer_id = :me AND m.title = :meeting AND s.title = :title AND a.name = :artist AND e.status <> 'departed'
      AND e.id IN (SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id))
    code: |
      [into] = [m["id"] for m in pages(list_my_meetings) if m["title"] == meeting]
      people = [once(get_person, id=f["id"]) for f in pages(list_friends)]
      return [
          {"meeting_id": into, "employee_id": p["id"]} for p in people if p["uses_tunewell"] and p["uses_roundhall"]
          and (title, artist) in [(f["song_title"], f["artist_name"]) for f in pages(list_user_favorites, user_id=p["id"])]
          and once(get_employee, id=p["id"])["status"] != "departed"
      ]
    do: *invite
    undo: *uninvite

  borrow_favorites:
    levels: [2, 8]
    phrase:
      - 'Put the {n} songs that Crownfall player "{nickname}" most recently favorited on Tunewell in my "{playlist}" playlist.'
      - 'Add the {n} latest Tunewell favorites of the player nicknamed "{nickname}" to my "{playlist}" playlist.'
    fact: nickname
    vague: Add the {n} latest Tunewell favorites of the player I told you about last week to my "{playlist}" playlist.
    question: Whose favorites go into "{playlist}"?
    reply: For "{playlist}", I mean the player nicknamed "{nickname}".
    correction: I mixed up two players. "{playlist}" should get the latest favorites of "{nickname}", and not those of "{other}".
    states:
      nickname: &listener SELECT nickname FROM players JOIN users USING (id) WHERE id <> :me ORDER BY 1
      other: *listener
      playlist: &new_name >-
        SELECT value FROM json_each('["Team Anthems", "Victory Lap", "Warm-Up Mix", "Common Ground", "Borrowed Tunes",
          "Between Matches", "Tips from the Game", "Queue Music"]') WHERE value NOT IN (SELECT name FROM playlists WHERE owner_id = :me)
    setup: INSERT INTO playlists (id, owner_id, name, created_at) VALUES (new_key('playlists'), :me, :playlist, datetime(:now, '-2 days'))
    sql: >-
      SELECT p.id AS playlist_id, f.song_id FROM playlists p, favorite_songs f JOIN players o ON o.id = f.user_id
      WHERE p.owner_id = :me AND p.name = :playlist AND o.nickname = :nickname ORDER BY f.favorited_at DESC, f.song_id LIMIT :n
    code: |
      [into] = [p["id"] for p in pages(list_my_playlists) if p["name"] == playlist]
      [owner] = [p["id"] for p in pages(search_players, query=nickname) if p["nickname"] == nickname]
      return [{"playlist_id": into, "song_id": f["song_id"]} for f in pages(list_user_favorites, user_id=owner)[:n]]
    do: &add add_song_to_playlist(playlist_id=x["playlist_id"], song_id=x["song_id"])
    undo: remove_song_from_playlist(playlist_id=x["playlist_id"], song_id=x["song_id"])

  gifts_for_a_chat:
    levels: [1, 7]
    phrase:
      - In Crownfall, send one {item} to each friend who is in my "{chat}" chat at work.
      - Each of my Crownfall friends in the Roundhall chat "{chat}" should get one {item} as a gift from me.
    fact: item
    vague: In Crownfall, send the gift we picked out yesterday to each friend who is in my "{chat}" chat at work.
    question: Which gift should the friends in "{chat}" get?
    reply: The friends in "{chat}" each get one {item}.
    states:
      chat: >-
        SELECT value FROM json_each('["After Hours", "Lunchtime Matches", "Games and Tunes", "Friday Crew", "Cup Squad", "Coffee Break"]')
        WHERE value NOT IN (SELECT name FROM chats)
      item: &gifts [Paper Rose, Bubble Tea, Sky Lantern]
      other: *gifts
    samples:
      friends: >-
        SELECT id FROM employees WHERE status = 'active' AND id IN (
          SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id)) ORDER BY 1
    setup:
      - INSERT INTO chats (id, owner_id, name, created_at) VALUES (new_key('chats'), :me, :chat, datetime(:now, '-9 days'))
      - >-
        INSERT INTO chat_members (chat_id, employee_id, joined_at)
        SELECT c.id, e.id, datetime(c.created_at, ((e.id <> :me) * e.extension) || ' seconds') FROM chats c, employees e
        WHERE c.name = :chat AND (e.id = :me OR e.id IN :friends
          OR e.status = 'active' AND e.extension % 250 = length(:chat) AND e.id NOT IN (SELECT id FROM players))
    sql: >-
      SELECT m.employee_id AS player_id, g.id AS item_id FROM chats c JOIN chat_members m ON m.chat_id = c.id, gift_items g
      WHERE c.owner_id = :me AND c.name = :chat AND g.name = :item AND m.employee_id IN (
        SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id))
    code: |
      [found] = [c["chat_id"] for c in pages(list_my_chats) if c["chat_name"] == chat]
      [gift] = [g["id"] for g in pages(list_gift_items) if g["name"] == item]
      friends = [f["id"] for f in pages(list_friends)]
      return [{"player_id": m["employee_id"], "item_id": gift} for m in pages(list_chat_members, chat_id=found) if m["employee_id"] in friends]
    do: send_gift(**x)

# A last sort by key makes the twin show any tie.
live:
  closest_colleagues:
    levels: [1, 5]
    phrase:
      - 'Invite {n} colleagues to my "{meeting}" meeting: out of those who are my Crownfall friends, the ones with the highest intimacy with me.'
      - 'My "{meeting}" meeting has {n} places. Of my Crownfall friends who are also colleagues, invite the ones I have the most intimacy with.'
    one: 'Of my Crownfall friends who are also colleagues, invite the one I have the most intimacy with to my "{meeting}" meeting.'
    states: {meeting: *new_title, other: *new_title}
    setup: *two_meetings
    sql: >-
      SELECT m.id AS meeting_id, e.id AS employee_id FROM meetings m, friendships f
      JOIN employees e ON e.id = iif(f.player_a_id = :me, f.player_b_id, f.player_a_id)
      WHERE m.organizer_id = :me AND m.title = :meeting AND :me IN (f.player_a_id, f.player_b_id) AND e.status <> 'departed'
      ORDER BY f.intimacy DESC, e.id LIMIT :n
    code: |
      [into] = [m["id"] for m in pages(list_my_meetings) if m["title"] == meeting]
      rows = []
      for f in sorted(pages(list_friends), key=lambda f: -f["intimacy"]):
          x = {"meeting_id": into, "employee_id": f["id"]}
          if len(rows) < n and x not in refused and once(get_person, id=f["id"])["uses_roundhall"]:
              rows += [x] if once(get_employee, id=f["id"])["status"] != "departed" else []
      return rows
    do: invite_participant(**x)
    contested: employee_id
    events:
      phrase: "{person} left the company"
      states: {person: SELECT name FROM employees WHERE id = :employee_id}
      sql:
        - UPDATE employees SET status = 'departed' WHERE id = :employee_id
        - UPDATE departments SET headcount = headcount - 1 WHERE id = (SELECT department_id FROM employees WHERE id = :employee_id)

  teammates_playlists:
    levels: [1, 4]
    actors: &in_a_team SELECT player_id FROM team_members ORDER BY 1
    phrase:
      - >-
        Save {n} more playlists to my Tunewell library. Go by the public ones of the colleagues on my Crownfall team: skip any
        that I have already, and take the ones with the most songs.
      - >-
        I'd like to hear what the colleagues on my Crownfall team listen to. Of their public playlists that aren't in my
        library yet, save the {n} with the most songs.
    one: >-
      Save one more playlist to my Tunewell library. Go by the public ones of the colleagues on my Crownfall team: skip any
      that I have already, and take the one with the most songs.
    sql: >-
      SELECT p.id AS playlist_id FROM playlists p JOIN employees e ON e.id = p.owner_id JOIN team_members m ON m.player_id = e.id
      WHERE p.is_public AND e.id <> :me AND e.status <> 'departed' AND m.team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
      AND p.id NOT IN (SELECT playlist_id FROM saved_playlists WHERE user_id = :me) ORDER BY p.song_count DESC, p.id LIMIT :n
    code: |
      team = [once(get_person, id=m["player_id"]) for m in pages(list_team_members, team_id=once(get_my_crownfall_account)["team_id"])]
      owners = [p["id"] for p in team if p["id"] != me and p["uses_tunewell"] and p["uses_roundhall"]]
      theirs = [p for one in owners if once(get_employee, id=one)["status"] != "departed" for p in pages(list_user_playlists, owner_id=one)]
      passed = [x["playlist_id"] for x in pages(list_saved_playlists) + refused]
      return [{"playlist_id": p["id"]} for p in sorted(theirs, key=lambda p: -p["song_count"]) if p["id"] not in passed][:n]
    do: save_playlist(**x)
    contested: playlist_id
    events:
      phrase: 'The playlist "{playlist}" was made private'
      states: {playlist: SELECT name FROM playlists WHERE id = :playlist_id}
      sql: UPDATE playlists SET is_public = 0 WHERE id = :playlist_id

plans:
  cup_line_up:
    levels: [1, 4]
    phrase: 'I''m picking a line-up for the company''s Crownfall cup. Please invite it to my "{meeting}" meeting, which has no participants yet:'
    states: {meeting: *new_title, other: *new_title}
    setup: *two_meetings
    steps:
      - rows: >-
          SELECT e.id AS person, m.id AS meeting_id FROM employees e, meetings m
          WHERE m.organizer_id = :me AND m.title = :meeting AND e.status = 'active' AND e.id IN (
            SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id)) ORDER BY 1
        sql: INSERT INTO participants (meeting_id, employee_id) VALUES (:meeting_id, :person)
    clear: DELETE FROM participants WHERE meeting_id = (SELECT id FROM meetings WHERE organizer_id = :me AND title = :meeting)
    sql: >-
      SELECT m.id AS meeting_id, e.id AS employee_id, e.name, e.status, o.city, p.rank_points, p.main_lane
      FROM employees e JOIN players p USING (id) JOIN offices o ON o.id = e.office_id, meetings m
      WHERE m.organizer_id = :me AND m.title = :meeting AND e.id IN (
        SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id))
    code: |
      [into] = [m["id"] for m in pages(list_my_meetings) if m["title"] == meeting]
      staff = [once(get_employee, id=f["id"]) for f in pages(list_friends) if once(get_person, id=f["id"])["uses_roundhall"]]
      return [
          dict(once(get_player, id=e["id"]), meeting_id=into, employee_id=e["id"], name=e["name"], city=e["office_city"])
          for e in staff if e["status"] == "active"
      ]
    do: *invite
    key: name
    chosen: >-
      SELECT e.name FROM participants p JOIN employees e ON e.id = p.employee_id JOIN meetings m ON m.id = p.meeting_id
      WHERE m.organizer_id = :me AND m.title = :meeting
    allowed:
      table: participants
      ops: insert
      where: {meeting_id: {sql: "SELECT id FROM meetings WHERE organizer_id = :me AND title = :meeting"}, role: required}
    constraints:
      size: {phrase: "Exactly {n} of my Crownfall friends. I don't count myself in any of this.", exactly: n}
      strength:
        phrase: Their rank points add up to at least {at_least} and at most {at_most}.
        sum: rank_points
        at_least: planted
        at_most: planted
        slack: 160
      lanes: {levels: [3, 4], phrase: "No more than {at_most} of them with the same main lane.", per: main_lane, at_most: planted}
      offices: {levels: [4, 4], phrase: "No more than {at_most} of them based in the same office.", per: city, at_most: planted}
    requirements:
      at work: {phrase: Only colleagues who are active (not on leave or departed)., sql: x.status = 'active'}

  social_playlist:
    levels: [1, 8]
    actors: *in_a_team
    phrase: >-
      I'm throwing a party for my Crownfall teammates who are also colleagues. Please fill my empty playlist "{playlist}"
      with songs that at least {fans} of them have as a Tunewell favorite:
    states: {playlist: *new_name, fans: "SELECT iif(:n > 16, 1, 2)", playlist_id: SELECT new_key('playlists')}
    setup: INSERT INTO playlists (id, owner_id, name, created_at) VALUES (:playlist_id, :me, :playlist, datetime(:now, '-2 days'))
    steps:
      - rows: >-
          SELECT song_id AS song FROM favorite_songs f JOIN employees e ON e.id = f.user_id JOIN team_members m ON m.player_id = e.id
          WHERE e.id <> :me AND e.status <> 'departed' AND m.team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
          GROUP BY 1 HAVING count(*) >= :fans ORDER BY 1
        sql: INSERT INTO playlist_songs (playlist_id, song_id, added_at) VALUES (:playlist_id, :song, :now)
    clear: DELETE FROM playlist_songs WHERE playlist_id = :playlist_id
    sql: >-
      SELECT p.id AS playlist_id, s.id AS song_id, s.title, a.name AS artist, s.duration_seconds AS seconds, count(*) AS liked_by
      FROM team_members m CROSS JOIN employees e ON e.id = m.player_id CROSS JOIN favorite_songs f ON f.user_id = e.id
      JOIN songs s ON s.id = f.song_id JOIN artists a ON a.id = s.artist_id, playlists p
      WHERE p.owner_id = :me AND p.name = :playlist AND e.id <> :me AND e.status <> 'departed'
      AND m.team_id = (SELECT team_id FROM team_members WHERE player_id = :me) GROUP BY s.id HAVING count(*) >= :fans
    code: |
      [into] = [p["id"] for p in pages(list_my_playlists) if p["name"] == playlist]
      team = [once(get_person, id=m["player_id"]) for m in pages(list_team_members, team_id=once(get_my_crownfall_account)["team_id"])]
      songs = {}
      for p in team:
          if p["id"] != me and p["uses_tunewell"] and p["uses_roundhall"] and once(get_employee, id=p["id"])["status"] != "departed":
              for f in pages(list_user_favorites, user_id=p["id"]):
                  new = {"playlist_id": into, "song_id": f["song_id"], "title": f["song_title"], "artist": f["artist_name"],
                         "seconds": f["song_duration_seconds"], "liked_by": 0}
                  songs.setdefault(f["song_id"], new)["liked_by"] += 1
      return [song for song in songs.values() if song["liked_by"] >= fans]
    do: *add
    key: [title, artist]
    chosen: >-
      SELECT s.title, a.name AS artist FROM playlists p JOIN playlist_songs e ON e.playlist_id = p.id
      JOIN songs s ON s.id = e.song_id JOIN artists a ON a.id = s.artist_id WHERE p.owner_id = :me AND p.name = :playlist
    allowed:
      - {table: playlist_songs, ops: insert, where: {playlist_id: {sql: "SELECT :playlist_id"}}}
      - {table: playlists, columns: song_count, where: {id: {sql: "SELECT :playlist_id"}}}
    constraints:
      number of songs: {phrase: "Exactly {n} song{s}.", exactly: n}
      length:
        phrase: The playlist runs for at least {at_least} and at most {at_most} seconds.
        sum: seconds
        at_least: planted
        at_most: planted
        slack: 30
      songs by one artist: {levels: [3, 8], phrase: "No artist has more than {at_most} of the songs.", per: artist, at_most: planted}
    maximize:
      levels: [5, 8]
      phrase: Give each song a point for each of those people who has it as a favorite. Of all the playlists that fit, I want one with the most points.
      sum: liked_by
