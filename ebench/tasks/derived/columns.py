"""Conditions and measures on the columns that some tool shows."""

import re
from collections.abc import Iterator
from typing import Any

from ebench.domain import Domain
from ebench.domain.names import plural, quoted, role
from ebench.domain.parts import Part, Want
from ebench.environment.statements import field_name, path_sql
from ebench.tasks.derived import odds, phrases, relations
from ebench.tasks.derived.odds import DerivedPart
from ebench.tasks.derived.views import literal, variable, views

# Nobody picks rows by these: hardly two rows share a value.
_ONE_OFF = (
    r"(.* )?(url|uri|website|home ?page|link|path|image|photo|avatar|slug|e ?mail|phone|fax|extension|uuid"
    r"|(address|street)( ?line)? ?\d?|(zip|postal|post) ?code|(first|middle|last|contact|ship|file|user) ?name)"
)


def column_parts(domain: Domain) -> Iterator[tuple[str, Part]]:
    shown = {(r.table, path): None for r in views(domain, "get", "list", "search") for path in r.shown}
    for table, path in shown:
        if path not in domain.tables[table].primary_key:
            sql, code = path_sql(domain, table, path), f'x["{field_name(domain, table, path)}"]'
            yield from cell_parts(domain, f"{table}.{path}", (table, path), sql, code, of=table)
            if path == domain.tables[table].label and domain.type_of(table, path) == "text":
                yield f"{table}.{path}.word", _keyword(domain, table, path, code)


def _keyword(domain: Domain, table: str, label: str, code: str) -> Part:
    """A word in a row's name. It is stated only if no name has it in another case or inside a longer word."""
    cell, key = f"x.{quoted(label)}", f"x.{quoted(domain.tables[table].primary_key[0])}"
    drawn = f"""
        WITH names(name) AS (SELECT {cell} FROM {quoted(table)} x WHERE {key} IN :rows),
        found(word) AS (
            SELECT substr(name, length(rtrim(name, replace(name, ' ', ''))) + 1) FROM names
            UNION SELECT substr(name, 1, instr(name, ' ') - 1) FROM names WHERE name NOT LIKE '% % %')
        SELECT word FROM found JOIN names ON instr(lower(name), lower(word))
        WHERE length(word) > 3 AND word NOT GLOB '*[^A-Za-z]*' AND lower(word) != {literal(domain.noun(table).split()[-1])}
        GROUP BY word HAVING count(*) > 2 AND min(instr(' ' || name || ' ', ' ' || word || ' ')) ORDER BY word"""
    return DerivedPart(
        kind="condition",
        of=table,
        weight=0,
        odds=odds.of_keyword(domain, table, label),
        states={"word": drawn},
        sql=f"instr(coalesce({cell}, ''), :word) > 0",
        code=f'word in ({code} or "")',
        phrase=(f'that have "{{word}}" in their {phrases.column_words(domain, table, label)}',),
    )


def cell_parts(
    domain: Domain, name: str, cell: tuple[str, str], sql: str, code: str, **shared: Any
) -> Iterator[tuple[str, Part]]:
    """The parts about one cell (a table and a path), which `sql` and `code` read for the row `x`."""
    if any(domain.tables[table].columns[step].internal for table, step in domain.follow(*cell)):
        return
    owner, column = domain.follow(*cell)[-1]
    spec, kind = domain.tables[owner].columns[column], domain.type_of(owner, column)
    what = phrases.cell_words(domain, shared["of"], *cell)
    takes = shared.pop("takes", {})
    likely = odds.of_cell(domain, *cell)
    if "'s " in what and not re.search(r"'s (created|added)", what) and kind != "boolean":
        likely = likely._replace(topic="")  # nobody says "whose membership's date"
    words: dict[str, Any]

    def condition(sql: str, code: str, more: dict[str, Want] | None = None, **details: Any) -> Part:
        details = {"odds": likely, **details, **shared}
        return DerivedPart(kind="condition", sql=sql, code=code, takes=takes | (more or {}), **details)

    if spec.nullable and cell[1] == column and not spec.free_text and kind != "json":  # is {} empty?
        words = phrases.blank_phrases(role(what) if spec.references else phrases.date_noun(what))
        words["odds"] = odds.of_blank(domain, *cell)
        yield f"{name}.missing", condition(f"{sql} IS NULL", f"{code} is None", weight=0.4, **words)
    if spec.references:
        one, many = variable(role(column)), variable(plural(role(column)))
        belongs = cell == (shared["of"], column) and relations.is_only_tie(domain, owner, column)
        quality = relations.is_quality(domain, spec.references)  # people name a status, and filter for none
        tie = "that have " if quality else "that belong to "
        relation = tie if belongs else phrases.reference_phrase(what, "")
        words = {"phrase": f"{relation}{{{one}}}"}
        yield (
            name,
            condition(f"{sql} IS :{one}", f"{code} == {one}", {one: Want(row=spec.references)}, **words),
        )
        words = {"phrase": f"{relation}one of {{{many}}}"}
        wanted = {many: Want(set=spec.references, size=(2, 40))}
        yield (
            f"{name}.each",
            condition(
                f"coalesce({sql} IN :{many}, 0)",
                f"{code} in {many}",
                wanted,
                weight=int(not quality),
                odds=odds.NEVER,
                **words,
            ),
        )
    elif spec.generated or spec.free_text or domain.origins[owner, column] != (owner, column):
        return
    elif kind == "boolean":
        yield name, condition(sql, code, **phrases.flag_phrases(domain, what))
    elif kind in ("integer", "decimal", "date", "datetime"):
        words = phrases.time_phrases(what) if kind.startswith("date") else phrases.number_phrases(what)
        yield (
            name,
            DerivedPart(kind="measure", sql=sql, code=code, takes=takes, odds=likely, **words, **shared),
        )
    elif kind == "text" and not spec.unique and column != domain.tables[owner].label:
        table = domain.tables[shared["of"]]
        drawn = f"SELECT {sql} FROM {quoted(shared['of'])} x WHERE x.{quoted(table.primary_key[0])} IN :rows"
        if not (spec.values or (spec.fill and spec.fill.choice)):
            drawn += " GROUP BY 1 HAVING count(*) > 1"  # one row's own value is no category
        subject = phrases.whose(what)
        words = {"phrase": f'{subject} "{{value}}"', "opposite": f'{subject} not "{{value}}"'}
        if not spec.values and re.fullmatch(_ONE_OFF, what):
            words["weight"] = 0
        if spec.nullable:
            del words["opposite"]  # it would leave open whether an empty cell counts
        test = f"{sql} IS :value", f"{code} == value"
        yield name, condition(*test, states={"value": drawn}, **words)
        if likely.weight and odds.is_progress(phrases.column_words(domain, *cell)):
            found = f"WITH found(value) AS ({drawn}) SELECT value FROM found WHERE lower(value)"
            for key, among in (("spent", "IN"), ("live", "NOT IN")):
                words |= {
                    "weight": 0,
                    "odds": likely._replace(leaning=-1 if key == "spent" else 0, topic=key),
                }
                values = {"value": f"{found} {among} {odds.SPENT}"}
                yield f"{name}.{key}", condition(*test, states=values, **words)
