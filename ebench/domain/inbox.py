"""The tables and tools that a domain gets with a `desk`: its inbox and its handbook."""

from typing import Any

from ebench.domain.base import Problem
from ebench.domain.document import Document

CASES, MESSAGES, HANDBOOK = "desk_cases", "desk_messages", "desk_handbook"
LIST_MESSAGES, READ_HANDBOOK, SEARCH_HANDBOOK = "list_inbox", "read_handbook", "search_handbook"
NAMES = {"tables": (CASES, MESSAGES, HANDBOOK), "tools": (LIST_MESSAGES, READ_HANDBOOK, SEARCH_HANDBOOK)}


def add_inbox(document: Document) -> None:
    """Adds them to a domain file's content. A build stores them with its own."""
    data = document.data
    tables, actor = data.get("tables"), data.get("actor")
    if not (data.get("desk") and isinstance(tables, dict) and isinstance(data.get("tools"), dict)):
        return
    if actor is None:
        document.refuse([Problem(("desk",), "needs an `actor`: the table of the people who write to it")])
    if not isinstance(actor, str) or not isinstance(tables.get(actor), dict):
        return  # refused later, with its cause
    label = tables[actor].get("label")
    for section, entries in {"tables": _tables(str(actor)), "tools": _tools(label)}.items():
        taken = (name for name in entries if name in data[section])
        document.refuse(
            Problem((section, name), "is a name that the desk needs", "Rename it.") for name in taken
        )
        data[section] |= {name: entry | {"only_for": "cases"} for name, entry in entries.items()}


def _tables(people: str) -> dict[str, dict[str, Any]]:
    sender = {"references": people, "on_delete": "cascade"}
    case = {"references": CASES, "on_delete": "cascade"}
    return {
        CASES: {"noun": "case", "rows": 0, "columns": {"number": {}, "sender_id": sender}},
        MESSAGES: {
            "noun": "message",
            "rows": 0,
            "key": ["case", "sent_at"],
            "columns": {"case": case, "sent_at": {"type": "datetime"}, "sender_id": sender, "text": {}},
        },
        HANDBOOK: {
            "noun": "rule",
            "rows": 0,
            "columns": {"rule": {}, "place": {"type": "integer"}, "chapter": {}, "text": {}},
        },
    }


def _tools(label: object) -> dict[str, dict[str, Any]]:
    rules = {"table": HANDBOOK, "show": ["rule", "chapter", "text"], "sort": "place"}
    return {
        LIST_MESSAGES: {
            "kind": "list",
            "table": MESSAGES,
            "description": "Lists the messages of the desk's open cases, oldest first.",
            "show": ["case", "sent_at", "sender_id", *([f"sender_id.{label}"] if label else []), "text"],
            "sort": "sent_at",
        },
        READ_HANDBOOK: rules
        | {
            "kind": "list",
            "filters": "chapter",
            "description": "Lists the handbook's rules, or one chapter's.",
        },
        SEARCH_HANDBOOK: rules
        | {
            "kind": "search",
            "match": "text",
            "description": "Finds the handbook's rules that hold a phrase.",
        },
    }
