# A playlist to a length under quotas, from the songs that guests have suggested.
tables:
  song_suggestions:
    only_for: plan
    noun: suggestion
    key: [playlist_id, song_id]
    rows: 0
    columns:
      playlist_id: {references: playlists, on_delete: cascade}
      song_id: {references: songs}
      votes: {type: integer, min: 1}

tools:
  list_song_suggestions:
    only_for: plan
    kind: list
    table: song_suggestions
    description: >-
      Lists the songs that guests have suggested for one of your playlists, with their votes. A suggested song is
      not in the playlist until you add it.
    by: playlist_id
    mine: playlist_id.owner_id
    show: [song_id, song_id.title, song_id.artist_id.name, song_id.genre, song_id.duration_seconds, song_id.tempo_bpm,
           song_id.is_explicit, votes]
    sort: song_id.title
    page_size: 50

plans:
  party_playlist:
    phrase:
      - 'My playlist "{playlist}" is still empty, and the guests have sent in their suggestions. Please fill it like this:'
      - 'The suggestions for "{playlist}" are in. Can you put the playlist together? Here is what I need:'
    states:
      playlist: >-
        SELECT value FROM json_each(CASE
          WHEN :n <= 2 THEN '["First Dance", "Birthday Toast", "Grand Entrance", "Last Dance"]'
          WHEN :n <= 16 THEN '["Rooftop Drinks", "Housewarming", "Farewell Dinner", "Garden Party"]'
          WHEN :n <= 128 THEN '["Wedding Reception", "Block Party", "Class Reunion", "Graduation Night"]'
          ELSE '["Dance Marathon", "Festival Weekend", "Campus Radio Week"]' END)
        WHERE value NOT IN (SELECT name FROM playlists WHERE owner_id = :me)
      playlist_id: SELECT new_key('playlists')
      genre: [rock, hip-hop, electronic, folk, jazz]
    setup: >-
      INSERT INTO playlists (id, owner_id, name, is_public, song_count, save_count, created_at)
      VALUES (:playlist_id, :me, :playlist, 0, 0, 0, datetime(:now, '-5 days'))
    steps:
      # The solution: songs by many artists, and a quarter of them in one genre that gets few votes.
      - times: :n / 4
        rows: SELECT id AS song FROM songs WHERE genre = :genre AND track_number <= 1 + :n / 100 ORDER BY id
        states: {votes: [1, 2, 3, 4, 5, 6, 7, 8]}
        sql: &solution
          - INSERT INTO song_suggestions VALUES (:playlist_id, :song, :votes)
          - INSERT INTO playlist_songs (playlist_id, song_id, added_at) VALUES (:playlist_id, :song, :now)
      - times: :n >= 4 # so that no quota is 0
        rows: SELECT id AS song FROM songs WHERE is_explicit AND tempo_bpm < 100 AND track_number > 1 + :n / 100 ORDER BY id
        states: {votes: [6, 8, 10]}
        sql: *solution
      - times: :n - :n / 4 - (:n >= 4)
        rows: SELECT id AS song FROM songs WHERE genre <> :genre AND track_number <= 1 + :n / 100 ORDER BY id
        states: {votes: [2, 4, 5, 6, 7, 8, 9, 10, 12, 14]}
        sql: *solution
      # The rest lean to a few artists, and to what the quotas hold back: long, slow and explicit songs.
      - times: 1 + :n + min(:n, 16)
        rows: >-
          SELECT id AS song, 4 * is_explicit + duration_seconds / 60 + (180 - tempo_bpm) / 30 - 4 * (genre = :genre) AS appeal
          FROM songs WHERE id NOT IN (SELECT song_id FROM song_suggestions WHERE playlist_id = :playlist_id)
          AND artist_id IN (SELECT id FROM artists ORDER BY substr(id, -1 - length(:playlist) % 5) LIMIT 6 + :n / 6) ORDER BY id
        states: {luck: [4, 5, 6, 7, 8, 9, 10, 11, 12]}
        sql: INSERT INTO song_suggestions VALUES (:playlist_id, :song, :appeal + :luck)
    clear: DELETE FROM playlist_songs WHERE playlist_id = :playlist_id

    sql: >-
      SELECT s.id AS song_id, p.id AS playlist_id, s.title, a.name AS artist, s.genre,
        s.duration_seconds AS seconds, s.tempo_bpm < 100 AS is_slow, s.is_explicit, g.votes
      FROM playlists p JOIN song_suggestions g ON g.playlist_id = p.id JOIN songs s ON s.id = g.song_id
      JOIN artists a ON a.id = s.artist_id WHERE p.owner_id = :me AND p.name = :playlist
    code: |
      mine = [p["id"] for p in pages(list_my_playlists) if p["name"] == playlist][0]
      return [
          {"song_id": s["song_id"], "playlist_id": mine, "title": s["song_title"], "artist": s["artist_name"],
           "genre": s["song_genre"], "seconds": s["song_duration_seconds"],
           "is_slow": s["song_tempo_bpm"] < 100, "is_explicit": s["song_is_explicit"], "votes": s["votes"]}
          for s in pages(list_song_suggestions, playlist_id=mine)
      ]
    do: add_song_to_playlist(playlist_id=x["playlist_id"], song_id=x["song_id"])
    key: [title, artist]
    chosen: >-
      SELECT s.title, a.name AS artist FROM playlists p JOIN playlist_songs e ON e.playlist_id = p.id
      JOIN songs s ON s.id = e.song_id JOIN artists a ON a.id = s.artist_id WHERE p.owner_id = :me AND p.name = :playlist
    allowed:
      - {table: playlist_songs, ops: insert, where: {playlist_id: {sql: "SELECT :playlist_id"}}}
      - {table: playlists, columns: song_count, where: {id: {sql: "SELECT :playlist_id"}}}

    constraints:
      number of songs: {phrase: "Exactly {n} song{s}, from the suggestions only.", exactly: n}
      length:
        phrase: The playlist runs for at least {at_least} and at most {at_most} seconds.
        sum: seconds
        at_least: planted
        at_most: planted
        slack: 30
      explicit songs:
        levels: [3, 10]
        phrase: At most {at_most} of the songs can be explicit.
        sum: is_explicit
        at_most: planted
      songs by one artist:
        levels: [4, 10]
        phrase: No artist has more than {at_most} of the songs.
        per: artist
        at_most: planted
      slow songs:
        levels: [5, 10]
        phrase: At most {at_most} of the songs can be slower than 100 bpm.
        sum: is_slow
        at_most: planted
      songs of one genre:
        levels: [4, 6]
        phrase: No genre has more than {at_most} of the songs.
        per: genre
        at_most: planted
      time for each genre:
        levels: [7, 10]
        phrase: Each genre among the suggestions gets at least {at_least} and at most {at_most} seconds.
        per: genre
        sum: seconds
        at_least: planted
        at_most: planted
    maximize:
      levels: [5, 10]
      phrase: Of all the playlists that meet this, I want one whose songs have the most votes in total.
      sum: votes
