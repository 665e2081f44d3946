"""The verbs that people have for a flag, and for a table that only links them to other rows.

Only a domain with plain requests uses them, since a change of words would change the tasks of any other.
"""

import re
from typing import NamedTuple

from ebench.domain import Domain
from ebench.tasks.derived import relations

# By state: how to bring it about, how to undo it, and its opposite. {} stands for the rows.
_FLAGS = {
    "active": ("activate {}", "deactivate {}", "inactive"),
    "archived": ("archive {}", "unarchive {}", "not archived"),
    "closed": ("close {}", "reopen {}", "not closed"),
    "disabled": ("disable {}", "re-enable {}", "not disabled"),
    "enabled": ("enable {}", "disable {}", "not enabled"),
    "favorited": ("favorite {}", "unfavorite {}", "not favorited"),
    "favourited": ("favourite {}", "unfavourite {}", "not favourited"),
    "hidden": ("hide {}", "unhide {}", "not hidden"),
    "locked": ("lock {}", "unlock {}", "unlocked"),
    "muted": ("mute {}", "unmute {}", "not muted"),
    "pinned": ("pin {}", "unpin {}", "not pinned"),
    "private": ("make {} private", "mark {} as no longer private", "not private"),
    "public": ("make {} public", "mark {} as no longer public", "not public"),
    "published": ("publish {}", "unpublish {}", "unpublished"),
    "read": ("mark {} as read", "mark {} as unread", "unread"),
    "starred": ("star {}", "unstar {}", "not starred"),
}


class Mark(NamedTuple):
    listed: str
    added: str
    removed: str


MEMBER = Mark("the {} I belong to", "add me to {}", "take me off {}")
# By what a link table is called, less the two tables that it links.
_MARKS = {
    r"star(red)?": Mark("my starred {}", "star {}", "unstar {}"),
    r"favou?rited?": Mark("my favorite {}", "add {} to my favorites", "remove {} from my favorites"),
    r"liked?": Mark("the {} I have liked", "like {}", "remove my like from {}"),
    r"bookmark(ed)?": Mark("my bookmarked {}", "bookmark {}", "remove my bookmark from {}"),
    r"follow(er|ing|ed)?": Mark("the {} I follow", "follow {}", "unfollow {}"),
    r"watch(er|ing)?": Mark("the {} I am watching", "start watching {}", "stop watching {}"),
    r"subscri(ption|ber)": Mark("the {} I subscribe to", "subscribe me to {}", "unsubscribe me from {}"),
    r"unread": Mark("my unread {}", "mark {} as unread", "mark {} as read"),
    r"member(ship)?": MEMBER,
}


def flag_of(domain: Domain, state: str) -> tuple[str, str, str] | None:
    return _FLAGS.get(state) if domain.requests == "plain" else None


def mark_of(domain: Domain, table: str, mine: str | None, item: str) -> Mark | None:
    """What the user's rows of `table` say of an item, unless another table could be meant by the same words."""
    actor = domain.actor if domain.requests == "plain" else None
    if not (actor and mine) or actor == item or mine not in relations.references_to(domain, table, actor):
        return None
    marks = {other: _mark(domain, other, actor, item) for other in relations.pairings(domain, actor, item)}
    found = marks.get(table)
    return found if list(marks.values()).count(found) == 1 else None


def _mark(domain: Domain, table: str, actor: str, item: str) -> Mark | None:
    if relations.is_nameless(domain, table, actor, item):
        return MEMBER if relations.has_members(domain, item) else None
    ends = f"{domain.noun(actor)} {domain.noun(item)} {domain.plural(item)}".split()
    rest = " ".join(word for word in domain.noun(table).split() if word not in ends)
    return next((mark for name, mark in _MARKS.items() if re.fullmatch(name, rest)), None)
