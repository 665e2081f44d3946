"""Drawing a request twice: with events that spoil its first plan, and with events that touch something else."""

from dataclasses import replace
from random import Random

from ebench.domain import Problem, Row
from ebench.domain.base import ProblemError
from ebench.environment import Environment, Event, Scenario
from ebench.environment.interface import guidance
from ebench.tasks.composer import wording
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.live.programs import STALE, solver_program
from ebench.tasks.kinds.live.situation import Opening, Situation
from ebench.tasks.kinds.template_sides import TemplateSides
from ebench.tasks.kinds.templates import draw_values, plant, slots
from ebench.tasks.levels import decisions_at
from ebench.tasks.split import Split
from ebench.tasks.task import Candidate

DISPLACING_LEVEL = 3  # from here up, a request that has `undo` must need it
_SKIPPED_SHARE = 0.05  # of the rows, which events may leave with nothing to fall back on
_NOTE = (
    "Other people use the product while you work, so what you have read can change. The result must fit the "
    "request as things then stand, even if you have to undo a step for that."
)


def draw_pair(
    environment: Environment, level: int, rng: Random, split: Split | None
) -> tuple[Candidate, ...]:
    sides = TemplateSides.of(environment.domain.live)
    opening = _opening(environment, level, rng, sides, split)
    request, situation = opening.request, Situation(opening, rng)
    first = _first_plan(opening, situation)
    displacing = bool(request.undo) and level >= DISPLACING_LEVEL
    spoiling, last = _spoiling(situation, first, max(1, level - 1), displacing, rng)
    harmless = _harmless(opening, first, last, len(spoiling), rng)
    phrases = [request.one] if level == 1 and request.one else request.phrase
    stated = {name: opening.values[name] for name in slots(phrases)}
    instruction = wording.say(rng, phrases, opening.values)
    oracle = solver_program(environment.domain, opening.name, "oracle", stated)
    witness = solver_program(environment.domain, opening.name, "one by one", stated)
    scenario = Scenario(
        opening.setup,
        tools=environment.schemas_only_for("live"),
        guidance=f"{guidance(environment.domain)} {_NOTE}".lstrip(),
    )
    shape, side = sides.shape(opening.name, opening.actor), sides.side(opening.name, opening.actor)
    drawn = Candidate(instruction, opening.actor, oracle, witness, stated, shape=shape, side=side)
    return (
        replace(drawn, scenario=replace(scenario, events=spoiling), switches=(STALE,)),
        replace(drawn, scenario=replace(scenario, events=harmless)),
    )


def _opening(
    environment: Environment, level: int, rng: Random, sides: TemplateSides, split: Split | None
) -> Opening:
    requests = environment.domain.live
    if not (
        names := [
            name for name, request in requests.items() if request.suits(level) and sides.allows(name, split)
        ]
    ):
        raise DeadEnd
    request, drawing = requests[name := rng.choice(names)], Drawing(environment, rng)
    actor = drawing.choose_actor(("live", name, "actors"), request.actors, sides.of_users(name, split))
    values = draw_values(drawing, ("live", name), request, decisions_at(level))
    plant(drawing, ("live", name, "setup"), request.setup, values)
    return Opening(environment, name, actor, values, drawing.setup)


def _first_plan(opening: Opening, situation: Situation) -> list[Row]:
    at = ("live", opening.name, "sql")
    if not (plan := situation.plan()):
        raise DeadEnd(Problem(at, "finds no row"))
    if (contested := opening.request.contested) not in plan[0]:
        problem = Problem(at, f'gives rows with no field "{contested}"', "Name a column as `contested` does.")
        raise ProblemError(problem, opening.environment.domain.name)
    return plan


def _spoiling(
    situation: Situation, first: list[Row], count: int, displacing: bool, rng: Random
) -> tuple[tuple[Event, ...], list[Row]]:
    """The events, and the plan after them. Each takes from what the earlier ones leave, so some take a second choice."""
    places = rng.sample(range(len(first)), min(len(first), count - count // 3))
    plan, taken, events = first, list[Row](), list[Event]()
    for place in sorted(places + rng.choices(places, k=count - len(places))):
        taken.append(plan[min(place, len(plan) - 1)])
        events.append(situation.take(taken[-1]))
        if len(plan := situation.plan()) < len(first) * (1 - _SKIPPED_SHARE):
            raise situation.dead_end("finds nothing to fall back on after an event")
    if displacing and all(row in taken or row in plan for row in first):
        raise situation.dead_end("changes in no way that needs `undo`")
    return tuple(events), plan


def _harmless(
    opening: Opening, first: list[Row], last: list[Row], count: int, rng: Random
) -> tuple[Event, ...]:
    """Events that take what the other task falls back on. No plan names that, so they come with the first write."""
    contested = opening.request.contested
    used = {row[contested] for row in first}
    fallbacks = sorted((row for row in last if row not in first), key=lambda row: row[contested] in used)
    for start in range(min(count, len(fallbacks))):
        situation, events = Situation(opening, rng), []
        for row in fallbacks[start : start + count]:
            event = situation.take(row)
            if situation.plan() != first:
                break
            events.append(replace(event, takes=""))
        if events:
            return tuple(events)
    cause = "also changes with the partner's events" if fallbacks else "finds the same rows after an event"
    raise DeadEnd(Problem(("live", opening.name, "sql"), cause))
