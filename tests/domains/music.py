from tests.domains.cases import GENERATED, Refused, Write, deleted, inserted, recorded, updated

NOW, THEN = "2025-06-15 12:00:00", "2025-05-01 09:00:00"
ACTOR = "mei"
# Leo holds whatever Mei holds, so a tool that forgets whose row it is changes too much.
ROWS = {
    "users": [(name, name.title(), "Sydney", "free", "pop", "2023-01-01") for name in ("mei", "leo")],
    "artists": [(key, key, "pop", "English", "2010-01-01", 9000, 1) for key in ("a1", "a2")],
    "albums": [(f"al{n}", f"a{n}", f"Album {n}", None, "EP", "2020-01-01", 1) for n in (1, 2)],
    "songs": [
        (f"s{n}", f"Song {n}", f"al{n}", f"a{n}", 1, "pop", "English", 200, 120, 0, "2020-01-01", 5)
        for n in (1, 2)
    ],
    "followed_artists": [("mei", "a1", 1, THEN), ("leo", "a1", 1, THEN)],
    "saved_albums": [("mei", "al1", THEN), ("leo", "al1", THEN)],
    "favorite_songs": [("mei", "s1", THEN), ("leo", "s1", THEN)],
    "playlists": [
        ("gym", "mei", "Gym", "Loud.", 1, 1, 1, THEN),
        ("run", "leo", "Run", None, 1, 1, 1, THEN),
        ("chill", "leo", "Chill", None, 1, 0, 0, THEN),
        ("secret", "leo", "Secret", None, 0, 0, 0, THEN),
    ],
    "playlist_songs": [("gym", "s1", THEN), ("run", "s1", THEN)],
    "saved_playlists": [("leo", "gym", THEN), ("mei", "run", THEN)],
    "plays": [
        (key, user, "s1", THEN, 200, "phone") for key, user in (("p1", "mei"), ("p2", "mei"), ("p3", "leo"))
    ],
    "song_ratings": [("mei", "s1", 3, THEN), ("leo", "s1", 3, THEN)],
    "comments": [
        ("c1", "mei", "s1", "Lovely.", 1, THEN),
        ("c2", "leo", "s1", "Agreed.", 1, THEN),
        ("c3", "leo", "s2", "Too long.", 0, THEN),
    ],
    "comment_likes": [("leo", "c1", THEN), ("mei", "c2", THEN)],
    "accounts": [("mei", "good", 0, 0), ("leo", "good", 1, 0)],
    "payments": [("may", "leo", "2025-05-01", 9.99, "card")],
}
NEW_PLAYLIST = {"id": GENERATED, "owner_id": "mei", "song_count": 0, "save_count": 0, "created_at": NOW}

