"""Which ordinary thing an operation does to which table, from its method and path or from its name."""

import re
from dataclasses import dataclass, replace

from ebench.domain import Domain
from ebench.domain.names import role, singular, words
from ebench.importing.apis.operations import Operation

_VERBS = {
    "read": "get list fetch retrieve read show view index browse describe find lookup query",
    "search": "search",
    "insert": "create add new insert post link attach",
    "update": "update edit modify patch put set change",
    "delete": "delete remove destroy unlink detach",
}
_VERB_OF = {word: verb for verb, listed in _VERBS.items() for word in listed.split()}
_METHODS = {"get": "read", "post": "insert", "put": "update", "patch": "update", "delete": "delete"}
_FILLERS = {"a", "an", "the", "all", "one", "new", "my", "existing", "single", "detail", "info"}
_JOINS = r" (?:by|for|to|from|of|in|on|with) "
# A path may look ordinary where the operation is not, as with DELETE /orders/{id} named cancelOrder.
_SPECIAL = set(
    "cancel archive close refund void approve reject merge move transfer deactivate disable suspend "  # noqa: SIM905
    "revoke restore publish send upload download import export clone copy bulk batch upsert count".split()
)


class NotOrdinary(Exception):
    """Why an operation is left unbound."""


@dataclass(frozen=True)
class Intent:
    verb: str
    table: str
    mine: bool = False
    through: str | None = None
    """For a table of links: its reference to the rows that the operation is about."""
    many: bool = False
    """Whether its name or path speaks of several rows."""


def stem(name: str) -> str:
    """Equal for `LineItems`, `line-item` and `line_items`."""
    return " ".join(map(singular, words(name).split()))


def same(one: str, other: str) -> bool:
    return stem(one).replace(" ", "") == stem(other).replace(" ", "")


class Intents:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._tables = {stem(domain.noun(table)).replace(" ", ""): table for table in domain.tables}
        self._tables |= {stem(table).replace(" ", ""): table for table in domain.tables}

    def of(self, operation: Operation) -> Intent:
        """Raises NotOrdinary."""
        said = words(operation.name).split()
        if special := [word for word in (said[0], said[-1]) if word in _SPECIAL and not self.table(word)]:
            raise NotOrdinary(f'the schema does not say what "{special[0]}" does')
        if found := self._by_path(operation) if operation.path else self._by_name(operation.name):
            return found
        raise NotOrdinary("it is no plain read or write of one table")

    def table(self, name: str) -> str | None:
        return self._tables.get(stem(name).replace(" ", ""))

    def _by_path(self, operation: Operation) -> Intent | None:
        steps = re.sub(r"\.json$", "", operation.path).strip("/").split("/")
        names, verb = [step for step in steps if not step.startswith("{")], _METHODS[operation.method]
        one = steps[-1].startswith("{")
        if len(names) > 1 and re.match(r"search$|(find|list) by ", words(names[-1])):
            if operation.method == "get" or words(names[-1]) == "search":
                verb, names = "search" if words(names[-1]) == "search" else "read", names[:-1]
        elif verb == "insert" and one:
            verb = "update"
        if not names:
            return None
        before = names[-2] if len(names) > 1 else ""
        mine = before in ("me", "my", "self") or (before == "user" and f"/user/{names[-1]}" in operation.path)
        parent = self._domain.actor if mine else self.table(before)
        if found := self._about(verb, names[-1], parent, mine, many=not one):
            return found
        # `/pettypes` shows no words, where the name `listPetTypes` does.
        spelled = same(" ".join(words(operation.name).split()[1:]), names[-1])
        found = self._by_name(operation.name) if spelled and not parent else None
        return found and replace(found, verb=verb, many=not one)

    def _by_name(self, name: str) -> Intent | None:
        said = words(name).split()
        at = next((place for place, word in enumerate(said) if word in _VERB_OF), None)
        if at is None:
            return None
        verb, mine = _VERB_OF[said[at]], "my" in said
        # `crm_list_deals` starts with a product's name, and `deals_list` with its subject.
        rest = [word for word in said[at + 1 :] or said[:at] if singular(word) not in _FILLERS]
        subject, *others = re.split(_JOINS, " ".join(rest))
        many = said[at] in ("list", "index", "browse") or stem(subject) != subject
        if found := self._about(verb, subject, self.table(others[0]) if others else None, mine, many):
            return found
        parts = subject.split()
        for first, second in ((" ".join(parts[:n]), " ".join(parts[n:])) for n in range(1, len(parts))):
            if not (table := self.table(first)):
                continue
            if verb == "update" and any(same(second, role(c)) for c in self._domain.tables[table].columns):
                return Intent(verb, table, mine)
            if found := self._about(verb, second, table, mine, many):
                return found
        return None

    def _about(self, verb: str, subject: str, parent: str | None, mine: bool, many: bool) -> Intent | None:
        table = self.table(subject)
        if table and parent and not any(k.parent == parent for k in self._domain.references_from(table)):
            table_of_links = self._link(parent, table)
            if table_of_links:
                link, through = table_of_links
                bare = len(self._domain.tables[link].columns) <= 3
                return Intent("insert" if verb == "update" and bare else verb, link, mine, through, many)
        table = table or (self.table(f"{self._domain.noun(parent)} {subject}") if parent else None)
        return Intent(verb, table, mine, None, many) if table else None

    def _link(self, parent: str, other: str) -> tuple[str, str] | None:
        """The only table that pairs the two, and its reference to `other`."""
        found = []
        for name, table in self._domain.tables.items():
            ends = {spec.references: column for column, spec in table.columns.items()}
            if parent != other and {parent, other} <= ends.keys():
                pair = {ends[parent], ends[other]}
                if len(table.columns) <= 3 or pair in map(set, (table.primary_key, *table.unique_sets)):
                    found.append((name, ends[other]))
        return found[0] if len(found) == 1 else None
