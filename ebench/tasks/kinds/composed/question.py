"""Questions of a given size: one or, at high levels, the sum of several counts."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from random import Random

from ebench.environment import Environment
from ebench.environment.environment import once_per_environment
from ebench.tasks.composer.bindings import Composition, DeadEnd
from ebench.tasks.composer.questions import Question, Questioner
from ebench.tasks.composer.sizing import Sizing, decisions_for, is_plain
from ebench.tasks.composer.stream import draw_alone
from ebench.tasks.execution import Run, execute
from ebench.tasks.kinds.composed.jobs import (
    FIRST_SEQUENCE_LEVEL,
    demands,
    for_a_busy_user,
    patience,
    slips_of,
    with_only,
)
from ebench.tasks.kinds.composed.size import has_its_size, lacks_search, what_it_takes
from ebench.tasks.kinds.kind import Kind
from ebench.tasks.split import Split, effort
from ebench.tasks.task import QUESTION, Candidate, Switch

# A small count, or one of a few names, could be guessed.
_FORMS = {1: ("field",), 2: ("field",), 3: ("field", "names"), 4: ("name", "names"), 5: ("name", "names")}
_LARGE_FORMS = ("count", "names", "names")
_ATTEMPTS = 12
_questioner = once_per_environment(Questioner)


def draw(environment: Environment, level: int, rng: Random, split: Split | None) -> tuple[Candidate]:
    composer = _questioner(environment, is_plain(environment.domain, level, rng))
    if not (composer.tables and composer.everyone):
        raise DeadEnd
    if level >= FIRST_SEQUENCE_LEVEL:
        return (
            _sum_of_counts(
                for_a_busy_user(composer, rng, composer.everyone, level, split), composer.tables, level
            ),
        )
    form = rng.choice(_FORMS.get(level, _LARGE_FORMS))
    sizing = Sizing(level, decisions_for(level), asks_for_names=form == "names")
    for _ in range(_ATTEMPTS * effort(split)):
        question = Question(composer.composition(rng, rng.choice(composer.everyone), split).for_job(sizing))
        with suppress(DeadEnd):
            if form == "field":
                question.ask_for_field(rng.choice(composer.tables))
            else:
                question.ask(rng.choice(composer.tables), form)
            if question.job().weighed in sizing.decisions:
                return (question.candidate(),)
    raise DeadEnd


def _sum_of_counts(composition: Composition, tables: Sequence[str], level: int) -> Candidate:
    counts: dict[str, Question] = {}
    slips: list[Switch] = []
    weighed = 0
    for demand in demands(level, composition.split):
        sizing = demand.sizing(weighed)
        count = Question(composition.for_job(sizing))
        with suppress(DeadEnd):
            count.ask(composition.rng.choice(tables), "count")
            if (job := count.job()).weighed not in sizing.decisions or job.shape in counts:
                continue
            slips += _slips_in(composition.environment, count.candidate())
            counts[job.shape], weighed = count, weighed + job.weighed
        if weighed in decisions_for(level):
            total = Question(composition.for_job(Sizing(level, decisions_for(level))))
            total.add_up([*counts.values()])
            return with_only(total.candidate(), slips)
    raise DeadEnd


def _slips_in(environment: Environment, count: Candidate) -> dict[Switch, Run]:
    run = execute(environment, count, "oracle")
    if run.error or run.doubts:
        raise DeadEnd
    return slips_of(environment, count, lambda other: other.activity.answer == run.activity.answer)


QUESTIONS = Kind(
    QUESTION,
    draw,
    proof=has_its_size,
    composed=partial(draw_alone, Questioner),
    takes=what_it_takes,
    patience=patience,
    first_level_lacks=lacks_search,
)