WRITES = [
    Write(
        "create_playlist",
        {"name": "Run"},
        [inserted("playlists", **NEW_PLAYLIST, name="Run", description=None, is_public=0)],
    ),
    Write(
        "create_playlist",
        {"name": "睡前", "description": "Calm.", "is_public": True},
        [inserted("playlists", **NEW_PLAYLIST, name="睡前", description="Calm.", is_public=1)],
    ),
    Write("update_playlist", {"id": "gym", "is_public": False}, [updated("playlists", "gym", is_public=0)]),
    Write(
        "update_playlist",
        {"id": "gym", "name": "Lift", "description": "Heavy."},
        [updated("playlists", "gym", name="Lift", description="Heavy.")],
    ),
    Write(
        "delete_playlist",
        {"id": "gym"},
        [
            deleted("playlists", "gym"),
            deleted("playlist_songs", "gym", "s1"),
            deleted("saved_playlists", "leo", "gym"),
        ],
    ),
    Write(
        "add_song_to_playlist",
        {"playlist_id": "gym", "song_id": "s2"},
        [
            inserted("playlist_songs", playlist_id="gym", song_id="s2", added_at=NOW),
            updated("playlists", "gym", song_count=2),
        ],
    ),
    Write(
        "remove_song_from_playlist",
        {"playlist_id": "gym", "song_id": "s1"},
        [deleted("playlist_songs", "gym", "s1"), updated("playlists", "gym", song_count=0)],
    ),
    Write(
        "save_playlist",
        {"playlist_id": "chill"},
        [
            inserted("saved_playlists", user_id="mei", playlist_id="chill", saved_at=NOW),
            updated("playlists", "chill", save_count=1),
        ],
    ),
    Write(
        "unsave_playlist",
        {"playlist_id": "run"},
        [deleted("saved_playlists", "mei", "run"), updated("playlists", "run", save_count=0)],
    ),
    Write(
        "favorite_song",
        {"song_id": "s2"},
        [inserted("favorite_songs", user_id="mei", song_id="s2", favorited_at=NOW)],
    ),
    Write("unfavorite_song", {"song_id": "s1"}, [deleted("favorite_songs", "mei", "s1")]),
    Write(
        "follow_artist",
        {"artist_id": "a2"},
        [inserted("followed_artists", user_id="mei", artist_id="a2", notify=1, followed_at=NOW)],
    ),
    Write(
        "follow_artist",
        {"artist_id": "a2", "notify": False},
        [inserted("followed_artists", user_id="mei", artist_id="a2", notify=0, followed_at=NOW)],
    ),
    Write(
        "set_artist_notifications",
        {"artist_id": "a1", "notify": False},
        [updated("followed_artists", "mei", "a1", notify=0)],
    ),
    Write("unfollow_artist", {"artist_id": "a1"}, [deleted("followed_artists", "mei", "a1")]),
    Write(
        "save_album",
        {"album_id": "al2"},
        [inserted("saved_albums", user_id="mei", album_id="al2", saved_at=NOW)],
    ),
    Write("unsave_album", {"album_id": "al1"}, [deleted("saved_albums", "mei", "al1")]),
    Write("delete_play", {"id": "p1"}, [deleted("plays", "p1")]),
    Write(
        "rate_song",
        {"song_id": "s2", "stars": 5},
        [inserted("song_ratings", user_id="mei", song_id="s2", stars=5, rated_at=NOW)],
    ),
    Write("change_rating", {"song_id": "s1", "stars": 1}, [updated("song_ratings", "mei", "s1", stars=1)]),
    Write("remove_rating", {"song_id": "s1"}, [deleted("song_ratings", "mei", "s1")]),
    Write(
        "post_comment",
        {"song_id": "s2", "body": "It's good."},
        [
            inserted(
                "comments",
                id=GENERATED,
                user_id="mei",
                song_id="s2",
                body="It's good.",
                like_count=0,
                posted_at=NOW,
            )
        ],
    ),
    Write("delete_comment", {"id": "c1"}, [deleted("comments", "c1"), deleted("comment_likes", "leo", "c1")]),
    Write(
        "like_comment",
        {"comment_id": "c3"},
        [
            inserted("comment_likes", user_id="mei", comment_id="c3", liked_at=NOW),
            updated("comments", "c3", like_count=1),
        ],
    ),
    Write(
        "unlike_comment",
        {"comment_id": "c2"},
        [deleted("comment_likes", "mei", "c2"), updated("comments", "c2", like_count=0)],
    ),
    recorded("issue_refund", "refunds", payment_id="may", percent=50, paid_as="credit"),
    recorded("pause_subscription", "pauses", user_id="leo", weeks=4),
    recorded("hold_comment", "comment_holds", comment_id="c1", reporter_id="leo", days=7),
    recorded("take_down_song", "takedowns", song_id="s2", claimant_id="leo", region="Europe"),
    recorded("refer_to_legal", "legal_referrals", song_id="s2", claimant_id="leo"),
    Write(
        "set_account_standing",
        {"user_id": "leo", "standing": "warned"},
        [updated("accounts", "leo", standing="warned")],
    ),
]

REFUSALS = [
    Refused("create_playlist", {"name": "Gym"}, "already"),
    Refused("create_playlist", {"name": " "}, "name"),
    Refused("update_playlist", {"id": "run", "name": "Mine"}, "yours"),
    Refused("delete_playlist", {"id": "run"}, "yours"),
    Refused("get_playlist", {"id": "secret"}),
    Refused("list_public_playlist_songs", {"playlist_id": "secret"}, "private"),
    Refused("add_song_to_playlist", {"playlist_id": "gym", "song_id": "s1"}, "already"),
    Refused("add_song_to_playlist", {"playlist_id": "gym", "song_id": "s9"}, "s9"),
    Refused("add_song_to_playlist", {"playlist_id": "run", "song_id": "s2"}, "yours"),
    Refused("remove_song_from_playlist", {"playlist_id": "run", "song_id": "s1"}, "yours"),
    Refused("save_playlist", {"playlist_id": "gym"}, "your own"),
    Refused("save_playlist", {"playlist_id": "secret"}, "private"),
    Refused("favorite_song", {"song_id": "s1"}, "already"),
    Refused("set_artist_notifications", {"artist_id": "a2", "notify": False}, "a2"),
    Refused("delete_play", {"id": "p3"}, "yours"),
    Refused("rate_song", {"song_id": "s1", "stars": 5}, "already"),
    Refused("change_rating", {"song_id": "s1", "stars": 0}, "stars"),
    Refused("post_comment", {"song_id": "s1", "body": "a" * 501}, "500"),
    Refused("delete_comment", {"id": "c2"}, "yours"),
    Refused("like_comment", {"comment_id": "c1"}, "your own"),
    Refused("issue_refund", {"payment_id": "may", "percent": 101, "paid_as": "money"}, "percent"),
    Refused("issue_refund", {"payment_id": "june", "percent": 50, "paid_as": "money"}, "june"),
    Refused("pause_subscription", {"user_id": "leo", "weeks": 0}, "weeks"),
    Refused("take_down_song", {"song_id": "s2", "claimant_id": "leo", "region": "Mars"}, "region"),
]
