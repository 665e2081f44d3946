"""The rows that a file inserts into its lookup tables, which are part of the product and not its users' data."""

import re
from itertools import count, filterfalse

from ebench.domain import Cell, Row
from ebench.domain.names import words
from ebench.importing.drafting.dates import is_stamp
from ebench.importing.drafting.lineage import Lineage
from ebench.importing.drafting.outline import Entity, Outline
from ebench.importing.drafting.texts import is_party, kinds_of

_MOST_ROWS = 300  # enough for the countries
_MOST_UNNAMED = 30  # in a table that is a lookup only by its shape
_LISTS = r"(.* )?(country|province|time ?zone|permission|reason|code|rate|queue|option)"
_PRIVATE = (
    r"(first|last|given|family|full|user) ?name|surname|\be ?mail\b|phone$|phone number|mobile|address|birth"
    r"|password|secret|token|api key|credential"
)


def kept_rows(outline: Outline, lineage: Lineage) -> dict[str, list[Row]]:
    """By table. A cell that the file leaves to the database is as the database would set it, if that is known."""
    kept: dict[str, list[Row]] = {}
    for entity in lineage.parents_first:
        if 0 < len(entity.table.inserted) <= _MOST_ROWS and _is_list(outline, entity, kept):
            rows = _completed(entity)
            if rows and _find_parents(entity, rows, kept):
                kept[entity.name] = rows
    return kept


def _is_list(outline: Outline, entity: Entity, kept: dict[str, list[Row]]) -> bool:
    texts = [words(column.name) for column in entity.plain if column.type == "text"]
    if entity is outline.actor or is_party(entity.noun) or re.search(_PRIVATE, "\n".join(texts), re.M):
        return False
    short = outline.is_lookup(entity) and len(entity.table.inserted) <= _MOST_UNNAMED
    pairs = entity.joins and all(link.parent in kept for link in entity.links)
    return bool(pairs or short or kinds_of(entity.noun) or re.fullmatch(_LISTS, entity.noun))


def _completed(entity: Entity) -> list[Row]:
    """Without the rows that the database would refuse, as it does a second `INSERT ... ON CONFLICT`."""
    columns, serial = entity.table.columns, count(1)
    taken: set[tuple[tuple[str, ...], tuple[Cell, ...]]] = set()
    rows = []
    for given in entity.table.inserted:
        row: Row = {}
        # A dump's stamps may be later than the domain's `now`, and than the rows that refer to these.
        for column in filterfalse(is_stamp, columns):
            numbered = column.name == entity.surrogate and column.type == "integer"
            if numbered and given.get(column.name) is None:
                row[column.name] = next(n for n in serial if ((column.name,), (n,)) not in taken)
            elif column.name in given:
                row[column.name] = given[column.name]
            elif column.default is not None or (column.nullable and not column.default_now):
                row[column.name] = column.default
        claims = {(group, tuple(row.get(name) for name in group)) for group in entity.groups}
        claims = {claim for claim in claims if None not in claim[1]}
        allowed = (
            c.nullable if row[c.name] is None else not c.values or row[c.name] in c.values
            for c in columns
            if c.name in row
        )
        if all(allowed) and taken.isdisjoint(claims):
            taken |= claims
            rows.append(row)
    return rows


def _find_parents(entity: Entity, rows: list[Row], kept: dict[str, list[Row]]) -> bool:
    """Whether each reference that the rows give is to a kept row, and in its own table to an earlier one."""
    for link in entity.links:
        for place, row in enumerate(rows):
            cells = [row.get(column) for column in link.columns]
            parents = rows[:place] if link.parent == entity.name else kept.get(link.parent, [])
            if None not in cells and cells not in ([parent.get(to) for to in link.to] for parent in parents):
                return False
    return True
