"""Whether a domain's parts are complete, and name things that exist."""

import re
import sqlite3
from collections.abc import Iterator

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import is_identifier, unknown
from ebench.domain.parts import COMPARISONS, WORDING, Part, Want
from ebench.domain.sql import parameters
from ebench.environment.inspection import sql_problems
from ebench.errors import suggest
from ebench.tasks.advice import idle_tools
from ebench.tasks.catalog import RANKS, Catalog, split_form
from ebench.tasks.composer.bindings import per_row_sql
from ebench.tasks.composer.programs import PROVIDED
from ebench.tasks.composer.wording import SLOT
from ebench.tasks.conditions import is_said
from ebench.tasks.free_text import mention_problems
from ebench.tasks.part_code import names_bound, statements
from ebench.tasks.part_sql import with_sets

_TIME = r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?|\d\d:\d\d(:\d\d)?"
_READS = {"sql", "code", "conditions", "near_misses"}
_KEYS_BY_KIND: dict[str | None, set[str]] = {
    "source": _READS | {"of", "shows"},
    "condition": _READS | {"of", "within"},
    "measure": _READS | {"of", "within", "type", "thresholds"},
    "value": _READS,
    "action": {"of", "code", "gives", "actors", "mentions"},
    "recipe": {"do", "actors"},
}
_OPTIONAL = {
    "conditions",
    "near_misses",
    "shows",
    "within",
    "type",
    "thresholds",
    "gives",
    "actors",
    "mentions",
}


def part_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    catalog = Catalog(domain)
    for name, entry in domain.parts.items():
        at = ("parts", name)
        if name not in catalog.parts:
            tool = name.partition(".")[0]
            idle = {problem.at[1]: problem.advice for problem in idle_tools(catalog)}
            advice = (
                f"{tool} yields no action. {idle[tool]}" if tool in idle else suggest(name, catalog.derived)
            )
            yield Problem(at, 'has no "kind", and is not a derived part', advice)
            continue
        part = catalog.parts[name]
        yield from _stray_keys(at, entry, part)
        yield from _reading_problems(catalog, at, entry, part)
        yield from _threshold_problems(at, part)
        incomplete = list(_key_problems(domain, at, part, None if entry.kind else catalog.derived[name]))
        yield from incomplete or (
            *_name_problems(catalog, at, part),
            *_wording_problems(at, part),
            *_program_problems(catalog, connection, at, part),
            *_condition_problems(at, entry, part),
        )


def _stray_keys(at: Location, entry: Part, part: Part) -> Iterator[Problem]:
    own, wording = _KEYS_BY_KIND[part.kind], WORDING[part.kind]
    for key in sorted(
        entry.model_fields_set - {*own, *wording, "kind", "takes", "states", "weight", "leaning", "tags"}
    ):
        instead = ", and call write tools in `code`" * ((part.kind, key) == ("action", "sql"))
        yield Problem((*at, key), f"has no meaning for a part of kind {part.kind}", f"Remove it{instead}.")


def _reading_problems(catalog: Catalog, at: Location, entry: Part, part: Part) -> Iterator[Problem]:
    """The oracle runs an action's code too, and has no tools that read."""
    called = (name for name in catalog.tools_called(entry) if name not in names_bound(entry.code))
    reads = [name for name in called if not catalog.domain.tools[name].writes]
    if part.kind == "action" and reads:
        advice = "Get a row or a value through `takes`, and pass over rows with `skip` or `already`."
        yield Problem((*at, "code"), f"calls {', '.join(reads)}, but an action may only write", advice)


def _threshold_problems(at: Location, part: Part) -> Iterator[Problem]:
    for n in part.thresholds:
        if part.type == "time" and not re.fullmatch(_TIME, str(n)):
            yield Problem(
                (*at, "thresholds"), f'holds "{n}", but the measure gives a time', "Write 2025-12-01."
            )
        elif part.type == "number" and isinstance(n, str):
            yield Problem((*at, "thresholds"), f'holds "{n}", but the measure gives a number')


def _key_problems(domain: Domain, at: Location, part: Part, derived: Part | None) -> Iterator[Problem]:
    own, wording = _KEYS_BY_KIND[part.kind], WORDING[part.kind]
    for key in sorted(own - _OPTIONAL - ({"of"} if part.kind == "action" and not part.gives else set())):
        if not getattr(part, key):
            yield Problem(at, f'needs the key "{key}"')
    if part.kind != "recipe" and not any(getattr(part, key) for key in wording if key != "opening"):
        yield Problem(at, "has no wording", f"Add one of: {', '.join(wording)}.")
    for place, table in [("of", part.of), *(("takes", want.table) for want in part.takes.values())]:
        yield from unknown((*at, place), [table], domain.tables, "a table")
        if table in domain.tables and len(domain.tables[table].primary_key) > 1:
            advice = "Use a table that it refers to."
            yield Problem((*at, place), f"cannot pick rows of {table}, whose key has several columns", advice)
    for name in (*part.takes, *part.states):
        if not is_identifier(name) or name in (*PROVIDED, *domain.tools, "x", "n", "s", "rows", "sql"):
            yield Problem(at, f'cannot call a binding "{name}"', "Rename it.")
    for name, want in part.takes.items():
        kinds = sum(map(bool, (want.set, want.row, want.value)))
        if derived and derived.takes and not kinds:
            advice = f"It takes {', '.join(derived.takes)}. These names follow a table's `noun` and `plural`."
            yield Problem((*at, "takes", name), "is not a binding of this derived part", advice)
        elif kinds != 1:
            yield Problem((*at, "takes", name), 'needs exactly one of "set", "row" and "value"')
    for name, choices in part.states.items():
        if not choices:
            yield Problem((*at, "states", name), "has nothing to draw from")


