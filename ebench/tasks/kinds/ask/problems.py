"""The faults in a domain's `asks` that show without rows, and what to try on rows."""

import sqlite3
from collections.abc import Iterator

from ebench.domain import Domain, Problem
from ebench.domain.asks import OTHER, Ask
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.environment.inspection import sql_problems
from ebench.environment.user_tools import ASK_USER
from ebench.tasks.kinds.ask.jobs import GAPS, parameters
from ebench.tasks.kinds.kind import Entry
from ebench.tasks.kinds.templates import SIZE, levels_to_try, slots, template_problems
from ebench.tasks.part_sql import with_sets
from ebench.tasks.written.problems import program_problems

_NEEDS = {"vague": ("question", "reply"), "namesake": ("question", "reply"), "correction": ("undo",)}


def ask_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    if domain.asks and ASK_USER in domain.tools:
        yield Problem(
            ("asks",), f"needs the name {ASK_USER} for a tool of its own", "Rename the domain's tool."
        )
    for name, ask in domain.asks.items():
        at, stated = ("asks", name), parameters(ask)
        if incomplete := list(_key_problems(at, ask)):
            yield from incomplete
            continue
        yield from _wording_problems(at, ask)
        yield from template_problems(domain, connection, at, ask, stated)
        for index, sql in enumerate(ask.namesake):
            known = [SIZE, *ask.states, *ask.samples]
            yield from sql_problems(domain, connection, (*at, "namesake", index), with_sets(sql), known, True)
        if ask.undo:
            yield from program_problems(domain, (*at, "undo"), "oracle", ask.undo.strip(), ["x", *stated])


def ask_entries(domain: Domain) -> Iterator[Entry]:
    for name, ask in domain.asks.items():
        for gap in (gap for gap in GAPS if getattr(ask, gap)):
            alone = ask.model_copy(update={other: () for other in GAPS if other != gap})
            yield Entry(("asks", name, gap), {"asks": {name: alone}}, levels_to_try(ask))


def _key_problems(at: Location, ask: Ask) -> Iterator[Problem]:
    yield from unknown(
        (*at, "fact"), [ask.fact], [name for name in ask.states if name != OTHER], "one of its states"
    )
    if OTHER not in ask.states:
        yield Problem(
            (*at, "states"), f'needs the key "{OTHER}"', "Draw a second value that the fact could have."
        )
    if not (gaps := [gap for gap in GAPS if getattr(ask, gap)]):
        yield Problem(at, 'needs one of "vague", "namesake" and "correction"')
    if ask.namesake and len(gaps) > 1:
        yield Problem((*at, "namesake"), "cannot stand beside vague or correction", "Give it its own entry.")
    for key in dict.fromkeys(key for gap in gaps for key in _NEEDS[gap] if not getattr(ask, key)):
        yield Problem(at, f'needs the key "{key}"')


def _wording_problems(at: Location, ask: Ask) -> Iterator[Problem]:
    fact, rest = {ask.fact}, set(slots(ask.phrase)) - {ask.fact}
    must_and_must_not: dict[str, tuple[set[str], set[str]]] = {
        "phrase": (set(), {*fact, OTHER}) if ask.namesake else (fact, {OTHER}),
        "vague": (rest, {*fact, OTHER}),
        "question": (set(), {*fact, OTHER}),
        "reply": (fact, set()),
        "correction": (fact, set()),
    }
    for key, (needed, withheld) in must_and_must_not.items():
        words = getattr(ask, key) or ()
        for phrase in [words] if isinstance(words, str) else words:
            said = set(slots([phrase]))
            if key != "phrase":
                yield from unknown((*at, key), sorted(said), [SIZE, *ask.states], "one of its states")
            for name in sorted(needed - said):
                yield Problem((*at, key), f"does not mention {{{name}}}")
            for name in sorted(withheld & said):
                yield Problem((*at, key), f"gives away {{{name}}}", "Leave it out.")
