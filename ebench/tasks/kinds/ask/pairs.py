"""A request with a gap, and its partner: the same jobs without it."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from ebench.domain import Cell
from ebench.domain.asks import OTHER
from ebench.environment import Environment
from ebench.environment.user_tools import ASK_USER, offering
from ebench.grading import Asking, Criteria
from ebench.tasks.composer.programs import FIRST_PAGE
from ebench.tasks.composer.wording import fill
from ebench.tasks.kinds.ask import programs
from ebench.tasks.kinds.ask.jobs import Job, draw_jobs, parameters, require_readings
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.template_sides import TemplateSides
from ebench.tasks.kinds.templates import plant
from ebench.tasks.split import Split, side_of
from ebench.tasks.task import Candidate

_OPENINGS = ("A few things, please:", "Some jobs for you:", "Could you take care of these?")


def draw_pair(
    environment: Environment, level: int, rng: Random, split: Split | None
) -> tuple[Candidate, Candidate]:
    drawing = Drawing(environment, rng)
    jobs, opening = draw_jobs(drawing, level, split), rng.choice(_OPENINGS)
    partner = _candidate(drawing, [job.cleared for job in jobs], opening)
    for job in jobs:
        if job.gap == "namesake":
            plant(drawing, (*job.at, "namesake"), job.template.namesake, job.values)
    return _candidate(drawing, jobs, opening), partner


def _candidate(drawing: Drawing, jobs: Sequence[Job], opening: str) -> Candidate:
    for job in jobs:
        require_readings(drawing, job)
    domain, unclear = drawing.domain, next((job for job in jobs if job.gap), None)
    asking, replies = Asking(), tuple[str, ...]()
    if unclear is None:
        habit, question = programs.ASKS_ANYWAY, "Could you tell me more about what you mean?"
    elif unclear.must_ask:
        habit, question = programs.GUESSES, _words(unclear, [unclear.template.question or ""])
        asking, replies = Asking((question,)), (_words(unclear, unclear.template.reply),)
    else:
        habit, question = programs.IGNORES_CORRECTION, "That's done. Is there anything else?"
        replies = (_words(unclear, unclear.template.correction),)
    sentences, speaking = [*map(_sentence, jobs)], offering(domain, [ASK_USER])
    tools = (*drawing.environment.schemas_only_for("ask"), *speaking.tools)
    actor, sides = drawing.journal.actor, TemplateSides.of(domain.asks)
    shapes = {sides.shape(job.name, actor, f"({job.gap})" if job.gap else "") for job in jobs}
    return Candidate(
        instruction="\n- ".join([opening, *sentences]) if len(jobs) > 2 else " ".join(sentences),
        actor=actor,
        oracle=programs.oracle(jobs, question),
        witness=programs.witness(jobs, question),
        stated={
            programs.variable(name, place): value
            for place, job in enumerate(jobs)
            for name, value in _stated(job).items()
        },
        switches=(habit, *[programs.MISREADS] * bool(unclear), FIRST_PAGE),
        shape=" + ".join(sorted(shapes)),
        side=side_of(sides.side(job.name, actor) for job in jobs),
        steps=len(jobs),
        scenario=replace(speaking, tools=tools, setup=drawing.setup, replies=replies),
        criteria=Criteria(asking=asking),
    )


def _sentence(job: Job) -> str:
    if job.gap == "correction":
        job = replace(job, values=job.values | {job.template.fact: job.values[OTHER]})
    return _words(job, job.template.vague if job.gap == "vague" else job.template.phrase)


def _words(job: Job, phrases: Sequence[str]) -> str:
    return fill(phrases[job.wording % len(phrases)], job.values)


def _stated(job: Job) -> dict[str, Cell]:
    names = [*parameters(job.template), *[OTHER] * (job.gap == "correction")]
    if job.template.namesake and not job.gap:
        names.remove(job.template.fact)
    return {name: job.values[name] for name in names}
