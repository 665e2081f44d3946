# Entries without `kind` give words to parts that are derived from the tables and tools.
derive: listed

parts:
  # Songs: where they come from
  list_playlist_songs.song_id:
    phrase: the songs in {playlist}
    inside: that are also in {playlist}
    outside: ["that aren't in {playlist}", "that I haven't put in {playlist}"]
  list_playlist_songs.song_id.each:
    takes: {playlists: {from: list_my_playlists, size: [2, 6]}}
    phrase: the songs in {playlists}
    weight: 0.5
  list_public_playlist_songs.song_id:
    takes: {playlist: {from: list_saved_playlists.playlist_id}}
    phrase: the songs in {playlist}
    weight: 0.6
  list_favorite_songs.song_id:
    phrase: [my favorite songs, the songs in my favorites]
    inside: [that are in my favorites, that I've favorited]
    outside: [that aren't in my favorites, that I haven't favorited]
    leaning: 1
  list_my_ratings.song_id:
    phrase: the songs I've rated
    inside: that I've rated
    outside: that I haven't rated
  list_plays.song_id:
    phrase: the different songs in my listening history
    inside: that show up in my listening history
    outside: that don't show up anywhere in my listening history
    leaning: 1
  list_my_comments.song_id:
    phrase: the songs I've commented on
    inside: that I've commented on
    outside: that I haven't commented on
    weight: 0.3
  list_artist_songs:
    phrase: the songs by {artist}
    weight: 0.5
  list_artist_songs.each:
    takes: {artists: {size: [2, 8], from: list_followed_artists.artist_id}}
    phrase: the songs by {artists}
  list_album_songs.each:
    takes: {albums: {size: [2, 14]}}
    phrase: the tracks on {albums}

  # Songs: what can be asked of them
  songs.genre:
    phrase: ["that are tagged {value}", "whose genre is {value}"]
    opposite: that aren't tagged {value}
  songs.language:
    phrase: that are sung in {value}
    opposite: that aren't sung in {value}
  songs.is_explicit:
    phrase: that are marked explicit
    opposite: that aren't marked explicit
    weight: 0.7
  songs.duration_seconds:
    thresholds: [150, 180, 200, 210, 240, 270, 300]
    at_least: that run at least {n} seconds
    more_than: that run longer than {n} seconds
    at_most: that run no longer than {n} seconds
    less_than: that are under {n} seconds long
    most: that {runs|run} the longest
    least: with the shortest running time
  songs.tempo_bpm:
    thresholds: [90, 100, 110, 115, 120, 125, 130, 140, 150]
    at_least: that are {n} BPM or faster
    more_than: that are faster than {n} BPM
    at_most: that are {n} BPM or slower
    less_than: that are slower than {n} BPM
    most: with the fastest tempo
    least: with the slowest tempo
  songs.released_on:
    at_least: that came out on or after {n}
    less_than: that came out before {n}
    most: that came out most recently
    least: that came out longest ago
    weight: 0.7
  songs.stream_count:
    thresholds: [50000, 100000, 250000, 500000, 1000000, 2000000, 5000000]
    at_least: that have at least {n} streams
    less_than: that have fewer than {n} streams
    most: with the most streams
    least: with the fewest streams
    weight: 0.7
  list_playlist_songs.song_id.added_at:
    at_least: that I added on or after {n}
    less_than: that I added before {n}
    most: that I added most recently
    least: that I added longest ago
  list_favorite_songs.song_id.favorited_at:
    at_least: that I favorited on or after {n}
    less_than: that I favorited before {n}
    most: that I favorited most recently
    least: that I favorited longest ago
  list_my_ratings.song_id.stars:
    thresholds: [2, 3, 4]
    at_least: that I gave at least {n} stars
    at_most: that I gave {n} stars or fewer
    leaning: 1
    weight: 3
  list_my_ratings.song_id.rated_at:
    at_least: that I rated on or after {n}
    less_than: that I rated before {n}
    most: that I rated most recently
  list_plays.song_id.count:
    at_least: that I've played at least {n} times (going by my history)
    less_than: that I've played fewer than {n} times (going by my history)
    most: with the most plays in my listening history
    leaning: 1
  list_plays.song_id.total.seconds_played:
    thresholds: [200, 300, 500, 600, 900]
    at_least: that I've listened to for at least {n} seconds in all (going by my history)
    most: that I've spent the most time listening to (going by my history)
    leaning: 1
    weight: 0.6
  recent_plays:
    kind: measure
    of: songs
    states: {since: ["2025-04-15", "2025-05-01", "2025-05-15", "2025-06-01"]}
    at_least: that I've played at least {n} time{s} on or after {since}
    less_than: that I've played fewer than {n} times on or after {since}
    most: that I've played most often on or after {since}
    sql: (SELECT count(*) FROM plays WHERE user_id = :me AND song_id = x.id AND played_at >= :since)
    code: len([p for p in pages(list_plays) if p["song_id"] == x["id"] and p["played_at"] >= since])
    near_misses:
      counted plays from before the date: (SELECT count(*) FROM plays WHERE user_id = :me AND song_id = x.id)
    leaning: 1
    tags: aggregation
  played_on_device:
    kind: condition
    of: songs
    states: {device: [car, computer, speaker]}
    phrase: that I've played on the device "{device}"
    sql: EXISTS (SELECT 1 FROM plays WHERE user_id = :me AND song_id = x.id AND device = :device)
    code: any(p["song_id"] == x["id"] and p["device"] == device for p in pages(list_plays))
    leaning: 1
    weight: 0.5
  cut_short:
    kind: condition
    of: songs
    phrase: that I've stopped before the end at least once (going by my history)
    conditions: {before the end: seconds_played < x.duration_seconds}
    sql: EXISTS (SELECT 1 FROM plays WHERE user_id = :me AND song_id = x.id AND seconds_played < x.duration_seconds)
    code: any(p["song_id"] == x["id"] and p["seconds_played"] < x["duration_seconds"] for p in pages(list_plays))
    leaning: -1
    weight: 0.5
  by_followed_artist:
    kind: condition
    of: songs
    phrase: that are by an artist I follow
    opposite: that are by an artist I don't follow
    sql: x.artist_id IN (SELECT artist_id FROM followed_artists WHERE user_id = :me)
    code: x["artist_id"] in [f["artist_id"] for f in pages(list_followed_artists)]
    leaning: 1
    tags: dependency
  on_saved_album:
    kind: condition
    of: songs
    phrase: that are on an album I've saved
    opposite: that aren't on any album I've saved
    sql: x.album_id IN (SELECT album_id FROM saved_albums WHERE user_id = :me)
    code: x["album_id"] in [a["album_id"] for a in pages(list_saved_albums)]
    leaning: 1
    weight: 0.7
    tags: dependency
  playlists_holding:
    kind: measure
    of: songs
    at_least: that are in at least {n} of the playlists I own
    less_than: that are in fewer than {n} of the playlists I own
    sql: >-
      (SELECT count(*) FROM playlists p JOIN playlist_songs e ON e.playlist_id = p.id
       WHERE p.owner_id = :me AND e.song_id = x.id)
    code: |
      held = [e["song_id"] for p in pages(list_my_playlists) for e in pages(list_playlist_songs, playlist_id=p["id"])]
      return held.count(x["id"])
    leaning: 1
    weight: 0.6
    tags: [aggregation, dependency]

  # Playlists
  list_my_playlists:
    phrase: the playlists I own
    named: ["my playlist {name}", "my {name} playlist"]
  list_saved_playlists.playlist_id:
    phrase: the playlists I've saved from other people
    named: the playlist {name} that I saved
    weight: 0
  playlists.is_public:
    phrase: that are public
    opposite: that are private
  playlists.song_count:
    at_least: that have at least {n} songs
    less_than: that have fewer than {n} songs
    most: with the most songs
    least: with the fewest songs
  playlists.created_at:
    at_least: that were created on or after {n}
    less_than: that were created before {n}
    most: that {was|were} created most recently
    least: that {was|were} created first

  # Artists
  search_artists: {named: "the artist {name}"}
  list_followed_artists.artist_id:
    phrase: the artists I follow
    inside: that I follow
    outside: that I don't follow
    leaning: 1
  artists_of_songs:
    kind: source
    of: artists
    takes: {songs: {set: songs, size: [8, 70], from: [list_favorite_songs.song_id, list_playlist_songs.song_id, list_my_ratings.song_id]}}
    phrase: the artists behind {songs}
    sql: SELECT artist_id FROM songs WHERE id IN :songs
    code: '[once(get_song, id=song)["artist_id"] for song in songs]'
    tags: dependency
  artists.genre:
    phrase: whose genre is {value}
    opposite: whose genre isn't {value}
  artists.language:
    phrase: that sing in {value}
    opposite: that don't sing in {value}
    weight: 0.6
  artists.is_verified:
    phrase: that are verified
    opposite: that aren't verified
    leaning: 1
  artists.monthly_listeners:
    thresholds: [50000, 100000, 250000, 500000, 1000000, 2000000]
    at_least: that have at least {n} monthly listeners
    less_than: that have fewer than {n} monthly listeners
    most: with the most monthly listeners
    least: with the fewest monthly listeners
  artists.debut_on:
    at_least: that debuted on or after {n}
    less_than: that debuted before {n}
    most: that debuted most recently
    weight: 0.6
  list_followed_artists.artist_id.followed_at:
    at_least: that I started following on or after {n}
    less_than: that I started following before {n}
    least: that I've followed the longest
  list_followed_artists.artist_id.notify:
    phrase: that I have notifications on for
    opposite: that I have notifications off for
    weight: 0.4
  list_artist_albums.count:
    at_least: that have at least {n} release{s} (counting EPs)
    less_than: that have fewer than {n} releases (counting EPs)
  latest_release:
    kind: measure
    of: artists
    type: time
    at_least: that have released an album or EP on or after {n}
    less_than: whose latest release came out before {n}
    sql: (SELECT max(released_on) FROM albums WHERE artist_id = x.id)
    code: max(a["released_on"] for a in pages(list_artist_albums, artist_id=x["id"]))
    leaning: 1
    tags: aggregation
  favorites_by_artist:
    kind: measure
    of: artists
    at_least: that have at least {n} song{s} in my favorites
    less_than: that have fewer than {n} songs in my favorites
    most: with the most songs in my favorites
    sql: >-
      (SELECT count(*) FROM favorite_songs f JOIN songs s ON s.id = f.song_id
       WHERE f.user_id = :me AND s.artist_id = x.id)
    code: |
      favorites = {f["song_id"] for f in pages(list_favorite_songs)}
      return len([s for s in pages(list_artist_songs, artist_id=x["id"]) if s["id"] in favorites])
    leaning: 1
    tags: [aggregation, dependency]
  plays_of_artist:
    kind: measure
    of: artists
    at_least: that each account for at least {n} plays in my history
    less_than: that each account for fewer than {n} plays in my history
    most: with the most plays in my history (counting all their songs)
    sql: (SELECT count(*) FROM plays p JOIN songs s ON s.id = p.song_id WHERE p.user_id = :me AND s.artist_id = x.id)
    code: |
      theirs = {s["id"] for s in pages(list_artist_songs, artist_id=x["id"])}
      return len([p for p in pages(list_plays) if p["song_id"] in theirs])
    near_misses:
      counted songs instead of plays: >-
        (SELECT count(DISTINCT s.id) FROM plays p JOIN songs s ON s.id = p.song_id
         WHERE p.user_id = :me AND s.artist_id = x.id)
    leaning: 1
    tags: [aggregation, dependency]

  # Albums
  list_saved_albums.album_id:
    phrase: [my saved albums and EPs, the albums and EPs I've saved]
    inside: that I've saved
    leaning: 1
  list_artist_albums.each:
    takes: {artists: {from: list_followed_artists.artist_id, size: [3, 30]}}
    phrase: the albums and EPs by {artists}
  albums.track_count:
    at_least: that have at least {n} tracks
    at_most: that have {n} track{s} or fewer
  albums.released_on:
    at_least: that came out on or after {n}
    less_than: that came out before {n}
    most: that came out most recently
    least: that came out longest ago
  albums.record_label_id.missing:
    phrase: that are self-released
    opposite: that came out on a record label
  list_saved_albums.album_id.saved_at:
    at_least: that I saved on or after {n}
    less_than: that I saved before {n}
    most: that I saved most recently
  list_album_songs.total.duration_seconds:
    thresholds: [1200, 1500, 1800, 2100, 2400]
    at_least: whose tracks add up to at least {n} seconds
    less_than: whose tracks add up to less than {n} seconds
    most: with the longest total running time
    weight: 0.7
  favorites_on_album:
    kind: measure
    of: albums
    at_least: that have at least {n} of my favorite songs on them
    less_than: that have fewer than {n} of my favorite songs on them
    most: with the most of my favorite songs on them
    sql: >-
      (SELECT count(*) FROM favorite_songs f JOIN songs s ON s.id = f.song_id
       WHERE f.user_id = :me AND s.album_id = x.id)
    code: |
      favorites = {f["song_id"] for f in pages(list_favorite_songs)}
      return len([s for s in pages(list_album_songs, album_id=x["id"]) if s["id"] in favorites])
    leaning: 1
    tags: [aggregation, dependency]

  # Plays and comments
  list_plays: {phrase: the entries in my listening history}
  plays.device: {phrase: 'that were played on the device "{value}"'}
  plays.played_at:
    at_least: that are from {n} or later
    less_than: that are from before {n}
  plays.seconds_played:
    thresholds: [20, 30, 45, 60, 90, 120]
    less_than: that lasted less than {n} seconds
    at_most: that lasted {n} seconds or less
    weight: 2
  plays.song_id.each:
    takes: {songs: {from: [list_playlist_songs.song_id, list_my_ratings.song_id], size: [5, 70]}}
    phrase: that are plays of {songs}
  list_my_comments: {phrase: the comments I've posted}
  list_liked_comments.comment_id: {phrase: the comments I've liked, weight: 0}
  comments.like_count:
    at_least: that have at least {n} like{s}
    less_than: that have fewer than {n} likes
    leaning: 1
  comments.posted_at:
    at_least: that were posted on or after {n}
    less_than: that were posted before {n}
  comments.song_id.each:
    takes: {songs: {from: [list_favorite_songs.song_id, list_my_ratings.song_id], size: [5, 90]}}
    phrase: that are on one of {songs}
  list_liked_comments.comment_id.liked_at:
    at_least: that I liked on or after {n}
    less_than: that I liked before {n}

  # Actions
  favorite_song:
    opening: [My favorites are missing a lot of good stuff., I keep forgetting to favorite things.]
    takes: {songs: {size: [5, 80], skipping: unless they're there already}}
    phrase: add {songs} to my favorites
    leaning: 1
    weight: 2
  unfavorite_song:
    opening: [My favorites have gotten out of hand., I'm weeding out my favorites.]
    takes: {songs: {size: [5, 80]}}
    phrase: ["remove {songs} from my favorites", "unfavorite {songs}"]
    leaning: -1
    weight: 1.5
  add_song_to_playlist:
    opening: [One of my playlists could use more songs., I want some fresh music in one of my playlists.]
    takes: {songs: {size: [5, 80]}}
    phrase: ["add {songs} to {playlist}", "put {songs} in {playlist}"]
    leaning: 1
    weight: 2
  remove_song_from_playlist:
    opening: [One of my playlists needs a trim., I'm tidying up my playlists.]
    takes: {songs: {size: [5, 80]}}
    phrase: ["remove {songs} from {playlist}", "take {songs} out of {playlist}"]
    leaning: -1
    weight: 1.5
  rate_song:
    opening: I'm behind on rating my music.
    takes: {songs: {size: [5, 60], skipping: but leave any rating I've already given as it is}}
    states: {stars: [3, 4, 5]}
    phrase: give {songs} {stars} stars each
    leaning: 1
  change_rating:
    opening: [Some of my ratings no longer feel right., My taste has shifted.]
    takes: {songs: {size: [5, 60]}}
    states: {stars: [2, 3, 4]}
    phrase: re-rate {songs} at {stars} stars
    weight: 1.3
  remove_rating:
    opening: I want to judge some songs again with fresh ears.
    takes: {songs: {size: [5, 60]}}
    phrase: clear my ratings for {songs}
    weight: 0.7
  follow_artist:
    opening: I'd like to keep up with more of the artists I listen to.
    takes: {artists: {skipping: unless I already do}}
    phrase: follow {artists}
    leaning: 1
  unfollow_artist:
    opening: I follow too many artists.
    phrase: unfollow {artists}
    leaning: -1
  set_artist_notifications.off:
    opening: I'm getting too many release alerts.
    phrase: turn off new-release notifications for {artists}
    leaning: -1
  set_artist_notifications.on:
    opening: I keep missing new releases.
    phrase: make sure new-release notifications are on for {artists}
    leaning: 1
    weight: 0.3
  save_album:
    opening: I want to fill the gaps in my album library.
    takes: {albums: {skipping: skipping any I've saved already}}
    phrase: save {albums} to my library
    leaning: 1
  unsave_album:
    opening: My album library needs a clear-out.
    phrase: remove {albums} from my saved albums
    leaning: -1
    weight: 0.7
  delete_play:
    opening: [My history is skewing my recommendations., Someone else has been using my account.]
    takes: {plays: {size: [6, 80]}}
    phrase: delete {plays} from my history
  delete_comment:
    opening: I'm cleaning up my old comments.
    phrase: delete {comments}
    leaning: -1
    weight: 0.5
  unlike_comment:
    phrase: take back my like on each of {comments}
    weight: 0.4
  create_playlist:
    states: {name: [June Mix, Fresh Batch, On Rotation, Mixtape 12, Side A, Summer 2025, 六月歌单]}
    phrase: create a playlist called "{name}"
  create_public_playlist:
    kind: action
    of: playlists
    gives: playlist
    weight: 0
    states:
      name: [For the Group Chat, Block Party, Office Friday, Songs for Mia, Café Hours]
      note: [Picked with care, Best on shuffle, Updated for June]
    phrase: create a public playlist called "{name}" with the description "{note}"
    code: return create_playlist(name=name, description=note, is_public=True)["id"]

  # Recipes
  new_playlist:
    kind: recipe
    opening: [I want a new playlist., Help me put a playlist together., I have an idea for a playlist.]
    takes: {songs: {set: songs, size: [8, 80]}}
    do: [[create_playlist, create_playlist, create_public_playlist], add_song_to_playlist, [null, null, favorite_song]]
    leaning: 1
    weight: 2.5
  split_playlist:
    kind: recipe
    opening: [One of my playlists has turned into two different things., I'd like to split up a playlist.]
    takes:
      playlist: {row: playlists, from: list_my_playlists}
      songs: {set: songs, from: list_playlist_songs.song_id, size: [6, 60]}
    do: [remove_song_from_playlist, move_to_new_playlist]
    weight: 1.3
  move_to_new_playlist:
    kind: action
    weight: 0
    takes: {songs: {set: songs}}
    states: {name: [B-Sides, The Other Half, Overflow, Second Wind, Another Mood]}
    phrase: put {songs} in a new playlist called "{name}"
    code: |
      playlist = create_playlist(name=name)["id"]
      for song in songs:
          add_song_to_playlist(playlist_id=playlist, song_id=song)
  move_on_from_artists:
    kind: recipe
    opening: I'm making room in my library, and some artists have to go.
    takes: {artists: {set: artists, from: list_followed_artists.artist_id, size: [3, 12]}}
    do: [unfollow_artist, unfavorite_their_songs, [null, unsave_their_albums]]
    leaning: -1
    weight: 1.3
  favorites_by:
    kind: source
    of: songs
    weight: 0
    takes: {artists: {set: artists}}
    phrase: every song by {artists}
    sql: >-
      SELECT s.id FROM favorite_songs f JOIN songs s ON s.id = f.song_id
      WHERE f.user_id = :me AND s.artist_id IN :artists
    code: |
      favorites = {f["song_id"] for f in pages(list_favorite_songs)}
      return [s["id"] for a in artists for s in pages(list_artist_songs, artist_id=a) if s["id"] in favorites]
    tags: dependency
  unfavorite_their_songs:
    kind: action
    weight: 0
    takes: {songs: {set: songs, from: favorites_by, filters: [0, 0], among: []}}
    phrase: remove {songs} from my favorites
    code: |
      for song in songs:
          unfavorite_song(song_id=song)
  saved_albums_by:
    kind: source
    of: albums
    weight: 0
    takes: {artists: {set: artists}}
    phrase: every album and EP by {artists}
    sql: >-
      SELECT a.id FROM saved_albums s JOIN albums a ON a.id = s.album_id
      WHERE s.user_id = :me AND a.artist_id IN :artists
    code: |
      saved = {s["album_id"] for s in pages(list_saved_albums)}
      return [r["id"] for a in artists for r in pages(list_artist_albums, artist_id=a) if r["id"] in saved]
    tags: dependency
  unsave_their_albums:
    kind: action
    weight: 0
    takes: {albums: {set: albums, from: saved_albums_by, filters: [0, 0], among: [], size: [1, 40]}}
    phrase: remove {albums} from my saved albums
    code: |
      for album in albums:
          unsave_album(album_id=album)
