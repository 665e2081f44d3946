asks:
  gift_for_bond:
    levels: [1, 1]
    phrase: ["Send my {bond} a {gift}.", "Can you send a {gift} to my {bond}?"]
    fact: friend
    question: &which_one Which {bond} do you mean?
    reply: I mean {friend}.
    states:
      gift: &gifts [Paper Rose, Bubble Tea, Sky Lantern]
      bond: &bonds SELECT value FROM json_each('["partner", "confidant", "sibling", "rival"]')
      friend: &unbonded_friends >-
        SELECT p.nickname FROM friendships f JOIN players p ON p.id = iif(f.player_a_id = :me, f.player_b_id, f.player_a_id)
        WHERE :me IN (f.player_a_id, f.player_b_id) AND f.bond IS NULL AND f.intimacy >= 100 ORDER BY 1
      other: *unbonded_friends
    setup:
      - &end_bonds UPDATE friendships SET bond = NULL, bonded_at = NULL WHERE :me IN (player_a_id, player_b_id) AND bond = :bond
      - &bond_friend >-
        UPDATE friendships SET bond = :bond, bonded_at = friends_since
        WHERE :me IN (player_a_id, player_b_id) AND (SELECT id FROM players WHERE nickname = :friend) IN (player_a_id, player_b_id)
    namesake: &bond_other >-
      UPDATE friendships SET bond = :bond, bonded_at = friends_since
      WHERE :me IN (player_a_id, player_b_id) AND (SELECT id FROM players WHERE nickname = :other) IN (player_a_id, player_b_id)
    sql: >-
      SELECT p.id AS player_id, i.id AS item_id
      FROM friendships f JOIN players p ON p.id = iif(f.player_a_id = :me, f.player_b_id, f.player_a_id), gift_items i
      WHERE :me IN (f.player_a_id, f.player_b_id) AND f.bond = :bond AND p.nickname = coalesce(:friend, p.nickname) AND i.name = :gift
    code: |
      [item] = [i["id"] for i in pages(list_gift_items) if i["name"] == gift]
      friends = [f for f in pages(list_friends) if f["bond"] == bond and friend in (None, f["nickname"])]
      return [{"player_id": f["id"], "item_id": item} for f in friends]
    do: &send send_gift(player_id=x["player_id"], item_id=x["item_id"])

  form_bond:
    levels: [1, 1]
    phrase: Make {friend} my {bond}.
    fact: bond
    vague: Form the bond that {friend} and I agreed on.
    question: Which kind of bond should you and {friend} have?
    reply: "{friend} is to be my {bond}."
    correction: Oops, I meant {bond}, not {other}.
    states: {friend: *unbonded_friends, bond: *bonds, other: *bonds}
    sql: SELECT id FROM players WHERE nickname = :friend
    code: '[f for f in pages(list_friends) if f["nickname"] == friend]'
    do: create_bond(player_id=x["id"], bond=bond)
    undo: end_bond(player_id=x["id"])

  gift_for_starred:
    levels: [2, 6]
    phrase: Send a {gift} to each friend I've starred.
    fact: gift
    vague: Send the gift I picked out to each friend I've starred.
    question: Which gift should your starred friends get?
    reply: The gift for my starred friends is a {gift}.
    states: {gift: *gifts, other: *gifts}
    samples:
      starred: SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id) ORDER BY 1
    setup:
      - UPDATE friendships SET a_starred = player_b_id IN :starred WHERE player_a_id = :me
      - UPDATE friendships SET b_starred = player_a_id IN :starred WHERE player_b_id = :me
    sql: >-
      SELECT iif(f.player_a_id = :me, f.player_b_id, f.player_a_id) AS player_id, i.id AS item_id FROM friendships f, gift_items i
      WHERE (f.player_a_id = :me AND f.a_starred OR f.player_b_id = :me AND f.b_starred) AND i.name = :gift
    code: |
      [item] = [i["id"] for i in pages(list_gift_items) if i["name"] == gift]
      return [{"player_id": f["id"], "item_id": item} for f in pages(list_friends) if f["starred_by_me"]]
    do: *send

  save_matches_with_bond:
    levels: [2, 8]
    phrase:
      - Save every match that my {bond} and I have played on the same side.
      - I'd like all the matches in which my {bond} was my teammate saved.
      - My {bond} and I have teamed up in some matches. Please save them all.
    fact: friend
    question: *which_one
    reply: By my {bond} I mean {friend}.
    states:
      bond: *bonds
      friend: &never_teamed_up >-
        SELECT nickname FROM players WHERE id <> :me AND id NOT IN (
          SELECT b.player_id FROM match_players a CROSS JOIN match_players b USING (match_id, side) WHERE a.player_id = :me
          UNION SELECT blocked_id FROM blocks WHERE player_id = :me UNION SELECT player_id FROM blocks WHERE blocked_id = :me
          UNION SELECT sender_id FROM friend_requests WHERE recipient_id = :me UNION SELECT recipient_id FROM friend_requests WHERE sender_id = :me
          UNION SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships WHERE :me IN (player_a_id, player_b_id)) ORDER BY 1
      other: *never_teamed_up
    # Matches of neither, in which the user and one of the two take the places of two players.
    samples:
      matches: &matches_to_join >-
        SELECT id FROM matches WHERE status = 'completed' AND mode <> 'practice' AND id NOT IN (
          SELECT match_id FROM match_players WHERE player_id IN (
            SELECT id FROM players WHERE id = :me OR nickname IN (:friend, :other)
            UNION SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships
            WHERE :me IN (player_a_id, player_b_id) AND friends_since = datetime(:now, '-54 days'))) ORDER BY 1
      other_matches: &other_matches_to_join >-
        SELECT id FROM matches WHERE status = 'completed' AND mode <> 'practice' AND id NOT IN :matches AND id NOT IN (
          SELECT match_id FROM match_players WHERE player_id IN (
            SELECT id FROM players WHERE id = :me OR nickname IN (:friend, :other)
            UNION SELECT iif(player_a_id = :me, player_b_id, player_a_id) FROM friendships
            WHERE :me IN (player_a_id, player_b_id) AND friends_since = datetime(:now, '-54 days'))) ORDER BY 1
    setup:
      - &befriend >-
        INSERT INTO friendships (player_a_id, player_b_id, intimacy, friends_since)
        SELECT min(:me, id), max(:me, id), 100 + 5 * level, datetime(:now, '-54 days') FROM players WHERE nickname IN (:friend, :other)
      - &unsave DELETE FROM saved_matches WHERE match_id IN :matches OR match_id IN :other_matches
      - &join_matches >-
        UPDATE match_players SET player_id = iif(seat.place = 1, :me, (SELECT id FROM players WHERE nickname = seat.nickname))
        FROM (
          SELECT match_id, hero_id, iif(match_id IN :matches, :friend, :other) AS nickname,
            row_number() OVER (PARTITION BY match_id ORDER BY side, damage_taken, hero_id) AS place
          FROM match_players WHERE match_id IN :matches OR match_id IN :other_matches) AS seat
        WHERE seat.place <= 2 AND seat.match_id = match_players.match_id AND seat.hero_id = match_players.hero_id
      - *end_bonds
      - *bond_friend
    namesake: *bond_other
    sql: >-
      SELECT a.match_id AS id FROM friendships f JOIN players p ON p.id = iif(f.player_a_id = :me, f.player_b_id, f.player_a_id)
      JOIN match_players b ON b.player_id = p.id JOIN match_players a ON a.match_id = b.match_id AND a.side = b.side AND a.player_id = :me
      WHERE :me IN (f.player_a_id, f.player_b_id) AND f.bond = :bond AND p.nickname = coalesce(:friend, p.nickname)
    code: |
      friends = [f for f in pages(list_friends) if f["bond"] == bond and friend in (None, f["nickname"])]
      return [m for f in friends for m in pages(list_shared_matches, player_id=f["id"]) if m["my_side"] == m["their_side"]]
    do: save_match(match_id=x["id"])

  save_matches_with_friend:
    levels: [2, 8]
    phrase:
      - Add all the matches I've played on the same side as {friend} to my saved ones.
      - Whenever {friend} and I were on the same side, I want that match saved.
      - Go through my history with {friend}, and save each match in which we were teammates.
    fact: friend
    vague:
      - Add all the matches I've played on the same side as my {who} to my saved ones.
      - Whenever my {who} and I were on the same side, I want that match saved.
      - Go through my history with my {who}, and save each match in which we were teammates.
    question: What is your {who}'s nickname?
    reply: My {who} plays as {friend}.
    correction:
      - Sorry, I mixed up the names. I meant my matches with {friend} as a teammate. Those with {other} shouldn't be saved.
      - Actually, I meant {friend} where I wrote {other}. The matches with {other} shouldn't be saved.
    states:
      who: SELECT value FROM json_each('["cousin", "roommate", "neighbor", "coworker", "nephew", "niece", "uncle", "classmate"]')
      friend: *never_teamed_up
      other: *never_teamed_up
    samples: {matches: *matches_to_join, other_matches: *other_matches_to_join}
    setup: [*befriend, *unsave, *join_matches]
    sql: >-
      SELECT a.match_id AS id FROM players p JOIN match_players b ON b.player_id = p.id
      JOIN match_players a ON a.match_id = b.match_id AND a.side = b.side AND a.player_id = :me WHERE p.nickname = :friend
    code: |
      [found] = [f["id"] for f in pages(list_friends) if f["nickname"] == friend]
      return [m for m in pages(list_shared_matches, player_id=found) if m["my_side"] == m["their_side"]]
    do: save_match(match_id=x["id"])
    undo: unsave_match(match_id=x["id"])
