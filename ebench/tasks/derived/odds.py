"""How likely a product's user is to ask by a derived part. Only names and types can tell, so what is unknown is rare."""

import re
from typing import Literal, NamedTuple

from ebench.domain import Domain
from ebench.domain.names import role, words
from ebench.domain.parts import Part
from ebench.environment.tools import BoundTool
from ebench.tasks.derived import phrases, relations
from ebench.tasks.derived.views import View


class Odds(NamedTuple):
    """A part's weight and leaning in a plain request."""

    weight: float
    leaning: Literal[-1, 0, 1] = 0
    unsaid: tuple[str, ...] = ()
    """The keys of wordings that nobody would use."""

    @property
    def changes(self) -> dict[str, object]:
        return {"weight": self.weight, "leaning": self.leaning, **dict.fromkeys(self.unsaid, ())}


class DerivedPart(Part):
    odds: Odds
    oracle_code: str = ""
    """For an action whose `code` calls a read tool, which the oracle does not have."""


NEVER = Odds(0)
BACKWARDS = Odds(0.1)
_RARE = 0.02

_KEPT_BY_MACHINE = (
    r"(.* )?(history|audit|activity|session|token|view|click|visit|bounce|stat|statistic|setting|preference"
    r"|parameter|config(uration)?|metadata|cache|grant|permission|module|tax|transition|scope|jwt)"
    r"|(.* )?(oauth|audit|event|error|access|change|system) .*"
)
_TENANTS = r"(.* )?(tenant|account|organi[sz]ation|workspace|site)"
_PROGRESS = r"(current )?(status|state|stage|phase|priority|severity)"
_SORTS = r"category|colou?r|visibility|role|level|tier|plan|genre|department|language"
_INBORN = r"(.* )?(kind|type|gender|sex|source|channel|currency|method|format|mode)"
_PLACES = r"city|country|manufacturer|brand|author|publisher"
_ASSIGNED = r"(.* )?(assignee|assigned( to| user)?|owner|rep|agent|manager|reviewer|handler|responsible)"
_AUTHOR = r".*(creat|author|sender|reporter|requester|submitt).*"
_MERITS = r"(.* )?(rating|score|stars|priority|votes|likes|views|points|progress)"
_AMOUNTS = (
    r"(.* )?(price|cost|amount|total|balance|budget|value|fee|rate|salary|revenue|quantity|stock|capacity|seats"
    r"|guests|nights|duration|hours|minutes|days|year|discount|limit|estimate)( (in )?(cents|available))?"
)
_ADJUSTED = r"(.* )?(price|quantity|rating|priority|discount|limit|capacity|rate|estimate)"
_DEADLINE = r".*\b(due|deadline|expir\w+|expected)\b.*"
_MOMENTS = (
    rf"{_DEADLINE}|(.* )?(date|day)|time|(date )?(last )?(creat|add|start|end|publish|complet|clos|finish|schedul|plac"
    r"|order|purchas|releas|join|sent|paid|sold|seen|done|open|post|issu|ship|return|resolv|play|check)\w*( at| on| time)?"
)
SPENT = (
    "archived", "deleted", "closed", "done", "complete", "completed", "finished", "cancelled", "canceled", "expired",
    "disabled", "hidden", "muted", "blocked", "blocklisted", "read", "spam", "resolved", "discontinued", "inactive",
    "suspended", "trashed", "unsubscribed", "rejected", "failed", "lost", "draft",
)  # fmt: skip
"""The states of rows that one clears away."""
_PRIZED = r"active|enabled|favou?rite[d]?|starred|pinned|featured|important|published"


def is_machine_kept(noun: str) -> bool:
    """Whether such rows are the product's own business, as sessions are."""
    return bool(re.fullmatch(_KEPT_BY_MACHINE, noun))


def _of_state(what: str, weight: float, holds: bool = True) -> Odds:
    state = what.removeprefix("is ")
    if state in SPENT or re.fullmatch(_PRIZED, state):
        return Odds(weight, 1 if bool(re.fullmatch(_PRIZED, state)) == holds else -1)
    return Odds(weight / 2 if phrases.is_state(what) else _RARE)


def _is_choice(domain: Domain, table: str, column: str) -> bool:
    """Whether a reference is to something that a user picks by name."""
    return _is_picked(domain, table, relations.parent_of(domain, table, column))


def _is_picked(domain: Domain, table: str, parent: str) -> bool:
    given = re.fullmatch(_TENANTS, domain.noun(parent)) or is_machine_kept(domain.noun(parent))
    above_users = domain.actor and relations.references_to(domain, domain.actor, parent)
    return bool(domain.tables[parent].label) and not given and (table == domain.actor or not above_users)


