from tests.domains.cases import GENERATED, Refused, Write, deleted, inserted, recorded, updated

NOW, THEN = "2025-09-15 08:00:00", "2025-09-01 09:00:00"
TEN, ELEVEN, NOON = (f"2025-09-16 {hour}:00:00" for hour in (10, 11, 12))
DAY, SLOT = "2025-09-16", {"room_id": "elm", "start_time": "10:30:00"}
ACTOR = "mei"


def person(key, department, manager, status="active"):
    return (
        *(key, key.title(), department, manager, "sz", 5, "Buyer", "Buyer", status),
        *("permanent", "hybrid", "2020-01-06", key),
    )


def meeting(key, organizer, start, end, status="scheduled"):
    return key, organizer, key.title(), None, start, end, status, key, 0, 0, THEN


# Mei heads Finance and Leo heads Talent. Both have meetings, bookings and chats, so a tool that forgets
# whose row it is changes too much.
ROWS = {
    "offices": [("sz", "Shenzhen", "Kapok Tower", "18 Haiyun Road", "China", 28, 340, "2010-01-01")],
    "divisions": [("cor", "Corporate", "COR")],
    "departments": [
        ("fin", "Finance", "cor", "finance", "sz", "mei", "CC-1", 4),
        ("tal", "Talent", "cor", "people", "sz", "leo", "CC-2", 2),
    ],
    "employees": [
        person("mei", "fin", None),
        person("leo", "tal", None),
        person("ana", "fin", "mei"),
        person("bo", "fin", "ana"),
        person("cy", "fin", "ana", "on_leave"),
        person("di", "tal", "leo"),
        person("ex", "fin", "ana", "departed"),
    ],
    "contacts": [("mei", "ana", THEN), ("leo", "ana", THEN)],
    "rooms": [
        ("elm", "Elm", "sz", 2, 3, 1, 1, "in_service"),
        ("oak", "Oak", "sz", 2, 2, 1, 1, "in_service"),
        ("fir", "Fir", "sz", 2, 9, 1, 1, "in_service"),
        ("yew", "Yew", "sz", 2, 9, 1, 1, "maintenance"),
    ],
    "meetings": [
        meeting("budget", "mei", TEN, ELEVEN),
        meeting("audit", "mei", ELEVEN, NOON),
        meeting("dropped", "mei", TEN, ELEVEN, "cancelled"),
        meeting("hiring", "leo", ELEVEN, NOON),
        meeting("offers", "leo", TEN, ELEVEN),
    ],
    "participants": [
        ("budget", "ana", "required", "accepted", None),
        ("budget", "bo", "required", "pending", None),
        ("budget", "cy", "required", "declined", None),
        ("audit", "ana", "required", "accepted", None),
        ("audit", "bo", "required", "pending", None),
        ("hiring", "mei", "required", "accepted", None),
        ("offers", "mei", "required", "pending", None),
    ],
    "bookings": [
        ("b1", "budget", "elm", "mei", TEN, ELEVEN, "confirmed", THEN),
        ("b2", "hiring", "fir", "leo", ELEVEN, NOON, "confirmed", THEN),
        ("b3", "audit", "elm", "mei", ELEVEN, NOON, "cancelled", THEN),
    ],
    "calendar_entries": [
        ("e1", "mei", "budget", "meeting", "Budget", TEN, ELEVEN, "confirmed"),
        ("e2", "ana", "budget", "meeting", "Budget", TEN, ELEVEN, "confirmed"),
        ("e3", "ana", "audit", "meeting", "Audit", ELEVEN, NOON, "confirmed"),
        ("e4", "mei", "hiring", "meeting", "Hiring", ELEVEN, NOON, "confirmed"),
        ("e5", "leo", "hiring", "meeting", "Hiring", ELEVEN, NOON, "confirmed"),
    ],
    "chats": [("crew", "mei", "Crew", None, None, THEN), ("club", "leo", "Club", None, None, THEN)],
    "chat_members": [
        (chat, member, 0, THEN)
        for chat, member in (("crew", "mei"), ("crew", "ana"), ("club", "leo"), ("club", "ana"))
    ],
    "messages": [("m1", "crew", "ana", "Hello.", THEN), ("m2", "club", "ana", "Hello.", THEN)],
    "staff_files": [("ana", 20, "2026-01-01", 0), ("bo", 20, "2026-01-01", 0)],
    "interviews": [
        (key, owner, key.title(), "Kit Lam", "ana", DAY, 60, "09:00:00", "15:00:00", "10:00:00", "elm", "fir")
        for key, owner in (("first", "mei"), ("second", "mei"), ("third", "leo"), ("fourth", "leo"))
    ],
    "interview_slots": [("first", "elm", "10:00:00"), ("third", "fir", "13:00:00")],
}
LATER = {"starts_at": "2025-09-17 17:00:00", "ends_at": "2025-09-17 18:00:00"}


