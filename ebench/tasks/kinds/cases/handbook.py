"""One task's handbook: some of the domain's rules, with thresholds, wording and order of its own."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from random import Random

from ebench.domain import Cell, Row
from ebench.domain.desk import Desk, Rule
from ebench.domain.names import and_list
from ebench.tasks.composer.wording import say
from ebench.tasks.kinds.cases.wording import spoken
from ebench.tasks.part_sql import with_values

SHARED = "General"  # the chapter of the rules that are about several topics
_RULES = (2, 4, 6, 10, 14, 20)  # by level; above these, every rule
_TOPICS = (1, 1, 2, 2)


@dataclass(frozen=True)
class Page:
    """A rule as one handbook has it. Other rules are given by their numbers."""

    number: str
    name: str
    rule: Rule
    chapter: str
    words: str
    values: Mapping[str, Cell]
    since: str | None
    until: str | None
    set_aside_by: tuple[str, ...]

    def in_force(self, opened: str) -> bool:
        return (not self.since or opened >= self.since) and (not self.until or opened < self.until)

    @property
    def sets(self) -> Row:
        return {fact: self.values.get(str(value), value) for fact, value in self.rule.sets.items()}


@dataclass(frozen=True)
class Outcome:
    declined: str | None = None
    tools: tuple[str, ...] = ()
    changed: tuple[tuple[str, Cell], ...] = ()
    """The facts to which rules gave other values."""


@dataclass(frozen=True)
class Chapter:
    """The pages that bear on one topic, in their order of precedence."""

    grant: tuple[str, ...]
    pages: tuple[Page, ...]

    @cached_property
    def exceptions_first(self) -> list[Page]:
        pages = {page.number: page for page in self.pages}
        order = TopologicalSorter({page.number: page.set_aside_by for page in self.pages}).static_order()
        return [pages[number] for number in order if number in pages]

    @cached_property
    def sql(self) -> str:
        """One row, which says for each rule whether its condition is met."""
        tests = (
            with_values(page.rule.sql, {name: f":{page.number}_{name}" for name in page.values})
            for page in self.pages
        )
        columns = (f"({test}\n) AS {page.number}" for test, page in zip(tests, self.pages, strict=True))
        return f"SELECT {', '.join(columns) or 1}"

    @cached_property
    def values(self) -> Row:
        return {f"{page.number}_{name}": value for page in self.pages for name, value in page.values.items()}

    def outcome(self, met: Collection[str], facts: Row) -> Outcome:
        """`met` are the rules that are in force, and whose conditions are met."""
        applying: set[str] = set()
        for page in self.exceptions_first:
            if page.number in met and applying.isdisjoint(page.set_aside_by):
                applying.add(page.number)
        pages = [page for page in self.pages if page.number in applying]
        first = next((page for page in pages if page.rule.declines or page.rule.instead), None)
        if first and first.rule.declines:
            return Outcome(first.number)
        given = {fact: value for page in reversed(pages) for fact, value in page.sets.items()}
        changed = tuple(sorted((fact, value) for fact, value in given.items() if value != facts[fact]))
        return Outcome(None, first.rule.instead if first else self.grant, changed)


@dataclass(frozen=True)
class Handbook:
    pages: dict[str, Page]
    chapters: dict[str, Chapter]
    """By topic."""
    unsaid: dict[str, Chapter]
    """By topic, the obvious rules that it leaves out."""


def draw_handbook(
    desk: Desk, rules: Mapping[str, Rule], level: int, now: str, rng: Random, wanted: Collection[str] = ()
) -> Handbook:
    """About half of its rules are `wanted` ones, where enough of those can stand in it."""
    count = _TOPICS[level - 1] if level <= len(_TOPICS) else len(desk.topics)
    drawn = rng.sample(list(desk.topics), min(count, len(desk.topics)))
    topics = [topic for topic in desk.topics if topic in drawn]
    chosen = _chosen({n: r for n, r in rules.items() if {*r.topics} & {*topics}}, topics, level, rng, wanted)
    titles = {n: desk.topics[r.topics[0]].title if len(r.topics) == 1 else SHARED for n, r in chosen.items()}
    chapters = [SHARED, *(desk.topics[topic].title for topic in topics)]
    order = sorted(_with_exceptions_after(chosen), key=lambda name: chapters.index(titles[name]))
    numbers = {name: f"R{place}" for place, name in enumerate(order, 1)}
    since = {name: rng.choice(rule.since) for name, rule in chosen.items() if rule.since}

    def page(name: str) -> Page:
        rule, values = (
            chosen[name],
            {state: rng.choice(among) for state, among in chosen[name].states.items()},
        )
        words = say(rng, rule.phrase, {"n": next(iter(values.values()), None)} | values)
        about = [desk.topics[topic].title for topic in topics if topic in rule.topics]
        return Page(
            numbers[name],
            name,
            rule,
            titles[name],
            " ".join(
                _sentences(
                    rule, words, numbers, since.get(name), now, about if len(about) < len(topics) else []
                )
            ),
            values,
            since.get(name),
            min((since[other] for other in order if chosen[other].replaces == name), default=None),
            tuple(numbers[other] for other in order if name in chosen[other].sets_aside),
        )

    def by_topic(pages: Sequence[Page]) -> dict[str, Chapter]:
        return {
            topic: Chapter(desk.topics[topic].grant, tuple(p for p in pages if topic in p.rule.topics))
            for topic in topics
        }

    pages = [page(name) for name in order]
    unsaid = [
        Page(
            f"U{place}", name, rule, "", "", {s: among[0] for s, among in rule.states.items()}, None, None, ()
        )
        for place, (name, rule) in enumerate(rules.items())
        if rule.obvious and name not in chosen
    ]
    return Handbook({each.number: each for each in pages}, by_topic(pages), by_topic(unsaid))


def _chosen(
    rules: Mapping[str, Rule], topics: Sequence[str], level: int, rng: Random, wanted: Collection[str]
) -> dict[str, Rule]:
    """First a rule that declines, then one for each topic. One that refers to others comes after one of them."""
    chosen: dict[str, Rule] = {}
    while len(chosen) < (_RULES[level - 1] if level <= len(_RULES) else len(rules)):
        able = [
            name
            for name, rule in rules.items()
            if name not in chosen and (chosen or rule.declines)
            if not rule.refers_to or not chosen.keys().isdisjoint(rule.refers_to)
            if not rule.replaces or rule.replaces in chosen
        ]
        if not able:
            break
        if 2 * len(chosen.keys() & wanted) <= len(chosen):
            able = [name for name in able if name in wanted] or able
        bare = {*topics} - {topic for rule in chosen.values() if not rule.waives for topic in rule.topics}
        able = [name for name in able if not bare.isdisjoint(rules[name].topics)] or able
        [name] = rng.choices(able, [level if rules[each].refers_to else 1 for each in able])
        chosen[name] = rules[name]
    return chosen


def _with_exceptions_after(chosen: Mapping[str, Rule]) -> list[str]:
    order: list[str] = []
    for name, rule in chosen.items():
        earlier = [order.index(other) for other in rule.refers_to if other in order]
        order.insert(max(earlier) + 1 if earlier else len(order), name)
    return order


def _sentences(
    rule: Rule, words: str, numbers: Mapping[str, str], since: str | None, now: str, only: list[str]
) -> Iterator[str]:
    """A rule's words, and those on its reach, which follow from the same fields as its effect."""
    aside = [number for name, number in numbers.items() if name in rule.sets_aside]
    lapse = f"{and_list(aside)} {'does' if len(aside) == 1 else 'do'} not apply" if aside else ""
    yield f"{lapse} if {words.rstrip('.')}." if rule.waives else words
    if len(rule.topics) > 1 and only:
        yield f"This is only for cases under {and_list(only)}."
    if aside and not rule.waives:
        yield f"In such a case, {lapse}."
    if since:
        replacing = f", and for those it replaces {numbers[rule.replaces]}" if rule.replaces else ""
        yield f"This rule holds for cases opened on or after {spoken(since, now)}{replacing}."
