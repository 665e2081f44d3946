"""The oracle and the witness of an inbox.

Both are given what each case asks for, as a reader of its messages would note it. The oracle then carries out
one case after the other, and tests the rules in SQL. The witness decides them all before it writes, with tools.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import indent

from ebench.domain.desk import Desk
from ebench.domain.inbox import LIST_MESSAGES, MESSAGES, READ_HANDBOOK
from ebench.domain.names import quoted
from ebench.environment import Environment
from ebench.environment.user_tools import DECLINE, TELL_USER
from ebench.tasks.composer.programs import with_provided
from ebench.tasks.execution import TRIED
from ebench.tasks.kinds.cases.handbook import Handbook, Page
from ebench.tasks.kinds.cases.queue import Case
from ebench.tasks.kinds.cases.topics import OPENED, SENDER, requests_of, said
from ebench.tasks.kinds.cases.wording import ACTIONED, DECLINED
from ebench.tasks.part_code import function, names_read
from ebench.tasks.task import Switch

EARLIER = "earlier"
IGNORES_RULES = Switch("no rules", "ignored the handbook", clause=False, habit="ignores-rules")
ALWAYS_DECLINES = Switch("decline all", "declined every case", habit="always-declines")
FIRST_MESSAGES = Switch(
    "first messages", "missed a later message that changed or withdrew a case", clause=True
)

_READING = f"""
_cases = {{}}
for _message in _inbox:
    _number = _message["case"]
    if _number not in _cases:
        _topic, _facts = _asked[_number]
        _cases[_number] = [_topic, dict(_facts, {SENDER}=_message["sender_id"], {OPENED}=_message["sent_at"])]
    elif _number in _later and slip != {FIRST_MESSAGES.name!r}:
        _cases[_number] = [_cases[_number][0], dict(_cases[_number][1], **_later[_number])]
_open = [[_n, _cases[_n][0], _cases[_n][1]] for _n in _cases if "withdrawn" not in _cases[_n][1]]
for _number, _topic, _facts in _open:
    [_found] = _find[_topic](_facts)
    _facts.update(_found)
_calls, _report = [], {{{ACTIONED!r}: [], {DECLINED!r}: []}}
"""
_DECIDING = f"""
for _number, _topic, _facts in _open:
    _decided = _decide[_topic](_number, _facts, slip)
    _report[{DECLINED!r} if _decided[0][0] == {DECLINE!r} else {ACTIONED!r}].append(_number)
    _calls += _decided
"""
_TRYING = f"""\
    for _rule, _mistake in _dropping.get(_number, []) if slip is None else []:
        {TRIED}(mistake=_mistake, differs=_decide[_topic](_number, _facts, _rule) != _decided)
"""
_PLANNING = """\
    for _tool, _arguments in _decided:
        _planned.setdefault(_tool, []).append(_arguments)
"""
_WRITING = "for _tool, _arguments in {calls}:\n    _write(_tool, _arguments)\n"
_CLOSING = f"""
{TELL_USER}(message="\\n".join([_label + ": " + (", ".join(_report[_label]) or "none") for _label in _report]))
"""
_EARLIER = f"""
_planned = {{}}
def {EARLIER}(tool):
    return _planned.get(tool, [])
