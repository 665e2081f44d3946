"""Making one ordinary domain of a document and the domains that it includes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ebench.configs import domain_source
from ebench.domain import inbox
from ebench.domain.base import Location, Problem, Section
from ebench.domain.consistency import unknown
from ebench.domain.document import Document
from ebench.domain.includes import Include, Includes
from ebench.domain.names import quoted
from ebench.domain.parts import WORDING
from ebench.domain.renaming import ENTRIES, Renaming
from ebench.domain.spec import Domain
from ebench.domain.tables import Table
from ebench.errors import InputError

MAX_NESTING = 10
_INHERITED = ("now", "system_prompt", "error", "derive", "requests")

Read = Callable[[Path, tuple[Path, ...]], tuple[Domain, Document]]


class _Including(Section):
    include: Includes = ()
    actor: str | None = None
    description: str = ""


class _Tables(Section):
    tables: dict[str, Table]


@dataclass(frozen=True)
class _Product:
    at: Location
    include: Include
    domain: Domain
    document: Document

    @cached_property
    def renaming(self) -> Renaming:
        return Renaming(self.domain, self.include.rename)

    @cached_property
    def content(self) -> dict[str, Any]:
        content = self.renaming.content()
        for name in self.include.rename.keys() & self.domain.tables.keys():
            content["tables"][self.include.rename[name]].setdefault("noun", self.domain.noun(name))
        is_one_product = not self.domain.products
        for section in ("tables", "tools"):
            entries = content.get(section, {})
            for name in inbox.NAMES[section] if self.domain.desk else ():
                del entries[name]  # the joined domain gets its own
            for entry in entries.values() if is_one_product else ():
                entry["product"] = self.domain.name
        return content

    @property
    def users(self) -> str | None:
        return self.content.get("actor")

    @property
    def places(self) -> dict[Location, str]:
        return {
            (at[0], *(self.renaming.entry(str(at[0]), str(name)) for name in at[1:2]), *at[2:]): place
            for at, place in self.document.places.items()
            if at and at[0] in self.content
        }


def join_included(document: Document, read: Read, trail: tuple[Path, ...]) -> None:
    """Puts their content in place of `include`. `trail` leads from the outermost domain to this one."""
    data = document.data
    if not data.get("include"):
        return
    own = _parse(document, _Including)
    products = [
        _product(document, ("include", place), each, read, trail) for place, each in enumerate(own.include)
    ]
    document.refuse(problem for product in products for problem in _include_problems(product))
    document.refuse(_inherit(document, products))
    parts = {*data["parts"]} if isinstance(data.get("parts"), dict) else set()
    document.refuse(problem for product in products for problem in _merge(document, product, parts))
    document.refuse(_link_users(document, own.actor, [each for each in products if each.users]))
    descriptions = (own.description, *(each.content.get("description", "") for each in products))
    data["description"] = "\n\n".join(filter(None, map(str.strip, descriptions)))
    del data["include"]


def _parse(document: Document, model: Any) -> Any:
    """The keys of the document that the model has."""
    data = {key: value for key, value in document.data.items() if key in model.model_fields}
    return Document(data, document.places, document.odd_spaces).parse(model)


def _product(
    document: Document, at: Location, include: Include, read: Read, trail: tuple[Path, ...]
) -> _Product:
    try:
        source = domain_source(include.domain, document.file(at).parent)
    except InputError as error:
        raise document.error([Problem(at, "cannot be found", str(error))]) from None
    if source.resolve() in trail:
        circle = " -> ".join(each.name for each in (*trail[trail.index(source.resolve()) :], source))
        document.refuse([Problem(at, f"closes a circle: {circle}", "No domain can include itself.")])
    if len(trail) > MAX_NESTING:
        document.refuse([Problem(at, f"is nested deeper than the limit of {MAX_NESTING} domains")])
    domain, its_document = read(source, trail)
    return _Product(
        at, include, domain if include.kinds is None else domain.for_kinds(include.kinds), its_document
    )


def _include_problems(product: _Product) -> Iterator[Problem]:
    at, domain, names = product.at, product.domain, product.include.rename
    if domain.data:
        yield Problem(at, "has real rows, in `data`, which cannot be joined", "Include a domain with fills.")
    entries = [name for section in ENTRIES for name in getattr(domain, section)]
    kept = {name for each in inbox.NAMES.values() for name in each if domain.desk}
    known = [name for name in entries if name not in kept and "." not in name]
    yield from unknown((*at, "rename"), names, known, f"an entry of {domain.name}")
    columns = {column.lower() for table in domain.tables.values() for column in table.columns}
    for old, new in names.items():
        here = (*at, "rename", old)
        if old in domain.tables and old.lower() in columns:
            cause = "is also a column's name, so SQL would not show which is meant"
            yield Problem(here, cause, "Rename the table that it clashes with.")
        for section in (getattr(domain, section) for section in ENTRIES):
            if old in section and [names.get(name, name) for name in section].count(new) > 1:
                yield Problem(here, f'gives "{new}" to two entries of {domain.name}', "Choose another name.")


def _inherit(document: Document, products: list[_Product]) -> Iterator[Problem]:
    """What the whole has only one of comes from the included domains, if they agree and it says nothing."""
    for key in _INHERITED:
        first, *others = (getattr(each.domain, key) for each in products)
        if document.data.get(key) is not None:
            continue
        if any(other != first for other in others):
            yield Problem(("include",), f"brings domains that differ in `{key}`", f"Set `{key}` in this one.")
        elif key in products[0].content:
            document.data[key] = first


def _merge(document: Document, product: _Product, own: set[str]) -> Iterator[Problem]:
    """`own` are the document's own parts. One without `kind` changes the included part of its name."""
    data, places = document.data, product.places
    for section in (*ENTRIES, "words"):
        if not (entries := product.content.get(section)):
            continue
        earlier = data.get(section) or {}
        if not isinstance(earlier, dict):
            yield Problem((section,), "should be a mapping")
            continue
        changes = {
            name: _reworded(entries[name], entry)
            for name, entry in earlier.items()
            if section == "parts"
            and name in entries
            and name in own
            and isinstance(entry, dict)
            and "kind" not in entry
        }
        for name in (name for name in entries if name in earlier and name not in changes):
            advice = (
                "Give one of the domains another `name`."
                if section == "words"
                else f"Add `rename: {{{name}: NEW_NAME}}` to one of the included domains."
            )
            other = document.place((section, name))
            yield Problem(product.at, f"brings {section}.{name}, which is also set at {other}", advice)
        data[section] = earlier | entries | changes
    if product.domain.desk:
        if data.get("desk"):
            advice = "A domain has one desk. Give `kinds` without `cases` to the others."
            yield Problem(product.at, f"brings a desk, as does {document.place(('desk',))}", advice)
        data["desk"] = product.content["desk"]
    document.places = places | document.places
    document.odd_spaces |= product.document.odd_spaces


