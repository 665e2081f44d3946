"""Two paths to one parent that should end at the same row, as a charge's guest and its stay's guest do."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlglot.dialects import SQLite

from ebench.domain.names import identifiers, quoted, role
from ebench.importing.drafting.lineage import Hop, Lineage, Route, is_sure
from ebench.importing.drafting.nouns import meaning
from ebench.importing.drafting.outline import Entity, Outline
from ebench.importing.sources.source import SourceForeignKey

# By the last words of a table's noun. Nothing under one of these refers to what is under another.
_TENANTS = (
    r"tenant|organi[sz]ation|org|workspace|account|company|business|store|shop|site|branch|school|clinic"
    r"|hospital|hotel|restaurant|realm|project"
)
# Each row has its own: a customer's address is not the store's, nor a line's status its order's.
_OWN = (
    r"address|location|image|photo|picture|avatar|file|media|attachment|blob|status|state|type|kind|priority"
    r"|level|role|language|locale|colou?r|size|unit|tag|label|template|date|time"
)
# Shared by chance: a student and a course need not be of one department.
_BROAD = (
    r"city|country|region|province|district|zone|territory|department|team|group|category|genre|brand"
    r"|supplier|vendor|manufacturer|publisher|author|artist|plan|policy|method|nation"
)
# People who act on each other's rows: a comment's user is seldom its post's.
_ANYONE = r"user|member|person|profile|player|employee|staff|agent|admin"
_PERSONAL = (
    r"order|invoice|payment|charge|transaction|subscription|rental|loan|booking|reservation|stay|cart|basket"
    r"|address|card|wallet|account|method|device|session|token|folder|notebook|enrol?lment|attempt|contract"
)
_REMARKS = r"comment|reply|like|vote|reaction|follow|share|mention|participant|watcher|referral|bid"
_DOERS = r"\bby\b|author|creator|sender|assign|owner|approver|reviewer|reporter|manager|editor"


@dataclass(frozen=True)
class Agreement:
    """`route` starts at a reference that is picked so as to end where `given` does."""

    route: Route
    given: Route
    """Empty if the route leads back to the row itself."""

    @property
    def column(self) -> str:
        return self.route[0].column

    def condition(self) -> str:
        """For the reference's `where`."""
        entity, (first, *rest) = self.route[0].child, self.route
        start = self.given[0].column if self.given else entity.table.primary_key[0]
        field = identifiers(column.name for column in entity.table.columns)[start]
        ours = _followed(f":{field}", self.given[1:])
        held = rest[0].column if rest else first.parent.table.primary_key[0]
        test = f"{_followed(f'x.{sql_name(held)}', self.route[2:])} = {ours}"
        return test if is_sure(self.given) else f"({ours} IS NULL OR {test})"

    def breach(self) -> str:
        """True of a row `x` whose two paths end apart."""
        key = self.route[0].child.table.primary_key[0]
        return " <> ".join(
            _followed(f"x.{sql_name(route[0].column if route else key)}", route[1:])
            for route in (self.route, self.given)
        )

    def __str__(self) -> str:
        one, other = ("'s ".join(role(hop.column) for hop in route) for route in (self.route, self.given))
        noun = self.route[0].child.noun
        return f"Each {noun}'s {one} is {f'its {other}' if other else f'that {noun}'}."


def _followed(value: str, hops: Route) -> str:
    for hop in hops:
        column, table, key = map(sql_name, (hop.column, hop.child.name, hop.child.table.primary_key[0]))
        value = f"(SELECT {column} FROM {table} WHERE {key} = {value})"
    return value


@cache
def sql_name(name: str) -> str:
    """In quotes only where it must be, as a person would write it."""
    if not re.fullmatch(r"[a-z]\w*", name, re.A | re.I) or name.upper() in SQLite.Tokenizer.KEYWORDS:
        return quoted(name)
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute(f"SELECT {name} FROM (SELECT 1 AS {name}) AS {name}")
        except sqlite3.Error:
            return quoted(name)
    return name


def _is(entity: Entity, nouns: str) -> bool:
    return bool(re.fullmatch(rf"(.* )?({nouns})", entity.noun))


def _has(entity: Entity, names: str) -> bool:
    return any(re.fullmatch(names, meaning(column, entity.noun)) for column in entity.plain)


