"""Sources, counts and totals from the list and search tools."""

import re
from collections.abc import Iterator
from typing import Any

from ebench.domain import Domain
from ebench.domain.names import plural, quoted, role, words
from ebench.domain.parts import Part, Want
from ebench.environment.statements import search_values
from ebench.tasks.derived import marks, odds, phrases, relations
from ebench.tasks.derived.columns import cell_parts
from ebench.tasks.derived.odds import DerivedPart, Odds
from ebench.tasks.derived.restrictions import aside, restrictions
from ebench.tasks.derived.views import View, literal, take_name, variable, views

Named = Iterator[tuple[str, Part]]
_NO_TOTAL = (
    r"(.* )?(number|no|id|position|rank|sequence|year|level|priority|rating|percent(age)?|rate|unit price)"
)
_ROUNDABOUT = (
    0.2  # the weight of a way to rows that few would take, such as "the stays listed in the charges"
)


def listing_parts(domain: Domain) -> Named:
    for view in views(domain, "search"):
        yield from _search(domain, view, view.name)
    counted = set()
    for view in views(domain, "list"):
        if "query" in view.tool.spec.parameters and not view.required:
            yield from _search(domain, view, f"{view.name}.query")
        if all(argument.references or argument.values for argument in view.required):
            yield from _sources(domain, view)
            yield from _link_parts(domain, view)
            if view.tool.name not in counted:
                counted.add(view.tool.name)
                yield from _child_measures(domain, view)


def _rows_code(view: View, listing: str) -> str:
    fields = ", ".join(f'"{name}": r["{field}"]' for name, field in view.renames.items())
    return f"[{{{fields}}} {listing}]"


def pages_code(view: View, **values: str) -> str:
    arguments = "".join(f", {a.name}={values.get(a.name, take_name(a))}" for a in view.required)
    return f"pages({view.tool.name}{arguments})"


def _key_sql(domain: Domain, view: View) -> str:
    return f"x.{quoted(view.via or domain.tables[view.table].primary_key[0])}"


def _needs(view: View) -> dict[str, Any]:
    return {
        "takes": {take_name(a): Want(row=a.references) for a in view.required if a.references},
        "states": {a.name: a.values for a in view.required if not a.references},
    }


def _search(domain: Domain, view: View, name: str) -> Named:
    spec, label = view.tool.spec, domain.tables[view.table].label
    searchable = label in view.shown and label in (spec.match or [label])
    if view.via or len(view.required) > 1 or not label or not searchable:
        return
    source = view.source_sql(**{key: literal(value) for key, value in search_values("").items()})
    part = DerivedPart(
        kind="source",
        odds=Odds(5),  # a name alone is the plainest way to a row
        of=view.table,
        states={"name": f"SELECT x.{quoted(label)} {source}"},
        sql=f"SELECT {_key_sql(domain, view)} {source} AND trim(x.{quoted(label)}) = trim(:name) COLLATE NOCASE",
        code=_rows_code(view, f"for r in pages({view.tool.name}, query=name)"),
        shows=tuple(view.renames),
        named=(f"{'my' if spec.mine else 'the'} {domain.noun(view.table)} {{name}}",),
    )
    yield name, part


def _selecting(domain: Domain, view: View, argument: str) -> str | None:
    """The reference by which an argument selects the listed rows."""
    table = domain.tables[view.tool.spec.table or ""]
    columns = (c for c in view.tool.spec.by or () if table.fields.get(c) == argument)
    return next((column for column in columns if table.columns[column].references), None)


def _listed(domain: Domain, view: View, noun: str, **owners: str) -> str:
    """What the tool lists, such as "my playlists" or "the albums of {artist}"."""
    of = [f"{{{owners.get(a.name, take_name(a))}}}" for a in view.required if a.references]
    stated = "".join(f' whose {words(a.name)} is "{{{a.name}}}"' for a in view.required if not a.references)
    if len(of) == len(view.required) == 1:
        column = _selecting(domain, view, view.required[0].name)
        if column and relations.needs_role(domain, view.tool.spec.table or "", column):
            relation = phrases.reference_phrase(words(column), f"{'one of ' * bool(owners)}{of[0]}")
            if "{name}" in noun:
                relation = relation.replace("that were", "that was").replace("that report", "that reports")
            return f"the {noun} {relation}"
        if relations.is_quality(domain, parent := view.required[0].references or "") or relations.is_tag(
            domain, parent
        ):
            whose = "my" if view.tool.spec.mine and domain.requests == "plain" else "the"
            return f"{whose} {noun} with {'one of ' * bool(owners)}{of[0]}"
    mine = view.tool.spec.mine and not of
    return f"{'my' if mine else 'the'} {noun}{' of ' * bool(of)}{' and '.join(of)}{stated}"


