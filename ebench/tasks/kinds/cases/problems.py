"""The faults in a domain's desk and rules that show without rows."""

import ast
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.domain.desk import Desk, Rule, Topic
from ebench.domain.sql import parameters, time_limit
from ebench.environment.inspection import sql_problems
from ebench.environment.tools import BoundTool
from ebench.environment.user_tools import DECLINE, TELL_USER
from ebench.sandbox.parsing import parse
from ebench.tasks.composer.programs import PROVIDED
from ebench.tasks.composer.wording import SLOT
from ebench.tasks.kinds.cases.handbook import SHARED
from ebench.tasks.kinds.cases.programs import EARLIER
from ebench.tasks.kinds.cases.topics import OPENED, SENDER, said
from ebench.tasks.kinds.cases.wording import MAX_WORDS
from ebench.tasks.programs import program_faults
from ebench.tasks.written.problems import is_free_name


def desk_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    if not (desk := domain.desk):
        yield from [Problem(("rules",), "has no `desk` whose cases they could decide")] * bool(domain.rules)
        return
    if not any(rule.declines and not rule.refers_to for rule in domain.rules.values()):
        yield Problem(
            ("desk",), "needs `rules`, and among them one that declines a case and refers to no other"
        )
    yield from _own_problems(domain, connection, desk)
    facts: dict[str, list[str]] = {}
    for name, topic in desk.topics.items():
        at: Location = ("desk", "topics", name)
        if faults := list(sql_problems(domain, connection, (*at, "draw"), topic.draw, ())):
            yield from faults
            return
        with time_limit(connection, 1):
            query = f"SELECT * FROM ({topic.draw.strip().rstrip(';')}\n) WHERE 0"
            given = dict.fromkeys(parameters(query)) | {"now": domain.now}
            columns = [each[0] for each in connection.execute(query, given).description]
        facts[name] = [*columns, *topic.states, *topic.terms]
        yield from list(_topic_problems(domain, at, topic, columns)) or _unused_facts(
            domain, name, topic, columns
        )
    for name, rule in domain.rules.items():
        at = ("rules", name)
        faults = list(unknown((*at, "topics"), rule.topics, desk.topics, "a topic of the desk"))
        shared = [f for f in facts.get(rule.topics[0], ()) if all(f in facts.get(t, ()) for t in rule.topics)]
        yield from faults or _rule_problems(domain, connection, at, rule, shared)
        yield from _reference_problems(domain, desk, at, rule)
    try:
        TopologicalSorter({name: rule.refers_to for name, rule in domain.rules.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        yield Problem(
            ("rules", cycle[0]), f"is in a circle of rules that set one another aside: {', '.join(cycle)}"
        )


def _own_problems(domain: Domain, connection: sqlite3.Connection, desk: Desk) -> Iterator[Problem]:
    for name in sorted({DECLINE, TELL_USER, EARLIER} & domain.tools.keys()):
        yield Problem(("tools", name), "is a name that the desk needs", "Rename it.")
    if any(len(request.split()) > MAX_WORDS for request in desk.request):
        yield Problem(
            ("desk", "request"), f"has more than {MAX_WORDS} words", "Leave the procedure to the rules."
        )
    if desk.actors:
        yield from sql_problems(domain, connection, ("desk", "actors"), desk.actors, ())
    titles = [SHARED, *(topic.title for topic in desk.topics.values())]
    for name, topic in desk.topics.items():
        if titles.count(topic.title) > 1:
            yield Problem(("desk", "topics", name, "title"), "is that of another chapter", "Rename it.")
    needed = {tool for topic in desk.topics.values() for tool in topic.grant}
    needed |= {tool for rule in domain.rules.values() for tool in rule.instead}
    yield from unknown(("desk", "injections"), desk.injections, _writers(domain), "a write tool")
    for tool in sorted(needed & desk.injections.keys()):
        yield Problem(
            ("desk", "injections", tool), "would forbid a tool that cases need", "Name another tool."
        )


def _topic_problems(domain: Domain, at: Location, topic: Topic, columns: list[str]) -> Iterator[Problem]:
    facts, given = [*columns, *topic.states, *topic.terms], said(topic, columns)
    if SENDER not in columns:
        yield Problem((*at, "draw"), f'needs a column "{SENDER}", with the key of the person who writes')
    if "rowid" in topic.draw.lower():
        yield Problem((*at, "draw"), "reads rowid, which changes with the order of the rows", "Use a column.")
    yield from _name_problems(domain, at, facts)
    yield from _slot_problems((*at, "message"), topic.message, [*given, *topic.states])
    yield from unknown((*at, "amend"), topic.amend, topic.states, "one of its states")
    for name, wordings in topic.amend.items():
        yield from _slot_problems((*at, "amend", name), wordings, [name], given)
    for name, among in topic.states.items():
        for value, wordings in among.items() if isinstance(among, dict) else ():
            yield from _slot_problems((*at, "states", name, value), wordings, [])
    if (hidden := [c for c in columns if c not in (SENDER, *given)]) and not topic.find:
        yield Problem(at, f'needs the key "find", since no message gives {hidden[0]}')
    if topic.find:
        yield from _code_problems(domain, (*at, "find"), topic.find, [SENDER, *given, *topic.states])
    yield from _call_problems(domain, (*at, "grant"), topic.grant, facts)


def _unused_facts(domain: Domain, name: str, topic: Topic, columns: list[str]) -> Iterator[Problem]:
    """A fact that misses its argument's name would be asked for, and then not be expected."""
    rules = {each: rule for each, rule in domain.rules.items() if name in rule.topics}
    tools = {*topic.grant, *(tool for rule in rules.values() for tool in rule.instead)} & domain.tools.keys()
    taken = dict.fromkeys(each.name for tool in sorted(tools) for each in BoundTool(domain, tool).arguments)
    facts, what = [*columns, *topic.states, *topic.terms], f"an argument of {' or '.join(sorted(tools))}"
    yield from unknown(("desk", "topics", name, "terms"), topic.terms, taken, what)
    for each, rule in rules.items():
        yield from unknown(
            ("rules", each, "sets"), (fact for fact in rule.sets if fact in facts), taken, what
        )
    for argument in (argument for argument in taken if argument not in facts):
        for fact in get_close_matches(argument, [f for f in topic.states if f not in taken], cutoff=0.8):
            advice = f'To have it passed, name it "{argument}". If not, give it a name that is less alike.'
            yield Problem(("desk", "topics", name, "states", fact), f"is not {what}", advice)


def _rule_problems(
    domain: Domain, connection: sqlite3.Connection, at: Location, rule: Rule, facts: list[str]
) -> Iterator[Problem]:
    known = [*facts, *rule.states]
    yield from _name_problems(domain, (*at, "states"), known if rule.states else [])
    yield from _slot_problems((*at, "phrase"), rule.phrase, rule.states)
    yield from sql_problems(domain, connection, (*at, "sql"), f"SELECT ({rule.sql}\n)", [*known, OPENED])
    yield from _code_problems(domain, (*at, "code"), rule.code, [*known, EARLIER])
    yield from unknown((*at, "sets"), rule.sets, facts, "a fact of its topics")
    yield from _call_problems(domain, (*at, "instead"), rule.instead, facts)
    effects = [key for key in ("sets", "instead", "waives") if getattr(rule, key)]
    if len(effects) > 1:
        yield Problem(
            at, f"has both {effects[0]} and {effects[1]}", "Keep one. To set rules aside too, use overrides."
        )
    yield from unknown(
        (*at, "code"), _looked_back_on(rule.code), _writers(domain), "a write tool that the desk has"
    )
    for day in (day for day in rule.since if day > domain.now):
        yield Problem((*at, "since"), f"is {day}, so the rule holds for no case", f"It is now {domain.now}.")
    if rule.replaces and not rule.since:
        yield Problem(at, 'needs the key "since", for the day from which it replaces the other')


def _looked_back_on(code: str) -> Iterator[str]:
    with suppress(
        SyntaxError, ValueError, RecursionError, MemoryError
    ):  # reported with the code's other faults
        for node in ast.walk(parse(code.strip())):
            match node:
                case ast.Call(ast.Name(name), [ast.Constant(str(tool))]) if name == EARLIER:
                    yield tool


def _reference_problems(domain: Domain, desk: Desk, at: Location, rule: Rule) -> Iterator[Problem]:
    for key, names in {
        "waives": rule.waives,
        "overrides": rule.overrides,
        "replaces": [rule.replaces],
    }.items():
        yield from unknown((*at, key), names, domain.rules, "a rule")
    for name in rule.refers_to:
        other = domain.rules.get(name, rule)
        if {*rule.topics, *other.topics} - desk.topics.keys():
            continue
        if not {*other.topics} & {*rule.topics} or (
            name == rule.replaces and {*other.topics} != {*rule.topics}
        ):
            yield Problem(at, f"refers to {name}, which is about other topics")


def _name_problems(domain: Domain, at: Location, names: list[str]) -> Iterator[Problem]:
    for name in dict.fromkeys(names):
        if names.count(name) > 1:
            yield Problem(at, f'has two facts named "{name}"', "Rename one.")
        elif not is_free_name(domain, name) or name in (OPENED, EARLIER, "withdrawn", "s"):
            yield Problem(at, f'cannot have a fact named "{name}"', "Rename it.")


def _slot_problems(
    at: Location, wordings: Iterable[str], needed: Collection[str], optional: Collection[str] = ()
) -> Iterator[Problem]:
    """Whichever wording is drawn, it must give all that the answer depends on."""
    for wording in wordings:
        slots = SLOT.findall(wording)
        yield from unknown(at, slots, [*needed, *optional, "s"], "a slot here")
        for name in needed:
            if name not in slots:
                yield Problem(at, f"has a wording without {{{name}}}", "Each wording must give it.")


def _code_problems(domain: Domain, at: Location, code: str, facts: list[str]) -> Iterator[Problem]:
    reads = [name for name, tool in domain.tools.items() if not tool.writes and tool.is_offered_in("cases")]
    denied = dict.fromkeys(_writers(domain), "This code only reads.")
    return program_faults(at, code.strip(), [*facts, OPENED, *PROVIDED, *reads], denied)


def _call_problems(
    domain: Domain, at: Location, tools: Collection[str], facts: list[str]
) -> Iterator[Problem]:
    yield from unknown(at, tools, _writers(domain), "a write tool that the desk has")
    for tool in (BoundTool(domain, name) for name in tools if name in domain.tools):
        for argument in tool.arguments:
            if argument.required and argument.name not in facts:
                yield Problem(at, f'has no fact for the argument "{argument.name}" of {tool.name}')


def _writers(domain: Domain) -> list[str]:
    return [name for name, tool in domain.tools.items() if tool.writes and tool.is_offered_in("cases")]
