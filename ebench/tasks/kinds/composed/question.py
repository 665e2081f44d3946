"""Questions of a given size."""

from contextlib import suppress
from functools import lru_cache
from random import Random

from ebench.environment import Environment
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.composer.questions import Question, Questioner
from ebench.tasks.composer.sizing import Sizing, decisions_for
from ebench.tasks.kinds.composed.size import has_its_size
from ebench.tasks.kinds.kind import Kind
from ebench.tasks.task import QUESTION, Candidate

# A small count, or one of a few names, could be guessed.
_FORMS = {1: ("field",), 2: ("field",), 3: ("field", "names"), 4: ("name", "names"), 5: ("name", "names")}
_LARGE_FORMS = ("count", "names", "names")
_ATTEMPTS = 12
_questioner = lru_cache(maxsize=2)(Questioner)


def draw(environment: Environment, level: int, rng: Random) -> tuple[Candidate]:
    composer = _questioner(environment)
    sizing, form = Sizing(level, decisions_for(level)), rng.choice(_FORMS.get(level, _LARGE_FORMS))
    for _ in range(_ATTEMPTS if composer.tables and composer.everyone else 0):
        question = Question(composer.composition(rng, rng.choice(composer.everyone)).for_job(sizing))
        with suppress(DeadEnd):
            if form == "field":
                question.ask_for_field(rng.choice(composer.tables))
            else:
                question.ask(rng.choice(composer.tables), form)
            if sum(len(binding.weighed) for binding in question.job().bindings) in sizing.decisions:
                return (question.candidate(),)
    raise DeadEnd


QUESTIONS = Kind(QUESTION, draw, proof=has_its_size, composed=True, top_level=lambda _: 8)
