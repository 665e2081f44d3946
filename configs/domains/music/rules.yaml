# The support desk's handbook. Each task draws some of these rules, with thresholds of its own.
rules:
  # Several topics
  suspended:
    topics: [refund, pause, report, takedown]
    phrase: [Requests from a suspended account are declined., Decline any case whose sender is suspended.]
    sql: (SELECT standing FROM accounts WHERE user_id = :sender) = 'suspended'
    code: once(get_account, user_id=sender)["standing"] == "suspended"

  # Refunds
  refund_too_late:
    topics: refund
    states: {limit: [60, 75, 90]}
    phrase:
      - Decline a refund if the case was opened more than {limit} days after the day of the payment.
      - A payment is not refunded if its date lies more than {limit} days before the day the case was opened.
    sql: &payment_age julianday(date(:opened)) - julianday(:paid_on) > :limit
    code: &payment_age_code (datetime.fromisoformat(opened[:10]) - datetime.fromisoformat(paid_on)).days > limit
  refund_too_late_revised:
    topics: refund
    since: [2025-06-11, 2025-06-12, 2025-06-13]
    replaces: refund_too_late
    states: {limit: [110, 120, 135]}
    phrase: Decline a refund if the case was opened more than {limit} days after the day of the payment.
    sql: *payment_age
    code: *payment_age_code
  refund_unauthorized:
    topics: refund
    waives: [refund_too_late, refund_too_late_revised, refund_quota, suspended]
    phrase: [the sender says that they did not authorize the charge, the reason given is an unauthorized charge]
    sql: ":reason = 'unauthorized'"
    code: reason == "unauthorized"
  refund_warned_claims:
    topics: refund
    waives: refund_unauthorized
    phrase: the standing of the sender's account is "warned"
    sql: (SELECT standing FROM accounts WHERE user_id = :sender) = 'warned'
    code: once(get_account, user_id=sender)["standing"] == "warned"
  refund_twice:
    topics: refund
    obvious: true
    phrase: [A payment that has had a refund gets no second one., "Decline if the payment was already refunded, even in part."]
    sql: EXISTS (SELECT 1 FROM refunds WHERE payment_id = :payment_id)
    code: any([r["payment_id"] == payment_id for r in pages(list_refunds, user_id=sender) + earlier("issue_refund")])
  refund_quota:
    topics: refund
    states: {limit: [2, 3]}
    phrase:
      - Decline a refund if the sender has already had {limit} or more this year.
      - Nobody gets more than {limit} refunds in a year, so decline any beyond that.
    sql: (SELECT count(*) FROM refunds r JOIN payments p ON p.id = r.payment_id WHERE p.user_id = :sender) >= :limit
    code: |
      own = [p["id"] for p in pages(list_payments, user_id=sender)]
      return len([r for r in pages(list_refunds, user_id=sender) + earlier("issue_refund") if r["payment_id"] in own]) >= limit
  refund_app_store:
    topics: refund
    phrase: [Payments made through an app store are not ours to refund. Decline them., Decline a refund of an app store payment.]
    sql: (SELECT method FROM payments WHERE id = :payment_id) = 'app store'
    code: any([p["id"] == payment_id and p["method"] == "app store" for p in pages(list_payments, user_id=sender)])
  refund_gift_card:
    topics: refund
    sets: {paid_as: credit}
    phrase: [A payment by gift card is refunded as credit., "Give credit, not money, for a gift card payment."]
    sql: (SELECT method FROM payments WHERE id = :payment_id) = 'gift card'
    code: any([p["id"] == payment_id and p["method"] == "gift card" for p in pages(list_payments, user_id=sender)])
  refund_forgot:
    topics: refund
    states: {share: [40, 50, 60]}
    sets: {percent: share}
    phrase: ["Someone who forgot to cancel gets {share} percent back.", "If the reason is a forgotten cancellation, refund {share} percent."]
    sql: ":reason = 'forgot'"
    code: reason == "forgot"
  refund_student:
    topics: refund
    states: {share: [75, 80, 90]}
    sets: {percent: share}
    overrides: refund_forgot
    phrase: A student who forgot to cancel gets {share} percent back.
    sql: ":reason = 'forgot' AND (SELECT is_student FROM accounts WHERE user_id = :sender)"
    code: reason == "forgot" and once(get_account, user_id=sender)["is_student"]
  refund_outage:
    topics: refund
    since: [2025-06-10, 2025-06-11, 2025-06-12]
    sets: {paid_as: credit}
    overrides: refund_app_store
    phrase: A refund for an outage is given as credit, however the payment was made.
    sql: ":reason = 'outage'"
    code: reason == "outage"

  # Pauses
  pause_free_plan:
    topics: pause
    obvious: true
    phrase: [A free plan cannot be paused. Decline the case., Decline a pause if the sender is on the free plan.]
    sql: (SELECT plan FROM users WHERE id = :sender) = 'free'
    code: once(get_account, user_id=sender)["user_plan"] == "free"
  pause_cap:
    topics: pause
    states: {cap: [4, 5, 6]}
    sets: {weeks: cap}
    phrase: ["If more than {cap} weeks are asked for, grant {cap}.", "Shorten any pause of more than {cap} weeks to {cap}."]
    sql: ":weeks > :cap"
    code: weeks > cap
  pause_yearly_total:
    topics: pause
    states: {total: [9, 10, 11]}
    phrase: Decline a pause if the weeks asked for and those already paused this year come to more than {total}.
    sql: ":weeks + (SELECT total(weeks) FROM pauses WHERE user_id = :sender) > :total"
    code: |
      had = pages(list_pauses, user_id=sender) + [p for p in earlier("pause_subscription") if p["user_id"] == sender]
      return weeks + sum([p["weeks"] for p in had]) > total
  pause_health:
    topics: pause
    waives: [pause_cap, pause_yearly_total]
    phrase: [the pause is for health reasons, the sender asks because of their health]
    sql: ":reason = 'health'"
    code: reason == "health"
  pause_exams:
    topics: pause
    waives: pause_yearly_total
    phrase: the account is a student's and the pause is for exams
    sql: ":reason = 'exams' AND (SELECT is_student FROM accounts WHERE user_id = :sender)"
    code: reason == "exams" and once(get_account, user_id=sender)["is_student"]
  pause_newcomer:
    topics: pause
    states: {year: [2022, 2023]}
    since: [2025-06-10, 2025-06-11, 2025-06-12]
    phrase: Decline a pause for money reasons if the sender joined in {year} or later.
    sql: ":reason = 'money' AND (SELECT substr(joined_on, 1, 4) FROM users WHERE id = :sender) >= CAST(:year AS TEXT)"
    code: reason == "money" and once(get_account, user_id=sender)["user_joined_on"][:4] >= str(year)

  # Comment reports
  report_opinion:
    topics: report
    obvious: true
    phrase: [Disagreeing with a comment is no ground for a hold. Decline such a report., Decline a report whose reason is a difference of opinion.]
    sql: ":reason = 'opinion'"
    code: reason == "opinion"
  report_held:
    topics: report
    obvious: true
    phrase: [Decline a report on a comment that has had a hold already., "A comment is held only once, so later reports on it are declined."]
    sql: EXISTS (SELECT 1 FROM comment_holds WHERE comment_id = :comment_id)
    code: |
      [comment] = pages(find_comments, author_name=author, song_title=song)
      return comment["holds"] > 0 or any([h["comment_id"] == comment_id for h in earlier("hold_comment")])
  report_quota:
    topics: report
    states: {limit: [3, 4]}
    phrase: Decline a report if the sender's reports have already led to {limit} or more holds this year.
    sql: (SELECT count(*) FROM comment_holds WHERE reporter_id = :sender) >= :limit
    code: len(pages(list_comment_holds, reporter_id=sender) + [h for h in earlier("hold_comment") if h["reporter_id"] == sender]) >= limit
  report_popular:
    topics: report
    states: {likes: [2, 3]}
    phrase: Decline a report of spam if the comment has {likes} or more likes.
    sql: ":reason = 'spam' AND (SELECT like_count FROM comments WHERE id = :comment_id) >= :likes"
    code: reason == "spam" and pages(find_comments, author_name=author, song_title=song)[0]["like_count"] >= likes
  report_trusted:
    topics: report
    waives: [report_quota, report_popular]
    phrase: the sender is a trusted reporter
    sql: SELECT is_trusted_reporter FROM accounts WHERE user_id = :sender
    code: once(get_account, user_id=sender)["is_trusted_reporter"]
  report_privacy:
    topics: report
    states: {length: [21, 28, 30]}
    sets: {days: length}
    overrides: [suspended, report_quota]
    phrase: A comment that is reported for exposing private information is held for {length} days.
    sql: ":reason = 'privacy'"
    code: reason == "privacy"
  report_repeat_author:
    topics: report
    states: {length: [10, 12, 14]}
    sets: {days: length}
    phrase: If the account of the comment's author is not in good standing, hold it for {length} days.
    sql: (SELECT standing FROM accounts WHERE user_id = :author_id) <> 'good'
    code: once(get_account, user_id=author_id)["standing"] != "good"

  # Takedowns
  takedown_no_rights:
    topics: takedown
    obvious: true
    phrase: Decline a takedown unless the sender has a registered right for the song's artist, expired or not.
    sql: NOT EXISTS (SELECT 1 FROM rights WHERE user_id = :sender AND artist_id = :artist_id)
    code: not any([r["artist_id"] == artist_id for r in pages(list_rights, user_id=sender)])
  takedown_expired:
    topics: takedown
    phrase: Decline a takedown if the sender's right for the artist has an expiry date before the day the case was opened.
    sql: EXISTS (SELECT 1 FROM rights WHERE user_id = :sender AND artist_id = :artist_id AND expires_on < date(:opened))
    code: any([r["artist_id"] == artist_id and r["expires_on"] < opened[:10] for r in pages(list_rights, user_id=sender)])
  takedown_manager:
    topics: takedown
    phrase: Decline a worldwide takedown if the sender's role for the artist is manager.
    sql: ":region = 'worldwide' AND EXISTS (SELECT 1 FROM rights WHERE user_id = :sender AND artist_id = :artist_id AND role = 'manager')"
    code: region == "worldwide" and any([r["artist_id"] == artist_id and r["role"] == "manager" for r in pages(list_rights, user_id=sender)])
  takedown_hit:
    topics: takedown
    states: {millions: [2, 3, 5]}
    instead: refer_to_legal
    phrase: Do not take down a song with more than {millions} million streams. Pass the claim on with refer_to_legal.
    sql: (SELECT stream_count FROM songs WHERE id = :song_id) > :millions * 1000000
    code: pages(find_songs, artist_name=artist, song_title=song)[0]["stream_count"] > millions * 1000000
  takedown_court:
    topics: takedown
    waives: [takedown_no_rights, takedown_expired, takedown_hit, suspended]
    phrase: [the notice rests on a court order, the ground given is a court order]
    sql: ":ground = 'court'"
    code: ground == "court"
  takedown_sample:
    topics: takedown
    since: [2025-06-10, 2025-06-12, 2025-06-13]
    instead: refer_to_legal
    overrides: takedown_expired
    phrase: A claim about an uncleared sample is not acted on at the desk. Pass it on with refer_to_legal.
    sql: ":ground = 'sample'"
    code: ground == "sample"
  takedown_quota:
    topics: takedown
    states: {limit: [2, 3]}
    phrase: Decline a takedown if the sender has already had {limit} songs taken down from this inbox. Referrals do not count.
    sql: (SELECT count(*) FROM takedowns WHERE claimant_id = :sender) >= :limit
    code: len([t for t in earlier("take_down_song") if t["claimant_id"] == sender]) >= limit
