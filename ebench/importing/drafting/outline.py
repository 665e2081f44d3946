"""The tables that a draft keeps, and the part that each plays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ebench.domain.names import plural, role, singular, words
from ebench.errors import InputError, suggest
from ebench.importing.drafting.checks import Limits, read_checks
from ebench.importing.drafting.nouns import label_of, nouns
from ebench.importing.sources.source import Source, SourceColumn, SourceForeignKey, SourceTable, TableSample

_BOOKKEEPING = re.compile(
    r"(.*_)?migrations?(_lock|_versions|_history)?|ar_internal_metadata|alembic_version|schema_(version|info)"
    r"|django_(session|content_type|admin_log|site)|auth_(group_)?permissions?|.*_user_permissions"
    r"|auth_group|auth_user_groups"
    r"|flyway_schema_history|databasechangelog(lock)?|__efmigrationshistory|goose_db_version|sequelizemeta"
    r"|sysdiagrams|dtproperties|spatial_ref_sys|sqlite_.*",
    re.I,
)
_USERS = ("user", "app user", "custom user", "member", "player", "person", "profile", "account")
_FLAG = (
    r"(is|has|can|allow|show) .*|active|enabled|disabled|deleted|archived|discontinued|published|verified|approved"
    r"|paid|billable|done|completed|closed|hidden|public|private|pinned|starred|favou?rite[d]?|featured|locked"
)
_INSTANT = (
    r"(.*ed|due|expires|sent) at|(creat|updat|modifi|delet)ed (on|time)"
    r"|date (due|creation|\w+ed|modification)|(due|creation) date"
)
_BY_A_USER = (
    r"owner|author|creator|assignee|assigned to|(created|updated|modified|approved) by|manager|employee"
)
_LOGIN = r"password|user ?name|login"
_OWNERS = (
    r"user|owner|author|creator|created by( user)?|requester|sender|follower|organizer|reporter|employee"
)


@dataclass(eq=False)
class Entity:
    """A source table, always with a key."""

    table: SourceTable
    noun: str
    sample: TableSample | None
    added_key: bool = False
    guessed: list[SourceForeignKey] = field(default_factory=list)
    """References that the source does not declare."""

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def plural(self) -> str:
        return plural(self.noun)

    @cached_property
    def links(self) -> list[SourceForeignKey]:
        return list(dict.fromkeys([*self.table.foreign_keys, *self.guessed]))

    @cached_property
    def linked(self) -> set[str]:
        return {column for link in self.links for column in link.columns}

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        """Each set of columns that no two rows share."""
        return list(dict.fromkeys([self.table.primary_key, *self.table.unique]))

    @cached_property
    def limits(self) -> Limits:
        return read_checks(self.table)

    @cached_property
    def surrogate(self) -> str | None:
        first, *others = map(self.table.column, self.table.primary_key)
        if others or first.name in self.linked or first.values or first.name in self.limits.highs:
            return None
        if first.type == "integer":
            numbered = re.search(r"(id|\b(key|pk|sk|no|number))$", words(first.name))
            opaque = first.autoincrement or bool(numbered)
        else:
            long_id = words(first.name).endswith("id") and (first.max_length or 99) > 20
            free = first.type == "text" and first.name not in self.limits.columns
            opaque = free and (first.autoincrement or first.declared == "uuid" or long_id)
        return first.name if opaque else None

    @cached_property
    def plain(self) -> list[SourceColumn]:
        """The columns that hold neither a generated key nor a reference."""
        return [c for c in self.table.columns if c.name not in self.linked and c.name != self.surrogate]

    @cached_property
    def label(self) -> str | None:
        return label_of(self.plain, self.noun)

    def required(self, link: SourceForeignKey) -> bool:
        return not any(self.table.column(column).nullable for column in link.columns)

    def clearable(self, link: SourceForeignKey) -> bool:
        return all(self.table.column(column).nullable for column in link.columns)

    def one_to_one(self, link: SourceForeignKey) -> bool:
        return any(set(group) <= set(link.columns) for group in self.groups)

    @cached_property
    def pair(self) -> tuple[str, ...]:
        """Two references that no two rows share, if there are such."""
        return next((group for group in self.groups if len(group) == 2 and self.linked >= set(group)), ())

    @cached_property
    def joins(self) -> bool:
        """Whether a row only pairs two others, as a playlist's track does."""
        return bool(self.pair) and sum(len(link.columns) == 1 for link in self.links) >= 2


