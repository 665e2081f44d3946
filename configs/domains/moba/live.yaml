# Requests during which someone else gets there first. A last sort by key makes the twin show any tie.
live:
  invite_closest_friends:
    phrase:
      - I want {n} friends in my room tonight. Invite the ones I have the most intimacy with, out of those who can be invited.
      - Send {n} invitations to my room, to my closest friends by intimacy. If someone can't be invited, go on down the list.
    one: I need one more player in my room. Invite the friend I have the most intimacy with, out of those who can be invited.
    actors: SELECT id FROM players WHERE id NOT IN (SELECT host_id FROM rooms) ORDER BY id
    levels: [1, 5]
    states: {room: [Friday Customs, Squad Night, Late Drafts]}
    setup:
      - >-
        INSERT INTO rooms (id, name, host_id, mode, capacity, created_at)
        VALUES (new_key('rooms'), :room, :me, 'classic', max(10, :n + 4), datetime(:now, '-10 minutes'))
      - INSERT INTO room_members (room_id, player_id, joined_at) SELECT id, host_id, created_at FROM rooms WHERE host_id = :me
    sql: >-
      SELECT iif(player_a_id = :me, player_b_id, player_a_id) AS player_id FROM friendships
      WHERE :me IN (player_a_id, player_b_id) ORDER BY intimacy DESC, 1 LIMIT :n
    code: |
      rows = [{"player_id": f["id"]} for f in sorted(pages(list_friends), key=lambda f: -f["intimacy"])]
      return [x for x in rows if x not in refused][:n]
    do: invite_to_room(**x)
    contested: player_id
    events: &unfriended
      phrase: "{player} ended the friendship"
      states: &player {player: SELECT nickname FROM players WHERE id = :player_id}
      sql: DELETE FROM friendships WHERE player_a_id = :me AND player_b_id = :player_id OR player_b_id = :me AND player_a_id = :player_id

  fill_the_team:
    phrase:
      - My team has {n} free places. Fill them with the pending applicants who have the most rank points, and leave the rest pending.
    actors: &officers SELECT player_id FROM team_members WHERE role IN ('captain', 'vice_captain') ORDER BY 1
    levels: [2, 4]
    setup: UPDATE teams SET capacity = member_count + :n WHERE id = (SELECT team_id FROM team_members WHERE player_id = :me)
    sql: >-
      SELECT a.player_id FROM team_applications a JOIN players p ON p.id = a.player_id
      WHERE a.status = 'pending' AND a.team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
      ORDER BY p.rank_points DESC, p.id LIMIT :n
    code: |
      players = [once(get_player, id=a["player_id"]) for a in pages(list_team_applications) if a["status"] == "pending"]
      rows = [{"player_id": p["id"]} for p in sorted(players, key=lambda p: -p["rank_points"])]
      return [x for x in rows if x not in refused][:n]
    do: approve_application(**x)
    contested: player_id
    events:
      phrase: "{player} withdrew their application"
      states: *player
      sql: UPDATE team_applications SET status = 'withdrawn', closed_at = :now WHERE player_id = :player_id AND status = 'pending'

  new_elites:
    phrase:
      - My team should have {n} more elites. Promote the ordinary members with the highest contribution.
    one: My team should have one more elite. Promote the ordinary member with the highest contribution.
    actors: *officers
    levels: [1, 4]
    sql: >-
      SELECT player_id FROM team_members WHERE role = 'member' AND team_id = (SELECT team_id FROM team_members WHERE player_id = :me)
      ORDER BY contribution DESC, player_id LIMIT :n
    code: |
      members = [m for m in pages(list_team_members, team_id=once(get_my_account)["team_id"]) if m["role"] == "member"]
      rows = [{"player_id": m["player_id"]} for m in sorted(members, key=lambda m: -m["contribution"])]
      return [x for x in rows if x not in refused][:n]
    do: set_member_role(player_id=x["player_id"], role="elite")
    contested: player_id
    events:
      phrase: "{player} left the team"
      states: *player
      sql:
        - UPDATE teams SET member_count = member_count - 1 WHERE id = (SELECT team_id FROM team_members WHERE player_id = :player_id)
        - DELETE FROM team_members WHERE player_id = :player_id

  new_bonds:
    phrase:
      - >-
        I'd like {n} new bonds. Form them with the friends I have the most intimacy with and no bond yet: {first}
        for the closer half of them, and {second} for the other half.
    actors: >-
      SELECT id FROM players p WHERE (SELECT count(bond) FROM friendships WHERE p.id IN (player_a_id, player_b_id)) <= 4 ORDER BY id
    levels: [3, 4]
    states: {first: [partner, confidant], second: [sibling, rival]}
    sql: >-
      SELECT player_id, iif(place <= :n / 2, :first, :second) AS bond FROM (
        SELECT iif(player_a_id = :me, player_b_id, player_a_id) AS player_id,
          row_number() OVER (ORDER BY intimacy DESC, iif(player_a_id = :me, player_b_id, player_a_id)) AS place
        FROM friendships WHERE :me IN (player_a_id, player_b_id) AND bond IS NULL)
      WHERE place <= :n ORDER BY place
    code: |
      gone = [x["player_id"] for x in refused]
      friends = sorted([f for f in pages(list_friends) if not f["bond"] and f["id"] not in gone], key=lambda f: -f["intimacy"])
      return [{"player_id": f["id"], "bond": first if place < n // 2 else second} for place, f in enumerate(friends[:n])]
    do: create_bond(**x)
    undo: end_bond(player_id=x["player_id"])
    contested: player_id
    events: *unfriended

  skins_for_pinned_heroes:
    phrase:
      - "Buy me one new skin for each hero I've pinned: the newest that's on sale and that I don't own yet."
    levels: [2, 6]
    samples:
      heroes: >-
        SELECT hero_id FROM skins WHERE on_sale AND id NOT IN (SELECT skin_id FROM player_skins WHERE player_id = :me)
        GROUP BY hero_id HAVING count(*) >= iif(:n > 16, 2, 3) AND count(DISTINCT released_on) = count(*) ORDER BY 1
    setup:
      - >-
        INSERT INTO player_heroes (player_id, hero_id, acquired_at)
        SELECT :me, value, datetime(:now, -(key + 2) || ' days') FROM json_each(:heroes)
        WHERE value NOT IN (SELECT hero_id FROM player_heroes WHERE player_id = :me)
      - UPDATE player_heroes SET is_pinned = hero_id IN :heroes WHERE player_id = :me
      - UPDATE players SET gems = gems + 1680 * :n WHERE id = :me
    sql: >-
      SELECT skin_id FROM (
        SELECT h.acquired_at, (SELECT id FROM skins WHERE hero_id = h.hero_id AND on_sale
          AND id NOT IN (SELECT skin_id FROM player_skins WHERE player_id = :me) ORDER BY released_on DESC, id LIMIT 1) AS skin_id
        FROM player_heroes h WHERE player_id = :me AND is_pinned)
      WHERE skin_id IS NOT NULL ORDER BY acquired_at DESC
    code: |
      passed = [s["skin_id"] for s in pages(list_my_skins) + refused]
      shelves = [pages(list_hero_skins, hero_id=h["hero_id"]) for h in pages(list_my_heroes) if h["is_pinned"]]
      return [{"skin_id": [s["id"] for s in skins if s["on_sale"] and s["id"] not in passed][0]} for skins in shelves]
    do: buy_skin(**x)
    contested: skin_id
    events:
      phrase: "{skin} left the shop"
      states: {skin: SELECT name FROM skins WHERE id = :skin_id}
      sql: UPDATE skins SET on_sale = 0 WHERE id = :skin_id

  hold_cards:
    phrase:
      - >-
        Hold one listing for each card on my wish list, working from the top down. Take the cheapest available one, but
        never hold more than {limit} from the same seller. Skip a card if that leaves none.
    levels: [4, 10]
    states:
      limit: SELECT 2 + :n / 128
    samples:
      cards: >-
        WITH finishes(finish) AS (VALUES ('Plain'), ('Foil'), ('Gilded'), ('Etched'), ('Prism'), ('Ink'), ('Signed'), ('Festival'))
        SELECT name || ' (' || finish || ')' FROM heroes, finishes ORDER BY 1
    setup:
      - INSERT INTO cards (id, name) SELECT new_key('cards'), value FROM json_each(:cards)
      - >-
        INSERT INTO wished_cards (player_id, card_id, place)
        SELECT :me, c.id, key + 1 FROM json_each(:cards) CROSS JOIN cards c ON c.name = value
      # Five listings a card, from so few sellers that most reach the limit. Some sellers are cheaper throughout.
      - >-
        WITH sellers AS MATERIALIZED (
          SELECT id, row_number() OVER (ORDER BY rank_points * (SELECT gold FROM players WHERE id = :me) % 1009, nickname) - 1 AS seat
          FROM players WHERE id <> :me),
        offers AS MATERIALIZED (
          SELECT card_id, key AS copy, (place * place * 7919 + place * 104729 * (key + 1) + value) % 1000003 AS die
          FROM wished_cards, json_each('[0, 215471, 430957, 646421, 861899]'))
        INSERT INTO card_listings (id, card_id, seller_id, gold_price)
        SELECT new_key('card_listings'), card_id, s.id, 200 + 5 * (die % 61 + 60 * seat * :limit / (:n + 8)) + copy
        FROM offers JOIN sellers s ON seat = die / 61 % (3 + 3 * :n / (2 * :limit))
    # `held` counts the holds with each seller.
    sql: >-
      WITH RECURSIVE chosen(place, listing_id, held) AS (
        SELECT 0, NULL, '{}'
        UNION ALL SELECT w.place, l.id,
          iif(l.id IS NULL, c.held, json_set(c.held, '$.' || l.seller_id, coalesce(json_extract(c.held, '$.' || l.seller_id), 0) + 1))
        FROM chosen c JOIN wished_cards w ON w.player_id = :me AND w.place = c.place + 1 LEFT JOIN card_listings l ON l.id = (
          SELECT id FROM card_listings WHERE card_id = w.card_id AND id NOT IN (SELECT listing_id FROM card_holds)
          AND coalesce(json_extract(c.held, '$.' || seller_id), 0) < :limit ORDER BY gold_price LIMIT 1))
      SELECT listing_id FROM chosen WHERE listing_id IS NOT NULL ORDER BY place
    code: |
      rows, held, gone = [], {}, [x["listing_id"] for x in refused]
      for wish in pages(list_my_wished_cards):
          for listing in pages(list_card_listings, card_id=wish["card_id"]):
              if held.get(listing["seller_id"], 0) < limit and listing["id"] not in gone:
                  held[listing["seller_id"]] = held.get(listing["seller_id"], 0) + 1
                  rows.append({"listing_id": listing["id"]})
                  break
      return rows
    do: hold_listing(**x)
    undo: release_hold(**x)
    contested: listing_id
    events:
      phrase: "{rival} put a hold on {seller}'s {card}"
      states:
        rival: SELECT nickname FROM players WHERE id NOT IN (:me, (SELECT seller_id FROM card_listings WHERE id = :listing_id)) ORDER BY 1
        seller: SELECT nickname FROM card_listings l JOIN players p ON p.id = l.seller_id WHERE l.id = :listing_id
        card: SELECT name FROM card_listings l JOIN cards c ON c.id = l.card_id WHERE l.id = :listing_id
      sql: INSERT INTO card_holds (listing_id, player_id) SELECT :listing_id, id FROM players WHERE nickname = :rival

# The market for hero cards, which `hold_cards` stocks.
tables:
  cards:
    only_for: live
    label: name
    rows: 0
    columns:
      id: {generated: true, prefix: crd_}
      name: {unique: true}
  wished_cards:
    only_for: live
    key: [player_id, card_id]
    rows: 0
    unique: [[player_id, place]]
    columns:
      player_id: {references: players}
      card_id: {references: cards}
      place: {type: integer, min: 1}
  card_listings:
    only_for: live
    noun: listing
    rows: 0
    unique: [[card_id, gold_price]]
    columns:
      id: {generated: true, prefix: lst_}
      card_id: {references: cards}
      seller_id: {references: players}
      gold_price: {type: integer, min: 1}
  card_holds:
    only_for: live
    noun: hold
    key: listing_id
    rows: 0
    columns:
      listing_id: {references: card_listings}
      player_id: {references: players}

tools:
  list_my_wished_cards:
    only_for: live
    kind: list
    table: wished_cards
    description: Lists the hero cards on your wish list, from the top down.
    mine: player_id
    show: [place, card_id, card_id.name]
    sort: place
    page_size: 50
  list_card_listings:
    only_for: live
    kind: list
    table: card_listings
    description: Lists the copies of a card that are for sale, cheapest first, but for those that another player holds.
    by: card_id
    where: NOT EXISTS (SELECT 1 FROM card_holds WHERE listing_id = x.id AND player_id <> :me)
    show: [id, seller_id, gold_price]
    sort: gold_price
  list_my_holds:
    only_for: live
    kind: list
    table: card_holds
    description: Lists the listings that you hold.
    mine: player_id
    show: [listing_id, listing_id.card_id, listing_id.seller_id]
    page_size: 50
  hold_listing:
    only_for: live
    kind: insert
    table: card_holds
    description: Holds a listing for you, so that nobody else can buy it. It costs nothing.
    mine: player_id
    takes: listing_id
    show: listing_id
    guards:
      - when: EXISTS (SELECT 1 FROM card_holds WHERE listing_id = :listing_id AND player_id <> :me)
        message: Another player holds this listing.
  release_hold:
    only_for: live
    kind: delete
    table: card_holds
    description: Gives up your hold on a listing.
    mine: player_id
    show: listing_id