def of_cell(domain: Domain, table: str, path: str) -> Odds:
    """Of picking rows by a cell's value."""
    if path not in domain.tables[table].columns:
        return NEVER
    spec, kind = domain.tables[table].columns[path], domain.type_of(table, path)
    what = phrases.column_words(domain, table, path)
    if spec.references:
        return Odds(
            _is_choice(domain, table, path) * (1 if relations.is_namesake(domain, table, path) else 0.5)
        )
    if kind == "boolean":
        return _of_state(what, 1.5) if phrases.is_state(what) else NEVER
    if kind in ("date", "datetime"):
        return Odds(1, 1) if re.fullmatch(_MOMENTS, what) else NEVER
    if kind in ("integer", "decimal"):
        return (
            Odds(0.7, 1) if re.fullmatch(_MERITS, what) else Odds(0.5 * bool(re.fullmatch(_AMOUNTS, what)), 1)
        )
    if re.fullmatch(_PROGRESS, what):
        return Odds(2, 1, ("opposite",))
    sorts = re.fullmatch(f"{_SORTS}|{_PLACES}", what) or (spec.values and what in ("type", "kind", "source"))
    return Odds(0.5 * bool(sorts), 0, ("opposite",))


def is_progress(what: str) -> bool:
    return bool(re.fullmatch(_PROGRESS, what))


def of_blank(domain: Domain, table: str, column: str) -> Odds:
    """Of picking rows by whether a cell is empty."""
    what = role(phrases.column_words(domain, table, column))
    return Odds(
        0.4 * bool(re.fullmatch(f"{_ASSIGNED}|{_DEADLINE}|category|e ?mail|phone", what)), 0, ("opposite",)
    )


def of_count(domain: Domain, table: str, counted: str) -> Odds:
    """Of picking named rows by how many of something they have."""
    telling = domain.tables[table].label and relations.gathers(domain, table, counted)
    spoken = domain.tables[counted].label or " " not in domain.noun(counted)
    return Odds(0.3 * bool(telling and spoken), 1, ("at_least", "more_than"))


def of_listing(domain: Domain, view: View) -> Odds:
    listed = view.tool.spec.table or ""
    if view.via and not (view.once_each and relations.partner(domain, listed, view.via)):
        return Odds(_RARE * view.once_each)
    owners = [argument.references for argument in view.required if argument.references]
    if is_machine_kept(domain.noun(listed)) or not all(_is_picked(domain, listed, owner) for owner in owners):
        return Odds(_RARE)
    if view.via and relations.needs_role(domain, listed, view.via):
        return Odds(_RARE)
    by = [column for column in view.tool.spec.by or () if domain.tables[listed].columns[column].references]
    named_apart = any(relations.needs_role(domain, listed, column) for column in by)
    inside_out = any(relations.gathers(domain, view.table, owner) for owner in owners)
    return Odds(0.2 if named_apart or inside_out or domain.actor in owners else 1)


def of_action(tool: BoundTool, item: str, written: dict[str, str | bool | None]) -> Odds:
    """`written` gives each column's flag, its binding's name, or None where it is emptied."""
    domain, table = tool.domain, tool.spec.table or ""
    if not table:
        return Odds(1)
    if is_machine_kept(domain.noun(table)) or relations.is_quality(domain, item):
        return Odds(_RARE / 4)
    named = bool(domain.tables[item].label)
    if tool.spec.kind == "update":
        each = [_of_setting(domain, table, column, value) for column, value in written.items()]
        weight, leaning, _ = max(each, default=Odds(1))
        return Odds(weight * (0.1 if item != table else 1 if named else 0.4), leaning)
    if item == table:
        return Odds(0.6 if named else 0.3, -1) if tool.spec.kind == "delete" else Odds(_RARE)
    # A pair says all in its two ends. Any other new row wants words of its own, as a note does.
    ends = [column for column in domain.tables[table].columns if relations.partner(domain, table, column)]
    pairs = ends and not any(relations.needs_role(domain, table, column) for column in ends)
    if tool.spec.kind == "delete":
        return Odds(0.7 if pairs and named else _RARE, -1)
    return Odds(1 if pairs and named else _RARE)


def _of_setting(domain: Domain, table: str, column: str, value: str | bool | None) -> Odds:
    spec, what = domain.tables[table].columns[column], phrases.column_words(domain, table, column)
    if value is None:
        return Odds(0.3 if re.fullmatch(f"{_ASSIGNED}|{_DEADLINE}|category", role(what)) else _RARE / 4)
    if isinstance(value, bool):
        return _of_state(what, 1.5 if value else 0.5, value)
    if spec.references:
        chosen = _is_choice(domain, table, column) and not re.fullmatch(_AUTHOR, words(column))
        evident = relations.is_namesake(domain, table, column) or re.fullmatch(_ASSIGNED, role(column))
        return Odds((1 if evident else 0.1) if chosen else _RARE)
    kind = domain.type_of(table, column)
    if kind in ("date", "datetime"):
        return Odds(0.7, -1) if re.fullmatch(_DEADLINE, what) else Odds(_RARE)
    if kind in ("integer", "decimal"):
        return Odds(0.15 if re.fullmatch(_ADJUSTED, what) else _RARE)
    if re.fullmatch(_PROGRESS, what):
        return Odds(1.5)
    offered = (spec.values and not re.fullmatch(_INBORN, what)) or re.fullmatch(_SORTS, what)
    return Odds(0.4 if offered else _RARE)