def _phrase(domain: Domain, view: View, **owners: str) -> str:
    listed, rows = view.tool.spec.table or "", domain.plural(view.table)
    if not view.via:
        return _listed(domain, view, rows, **owners)
    if not view.required and (mark := marks.mark_of(domain, listed, view.tool.spec.mine, view.table)):
        return mark.listed.format(rows)
    parents = [a for a in view.required if a.references]
    whole = _listed(domain, view, domain.plural(listed), **owners)
    renamed = not domain.noun(view.table).endswith(role(view.via).split()[-1])
    renamed |= role(view.via).endswith(f" {domain.noun(view.table)}")  # as "manager employee" does
    if renamed or relations.needs_role(domain, listed, view.via):
        return f"the {rows} listed as {phrases.noun_phrase(role(view.via))} in {whole}"
    if view.once_each and len(parents) == len(view.required) == 1:
        owner = parents[0].references or ""
        slot = owners.get(parents[0].name, take_name(parents[0]))
        if title := relations.standing(domain, listed, view.table, owner):
            return f"the {rows} with {'one of ' * bool(owners)}{{{slot}}} as {title}"
        named = domain.noun(owner).split()[-1] in f"{words(listed)} {domain.noun(listed)}"
        if named and owner != domain.actor and relations.goes_unsaid(domain, listed, owner, view.table):
            if relations.holds_things(domain, owner):
                return f"the {rows} in {{{slot}}}"
            if relations.is_nameless(domain, listed, owner, view.table):
                if relations.is_tag(domain, owner):
                    return f"the {rows} with {'one of ' * bool(owners)}{{{slot}}}"
                return f"the {rows} of {{{slot}}}"
        if title := relations.title_in(domain, listed, owner, view.table):
            return f"the {plural(title)} of {{{slot}}}"
    return whole if domain.plural(listed).endswith(rows) else f"the {rows} listed in {whole}"


def _weight(domain: Domain, view: View) -> float:
    """Rows with names of their own are no list of their parents: nobody asks for "the regions in the stores"."""
    if view.once_each or (view.tool.spec.mine and not view.required):
        return 1
    return 0 if domain.tables[view.tool.spec.table or ""].label else _ROUNDABOUT


def _sources(domain: Domain, view: View) -> Named:
    def source(phrase: str, rows: str, sql: str, **details: Any) -> Part:
        key, phrase = _key_sql(domain, view), phrase + aside(domain, view)
        if view.via and not details.get("states"):  # on a table's own rows, its columns say it better
            details |= {"inside": (f"that are among {phrase}",), "outside": (f"that are not among {phrase}",)}
        details.setdefault("weight", _weight(domain, view))
        details.setdefault("odds", odds.of_listing(domain, view))
        return DerivedPart(
            kind="source",
            of=view.table,
            sql=f"SELECT {key} {sql}",
            code=_rows_code(view, rows),
            shows=tuple(view.renames),
            phrase=(phrase,),
            conditions=restrictions(domain, view),
            **details,
        )

    named = (
        ()
        if view.via or _needs(view)["states"]
        else (_listed(domain, view, f"{domain.noun(view.table)} {{name}}"),)
    )
    rows = f"for r in {pages_code(view)}"
    yield (
        view.name,
        source(_phrase(domain, view), rows, view.source_sql(), named=named, **_needs(view)),
    )
    if len(view.required) == 1 and (parent := view.required[0]).references:
        many = variable(plural(role(parent.name)))
        tables = view.source_sql(**{parent.name: "one.value"}).removeprefix("FROM ")
        sql = f"FROM json_each(:{many}) one, {tables}"
        rows = f"for one in {many} for r in {pages_code(view, **{parent.name: 'one'})}"
        takes = {many: Want(set=parent.references, size=(2, 25))}
        phrase = _phrase(domain, view, **{parent.name: many})
        weight = 0 if relations.is_quality(domain, parent.references) else _weight(domain, view)
        details = {"takes": takes, "tags": ("dependency",), "weight": weight, "odds": odds.NEVER}
        yield f"{view.name}.each", source(phrase, rows, sql, **details)


def _amounts(domain: Domain, view: View) -> Iterator[tuple[str, str]]:
    """The listed table's shown numbers, each with its field."""
    table = domain.tables[view.tool.spec.table or ""]
    for field in view.tool.fields:
        column = table.columns.get(field.path or "")
        plain = column and not (column.references or column.generated or column.nullable or column.internal)
        if (
            field.path
            and plain
            and field.type in ("integer", "decimal")
            and field.path not in table.primary_key
        ):
            yield field.path, field.name


