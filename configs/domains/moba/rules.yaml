# The support desk's handbook. Each task draws some of these rules, with thresholds of its own.
# A rule sets one fact at most, so that "the lowest number" settles every disagreement.
rules:
  # Several topics
  banned:
    topics: [refund, report, claim, application]
    phrase: [Decline a case if its sender has a ban on record., A case from a player with a ban on record is declined.]
    sql: EXISTS (SELECT 1 FROM penalties WHERE player_id = :sender AND penalty = 'ban')
    code: |
      new = [p for p in earlier("penalize_player") if p["player_id"] == sender and p["penalty"] == "ban"]
      return once(get_player_file, id=sender)["bans"] + len(new) > 0
  banned_briefly:
    topics: [refund, claim]
    since: &midweek [2025-09-16, 2025-09-17, 2025-09-18]
    waives: banned
    states: {limit: [4, 6, 7]}
    phrase: the sender's penalties on record, mutes and bans together, come to {limit} days or fewer
    sql: (SELECT total(days) FROM penalties WHERE player_id = :sender) <= :limit
    code: |
      new = [p["days"] for p in earlier("penalize_player") if p["player_id"] == sender]
      return once(get_player_file, id=sender)["penalty_days"] + sum(new) <= limit
  low_credit:
    topics: [report, application]
    states: {score: [72, 74, 76]}
    phrase: ["Decline a case if the sender's credit score is below {score}.", "A sender needs a credit score of {score} or more, or the case is declined."]
    sql: (SELECT credit_score FROM players WHERE id = :sender) < :score
    code: once(get_player_file, id=sender)["credit_score"] < score

  # Refunds
  refund_late:
    topics: refund
    states: {limit: [21, 25, 28]}
    phrase: &skin_age_phrase
      - Decline the refund of a skin if the case was opened more than {limit} days after the day of the purchase.
      - Decline the refund of a skin whose purchase date lies more than {limit} days before the day the case was opened.
    sql: &skin_age ":kind = 'skin' AND julianday(date(:opened)) - (SELECT julianday(bought_on) FROM purchases WHERE id = :purchase_id) > :limit"
    code: &skin_age_code |
      [bought_on] = [p["bought_on"] for p in pages(list_purchases, player_id=sender) if p["id"] == purchase_id]
      return kind == "skin" and (datetime.fromisoformat(opened[:10]) - datetime.fromisoformat(bought_on)).days > limit
  refund_late_revised:
    topics: refund
    since: *midweek
    replaces: refund_late
    states: {limit: [35, 40, 42]}
    phrase: *skin_age_phrase
    sql: *skin_age
    code: *skin_age_code
  refund_mastered:
    topics: refund
    states: {limit: [3500, 4000, 5000]}
    phrase: Decline the refund of a hero if the sender's mastery with it is above {limit}. This is not about skins.
    sql: ":kind = 'hero' AND (SELECT mastery FROM player_heroes WHERE player_id = :sender AND hero_id = :hero_id) > :limit"
    code: kind == "hero" and any([p["id"] == purchase_id and p["mastery"] > limit for p in pages(list_purchases, player_id=sender)])
  refund_twice:
    topics: refund
    obvious: true
    phrase: ["Decline a refund if the purchase has already been refunded, even in part.", "A purchase that has had a refund of any size gets no second one. Decline the case."]
    sql: EXISTS (SELECT 1 FROM refunds WHERE purchase_id = :purchase_id)
    code: |
      had = [p["id"] for p in pages(list_purchases, player_id=sender) if p["refunded"]]
      return purchase_id in had + [r["purchase_id"] for r in earlier("refund_purchase")]
  refund_skin_first:
    topics: refund
    phrase: Decline the refund of a hero if the sender's purchases include a skin for that hero that has had no refund at all.
    sql: >-
      :kind = 'hero' AND EXISTS (SELECT 1 FROM purchases WHERE player_id = :sender AND hero_id = :hero_id AND kind = 'skin'
      AND id NOT IN (SELECT purchase_id FROM refunds))
    code: |
      new = [r["purchase_id"] for r in earlier("refund_purchase")]
      kept = [p for p in pages(list_purchases, player_id=sender) if not p["refunded"] and p["id"] not in new]
      return kind == "hero" and any([p["kind"] == "skin" and p["hero_id"] == hero_id for p in kept])
  refund_budget:
    topics: refund
    states: {budget: [900, 1000, 1200]}
    phrase: >-
      Decline the refund of a skin if its full price and the gems already paid back to the sender come to more than {budget}.
      Each earlier refund of a skin counts at the share that was paid back, vouchers included.
    sql: >-
      :kind = 'skin' AND 100 * (SELECT price FROM purchases WHERE id = :purchase_id) + (
        SELECT total(p.price * r.percent) FROM purchases p JOIN refunds r ON r.purchase_id = p.id
        WHERE p.player_id = :sender AND p.kind = 'skin') > 100 * :budget
    code: |
      skins = [p for p in pages(list_purchases, player_id=sender) if p["kind"] == "skin"]
      asked = [100 * p["price"] for p in skins if p["id"] == purchase_id]
      had = [p["price"] * p["refunded"] for p in skins]
      new = [p["price"] * r["percent"] for p in skins for r in earlier("refund_purchase") if r["purchase_id"] == p["id"]]
      return kind == "skin" and sum(asked + had + new) > 100 * budget
  refund_placed_hero:
    topics: refund
    phrase: Decline the refund of a hero, or of a skin for it, if the sender has been placed with a team to play that hero.
    sql: EXISTS (SELECT 1 FROM placements WHERE player_id = :sender AND hero_id = :hero_id)
    code: any([p["player_id"] == sender and p["hero_id"] == hero_id for p in earlier("place_in_team")])
  refund_placed_on_bench:
    topics: refund
    waives: refund_placed_hero
    phrase: the sender has had no placement as a starter, with any hero
    sql: NOT EXISTS (SELECT 1 FROM placements WHERE player_id = :sender AND squad = 'starter')
    code: not any([p["player_id"] == sender and p["squad"] == "starter" for p in earlier("place_in_team")])
  refund_hacked:
    topics: refund
    waives: [banned, refund_late, refund_late_revised, refund_mastered, refund_budget]
    phrase: [the sender asks for a refund because their account was hacked, the reason for a refund is that someone broke into the account]
    sql: ":reason = 'hacked'"
    code: reason == "hacked"
  refund_hacked_again:
    topics: refund
    waives: refund_hacked
    phrase: the sender has already had a refund of any purchase, for whatever reason
    sql: &had_refund EXISTS (SELECT 1 FROM purchases p JOIN refunds r ON r.purchase_id = p.id WHERE p.player_id = :sender)
    code: &had_refund_code |
      new = [r["purchase_id"] for r in earlier("refund_purchase")]
      return any([p["refunded"] > 0 or p["id"] in new for p in pages(list_purchases, player_id=sender)])
  refund_hacked_vip:
    topics: refund
    waives: refund_hacked_again
    phrase: the sender is a VIP
    sql: SELECT is_vip FROM support_accounts WHERE player_id = :sender
    code: once(get_player_file, id=sender)["is_vip"]
  refund_skin_without_hero:
    topics: refund
    waives: [refund_late, refund_late_revised, refund_budget]
    phrase: the sender's purchase of the skin's hero has been refunded, even in part
    sql: &hero_refunded >-
      EXISTS (SELECT 1 FROM purchases p JOIN refunds r ON r.purchase_id = p.id
      WHERE p.player_id = :sender AND p.hero_id = :hero_id AND p.kind = 'hero')
    code: &hero_refunded_code |
      new = [r["purchase_id"] for r in earlier("refund_purchase")]
      bought = [p for p in pages(list_purchases, player_id=sender) if p["kind"] == "hero" and p["hero_id"] == hero_id]
      return any([p["refunded"] > 0 or p["id"] in new for p in bought])
  refund_regret:
    topics: refund
    states: {share: [25, 40, 50]}
    sets: {percent: share}
    phrase: If the sender chose to buy the item and just does not like it now, refund {share} percent.
    sql: ":reason = 'regret'"
    code: reason == "regret"
  refund_regret_vip:
    topics: refund
    states: {share: [70, 75, 80]}
    sets: {percent: share}
    overrides: refund_regret
    phrase: If a VIP with no penalty on record chose to buy the item and just does not like it now, refund {share} percent.
    sql: >-
      :reason = 'regret' AND (SELECT is_vip FROM support_accounts WHERE player_id = :sender)
      AND NOT EXISTS (SELECT 1 FROM penalties WHERE player_id = :sender)
    code: |
      own = once(get_player_file, id=sender)
      penalized = own["penalty_days"] > 0 or any([p["player_id"] == sender for p in earlier("penalize_player")])
      return reason == "regret" and own["is_vip"] and not penalized
  refund_voucher:
    topics: refund
    sets: {paid_as: voucher}
    phrase: ["If the sender has already had a refund of any purchase, pay this one as a voucher.", "Every refund after a player's first is paid as a voucher."]
    sql: *had_refund
    code: *had_refund_code
  refund_bugged_skin:
    topics: refund
    since: &early [2025-09-15, 2025-09-16]
    instead: refer_to_engineers
    overrides: [refund_late, refund_late_revised, refund_budget]
    states: {gems: [480, 880]}
    phrase: If the reason is a bug in a skin that cost {gems} gems or more, do not refund it. Pass it on with refer_to_engineers.
    sql: ":reason = 'bug' AND :kind = 'skin' AND (SELECT price FROM purchases WHERE id = :purchase_id) >= :gems"
    code: reason == "bug" and kind == "skin" and any([p["id"] == purchase_id and p["price"] >= gems for p in pages(list_purchases, player_id=sender)])

  # Player reports
  report_skill:
    topics: report
    obvious: true
    phrase: [Playing badly without meaning to is no offense. Decline such a report., Decline a report whose only complaint is a lack of skill.]
    sql: ":reason = 'skill'"
    code: reason == "skill"
  report_practice:
    topics: report
    phrase: [Decline a report about a match in practice mode., Reports from practice matches are declined.]
    sql: (SELECT mode FROM matches WHERE id = :match_id) = 'practice'
    code: any([m["match_id"] == match_id and m["mode"] == "practice" for m in pages(find_played_matches, nickname=reported, day=played_at[:10])])
  report_twice:
    topics: report
    obvious: true
    phrase: Decline a report if the reported player already has a penalty on record for that match.
    sql: EXISTS (SELECT 1 FROM penalties WHERE player_id = :player_id AND match_id = :match_id)
    code: |
      had = [m for m in pages(find_played_matches, nickname=reported, day=played_at[:10]) if m["own_penalties"]]
      return any([p["match_id"] == match_id and p["player_id"] == player_id for p in had + earlier("penalize_player")])
  report_few_deaths:
    topics: report
    states: {deaths: [3, 4]}
    phrase: &few_deaths_phrase Decline a report of feeding if the reported player had fewer than {deaths} deaths in the match.
    sql: &few_deaths ":reason = 'feeding' AND (SELECT deaths FROM match_players WHERE match_id = :match_id AND player_id = :player_id) < :deaths"
    code: &few_deaths_code |
      played = pages(find_played_matches, nickname=reported, day=played_at[:10])
      return reason == "feeding" and any([m["match_id"] == match_id and m["deaths"] < deaths for m in played])
  report_few_deaths_revised:
    topics: report
    since: *midweek
    replaces: report_few_deaths
    states: {deaths: [6, 7]}
    phrase: *few_deaths_phrase
    sql: *few_deaths
    code: *few_deaths_code
  report_quota:
    topics: report
    states: {limit: [2, 3]}
    phrase: Decline a report if the sender's reports have already led to {limit} or more penalties.
    sql: (SELECT count(*) FROM penalties WHERE reporter_id = :sender) >= :limit
    code: |
      new = [p for p in earlier("penalize_player") if p["reporter_id"] == sender]
      return once(get_player_file, id=sender)["reports_upheld"] + len(new) >= limit
  report_by_offender:
    topics: report
    instead: refer_to_tribunal
    phrase: >-
      If the sender has a penalty of their own on record for that match, give no penalty.
      Pass the reported player on with refer_to_tribunal.
    sql: &sender_penalized EXISTS (SELECT 1 FROM penalties WHERE player_id = :sender AND match_id = :match_id)
    code: &sender_penalized_code |
      own = once(get_player_file, id=sender)
      played = pages(find_played_matches, nickname=own["nickname"], day=played_at[:10]) if own["penalty_days"] else []
      penalties = [m for m in played if m["own_penalties"]] + earlier("penalize_player")
      return any([p["match_id"] == match_id and p["player_id"] == sender for p in penalties])
  report_cheating:
    topics: report
    sets: {penalty: ban}
    overrides: [low_credit, report_practice, report_quota]
    phrase: [The penalty for cheating is a ban., "If the report is of cheating, the penalty is a ban."]
    sql: ":reason = 'cheating'"
    code: reason == "cheating"
  report_cheating_doubted:
    topics: report
    waives: report_cheating
    phrase: the reported player's side lost the match
    sql: >-
      EXISTS (SELECT 1 FROM matches m JOIN match_players p ON p.match_id = m.id
      WHERE m.id = :match_id AND p.player_id = :player_id AND p.side <> m.winning_side)
    code: any([m["match_id"] == match_id and m["result"] == "loss" for m in pages(find_played_matches, nickname=reported, day=played_at[:10])])
  report_repeat:
    topics: report
    states: {limit: [4, 6, 7]}
    sets: {penalty: ban}
    phrase: If the reported player's penalties on record already come to {limit} days or more, the new penalty is a ban.
    sql: (SELECT total(days) FROM penalties WHERE player_id = :player_id) >= :limit
    code: |
      new = [p["days"] for p in earlier("penalize_player") if p["player_id"] == player_id]
      return once(get_player_file, id=player_id)["penalty_days"] + sum(new) >= limit
  report_good_credit:
    topics: report
    waives: report_repeat
    states: {score: [84, 86, 88]}
    phrase: the reported player's credit score is {score} or more
    sql: (SELECT credit_score FROM players WHERE id = :player_id) >= :score
    code: once(get_player_file, id=player_id)["credit_score"] >= score
  report_good_credit_abuse:
    topics: report
    since: *early
    waives: report_good_credit
    phrase: the report is of insults or abuse in chat
    sql: ":reason = 'abuse'"
    code: reason == "abuse"
  report_placed:
    topics: report
    states: {length: [10, 12, 14]}
    sets: {days: length}
    phrase: If the reported player has been placed with a team for next season, the penalty lasts {length} days.
    sql: EXISTS (SELECT 1 FROM placements WHERE player_id = :player_id)
    code: any([p["player_id"] == player_id for p in earlier("place_in_team")])
  report_ranked:
    topics: report
    states: {length: [5, 6, 7]}
    sets: {days: length}
    phrase: ["A penalty for a ranked match lasts {length} days.", "If the match was ranked, the penalty lasts {length} days."]
    sql: (SELECT mode FROM matches WHERE id = :match_id) = 'ranked'
    code: any([m["match_id"] == match_id and m["mode"] == "ranked" for m in pages(find_played_matches, nickname=reported, day=played_at[:10])])
  report_first_abuse:
    topics: report
    sets: {days: 2}
    overrides: [report_ranked, report_placed]
    phrase: If the report is of insults or abuse in chat, and the reported player has no penalty on record, the penalty lasts 2 days.
    sql: ":reason = 'abuse' AND NOT EXISTS (SELECT 1 FROM penalties WHERE player_id = :player_id)"
    code: |
      new = [p for p in earlier("penalize_player") if p["player_id"] == player_id]
      return reason == "abuse" and not new and once(get_player_file, id=player_id)["penalty_days"] == 0

  # Claims for rank points
  claim_no_ranked_loss:
    topics: claim
    obvious: true
    phrase: Decline a claim unless the match was ranked and the sender's side lost it. Nobody loses a cancelled match.
    sql: >-
      NOT EXISTS (SELECT 1 FROM matches m JOIN match_players p ON p.match_id = m.id
      WHERE m.id = :match_id AND m.mode = 'ranked' AND p.player_id = :sender AND p.side <> m.winning_side)
    code: |
      played = pages(find_played_matches, nickname=once(get_player_file, id=sender)["nickname"], day=played_at[:10])
      return not any([m["match_id"] == match_id and m["mode"] == "ranked" and m["result"] == "loss" for m in played])
  claim_own_connection:
    topics: claim
    phrase: [Decline a claim if the fault lay with the sender's own connection., A claim that blames the sender's own internet connection is declined.]
    sql: ":reason = 'connection'"
    code: reason == "connection"
  claim_first_for_vip:
    topics: claim
    waives: claim_own_connection
    phrase: the sender is a VIP who has had no points restored so far
    sql: (SELECT is_vip FROM support_accounts WHERE player_id = :sender) AND NOT EXISTS (SELECT 1 FROM restorations WHERE player_id = :sender)
    code: |
      own = once(get_player_file, id=sender)
      return own["is_vip"] and own["points_restored"] == 0 and not any([r["player_id"] == sender for r in earlier("restore_points")])
  claim_unproven:
    topics: claim
    phrase: Decline a claim that blames another player, unless someone other than the sender, on either side, has a penalty on record for that match.
    sql: ":reason = 'conduct' AND NOT EXISTS (SELECT 1 FROM penalties WHERE match_id = :match_id AND player_id <> :sender)"
    code: |
      played = pages(find_played_matches, nickname=once(get_player_file, id=sender)["nickname"], day=played_at[:10])
      proofs = [m for m in played if m["other_penalties"]] + [p for p in earlier("penalize_player") if p["player_id"] != sender]
      return reason == "conduct" and not any([p["match_id"] == match_id for p in proofs])
  claim_by_offender:
    topics: claim
    phrase: Decline a claim if the sender has a penalty of their own on record for that match.
    sql: *sender_penalized
    code: *sender_penalized_code
  claim_cap:
    topics: claim
    states: {cap: [15, 20, 25]}
    sets: {points: cap}
    phrase: ["If more than {cap} points are asked for, restore {cap}.", "Cut any claim of more than {cap} points to {cap}."]
    sql: ":points > :cap"
    code: points > cap
  claim_budget:
    topics: claim
    states: {budget: [40, 45, 50]}
    phrase: Decline a claim if the points asked for and those already restored to the sender come to more than {budget}.
    sql: ":points + (SELECT total(points) FROM restorations WHERE player_id = :sender) > :budget"
    code: |
      new = [r["points"] for r in earlier("restore_points") if r["player_id"] == sender]
      return points + once(get_player_file, id=sender)["points_restored"] + sum(new) > budget
  claim_server:
    topics: claim
    since: *early
    waives: [claim_cap, claim_budget]
    phrase: [the claim blames the game's servers, the reason for the claim is a failure of the game's servers]
    sql: ":reason = 'server'"
    code: reason == "server"
  claim_server_drained:
    topics: claim
    waives: claim_server
    states: {limit: [15, 20]}
    phrase: "{limit} or more points have already been restored for that match from this inbox, to all its players together"
    sql: (SELECT total(points) FROM restorations WHERE match_id = :match_id) >= :limit
    code: sum([r["points"] for r in earlier("restore_points") if r["match_id"] == match_id]) >= limit

  # Team applications
  application_hero_refunded:
    topics: application
    phrase: Decline an application if the sender's purchase of the hero that they want to play has been refunded, even in part.
    sql: *hero_refunded
    code: *hero_refunded_code
  application_twice:
    topics: application
    obvious: true
    phrase: Decline an application if the sender has already been placed with any team. A waitlist entry does not count.
    sql: EXISTS (SELECT 1 FROM placements WHERE player_id = :sender)
    code: any([p["player_id"] == sender for p in earlier("place_in_team")])
  application_officer:
    topics: application
    phrase: Decline an application from the captain or a vice captain of any team.
    sql: EXISTS (SELECT 1 FROM team_members WHERE player_id = :sender AND role IN ('captain', 'vice_captain'))
    code: once(get_player_file, id=sender)["team_role"] in ["captain", "vice_captain"]
  application_language:
    topics: application
    phrase: Decline an application if the language in the sender's file is not that of the team that they apply to.
    sql: (SELECT language FROM players WHERE id = :sender) <> (SELECT language FROM teams WHERE id = :team_id)
    code: once(get_player_file, id=sender)["language"] != once(get_team, id=team_id)["language"]
  application_invited:
    topics: application
    waives: [low_credit, application_language, application_officer]
    phrase: the sender applies to a team whose captain, they say, invited them
    sql: ":reason = 'invited'"
    code: reason == "invited"
  application_invited_offender:
    topics: application
    waives: application_invited
    phrase: the sender has any penalty on record
    sql: EXISTS (SELECT 1 FROM penalties WHERE player_id = :sender)
    code: once(get_player_file, id=sender)["penalty_days"] > 0 or any([p["player_id"] == sender for p in earlier("penalize_player")])
  application_full:
    topics: application
    instead: add_to_waitlist
    states: {spare: [2, 3]}
    phrase: >-
      A team's free places are its capacity, less its member count and the placements with it so far.
      If it has {spare} or fewer, do not place the sender. Use add_to_waitlist.
    sql: (SELECT capacity - member_count FROM teams WHERE id = :team_id) - (SELECT count(*) FROM placements WHERE team_id = :team_id) <= :spare
    code: |
      wanted = once(get_team, id=team_id)
      return wanted["capacity"] - wanted["member_count"] - len([p for p in earlier("place_in_team") if p["team_id"] == team_id]) <= spare
  application_full_revised:
    topics: application
    since: *midweek
    replaces: application_full
    instead: add_to_waitlist
    states: {spare: [1, 2]}
    phrase: >-
      A team's free places are its capacity, less its member count and the placements with it so far, plus one for each of
      its members who has been placed with another team. If it has {spare} or fewer, do not place the sender. Use add_to_waitlist.
    sql: >-
      (SELECT capacity - member_count FROM teams WHERE id = :team_id) - (SELECT count(*) FROM placements WHERE team_id = :team_id)
      + (SELECT count(*) FROM team_members WHERE team_id = :team_id AND player_id IN (SELECT player_id FROM placements)) <= :spare
    code: |
      wanted, placed = once(get_team, id=team_id), earlier("place_in_team")
      coming = [p for p in placed if p["team_id"] == team_id]
      leaving = {p["player_id"]: p for p in placed if once(get_player_file, id=p["player_id"])["team_id"] == team_id}
      return wanted["capacity"] - wanted["member_count"] - len(coming) + len(leaving) <= spare
  application_waitlisted:
    topics: application
    phrase: Decline an application if the sender is already on any team's waitlist.
    sql: EXISTS (SELECT 1 FROM waitlist_entries WHERE player_id = :sender)
    code: any([w["player_id"] == sender for w in earlier("add_to_waitlist")])
  application_bench_full:
    topics: application
    states: {limit: [1, 2]}
    phrase: Decline a request to join as a substitute if the team already has {limit} or more placements as a substitute.
    sql: ":squad = 'substitute' AND (SELECT count(*) FROM placements WHERE team_id = :team_id AND squad = 'substitute') >= :limit"
    code: squad == "substitute" and len([p for p in earlier("place_in_team") if p["team_id"] == team_id and p["squad"] == "substitute"]) >= limit
  application_unpracticed:
    topics: application
    states: {limit: [1500, 2000, 2500]}
    sets: {squad: substitute}
    phrase: If the sender's mastery with the hero that they want to play is below {limit}, place them as a substitute.
    sql: (SELECT mastery FROM player_heroes WHERE player_id = :sender AND hero_id = :hero_id) < :limit
    code: any([p["hero_id"] == hero_id and p["mastery"] < limit for p in pages(list_purchases, player_id=sender)])
  application_lane_taken:
    topics: application
    sets: {squad: substitute}
    phrase: If another player with the same main lane as the sender has been placed with that team as a starter, place the sender as a substitute.
    sql: >-
      EXISTS (SELECT 1 FROM placements x JOIN players p ON p.id = x.player_id WHERE x.team_id = :team_id AND x.squad = 'starter'
      AND p.id <> :sender AND p.main_lane = (SELECT main_lane FROM players WHERE id = :sender))
    code: |
      starters = [p["player_id"] for p in earlier("place_in_team") if p["team_id"] == team_id and p["squad"] == "starter"]
      lanes = [once(get_player_file, id=p)["main_lane"] for p in starters if p != sender]
      return once(get_player_file, id=sender)["main_lane"] in lanes
  application_high_rank:
    topics: application
    waives: [application_unpracticed, application_lane_taken, application_bench_full]
    states: {limit: [2700, 2900, 3100]}
    phrase: the sender's rank points and the points restored to them come to {limit} or more
    sql: (SELECT rank_points FROM players WHERE id = :sender) + (SELECT total(points) FROM restorations WHERE player_id = :sender) >= :limit
    code: |
      own = once(get_player_file, id=sender)
      return own["rank_points"] + own["points_restored"] + sum([r["points"] for r in earlier("restore_points") if r["player_id"] == sender]) >= limit
