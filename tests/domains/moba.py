from tests.domains.cases import GENERATED, Refused, Write, deleted, inserted, recorded, updated

NOW, THEN = "2025-09-20 20:00:00", "2025-08-01 09:00:00"
ACTOR = "mei"
# Mei is side B of her friendships with Ann and Bo, and side A of the others.
NAMES = ("ann", "bo", "cy", "dee", "eve", "fay", "gus", "mei", "ned", "oz", "zed")
CLUB, ARENA = ("English", "social", "Friday", "20:00:00", 0), ("Crown Valley", "14.2", 0)
PROFILE = ("online", THEN, "2024-01-01", "English", "phone", 1, "evenings", 0)
ROWS = {
    "ranks": [("gold", "Gold", 3, 0, 999, 300)],
    "players": [
        (name, name.title(), None, "East", 20, n, "gold", "mid", 100, 3000, 500, *PROFILE)
        for n, name in enumerate(NAMES)
    ],
    "heroes": [
        (
            key,
            key,
            key,
            "mage",
            "mid",
            "magic",
            3,
            price,
            f"2023-01-0{n}",
            "Crown",
            "ranged",
            5,
            5,
            5,
            3000,
            350,
        )
        for n, (key, price) in enumerate((("h1", 2800), ("h2", 3000), ("h3", 3001)), 1)
    ],
    "skins": [
        ("s1", "h1", "One", "rare", 480, 1, "2024-01-01", 0, 0),
        ("costly", "h1", "Two", "epic", 880, 1, "2024-01-02", 0, 0),
        ("retired", "h1", "Three", "common", 280, 0, "2024-01-03", 0, 0),
        ("s2", "h2", "Four", "common", 280, 1, "2024-01-04", 0, 0),
    ],
    "player_heroes": [("mei", "h1", 900, 0, THEN), ("ann", "h1", 900, 0, THEN)],
    "friendships": [
        ("ann", "mei", 0, 0, 100, None, THEN, None),
        ("bo", "mei", 0, 0, 99, None, THEN, None),
        ("mei", "ned", 1, 1, 500, "rival", THEN, THEN),
        ("mei", "zed", 0, 0, 300, None, THEN, None),
        ("ann", "zed", 0, 0, 300, None, THEN, None),
    ],
    "blocks": [("mei", "fay", "spam", THEN), ("ann", "fay", "spam", THEN), ("gus", "mei", "other", THEN)],
    "friend_requests": [("cy", "mei", None, THEN), ("cy", "ann", None, THEN), ("mei", "dee", None, THEN)],
    "gift_items": [("tea", "Tea", 120, 15), ("yacht", "Yacht", 3001, 500)],
    "teams": [
        ("owls", "Owls", "Hoot.", "East", 10, 4, 3, "2024-01-01", *CLUB),
        ("foxes", "Foxes", "Run.", "East", 10, 2, 2, "2024-01-01", *CLUB),
        ("elders", "Elders", "Wait.", "East", 21, 9, 1, "2024-01-01", *CLUB),
    ],
    "team_members": [
        (player, team, role, 0, 0, THEN)
        for player, team, role in (
            ("ann", "owls", "captain"),
            ("mei", "owls", "vice_captain"),
            ("bo", "owls", "member"),
            ("ned", "foxes", "captain"),
            ("zed", "foxes", "member"),
            ("gus", "elders", "captain"),
        )
    ],
    "team_applications": [
        ("cy_owls", "owls", "cy", None, "pending", THEN, None, None),
        ("cy_foxes", "foxes", "cy", None, "pending", THEN, None, None),
        ("cy_before", "owls", "cy", None, "rejected", THEN, THEN, "ann"),
        ("dee_foxes", "foxes", "dee", None, "pending", THEN, None, None),
    ],
    "rooms": [("den", "Den", "mei", "draft", 3, THEN), ("loft", "Loft", "ann", "brawl", 2, THEN)],
    "room_members": [("den", "mei", THEN), ("loft", "ann", THEN)],
    "room_invitations": [
        ("den", "ann", "pending", THEN),
        ("den", "bo", "declined", THEN),
        ("loft", "mei", "pending", THEN),
    ],
    "matches": [
        ("m1", "ranked", "East", "completed", "2025-07-01 10:00:00", 20, "blue", "surrender", *ARENA),
        ("m2", "ranked", "East", "completed", "2025-07-02 10:00:00", 20, "blue", "surrender", *ARENA),
        ("void", "ranked", "East", "cancelled", "2025-07-03 10:00:00", 2, None, "disconnect", *ARENA),
    ],
    "match_players": [
        (match, player, "blue", hero, 1, 1, 1, 5.0, 9000, 9000, 9000, 12, 0)
        for match in ("m1", "m2", "void")
        for player, hero in (("mei", "h1"), ("ann", "h2"))
    ],
    "saved_matches": [("mei", "m1", None, THEN), ("ann", "m1", None, THEN)],
    "support_accounts": [("ann", 0), ("mei", 0)],
    "purchases": [("bought", "ann", "h1", "hero", "h1", 2800, "2025-08-01")],
    "cards": [("ace", "Ace")],
    "card_listings": [
        (key, "ace", "zed", price) for key, price in (("free", 10), ("held", 20), ("taken", 30))
    ],
    "card_holds": [("held", "mei"), ("taken", "ann")],
    "cups": [("spring", "mei", "Spring"), ("fall", "ann", "Fall")],
    "cup_squads": [("reds", "spring", "Reds", NOW), ("blues", "fall", "Blues", NOW)],
    "cup_entries": [
        (cup, player, 1500, "top", "mid", NOW, None)
        for cup in ("spring", "fall")
        for player in ("bo", "cy", "dee")
    ],
    "cup_seats": [("reds", "top", "bo", 0), ("reds", "mid", "cy", 1), ("blues", "top", "bo", 0)],
    "leagues": [("north", "mei", "North", 3), ("south", "ann", "South", 3)],
    "referee_bids": [
        (1, "north", "1, 2", 50),
        (2, "north", "2, 3", 60),
        (3, "south", "1", 20),
        (4, "south", "2", 20),
    ],
    "accepted_bids": [(1,), (3,)],
}


