"""A table's entry in the draft: its keys, constraints and fills."""

import re
from typing import Any

from ebench.domain.names import identifiers, singular, words
from ebench.domain.values import stored
from ebench.importing.drafting import samples
from ebench.importing.drafting.agreements import Agreements, sql_name
from ebench.importing.drafting.dates import Dates, is_always_set
from ebench.importing.drafting.internals import is_internal
from ebench.importing.drafting.lineage import Lineage
from ebench.importing.drafting.lookups import kept_rows
from ebench.importing.drafting.nouns import is_free_text
from ebench.importing.drafting.outline import Entity, Outline
from ebench.importing.drafting.quantities import declared_range, number_fill
from ebench.importing.drafting.sizes import Sizes
from ebench.importing.drafting.texts import text_fill
from ebench.importing.drafting.writing import Commented
from ebench.importing.sources.source import SourceColumn, SourceForeignKey

DeleteRules = dict[tuple[str, SourceForeignKey], str]
_SEQUENCE = r"(.* )?(line|position|sequence|number|no|num|index|rank|version|order|step|id)"
_EVENT = r"delet|cancel|archiv|clos|complet|resolv|return|revok|terminat"


class Guesses:
    """What made-up rows should be like, as far as that depends on other tables."""

    def __init__(self, outline: Outline) -> None:
        lineage = Lineage(outline)
        self.kept = kept_rows(outline, lineage)
        self.agreements = Agreements(outline, lineage)
        self.sizes = Sizes(outline, lineage, self.agreements, self.kept)
        self.dates = Dates(outline, lineage, self.kept)


def is_generated(entity: Entity, column: SourceColumn) -> bool:
    if column.name in entity.linked or column.type not in ("text", "integer") or column.values:
        return False
    made_up = column.autoincrement and column.name not in entity.limits.columns
    return column.name == entity.surrogate or made_up


def table_entry(
    outline: Outline, entity: Entity, guesses: Guesses | None, deletes: DeleteRules
) -> dict[str, Any]:
    """Without `guesses` the rows are real, so nothing is filled."""
    kept = guesses.kept.get(entity.name, []) if guesses else []
    table, references = entity.table, outline.references(entity)
    columns: dict[str, Any] = {}
    for column in table.columns:
        link = references.get(column.name)
        entry: dict[str, Any] = {"references": link.parent} if link else {}
        notes = []
        if link and (rule := _on_delete(entity, link, deletes)) != "refuse":
            entry["on_delete"] = rule
            notes += ["the source refuses the delete"] * (link.on_delete == "refuse")
        entry |= _constraints(entity, column)
        entry |= {"internal": True} if is_internal(outline, entity, column) else {}
        entry |= _declared_size(entity, column, entry) if guesses else {}
        if guesses and not kept and column.name == entity.label and outline.is_lookup(entity):
            entry["unique"] = True  # or a short list of made-up names would repeat itself
        given = kept and all(column.name in row for row in kept)
        if guesses and not given and (fill := _fill(outline, entity, column, guesses)):
            entry["fill"] = fill
        notes += ["a reference by its name only"] * (link in entity.guessed)
        notes += ["added: the source has no key"] * (entity.added_key and column.name == entity.surrogate)
        columns[column.name] = Commented(entry, "; ".join(notes))
    found = {
        "noun": entity.noun if entity.noun != singular(words(table.name)) else None,
        "label": entity.label,
        "key": list(table.primary_key) if table.primary_key != (table.columns[0].name,) else None,
        "rows": (kept or guesses.sizes.rows[table.name]) if guesses else None,
        "columns": columns,
        "unique": [list(group) for group in entity.groups[1:] if len(group) > 1],
        "checks": list(table.checks),
        "foreign_keys": [
            {"columns": list(link.columns), "references": link.parent, "to": list(link.to)}
            | ({"on_delete": rule} if (rule := _on_delete(entity, link, deletes)) != "refuse" else {})
            for link in entity.links
            if link not in references.values()
        ],
    }
    return {key: value for key, value in found.items() if value}


def _on_delete(entity: Entity, link: SourceForeignKey, deletes: DeleteRules) -> str:
    rule = deletes.get((entity.name, link), link.on_delete)
    return "refuse" if rule == "set_null" and not entity.clearable(link) else rule


def default_of(entity: Entity, column: SourceColumn) -> Any:
    if column.name in entity.linked or is_generated(entity, column):
        return None
    try:
        default = stored(column.type, column.default)
    except ValueError:
        return None
    if default == "" and (column.name == entity.label or any(column.name in g for g in entity.groups)):
        return None  # old MySQL schemas give every text this default, even a name or a key
    if column.values and default not in column.values:
        return None
    return bool(default) if column.type == "boolean" and default is not None else default


