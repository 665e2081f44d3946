# Referees for a league, from bids that overlap. No part of such a plan can be settled apart from the rest.
tables:
  leagues:
    only_for: plan
    label: name
    rows: 0
    unique: [[organizer_id, name]]
    columns:
      id: {generated: true, prefix: lg_}
      organizer_id: {references: players}
      name: {}
      fixture_count: {type: integer, min: 1}

  referee_bids:
    only_for: plan
    noun: bid
    key: number
    rows: 0
    columns:
      number: {type: integer}
      league_id: {references: leagues}
      fixtures: {}
      fee: {type: integer, min: 0}

  accepted_bids:
    only_for: plan
    key: bid_number
    rows: 0
    columns:
      bid_number: {references: referee_bids}

tools:
  list_my_leagues:
    only_for: plan
    kind: list
    table: leagues
    description: Lists the leagues that you organize. A league's fixtures are numbered from 1.
    mine: organizer_id
    show: [id, name, fixture_count]
    sort: name
  list_referee_bids:
    only_for: plan
    kind: list
    table: referee_bids
    description: >-
      Lists the bids that referees have made for a league that you organize. A bid is for all of its fixtures or
      none, and its fee, in gems, is for all of them together.
    by: league_id
    mine: league_id.organizer_id
    show: [number, fixtures, fee]
    sort: number
    page_size: 100
  list_accepted_bids:
    only_for: plan
    kind: list
    table: accepted_bids
    description: Lists the referees' bids that you have accepted.
    mine: bid_number.league_id.organizer_id
    page_size: 100
  accept_bid:
    only_for: plan
    kind: insert
    table: accepted_bids
    description: Accepts a referee's bid for your league. It does not check whether the fixtures have a referee already.
    mine: bid_number.league_id.organizer_id
    takes: bid_number
  withdraw_acceptance:
    only_for: plan
    kind: delete
    table: accepted_bids
    description: Takes back your acceptance of a referee's bid.
    mine: bid_number.league_id.organizer_id

plans:
  league_referees:
    levels: [6, 10]
    phrase:
      - The referees' bids for my {league} are in. Please accept the ones that I need.
      - My {league} still has no referees. Can you go through their bids and accept enough of them?
    states:
      league: [Winter League, Campus League, Night Owl League, Challenger League]
      league_id: SELECT new_key('leagues')
      salt: WITH RECURSIVE k(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM k WHERE i < 900) SELECT 1000 * i + 7 FROM k
    # The planted bids share the fixtures out, and a third of them can be traded, three for three. The others are at
    # random. With fewer of those, elimination alone finds a plan; with more, a solver takes too long to prove the best.
    setup:
      - INSERT INTO leagues VALUES (:league_id, :me, :league, 3 * :n)
      - >-
        INSERT INTO referee_bids
        WITH RECURSIVE k(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM k WHERE i < 15 * :n),
        luck AS MATERIALIZED (SELECT i, (i + :salt) * (i + :salt) % 1000003 * (i + :salt) % 1000003 AS drawn FROM k),
        shuffled AS MATERIALIZED (SELECT i + 1 AS fixture, row_number() OVER (ORDER BY drawn, i) - 1 AS place FROM luck WHERE i < 3 * :n),
        wanted(bid, fixture) AS (
          SELECT place / 3, fixture FROM shuffled
          UNION SELECT :n + place / 9 * 3 + place % 3, fixture FROM shuffled WHERE place < :n / 9 * 9
          UNION SELECT :n + i / 3, 1 + drawn % (3 * :n) FROM luck WHERE i BETWEEN 3 * :n AND iif(:n < 256, 14, 13.5) * :n),
        bids AS (SELECT bid, group_concat(fixture, ', ') AS fixtures FROM (SELECT * FROM wanted ORDER BY 1, 2) GROUP BY bid HAVING count(*) = 3)
        SELECT 1000 + row_number() OVER (ORDER BY drawn % 9973, bid), :league_id, fixtures, iif(bid < :n, 1000, 0) + 60 + drawn / 7 % 81
        FROM bids JOIN luck ON i = bid + 4 * :n
      - INSERT INTO accepted_bids SELECT number FROM referee_bids WHERE fee > 1000
      - UPDATE referee_bids SET fee = fee - 1000 WHERE fee > 1000
    clear: DELETE FROM accepted_bids

    sql: >-
      SELECT b.number AS bid, '[' || b.fixtures || ']' AS fixture, b.fee FROM leagues l JOIN referee_bids b ON b.league_id = l.id
      WHERE l.organizer_id = :me AND l.name = :league
    code: |
      [mine] = [each["id"] for each in pages(list_my_leagues) if each["name"] == league]
      bids = pages(list_referee_bids, league_id=mine)
      return [{"bid": b["number"], "fixture": [int(f) for f in b["fixtures"].split(", ")], "fee": b["fee"]} for b in bids]
    do: accept_bid(bid_number=x["bid"])
    key: bid
    chosen: SELECT bid_number AS bid FROM accepted_bids
    allowed: {table: accepted_bids, ops: insert}

    constraints:
      one referee for each fixture:
        phrase: Every fixture gets exactly one referee, so no two bids that you accept may share a fixture.
        across: fixture
        exactly: 1
    minimize:
      phrase: Of all the ways to do that, I want the one with the lowest fees in total.
      sum: fee