class Agreements:
    def __init__(self, outline: Outline, lineage: Lineage) -> None:
        self._outline, self._lineage = outline, lineage
        self._tenants = {entity for entity in outline if _is(entity, _TENANTS) and not self._logs_in(entity)}
        self.homes = {entity: lineage.members.get(entity) or self._home(entity) for entity in outline}
        """The reference that is picked first, and by which a table's rows are counted."""
        self._found = {entity: [*self._early(entity), *self._late(entity)] for entity in outline}

    def of(self, entity: Entity, column: str | None = None) -> list[Agreement]:
        return [found for found in self._found[entity] if column in (None, found.column)]

    def invariants(self) -> dict[str, dict[str, Any]]:
        """They keep tasks from undoing what the fill took care of."""
        entries = {}
        for entity in self._outline:
            for column in dict.fromkeys(found.column for found in self.of(entity)):
                found = self.of(entity, column)
                breach = " OR ".join(each.breach() for each in found)
                entries[f"{entity.name} {column} agrees"] = {
                    "description": " ".join(map(str, found)),
                    "sql": f"SELECT * FROM {sql_name(entity.name)} x WHERE {breach}",
                }
        return dict(zip(identifiers(entries).values(), entries.values(), strict=True))

    def _logs_in(self, entity: Entity) -> bool:
        named = _has(entity, r"(encrypted |hashed )?password( hash| digest)?|user ?name|login")
        return named or (entity is self._outline.actor and entity.noun == "account")

    def _free(self, hop: Hop) -> bool:
        """Whether the column is picked for this reference alone."""
        return sum(hop.column in link.columns for link in hop.child.links) == 1

    def _home(self, entity: Entity) -> SourceForeignKey | None:
        """A payment's rental rather than its customer, because the rental has a customer but not the reverse."""
        outline, hops = self._outline, self._lineage.hops[entity.name]
        home, links = outline.home(entity), outline.references(entity)
        first = next((hop for hop in hops if links[hop.column] == home), None)
        if not (home and first) or entity.one_to_one(home):
            return home
        able = [
            hop
            for hop in hops
            if hop.required and links[hop.column] in outline.upward(entity) and not _is(hop.parent, _OWN)
        ]
        nearer = [
            hop
            for hop in able
            for route in self._lineage.routes(hop)
            if (route[-1].parent, self._role(route[-1])) == (first.parent, self._role(first))
            and self._belong(route, (first,))
            and not (self._is_person(hop.parent) and re.search(_DOERS, role(hop.column)))
        ]
        if nearer:
            return links[max(nearer, key=lambda hop: len(outline.ancestors[hop.parent.name])).column]
        if self._is_person(entity) and _is(first.parent, "address"):  # few people share one
            return links[able[0].column] if able else None
        return home

    def _early(self, entity: Entity) -> Iterator[Agreement]:
        home = self.homes[entity]

        def turn(hop: Hop) -> tuple[bool, bool, int]:
            # A rental settles its customer at once, whereas a customer may have no rental.
            depth = len(self._outline.ancestors[hop.parent.name])
            return not (home and hop.column in home.columns), hop.parent not in self._tenants, -depth

        picked: dict[tuple[Entity, str], list[Route]] = {}
        for hop in sorted(self._lineage.hops[entity.name], key=turn):
            routes: dict[tuple[Entity, str], Route] = {}
            for route in sorted(self._lineage.routes(hop), key=lambda r: len(r) > 2 and not is_sure(r[1:])):
                routes.setdefault((route[-1].parent, self._role(route[-1])), route)
            # What lies above a parent on which two paths agree needs no rule of its own.
            met: set[Entity] = set()
            for end, route in sorted(routes.items(), key=lambda item: len(item[1])):
                others = [
                    other
                    for other in picked.get(end, ())
                    if self._belong(route, other) and met.isdisjoint(step.parent for step in other[:-1])
                ]
                picked.setdefault(end, []).append(route)
                if others and self._free(hop):
                    sure = sorted(filter(is_sure, others), key=len)
                    yield from (Agreement(route, other) for other in sure[:1] or others)
                    met.add(end[0])

    def _role(self, hop: Hop) -> str:
        """Empty for a reference that is just named after its table."""
        name = role(hop.column)
        return "" if name.replace(" ", "") == hop.parent.noun.replace(" ", "") else name

    def _belong(self, one: Route, other: Route) -> bool:
        """Whether two paths that end in references of one name mean the same row."""
        entity, end, steps = one[0].child, one[-1].parent, (*one[1:], *other[1:])
        direct = min(len(one), len(other)) == 1
        if not steps or any(step.child.name.lower() in ("x", "child") for step in steps):
            return False  # the checks use those names for rows
        if direct and {one[0].column, other[0].column} in map(set, entity.groups):
            return False  # a table of pairs would be left with one pair for each row
        if end in self._tenants:
            return True
        if one[0].parent is other[0].parent or _is(end, _OWN) or re.search(_DOERS, role(one[-1].column)):
            return False
        if self._is_person(end):
            anyone = re.fullmatch(rf"(.* )?({_ANYONE}|account)", role(one[-1].column))
            own = not anyone or all(_is(step.child, _PERSONAL) for step in steps)
            return own and not _is(entity, _REMARKS)
        if any(self._is_person(step.child) for step in steps):
            return direct  # two people need have nothing in common
        return direct or not any(_is(step.parent, _BROAD) for step in steps)

    def _is_person(self, entity: Entity) -> bool:
        named = _has(entity, r"(first|last) ?name") or (
            _has(entity, r"e ?mail( address)?") and _has(entity, r"(full )?name")
        )
        return named or self._logs_in(entity) or _is(entity, f"{_ANYONE}|customer|client|contact")

    def _late(self, entity: Entity) -> Iterator[Agreement]:
        """A reply is under its parent's post, and a chat's last message is one of its own."""
        home = self.homes[entity]
        for hop in self._lineage.late[entity.name]:
            member = self._lineage.members.get(hop.parent)
            for back in self._lineage.hops[hop.parent.name] if self._free(hop) else ():
                if hop.required and not (member and back.column in member.columns and back.parent is entity):
                    continue  # it could not be left empty if no row agreed
                if hop.parent is entity:
                    under = home and back.column in home.columns and not self._is_person(back.parent)
                    thread = _is(entity, f"{_REMARKS}|message|post") and back.required
                    thread = thread and not (self._is_person(back.parent) or _is(back.parent, _OWN))
                    if under or thread or (back.parent in self._tenants and not self._role(back)):
                        yield Agreement((hop, back), (back,))
                elif back.parent is entity and not self._role(back):
                    yield Agreement((hop, back), ())