def _constraints(entity: Entity, column: SourceColumn) -> dict[str, Any]:
    own = column.name not in entity.linked
    found = {
        "type": own and column.type != "text" and column.type,
        "generated": is_generated(entity, column),
        "nullable": column.nullable,
        "unique": (column.name,) in entity.groups[1:],
        "values": own and column.type != "boolean" and list(column.values),
        "free_text": own and is_free_text(column) and column.name != entity.label,
    }
    default = default_of(entity, column)
    return {key: value for key, value in found.items() if value} | (
        {} if default is None else {"default": default}
    )


def _declared_size(entity: Entity, column: SourceColumn, entry: dict[str, Any]) -> dict[str, Any]:
    """Unless the source's own rows exceed it, as SQLite lets them."""
    if column.name in entity.linked or column.values:
        return {}
    rows = (*(entity.sample.rows if entity.sample else ()), *entity.table.inserted)
    cells = [cell for cell in (entry.get("default"), *(row.get(column.name) for row in rows)) if cell]
    if column.type == "text" and column.max_length and not entry.get("generated"):
        fits = all(len(str(cell)) <= column.max_length for cell in cells)
        return {"max_length": column.max_length} if fits else {}
    if (size := declared_range(column)) and all(size[0] <= float(cell) <= size[1] for cell in cells):
        return {"max": size[1]} if entry.get("generated") else {"min": size[0], "max": size[1]}
    return {}


def _where(entity: Entity, column: SourceColumn, guesses: Guesses) -> dict[str, str]:
    conditions = [found.condition() for found in guesses.agreements.of(entity, column.name)]
    if born := guesses.dates.orders(entity, column.name):
        conditions.append(f"x.{sql_name(born)} <= :{identifiers(c.name for c in entity.table.columns)[born]}")
    return {"where": " AND ".join(conditions)} if conditions else {}


def _fill(outline: Outline, entity: Entity, column: SourceColumn, guesses: Guesses) -> dict[str, Any]:
    per = guesses.sizes.per.get(entity.name)
    if is_generated(entity, column) or (per and column.name in per.columns):
        return {}
    if column.name in entity.linked:
        links = [link for link in entity.links if column.name in link.columns]
        last = all(link.columns[-1] == column.name for link in links)
        return _where(entity, column, guesses) | _nulls(entity, column) if last else {}
    if formula := entity.limits.formulas.get(column.name):
        return {"sql": formula}
    groups = [set(group) for group in entity.groups if column.name in group]
    counted = column.type == "integer" and re.fullmatch(_SEQUENCE, words(column.name)) and not column.values
    ordinal = groups or re.search(r"\b(line (number|no|num)|position|sequence)$", words(column.name))
    free = groups or column.name not in entity.limits.columns
    if counted and per and ordinal and free and all(group > set(per.columns) for group in groups):
        return {"sql": ":nth"}
    named = column.name == entity.label and outline.is_lookup(entity)
    fill = _values(outline, entity, column, guesses, distinct=bool(groups) or named)
    referred = any(column.name in link.to for _, link in outline.children(entity))
    return fill if referred else fill | _nulls(entity, column)


def _values(
    outline: Outline, entity: Entity, column: SourceColumn, guesses: Guesses, *, distinct: bool
) -> dict[str, Any]:
    if column.values:
        shares = {} if distinct or column.type != "text" else samples.categories(entity, column)
        return (
            {"choice": {str(value): shares.get(str(value), 1) for value in column.values}} if shares else {}
        )
    if column.type == "text":
        return text_fill(entity, column, distinct=distinct, lookup=outline.is_lookup(entity))
    if column.type in ("integer", "decimal"):
        return number_fill(entity, column, distinct=distinct)
    if column.type in ("date", "datetime"):
        return guesses.dates.fill(entity, column, distinct=distinct)
    if column.type == "time" and not distinct:
        late = re.search(r"end|clos|finish|until|arriv|\b(to|out)\b", words(column.name))
        return {"range": ["13:00", "20:00"] if late else ["07:00", "12:30"], "step": "30m"}
    return {}


def _nulls(entity: Entity, column: SourceColumn) -> dict[str, float]:
    if is_always_set(entity, column) or column.name == entity.label:
        return {}
    share = samples.null_share(entity, column)
    if column.name in entity.limits.joint:
        share = 0.4  # such a check often asks for one of two columns to be empty
    elif share is None:
        eventual = column.type in ("date", "datetime") and re.search(_EVENT, words(column.name))
        share = 0.6 if eventual else 0.3 if is_free_text(column) else 0.1
    return {"nulls": share} if share else {}
