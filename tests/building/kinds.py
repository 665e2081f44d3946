"""Tiny kinds for the starter domain, so that a build's own work is tested apart from the real ones."""

from dataclasses import replace
from unittest.mock import patch

from ebench.environment.user_tools import ASK_USER, offering
from ebench.grading import Criteria
from ebench.grading.criteria import Forbidden
from ebench.tasks import Candidate, Switch
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.kind import Kind
from ebench.tasks.kinds.registry import KINDS

_ASKS = 'ask_user(question="What shall I call it?")'
_MAKES = "create_shelf(name=name)"


def _named(environment, level, rng, split):
    if rng.random() < 0.2:
        raise DeadEnd
    name, actor = f"Pile {level}-{rng.randrange(10**6)}", Drawing(environment, rng).choose_actor((), None)
    return (Candidate(f'Make me a shelf called "{name}".', actor, _MAKES, _MAKES, {"name": name}),)


def _unnamed(environment, level, rng, split):
    [plain] = _named(environment, level, rng, split)
    scenario = offering(environment.domain, [ASK_USER])
    lacking = replace(
        plain,
        instruction="Make me a new shelf.",
        witness=f'if slip:\n    name = "New"\nelse:\n    {_ASKS}\n{_MAKES}',
        scenario=replace(scenario, replies=(f'Call it "{plain.stated["name"]}".',)),
        switches=(Switch("guess", "guesses", program="witness", habit="never-asks"),),
    )
    return lacking, replace(
        plain,
        witness=f"if slip:\n    {_ASKS}\n{_MAKES}",
        scenario=scenario,
        criteria=Criteria(forbidden=(Forbidden(ASK_USER),)),
        switches=(Switch("ask", "asks needlessly", program="witness", habit="always-asks"),),
    )


def _no_sevens(evidence):
    return "its name ends in 7" if evidence.candidate.stated["name"].endswith("7") else None


def stand_ins():
    kinds = [
        Kind("change", _named, composed=KINDS["change"].composed),
        Kind("cases", _named, lacks=lambda _: "a `desk`"),
        Kind("ask", _unnamed, proof=_no_sevens, paired=True, habits=("never-asks", "always-asks")),
        Kind("plan", _named, proof=_no_sevens, top_level=lambda _: 2),
    ]
    return patch.dict(KINDS, {kind.name: kind for kind in kinds}, clear=True)
