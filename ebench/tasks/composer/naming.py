"""Rows that a request names: one, or a short list."""

from collections import Counter
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from ebench.domain import Cell
from ebench.domain.names import and_list, quoted
from ebench.domain.parts import Part
from ebench.tasks.composer.bindings import Binding, Composition, DeadEnd, Use
from ebench.tasks.conditions import unsaid_conditions

_LONGEST_NAME = 80


def label_part(composition: Composition, table: str) -> Part:
    spec = composition.domain.tables[table]
    if not spec.label:
        raise DeadEnd
    return reading(table, spec.label, spec.fields[spec.label])


@lru_cache(maxsize=256)
def reading(table: str, column: str, field: str) -> Part:
    """The measure that is just this column."""
    return Part(kind="measure", of=table, sql=f"x.{quoted(column)}", code=f'x["{field}"]')


def name_row(
    composition: Composition, binding: Binding, rows: Sequence[Cell], among: Container[Cell]
) -> None:
    """Makes the binding, which holds its source's rows so far, one of those `among` whose name is its own."""
    table = binding.table or ""
    label = Use("label", label_part(composition, table), {}, composition.variable("label"))
    names = composition.values(label, rows)
    # "My meeting X" does not say "upcoming", so a past one must not share the name either.
    unsaid = unsaid_conditions(binding.source.part, "named")
    rivals = composition.values(label, composition.keys(binding.source.ignoring(*unsaid))) if unsaid else {}
    counts = Counter(str(name).strip().lower() for name in (rivals | names).values())
    options = [
        key
        for key, name in names.items()
        if name and counts[str(name).strip().lower()] == 1
        if key in among and (table, key) not in composition.picked
    ]
    if not options or not composition.catalog.readable(table, binding.source.part.shows, label.part):
        raise DeadEnd
    binding.value = composition.rng.choice(options)
    name = binding.source.bound.get("name") or composition.state("name", names[binding.value])
    binding.words = binding.source.word(composition.rng, "named", name=f'"{name.value}"')
    binding.shape += " by name"
    binding.needs.append(name)
    binding.uses.append(label)
    binding.lines.append(f"{binding.variable} = _named({label.call(binding.variable)}, {name.variable})")


def named_rows(composition: Composition, table: str, pool: Sequence[Cell], size: int) -> Binding:
    """A set of rows from the pool, as in `the songs "A" and "B"`."""
    label = Use("label", label_part(composition, table), {}, "")
    drawn = composition.rng.sample(pool, min(len(pool), 3 * size))
    names = {
        key: name
        for key, name in composition.values(label, drawn).items()
        if isinstance(name, str) and name == " ".join(name.split()) and len(name) <= _LONGEST_NAME
    }
    for finder in composition.catalog.finders.get(table, ()):
        rows: list[Binding] = []
        for key in (key for key in drawn if key in names):
            with suppress(DeadEnd):
                rows.append(_found_by(composition, finder, key, names[key]))
            if len(rows) == size:
                return _listed(composition, rows, [names[row.value] for row in rows])
    raise DeadEnd


def _found_by(composition: Composition, finder: str, key: Cell, name: str) -> Binding:
    part = composition.catalog.parts[finder]
    bound = {state: composition.state(state, name) for state in part.states}
    source = Use(finder, part, bound, composition.variable(finder))
    row = Binding(composition.variable("row"), None, "", finder, table=part.of, uses=[source])
    name_row(composition, row, composition.keys(source), among=[key])
    return row


def _listed(composition: Composition, rows: Sequence[Binding], names: Sequence[str]) -> Binding:
    first, domain, table = rows[0], composition.domain, rows[0].table or ""
    said, words = [f'"{name}"' for name in names], first.words
    if len(said) > 1:
        before, _, after = words.partition(said[0])
        if domain.noun(table) not in before + after:
            raise DeadEnd
        before, after = (part.replace(domain.noun(table), domain.plural(table)) for part in (before, after))
        words = f"{before}{and_list(said)}{after}"
    listed = Binding(
        composition.variable("rows"), [row.value for row in rows], words, first.shape, table=table
    )
    # The first row's functions serve them all, and a source that takes no name is read once.
    (source, label), read = first.uses, composition.variable("names")
    lookups = dict.fromkeys(replace(source, bound=row.source.bound).call() for row in rows)
    source.words, listed.uses, listed.calls = words, [source, label], len(lookups)
    listed.needs = [name for row in rows for name in row.needs]
    found = ", ".join(f"_named({read}, {name.variable})" for name in listed.needs)
    listed.lines = [f"{read} = {label.call(' + '.join(lookups))}", f"{listed.variable} = [{found}]"]
    return listed
