# Requests during which someone else gets there first. A last sort by key makes the twin show any tie.
live:
  save_a_playlist:
    phrase:
      - "Save one more of {owner}'s playlists to my library: the public one with the most songs that I don't have yet."
      - I'd like another playlist from {owner}. Save the one with the most songs, out of the public ones I haven't saved.
    levels: [1, 1]
    states:
      owner: >-
        SELECT name FROM users WHERE id IN (SELECT owner_id FROM saved_playlists JOIN playlists p ON p.id = playlist_id WHERE user_id = :me)
        ORDER BY name
    sql: >-
      SELECT id AS playlist_id FROM playlists WHERE is_public AND owner_id = (SELECT id FROM users WHERE name = :owner)
      AND id NOT IN (SELECT playlist_id FROM saved_playlists WHERE user_id = :me) ORDER BY song_count DESC, id LIMIT 1
    code: |
      passed = [x["playlist_id"] for x in pages(list_saved_playlists) + refused]
      theirs = pages(list_user_playlists, owner_id=[u["id"] for u in pages(search_users, query=owner) if u["name"] == owner][0])
      return [{"playlist_id": p["id"]} for p in sorted(theirs, key=lambda p: -p["song_count"]) if p["id"] not in passed][:1]
    do: save_playlist(**x)
    contested: playlist_id
    events: &made_private
      phrase: '{owner} made the playlist "{playlist}" private'
      states:
        owner: SELECT u.name FROM playlists p JOIN users u ON u.id = p.owner_id WHERE p.id = :playlist_id
        playlist: SELECT name FROM playlists WHERE id = :playlist_id
      sql: UPDATE playlists SET is_public = 0 WHERE id = :playlist_id

  more_from_the_same_people:
    phrase:
      - >-
        I like the playlists I've saved. Save one more from each of the people who made them: their public playlist with
        the most songs that I don't have yet.
    levels: [2, 4]
    samples:
      owners: SELECT owner_id FROM playlists WHERE is_public AND owner_id <> :me GROUP BY 1 HAVING count(DISTINCT song_count) >= 3 ORDER BY 1
    setup:
      - UPDATE playlists SET save_count = save_count - 1 WHERE id IN (SELECT playlist_id FROM saved_playlists WHERE user_id = :me)
      - DELETE FROM saved_playlists WHERE user_id = :me
      - >-
        INSERT INTO saved_playlists (user_id, playlist_id, saved_at)
        SELECT :me, (SELECT id FROM playlists WHERE owner_id = value AND is_public ORDER BY created_at LIMIT 1),
          datetime(:now, (-29 * (key + 1)) || ' hours') FROM json_each(:owners)
      - UPDATE playlists SET save_count = save_count + 1 WHERE id IN (SELECT playlist_id FROM saved_playlists WHERE user_id = :me)
    sql: >-
      SELECT choice AS playlist_id FROM (
        SELECT s.saved_at, (SELECT id FROM playlists WHERE owner_id = p.owner_id AND is_public AND id <> p.id
          ORDER BY song_count DESC, id LIMIT 1) AS choice
        FROM saved_playlists s JOIN playlists p ON p.id = s.playlist_id WHERE s.user_id = :me)
      WHERE choice IS NOT NULL ORDER BY saved_at DESC
    code: |
      saved, rows = pages(list_saved_playlists), []
      passed = [x["playlist_id"] for x in saved + refused]
      for each in saved:
          theirs = pages(list_user_playlists, owner_id=once(get_playlist, id=each["playlist_id"])["owner_id"])
          rows += [{"playlist_id": p["id"]} for p in sorted(theirs, key=lambda p: -p["song_count"]) if p["id"] not in passed][:1]
      return rows
    do: save_playlist(**x)
    contested: playlist_id
    events: *made_private

  like_newest_comments:
    phrase:
      - 'Leave one like on every song in my playlist "{playlist}": on the newest comment that the song has.'
    levels: [2, 5]
    states:
      playlist: [New Finds, On Repeat, Worth a Listen]
    samples:
      songs: SELECT id FROM songs WHERE released_on < date(:now, '-30 days') AND id NOT IN (SELECT song_id FROM comments) ORDER BY id
    setup:
      - >-
        INSERT INTO playlists (id, owner_id, name, song_count, created_at)
        VALUES (new_key('playlists'), :me, :playlist, :n, datetime(:now, '-20 days'))
      - >-
        INSERT INTO playlist_songs (playlist_id, song_id, added_at)
        SELECT p.id, value, datetime(p.created_at, (key * 47) || ' minutes') FROM json_each(:songs), playlists p
        WHERE p.owner_id = :me AND p.name = :playlist
      - >-
        WITH words(turn, body) AS (VALUES (1, 'How is this not better known?'), (2, 'Been playing this all week.'),
          (3, 'Took me a few listens, but now I love it.'), (4, 'That ending!'), (5, 'Perfect for the walk home.')),
        others AS (SELECT id, row_number() OVER (ORDER BY name) - 1 AS place, count(*) OVER () AS total FROM users WHERE id <> :me)
        INSERT INTO comments (id, user_id, song_id, body, posted_at)
        SELECT new_key('comments'), o.id, s.id, body, datetime(:now, -((turn + s.tempo_bpm) % 5 * 5000 + s.duration_seconds * turn) || ' minutes')
        FROM songs s JOIN words ON turn <> 1 + s.duration_seconds % 5 JOIN others o ON o.place = (s.stream_count + 7 * turn) % o.total
        WHERE s.id IN :songs
    sql: >-
      SELECT (SELECT id FROM comments WHERE song_id = e.song_id ORDER BY posted_at DESC, id LIMIT 1) AS comment_id
      FROM playlist_songs e JOIN playlists p ON p.id = e.playlist_id WHERE p.owner_id = :me AND p.name = :playlist ORDER BY e.added_at
    code: |
      songs = pages(list_playlist_songs, playlist_id=[p["id"] for p in pages(list_my_playlists) if p["name"] == playlist][0])
      threads = [[{"comment_id": c["id"]} for c in pages(list_song_comments, song_id=s["song_id"])] for s in songs]
      return [[x for x in thread if x not in refused][0] for thread in threads]
    do: like_comment(**x)
    contested: comment_id
    events:
      phrase: '{author} deleted their comment on "{song}"'
      states:
        author: SELECT u.name FROM comments c JOIN users u ON u.id = c.user_id WHERE c.id = :comment_id
        song: SELECT s.title FROM comments c JOIN songs s ON s.id = c.song_id WHERE c.id = :comment_id
      sql: DELETE FROM comments WHERE id = :comment_id

  fill_the_sets:
    phrase:
      - >-
        Fill my "{series}" playlists with {size} songs each, by the artists I follow. Go from the most streamed song down,
        putting each in the lowest-numbered playlist that has room and nothing by that artist. Skip it if there is none.
    levels: [3, 10]
    states:
      series: [Radio Hour, Party Set, Mixtape]
      size: SELECT CASE WHEN :n >= 64 THEN 8 WHEN :n >= 16 THEN 4 ELSE 2 END
      shuffle: SELECT DISTINCT tempo_bpm FROM songs ORDER BY 1
    setup:
      - DELETE FROM followed_artists WHERE user_id = :me
      - >-
        INSERT INTO followed_artists (user_id, artist_id, followed_at)
        SELECT :me, id, datetime(:now, -(monthly_listeners % 8000) || ' hours') FROM artists
        ORDER BY monthly_listeners * :shuffle % 1009, name LIMIT :size + 1 + :n / 8
      - >-
        WITH RECURSIVE numbers(number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM numbers WHERE number < :n / :size)
        INSERT INTO playlists (id, owner_id, name, created_at)
        SELECT new_key('playlists'), :me, :series || ' ' || number, datetime(:now, '-1 hour') FROM numbers
    # The playlists fill up in order, so a song goes in the first `open` one, or in the one after its artist's `latest`.
    sql: >-
      WITH RECURSIVE pool AS MATERIALIZED (
        SELECT id, artist_id, row_number() OVER (ORDER BY stream_count DESC, id) AS turn FROM songs
        WHERE artist_id IN (SELECT artist_id FROM followed_artists WHERE user_id = :me)),
      lists AS MATERIALIZED (
        SELECT id, CAST(substr(name, length(:series) + 2) AS INTEGER) AS number FROM playlists
        WHERE owner_id = :me AND instr(name, :series) = 1),
      dealt(turn, playlist_id, song_id, open, latest, counts) AS (
        SELECT 0, NULL, NULL, 1, '{}', '{}'
        UNION ALL SELECT s.turn, l.id, s.id, d.open + (coalesce(json_extract(d.counts, '$.' || l.id), 0) + 1 = :size),
          iif(l.id IS NULL, d.latest, json_set(d.latest, '$.' || s.artist_id, l.number)),
          iif(l.id IS NULL, d.counts, json_set(d.counts, '$.' || l.id, coalesce(json_extract(d.counts, '$.' || l.id), 0) + 1))
        FROM dealt d JOIN pool s ON s.turn = d.turn + 1
        LEFT JOIN lists l ON l.number = max(d.open, 1 + coalesce(json_extract(d.latest, '$.' || s.artist_id), 0))
        WHERE d.open <= (SELECT count(*) FROM lists))
      SELECT playlist_id, song_id FROM dealt WHERE playlist_id IS NOT NULL ORDER BY turn
    code: |
      named = {p["name"]: p["id"] for p in pages(list_my_playlists) if p["name"].startswith(series)}
      unfilled = [(named[f"{series} {number + 1}"], []) for number in range(len(named))]
      songs = [(s, a["artist_id"]) for a in pages(list_followed_artists) for s in pages(list_artist_songs, artist_id=a["artist_id"])]
      rows, gone = [], [x["song_id"] for x in refused]
      for song, artist in sorted([each for each in songs if each[0]["id"] not in gone], key=lambda each: -each[0]["stream_count"]):
          for playlist, artists in unfilled:
              if artist not in artists:
                  artists.append(artist)
                  rows.append({"playlist_id": playlist, "song_id": song["id"]})
                  if len(artists) == size:
                      unfilled = [each for each in unfilled if len(each[1]) < size]
                  break
      return rows
    do: add_song_to_playlist(**x)
    undo: remove_song_from_playlist(**x)
    contested: song_id
    events:
      phrase: '"{song}" was taken out of the catalog'
      states: {song: SELECT title FROM songs WHERE id = :song_id}
      sql:
        - UPDATE playlists SET song_count = song_count - 1 WHERE id IN (SELECT playlist_id FROM playlist_songs WHERE song_id = :song_id)
        - UPDATE albums SET track_count = track_count - 1 WHERE id = (SELECT album_id FROM songs WHERE id = :song_id)
        - DELETE FROM playlist_songs WHERE song_id = :song_id
        - DELETE FROM favorite_songs WHERE song_id = :song_id
        - DELETE FROM song_ratings WHERE song_id = :song_id
        - DELETE FROM plays WHERE song_id = :song_id
        - DELETE FROM comments WHERE song_id = :song_id
        - DELETE FROM songs WHERE id = :song_id