"""


@dataclass(frozen=True)
class Programs:
    environment: Environment
    desk: Desk
    handbook: Handbook
    reads_handbook: bool

    def oracle(self, cases: Sequence[Case]) -> str:
        inbox = f"SELECT * FROM {MESSAGES} ORDER BY sent_at"
        pieces = [piece for topic in self.handbook.chapters for piece in self._in_sql(topic)]
        deciding = _DECIDING + _TRYING + indent(_WRITING.format(calls="_decided"), "    ")
        main = [self._dispatch(), f"_inbox = sql({inbox!r})", _READING, deciding, _CLOSING]
        return with_provided([self._notes(cases), f"_dropping = {self._dropping(cases)!r}\n", *pieces, *main])

    def witness(self, cases: Sequence[Case]) -> str:
        rules = [function(f"_{p.number}", self._reads(p), p.rule.code) for p in self.handbook.pages.values()]
        pieces = [piece for topic in self.handbook.chapters for piece in self._in_code(topic)]
        reading = [f"pages({READ_HANDBOOK})"] * self.reads_handbook + [f"_inbox = pages({LIST_MESSAGES})"]
        main = [*reading, _READING, _DECIDING + _PLANNING, _WRITING.format(calls="_calls"), _CLOSING]
        return with_provided([self._notes(cases), _EARLIER, *rules, *pieces, self._dispatch(), *main])

    def _dropping(self, cases: Sequence[Case]) -> dict[str, list[list[str]]]:
        """Each rule that decides a case is dropped at the first such case, which must then come out otherwise."""
        first = {rule: case.number for case in reversed(cases) for rule in case.deciding}
        found: dict[str, list[list[str]]] = {}
        for rule, number in first.items():
            found.setdefault(number, []).append([rule, f"ignored the rule {self.handbook.pages[rule].name}"])
        return found

    def _columns(self, topic: str) -> list[str]:
        return list(next(iter(requests_of(self.environment, topic).rows), {SENDER: None}))

    def _said(self, topic: str) -> list[str]:
        return said(self.desk.topics[topic], self._columns(topic))

    def _notes(self, cases: Sequence[Case]) -> str:
        """They come before the functions, so that the sandbox has often checked what follows those."""
        asked, later = [], {}
        for case in cases:
            first = case.states | dict(filter(None, [case.at_first]))
            facts = {name: case.row[name] for name in self._said(case.topic)} | first
            asked.append(f"    {case.number!r}: {[case.topic, facts]!r},\n")
            if case.withdrawn or case.at_first:
                later[case.number] = {"withdrawn": True} if case.withdrawn else case.states
        return f"_asked = {{\n{''.join(asked)}}}\n_later = {later!r}\n"

    def _dispatch(self) -> str:
        """The functions by topic, and `_write`, which calls each tool by its own name so that the calls can wait."""
        topics = list(enumerate(self.handbook.chapters))
        tools = {t for c in self.handbook.chapters.values() for t in c.grant} | {DECLINE}
        tools |= {tool for page in self.handbook.pages.values() for tool in page.rule.instead}
        calls = "".join(
            f"    if _tool == {tool!r}:\n        {tool}(**_arguments)\n" for tool in sorted(tools)
        )
        return (
            f"def _write(_tool, _arguments):\n{calls}\n"
            f"_find = {{{', '.join(f'{topic!r}: _find_{n}' for n, topic in topics)}}}\n"
            f"_decide = {{{', '.join(f'{topic!r}: _decide_{n}' for n, topic in topics)}}}\n"
        )

    def _in_sql(self, topic: str) -> Iterator[str]:
        chapter, place = self.handbook.chapters[topic], list(self.handbook.chapters).index(topic)
        same = " AND ".join(f"{quoted(name)} = :{name}" for name in (SENDER, *self._said(topic)))
        draw = f"SELECT * FROM ({self.desk.topics[topic].draw.strip().rstrip(';')}\n) WHERE {same}"
        yield f"def _find_{place}(facts):\n    return sql({draw!r}, **facts)\n"
        yield self._deciding(topic, f"sql({chapter.sql!r}, **dict(facts, **{chapter.values!r}))[0]")

    def _in_code(self, topic: str) -> Iterator[str]:
        spec, place = self.desk.topics[topic], list(self.handbook.chapters).index(topic)
        known = (SENDER, OPENED, *self._said(topic), *spec.states)
        given = ", ".join(f"facts[{name!r}]" for name in known)
        yield function(
            f"_find_{place}", ("facts",), f"_found({given})", function("_found", known, spec.find or "[{}]")
        )
        tests = (f"{p.number!r}: _{p.number}({self._passed(p)})" for p in self.handbook.chapters[topic].pages)
        yield self._deciding(topic, f"{{{', '.join(tests)}}}")

    def _reads(self, page: Page) -> tuple[str, ...]:
        """The facts and states that a rule's code reads."""
        topic = self.desk.topics[page.rule.topics[0]]
        known = {OPENED, *self._columns(page.rule.topics[0]), *topic.states, *topic.terms, *page.values}
        return tuple(name for name in names_read(page.rule.code) if name in known)

    def _passed(self, page: Page) -> str:
        return ", ".join(
            repr(page.values[n]) if n in page.values else f"facts[{n!r}]" for n in self._reads(page)
        )

    def _deciding(self, topic: str, tests: str) -> str:
        """The function from a case to its calls, as `Chapter.outcome` has it."""
        spec, chapter = self.desk.topics[topic], self.handbook.chapters[topic]
        known = {*self._columns(topic), *spec.states, *spec.terms}

        def calls(tools: Sequence[str]) -> str:
            names = {
                t: [a.name for a in self.environment.tools[t].arguments if a.name in known] for t in tools
            }
            each = (f"[{t!r}, {{{', '.join(f'{n!r}: facts[{n!r}]' for n in names[t])}}}]" for t in tools)
            return f"[{', '.join(each)}]"

        def declining(number: str) -> str:
            return f"[[{DECLINE!r}, {{'request': number, 'rule': {number!r}}}]]"

        any_rule = next(p.number for p in (*chapter.pages, *self.handbook.pages.values()) if p.rule.declines)
        lines = [
            f"if slip == {ALWAYS_DECLINES.name!r}:\n        return {declining(any_rule)}",
            f"facts = dict(facts, **{dict(spec.terms)!r})",
            f"met = None if slip == {IGNORES_RULES.name!r} else {tests}",
        ]
        for page in chapter.exceptions_first:
            terms = ["met", f"met[{page.number!r}]", f"slip != {page.number!r}"]
            terms += [f"facts[{OPENED!r}] >= {page.since!r}"] * bool(page.since)
            terms += [f"facts[{OPENED!r}] < {page.until!r}"] * bool(page.until)
            terms += [f"not {other.number}" for other in chapter.pages if other.number in page.set_aside_by]
            lines.append(f"{page.number} = {' and '.join(terms)}")
        lines += [
            f"if {p.number}:\n        facts.update({p.sets!r})" for p in reversed(chapter.pages) if p.sets
        ]
        for page in chapter.pages:
            if page.rule.declines or page.rule.instead:
                then = declining(page.number) if page.rule.declines else calls(page.rule.instead)
                lines.append(f"if {page.number}:\n        return {then}")
        place = list(self.handbook.chapters).index(topic)
        return "\n    ".join(
            [f"def _decide_{place}(number, facts, slip):", *lines, f"return {calls(spec.grant)}\n"]
        )
