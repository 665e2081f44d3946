"""Drawing a request twice: with events that spoil its first plan, and with events that touch something else."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from ebench.domain import Row
from ebench.environment import Environment, Event, Scenario
from ebench.environment.interface import guidance
from ebench.errors import InputError
from ebench.tasks.composer import wording
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.live.programs import STALE, solver_program
from ebench.tasks.kinds.live.situation import Situation
from ebench.tasks.kinds.templates import draw_values, plant, slots
from ebench.tasks.levels import decisions_at
from ebench.tasks.task import Candidate

_DISPLACING_LEVEL = 3  # from here up, a request that has `undo` must need it
_NOTE = (
    "Other people use the product while you work, so what you have read can change. The result must fit the "
    "request as things then stand, even if you have to undo a step for that."
)


def draw_pair(environment: Environment, level: int, rng: Random) -> tuple[Candidate, ...]:
    opening = _opening(environment, level, rng)
    request, spoiled = opening.request, _spoiled(opening, level)
    phrases = [request.one] if level == 1 and request.one else request.phrase
    stated = {name: opening.values[name] for name in slots(phrases)}
    instruction = wording.say(rng, phrases, opening.values)
    oracle = solver_program(environment.domain, opening.name, "oracle", stated)
    witness = solver_program(environment.domain, opening.name, "one by one", stated)
    scenario = Scenario(
        opening.changes, tools=environment.schemas_only_for("live"), guidance=f"{guidance()} {_NOTE}"
    )
    drawn = Candidate(instruction, opening.actor, oracle, witness, stated, shape=opening.name)
    return (
        replace(drawn, scenario=replace(scenario, events=spoiled.events), switches=(STALE,)),
        replace(drawn, scenario=replace(scenario, events=_harmless(opening, spoiled))),
    )


def _opening(environment: Environment, level: int, rng: Random) -> Situation:
    requests = environment.domain.live
    if not (names := [name for name, request in requests.items() if request.suits(level)]):
        raise DeadEnd
    request, drawing = requests[name := rng.choice(names)], Drawing(environment, rng)
    actor = drawing.choose_actor(("live", name, "actors"), request.actors)
    values = draw_values(drawing, ("live", name), request, decisions_at(level))
    plant(drawing, request.setup, values)
    opening = Situation(environment, rng, name, actor, values, drawing.setup)
    if not opening.plan:
        raise DeadEnd
    if request.contested not in opening.plan[0]:
        raise InputError(
            f'{environment.domain.name}: live.{name}.sql: its rows have no field "{request.contested}".\n'
            "Name a column as `contested` does."
        )
    return opening


def _spoiled(opening: Situation, level: int) -> Situation:
    """Each event takes from the plan that the earlier ones leave, so some take a second choice."""
    rng, size, count = opening.rng, len(opening.plan), max(1, level - 1)
    places = rng.sample(range(size), min(size, count - count // 3))
    situation, taken = opening, list[Row]()
    for place in sorted(places + rng.choices(places, k=count - len(places))):
        taken.append(situation.plan[place])
        situation = situation.without(taken[-1])
        if len(situation.plan) != size:  # with nothing to fall back on, it would be right to ignore a refusal
            raise DeadEnd
    displaced = any(row not in situation.plan and row not in taken for row in opening.plan)
    if opening.request.undo and level >= _DISPLACING_LEVEL and not displaced:
        raise DeadEnd
    return situation


def _harmless(opening: Situation, spoiled: Situation) -> tuple[Event, ...]:
    """Events that take what the other task falls back on. No plan names that, so they come with the first write."""
    contested, situation = opening.request.contested, opening
    used = {row[contested] for row in opening.plan}
    fallbacks = [row for row in spoiled.plan if row not in opening.plan]
    for row in sorted(fallbacks, key=lambda row: row[contested] in used)[: len(spoiled.events)]:
        with suppress(DeadEnd):
            if (after := situation.without(row)).plan == opening.plan:
                situation = after
    if not situation.events:
        raise DeadEnd
    return tuple(replace(event, takes="") for event in situation.events)