def _reworded(part: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """As for a derived part, once any wording is given, only that is used."""
    wording = {key for keys in WORDING.values() for key in keys} - {"opening"}
    dropped = wording if wording & changes.keys() else ()
    return {key: value for key, value in part.items() if key not in dropped} | changes


def _link_users(document: Document, actor: str | None, products: list[_Product]) -> Iterator[Problem]:
    """A person has one key, which is theirs in each product too. So `:me` means the same everywhere."""
    data = document.data
    if actor is None and len(products) > 1:
        cause = "brings several domains with users, so this one needs an `actor`"
        yield Problem(
            ("include",), cause, "Name a table of people. Each product's users are some of its rows."
        )
        return
    if not products:
        return
    actor = data["actor"] = actor or str(products[0].users)
    yield from (missing := list(unknown(("actor",), [actor], data["tables"], "a table")))
    if missing:
        return
    tables = {actor: data["tables"][actor]}
    people: Table = _parse(Document({"tables": tables}, document.places), _Tables).tables[actor]
    key = quoted(people.primary_key[0])
    askers = [f"SELECT {key} FROM {quoted(actor)}"]
    for product in products:
        if product.users != actor:
            yield from _link(document, product, actor, people)
            own = product.domain.tables[str(product.domain.actor)].primary_key[0]
            askers.append(f"SELECT {quoted(own)} FROM {quoted(str(product.users))}")
        elif product.include.accounts or product.include.shares:
            yield Problem(
                product.at,
                f"has nobody to link, since {actor} is the actor",
                "Remove `accounts` and `shares`.",
            )
        if product.domain.actors:
            askers.append(f"SELECT * FROM ({product.content['actors'].strip().rstrip(';')}\n)")
    if len(askers) > 1 and data.get("actors") is None:
        data["actors"] = " INTERSECT ".join(askers)


def _link(document: Document, product: _Product, actor: str, people: Table) -> Iterator[Problem]:
    include, users = product.include, product.domain.tables[str(product.domain.actor)]
    at, key = ("tables", str(product.users), "columns"), users.primary_key[0]
    columns = document.data["tables"][product.users]["columns"]
    columns[key] = {"references": actor} | (
        {"fill": include.accounts.model_dump(exclude_unset=True)} if include.accounts else {}
    )
    document.point((*at, key), (*product.at, "accounts"))
    shared = [name for name in users.columns if name in people.columns and name != key]
    what = f"a column of both {product.users} and {actor}"
    yield from unknown((*product.at, "shares"), include.shares, shared, what)
    for name in (name for name in include.shares if name in shared):
        columns[name]["fill"] = {"pattern": f"{{{key}.{name}}}"}
        document.point((*at, name, "fill"), (*product.at, "shares"))
