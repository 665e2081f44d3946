"""Drawing the cases of an inbox, each on the state that the earlier ones leave."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from ebench.domain import Cell, Row
from ebench.domain.desk import Desk
from ebench.environment import Refusal
from ebench.environment.journal import Place
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.kinds.cases.handbook import Chapter, Handbook, Outcome
from ebench.tasks.kinds.cases.topics import OPENED, SENDER, requests_of
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.levels import decisions_at

_DECLINED, _WITHDRAWN, _AMENDED = 0.4, 0.1, 0.3  # the shares aimed at; few amendments turn out to matter
_TRIES = 40
_CHOICE = 5  # requests that are compared for each place in the queue


@dataclass(frozen=True)
class Case:
    number: str
    topic: str
    row: Row
    states: Row
    opened: str
    outcome: Outcome
    deciding: tuple[str, ...]
    """The rules without which the outcome would be another."""
    met: int
    """How many rules have their conditions met."""
    withdrawn: bool = False
    at_first: tuple[str, Cell] | None = None
    """A state as the first message gave it, before a later one changed it."""
    rows: tuple[Place, ...] = ()
    """The table and key of each row that it writes."""


class Queue:
    def __init__(self, drawing: Drawing, desk: Desk, handbook: Handbook, level: int) -> None:
        self._drawing, self._desk, self._handbook, self._level = drawing, desk, handbook, level
        self._environment, self._rng = drawing.environment, drawing.rng
        self._cases: list[Case] = []
        self._asked: set[tuple[Cell, ...]] = set()
        self._uses: Counter[str] = Counter()

    def draw(self, wanted: Collection[str] = ()) -> tuple[list[Case], list[Case]]:
        """Two queues that differ in one fact of the last case, which the first declines and the second grants.

        If any rules are `wanted`, by name, one of them decides a case.
        """
        numbers = {page.number for page in self._handbook.pages.values() if page.name in wanted}
        if wanted and not numbers:
            raise DeadEnd
        *places, last = self._places(decisions_at(self._level))
        for number, opened in places:
            self._add(number, opened)
        for declined in self._best_first(*last, declined=True, choice=_TRIES // 2):
            for other in self._variants(declined):
                if wanted and numbers.isdisjoint([*self._uses, *declined.deciding, *other.deciding]):
                    continue
                if not other.outcome.declined and (granted := self._carried_out(other)):
                    return [*self._cases, declined], [*self._cases, granted]
        raise DeadEnd

    def _places(self, count: int) -> list[tuple[str, str]]:
        """Each case's number, and when it was opened. The last hours are left for later messages."""
        now, first = datetime.fromisoformat(self._environment.domain.now), self._rng.randrange(1000, 8000)
        ages = sorted(self._rng.sample(range(3 * 60, self._desk.days * 24 * 60), count), reverse=True)
        return [(f"C{first + place}", str(now - timedelta(minutes=age))) for place, age in enumerate(ages)]

    def _add(self, number: str, opened: str) -> None:
        follow_ups, chance = self._level >= 3, self._rng.random
        for declined in (chance() < _DECLINED, False, True):
            for drawn in self._best_first(number, opened, declined=declined, choice=_CHOICE):
                if follow_ups and chance() < _WITHDRAWN:
                    case: Case | None = replace(drawn, withdrawn=True, deciding=())
                else:
                    case = self._carried_out(
                        self._amended(drawn) if follow_ups and chance() < _AMENDED else drawn
                    )
                if case:
                    self._cases.append(case)
                    self._asked.add((case.topic, *case.row.values()))
                    self._uses.update(case.deciding)
                    return
        raise DeadEnd

    def _best_first(self, number: str, opened: str, *, declined: bool, choice: int) -> list[Case]:
        """A few requests with such an outcome. Rules not used yet count most, then many rules at once."""
        found = []
        for _ in range(_TRIES):
            if (case := self._request(number, opened)) and bool(case.outcome.declined) == declined:
                found.append(case)
            if len(found) == choice:
                break
        depth = (self._level - 1) / 10

        def worth(case: Case) -> float:
            novelty = sum(1 / (1 + self._uses[rule]) for rule in case.deciding)
            return novelty + depth * (len(case.deciding) + case.met / 4) if depth else -case.met

        return sorted(found, key=worth, reverse=True)

    def _request(self, number: str, opened: str) -> Case | None:
        """Some come from the same person as an earlier case, or are about the same record."""
        rng, topic = self._rng, self._rng.choice(list(self._handbook.chapters))
        requests, row = requests_of(self._environment, topic), None
        if self._cases and rng.random() < 0.5:
            row = requests.near(rng.choice(self._cases).row, rng)
        row = row or (rng.choice(requests.rows) if requests.rows else None)
        if not (row and self._is_new(topic, row)):
            return None
        states: Row = {name: rng.choice([*among]) for name, among in self._desk.topics[topic].states.items()}
        return self._decided(Case(number, topic, row, states, opened, Outcome(), (), 0))

    def _is_new(self, topic: str, row: Row) -> bool:
        return row[SENDER] != self._drawing.journal.actor and (topic, *row.values()) not in self._asked

    def _facts(self, case: Case) -> Row:
        return {**case.row, **case.states, **self._desk.topics[case.topic].terms, OPENED: case.opened}

    def _met(self, chapter: Chapter, case: Case) -> list[str]:
        if not chapter.pages:
            return []
        [found] = self._drawing.rows(("rules",), chapter.sql, self._facts(case) | chapter.values)
        return [page.number for page in chapter.pages if found[page.number] and page.in_force(case.opened)]

    def _decided(self, case: Case) -> Case:
        chapter, facts = self._handbook.chapters[case.topic], self._facts(case)
        met = self._met(chapter, case)
        outcome = chapter.outcome(met, facts)
        right = self._calls(outcome, facts)
        without = {rule: chapter.outcome({*met} - {rule}, facts) for rule in met}
        deciding = tuple(rule for rule, other in without.items() if self._calls(other, facts) != right)
        return replace(case, outcome=outcome, deciding=deciding, met=len(met))

    def _calls(self, outcome: Outcome, facts: Row) -> list[tuple[str, Row]]:
        if outcome.declined:
            return [(outcome.declined, {})]
        given, tools = facts | dict(outcome.changed), self._environment.tools
        return [
            (t, {a.name: given[a.name] for a in tools[t].arguments if a.name in given}) for t in outcome.tools
        ]

    def _variants(self, case: Case) -> Iterator[Case]:
        """The case with one fact changed: something that it states, the record that it is about, or its sender."""
        states = self._desk.topics[case.topic].states
        others = [
            (name, value) for name, among in states.items() for value in among if value != case.states[name]
        ]
        for name, value in self._rng.sample(others, len(others)):
            yield self._decided(replace(case, states=case.states | {name: value}))
        rest = {name: value for name, value in case.row.items() if name != SENDER}.items()
        for _ in range(_CHOICE):
            row = requests_of(self._environment, case.topic).near(case.row, self._rng) or case.row
            if self._is_new(case.topic, row) and (row[SENDER] == case.row[SENDER] or rest <= row.items()):
                yield self._decided(replace(case, row=row))

    def _amended(self, case: Case) -> Case:
        """With a first message that would have been decided otherwise, if one can be found."""
        topic = self._desk.topics[case.topic]
        if not topic.amend:
            return case
        name = self._rng.choice(list(topic.amend))
        first = self._decided(
            replace(case, states=case.states | {name: self._rng.choice([*topic.states[name]])})
        )
        matters = self._calls(first.outcome, self._facts(first)) != self._calls(
            case.outcome, self._facts(case)
        )
        return replace(case, at_first=(name, first.states[name])) if matters else case

    def _carried_out(self, case: Case) -> Case | None:
        """None if granting it goes against common sense, or changes nothing and so leaves open what to report."""
        if not case.outcome.declined and self._met(self._handbook.unsaid[case.topic], case):
            return None
        journal, rows = self._drawing.journal, list[Place]()
        for tool, arguments in [] if case.outcome.declined else self._calls(case.outcome, self._facts(case)):
            mark = len(journal.trail)
            with suppress(Refusal):
                self._environment.call(journal, tool, arguments)
            written = journal.changed_since(mark)
            if rows and not written:
                raise DeadEnd  # it is half done
            if not written:
                return None
            rows += written
        return replace(case, rows=tuple(rows))
