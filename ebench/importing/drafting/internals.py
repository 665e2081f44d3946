"""Columns that a product keeps for itself, and that no user would pick rows by or set."""

import re

from ebench.domain.names import words
from ebench.importing.drafting.outline import Entity, Outline
from ebench.importing.sources.source import SourceColumn

SECRET = r"password|digest|\bhash\b|token|secret|salt"
STAMP = r"creat|updat|modif|added|joined|insert"
_SAVED = (
    r"updat|modif|^(last |date )?(chang|edit)|sync|touch|delet|index|cache|^(time ?stamp|rowversion)$"
    rf"|sign in|confirmation|remember|locked|{SECRET}"
)
_MADE = r"(date )?(creat|insert)\w*( at| on| date| time)?"
_EDITOR = r"(last )?(updated|modified|changed|edited|deleted) by( user)?( id)?|(updater|modifier)( id)?"
_COUNTER = (
    r"((lock|row|record|schema) ?)?version|revision|lft|rgt|(sort|display) ?(order|index|key)|sort"
    r"|(sign in|login|retry) count|failed attempts|.* id"
)
_TRACE = rf"(.* )?(uuid|guid|etag|checksum|fingerprint|ip|ip address|user agent|id)|.*({SECRET}).*"


def is_internal(outline: Outline, entity: Entity, column: SourceColumn) -> bool:
    what = words(column.name)
    if column.name in (*entity.table.primary_key, entity.label) or column.values:
        return False
    if re.fullmatch(_EDITOR, what):
        return column.name != outline.owner(entity)
    if column.name in entity.linked:
        return False
    if column.type in ("date", "datetime"):
        made = re.fullmatch(_MADE, what)
        return not _dates_the_row(outline, entity, column) if made else bool(re.search(_SAVED, what))
    if column.type == "integer":
        cached = any(f" {child.plural} count".endswith(f" {what}") for child, _ in outline.children(entity))
        return (cached and what != "count") or bool(re.fullmatch(_COUNTER, what))
    return column.type == "text" and bool(re.fullmatch(_TRACE, what))


def _dates_the_row(outline: Outline, entity: Entity, made: SourceColumn) -> bool:
    """People ask for last year's comments, but not for last year's labels, nor by when a stay was typed in."""
    others = (c for c in entity.plain if c.type in ("date", "datetime") and c is not made and not c.nullable)
    dated = any(not re.search(_SAVED, words(column.name)) for column in others)
    return not (dated or entity.joins or entity is outline.actor) and bool(outline.upward(entity))
