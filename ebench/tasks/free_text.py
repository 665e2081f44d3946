"""How much of the text that a solver writes is graded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ebench.domain import Cell, Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.grading import Change, mentions
from ebench.tasks.task import Candidate


def with_free_text(domain: Domain, candidate: Candidate, changes: Sequence[Change]) -> tuple[Change, ...]:
    """The expected changes, marked with the texts that the request leaves open and what they must mention."""
    with_text = {
        name
        for name in {change.table for change in changes}
        if any(
            c.free_text or f"{name}.{key}" in candidate.mentions
            for key, c in domain.tables[name].columns.items()
        )
    }

    def marked(change: Change) -> Change:
        if change.table not in with_text:
            return change
        columns, required, free = domain.tables[change.table].columns, {}, []
        for name, text in _written(change).items():
            place = f"{change.table}.{name}"
            if text in candidate.stated.values() and text not in candidate.mentions.get(place, ()):
                continue  # the request quotes it whole
            if values := _required(candidate, changes, place, text):
                required[name] = values
            if values or (columns[name].free_text and change.op == "insert"):
                free.append(name)
        return replace(change, free=tuple(free), mentions=required)

    return tuple(map(marked, changes))


def _written(change: Change) -> dict[str, Cell]:
    before = change.before
    return {name: cell for name, cell in (change.after or {}).items() if not before or before[name] != cell}


def _required(candidate: Candidate, changes: Sequence[Change], place: str, text: Cell) -> tuple[Cell, ...]:
    """Where several texts go into one column, the oracle's wording shows which value belongs in which."""
    if not (values := candidate.mentions.get(place)):
        return ()
    texts = (cell for c in changes for name, cell in _written(c).items() if f"{c.table}.{name}" == place)
    elsewhere = {value for other in texts for value in values if mentions(other, value)}
    return tuple(value for value in dict.fromkeys(values) if mentions(text, value) or value not in elsewhere)


def mention_problems(domain: Domain, at: Location, asked: Mapping[str, Sequence[Cell]]) -> Iterator[Problem]:
    """The faults in the key `mentions` of a written task or a part."""
    prose = [
        f"{name}.{column}"
        for name, table in domain.tables.items()
        for column, spec in table.columns.items()
        if spec.type == "text" and domain.origins[name, column] == (name, column)
        if not (spec.values or spec.generated or spec.bookkeeping or column in table.primary_key)
    ]
    yield from unknown((*at, "mentions"), asked, prose, "a table.column that holds a solver's own words")
    for place, values in asked.items():
        if not values or any(isinstance(value, bool) or not str(value).strip() for value in values):
            advice = "List names, numbers, dates or times, and put a word such as true in quotes."
            yield Problem((*at, "mentions", place), "needs values that a text can mention", advice)
