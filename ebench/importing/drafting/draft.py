"""From a source to the text of a domain."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from ebench.domain.names import and_list
from ebench.domain.values import stored
from ebench.importing.drafting.links import link_names, with_named_links
from ebench.importing.drafting.outline import Outline
from ebench.importing.drafting.tables import Guesses, table_entry
from ebench.importing.drafting.tools import draft_tools
from ebench.importing.drafting.vocabulary import WORDS
from ebench.importing.drafting.writing import block, comment, flow
from ebench.importing.sources.source import Source

_NOW = "2026-01-15 12:00:00"
_NEVER = "2200"  # a later year stands for "no end", as 9999-01-01 does


def draft_domain(source: Source, *, name: str, actor: str | None, data: str | None) -> str:
    """Commented YAML. `actor` is a table, "none", or None to detect one. `data` is the file of real rows."""
    outline = Outline(with_named_links(source), actor, real_rows=data is not None)
    guesses = Guesses(outline) if data is None else None
    tools, deletes = draft_tools(outline)
    tables = {entity.name: table_entry(outline, entity, guesses, deletes) for entity in outline}
    body = [
        "",
        "tables:",
        *_entries(tables),
        comment("Guessed from the schema. Make them match your product's API: tasks follow from them."),
        "tools:",
        *_entries(tools),
    ]
    if guesses and (rules := guesses.agreements.invariants()):
        note = "Guessed: two paths to one parent agree. To drop one, also remove its column's `where`."
        body += [comment(note), "invariants:", *_entries(rules)]
    text = "\n".join(body)
    if used := {key: entries for key, entries in WORDS.items() if guesses and f"{{{key}}}" in text}:
        body += [comment("Word lists for the fills above."), "words:", *block(used, 1)]
    return "\n".join([*_head(source, outline, name, data), *body]).rstrip() + "\n"


def _entries(entries: dict[str, dict[str, Any]]) -> Iterator[str]:
    for name, entry in entries.items():
        yield from (f"  {flow(name)}:", *block(entry, 2), "")


def _head(source: Source, outline: Outline, name: str, data: str | None) -> Iterator[str]:
    yield comment("Drafted from a database's schema. Edit it freely, and test it with `ebench check`.")
    if data is None:
        yield comment(
            "The rows are made up. At most rough ranges and common categories come from the source."
        )
    if data is None and any(table.inserted for table in source.tables):
        yield comment("Of the rows that the file inserts, those of lookup tables are kept, under `rows`.")
    if outline.left_out:
        yield comment(f"Left out as bookkeeping: {', '.join(outline.left_out)}.")
    for table, names in link_names(source).items():
        yield comment(f"In {table}, {and_list([f'{old} is called {new}' for old, new in names.items()])}.")
    yield from (comment(f"Skipped: {line}") for line in source.skipped)
    yield f"name: {flow(name)}"
    main = sorted(outline, key=lambda entity: -len(outline.children(entity)))[:5]
    yield comment("This opens the system prompt. Add the rules that an agent must know.")
    yield f"description: {flow(f'A system that keeps records of {and_list([e.plural for e in main])}.')}"
    yield f"now: {flow(_NOW if data is None else _after_latest(source, outline))}"
    yield f"requests: plain  {comment('one job and one condition; compound makes harder, less likely tasks')}"
    if data is not None:
        yield f"data: {flow(data)}  {comment('real rows: take care where builds and results go')}"
    if outline.actor:
        yield f"actor: {flow(outline.actor.name)}  {comment('each task is a request from one of these')}"
    else:
        yield comment("No acting user: tools see every row. To have one, draft again with --actor TABLE.")


def _after_latest(source: Source, outline: Outline) -> str:
    latest = ""
    for table in source.tables:
        places = [n for n, column in enumerate(table.columns) if column.type in ("date", "datetime")]
        if not (places and source.rows and table.name in outline.entities):
            continue
        for row in source.rows(table.name):
            for place in places:
                with suppress(ValueError):
                    if latest < (moment := str(stored("datetime", row[place]) or "")) < _NEVER:
                        latest = moment
    return f"{date.fromisoformat(latest[:10]) + timedelta(days=1)} 12:00:00" if latest else _NOW