def blocked(player):
    return inserted("blocks", player_id="mei", blocked_id=player, reason="abuse", blocked_at=NOW)


WRITES = [
    Write(
        "set_friend_star",
        {"player_id": "ann", "starred": True},
        [updated("friendships", "ann", "mei", b_starred=1)],
    ),
    Write(
        "set_friend_star",
        {"player_id": "ned", "starred": False},
        [updated("friendships", "mei", "ned", a_starred=0)],
    ),
    Write(
        "create_bond",
        {"player_id": "ann", "bond": "sibling"},
        [updated("friendships", "ann", "mei", bond="sibling", bonded_at=NOW)],
    ),
    Write(
        "end_bond", {"player_id": "ned"}, [updated("friendships", "mei", "ned", bond=None, bonded_at=None)]
    ),
    Write("remove_friend", {"player_id": "ann"}, [deleted("friendships", "ann", "mei")]),
    Write("remove_friend", {"player_id": "zed"}, [deleted("friendships", "mei", "zed")]),
    Write(
        "send_friend_request",
        {"recipient_id": "eve", "message": "你好"},
        [inserted("friend_requests", sender_id="mei", recipient_id="eve", message="你好", sent_at=NOW)],
    ),
    Write(
        "accept_friend_request",
        {"sender_id": "cy"},
        [
            deleted("friend_requests", "cy", "mei"),
            inserted(
                "friendships",
                player_a_id="cy",
                player_b_id="mei",
                a_starred=0,
                b_starred=0,
                intimacy=0,
                bond=None,
                friends_since=NOW,
                bonded_at=None,
            ),
        ],
    ),
    Write("decline_friend_request", {"sender_id": "cy"}, [deleted("friend_requests", "cy", "mei")]),
    Write("withdraw_friend_request", {"recipient_id": "dee"}, [deleted("friend_requests", "mei", "dee")]),
    *(
        Write("block_player", {"blocked_id": player, "reason": "abuse"}, [blocked(player), ended])
        for player, ended in (
            ("ann", deleted("friendships", "ann", "mei")),
            ("ned", deleted("friendships", "mei", "ned")),
            ("cy", deleted("friend_requests", "cy", "mei")),
            ("dee", deleted("friend_requests", "mei", "dee")),
        )
    ),
    Write("unblock_player", {"blocked_id": "fay"}, [deleted("blocks", "mei", "fay")]),
    Write(
        "send_gift",
        {"player_id": "ann", "item_id": "tea"},
        [
            inserted("gifts", id=GENERATED, sender_id="mei", recipient_id="ann", item_id="tea", sent_at=NOW),
            updated("players", "mei", gold=2880),
            updated("friendships", "ann", "mei", intimacy=115),
        ],
    ),
    Write(
        "buy_hero",
        {"hero_id": "h2"},
        [
            inserted("player_heroes", player_id="mei", hero_id="h2", mastery=0, is_pinned=0, acquired_at=NOW),
            updated("players", "mei", gold=0),
        ],
    ),
    Write(
        "set_hero_pin",
        {"hero_id": "h1", "is_pinned": True},
        [updated("player_heroes", "mei", "h1", is_pinned=1)],
    ),
    Write(
        "buy_skin",
        {"skin_id": "s1"},
        [
            inserted("player_skins", player_id="mei", skin_id="s1", acquired_at=NOW),
            updated("players", "mei", gems=20),
        ],
    ),
    Write(
        "save_match",
        {"match_id": "m2"},
        [inserted("saved_matches", player_id="mei", match_id="m2", note=None, saved_at=NOW)],
    ),
    Write("unsave_match", {"match_id": "m1"}, [deleted("saved_matches", "mei", "m1")]),
    Write(
        "apply_to_team",
        {"team_id": "owls"},
        [
            inserted(
                "team_applications",
                id=GENERATED,
                team_id="owls",
                player_id="eve",
                message=None,
                status="pending",
                applied_at=NOW,
                closed_at=None,
                reviewer_id=None,
            )
        ],
        actor="eve",
    ),
    Write(
        "approve_application",
        {"player_id": "cy"},
        [
            updated("team_applications", "cy_owls", status="approved", closed_at=NOW, reviewer_id="mei"),
            updated("team_applications", "cy_foxes", status="withdrawn", closed_at=NOW),
            inserted(
                "team_members",
                player_id="cy",
                team_id="owls",
                role="member",
                weekly_activity=0,
                contribution=0,
                joined_at=NOW,
            ),
            updated("teams", "owls", member_count=4),
        ],
    ),
    Write(
        "reject_application",
        {"player_id": "cy"},
        [updated("team_applications", "cy_owls", status="rejected", closed_at=NOW, reviewer_id="mei")],
    ),
    Write(
        "set_member_role", {"player_id": "bo", "role": "elite"}, [updated("team_members", "bo", role="elite")]
    ),
    Write(
        "remove_team_member",
        {"player_id": "bo"},
        [deleted("team_members", "bo"), updated("teams", "owls", member_count=2)],
    ),
    Write(
        "create_room",
        {"name": "五排", "mode": "draft", "capacity": 5},
        [
            inserted(
                "rooms", id=GENERATED, name="五排", host_id="eve", mode="draft", capacity=5, created_at=NOW
            ),
            inserted("room_members", room_id=GENERATED, player_id="eve", joined_at=NOW),
        ],
        actor="eve",
    ),
    Write(
        "dissolve_room",
        {},
        [
            deleted("rooms", "den"),
            deleted("room_members", "den", "mei"),
            deleted("room_invitations", "den", "ann"),
            deleted("room_invitations", "den", "bo"),
        ],
    ),
    Write(
        "invite_to_room",
        {"player_id": "zed"},
        [inserted("room_invitations", room_id="den", invitee_id="zed", status="pending", sent_at=NOW)],
    ),
    Write(
        "answer_invitation",
        {"room_id": "loft", "accept": True},
        [
            updated("room_invitations", "loft", "mei", status="accepted"),
            inserted("room_members", room_id="loft", player_id="mei", joined_at=NOW),
        ],
    ),
    Write(
        "answer_invitation",
        {"room_id": "loft", "accept": False},
        [updated("room_invitations", "loft", "mei", status="declined")],
    ),
    recorded("refund_purchase", "refunds", purchase_id="bought", percent=50, paid_as="balance"),
    recorded("refer_to_engineers", "bug_referrals", purchase_id="bought"),
    recorded(
        "penalize_player",
        "penalties",
        player_id="mei",
        reporter_id="ann",
        match_id="m1",
        penalty="ban",
        days=3,
    ),
    recorded("refer_to_tribunal", "tribunal_referrals", match_id="m1", player_id="ann"),
    recorded("restore_points", "restorations", player_id="ann", match_id="m1", points=15),
    recorded("place_in_team", "placements", player_id="cy", team_id="owls", hero_id="h1", squad="starter"),
    recorded("add_to_waitlist", "waitlist_entries", player_id="cy", team_id="foxes"),
    Write("set_vip", {"player_id": "ann", "is_vip": True}, [updated("support_accounts", "ann", is_vip=1)]),
    Write(
        "hold_listing", {"listing_id": "free"}, [inserted("card_holds", listing_id="free", player_id="mei")]
    ),
    Write("release_hold", {"listing_id": "held"}, [deleted("card_holds", "held")]),
    # Dee plays neither of her lanes, and bid 2 shares a fixture with bid 1. Both are for the caller to notice.
    Write(
        "seat_player",
        {"squad_id": "reds", "lane": "roam", "player_id": "dee"},
        [inserted("cup_seats", squad_id="reds", lane="roam", player_id="dee", is_confirmed=0)],
    ),
    Write("accept_bid", {"bid_number": 2}, [inserted("accepted_bids", bid_number=2)]),
    Write("clear_seat", {"squad_id": "reds", "lane": "top"}, [deleted("cup_seats", "reds", "top")]),
    Write("withdraw_acceptance", {"bid_number": 1}, [deleted("accepted_bids", 1)]),
]