def entry(employee, linked, title, start, end, kind="meeting"):
    cells = {"employee_id": employee, "meeting_id": linked, "kind": kind, "title": title}
    return inserted(
        "calendar_entries", id=GENERATED, **cells, starts_at=start, ends_at=end, status="confirmed"
    )


WRITES = [
    Write(
        "transfer_employee",
        {"id": "bo", "department_id": "tal"},
        [
            updated("employees", "bo", department_id="tal", manager_id="leo"),
            updated("departments", "fin", headcount=3),
            updated("departments", "tal", headcount=3),
            inserted(
                "transfers",
                id=GENERATED,
                employee_id="bo",
                from_department_id="fin",
                to_department_id="tal",
                approved_by="mei",
                transferred_on="2025-09-15",
            ),
        ],
    ),
    Write(
        "add_contact",
        {"employee_id": "bo"},
        [inserted("contacts", owner_id="mei", employee_id="bo", added_at=NOW)],
    ),
    Write("remove_contact", {"employee_id": "ana"}, [deleted("contacts", "mei", "ana")]),
    Write(
        "create_meeting",
        {"title": "Hiring", **LATER},
        [
            inserted(
                "meetings",
                id=GENERATED,
                organizer_id="mei",
                title="Hiring",
                agenda=None,
                **LATER,
                status="scheduled",
                join_code=GENERATED,
                waiting_room=0,
                auto_record=0,
                created_at=NOW,
            )
        ],
    ),
    Write(
        "update_meeting_settings",
        {"id": "budget", "auto_record": True},
        [updated("meetings", "budget", auto_record=1)],
    ),
    Write(
        "reschedule_meeting",
        {"meeting_id": "budget", **LATER},
        [
            updated("meetings", "budget", **LATER),
            updated("calendar_entries", "e1", **LATER),
            updated("calendar_entries", "e2", **LATER),
            updated("bookings", "b1", status="cancelled"),
        ],
    ),
    Write(
        "cancel_meeting",
        {"meeting_id": "budget"},
        [
            updated("meetings", "budget", status="cancelled"),
            updated("calendar_entries", "e1", status="cancelled"),
            updated("calendar_entries", "e2", status="cancelled"),
            updated("bookings", "b1", status="cancelled"),
        ],
    ),
    Write(
        "invite_participant",
        {"meeting_id": "audit", "employee_id": "di"},
        [
            inserted(
                "participants",
                meeting_id="audit",
                employee_id="di",
                role="required",
                response="pending",
                minutes_attended=None,
            )
        ],
    ),
    Write(
        "set_participant_role",
        {"meeting_id": "budget", "employee_id": "ana", "role": "optional"},
        [updated("participants", "budget", "ana", role="optional")],
    ),
    Write(
        "remove_participant",
        {"meeting_id": "budget", "employee_id": "ana"},
        [deleted("participants", "budget", "ana"), deleted("calendar_entries", "e2")],
    ),
    Write(
        "respond_to_invitation",
        {"meeting_id": "hiring", "response": "declined"},
        [updated("participants", "hiring", "mei", response="declined"), deleted("calendar_entries", "e4")],
    ),
    Write(
        "respond_to_invitation",
        {"meeting_id": "hiring", "response": "tentative"},
        [updated("participants", "hiring", "mei", response="tentative")],
    ),
    Write(
        "respond_to_invitation",
        {"meeting_id": "offers", "response": "accepted"},
        [
            updated("participants", "offers", "mei", response="accepted"),
            entry("mei", "offers", "Offers", TEN, ELEVEN),
        ],
    ),
    # Elm is exactly big enough, is taken until this meeting starts, and has a cancelled booking during it.
    Write(
        "book_room",
        {"meeting_id": "audit", "room_id": "elm"},
        [
            inserted(
                "bookings",
                id=GENERATED,
                meeting_id="audit",
                room_id="elm",
                booked_by="mei",
                starts_at=ELEVEN,
                ends_at=NOON,
                status="confirmed",
                created_at=NOW,
            )
        ],
    ),
    Write("release_room", {"meeting_id": "budget"}, [updated("bookings", "b1", status="cancelled")]),
    Write(
        "add_meeting_to_calendar",
        {"meeting_id": "budget", "employee_id": "bo"},
        [entry("bo", "budget", "Budget", TEN, ELEVEN)],
    ),
    Write(
        "add_meeting_to_calendar",
        {"meeting_id": "audit", "employee_id": "mei"},
        [entry("mei", "audit", "Audit", ELEVEN, NOON)],
    ),
    Write(
        "create_calendar_entry",
        {"kind": "focus", "title": "专注", "starts_at": TEN, "ends_at": NOON},
        [entry("mei", None, "专注", TEN, NOON, "focus")],
    ),
    Write("delete_calendar_entry", {"id": "e4"}, [deleted("calendar_entries", "e4")]),
    Write(
        "create_chat",
        {"name": "Club", "meeting_id": "budget"},
        [
            inserted(
                "chats",
                id=GENERATED,
                owner_id="mei",
                name="Club",
                meeting_id="budget",
                announcement=None,
                created_at=NOW,
            ),
            inserted("chat_members", chat_id=GENERATED, employee_id="mei", is_muted=0, joined_at=NOW),
        ],
    ),
    Write(
        "dissolve_chat",
        {"id": "crew"},
        [
            deleted("chats", "crew"),
            deleted("chat_members", "crew", "mei"),
            deleted("chat_members", "crew", "ana"),
            deleted("messages", "m1"),
        ],
    ),
    Write(
        "add_chat_member",
        {"chat_id": "crew", "employee_id": "cy"},
        [inserted("chat_members", chat_id="crew", employee_id="cy", is_muted=0, joined_at=NOW)],
    ),
    Write(
        "remove_chat_member",
        {"chat_id": "crew", "employee_id": "ana"},
        [deleted("chat_members", "crew", "ana")],
    ),
    Write(
        "send_message",
        {"chat_id": "crew", "body": "It's on."},
        [inserted("messages", id=GENERATED, chat_id="crew", sender_id="mei", body="It's on.", sent_at=NOW)],
    ),
    Write(
        "set_leave_allowance",
        {"employee_id": "bo", "leave_allowance": 25},
        [updated("staff_files", "bo", leave_allowance=25)],
    ),
    recorded("grant_leave", "leaves", employee_id="bo", starts_on=DAY, days=3, reason="study", pay="half"),
    recorded("refer_leave", "leave_referrals", employee_id="bo", starts_on=DAY),
    recorded(
        "reserve_room",
        "reservations",
        employee_id="bo",
        room_id="elm",
        day=DAY,
        period="morning",
        purpose="workshop",
        credits=2,
    ),
    recorded("add_to_waitlist", "waitlist_entries", employee_id="bo", room_id="elm", day=DAY),
    Write(
        "approve_transfer",
        {"employee_id": "di", "department_id": "fin", "trial_weeks": 4},
        [
            inserted(
                "transfer_approvals", id=GENERATED, employee_id="di", department_id="fin", trial_weeks=4
            ),
            updated("employees", "di", department_id="fin", manager_id="mei"),
            updated("departments", "fin", headcount=5),
            updated("departments", "tal", headcount=1),
            inserted(
                "transfers",
                id=GENERATED,
                employee_id="di",
                from_department_id="tal",
                to_department_id="fin",
                approved_by="ana",
                transferred_on="2025-09-15",
            ),
        ],
        actor="ana",
    ),
    recorded("refer_transfer", "transfer_referrals", employee_id="bo", department_id="tal"),
    # It clashes with the first interview and with a booking, which is for the caller to notice.
    Write(
        "schedule_interview",
        {"interview_id": "second", **SLOT},
        [inserted("interview_slots", interview_id="second", **SLOT)],
    ),
    Write("unschedule_interview", {"interview_id": "first"}, [deleted("interview_slots", "first")]),
]

