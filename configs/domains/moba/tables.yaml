# Players mostly befriend and are matched with others of their region, so friends share many matches.
tables:
  ranks:
    label: name
    rows:
      - {name: Bronze, tier: 1, min_points: 0, max_points: 599}
      - {name: Silver, tier: 2, min_points: 600, max_points: 1199}
      - {name: Gold, tier: 3, min_points: 1200, max_points: 1799}
      - {name: Platinum, tier: 4, min_points: 1800, max_points: 2399}
      - {name: Diamond, tier: 5, min_points: 2400, max_points: 2999}
      - {name: Master, tier: 6, min_points: 3000, max_points: 3599}
      - {name: Sovereign, tier: 7, min_points: 3600, max_points: 9999}
    columns:
      id: {generated: true, prefix: rnk_}
      name: {unique: true}
      tier: {type: integer, unique: true}
      min_points: {type: integer}
      max_points: {type: integer}
      season_reward_gems: {type: integer, fill: {sql: ":tier * 100"}}

  seasons:
    label: name
    rows:
      - {name: Season 11, theme: Winter Court, starts_on: 2024-10-01, ends_on: 2024-12-31, is_current: false}
      - {name: Season 12, theme: Deep Sea, starts_on: 2025-01-01, ends_on: 2025-03-31, is_current: false}
      - {name: Season 13, theme: Clockwork, starts_on: 2025-04-01, ends_on: 2025-06-30, is_current: false}
      - {name: Season 14, theme: Harvest Moon, starts_on: 2025-07-01, ends_on: 2025-09-30, is_current: true}
    columns:
      id: {generated: true, prefix: ssn_}
      name: {unique: true}
      theme: {}
      starts_on: {type: date}
      ends_on: {type: date}
      is_current: {type: boolean}

  players:
    label: nickname
    rows: 190
    columns:
      id: {generated: true, prefix: ply_}
      nickname: {unique: true, fill: {pattern: "{nickname}"}}
      signature: {nullable: true, fill: {pattern: "{signature}", nulls: 0.35}}
      region: {values: &regions [North, South, East, West, Central]}
      level: {type: integer, min: 1, fill: {range: [10, 60], skew: -0.3}}
      rank_points: {type: integer, min: 0, unique: true, fill: {sql: "CAST(:level * 32 + 2300 * rand() AS INTEGER)"}}
      rank_id: {references: ranks, fill: {sql: "SELECT id FROM ranks WHERE :rank_points BETWEEN min_points AND max_points"}}
      main_lane: {values: &lanes [top, jungle, mid, bottom, roam]}
      credit_score: {type: integer, min: 0, max: 100, fill: {range: [65, 100], skew: -0.8}}
      gold: {type: integer, min: 0, fill: {range: [28000, 90000]}}
      gems: {type: integer, min: 0, fill: {range: [2500, 8000], step: 10}}
      presence: {values: [online, offline], fill: {choice: {online: 2, offline: 3}}}
      last_login_at:
        type: datetime
        fill:
          sql: >-
            datetime(:now, '-' || CAST(CASE :presence WHEN 'online' THEN 60 + 9000 * rand()
            ELSE 14400 + 4200000 * rand() * rand() END AS INTEGER) || ' seconds')
      joined_on: {type: date, fill: {range: [now-4y, now-200d]}}
      language:
        values: &languages [English, Mandarin]
        fill: {sql: "iif(unicode(:nickname) > 10000 OR unicode(:signature) > 10000 OR rand() < 0.1, 'Mandarin', 'English')"}
      platform: {values: [phone, tablet], fill: {choice: {phone: 5, tablet: 1}}}
      uses_voice_chat: {type: boolean, fill: {choice: {true: 3, false: 2}}}
      usual_hours: {values: [mornings, afternoons, evenings, late nights], fill: {choice: {mornings: 1, afternoons: 2, evenings: 6, late nights: 3}}}
      commendations: {type: integer, min: 0, fill: {sql: "CAST(:level * (:credit_score - 60) * rand() / 2 AS INTEGER)"}}

  season_records:
    noun: season record
    key: [player_id, season_id]
    rows:
      sql: SELECT p.id AS player_id, s.id AS season_id FROM players p JOIN seasons s ON NOT s.is_current AND p.joined_on < date(s.ends_on, '-20 days')
    columns:
      player_id: {references: players}
      season_id: {references: seasons}
      final_points: {type: integer, min: 0, fill: {sql: "SELECT CAST(rank_points * (0.65 + 0.5 * rand()) AS INTEGER) FROM players WHERE id = :player_id"}}
      peak_points: {type: integer, min: 0, fill: {range: [final_points, final_points+350], skew: 1}}
      final_rank_id: {references: ranks, fill: {sql: "SELECT id FROM ranks WHERE :final_points BETWEEN min_points AND max_points"}}
      ranked_matches: {type: integer, min: 0, fill: {range: [15, 120]}}
      ranked_wins: {type: integer, min: 0, fill: {sql: "CAST(:ranked_matches * (0.4 + 0.22 * rand()) AS INTEGER)"}}

  heroes:
    noun: hero
    plural: heroes
    label: name
    rows: 72
    columns:
      id: {generated: true, prefix: hro_}
      name: {unique: true, fill: {pattern: "{hero}"}}
      title: {unique: true, fill: {pattern: "The {element} {calling:role}"}}
      role: {values: [tank, fighter, assassin, mage, marksman, support]}
      lane:
        values: *lanes
        fill:
          sql: >-
            CASE :role WHEN 'mage' THEN 'mid' WHEN 'marksman' THEN 'bottom' WHEN 'assassin' THEN 'jungle' WHEN 'support' THEN 'roam'
            WHEN 'tank' THEN iif(rand() < 0.5, 'top', 'roam') ELSE iif(rand() < 0.7, 'top', 'jungle') END
      damage_type:
        values: [physical, magic]
        fill: {sql: "iif(rand() < CASE :role WHEN 'mage' THEN 1 WHEN 'support' THEN 0.7 WHEN 'marksman' THEN 0 ELSE 0.25 END, 'magic', 'physical')"}
      difficulty: {type: integer, min: 1, max: 10, fill: {range: [1, 10]}}
      gold_price: {type: integer, min: 0, fill: {choice: {2800: 3, 4800: 3, 6800: 3, 8800: 2, 13800: 1}}}
      released_on: {type: date, unique: true, fill: {range: [now-5y, now-70d]}}
      faction: {values: [Crown, Wildwood, Tidefolk, Ashlands]}
      attack_range: {values: [melee, ranged], fill: {sql: "iif(:role IN ('mage', 'marksman', 'support'), 'ranged', 'melee')"}}
      offense: {type: integer, min: 1, max: 10, fill: {sql: "iif(:role IN ('tank', 'support'), 2, 6) + CAST(5 * rand() AS INTEGER)"}}
      survival: {type: integer, min: 1, max: 10, fill: {sql: "iif(:role IN ('tank', 'fighter'), 6, 2) + CAST(5 * rand() AS INTEGER)"}}
      control: {type: integer, min: 1, max: 10, fill: {range: [1, 10]}}
      base_health: {type: integer, min: 1, fill: {sql: "2800 + 70 * :survival + 10 * CAST(10 * rand() AS INTEGER)"}}
      move_speed: {type: integer, min: 1, fill: {range: [340, 390], step: 5}}

  abilities:
    noun: ability
    plural: abilities
    label: name
    rows: {per: hero_id, range: [3, 3]}
    unique: [[hero_id, name]]
    columns:
      id: {generated: true, prefix: abl_}
      hero_id: {references: heroes}
      slot: {type: integer, min: 1, max: 3, fill: {sql: ":nth"}}
      name: {fill: {pattern: "{element} {move}"}}
      cooldown_seconds: {type: integer, min: 1, fill: {sql: "CAST(iif(:slot = 3, 30 + 40 * rand(), 5 + 9 * rand()) AS INTEGER)"}}
      mana_cost: {type: integer, min: 0, fill: {sql: "iif(:slot = 3, 100, 40) + 10 * CAST(5 * rand() AS INTEGER)"}}

  skins:
    label: name
    rows: {per: hero_id, range: [2, 4]}
    columns:
      id: {generated: true, prefix: skn_}
      hero_id: {references: heroes}
      name: {unique: true, fill: {pattern: "{theme} {hero_id.name}"}}
      rarity: {values: [common, rare, epic, legendary], fill: {choice: {common: 4, rare: 4, epic: 3, legendary: 1}}}
      gem_price: {type: integer, min: 0, fill: {sql: "CASE :rarity WHEN 'common' THEN 280 WHEN 'rare' THEN 480 WHEN 'epic' THEN 880 ELSE 1680 END"}}
      on_sale: {type: boolean, description: False once a skin has left the shop., fill: {choice: {true: 5, false: 1}}}
      released_on: {type: date, fill: {range: [hero_id.released_on, now-5d]}}
      has_new_effects: {type: boolean, fill: {sql: ":rarity IN ('epic', 'legendary')"}}
      has_new_voice: {type: boolean, fill: {sql: ":rarity = 'legendary' OR :rarity = 'epic' AND rand() < 0.4"}}

  player_heroes:
    noun: owned hero
    plural: owned heroes
    key: [player_id, hero_id]
    rows: {per: player_id, range: [20, 32]}
    columns:
      player_id: {references: players}
      hero_id: {references: heroes, fill: {skew: 0.3}}
      mastery: {type: integer, min: 0, default: 0, fill: {range: [150, 9000], skew: 1}}
      is_pinned: {type: boolean, default: false, description: Whether the hero is pinned., fill: {choice: {true: 2, false: 3}}}
      acquired_at: {type: datetime, fill: {range: [[player_id.joined_on, hero_id.released_on], now-60d]}}

  player_skins:
    noun: owned skin
    key: [player_id, skin_id]
    rows: {per: player_id, range: [3, 8]}
    columns:
      player_id: {references: players}
      skin_id:
        references: skins
        fill:
          where: >-
            x.released_on < date(:now, '-60 days')
            AND x.hero_id IN (SELECT hero_id FROM player_heroes WHERE player_id = :player_id)
      acquired_at: {type: datetime, fill: {range: [now-60d, player_id.last_login_at]}}

  friendships:
    key: [player_a_id, player_b_id]
    symmetric: {player_a_id: player_b_id, a_starred: b_starred}
    rows: {per: player_a_id, range: [16, 20]}
    checks: ["bond IS NULL OR intimacy >= 100", "(bond IS NULL) = (bonded_at IS NULL)"]
    columns:
      player_a_id: {references: players}
      player_b_id:
        references: players
        fill: {prefer: "x.region = (SELECT region FROM players WHERE id = :player_a_id)"}
      a_starred: {type: boolean, default: false, description: Whether player A has starred player B., fill: {sql: &star "rand() < 0.28 + :intimacy / 9000.0"}}
      b_starred: {type: boolean, default: false, description: Whether player B has starred player A., fill: {sql: *star}}
      intimacy: {type: integer, min: 0, default: 0, fill: {range: [0, 2400], skew: 0.9}}
      bond:
        nullable: true
        values: [partner, confidant, sibling, rival]
        fill:
          sql: >-
            CASE WHEN :intimacy >= 100 AND rand() < :intimacy * :intimacy / 9000000.0 THEN CASE CAST(rand() * 4 AS INTEGER)
            WHEN 0 THEN 'partner' WHEN 1 THEN 'confidant' WHEN 2 THEN 'sibling' ELSE 'rival' END END
      friends_since: {type: datetime, fill: {range: [[player_a_id.joined_on, player_b_id.joined_on], now-55d], skew: -0.5}}
      bonded_at:
        type: datetime
        bookkeeping: true
        nullable: true
        fill:
          sql: >-
            CASE WHEN :bond IS NOT NULL
            THEN datetime(julianday(:friends_since) + rand() * (julianday(:now) - 54 - julianday(:friends_since))) END

  blocks:
    key: [player_id, blocked_id]
    rows: {per: player_id, range: [0, 14], skew: 1}
    checks: [player_id <> blocked_id]
    columns:
      player_id: {references: players}
      blocked_id:
        references: players
        fill:
          where: >-
            x.id <> :player_id AND x.id NOT IN (
              SELECT player_b_id FROM friendships WHERE player_a_id = :player_id
              UNION ALL SELECT player_a_id FROM friendships WHERE player_b_id = :player_id)
      reason: {values: [abuse, spam, griefing, other], description: Why the player is blocked.}
      blocked_at: {type: datetime, bookkeeping: true, fill: {range: [now-200d, player_id.last_login_at]}}

  friend_requests:
    description: Requests that await an answer.
    key: [sender_id, recipient_id]
    rows: {per: recipient_id, range: [2, 24], skew: 0.3}
    checks: [sender_id <> recipient_id]
    columns:
      sender_id:
        references: players
        fill:
          where: >-
            x.id <> :recipient_id AND x.id NOT IN (
              SELECT player_b_id FROM friendships WHERE player_a_id = :recipient_id
              UNION ALL SELECT player_a_id FROM friendships WHERE player_b_id = :recipient_id
              UNION ALL SELECT blocked_id FROM blocks WHERE player_id = :recipient_id
              UNION ALL SELECT player_id FROM blocks WHERE blocked_id = :recipient_id)
      recipient_id: {references: players}
      message: {nullable: true, free_text: true, fill: {pattern: "{hello}", nulls: 0.5}}
      sent_at: {type: datetime, fill: {range: [now-55d, sender_id.last_login_at]}}

  gift_items:
    noun: gift item
    label: name
    rows:
      - {name: Paper Rose, gold_price: 50, intimacy_gain: 5}
      - {name: Bubble Tea, gold_price: 120, intimacy_gain: 15}
      - {name: Mooncake, gold_price: 200, intimacy_gain: 25}
      - {name: Mooncake Box, gold_price: 600, intimacy_gain: 80}
      - {name: Sky Lantern, gold_price: 900, intimacy_gain: 125}
    columns:
      id: {generated: true, prefix: itm_}
      name: {unique: true}
      gold_price: {type: integer, min: 0}
      intimacy_gain: {type: integer, min: 0}

  gifts:
    rows:
      sql: >-
        SELECT player_a_id AS sender_id, player_b_id AS recipient_id FROM friendships WHERE intimacy > 250 AND rand() < 0.3
        UNION ALL SELECT player_b_id, player_a_id FROM friendships WHERE intimacy > 250 AND rand() < 0.3
    columns:
      id: {generated: true, prefix: gft_}
      sender_id: {references: players}
      recipient_id: {references: players}
      item_id: {references: gift_items}
      sent_at: {type: datetime, fill: {range: [now-55d, sender_id.last_login_at]}}

  teams:
    label: name
    rows: 7
    columns:
      id: {generated: true, prefix: tm_}
      name: {unique: true, fill: {pattern: "{team}"}}
      motto: {fill: {pattern: "{motto}"}}
      region: {values: *regions}
      min_level: {type: integer, min: 1, fill: {choice: [10, 12, 15]}}
      capacity: {type: integer, min: 1, fill: {choice: [24, 25]}}
      member_count: {type: integer, min: 0, fill: {derive: SELECT count(*) FROM team_members WHERE team_id = x.id}}
      founded_on: {type: date, fill: {range: [now-3y, now-1y]}}
      language: {values: *languages, fill: {sql: "iif(unicode(:name) > 10000 OR unicode(:motto) > 10000, 'Mandarin', 'English')"}}
      focus: {values: [competitive, social]}
      practice_day: {values: [Tuesday, Thursday, Friday, Saturday, Sunday]}
      practice_time: {type: time, fill: {range: ["18:00", "22:00"], step: 30m}}
      trophies: {type: integer, min: 0, fill: {range: [0, 14], skew: 1}}

  team_members:
    noun: team member
    key: player_id
    rows: {per: team_id, range: [18, 20]}
    columns:
      player_id: {references: players, fill: {where: "x.level >= (SELECT min_level FROM teams WHERE id = :team_id)"}}
      team_id: {references: teams}
      role:
        values: [captain, vice_captain, elite, member]
        default: member
        fill: {sql: "CASE WHEN :nth = 1 THEN 'captain' WHEN :nth <= 3 THEN 'vice_captain' WHEN :nth <= 5 THEN 'elite' ELSE 'member' END"}
      weekly_activity:
        type: integer
        min: 0
        default: 0
        fill: {sql: "SELECT iif(last_login_at < datetime(:now, '-7 days'), 0, CAST(20 + 880 * rand() AS INTEGER)) FROM players WHERE id = :player_id"}
      contribution: {type: integer, min: 0, default: 0, fill: {range: [900, 20000], skew: 0.7}}
      joined_at: {type: datetime, fill: {range: [[player_id.joined_on, team_id.founded_on], now-60d]}}

  team_applications:
    noun: application
    rows:
      sql: >-
        SELECT t.id AS team_id, p.id AS player_id FROM teams t JOIN players p ON p.level >= t.min_level
        WHERE p.id NOT IN (SELECT player_id FROM team_members) AND rand() + 0 * p.level * t.capacity < 0.5
    checks: ["(status = 'pending') = (closed_at IS NULL)"]
    columns:
      id: {generated: true, prefix: app_}
      team_id: {references: teams}
      player_id: {references: players}
      message: {nullable: true, free_text: true, description: A note for the team., fill: {pattern: "{pitch}", nulls: 0.3}}
      status: {values: [pending, approved, rejected, withdrawn], default: pending, fill: {choice: {pending: 8, rejected: 1, withdrawn: 1}}}
      applied_at: {type: datetime, fill: {range: [now-55d, player_id.last_login_at]}}
      closed_at:
        type: datetime
        nullable: true
        fill: {sql: "CASE WHEN :status <> 'pending' THEN min(:now, datetime(julianday(:applied_at) + 3 * rand())) END"}
      reviewer_id:
        references: players
        nullable: true
        fill: {where: ":status = 'rejected' AND x.id IN (SELECT player_id FROM team_members WHERE team_id = :team_id AND role LIKE '%captain')"}

  rooms:
    label: name
    rows: 50
    columns:
      id: {generated: true, prefix: rm_}
      name: {description: The room's name., fill: {pattern: "{room}"}}
      host_id: {references: players, unique: true}
      mode: {values: [classic, draft, brawl], description: The game mode.}
      capacity: {type: integer, min: 2, max: 20, description: "Seats for players and spectators, from 2 to 20.", fill: {choice: [14, 16, 18]}}
      created_at: {type: datetime, fill: {range: [[now-55d, host_id.joined_on], host_id.last_login_at], skew: -2}}

  room_members:
    noun: room member
    key: [room_id, player_id]
    rows: {per: room_id, range: [2, 5]}
    columns:
      room_id: {references: rooms, on_delete: cascade}
      player_id:
        references: players
        fill:
          where: >-
            x.id IN (
              SELECT host_id FROM rooms WHERE id = :room_id AND :nth = 1
              UNION ALL SELECT player_b_id FROM rooms JOIN friendships ON player_a_id = host_id WHERE id = :room_id AND :nth > 1
              UNION ALL SELECT player_a_id FROM rooms JOIN friendships ON player_b_id = host_id WHERE id = :room_id AND :nth > 1)
            AND x.last_login_at >= (SELECT created_at FROM rooms WHERE id = :room_id)
      joined_at:
        type: datetime
        fill:
          sql: >-
            SELECT iif(:nth = 1, r.created_at, datetime(julianday(r.created_at) + rand() * (julianday(p.last_login_at) - julianday(r.created_at))))
            FROM rooms r, players p WHERE r.id = :room_id AND p.id = :player_id

  room_invitations:
    noun: invitation
    key: [room_id, invitee_id]
    rows: {per: room_id, range: [5, 8]}
    columns:
      room_id: {references: rooms, on_delete: cascade}
      invitee_id:
        references: players
        fill:
          where: >-
            x.id IN (
              SELECT player_b_id FROM rooms JOIN friendships ON player_a_id = host_id WHERE id = :room_id
              UNION ALL SELECT player_a_id FROM rooms JOIN friendships ON player_b_id = host_id WHERE id = :room_id)
            AND x.id NOT IN (SELECT player_id FROM room_members WHERE room_id = :room_id)
      status: {values: [pending, accepted, declined], default: pending, fill: {choice: {pending: 7, declined: 3}}}
      sent_at: {type: datetime, fill: {range: [room_id.created_at, now]}}

  matches:
    noun: match
    plural: matches
    rows: 900
    checks: ["(status = 'completed') = (winning_side IS NOT NULL)"]
    columns:
      id: {generated: true, prefix: mch_}
      mode: {values: [ranked, casual, practice], fill: {choice: {ranked: 10, casual: 7, practice: 3}}}
      region: {values: *regions}
      status: {values: [completed, cancelled], fill: {choice: {completed: 12, cancelled: 1}}}
      started_at: {type: datetime, unique: true, fill: {range: [now-50d, now-3h]}}
      duration_minutes: {type: integer, min: 0, fill: {sql: "CAST(iif(:status = 'cancelled', 1 + 3 * rand(), 10 + 12 * rand() + 12 * rand()) AS INTEGER)"}}
      winning_side: {values: [blue, red], nullable: true, fill: {sql: "CASE WHEN :status = 'completed' THEN iif(rand() < 0.5, 'blue', 'red') END"}}
      ended_by:
        values: [base destroyed, surrender, disconnect]
        fill: {sql: "CASE WHEN :status = 'cancelled' THEN 'disconnect' WHEN :duration_minutes < 17 AND rand() < 0.6 THEN 'surrender' ELSE 'base destroyed' END"}
      map: {values: [Crown Valley, Sunken Bridge, Training Grounds], fill: {sql: "CASE WHEN :mode = 'practice' THEN 'Training Grounds' WHEN rand() < 0.75 THEN 'Crown Valley' ELSE 'Sunken Bridge' END"}}
      patch: {fill: {sql: "iif(:started_at < '2025-08-26', '14.2', '14.3')"}}
      spectators: {type: integer, min: 0, fill: {range: [0, 12], skew: 3}}

  match_players:
    noun: match player
    key: [match_id, player_id]
    unique: [[match_id, hero_id]]
    rows: {per: match_id, range: [10, 10]}
    columns:
      match_id: {references: matches}
      player_id:
        references: players
        fill:
          where: x.last_login_at > (SELECT started_at FROM matches WHERE id = :match_id)
          prefer: x.region = (SELECT region FROM matches WHERE id = :match_id)
      side: {values: [blue, red], fill: {sql: "iif(:nth % 2, 'blue', 'red')"}}
      hero_id: {references: heroes, fill: {skew: 0.7, where: "x.id IN (SELECT hero_id FROM player_heroes WHERE player_id = :player_id)"}}
      kills: {type: integer, min: 0, fill: {sql: "SELECT CAST(duration_minutes * rand() * iif(winning_side = :side, 0.6, 0.4) AS INTEGER) FROM matches WHERE id = :match_id"}}
      deaths: {type: integer, min: 0, fill: {sql: "SELECT CAST(duration_minutes * rand() * iif(winning_side = :side, 0.4, 0.6) AS INTEGER) FROM matches WHERE id = :match_id"}}
      assists: {type: integer, min: 0, fill: {sql: "SELECT CAST(duration_minutes * rand() * 0.7 AS INTEGER) FROM matches WHERE id = :match_id"}}
      score: {type: decimal, min: 0, fill: {sql: "round(max(1, min(16, 5 + 0.45 * :kills + 0.2 * :assists - 0.35 * :deaths + rand())), 1)"}}
      gold_earned: {type: integer, min: 0, fill: {sql: "SELECT CAST(duration_minutes * (300 + 100 * rand()) AS INTEGER) + 200 * :kills + 60 * :assists FROM matches WHERE id = :match_id"}}
      damage_dealt: {type: integer, min: 0, fill: {sql: "CAST(:gold_earned * (3 + 4 * rand()) AS INTEGER) + 3000 * :kills"}}
      damage_taken: {type: integer, min: 0, fill: {sql: "CAST(:gold_earned * (2 + 4 * rand()) AS INTEGER) + 5000 * :deaths"}}
      hero_level: {type: integer, min: 1, max: 15, fill: {sql: "min(15, 1 + :gold_earned / 700)"}}
      is_mvp:
        type: boolean
        description: The best player of the winning side.
        fill:
          derive: >-
            x.player_id IS (SELECT p.player_id FROM matches m JOIN match_players p ON p.match_id = m.id AND p.side = m.winning_side
            WHERE m.id = x.match_id ORDER BY p.score DESC, p.kills DESC, p.player_id LIMIT 1)

  saved_matches:
    noun: saved match
    plural: saved matches
    key: [player_id, match_id]
    rows: {per: player_id, range: [0, 24]}
    columns:
      player_id: {references: players}
      match_id:
        references: matches
        fill: {where: "x.status = 'completed' AND x.id IN (SELECT match_id FROM match_players WHERE player_id = :player_id)"}
      note: {nullable: true, free_text: true, description: A note to keep with the match., fill: {pattern: "{match_note}", nulls: 0.7}}
      saved_at: {type: datetime, bookkeeping: true, fill: {range: [match_id.started_at+40m, now]}}
