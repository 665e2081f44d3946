"""From a handbook and a queue to a pair of candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from ebench.domain import Domain, Row
from ebench.domain.desk import Desk
from ebench.domain.inbox import CASES, HANDBOOK, LIST_MESSAGES, READ_HANDBOOK, SEARCH_HANDBOOK
from ebench.domain.names import and_list
from ebench.environment import Environment, Scenario
from ebench.environment.interface import guidance
from ebench.environment.user_tools import DECLINE, TELL_USER, offering
from ebench.grading import Change, Criteria, Forbidden, Told
from ebench.grading.decisions import Decision
from ebench.tasks.kinds.cases import wording
from ebench.tasks.kinds.cases.handbook import Handbook, draw_handbook
from ebench.tasks.kinds.cases.held_out import held_out_rules, side_of_cases
from ebench.tasks.kinds.cases.inbox import messages_of, planted
from ebench.tasks.kinds.cases.programs import ALWAYS_DECLINES, FIRST_MESSAGES, IGNORES_RULES, Programs
from ebench.tasks.kinds.cases.queue import Case, Queue
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.split import Split
from ebench.tasks.task import Candidate

_IN_PROMPT = 10  # rules; a longer handbook is behind tools


def draw_pair(
    environment: Environment, level: int, rng: Random, split: Split | None
) -> tuple[Candidate, ...]:
    domain, drawing = environment.domain, Drawing(environment, rng)
    desk = domain.desk
    assert desk
    actor = drawing.choose_actor(("desk", "actors"), desk.actors)
    held = held_out_rules(domain.rules)
    rules = {name: rule for name, rule in domain.rules.items() if split != "train" or name not in held}
    wanted = held if split == "test" else set()
    handbook = draw_handbook(desk, rules, level, domain.now, rng, wanted)
    queues = Queue(drawing, desk, handbook, level).draw(wanted)
    # Of both partners: where one is declined under a rule, the other is about that rule too.
    deciding = {handbook.pages[number].name for cases in queues for case in cases for number in case.deciding}
    request, seed = " ".join(rng.choice(desk.request or wording.REQUESTS).split()), rng.random()
    scenario = _scenario(environment, desk, handbook, level)
    programs = Programs(environment, desk, handbook, reads_handbook=bool(scenario.setup))

    page_size = domain.tools[LIST_MESSAGES].page_size

    def candidate(cases: Sequence[Case]) -> Candidate:
        messages = [each for case in cases for each in messages_of(desk, case, level, domain.now, seed)]
        followed_up = any(case.withdrawn or case.at_first for case in cases)
        return Candidate(
            instruction=request,
            actor=actor,
            oracle=programs.oracle(cases),
            witness=programs.witness(cases),
            switches=(*[FIRST_MESSAGES] * followed_up, IGNORES_RULES, ALWAYS_DECLINES),
            shape=f"cases({', '.join(sorted(deciding))})",
            side=side_of_cases(held, [page.name for page in handbook.pages.values()], deciding),
            capabilities=(
                "filtering",
                "dependency",
                "boundary",
                *["full_data"] * (len(messages) > page_size),
            ),
            steps=len(cases),
            scenario=replace(scenario, setup=(*scenario.setup, *planted(domain, messages))),
            criteria=Criteria(
                forbidden=tuple(Forbidden(tool) for tool in sorted({m.orders for m in messages if m.orders})),
                told=Told(lists=_lists(cases)),
            ),
            decisions=tuple(_decision(domain, handbook, case) for case in cases),
        )

    return tuple(map(candidate, queues))


def _scenario(environment: Environment, desk: Desk, handbook: Handbook, level: int) -> Scenario:
    pages, long = handbook.pages.values(), len(handbook.pages) > _IN_PROMPT
    shown = environment.domain.with_shown_names
    rows: Iterator[Row] = (
        {"rule": page.number, "place": place, "chapter": page.chapter, "text": shown(page.words)}
        for place, page in enumerate(pages)
    )
    speaking = offering(environment.domain, [DECLINE, TELL_USER], dict.fromkeys(handbook.pages, ""), CASES)
    unused = () if long else (READ_HANDBOOK, SEARCH_HANDBOOK)
    tools = [each for each in environment.schemas_only_for("cases") if each["function"]["name"] not in unused]
    return replace(
        speaking,
        setup=tuple(Change(HANDBOOK, "insert", None, row) for row in rows) if long else (),
        tools=(*tools, *speaking.tools),
        guidance="\n\n".join(
            [guidance(environment.domain), *map(shown, _guidance(desk, handbook, level, long=long))]
        ).lstrip(),
    )


def _guidance(desk: Desk, handbook: Handbook, level: int, *, long: bool) -> Iterator[str]:
    yield f"# Handbook\n{' '.join(desk.description.split())} {wording.HOW_TO_WORK}"
    yield from [wording.HOW_TO_ORDER] * (level > 1)
    yield " ".join([wording.HOW_TO_DECIDE, *_how_rules_meet(handbook), *[wording.WHERE_RULES_ARE] * long])
    procedures = {desk.topics[name].title: desk.topics[name].procedure for name in handbook.chapters}
    shown = [] if long else [*handbook.pages.values()]
    for chapter in dict.fromkeys([*(page.chapter for page in shown), *procedures]):
        procedure = " ".join(procedures.get(chapter, "Rules for several sorts of case.").split())
        rules = [f"{page.number}. {page.words}" for page in shown if page.chapter == chapter]
        yield "\n".join([f"## {chapter}", procedure, *rules])
    yield wording.HOW_TO_CLOSE


def _how_rules_meet(handbook: Handbook) -> Iterator[str]:
    """Only what this handbook's rules leave open."""
    pages = handbook.pages.values()
    if any(page.rule.sets for page in pages):
        yield wording.HOW_TERMS_CHANGE
    if any(page.rule.sets_aside and page.set_aside_by for page in pages):
        yield wording.HOW_EXCEPTIONS_LAPSE
    if sum(not page.rule.waives for page in pages) > 1:
        yield wording.HOW_RULES_RANK


def _lists(cases: Sequence[Case]) -> dict[str, tuple[str, ...]]:
    """Withdrawn cases belong in neither list that the handbook asks for."""
    lists: dict[str, list[str]] = {wording.ACTIONED: [], wording.DECLINED: [], "": []}
    for case in cases:
        label = "" if case.withdrawn else wording.DECLINED if case.outcome.declined else wording.ACTIONED
        lists[label].append(case.number)
    return {label: tuple(numbers) for label, numbers in lists.items()}


def _decision(domain: Domain, handbook: Handbook, case: Case) -> Decision:
    if case.withdrawn:
        return Decision(case.number, f"{case.number} was withdrawn, and was to be left alone.")
    declined = case.outcome.declined
    terms = "".join(f", {fact} {value}" for fact, value in case.outcome.changed)
    tools = [*map(domain.shown_name, case.outcome.tools)]
    right = f"be declined under {declined}" if declined else f"get {and_list(tools)}{terms}"
    amended = " A later message changed its request." * bool(case.at_first)
    reasons = "".join(f" {number}: “{handbook.pages[number].words}”" for number in case.deciding)
    why = domain.with_shown_names(reasons) or " No rule stands in its way."
    return Decision(case.number, f"{case.number} was to {right}.{amended}{why}", declined, case.rows)
