"""All of a domain's parts, derived and authored, and which of them fit where."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ebench.domain import Domain
from ebench.domain.parts import COMPARISONS, WORDING, Part, Want
from ebench.tasks.derived import DerivedPart, derived_parts, getters
from ebench.tasks.part_code import fields_read, names_read

RANKS = ("most", "least")
# The wording keys under which a part of each kind can filter a set.
FILTERS: dict[str | None, tuple[str, ...]] = {
    "source": ("inside", "outside"),
    "condition": ("phrase", "opposite"),
    "measure": tuple(COMPARISONS),
}
NEGATIVE = ("outside", "opposite")
Reasons = tuple[str, ...] | None


@dataclass(frozen=True)
class Form:
    """One way to use a part, named by the wording key that says it."""

    name: str
    part: Part
    key: str

    @property
    def leaning(self) -> int:
        if self.key == "outside":
            return 0
        return (
            -self.part.leaning
            if self.key in ("opposite", "at_most", "less_than", "least")
            else self.part.leaning
        )


def reworded(derived: Part, entry: Part) -> Part:
    """A derived part with an author's changes. Once any wording is given, only that wording is used."""
    changes = {key: getattr(entry, key) for key in entry.model_fields_set}
    wording = [key for key in WORDING[derived.kind] if key != "opening"]
    if changes.keys() & wording:
        changes = dict.fromkeys(wording, ()) | changes
    if derived.kind in FILTERS and not derived.weight:
        changes.setdefault("weight", 1)  # it was guessed to be of no use, and its author knows better
    changes["takes"] = derived.takes | {
        name: derived.takes[name].model_copy(
            update={key: getattr(want, key) for key in want.model_fields_set}
        )
        if name in derived.takes
        else want
        for name, want in entry.takes.items()
    }
    if "code" in changes and isinstance(derived, DerivedPart):
        changes["oracle_code"] = ""
    return derived.model_copy(update=changes | {"states": derived.states | entry.states})


def split_form(entry: str) -> tuple[str, str | None]:
    """`not favorites` and `plays at_least` as a part's name and a form."""
    name, _, last = entry.rpartition(" ")
    if last in (*COMPARISONS, *RANKS):
        return name, last
    return (entry[4:], "not") if entry.startswith("not ") else (entry, None)


class Catalog:
    def __init__(self, domain: Domain, *, plain: bool = False) -> None:
        """With `plain`, the derived parts that `parts` does not name go by their odds."""
        self.domain, self.plain = domain, plain
        common = domain.for_kinds(())
        self.derived = derived_parts(common)
        self.getters = getters(common)
        # Unlisted derived parts stay, at weight 0, for the parts that name them.
        unlisted = {} if domain.derive == "all" else {"weight": 0}
        self.parts = {
            name: part.model_copy(
                update=(part.odds.changes if plain and isinstance(part, DerivedPart) else {}) | unlisted
            )
            for name, part in self.derived.items()
        }
        for name, entry in domain.parts.items():
            if entry.kind or name in self.derived:
                self.parts[name] = entry if entry.kind else reworded(self.derived[name], entry)

    @cached_property
    def _by_table(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for name, part in self.parts.items():
            if part.weight and not any(want.value for want in part.takes.values()):
                found.setdefault(part.of, []).append(name)
        return found

    @cached_property
    def finders(self) -> dict[str | None, list[str]]:
        """By table, the sources in which a name alone finds a row. An author's come first, then the searches."""
        found: dict[str | None, list[str]] = {}
        for name in sorted(self.parts, key=lambda n: (n not in self.domain.parts, not self.parts[n].states)):
            part = self.parts[name]
            general = part.phrase or name in self.derived  # any other is worded for one action: "one {name}"
            if general and part.named and not part.takes and set(part.states) <= {"name"}:
                found.setdefault(part.of, []).append(name)
        return found

    def about(self, table: str) -> list[str]:
        """The parts on a table that may be drawn freely."""
        return self._by_table.get(table, [])

    def reasons(self, action: str) -> Reasons:
        """The topics of the filters that go with an action in a plain request. None if any will do."""
        part = self.parts[action]
        guessed = self.plain and action not in self.domain.parts
        return part.odds.by if guessed and isinstance(part, DerivedPart) else None

    def is_reason(self, name: str, reasons: Reasons) -> bool:
        part = self.parts[name]
        if reasons is None or name in self.domain.parts or not isinstance(part, DerivedPart):
            return True
        return part.odds.topic in reasons

    def forms(self, name: str, keys: tuple[str, ...] | None = None) -> list[Form]:
        """The worded forms of a part: as a filter, or under the given wording keys."""
        part = self.parts[name]
        wanted = FILTERS.get(part.kind, ()) if keys is None else keys
        return [Form(name, part, key) for key in wanted if key in WORDING[part.kind] and getattr(part, key)]

    def named_forms(self, entry: str) -> list[Form]:
        """The forms that an entry of `where`, `skip` or `ties` stands for."""
        name, form = split_form(entry)
        if form not in (None, "not"):
            return self.forms(name, (str(form),))
        return [found for found in self.forms(name) if (found.key in NEGATIVE) == (form == "not")]

    def skip_forms(self, want: Want) -> list[Form]:
        """A `skip` that has words of its own needs none from a derived part that was reworded."""
        name, form = split_form(want.skip or "")
        forms, derived = self.named_forms(want.skip or ""), self.derived.get(name)
        if forms or not (want.skipping and derived and derived.kind == self.parts[name].kind == "source"):
            return forms
        key = "outside" if form == "not" else "inside"
        words = getattr(derived, key)
        return [Form(name, self.parts[name].model_copy(update={key: words}), key)] if words else []

    def readable(self, table: str, shows: tuple[str, ...], part: Part) -> bool:
        """Whether the tools show every field that a part's code reads."""
        spec = self.domain.tables[table]
        known = {spec.fields[spec.primary_key[0]], *shows}
        if getter := self.getters.get(table):
            known |= {field.name for field in getter.tool.fields}
        return part.kind == "source" or known >= set(fields_read(part.code))

    def listing(self) -> Iterator[str]:
        """Each derived part's name, kind and wording, for an author who wants to change them."""
        for name, part in self.derived.items():
            if not any(getattr(part, key) for key in WORDING[part.kind]) and part.kind != "recipe":
                continue
            yield f"{name} ({part.kind}{f' of {part.of}' if part.of else ''})"
            for key in WORDING[part.kind]:
                yield from (f"    {key}: {phrase}" for phrase in getattr(self.parts[name], key))

    def tools_called(self, part: Part) -> list[str]:
        return [name for name in names_read(part.code) if name in self.domain.tools]
