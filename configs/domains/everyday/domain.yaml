description: >-
  You look after one person's three apps: Crownfall (a game), Tunewell (music) and Roundhall (work). One sign-in
  serves all three, so a person has the same id in each app that they use, but not everyone uses each. Their name
  is the same in Tunewell and Roundhall, while Crownfall shows a nickname. "Friends", "team" and "teammates" always
  mean those in Crownfall, and nobody is their own teammate or colleague. A "colleague" is anyone in Roundhall's
  directory who has not departed.
now: 2025-09-15 08:00:00
actor: people

include:
  - domain: moba
    kinds: []
    rename:
      rooms: game_rooms
      get_room: get_game_room
      list_my_invitations: list_my_room_invitations
      get_my_account: get_my_crownfall_account
    # Most of the company's leads play, and so do some of their staff.
    accounts:
      where: >-
        CASE WHEN :nth <= 55 THEN x.id IN (SELECT id FROM employees WHERE level >= 9)
        ELSE (x.id IN (SELECT id FROM employees)) = (:nth <= 115) END
  - domain: music
    kinds: []
    shares: name
    accounts:
      prefer: x.id IN (SELECT id FROM employees WHERE level >= 9 AND id IN (SELECT player_id FROM team_members))
      where: :nth > 60 OR x.id IN (SELECT id FROM players)
  - domain: meeting
    kinds: []
    shares: name

tables:
  people:
    noun: person
    label: name
    # Enough at any --scale: the staff never grows, and players grow as heroes do.
    rows:
      sql: >-
        WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 1110 + 3 * (SELECT count(*) FROM heroes))
        SELECT rand() < 0.6 AS email_verified FROM counted
    columns:
      id: {generated: true, prefix: per_}
      name: {unique: true, fill: {pattern: [&western "{meeting.first} {meeting.last}", *western, *western, "{meeting.zh_family}{meeting.zh_given}"]}}
      email_verified: {type: boolean}

invariants:
  teams_share_songs:
    description: Teammates pass music around, so each team has songs that most of its listeners like.
    sql: >-
      SELECT team_id FROM team_members JOIN users ON id = player_id GROUP BY team_id HAVING count(*) >= 4
      EXCEPT SELECT team_id FROM (
        SELECT team_id FROM team_members JOIN favorite_songs ON user_id = player_id GROUP BY team_id, song_id HAVING count(*) >= 3)
      GROUP BY team_id HAVING count(*) >= 12
    repair: >-
      WITH shared AS MATERIALIZED (
        SELECT t.id AS team_id, s.id, row_number() OVER (PARTITION BY t.id ORDER BY s.id) AS place FROM teams t CROSS JOIN songs s
        WHERE rand() < (s.released_on < date(:now, '-1 year')) * 28.0 / (SELECT count(*) FROM songs)),
      swaps AS MATERIALIZED (
        SELECT f.user_id, f.song_id AS old, s.id AS new FROM team_members m
        JOIN (SELECT *, row_number() OVER (PARTITION BY user_id ORDER BY favorited_at) AS place FROM favorite_songs) f ON f.user_id = m.player_id
        JOIN shared s ON s.team_id = m.team_id AND s.place = f.place WHERE rand() < 0.88 * (s.id <> f.song_id))
      UPDATE OR IGNORE favorite_songs SET song_id = new, favorited_at = datetime(:now, -CAST(3600 + 30000000 * rand() AS INTEGER) || ' seconds')
      FROM swaps WHERE swaps.user_id = favorite_songs.user_id AND old = song_id

tools:
  search_people: {kind: search, table: people, description: "Finds people by words in their name, whichever apps they use.", show: [id, name], sort: name}
  get_person:
    kind: get
    table: people
    description: >-
      Says who someone is and which apps they have an account in, given their id from any. Use it to tell whether a
      Crownfall friend or player is also in Roundhall, as colleagues are, or can have Tunewell favorites.
    computed:
      uses_crownfall: x.id IN (SELECT id FROM players)
      uses_tunewell: x.id IN (SELECT id FROM users)
      uses_roundhall: x.id IN (SELECT id FROM employees)
  list_user_favorites:
    product: music
    kind: list
    table: favorite_songs
    description: Lists the favorite songs of any Tunewell user, latest first.
    by: user_id
    show: [song_id, song_id.title, song_id.artist_id.name, song_id.duration_seconds]
    sort: -favorited_at
    page_size: 50