REFUSALS = [
    Refused("set_friend_star", {"player_id": "eve", "starred": True}, "not your friend"),
    Refused("create_bond", {"player_id": "bo", "bond": "rival"}, "at least 100"),
    Refused("create_bond", {"player_id": "ned", "bond": "sibling"}, "End it first"),
    Refused("end_bond", {"player_id": "ann"}, "no bond"),
    Refused("remove_friend", {"player_id": "ned"}, "End it first"),
    Refused("send_friend_request", {"recipient_id": "mei"}, "yourself"),
    Refused("send_friend_request", {"recipient_id": "ann"}, "friends already"),
    Refused("send_friend_request", {"recipient_id": "fay"}, "blocked"),
    Refused("send_friend_request", {"recipient_id": "gus"}, "blocked"),
    Refused("send_friend_request", {"recipient_id": "cy"}, "pending"),
    Refused("accept_friend_request", {"sender_id": "dee"}),
    Refused("block_player", {"blocked_id": "mei", "reason": "spam"}, "yourself"),
    Refused("unblock_player", {"blocked_id": "gus"}),
    Refused("send_gift", {"player_id": "ann", "item_id": "yacht"}, "enough gold"),
    Refused("send_gift", {"player_id": "eve", "item_id": "tea"}, "not your friend"),
    Refused("buy_hero", {"hero_id": "h3"}, "enough gold"),
    Refused("buy_hero", {"hero_id": "h1"}),
    Refused("buy_skin", {"skin_id": "s2"}, "do not own"),
    Refused("buy_skin", {"skin_id": "retired"}, "not on sale"),
    Refused("buy_skin", {"skin_id": "costly"}, "enough gems"),
    Refused("save_match", {"match_id": "void"}, "cancelled"),
    Refused("save_match", {"match_id": "m2"}, "did not play", actor="eve"),
    Refused("apply_to_team", {"team_id": "foxes"}, "in a team already"),
    Refused("apply_to_team", {"team_id": "elders"}, "too low", actor="eve"),
    Refused("apply_to_team", {"team_id": "owls"}, "applied", actor="cy"),
    Refused("list_team_applications", {}, "captain", actor="bo"),
    Refused("approve_application", {"player_id": "cy"}, "captain", actor="bo"),
    Refused("approve_application", {"player_id": "cy"}, "full", actor="ned"),
    Refused("approve_application", {"player_id": "dee"}, "no pending application"),
    Refused("reject_application", {"player_id": "cy"}, "captain", actor="bo"),
    Refused("set_member_role", {"player_id": "zed", "role": "elite"}, "of your team"),
    Refused("remove_team_member", {"player_id": "ann"}, "not a member or elite"),
    Refused("create_room", {"name": "Two", "mode": "draft", "capacity": 5}, "already"),
    Refused("dissolve_room", {}, "do not host", actor="eve"),
    Refused("invite_to_room", {"player_id": "bo"}, "already"),
    Refused("invite_to_room", {"player_id": "eve"}, "not your friend"),
    Refused("invite_to_room", {"player_id": "zed"}, "no free seat", actor="ann"),
    Refused("answer_invitation", {"room_id": "den", "accept": True}, "no pending invitation", actor="bo"),
    Refused("refund_purchase", {"purchase_id": "bought", "percent": 101, "paid_as": "balance"}, "percent"),
    Refused("restore_points", {"player_id": "ann", "match_id": "m1", "points": 0}, "points"),
    Refused("hold_listing", {"listing_id": "taken"}, "Another player holds"),
    Refused("hold_listing", {"listing_id": "held"}, "already"),
    Refused("release_hold", {"listing_id": "taken"}, "yours"),
    Refused("seat_player", {"squad_id": "blues", "lane": "roam", "player_id": "dee"}, "yours"),
    Refused("seat_player", {"squad_id": "reds", "lane": "top", "player_id": "dee"}, "already"),
    Refused("clear_seat", {"squad_id": "blues", "lane": "top"}, "yours"),
    Refused("clear_seat", {"squad_id": "reds", "lane": "mid"}, "confirmed"),
    Refused("accept_bid", {"bid_number": 4}, "yours"),
    Refused("accept_bid", {"bid_number": 1}, "already"),
    Refused("withdraw_acceptance", {"bid_number": 3}, "yours"),
]
