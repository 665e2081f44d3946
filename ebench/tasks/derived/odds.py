"""How likely a product's user is to ask by a derived part. Only names and types can tell, so what is unknown is rare."""

import re
from typing import Literal, NamedTuple

from ebench.domain import Domain
from ebench.domain.names import role, words
from ebench.domain.parts import Part
from ebench.environment.tools import BoundTool
from ebench.tasks.derived import marks, phrases, relations
from ebench.tasks.derived.views import View


class Odds(NamedTuple):
    """A part's weight and leaning in a plain request."""

    weight: float
    leaning: Literal[-1, 0, 1] = 0
    unsaid: tuple[str, ...] = ()
    """The keys of wordings that nobody would use."""
    topic: str = ""
    """What a filter goes by."""
    by: tuple[str, ...] | None = None
    """The topics that give a reason for an action, if known. With none, people name its rows."""

    @property
    def changes(self) -> dict[str, object]:
        return {"weight": self.weight, "leaning": self.leaning, **dict.fromkeys(self.unsaid, ())}


class DerivedPart(Part):
    odds: Odds
    oracle_code: str = ""
    """For an action whose `code` calls a read tool, which the oracle does not have."""


Written = dict[str, str | bool | None]
NEVER = Odds(0)
BACKWARDS = Odds(0.1, by=())
_RARE = 0.001
LIKELY = 0.05
"""Below this weight a part is a last resort."""

_CLEARING = ("age", "deadline", "spent", "flag", "group", "word")
_ADVANCING = ("age", "deadline", "live", "group", "word")
SORTING = ("group", "live", "blank", "word")
_POSTPONING = ("deadline", "live", "group")
_GROUPING = ("group", "word")
_PRIZING = ("group", "merit", "word")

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
_GROUPS = r"category|genre|department|colou?r|visibility|manufacturer|brand|publisher"
_ASSIGNED = r"(.* )?(assignee|assigned( to| user)?|owner|rep|agent|manager|reviewer|handler|responsible)"
_AUTHOR = r".*(creat|author|sender|reporter|requester|submitt).*"
_MERITS = r"(.* )?(rating|score|stars|priority|votes|likes|views|points|progress)"
_AMOUNTS = (
    r"(.* )?(price|cost|amount|total|balance|budget|value|fee|rate|salary|revenue|quantity|stock|capacity|seats"
    r"|guests|nights|duration|hours|minutes|days|year|discount|limit|estimate)( (in )?(cents|available))?"
)
_ADJUSTED = r"(unit )?(price|quantity|rating|priority|discount|capacity|estimate)"
_DEADLINE = r".*\b(due|deadline)\b.*|((warranty|trial) )?(expir\w+|expected)( at| on| date)?"
_MOMENTS = (
    r"date|day|time|(date )?(last )?(creat|add|start|end|publish|complet|clos|finish|schedul|plac"
    r"|order|purchas|releas|join|sent|paid|sold|seen|done|open|post|issu|ship|return|resolv|play|check)\w*"
    r"( at| on| time| date)?"
)
SPENT = (
    "archived", "deleted", "closed", "done", "complete", "completed", "finished", "cancelled", "canceled", "expired",
    "disabled", "hidden", "muted", "blocked", "blocklisted", "read", "spam", "resolved", "discontinued", "inactive",
    "suspended", "trashed", "unsubscribed", "rejected", "failed", "lost", "draft",
)  # fmt: skip
"""The states of rows that one clears away."""
_PRIZED = r"active|enabled|favou?rite[d]?|starred|pinned|featured|important|published"
_SWITCHED = r"public|private|visible|locked|paid|billable|approved|verified|confirmed|urgent|insured|shared"


def is_machine_kept(noun: str) -> bool:
    """Whether such rows are the product's own business, as sessions are."""
    return bool(re.fullmatch(_KEPT_BY_MACHINE, noun))


