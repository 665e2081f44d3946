"""A product's likely tools, the most useful first, until there are enough."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ebench.domain.names import identifiers, quoted, role, words
from ebench.importing.drafting.internals import SECRET, STAMP, is_internal
from ebench.importing.drafting.nouns import is_free_text
from ebench.importing.drafting.outline import Entity, Outline
from ebench.importing.drafting.tables import DeleteRules, default_of, is_generated
from ebench.importing.drafting.texts import is_place, kinds_of
from ebench.importing.sources.source import SourceColumn
from ebench.tasks.derived import is_machine_kept, is_state

MOST_TOOLS = 40
_PAGE = 10
_BROWSED = 200  # tables in one query: SQLite allows 500 parts in a UNION
_MOST_EDITED = 5
_LAST_RESORT = 9
_PROGRESS = r"\b(status|state|stage|phase)$"
_ASSIGNED = r"assign|\b(owner|rep|agent|manager|reviewer|handler|responsible)\b"
_AUTHOR = r"creat|author|sender|reporter|requester"
_INBORN = r"\b(kind|type|gender|sex|source|channel|currency|method)$"


@dataclass(frozen=True, eq=False)
class Offer:
    name: str
    spec: dict[str, Any]
    entity: Entity
    delay: float
    """How many places it waits behind its table's first tool."""