REFUSALS = [
    Refused("transfer_employee", {"id": "di", "department_id": "fin"}, "head"),
    Refused("transfer_employee", {"id": "ana", "department_id": "tal"}, "direct reports"),
    Refused("transfer_employee", {"id": "cy", "department_id": "tal"}, "active"),
    Refused("transfer_employee", {"id": "bo", "department_id": "fin"}, "already"),
    Refused("add_contact", {"employee_id": "ex"}, "left"),
    Refused("create_meeting", {"title": "Budget", **LATER}, "already"),
    Refused("create_meeting", {"title": "A", "starts_at": NOON, "ends_at": TEN}, "after the start"),
    Refused("create_meeting", {"title": "A", "starts_at": THEN, "ends_at": "2025-09-01 10:00:00"}, "future"),
    Refused(
        "create_meeting", {"title": "A", "starts_at": TEN, "ends_at": "2025-09-16 18:30:00"}, "working hours"
    ),
    Refused(
        "create_meeting",
        {"title": "A", "starts_at": "2025-09-20 10:00:00", "ends_at": "2025-09-20 11:00:00"},
        "working hours",
    ),
    Refused("update_meeting_settings", {"id": "hiring", "auto_record": True}, "yours"),
    Refused("reschedule_meeting", {"meeting_id": "hiring", **LATER}, "organizer"),
    Refused("cancel_meeting", {"meeting_id": "hiring"}, "organizer"),
    Refused("cancel_meeting", {"meeting_id": "dropped"}, "cancelled"),
    Refused("cancel_meeting", {"meeting_id": "nothing"}, "nothing"),
    Refused("invite_participant", {"meeting_id": "budget", "employee_id": "di"}, "no seat"),
    Refused("invite_participant", {"meeting_id": "audit", "employee_id": "mei"}, "organizer"),
    Refused("invite_participant", {"meeting_id": "audit", "employee_id": "ex"}, "left"),
    Refused("invite_participant", {"meeting_id": "hiring", "employee_id": "bo"}, "organizer"),
    Refused(
        "set_participant_role",
        {"meeting_id": "hiring", "employee_id": "mei", "role": "optional"},
        "organizer",
    ),
    Refused("remove_participant", {"meeting_id": "hiring", "employee_id": "mei"}, "organizer"),
    Refused("respond_to_invitation", {"meeting_id": "hiring", "response": "pending"}, "accepted"),
    Refused("book_room", {"meeting_id": "budget", "room_id": "fir"}, "already"),
    Refused("book_room", {"meeting_id": "audit", "room_id": "fir"}, "taken"),
    Refused("book_room", {"meeting_id": "audit", "room_id": "oak"}, "seats"),
    Refused("book_room", {"meeting_id": "audit", "room_id": "yew"}, "maintenance"),
    Refused("book_room", {"meeting_id": "offers", "room_id": "fir"}, "organizer"),
    Refused("release_room", {"meeting_id": "audit"}, "no room"),
    Refused("add_meeting_to_calendar", {"meeting_id": "budget", "employee_id": "cy"}, "declined"),
    Refused("add_meeting_to_calendar", {"meeting_id": "budget", "employee_id": "ana"}, "already"),
    Refused("create_calendar_entry", {"kind": "meeting", "title": "A", **LATER}, "add_meeting_to_calendar"),
    Refused("delete_calendar_entry", {"id": "e2"}, "yours"),
    Refused("create_chat", {"name": "A", "meeting_id": "hiring"}, "organizer"),
    Refused("dissolve_chat", {"id": "club"}, "yours"),
    Refused("add_chat_member", {"chat_id": "club", "employee_id": "mei"}, "yours"),
    Refused("remove_chat_member", {"chat_id": "crew", "employee_id": "mei"}, "owner"),
    Refused("send_message", {"chat_id": "club", "body": "Hi."}, "not in this chat"),
    Refused("list_messages", {"chat_id": "club"}, "not in this chat"),
    Refused(
        "grant_leave",
        {"employee_id": "bo", "starts_on": DAY, "days": 6, "reason": "study", "pay": "half"},
        "days",
    ),
    Refused(
        "approve_transfer", {"employee_id": "bo", "department_id": "fin", "trial_weeks": 0}, "department_id"
    ),
    Refused("schedule_interview", {"interview_id": "fourth", **SLOT}, "yours"),
    Refused("schedule_interview", {"interview_id": "first", **SLOT}, "already"),
    Refused("unschedule_interview", {"interview_id": "third"}, "yours"),
]
