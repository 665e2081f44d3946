"""The one cell of a row that a small question asks for."""

import re

from ebench.domain import Cell, Domain
from ebench.domain.parts import Part
from ebench.tasks.composer.bindings import Binding, Composition, DeadEnd, Use
from ebench.tasks.composer.naming import reading
from ebench.tasks.composer.wording import fill
from ebench.tasks.derived.phrases import column_words, question_phrase

# A code such as "in_service", a time or a long text could fairly be given in other words.
_ONE_SPELLING = re.compile(r"[^\W\d_]+( [^\W\d_]+){0,2}")


def shown_fields(composition: Composition, row: Binding) -> dict[str, Part]:
    """The columns that can be asked for, since the tools show them."""
    table = row.table or ""
    spec, options = composition.domain.tables[table], {}
    for name, column in spec.columns.items():
        hidden = (
            column.references
            or column.free_text
            or column.internal
            or name in (spec.label, *spec.primary_key)
        )
        if hidden or composition.domain.type_of(table, name) not in ("text", "integer", "decimal"):
            continue
        part = reading(table, name, spec.fields[name])
        if composition.catalog.readable(table, row.source.part.shows, part):
            options[name] = part
    return options


def draw_field(composition: Composition, row: Binding, key: Cell, fields: dict[str, Part]) -> tuple[str, Use]:
    """One in which this row differs from each of those that it is picked from."""
    table, options = row.table or "", [*fields.items()]
    composition.rng.shuffle(options)
    if composition.catalog.plain:
        options.sort(key=lambda option: f"{table}.{option[0]}" not in composition.catalog.about(table))
    for name, part in options:
        field = Use(name, part, {}, composition.variable(name))
        cells = composition.values(field, row.weighed)
        cell = cells.pop(key)
        sayable = _ONE_SPELLING.fullmatch(cell) if isinstance(cell, str) else cell is not None
        if sayable and cell not in cells.values():
            return name, field
    raise DeadEnd


def asking_for(domain: Domain, table: str, column: str, row: str) -> str:
    is_number = domain.type_of(table, column) != "text"
    return fill(question_phrase(column_words(domain, table, column), is_number), {"row": row})
