"""A whole domain, and the facts about its table graph that follow from it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from ebench.domain.asks import Ask
from ebench.domain.base import Section
from ebench.domain.desk import Desk, Rule
from ebench.domain.faces import Template
from ebench.domain.includes import Includes
from ebench.domain.live import LiveRequest
from ebench.domain.names import plural, quoted, singular, words
from ebench.domain.parts import Part
from ebench.domain.plans import Plan
from ebench.domain.tables import Invariant, OnDelete, Table
from ebench.domain.tools import Tool
from ebench.domain.values import ColumnType, stored
from ebench.domain.written import WrittenTask


@dataclass(frozen=True)
class Reference:
    """A foreign key, however it was declared."""

    table: str
    columns: tuple[str, ...]
    parent: str
    to: tuple[str, ...]
    on_delete: OnDelete

    def __str__(self) -> str:
        return f"{self.table}.{'+'.join(self.columns)} -> {self.parent}"

    @property
    def orphaned(self) -> str:
        """An SQL condition: the row `child` refers to a row that does not exist."""
        held = " AND ".join(f"child.{quoted(column)} IS NOT NULL" for column in self.columns)
        pairs = zip(self.columns, self.to, strict=True)
        same = " AND ".join(f"parent.{quoted(to)} = child.{quoted(column)}" for column, to in pairs)
        return f"{held} AND NOT EXISTS (SELECT 1 FROM {quoted(self.parent)} AS parent WHERE {same})"


# For each kind of task, the sections that only it reads.
_SECTIONS: dict[str, tuple[str, ...]] = {
    "cases": ("desk", "rules"),
    "ask": ("asks",),
    "live": ("live",),
    "plan": ("plans",),
}


class Domain(Section):
    name: str
    """The default is the name of the file or folder."""
    description: str = ""
    """What the product is, and the rules that an agent must know. It opens the system prompt."""
    system_prompt: str = ""
    """Takes the place of `description` and of the general guidance. The time, the acting user and what a task
    adds still follow."""
    error: Template = None
    """What the agent gets for a refused call, with `$message` and perhaps `$status` in it."""
    now: Annotated[str, BeforeValidator(lambda value: stored("datetime", value))]
    """The frozen present."""
    actor: str | None = None
    """The table of acting users."""
    actors: str | None = None
    """A query for those of them who make requests. With `include`, the default is those who use every product."""
    data: str | None = None
    """A SQLite file of real rows, in the domain's folder, that the tables hold in place of a fill."""
    words: dict[str, tuple[str, ...]] = {}
    """Word lists for fill patterns."""
    tables: dict[str, Table] = Field(min_length=1)
    invariants: dict[str, Invariant] = {}
    tools: dict[str, Tool] = {}
    include: Includes = ()
    """Other domains, whose tables, tools, parts and templates become this one's."""
    derive: Literal["all", "listed"] = "all"
    """Which derived parts the composer uses: all, or only those that `parts` names."""
    requests: Literal["compound", "plain"] = "compound"
    """`plain` has one job with one condition at most, from the parts that users are likely to ask by. It holds up to
    level 3, and with no level until such tasks run out."""
    parts: dict[str, Part] = {}
    tasks: dict[str, WrittenTask] = {}
    """Tasks that are written out, by name. They come before the composed ones."""
    plans: dict[str, Plan] = {}
    """Requests with many right answers, by name, for tasks of the kind `plan`."""
    asks: dict[str, Ask] = {}
    """Requests that can lack a fact or be corrected, by name, for tasks of the kind `ask`."""
    live: dict[str, LiveRequest] = {}
    """For `live` tasks: requests during which someone else gets there first, by name."""
    desk: Desk | None = None
    """For tasks of the kind `cases`: what people write in about."""
    rules: dict[str, Rule] = {}
    """The rules that decide the desk's cases, by name."""

    def for_kinds(self, kinds: Collection[str]) -> "Domain":
        """Without the sections, tables, invariants and tools that only other kinds of task need."""
        unused: dict[str, Any] = {
            section: True for kind, sections in _SECTIONS.items() if kind not in kinds for section in sections
        }
        for section in ("tables", "invariants", "tools"):
            entries = getattr(self, section).items()
            unused[section] = {
                name for name, each in entries if each.only_for and not {*each.only_for} & {*kinds}
            }
        if not any(unused[section] for section in unused.keys() & self.model_fields_set):
            return self
        kept = self.model_dump_json(exclude_unset=True, by_alias=True, exclude=unused)
        return Domain.model_validate_json(kept)

    @cached_property
    def references(self) -> tuple[Reference, ...]:
        found = []
        for name, table in self.tables.items():
            for column, spec in table.columns.items():
                if parent := spec.references:
                    key = self.tables[parent].primary_key
                    found.append(Reference(name, (column,), parent, key, spec.on_delete))
            for link in table.foreign_keys:
                to = link.to or self.tables[link.references].primary_key
                found.append(Reference(name, link.columns, link.references, to, link.on_delete))
        return tuple(found)

    @cached_property
    def origins(self) -> dict[tuple[str, str], tuple[str, str]]:
        """For each (table, column), where its values are born: itself, or the end of its references."""
        step = {
            (link.table, column): (link.parent, to)
            for link in self.references
            for column, to in zip(link.columns, link.to, strict=True)
        }
        found = {}
        for name, table in self.tables.items():
            for column in table.columns:
                trail = [(name, column)]
                while trail[-1] in step and step[trail[-1]] not in trail:
                    trail.append(step[trail[-1]])
                found[name, column] = trail[-1]
        return found

    @cached_property
    def products(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(table.product for table in self.tables.values() if table.product))

    @property
    def scales(self) -> bool:
        """Whether a scale changes how many rows it has."""
        return self.data is None and any(isinstance(table.rows, int) for table in self.tables.values())

    @property
    def has_faces(self) -> bool:
        """Whether it has a product's real tools."""
        return any(tool.face for tool in self.tools.values())

    def references_from(self, table: str) -> list[Reference]:
        return [link for link in self.references if link.table == table]

    def type_of(self, table: str, column: str) -> ColumnType:
        origin, name = self.origins[table, column]
        return self.tables[origin].columns[name].type

    def keyed_table(self, table: str, column: str) -> str | None:
        """The table whose surrogate keys this column holds, if it holds any."""
        origin, name = self.origins[table, column]
        return origin if self.tables[origin].surrogate == name else None

    def follow(self, table: str, path: str) -> list[tuple[str, str]]:
        """The (table, column) steps of a path such as `album_id.artist_id.name`; KeyError if there are none."""
        columns = self.tables[table].columns
        if path in columns:
            return [(table, path)]
        first, _, rest = path.partition(".")
        if not (parent := columns[first].references):
            raise KeyError(path)
        return [(table, first), *self.follow(parent, rest)]

    def shown_name(self, tool: str) -> str:
        """What the agent calls a declared tool."""
        face = self.tools[tool].face if tool in self.tools else None
        return (face and face.name) or tool

    def with_shown_names(self, prose: str) -> str:
        """A name without an underscore stays, since it may be meant as a plain word."""
        return re.sub(r"[\w-]*_[\w-]*", lambda found: self.shown_name(found[0]), prose)

    def noun(self, table: str) -> str:
        return self.tables[table].noun or singular(words(table))

    def plural(self, table: str) -> str:
        return self.tables[table].plural or plural(self.noun(table))
