# A vague request points to something outside the conversation, so that no other sentence seems to explain it.
# Planted playlists are days old, and filled ones weeks, so a sample can keep clear of the songs of other jobs.
asks:
  add_song:
    levels: [1, 1]
    phrase: ['Add "{title}" to my "{playlist}" playlist.', 'Can you put the song "{title}" in my "{playlist}" playlist?']
    fact: artist
    question: Which "{title}" do you mean?
    reply: ["The one by {artist}.", 'I mean "{title}" by {artist}.']
    states:
      playlist: &my_playlists SELECT name FROM playlists WHERE owner_id = :me AND created_at < date(:now, '-10 days') ORDER BY 1
      title: &unheard_title >-
        SELECT title FROM songs WHERE language = 'English' GROUP BY title HAVING count(*) = 1 AND id NOT IN (
          SELECT song_id FROM playlist_songs JOIN playlists p ON p.id = playlist_id WHERE owner_id = :me
          UNION SELECT song_id FROM song_ratings WHERE user_id = :me) ORDER BY 1
      artist: &its_artist >-
        SELECT min(a.name) FROM songs s JOIN artists a ON a.id = s.artist_id WHERE instr(s.title, :title) HAVING count(*) = 1
      other: SELECT name FROM artists WHERE language = 'English' ORDER BY 1
    namesake: >-
      UPDATE songs SET title = :title WHERE id = (
        SELECT s.id FROM songs s JOIN artists a ON a.id = s.artist_id WHERE a.name = :other ORDER BY s.stream_count LIMIT 1)
    sql: >-
      SELECT p.id AS playlist_id, s.id AS song_id FROM songs s JOIN artists a ON a.id = s.artist_id, playlists p
      WHERE s.title = :title AND a.name = coalesce(:artist, a.name) AND p.owner_id = :me AND p.name = :playlist
    code: |
      [into] = [p["id"] for p in pages(list_my_playlists) if p["name"] == playlist]
      songs = [s for s in pages(search_songs, query=title) if s["title"] == title and artist in (None, s["artist_name"])]
      return [{"playlist_id": into, "song_id": s["id"]} for s in songs]
    do: &add add_song_to_playlist(playlist_id=x["playlist_id"], song_id=x["song_id"])

  rate_song:
    levels: [1, 1]
    phrase: Give "{title}" by {artist} {stars} stars.
    fact: stars
    vague: Put in my star rating for "{title}" by {artist}.
    question: How many stars for "{title}"?
    reply: ["{stars} stars.", "Make it {stars} stars."]
    correction: Sorry, I meant {stars} stars, not {other}.
    states: {title: *unheard_title, artist: *its_artist, stars: &stars [2, 3, 4, 5], other: *stars}
    sql: >-
      SELECT s.id AS song_id FROM songs s JOIN artists a ON a.id = s.artist_id WHERE s.title = :title AND a.name = :artist
    code: |
      [{"song_id": s["id"]} for s in pages(search_songs, query=title) if (s["title"], s["artist_name"]) == (title, artist)]
    do: &rate rate_song(song_id=x["song_id"], stars=stars)
    undo: &unrate remove_rating(song_id=x["song_id"])

  copy_playlist:
    levels: [2, 10]
    phrase: ['Add the songs in my "{source}" playlist to "{playlist}".', 'Copy everything from my "{source}" playlist into "{playlist}".']
    fact: playlist
    vague: ['Add the songs in my "{source}" playlist to the playlist we talked about yesterday.', 'Copy everything from my "{source}" playlist into the one I told you about last week.']
    question: Which playlist should the songs in "{source}" go to?
    reply: The songs in "{source}" go into "{playlist}".
    correction:
      - Sorry, the songs in "{source}" should go into "{playlist}". Leave "{other}" as it was before.
      - I got one playlist wrong. "{source}" belongs in "{playlist}", and "{other}" should stay as it was.
      - Actually, copy "{source}" into "{playlist}" instead. I don't want "{other}" changed after all.
    states:
      source: &new_name >-
        SELECT value FROM json_each('["New Finds", "Heard on the Radio", "Festival Picks", "To Sort", "Spring Discoveries",
          "Open Mic", "Record Fair", "From the Podcast", "Weekend Digging", "Tips from Work", "Film Credits", "Ferry Crossing",
          "Garden Afternoon", "Second Listen", "Support Acts", "Balcony Evenings"]')
        WHERE value NOT IN (SELECT name FROM playlists)
      playlist: *my_playlists
      other: *my_playlists
    samples:
      songs: &fresh_songs >-
        SELECT id FROM songs WHERE id NOT IN (
          SELECT song_id FROM playlist_songs WHERE playlist_id IN (
            SELECT id FROM playlists WHERE owner_id = :me OR created_at > date(:now, '-10 days'))
          UNION SELECT song_id FROM song_ratings WHERE user_id = :me
          UNION SELECT song_id FROM favorite_songs WHERE user_id = :me) ORDER BY 1
    setup:
      - &new_playlist >-
        INSERT INTO playlists (id, owner_id, name, song_count, created_at)
        VALUES (new_key('playlists'), :me, :source, :n, datetime(:now, '-6 days'))
      - &its_songs >-
        INSERT INTO playlist_songs (playlist_id, song_id, added_at)
        SELECT p.id, s.value, datetime(p.created_at, (7 * s.key + 2) || ' minutes') FROM playlists p, json_each(:songs) s WHERE p.name = :source
      # Whoever takes back a copy into the wrong playlist must leave the songs that it had before.
      - >-
        INSERT INTO playlist_songs (playlist_id, song_id, added_at)
        SELECT p.id, s.value, datetime(:now, '-4 days', (5 * s.key) || ' minutes') FROM playlists p, json_each(:songs) s
        WHERE p.owner_id = :me AND p.name = :other AND s.key % 4 = 3
      - UPDATE playlists SET song_count = song_count + :n / 4 WHERE owner_id = :me AND name = :other
    sql: >-
      SELECT t.id AS playlist_id, e.song_id FROM playlists s JOIN playlist_songs e ON e.playlist_id = s.id, playlists t
      WHERE s.owner_id = :me AND s.name = :source AND t.owner_id = :me AND t.name = :playlist
        AND e.song_id NOT IN (SELECT song_id FROM playlist_songs WHERE playlist_id = t.id)
    code: |
      ids = {p["name"]: p["id"] for p in pages(list_my_playlists)}
      there = [e["song_id"] for e in pages(list_playlist_songs, playlist_id=ids[playlist])]
      songs = [e["song_id"] for e in pages(list_playlist_songs, playlist_id=ids[source])]
      return [{"playlist_id": ids[playlist], "song_id": song} for song in songs if song not in there]
    do: *add
    undo: remove_song_from_playlist(playlist_id=x["playlist_id"], song_id=x["song_id"])

  rate_playlist:
    levels: [2, 10]
    phrase: ['Give every song in my "{source}" playlist {stars} stars.', 'Rate all the songs in my "{source}" playlist at {stars} stars.']
    fact: stars
    vague: Give every song in my "{source}" playlist the rating we settled on yesterday.
    question: How many stars for the songs in "{source}"?
    reply: The songs in "{source}" get {stars} stars.
    correction:
      - On second thought, the songs in "{source}" should get {stars} stars, not {other}.
      - I mistyped the rating for "{source}". Make it {stars} stars.
      - Actually, {other} stars isn't right for "{source}". Give those songs {stars}.
    states: {source: *new_name, stars: *stars, other: *stars}
    samples: {songs: *fresh_songs}
    setup: [*new_playlist, *its_songs]
    sql: SELECT e.song_id FROM playlists p JOIN playlist_songs e ON e.playlist_id = p.id WHERE p.owner_id = :me AND p.name = :source
    code: |
      [found] = [p["id"] for p in pages(list_my_playlists) if p["name"] == source]
      return pages(list_playlist_songs, playlist_id=found)
    do: *rate
    undo: *unrate

  favorite_saved_playlist:
    levels: [2, 10]
    phrase: ['Favorite every song in the "{name}" playlist that I saved.', 'I saved a playlist called "{name}". Add its songs to my favorites.']
    fact: owner
    question: Whose "{name}" playlist do you mean?
    reply: I mean the "{name}" playlist by {owner}.
    states:
      name: *new_name
      owner: &others SELECT name FROM users WHERE id <> :me ORDER BY 1
      other: *others
    samples:
      songs: *fresh_songs
      other_songs: >-
        SELECT id FROM songs WHERE id NOT IN :songs AND id NOT IN (
          SELECT song_id FROM playlist_songs WHERE playlist_id IN (SELECT id FROM playlists WHERE created_at > date(:now, '-10 days'))
          UNION SELECT song_id FROM favorite_songs WHERE user_id = :me) ORDER BY 1
    setup:
      - >-
        INSERT INTO playlists (id, owner_id, name, is_public, song_count, save_count, created_at)
        SELECT new_key('playlists'), id, :name, 1, :n, name = :owner, datetime(:now, '-6 days') FROM users WHERE name IN (:owner, :other)
      - >-
        INSERT INTO playlist_songs (playlist_id, song_id, added_at)
        SELECT p.id, s.value, datetime(p.created_at, (7 * s.key + 2) || ' minutes')
        FROM playlists p, json_each(iif(p.save_count, :songs, :other_songs)) s WHERE p.name = :name
      - &save >-
        INSERT OR IGNORE INTO saved_playlists (user_id, playlist_id, saved_at)
        SELECT :me, p.id, datetime(:now, '-3 days', (unicode(u.name) % 60) || ' minutes')
        FROM playlists p JOIN users u ON u.id = p.owner_id WHERE p.name = :name AND p.save_count
    namesake:
      - UPDATE playlists SET save_count = 1 WHERE name = :name
      - *save
    sql: >-
      SELECT e.song_id FROM saved_playlists s JOIN playlists p ON p.id = s.playlist_id JOIN users u ON u.id = p.owner_id
      JOIN playlist_songs e ON e.playlist_id = p.id WHERE s.user_id = :me AND p.name = :name AND u.name = coalesce(:owner, u.name)
    code: |
      saved = [p["playlist_id"] for p in pages(list_saved_playlists) if p["playlist_name"] == name]
      if owner:
          saved = [p for p in saved if once(get_user, id=once(get_playlist, id=p)["owner_id"])["name"] == owner]
      return [e for p in saved for e in pages(list_public_playlist_songs, playlist_id=p)]
    do: favorite_song(song_id=x["song_id"])