def _aggregates(
    domain: Domain, view: View, name: str, source: str, rows: str, by: str, where: str, **shared: Any
) -> Named:
    """A count and totals over the listed rows whose `by` is the row `x`. In `source` those are `l`."""
    listed = view.tool.spec.table or ""
    shared |= {"kind": "measure", "tags": ("aggregation",), "conditions": restrictions(domain, view)}
    counting = aside(domain, view, "counting only")
    if domain.tables[listed].columns[by].references and relations.needs_role(domain, listed, by):
        said = phrases.role_phrase(by)
        where = said + where if where.startswith(" among") else where + said
    counted = relations.counted_as(domain, listed, by)
    counts = phrases.count_phrases(domain.noun(counted), domain.plural(counted), where)
    own, other = relations.parent_of(domain, listed, by), relations.partner(domain, listed, by)
    far = relations.parent_of(domain, listed, other) if other else None
    if far and (title := relations.title_in(domain, listed, own, far)):
        counts = phrases.count_phrases(title, plural(title), where)
    elif far and (title := relations.standing(domain, listed, far, own)):
        counts = phrases.count_phrases(domain.noun(far), domain.plural(far), f" with them as {title}{where}")
    elif counted != listed and relations.holds_things(domain, counted):
        counts = {
            key: text.replace("that have", "that are in").replace("with the", "in the", 1)
            for key, text in counts.items()
        }
    counts = {key: text + counting for key, text in counts.items()}
    # Nobody picks a status by how many have it, and few count within one other row.
    apt = 0 if relations.is_quality(domain, shared["of"]) else _ROUNDABOUT if shared.get("takes") else 1
    sql = f"(SELECT count(*) {source})"
    likely = odds.NEVER if where else odds.of_count(domain, shared["of"], counted)
    yield (
        f"{name}.count",
        DerivedPart(sql=sql, code=f"len({rows})", weight=apt, odds=likely, **counts, **shared),
    )
    for column, field in _amounts(domain, view):
        what = f"combined {phrases.column_words(domain, listed, column)} over their {domain.plural(listed)}{where}"
        sql = f"(SELECT coalesce(sum(l.{quoted(column)}), 0) {source})"
        code = f'sum([r["{field}"] for r in {rows}])'
        weight = 0 if re.fullmatch(_NO_TOTAL, words(column)) else 0.4 * apt
        totals: dict[str, Any] = {key: text + counting for key, text in phrases.number_phrases(what).items()}
        yield (
            f"{name}.total.{column}",
            DerivedPart(sql=sql, code=code, weight=weight, odds=odds.NEVER, **totals, **shared),
        )


def own_key(domain: Domain, table: str) -> tuple[str, str]:
    """The key of the row `x`, in SQL and in code."""
    spec = domain.tables[table]
    return f"x.{quoted(spec.primary_key[0])}", f'x["{spec.fields[spec.primary_key[0]]}"]'


def _link_parts(domain: Domain, view: View) -> Named:
    """What the listed rows say about the rows that they refer to: when I added a song, how often I played it."""
    if not view.via:
        return
    listed, (key_sql, key_code) = view.tool.spec.table or "", own_key(domain, view.table)
    source = f"FROM (SELECT x.* {view.source_sql()}) l WHERE l.{quoted(view.via)} = {key_sql}"
    rows = f'[r for r in {pages_code(view)} if r["{view.key_field}"] == {key_code}]'
    shared = {"of": view.table, "takes": _needs(view)["takes"]}
    if _needs(view)["states"]:
        return
    if not view.once_each:
        where = " of mine" if view.tool.spec.mine else ""
        if view.required:
            whole = _listed(domain, view, domain.plural(listed))
            owners = whole.removeprefix(f"the {domain.plural(listed)}")
            simple = owners.startswith(" of ") and not relations.needs_role(domain, listed, view.via)
            where = owners if simple else f" among {whole}"
        yield from _aggregates(domain, view, view.name, source, rows, view.via, where, **shared)
        return
    table = domain.tables[listed]
    for field in view.tool.fields:
        if field.path in table.columns and field.path not in (view.via, *table.primary_key):
            sql, code = f"(SELECT l.{quoted(field.path)} {source})", f'{rows}[0]["{field.name}"]'
            name = f"{view.name}.{field.path}"
            yield from cell_parts(domain, name, (listed, field.path), sql, code, within=view.name, **shared)


def _child_measures(domain: Domain, view: View) -> Named:
    """How many rows the tool lists for a parent: the songs in a playlist."""
    if len(view.required) != 1 or not (parent := view.required[0].references):
        return
    argument, (key_sql, key_code) = view.required[0].name, own_key(domain, parent)
    spec = view.tool.spec
    fields = domain.tables[spec.table or ""].fields
    for column in (column for column in spec.by or () if fields[column] == argument):
        every = view.source_sql(**{argument: f"x.{quoted(column)}"})
        source = f"FROM (SELECT x.* {every}) l WHERE l.{quoted(column)} = {key_sql}"
        rows = pages_code(view, **{argument: key_code})
        # Under a parent of mine all rows are mine. Under any other, the tool leaves some out.
        where = " of mine" if spec.mine and not spec.mine.startswith(f"{column}.") else ""
        measures = _aggregates(domain, view, view.tool.name, source, rows, column, where, of=parent)
        for name, part in measures:
            first_page = f'once({view.tool.name}, {argument}={key_code})["total"]'
            yield name, part.model_copy(update={"code": first_page}) if name.endswith(".count") else part
