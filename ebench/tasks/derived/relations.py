"""How two tables are related, and whether a short phrase for it could be taken for another relation."""

import re

from ebench.domain import Domain
from ebench.domain.names import role, singular

_CONTAINERS = (
    r"(.* )?(\w*list|cart|basket|order|invoice|shipment|album|collection|folder|library|queue|board|bundle"
    r"|group|team|department|class|course|project|category|genre|region|warehouse|store|office|room|channel"
    r"|location|column|swimlane|sprint|notebook)"
)

_QUALITIES = r"(.* )?(status|state|stage|priority|severity|type|kind|level|tier|role|rating)"
_PERSONS = (
    r"(?!(order|offer|transfer|answer|filter|folder|number|banner|poster|color|error|cover)$)\w+(er|or|ee|ant)"
    r"|chief|captain|admin|lead|head|host|guest|coach|judge|agent|contact"
)


def holds_things(domain: Domain, table: str) -> bool:
    """Whether people say "in" of a row: in a playlist, but not in an actor."""
    return bool(re.fullmatch(_CONTAINERS, domain.noun(table)))


def has_members(domain: Domain, table: str) -> bool:
    """Whether people join and leave such a row."""
    return domain.noun(table).split()[-1] in ("group", "team", "project", "channel", "board", "club")


def is_quality(domain: Domain, table: str) -> bool:
    """Whether people say that something has such a row, as it has a status."""
    return bool(re.fullmatch(_QUALITIES, domain.noun(table)))


def is_tag(domain: Domain, table: str) -> bool:
    """Whether people put such a row on things, and not things in it."""
    return domain.noun(table).split()[-1] in ("tag", "label", "keyword")


def gathers(domain: Domain, table: str, item: str) -> bool:
    """Whether people bring many such items under one row, as under a tag or in a list."""
    return is_tag(domain, table) or (holds_things(domain, table) and not holds_things(domain, item))


def title_in(domain: Domain, table: str, owner: str, item: str) -> str | None:
    """What a link table makes its items to their owner: `kitchen_chief` makes cooks a kitchen's "chief"."""
    title = domain.noun(table).removeprefix(f"{domain.noun(owner)} ")
    named = title != domain.noun(table) and not is_nameless(domain, table, owner, item)
    rival = any(domain.noun(other) == title for other in domain.tables)
    rival |= any(role(column) == title for column in domain.tables[owner].columns)
    paired = table in pairings(domain, owner, item) and owner != item
    return title if named and paired and not rival and re.fullmatch(_PERSONS, title) else None


def standing(domain: Domain, table: str, owner: str, item: str) -> str | None:
    """As `title_in`, but beside `kitchen_chief` even `kitchen_cook` must say what it makes a cook: a "cook"."""
    titled = any(title_in(domain, other, owner, item) for other in pairings(domain, owner, item))
    plain = titled and is_nameless(domain, table, owner, item)
    return domain.noun(item) if plain else title_in(domain, table, owner, item)


def references_to(domain: Domain, table: str, parent: str) -> list[str]:
    return [name for name, column in domain.tables[table].columns.items() if column.references == parent]


def parent_of(domain: Domain, table: str, column: str) -> str:
    return domain.tables[table].columns[column].references or ""


def is_namesake(domain: Domain, table: str, column: str) -> bool:
    """Whether a reference is called after its table, as `brand_id` is and `assignee_id` is not."""
    parent, what = domain.noun(parent_of(domain, table, column)), role(column)
    # Some mappers call it after both tables, as in `shelf_books`.
    return f" {parent}".endswith(f" {what}") or what == f"{parent} {domain.plural(table)}"


def needs_role(domain: Domain, table: str, column: str) -> bool:
    """Whether "the transfers of a warehouse" leaves open which reference is meant."""
    parent = parent_of(domain, table, column)
    rivals = parent == table or len(references_to(domain, table, parent)) > 1
    return rivals and not is_namesake(domain, table, column)


def is_only_tie(domain: Domain, table: str, column: str) -> bool:
    """Whether "belongs to the brand" can mean nothing but this reference."""
    parent = parent_of(domain, table, column)
    return (
        is_namesake(domain, table, column)
        and references_to(domain, table, parent) == [column]
        and not references_to(domain, parent, table)
        and not pairings(domain, table, parent)
    )


def partner(domain: Domain, table: str, column: str) -> str | None:
    """In a table with one row for a pair of others, the pair's other reference."""
    spec = domain.tables[table]
    for group in (spec.primary_key, *spec.unique_sets):
        if len(group) == 2 and column in group and all(spec.columns[c].references for c in group):
            return group[group[0] == column]
    return None


def pairings(domain: Domain, one: str, other: str) -> set[str]:
    return {
        table
        for table in domain.tables
        for column in references_to(domain, table, one)
        if (second := partner(domain, table, column)) and parent_of(domain, table, second) == other
    }


def is_nameless(domain: Domain, table: str, *ends: str) -> bool:
    """Whether a table is called only after the tables that it links, as `film_actor` is."""
    known = [word for end in ends for word in domain.noun(end).split()]
    said = (word for word in domain.noun(table).split() if word not in ("on", "in", "to"))
    return all(any(k.startswith(singular(word)) for k in known) for word in said)


def goes_unsaid(domain: Domain, table: str, owner: str, item: str) -> bool:
    """Whether "the items of that owner" can only mean those that rows of `table` link to it."""
    if owner == item or references_to(domain, item, owner):
        return False
    if len(references_to(domain, table, owner)) > 1 or len(references_to(domain, table, item)) > 1:
        return False
    return is_nameless(domain, table, owner, item) or not pairings(domain, owner, item) - {table}


def counted_as(domain: Domain, table: str, column: str) -> str:
    """The table whose noun a count under `column` takes: a film has actors, not "film actors"."""
    if other := partner(domain, table, column):
        ends = parent_of(domain, table, column), parent_of(domain, table, other)
        if is_nameless(domain, table, *ends) and goes_unsaid(domain, table, *ends):
            return ends[1]
    return table
