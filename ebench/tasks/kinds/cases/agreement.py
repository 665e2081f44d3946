"""Holding each rule's code against its SQL, and each topic's `find` against its `draw`, on sample requests.

The gates only reject a task in which the two differ, so a faulty rule would go missing from a build unnoticed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from typing import Any

from ebench.domain import Problem, Row
from ebench.domain.base import Location, ProblemError
from ebench.domain.desk import Desk, Rule
from ebench.environment import Environment, Refusal, Scenario
from ebench.environment.arguments import BadArguments
from ebench.tasks.composer.programs import with_provided
from ebench.tasks.execution import Run, execute
from ebench.tasks.kinds.cases.programs import EARLIER
from ebench.tasks.kinds.cases.topics import OPENED, SENDER, requests_of, said
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.kind import Finding
from ebench.tasks.part_code import function, names_read
from ebench.tasks.task import Candidate

_INBOXES, _CASES = 6, 24  # inboxes for each topic, and cases in each
_PROGRAM = f"""
_planned, _results = {{}}, []
def {EARLIER}(tool):
    return _planned.get(tool, [])
for _tests, _calls in _cases:
    for _place, _given in _tests:
        _results.append(_functions[_place](**_given))
    for _tool, _arguments in _calls:
        _planned.setdefault(_tool, []).append(_arguments)