def _leaning(what: str) -> Literal[-1, 0, 1]:
    state = what.removeprefix("is ")
    return -1 if state in SPENT else 1 if re.fullmatch(_PRIZED, state) else 0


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
        parent, namesake = spec.references, relations.is_namesake(domain, table, path)
        evident = namesake or re.fullmatch(_ASSIGNED, role(path))
        topic = "" if not evident or relations.is_quality(domain, parent) else "group"
        return Odds(_is_choice(domain, table, path) * (1 if namesake else 0.5), topic=topic)
    if kind == "boolean":
        leaning = _leaning(what)
        return Odds(1.5, leaning, topic="flag") if leaning else Odds(0.5 * phrases.is_state(what))
    if kind in ("date", "datetime"):
        if re.fullmatch(_DEADLINE, what):
            return Odds(1, 1, topic="deadline")
        return (
            Odds(1, 1, topic="age") if re.fullmatch(_MOMENTS, what) else Odds(0.3 * what.endswith("date"), 1)
        )
    if kind in ("integer", "decimal"):
        if re.fullmatch(_MERITS, what):
            return Odds(0.7, 1, topic="merit" if what in ("rating", "stars") else "")
        return Odds(0.5 * bool(re.fullmatch(_AMOUNTS, what)), 1)
    if re.fullmatch(_PROGRESS, what):
        return Odds(2, 1, ("opposite",))
    sorts = re.fullmatch(f"{_SORTS}|{_PLACES}", what) or (spec.values and what in ("type", "kind", "source"))
    return Odds(0.5 * bool(sorts), 0, ("opposite",), "group" if re.fullmatch(_GROUPS, what) else "")


def of_keyword(domain: Domain, table: str, label: str) -> Odds:
    """Of picking rows by a word in their names."""
    titled = phrases.column_words(domain, table, label) in ("name", "title", "subject")
    return Odds(0.25 * (titled and table != domain.actor), topic="word")


def is_progress(what: str) -> bool:
    return bool(re.fullmatch(_PROGRESS, what))


def of_blank(domain: Domain, table: str, column: str) -> Odds:
    """Of picking rows by whether a cell is empty."""
    what = role(phrases.column_words(domain, table, column))
    missed = re.fullmatch(f"{_ASSIGNED}|category", what)
    known = missed or re.fullmatch(f"{_DEADLINE}|e ?mail|phone", what)
    return Odds(0.4 * bool(known), 0, ("opposite",), "blank" if missed else "")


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
    if view.via and not owners:
        return Odds(1 if marks.mark_of(domain, listed, view.tool.spec.mine, view.table) else _RARE)
    if any(re.fullmatch(_INBORN, domain.noun(owner)) for owner in owners):
        return Odds(_RARE)
    by = [column for column in view.tool.spec.by or () if domain.tables[listed].columns[column].references]
    named_apart = any(relations.needs_role(domain, listed, column) for column in by)
    inside_out = any(relations.gathers(domain, view.table, owner) for owner in owners)
    return Odds(0.2 if named_apart or inside_out or domain.actor in owners else 1)


def of_action(tool: BoundTool, item: str, written: Written) -> Odds:
    """`written` gives each column's flag, its binding's name, or None where it is emptied."""
    domain, table = tool.domain, tool.spec.table or ""
    if not table:
        return Odds(1)
    if is_machine_kept(domain.noun(table)) or relations.is_quality(domain, item):
        return Odds(_RARE / 4)
    # A write that no user's rows bound may be to a catalog that all of them share.
    share = 1 if tool.spec.mine or not domain.actor or _leads_to(domain, table, domain.actor) else 0.03
    found = _of_own_rows(tool, written) if item == table else _of_links(tool, item, written)
    return found._replace(weight=found.weight * share)


def _leads_to(domain: Domain, table: str, goal: str, steps: int = 3) -> bool:
    parents = {spec.references for spec in domain.tables[table].columns.values() if spec.references}
    return goal in parents or (steps > 1 and any(_leads_to(domain, p, goal, steps - 1) for p in parents))