def _with_meant_types(table: SourceTable) -> SourceTable:
    """With no rows to say otherwise, `discontinued integer` is a yes or no, and `created_at integer` a time."""
    groups = (table.primary_key, *table.unique, *(link.columns for link in table.foreign_keys))
    bound = {column for group in groups for column in group} | read_checks(table).columns

    def is_flag(column: SourceColumn) -> bool:
        binary = column.default in (None, 0, 1) and set(column.values) in (set(), {0, 1})
        named = re.fullmatch(_FLAG, words(column.name))
        return column.type == "integer" and binary and bool(named) and column.name not in bound

    def meant(column: SourceColumn) -> SourceColumn:
        free = column.type == "integer" and not (column.values or column.name in bound or table.inserted)
        if free and re.fullmatch(_INSTANT, words(column.name)):
            return replace(column, type="datetime", default=None)
        return replace(column, type="boolean", values=()) if is_flag(column) else column

    return replace(table, columns=tuple(map(meant, table.columns)))


class Outline:
    def __init__(self, source: Source, actor: str | None, *, real_rows: bool) -> None:
        self.left_out = [table.name for table in source.tables if _BOOKKEEPING.fullmatch(table.name)]
        tables = [table for table in source.tables if table.name not in self.left_out]
        if not tables:
            raise InputError(
                "The source has no tables to draft a domain from.\nCheck that it is the right one."
            )
        if not source.sample:
            tables = [_with_meant_types(table) for table in tables]
        called = nouns(tables)
        self.entities = {
            table.name: Entity(
                self._keyed(table),
                called[table.name],
                source.sample(table.name) if source.sample else None,
                added_key=not table.primary_key,
            )
            for table in tables
        }
        if not real_rows:  # real rows need not honor a guess
            for entity in self:
                entity.guessed = list(self._guesses(entity))
        self.actor = self._detected() if actor is None else self._chosen(actor)

    def __iter__(self) -> Iterator[Entity]:
        return iter(self.entities.values())

    def _keyed(self, table: SourceTable) -> SourceTable:
        key, columns = table.primary_key, table.columns
        if not key:
            name = "row_id"
            while name in (column.name.lower() for column in columns):
                name += "_"
            key, columns = (name,), (SourceColumn(name, "integer", autoincrement=True), *columns)
        return replace(
            table,
            primary_key=key,
            columns=tuple(replace(c, nullable=False) if c.name in key else c for c in columns),
            foreign_keys=tuple(link for link in table.foreign_keys if link.parent not in self.left_out),
        )

    def _guesses(self, entity: Entity) -> Iterator[SourceForeignKey]:
        """Rails and MyISAM schemas often say `user_id` and declare nothing."""
        taken = {column for link in entity.table.foreign_keys for column in link.columns}
        parents = {e.noun: e for e in self if len(e.table.primary_key) == 1 and not e.added_key}
        for column in entity.table.columns:
            what = singular(role(column.name))
            if what not in parents and re.fullmatch(_BY_A_USER, what):
                what = "user"
            keyed = words(column.name).endswith(" id")
            # Within a project, `category_id` is a "project category".
            longer = [e for noun, e in parents.items() if keyed and noun.endswith(f" {what}")]
            longer = [e for e in longer if label_of(e.table.columns, e.noun)]  # `e.label` would fix its links
            parent = parents.get(what) or (longer[0] if len(longer) == 1 else None)
            if not (keyed or (column.type == "integer" and what in (words(column.name), "user"))):
                continue
            if parent and parent is not entity and column.name not in taken:
                key = parent.table.column(parent.table.primary_key[0])
                if key.type == column.type and (column.name,) != entity.table.primary_key:
                    yield SourceForeignKey((column.name,), parent.name, (key.name,))

    def _chosen(self, actor: str) -> Entity | None:
        if actor.lower() == "none" and actor not in self.entities:
            return None
        found = self.entities.get(actor) or next((e for e in self if e.name.lower() == actor.lower()), None)
        if not found:
            raise InputError(
                f'--actor names "{actor}", which is not a table.\n{suggest(actor, self.entities)}'
            )
        if len(found.table.primary_key) > 1:
            raise InputError(
                f"--actor names {found.name}, whose key has several columns.\nChoose another table, or none."
            )
        return found

    def _detected(self) -> Entity | None:
        """Customers beside staff leave open who is asking, so only a table of users is evident."""

        def has(entity: Entity, pattern: str) -> bool:
            return any(re.search(pattern, words(column.name)) for column in entity.plain)

        able = [e for e in self if any(child is not e and self.simple(k) for child, k in self.children(e))]
        for noun in _USERS:
            for entity in able:
                if entity.noun == noun and (noun.endswith("user") or has(entity, f"{_LOGIN}|e ?mail")):
                    return entity
        people = [entity for entity in able if has(entity, f"{_LOGIN}|(first|last) ?name")]
        return people[0] if len(people) == 1 and has(people[0], _LOGIN) else None

    def simple(self, link: SourceForeignKey) -> bool:
        """Whether one column holds the parent's key."""
        return len(link.columns) == 1 and link.to == self.entities[link.parent].table.primary_key

    def references(self, entity: Entity) -> dict[str, SourceForeignKey]:
        """The links that are written as a column's `references`."""
        found: dict[str, SourceForeignKey] = {}
        for link in filter(self.simple, entity.links):
            found.setdefault(link.columns[0], link)
        return found

    def children(self, entity: Entity) -> list[tuple[Entity, SourceForeignKey]]:
        return [(child, link) for child in self for link in child.links if link.parent == entity.name]

    @cached_property
    def ancestors(self) -> dict[str, set[str]]:
        found = {}
        for entity in self:
            seen: set[str] = set()
            waiting = [link.parent for link in entity.links]
            while waiting:
                if (name := waiting.pop()) not in seen:
                    seen.add(name)
                    waiting += [link.parent for link in self.entities[name].links]
            found[entity.name] = seen
        return found

    def upward(self, entity: Entity) -> list[SourceForeignKey]:
        """The links that are part of no cycle."""
        return [link for link in entity.links if entity.name not in self.ancestors[link.parent]]

    def is_lookup(self, entity: Entity) -> bool:
        """A short list of kinds, such as genres."""
        facts = [c for c in entity.plain if c.type not in ("date", "datetime", "blob", "boolean")]
        few = entity.sample.count <= 30 if entity.sample and entity.sample.count else len(facts) <= 3
        sorts = any(not child.joins or "tag" in entity.noun for child, _ in self.children(entity))
        kinds = re.search(r"(category|type|status|label|genre|role|group|department)$", entity.noun)
        alone = all(link.parent == entity.name for link in entity.links)
        personal = any(re.search("(first|last) ?name|mail", words(column.name)) for column in entity.plain)
        return few and not personal and alone and bool(sorts or kinds) and entity is not self.actor

    def owner(self, entity: Entity, depth: int = 3) -> str | None:
        """The column or path that leads to the acting user."""
        if not self.actor or entity is self.actor or not depth:
            return None
        links = {c: k for c, k in self.references(entity).items() if "." not in c}
        direct = [c for c, k in links.items() if k.parent == self.actor.name]
        named = [c for c in direct if re.fullmatch(f"{_OWNERS}|{re.escape(self.actor.noun)}s?", role(c))]
        if found := named or [c for c in direct if entity.required(links[c])]:
            return found[0]
        for column, link in links.items():
            upward = entity.required(link) and link in self.upward(entity)
            if upward and (path := self.owner(self.entities[link.parent], depth - 1)):
                return f"{column}.{path}"
        return None

    def _staff(self, link: SourceForeignKey) -> bool:
        return bool(re.search(r"rep|assign|manager|review|approv", role(link.columns[0])))

    def home(self, entity: Entity) -> SourceForeignKey | None:
        """The link to the row that this one belongs to: a line's order, not its product."""
        links = self.upward(entity)
        if single := [link for link in links if entity.one_to_one(link) and entity.required(link)]:
            return single[0]
        owner = (self.owner(entity) or "").partition(".")[0]

        def remoteness(link: SourceForeignKey) -> tuple[bool, ...]:
            parent = self.entities[link.parent]
            namesake = entity.noun.startswith(parent.noun.split()[0])
            return not namesake, link.columns != (owner,), not entity.required(link)

        links = [k for k in links if entity.label is None or entity.required(k) or not self._staff(k)]
        links = [k for k in links if entity.joins or not self.is_lookup(self.entities[k.parent])]
        return min(links, key=remoteness, default=None)