_results
"""


@dataclass(frozen=True)
class _Test:
    at: Location
    code: str
    given: Row
    expected: bool | Row
    """Whether a rule applies, or the columns that `find` must give."""

    def problem(self, cause: str) -> Problem:
        read = names_read(self.code)
        facts = [f"{name} is {cell!r}" for name, cell in self.given.items() if name in read]
        return Problem(self.at, cause, f"That is where {', '.join(facts)}." if facts else "")


@dataclass
class _Case:
    tests: list[_Test] = field(default_factory=list)
    calls: list[tuple[str, Row]] = field(default_factory=list)


def disagreements(environment: Environment, rng: Random) -> Iterator[Finding]:
    """Raises ProblemError where a statement fails, and DeadEnd if nobody works at the desk."""
    desk = environment.domain.desk
    assert desk
    if empty := [problem for name in desk.topics for problem in _draw_problems(environment, desk, name)]:
        yield from map(Finding, empty)
        return
    sample, problems = _Sample(environment, desk, rng), dict[Location, Problem]()
    for topics in sample.topics():
        drawing = Drawing(environment, rng)
        drawing.choose_actor(("desk", "actors"), desk.actors)
        for problem in _compared(drawing, sample.inbox(drawing, topics)):
            problems.setdefault(problem.at, problem)
    yield from [*map(Finding, problems.values())] or sample.findings()


def _draw_problems(environment: Environment, desk: Desk, name: str) -> Iterator[Problem]:
    at, drawing = ("desk", "topics", name, "draw"), Drawing(environment, Random(0))
    if usable := requests_of(environment, name).rows:
        for sender in dict.fromkeys(row[SENDER] for row in usable):
            drawing.require_user(at, sender)
    elif not (rows := drawing.rows(at, desk.topics[name].draw)):
        yield Problem(at, "finds no row")
    elif all(None in row.values() for row in rows):
        column = next(column for column, cell in rows[0].items() if cell is None)
        yield Problem(at, f"has a NULL in every row, as in {column}", "Such a row is never used.")
    else:
        yield Problem(at, "has no row that a message tells from the others", "Have it give a unique name.")


class _Sample:
    """Inboxes in which each case is granted if it can be, as it would be under a handbook that lacked its rules."""

    def __init__(self, environment: Environment, desk: Desk, rng: Random) -> None:
        self._environment, self._domain, self._desk, self._rng = environment, environment.domain, desk, rng
        self._tried, self._met, self._done = Counter[str](), Counter[str](), Counter[Location]()
        self._refusals: dict[Location, str] = {}

    def topics(self) -> Iterator[list[str]]:
        """For each inbox. A rule that is yet to hold may wait for an earlier case, so its topic gets more by itself."""
        yield from [list(self._desk.topics)] * (_INBOXES * len(self._desk.topics))
        for topic in self._desk.topics:
            rules = [name for name, rule in self._domain.rules.items() if topic in rule.topics]
            for _ in range(2 * _INBOXES):
                if not all(self._met[name] for name in rules):
                    yield [topic]

    def inbox(self, drawing: Drawing, topics: Sequence[str]) -> list[_Case]:
        rng, now = self._rng, datetime.fromisoformat(self._domain.now)
        states = {name: _drawn(rng, rule.states) for name, rule in self._domain.rules.items()}
        cases, asked = list[_Case](), list[tuple[str, Row]]()
        for age in sorted(rng.sample(range(self._desk.days * 24 * 60), _CASES), reverse=True):
            topic = rng.choice(topics)
            requests = requests_of(self._environment, topic)
            near = requests.near(rng.choice(asked)[1], rng) if asked and rng.random() < 0.5 else None
            row = near or rng.choice(requests.rows)
            if (topic, row) in asked or row[SENDER] == drawing.journal.actor:
                continue
            asked.append((topic, row))
            cases.append(case := _Case())
            if not self._settle(
                drawing, case, topic, row | {OPENED: str(now - timedelta(minutes=age))}, states
            ):
                break
        return cases

    def _settle(self, drawing: Drawing, case: _Case, name: str, row: Row, states: dict[str, Row]) -> bool:
        """False if the case was left half done, which no later one could make sense of."""
        topic, at = self._desk.topics[name], ("desk", "topics", name)
        told = {column: row[column] for column in (SENDER, OPENED, *said(topic, row))}
        told |= _drawn(self._rng, topic.states)
        if topic.find:
            hidden = {column: cell for column, cell in row.items() if column not in told}
            case.tests.append(_Test((*at, "find"), topic.find, told, hidden))
        facts, met = row | told | topic.terms, list[str]()
        for each, rule in self._domain.rules.items():
            if name in rule.topics:
                given = facts | states[each]
                [found] = drawing.rows(("rules", each, "sql"), f"SELECT ({rule.sql}\n) AS met", given)
                case.tests.append(_Test(("rules", each, "code"), rule.code, given, bool(found["met"])))
                self._tried[each] += 1
                met += [each] * bool(found["met"])
        self._met.update(met)
        acting = self._rng.choice([None, *(each for each in met if _acts(self._domain.rules[each]))])
        places, tools = [(*at, "grant"), *(("rules", each) for each in met)], topic.grant
        if acting:
            rule = self._domain.rules[acting]
            facts |= {fact: states[acting].get(str(value), value) for fact, value in rule.sets.items()}
            places, tools = [("rules", acting, "sets" if rule.sets else "instead")], rule.instead or tools
        return self._carry_out(drawing, case, places, tools, facts)

    def _carry_out(
        self, drawing: Drawing, case: _Case, places: Sequence[Location], tools: Sequence[str], facts: Row
    ) -> bool:
        for tool in tools:
            arguments = {
                a.name: facts[a.name] for a in self._environment.tools[tool].arguments if a.name in facts
            }
            try:
                self._environment.call(drawing.journal, tool, arguments)
            except BadArguments as error:
                problem = Problem(places[0], f"gives {tool} a value that it does not take: {error}")
                raise ProblemError(problem, self._domain.name) from None
            except Refusal as refusal:
                self._refusals |= dict.fromkeys(places, f"{tool}: {refusal}")
                return not case.calls
            case.calls.append((tool, arguments))
        self._done.update(places)
        return True

    def findings(self) -> Iterator[Finding]:
        """A sample cannot show that something never happens, so only a topic that was never granted is a fault."""
        refused = {at: refusal for at, refusal in self._refusals.items() if not self._done[at]}
        if topics := [at for at in refused if at[0] == "desk"]:
            yield from (Finding(Problem(at, f"was refused every time, as in {refused[at]}")) for at in topics)
            return
        for at, refusal in refused.items():
            cause = f"applied only where the call was refused, as in {refusal}"
            yield Finding(Problem(at, cause, "A tool must not enforce a rule."), is_fault=False)
        for name, tried in self._tried.items():
            if self._met[name] in (0, tried):
                cause = f"held for {'all' if self._met[name] else 'none'} of {tried} sample requests"
                advice = "Let some fall on each side of it."
                yield Finding(Problem(("rules", name, "sql"), cause, advice), is_fault=False)


def _acts(rule: Rule) -> bool:
    return bool(rule.sets or rule.instead)


def _drawn(rng: Random, states: dict[str, Any]) -> Row:
    return {name: rng.choice([*among]) for name, among in states.items()}


def _compared(drawing: Drawing, cases: Sequence[_Case]) -> Iterator[Problem]:
    run = _run(drawing, cases)
    if run.error:
        yield _failing(drawing, cases) or Problem(
            ("rules",), f"have code that fails: {_last_line(run.error)}"
        )
        return
    for test, value in zip((test for case in cases for test in case.tests), run.value, strict=True):
        if isinstance(test.expected, bool) and bool(value) != test.expected:
            yield test.problem(f"gives {repr(value)[:200]}, but its sql gives {test.expected}")
        elif isinstance(test.expected, dict) and not _finds(value, test.expected):
            yield test.problem(f"gives {repr(value)[:200]}, but `draw` has {[test.expected]!r}")


def _failing(drawing: Drawing, cases: Sequence[_Case]) -> Problem | None:
    """A program that caught the errors itself would need the sandbox that takes a minute to build."""
    for place, case in enumerate(cases):
        before = [_Case([], each.calls) for each in cases[:place]]
        for test in case.tests if _run(drawing, [*before, case]).error else ():
            if error := _run(drawing, [*before, _Case([test])]).error:
                return test.problem(f"fails with {_last_line(error)}")
    return None


def _last_line(error: str) -> str:
    return error.strip().splitlines()[-1]


def _run(drawing: Drawing, cases: Sequence[_Case]) -> Run:
    scenario = Scenario(tools=drawing.environment.schemas_only_for("cases"))
    solver = Candidate("", drawing.journal.actor, "", _program(cases), scenario=scenario)
    return execute(drawing.environment, solver, "witness")


def _finds(value: Any, hidden: Row) -> bool:
    only = value[0] if isinstance(value, list | tuple) and len(value) == 1 else None
    return isinstance(only, dict) and all(only.get(column) == cell for column, cell in hidden.items())


def _program(cases: Sequence[_Case]) -> str:
    """Its value has the result of each test."""
    places: dict[tuple[tuple[str, ...], str], int] = {}
    data = [
        [
            [[places.setdefault((tuple(t.given), t.code), len(places)), t.given] for t in case.tests],
            case.calls,
        ]
        for case in cases
    ]
    functions = [function(f"_test_{place}", *each) for each, place in places.items()]
    names = ", ".join(f"_test_{place}" for place in places.values())
    return with_provided([*functions, f"_functions, _cases = [{names}], {data!r}", _PROGRAM], oracle=False)