def _name_problems(catalog: Catalog, at: Location, part: Part) -> Iterator[Problem]:
    def names(table: str | None, *kinds: str) -> list[str]:
        return [n for n, p in catalog.parts.items() if p.kind in kinds and (table is None or p.of == table)]

    yield from mention_problems(catalog.domain, at, part.mentions)
    for place, stated in part.mentions.items():
        yield from unknown((*at, "mentions", place), stated, part.states, "one of the part's states")
    yield from unknown((*at, "within"), part.within, names(part.of, "source"), f"a source of {part.of}")
    yield from unknown(
        (*at, "do"), [name for step in part.do for name in step], names(None, "action"), "an action"
    )
    for name, want in part.takes.items():
        here, table = (*at, "takes", name), want.table
        earlier = [other for other, taken in part.takes.items() if taken.set == table and other != name]
        yield from unknown((*here, "value"), want.value, names(None, "value"), "a value part")
        yield from unknown(
            (*here, "from"), want.sources, names(table, "source") + earlier, f"a source of {table}"
        )
        if want.already:
            tests = names(table, "source", "condition")
            tested = want.already.removeprefix("not ")
            yield from unknown((*here, "already"), [tested], tests, f"a condition or source on {table}")
        for key, entries in _entries(want).items():
            known = names(table, "source", "condition", "measure")
            faults = list(
                unknown((*here, key), [split_form(e)[0] for e in entries], known, f"a part on {table}")
            )
            yield from faults
            for entry in () if faults or key == "among" else entries:
                forms = catalog.skip_forms(want) if key == "skip" else catalog.named_forms(entry)
                if not forms or (forms[0].key in RANKS) != (key in (*RANKS, "ties")):
                    advice = "Once an entry gives a part any wording, it has only that."
                    yield Problem((*here, key), f'uses "{entry}", for which that part has no wording', advice)


def _entries(want: Want) -> dict[str, list[str]]:
    return {
        "where": list(want.where),
        "must": list(want.must),
        "among": list(want.among or ()),
        "ties": list(want.ties),
        "skip": [want.skip] if want.skip else [],
        **{key: [f"{name} {key}" for name in getattr(want, key)] for key in RANKS},
    }


def _wording_problems(at: Location, part: Part) -> Iterator[Problem]:
    bound = [*part.takes, *part.states]
    for key in WORDING[part.kind]:
        own = ["n"] if key in COMPARISONS else ["name"] if key == "named" else []
        in_quotes = ["name"] * (key == "named") + [name for name, want in part.takes.items() if want.table]
        # What a wording leaves out, a solver cannot know. Shared and created bindings may go without saying.
        needed = own + [name for name in part.states if part.kind not in ("action", "recipe")]
        for phrase in getattr(part, key):
            slots = set(SLOT.findall(phrase))
            for name in (name for name in in_quotes if f'"{{{name}}}"' in phrase):
                yield Problem((*at, key), f"puts quotes around {{{name}}}, which has its own", "Remove them.")
            yield from unknown((*at, key), sorted(slots), [*bound, *own, "s"], "a binding here")
            for name in (name for name in needed if name not in slots and (name in own or part.weight)):
                yield Problem((*at, key), f"does not mention {{{name}}}")
    for place, (name, want) in enumerate(part.takes.items()):
        own = ["it"] if want.value else ["it", "source", "where", "rank", "n"]
        stated = [key for key, choices in part.states.items() if not isinstance(choices, str)]
        for phrase in want.say:
            slots, here = set(SLOT.findall(phrase)), (*at, "takes", name, "say")
            yield from unknown(
                here, sorted(slots), [*list(part.takes)[:place], *stated, *own], "a binding here"
            )
            if "it" not in slots and not slots >= {"source", "where"}:
                yield Problem(here, "must mention {it}, or both {source} and {where}")


def _program_problems(
    catalog: Catalog, connection: sqlite3.Connection, at: Location, part: Part
) -> Iterator[Problem]:
    queries: dict[Location, str] = {("sql",): part.sql} | {
        ("near_misses", k): v for k, v in part.near_misses.items()
    }
    if part.kind in ("condition", "measure"):
        queries = {place: per_row_sql(catalog, part, sql) for place, sql in queries.items()}
    queries |= {("states", name): sql for name, sql in part.states.items() if isinstance(sql, str)}
    values = tuple(f"{name}_" for name, want in part.takes.items() if want.value)
    for place, sql in (queries | {("actors",): part.actors or ""}).items():
        known = [
            *part.takes,
            *part.states,
            "rows",
            *(name for name in parameters(sql) if name.startswith(values)),
        ]
        if sql:
            yield from sql_problems(catalog.domain, connection, (*at, *place), with_sets(sql), known)
    try:
        statements(part.code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        yield Problem((*at, "code"), f"is not valid Python: {getattr(error, 'msg', 'it cannot be parsed')}")


def _condition_problems(at: Location, entry: Part, part: Part) -> Iterator[Problem]:
    # SQLGlot is slow to import, and playing a task has no use for it.
    from ebench.tasks.conjuncts import conjuncts, terms

    phrases = [phrase for key in WORDING[part.kind] for phrase in getattr(part, key)]
    for said, test in entry.conditions.items():
        known = [conjunct.sql for conjunct in conjuncts(with_sets(part.sql))]
        if not is_said(said, phrases):
            yield Problem(
                (*at, "conditions", said), "is in none of the part's phrases", "Use their very words."
            )
        if not set(terms(with_sets(test))) <= set(known):
            advice = suggest(test, known) if known else "The SQL has none that can be left out."
            yield Problem(
                (*at, "conditions", said), "is not one of the tests that the SQL joins with AND", advice
            )