def draft_tools(outline: Outline) -> tuple[dict[str, dict[str, Any]], DeleteRules]:
    """The tools, and the references whose delete rule must change for them to work."""
    ranked = sorted(outline, key=lambda entity: -_weight(outline, entity))
    offers = [offer for entity in ranked for offer in _offers(outline, entity)]
    chosen: list[Offer] = []
    for offer in sorted(offers, key=lambda offer: ranked.index(offer.entity) + offer.delay):
        if len(chosen) == MOST_TOOLS:
            break
        more = _with_needs(outline, offer, offers, chosen)
        # Each table left unreached still needs a tool, up to a point; beyond it they share one.
        if len(more) + min(len(_unreached(outline, more)), MOST_TOOLS // 4) <= MOST_TOOLS:
            chosen = more
    for entity in ranked:
        if len(chosen) < MOST_TOOLS and entity in _unreached(outline, chosen):
            chosen.append(next(offer for offer in offers if offer.entity is entity))
    chosen.sort(key=lambda offer: list(outline.entities).index(offer.entity.name))
    tools: dict[str, dict[str, Any]] = {}
    for offer in chosen:
        name = base = identifiers([offer.name])[offer.name]
        while name in tools:
            name = f"{base}_{len(tools) + len(name)}"
        tools[name] = offer.spec
    rest = _unreached(outline, chosen)
    for start in range(0, len(rest), _BROWSED):
        tools[f"browse_table{f'_{start}' * bool(start)}"] = _browser(rest[start : start + _BROWSED])
    deletes: DeleteRules = {}
    for offer in chosen:
        if offer.spec["kind"] == "delete":
            deletes |= _delete_rules(outline, offer.entity) or {}
    return tools, deletes


def _with_needs(outline: Outline, offer: Offer, offers: list[Offer], chosen: list[Offer]) -> list[Offer]:
    """A tool is of no use without others that list its rows, and those whose keys it takes."""
    if offer in chosen:
        return chosen
    chosen, links = [*chosen, offer], outline.references(offer.entity)
    taken = [*offer.spec.get("by", ()), *offer.spec.get("takes", ())]
    for name in (offer.entity.name, *(links[column].parent for column in taken if column in links)):
        first = next(other for other in offers if other.entity.name == name)
        chosen = _with_needs(outline, first, offers, chosen)
    return chosen


def _weight(outline: Outline, entity: Entity) -> float:
    if entity.sample and not entity.sample.count and any(e.sample and e.sample.count for e in outline):
        return -10
    if is_machine_kept(entity.noun) and not outline.children(entity):
        return -5
    if outline.is_lookup(entity):
        return -1
    owner = outline.owner(entity)
    ties = min(len(outline.children(entity)), 4) + min(len(entity.links), 2) + min(len(entity.plain), 6) / 3
    return ties + 3 * entity.joins + (0 if not owner else 2 if "." in owner else 4)


def _unreached(outline: Outline, offers: list[Offer]) -> list[Entity]:
    reached = {offer.entity.name for offer in offers}
    for offer in offers:
        links, shown = outline.references(offer.entity), offer.spec.get("show", ())
        reached |= {link.parent for c, link in links.items() if any(p.startswith(f"{c}.") for p in shown)}
    return [entity for entity in outline if entity.name not in reached and entity is not outline.actor]


def _browser(entities: list[Entity]) -> dict[str, Any]:
    def text(name: str) -> str:
        return "'" + name.replace("'", "''") + "'"

    selects = [
        f"SELECT json_object({', '.join(f'{text(c.name)}, {quoted(c.name)}' for c in _visible(e)[:40])}) AS record "
        f"FROM {quoted(e.name)} WHERE :table_name = {text(e.name)}"
        for e in entities
    ]
    return {
        "kind": "sql",
        "description": "Lists the records of a table that has no tool of its own.",
        "parameters": {"table_name": {"values": [entity.name for entity in entities]}},
        "query": "\nUNION ALL ".join(selects),
    }


def _delete_rules(outline: Outline, entity: Entity, trail: tuple[Entity, ...] = ()) -> DeleteRules | None:
    """Delete rules under which a row can go, or None if rows that are not its own would go too."""
    rules: DeleteRules = {}
    if entity in trail or entity is outline.actor or len(trail) > 1:
        return None
    for child, link in outline.children(entity):
        at_home = outline.home(child) == link
        loose = child.clearable(link) and not set(link.columns) & child.limits.joint
        # Lines go with their order, but an artist's albums are worth more than the artist's row.
        minor = (at_home or (child.joins and not child.plain)) and not (trail or outline.children(child))
        if loose and (link.on_delete == "set_null" or (link.on_delete == "refuse" and not at_home)):
            rules[child.name, link] = "set_null"
        elif child is entity and link.on_delete == "cascade":
            continue
        elif link.on_delete == "cascade" or minor:
            if (below := _delete_rules(outline, child, (*trail, entity))) is None:
                return None
            rules |= below | {(child.name, link): "cascade"}
        else:
            return None
    return rules


def _visible(entity: Entity) -> list[SourceColumn]:
    hidden = [c for c in entity.plain if c.type == "blob" or re.search(SECRET, words(c.name))]
    return [c for c in entity.table.columns if c not in hidden or c.name in entity.table.primary_key]


def _with_labels(outline: Outline, entity: Entity, columns: list[str]) -> list[str]:
    links, shown = outline.references(entity), []
    for column in dict.fromkeys(columns):
        shown.append(column)
        parent = outline.entities[links[column].parent] if column in links and "." not in column else None
        if parent and parent.label and parent.label not in parent.table.primary_key:
            shown.append(f"{column}.{parent.label}")
    return shown


def _editable(outline: Outline, entity: Entity) -> list[str]:
    """Columns to which one might give the same value in many rows, those that matter most first."""
    fixed = {c for group in entity.groups for c in group} | entity.limits.joint | {entity.label}
    fixed |= {(outline.owner(entity) or "").partition(".")[0]}
    fixed |= {c for link in entity.links if not outline.simple(link) for c in link.columns}
    ranks = {
        column.name: rank
        for column in _visible(entity)
        if not (column.name in fixed or is_generated(entity, column) or is_free_text(column))
        if not is_internal(outline, entity, column) and (rank := _rank(outline, entity, column)) is not None
    }
    ranked = sorted(ranks, key=lambda name: ranks[name])
    return [name for name in ranked if ranks[name] < _LAST_RESORT][:_MOST_EDITED] or ranked[:2]


def _rank(outline: Outline, entity: Entity, column: SourceColumn) -> int | None:
    what = role(column.name)
    if link := outline.references(entity).get(column.name):
        parent = outline.entities[link.parent]
        if not parent.label or parent is entity or re.search(_AUTHOR, what):
            return None
        if re.search(_PROGRESS, what):
            return 0
        if re.search(_ASSIGNED, what):
            return 1
        if link == outline.home(entity):  # a stay does not pass to another guest
            return _LAST_RESORT if entity.label else None
        if outline.is_lookup(parent):
            return 3
        return 4 if entity.label else _LAST_RESORT if column.nullable else None
    if column.type == "boolean" and not is_state(words(column.name)):
        return 5
    if column.values or column.type == "boolean" or (column.type == "text" and kinds_of(words(column.name))):
        if is_place(entity, words(column.name)):
            return None
        return 0 if re.search(_PROGRESS, what) else _LAST_RESORT if re.search(_INBORN, what) else 2
    if column.type in ("integer", "decimal") and not re.search(
        r"\b(id|count|total|bytes|number)$", words(column.name)
    ):
        if re.fullmatch(_PROGRESS, what):
            return 0
        return 3 if re.search(r"price|quantity|\brat(e|ing)|limit|priority|discount", what) else _LAST_RESORT
    due = re.search(r"due|deadline|requir|expir", what) and column.type in ("date", "datetime")
    return 2 if due else None


def _offers(outline: Outline, entity: Entity) -> Iterator[Offer]:
    """The first one lists the table."""
    table, noun, plural = entity.table, entity.noun, entity.plural
    owner, lookup, key = outline.owner(entity), outline.is_lookup(entity), list(table.primary_key)
    links, home = outline.references(entity), outline.home(entity)
    visible = [column.name for column in _visible(entity)]
    mine = {"mine": owner} if owner else {}
    whose = "the user's" if owner else "the"

    def offer(delay: float, name: str, kind: str, description: str, **keys: Any) -> Offer:
        spec = {"kind": kind, "table": table.name, "description": description}
        return Offer(name.replace(" ", "_"), spec | {k: v for k, v in keys.items() if v}, entity, delay)

    detailed = len(key) == 1 and not (lookup or entity.joins) and len(visible) > 3
    brief = [*key, *filter(None, [entity.label])]
    if not entity.label:
        brief += [c.name for c in entity.plain if c.type in ("date", "datetime")][:1]
        brief += [column for column in links if column != owner][:2]
    shown = _with_labels(outline, entity, brief if detailed else visible)

    def listing(delay: float, columns: tuple[str, ...], scope: dict[str, str], suffix: bool) -> Offer:
        parent = " and ".join(map(role, columns))
        name = f"list {plural} by {parent}" if suffix else f"list {plural}"
        show = [p for p in shown if p in key or not any(p == c or p.startswith(f"{c}.") for c in columns)]
        description = f"Lists {whose if scope else 'the'} {plural} of one {parent}."
        return offer(delay, name, "list", description, by=list(columns), **scope, show=show, page_size=_PAGE)

    by_home = (
        home and not entity.one_to_one(home) and home.columns != (owner,) and entity is not outline.actor
    )
    direct = bool(owner and "." not in owner)
    if direct or not (home and by_home):
        name = f"list {'my ' * bool(owner)}{plural}"
        yield offer(0, name, "list", f"Lists {whose} {plural}.", **mine, show=shown, page_size=_PAGE)
    if home and by_home:
        yield listing(3 * direct, home.columns, {} if direct else mine, direct)
    if lookup:
        return
    others = [
        c
        for c, k in links.items()
        if c != owner and not (k == home and by_home) and not entity.one_to_one(k)
        if not is_internal(outline, entity, table.column(c))
    ]
    for place, column in enumerate(others[:2]):
        parent = outline.entities[links[column].parent]
        if parent.label and (entity.label or entity.joins or parent is outline.actor or not by_home):
            tagging = entity.joins and outline.is_lookup(parent)
            yield listing(0 if tagging else 5 + 5 * place, (column,), mine, True)
    # Rows that other people's rows point at, or that are listed under a shared parent, are open to all.
    inner = all((outline.owner(c) or "").startswith(f"{k.columns[0]}.") for c, k in outline.children(entity))
    private = mine if inner and not (direct and by_home) else {}
    if detailed:
        show = _with_labels(outline, entity, visible)
        yield offer(0, f"get {noun}", "get", f"Shows one {noun} in full.", **private, show=show)
    if entity.label and not direct and outline.children(entity):
        description = f"Finds {f'{whose} ' * bool(private)}{plural} by {words(entity.label)}."
        yield offer(
            0 if by_home else 6,
            f"search {plural}",
            "search",
            description,
            **private,
            show=shown,
            page_size=_PAGE,
        )
    if entity is outline.actor:
        return
    wait = 4 if outline.actor and not owner else 0
    if takes := _editable(outline, entity):
        clears = [c for c in takes if table.column(c).nullable and _may_be_cleared(table.column(c))]
        description = f"Changes one of {whose} {plural}."
        yield offer(wait, f"update {noun}", "update", description, **mine, takes=takes, clears=clears)
    if (rules := _delete_rules(outline, entity)) is not None:
        going = sorted({outline.entities[name].plural for (name, _), r in rules.items() if r == "cascade"})
        description = f"Deletes one of {whose} {plural}{', with its ' * bool(going)}{' and '.join(going)}."
        # The parent first, as in the insert: actors leave a film, not films an actor.
        ends = sorted(entity.pair, key=lambda column: not (home and column in home.columns))
        by = [c for c in ends if c != owner] if entity.joins and ends != key else []
        yield offer(wait + 2 * len(going), f"delete {noun}", "delete", description, **mine, by=by)
    takes, stamps = _insertion(outline, entity, owner, home.columns if home else ())
    simple = all(c in links or c == entity.label or table.column(c).values for c in takes)
    if takes:
        delay = wait + (0 if entity.joins else 3 if simple else 12)
        yield offer(delay, f"add {noun}", "insert", f"Adds one {noun}.", **mine, takes=takes, set=stamps)


def _may_be_cleared(column: SourceColumn) -> bool:
    """Schemas often let a flag or a status be empty, though nobody would empty one."""
    return column.type != "boolean" and column.default is None and not re.search(_PROGRESS, role(column.name))


def _insertion(
    outline: Outline, entity: Entity, owner: str | None, first: tuple[str, ...]
) -> tuple[list[str], dict[str, str]]:
    takes, stamps = [], {}
    for column in entity.table.columns:
        if column.name == owner or is_generated(entity, column):
            continue
        timed = column.type in ("date", "datetime") and column.name not in entity.linked
        defining = column.name in (entity.label, *first) or (entity.joins and column.name in entity.linked)
        if timed and (column.default_now or (not column.nullable and re.search(STAMP, words(column.name)))):
            stamps[column.name] = ":now" if column.type == "datetime" else "date(:now)"
        elif defining or (not column.nullable and default_of(entity, column) is None):
            if not defining and (kept := _kept_by_product(outline, entity, column)):
                stamps[column.name] = kept
            else:
                takes.append(column.name)
    return sorted(takes, key=lambda column: column not in first), stamps


def _kept_by_product(outline: Outline, entity: Entity, column: SourceColumn) -> str | None:
    """The SQL for a required internal column of a new row, where any value will do."""
    bound = {name for group in entity.groups for name in group} | entity.limits.columns
    if column.name in bound or not is_internal(outline, entity, column):
        return None
    if link := outline.references(entity).get(column.name):
        return ":me" if outline.entities[link.parent] is outline.actor else None
    if words(column.name).endswith(" id"):
        return None
    return {"integer": "0", "text": "''", "datetime": ":now", "date": "date(:now)"}.get(column.type)
