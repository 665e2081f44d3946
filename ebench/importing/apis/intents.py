"""Which ordinary thing an operation does to which table, from its method and path or from its name."""

import re
from collections import Counter
from collections.abc import Sequence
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
_OF_MANY = ("list", "index", "browse")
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


def _by_short_name(domain: Domain) -> dict[str, str]:
    """An API says `/filters` for `search_filters`, where no other table of named rows ends in that word."""
    ends = {name: stem(domain.noun(name)).split()[-1] for name, table in domain.tables.items() if table.label}
    uses = Counter(ends.values())
    return {end: name for name, end in ends.items() if uses[end] == 1}


class Intents:
    def __init__(self, domain: Domain, operations: Sequence[Operation]) -> None:
        self._domain = domain
        starts = Counter(word for operation in operations for word in words(operation.name).split()[:1])
        self._prefixes = {word for word, times in starts.items() if times > max(1, len(operations) / 2)}
        self._tables = _by_short_name(domain)
        self._tables |= {stem(domain.noun(table)).replace(" ", ""): table for table in domain.tables}
        self._tables |= {stem(table).replace(" ", ""): table for table in domain.tables}

    def of(self, operation: Operation) -> Intent:
        """Raises NotOrdinary."""
        said = words(operation.name).split()
        if special := [word for word in (said[0], said[-1]) if word in _SPECIAL and not self.table(word)]:
            raise NotOrdinary(f'the schema does not say what "{special[0]}" does')
        found = self._by_path(operation) if operation.path else self._by_name(operation.name)
        if not found:
            raise NotOrdinary("it is no plain read or write of one table")
        links = sum(bool(column.references) for column in self._domain.tables[found.table].columns.values())
        if (
            found.verb == "delete"
            and {"from", "unlink", "detach"} & {*said}
            and not found.through
            and links < 2
        ):
            raise NotOrdinary(f"the schema does not say whether the {self._domain.noun(found.table)} is kept")
        return found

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
        spoken = words(operation.name).split()
        many = not one and (stem(names[-1]) != words(names[-1]) or bool({*_OF_MANY, "find"} & {*spoken}))
        before = names[-2] if len(names) > 1 else ""
        mine = before in ("me", "my", "self", "current") or (
            before == "user" and f"/user/{names[-1]}" in operation.path
        )
        parent = self._domain.actor if mine else self.table(before)
        if found := self._about(verb, names[-1], parent, mine, many):
            return found
        if (
            verb == "update"
            and parent
            and any(same(names[-1], c) for c in self._domain.tables[parent].columns)
        ):
            return Intent(verb, parent, mine)  # as in PUT /orders/{id}/status
        # `/pettypes` shows no words, where the name `listPetTypes` does.
        subject = " ".join(spoken[1:])
        found = self._by_name(f"list {subject}") if same(subject, names[-1]) and not parent else None
        return found and replace(found, verb=verb, many=many)

    def _by_name(self, name: str) -> Intent | None:
        said = words(name).split()
        at = next((place for place, word in enumerate(said) if word in _VERB_OF), None)
        if at is None:
            return None
        verb, mine = _VERB_OF[said[at]], "my" in said
        # `crm_list_deals` starts with a product's name, and `deals_list` with its subject.
        subjects = [word for word in said[:at] if word not in self._prefixes or self.table(word)]
        rest = [word for word in said[at + 1 :] or subjects if singular(word) not in _FILLERS]
        subject, *others = re.split(_JOINS, " ".join(rest))
        many = said[at] in _OF_MANY or stem(subject) != subject
        if (subjects and not self.table(" ".join(subjects))) or not all(map(self._is_known, others)):
            return None  # as `undo_delete_job` and `list_jobs_with_no_owner` are not what they seem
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

    def _is_known(self, name: str) -> bool:
        columns = (column for table in self._domain.tables.values() for column in table.columns)
        return bool(self.table(name)) or any(same(name, c) or same(name, role(c)) for c in columns)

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
