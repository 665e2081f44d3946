"""Whose rows an operation is about, where its path does not say."""

import re

from ebench.domain import Domain
from ebench.domain.names import words

# Rows with an author or the like are there for others to see.
_SHARED = r"author|creat|sender|reporter|requester|assign|organizer"


def _required_references(domain: Domain, table: str) -> dict[str, str]:
    columns = domain.tables[table].columns.items()
    return {name: spec.references for name, spec in columns if spec.references and not spec.nullable}


def owner_of(domain: Domain, table: str) -> str | None:
    """The one required reference to the acting user."""
    found = [name for name, parent in _required_references(domain, table).items() if parent == domain.actor]
    return found[0] if len(found) == 1 and table != domain.actor else None


def is_private(domain: Domain, table: str, trail: tuple[str, ...] = ()) -> bool:
    """Whether a row hangs on nothing but its user and other private rows: a bookmark, but no comment on a post."""
    owner = owner_of(domain, table)
    if not owner or table in trail or re.search(_SHARED, words(owner)):
        return False
    parents = set(_required_references(domain, table).values()) - {domain.actor}
    return all(is_private(domain, parent, (*trail, table)) for parent in parents)
