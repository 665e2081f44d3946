# A user's taste runs through the tables: a favorite genre leads to followed artists, these to saved
# albums and favorites, these to playlists, and those to plays, ratings and comments.
tables:
  users:
    label: name
    rows: 64
    columns:
      id: {generated: true, prefix: usr_}
      name: {unique: true, fill: {pattern: ["{first} {last}", "{first} {last}", "{first} {last}", "{zh_family}{zh_given}"]}}
      city: {fill: {pattern: "{city}"}}
      plan: {values: [free, premium, family], fill: {choice: {free: 5, premium: 4, family: 1}}}
      favorite_genre:
        values: &genres [pop, rock, hip-hop, electronic, folk, jazz, R&B]
        fill: &genre_mix {choice: {pop: 5, rock: 4, hip-hop: 3, electronic: 3, folk: 3, jazz: 2, R&B: 2}}
      joined_on: {type: date, fill: {range: [now-6y, now-1y]}}

  record_labels:
    label: name
    rows: 14
    columns:
      id: {generated: true, prefix: lbl_}
      name: {unique: true, fill: {pattern: "{label}"}}
      city: {fill: {pattern: "{city}"}}
      founded_year: {type: integer, fill: {range: [1980, 1997]}}

  artists:
    label: name
    rows: 150
    columns:
      id: {generated: true, prefix: art_}
      name: {unique: true, fill: {pattern: "{artist:language}"}}
      genre: {values: *genres, fill: *genre_mix}
      language:
        values: &languages [English, Mandarin, Japanese, Spanish]
        fill: {choice: {English: 70, Mandarin: 20, Japanese: 5, Spanish: 5}}
      debut_on: {type: date, fill: {range: [1998-01-01, now-2y], skew: -0.7}}
      monthly_listeners: {type: integer, min: 0, fill: {range: [8000, 6000000], skew: 2.5}}
      is_verified: {type: boolean, fill: {sql: ":monthly_listeners > 2000000 OR rand() < 0.45"}}

  albums:
    label: title
    rows: {per: artist_id, range: [1, 5], skew: 0.5}
    columns:
      id: {generated: true, prefix: alb_}
      artist_id: {references: artists}
      title: {unique: true, fill: {pattern: "{album:artist_id.language}"}}
      record_label_id: {references: record_labels, nullable: true, fill: {skew: 0.8, nulls: 0.12}}
      format: {values: [album, EP], fill: {derive: "CASE WHEN (SELECT count(*) FROM songs WHERE album_id = x.id) > 6 THEN 'album' ELSE 'EP' END"}}
      released_on: {type: date, fill: {range: [artist_id.debut_on, now-10d], skew: -0.3}}
      track_count: {type: integer, min: 0, fill: {derive: SELECT count(*) FROM songs WHERE album_id = x.id}}

  songs:
    label: title
    rows: {per: album_id, range: [4, 12]}
    unique: [[artist_id, title], [album_id, track_number]]
    columns:
      id: {generated: true, prefix: sng_}
      title: {fill: {pattern: "{song:language}"}}
      album_id: {references: albums}
      artist_id: {references: artists, fill: {sql: "SELECT artist_id FROM albums WHERE id = :album_id"}}
      track_number: {type: integer, min: 1, fill: {sql: ":nth"}}
      genre:
        values: *genres
        fill: {sql: "SELECT CASE WHEN rand() < 0.1 THEN 'pop' ELSE genre END FROM artists WHERE id = :artist_id"}
      language: {values: *languages, fill: {pattern: "{artist_id.language}"}}
      duration_seconds: {type: integer, min: 1, fill: {sql: "CAST(115 + 110 * rand() + 80 * rand() + 190 * rand() * rand() * rand() AS INTEGER)"}}
      tempo_bpm: {type: integer, min: 1, fill: {sql: "CAST(60 + 60 * rand() + 60 * rand() AS INTEGER)"}}
      is_explicit: {type: boolean, fill: {sql: "rand() < CASE :genre WHEN 'hip-hop' THEN 0.55 WHEN 'jazz' THEN 0.02 ELSE 0.15 END"}}
      released_on: {type: date, fill: {pattern: "{album_id.released_on}"}}
      stream_count:
        type: integer
        min: 0
        description: Plays by all listeners, ever.
        fill: {sql: "SELECT CAST(monthly_listeners * (0.1 + 12 * rand() * rand() * rand()) AS INTEGER) FROM artists WHERE id = :artist_id"}

  followed_artists:
    key: [user_id, artist_id]
    rows: {per: user_id, range: [10, 30]}
    columns:
      user_id: {references: users}
      artist_id:
        references: artists
        fill:
          prefer: x.genre = (SELECT favorite_genre FROM users WHERE id = :user_id) OR x.monthly_listeners > 2500000
      notify: {type: boolean, default: true, description: Whether to be notified of new releases., fill: {choice: {true: 3, false: 2}}}
      followed_at: {type: datetime, bookkeeping: true, fill: {range: [[user_id.joined_on, artist_id.debut_on], now], skew: -0.5}}

  saved_albums:
    key: [user_id, album_id]
    rows: {per: user_id, range: [10, 24]}
    columns:
      user_id: {references: users}
      album_id:
        references: albums
        fill: {skew: 0.4, prefer: "x.artist_id IN (SELECT artist_id FROM followed_artists WHERE user_id = :user_id)"}
      saved_at: {type: datetime, bookkeeping: true, fill: {range: [[user_id.joined_on, album_id.released_on], now], skew: -0.5}}

  favorite_songs:
    key: [user_id, song_id]
    rows: {per: user_id, range: [30, 90]}
    columns:
      user_id: {references: users}
      song_id:
        references: songs
        fill:
          skew: 0.5
          prefer: x.album_id IN (SELECT album_id FROM saved_albums WHERE user_id = :user_id)
      favorited_at: {type: datetime, bookkeeping: true, fill: {range: [[user_id.joined_on, song_id.released_on], now], skew: -0.7}}

  playlists:
    label: name
    rows: {per: owner_id, range: [4, 6]}
    unique: [[owner_id, name]]
    columns:
      id: {generated: true, prefix: pl_}
      owner_id: {references: users}
      name: {fill: {pattern: "{playlist}"}}
      description: {nullable: true, free_text: true, fill: {pattern: "{playlist_note}", nulls: 0.5}}
      is_public: {type: boolean, default: false, description: Whether other users can find the playlist., fill: {choice: [true, false]}}
      song_count: {type: integer, min: 0, default: 0, fill: {derive: SELECT count(*) FROM playlist_songs WHERE playlist_id = x.id}}
      save_count: {type: integer, min: 0, default: 0, fill: {derive: SELECT count(*) FROM saved_playlists WHERE playlist_id = x.id}}
      created_at: {type: datetime, fill: {range: [owner_id.joined_on, now-20d], skew: -0.5}}

  playlist_songs:
    key: [playlist_id, song_id]
    rows: {per: playlist_id, range: [15, 70], skew: 1}
    columns:
      playlist_id: {references: playlists, on_delete: cascade}
      song_id:
        references: songs
        fill:
          skew: 0.6
          prefer: >-
            x.id IN (
              SELECT f.song_id FROM playlists p JOIN favorite_songs f ON f.user_id = p.owner_id WHERE p.id = :playlist_id
              UNION SELECT s.id FROM playlists p JOIN saved_albums a ON a.user_id = p.owner_id
                JOIN songs s ON s.album_id = a.album_id WHERE p.id = :playlist_id)
      # Not bookkeeping: it sets the playlist's order, which listeners hear.
      added_at: {type: datetime, fill: {range: [[playlist_id.created_at, song_id.released_on], now]}}

  saved_playlists:
    key: [user_id, playlist_id]
    rows: {per: user_id, range: [3, 9]}
    columns:
      user_id: {references: users}
      playlist_id: {references: playlists, on_delete: cascade, fill: {skew: 0.7, where: "x.is_public AND x.owner_id <> :user_id"}}
      saved_at: {type: datetime, bookkeeping: true, fill: {range: [[user_id.joined_on, playlist_id.created_at], now]}}

  plays:
    rows: {per: user_id, range: [100, 250], skew: -0.3}
    columns:
      id: {generated: true, prefix: ply_}
      user_id: {references: users}
      song_id:
        references: songs
        fill:
          skew: 0.5
          # The songs in heavy rotation: a few of the favorites, and a few from each playlist.
          prefer: >-
            x.id IN (
              SELECT song_id FROM favorite_songs WHERE user_id = :user_id AND rowid % 5 = 0
              UNION SELECT e.song_id FROM playlists p JOIN playlist_songs e ON e.playlist_id = p.id
                WHERE p.owner_id = :user_id AND e.rowid % 6 = 0)
      played_at: {type: datetime, fill: {range: [[now-90d, song_id.released_on], now-15m], skew: -0.3}}
      seconds_played:
        type: integer
        min: 1
        fill:
          sql: >-
            SELECT CASE WHEN rand() < 0.7 THEN duration_seconds ELSE 5 + CAST(rand() * rand() * (duration_seconds - 5) AS INTEGER) END
            FROM songs WHERE id = :song_id
      device: {values: [phone, computer, speaker, car], fill: {choice: {phone: 11, computer: 4, speaker: 3, car: 2}}}

  song_ratings:
    noun: rating
    key: [user_id, song_id]
    rows: {per: user_id, range: [25, 55]}
    columns:
      user_id: {references: users}
      song_id:
        references: songs
        fill:
          skew: 0.5
          prefer: &heard >-
            x.id IN (
              SELECT song_id FROM plays WHERE user_id = :user_id
              UNION SELECT song_id FROM favorite_songs WHERE user_id = :user_id)
      stars:
        type: integer
        min: 1
        max: 5
        description: From 1 to 5.
        fill:
          sql: >-
            CASE WHEN EXISTS (SELECT 1 FROM favorite_songs WHERE user_id = :user_id AND song_id = :song_id)
            THEN 5 - CAST(rand() * rand() * 5 AS INTEGER) ELSE 1 + CAST(rand() * 5 AS INTEGER) END
      rated_at: {type: datetime, bookkeeping: true, fill: {range: [[user_id.joined_on, song_id.released_on], now], skew: -1}}

  comments:
    rows: {per: user_id, range: [8, 24], skew: 0.4}
    columns:
      id: {generated: true, prefix: cmt_}
      user_id: {references: users}
      song_id: {references: songs, fill: {skew: 0.9, prefer: *heard}}
      body: {free_text: true, description: The comment's text., fill: {pattern: "{comment}"}}
      like_count: {type: integer, min: 0, default: 0, fill: {derive: SELECT count(*) FROM comment_likes WHERE comment_id = x.id}}
      posted_at: {type: datetime, fill: {range: [[user_id.joined_on, song_id.released_on], now-1h], skew: -0.7}}

  comment_likes:
    key: [user_id, comment_id]
    rows: {per: user_id, range: [12, 45]}
    columns:
      user_id: {references: users}
      comment_id: {references: comments, on_delete: cascade, fill: {skew: 0.7, where: "x.user_id <> :user_id"}}
      liked_at: {type: datetime, bookkeeping: true, fill: {range: [[user_id.joined_on, comment_id.posted_at], now]}}