def _ends(domain: Domain, table: str) -> list[str]:
    return [column for column in domain.tables[table].columns if relations.partner(domain, table, column)]


def _of_own_rows(tool: BoundTool, written: Written) -> Odds:
    domain, table = tool.domain, tool.spec.table or ""
    spec = domain.tables[table]
    said = any(column.free_text for column in spec.columns.values()) and not _ends(domain, table)
    share = 1 if spec.label else 0.5 if said else 0.02  # nobody speaks of their "taggings"
    if tool.spec.kind == "update":
        each = [_of_setting(domain, table, column, value) for column, value in written.items()]
        found = max(each, key=lambda odds: odds.weight, default=Odds(1))
    else:
        lasting = relations.is_tag(domain, table) or relations.holds_things(domain, table)
        found = Odds(0.3 if lasting else 1, -1, by=_CLEARING) if tool.spec.kind == "delete" else Odds(_RARE)
    return found._replace(weight=found.weight * share)


def _of_links(tool: BoundTool, item: str, written: Written) -> Odds:
    """A pair says all in its two ends. Any other new row wants words of its own, as a note does."""
    domain, table = tool.domain, tool.spec.table or ""
    ends = _ends(domain, table)
    pairs = ends and not any(relations.needs_role(domain, table, column) for column in ends)
    if tool.spec.kind == "update" or not (pairs and domain.tables[item].label):
        return Odds(_RARE)
    mark = marks.mark_of(domain, table, tool.spec.mine, item)
    if tool.spec.mine in ends and not mark:
        return Odds(_RARE)
    if tool.spec.kind == "delete":
        return Odds(1, -1, by=_CLEARING)
    return Odds(0.05, by=()) if written.keys() - ends or mark == marks.MEMBER else Odds(1, by=SORTING)


def _of_flag(what: str, value: bool) -> Odds:
    if not (leaning := _leaning(what)):
        known = re.fullmatch(_SWITCHED, what.removeprefix("is "))
        return Odds((0.5 if value else 0.05) if known else _RARE, by=_GROUPING)
    if (leaning > 0) == value:
        return Odds(0.6 if value else 0.15, 1, by=_PRIZING)
    return Odds(1.5 if leaning < 0 else 0.8, -1, by=_CLEARING)


def _of_setting(domain: Domain, table: str, column: str, value: str | bool | None) -> Odds:
    spec, what = domain.tables[table].columns[column], phrases.column_words(domain, table, column)
    if value is None:
        known = re.fullmatch(f"{_ASSIGNED}|{_DEADLINE}|category", role(what))
        return Odds(0.1 if known else _RARE / 4, -1, by=("spent",))
    if isinstance(value, bool):
        return _of_flag(what, value)
    if spec.references:
        if not _is_choice(domain, table, column) or re.fullmatch(_AUTHOR, words(column)):
            return Odds(_RARE)
        if re.fullmatch(f"(.* )?{_PROGRESS}", role(column)):
            return Odds(1, -1, by=_ADVANCING)
        held = relations.is_namesake(domain, table, column) and relations.holds_things(
            domain, spec.references
        )
        return Odds(1, by=SORTING) if held or re.fullmatch(_ASSIGNED, role(column)) else Odds(0.05, by=())
    kind = domain.type_of(table, column)
    if kind in ("date", "datetime"):
        return Odds(0.4, -1, by=_POSTPONING) if re.fullmatch(_DEADLINE, what) else Odds(_RARE / 4)
    if kind in ("integer", "decimal"):
        return Odds(
            0.2 if re.fullmatch(_ADJUSTED, what) else _RARE, by=_GROUPING if "priority" in what else ()
        )
    if re.fullmatch(_PROGRESS, what):
        return Odds(1.5, -1, by=_ADVANCING)
    offered = (spec.values and not re.fullmatch(_INBORN, what)) or re.fullmatch(_SORTS, what)
    return Odds(0.4 if re.fullmatch(_SORTS, what) else 0.05 if offered else _RARE / 4, by=_GROUPING)
