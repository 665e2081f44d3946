"""Scoring an agent's trials on a build, and publishing each score that passes its check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ebench.errors import InputError
from ebench.scoring.records import Score
from ebench.scoring.regressions import Regression, regression_of
from ebench.scoring.scores import all_scores, score_agent
from ebench.store.builds import Build
from ebench.store.folder import Folder
from ebench.store.plans import withdraw_score

Fault = TypeVar("Fault")


@dataclass(frozen=True)
class Published(Generic[Fault]):
    scores: Sequence[Score]
    """The agent's on the build, under every label."""
    faults: Sequence[Fault] = ()
    latest: Score | None = None
    """The score under the label that was asked for."""
    regression: Regression | None = None
    """That score against earlier nights."""


def publish_scores(
    folder: Folder, build: Build, agent: str, label: str | None, check: Callable[[Score], Sequence[Fault]]
) -> Published[Fault]:
    """Every label is scored. Without a `label`, the result is about the last one to be."""
    faults: list[Fault] = []
    for scoring in score_agent(folder, build, agent):
        if found := check(scoring.score):
            withdraw_score(scoring.series, build)
            faults += found
        else:
            scoring.publish()
    if not (scores := scores_on(folder, build, agent)) and not faults:
        raise InputError(
            f"{agent} has no trials on the build {build.id} of {build.name}.\nMaterialize rollouts first."
        )
    latest = next((score for score in reversed(scores) if label in (None, score.label)), None)
    return Published(scores, faults, latest, regression_of(folder, build, latest) if latest else None)


def scores_on(folder: Folder, build: Build, agent: str) -> list[Score]:
    """Oldest first."""
    found = (score for score in all_scores(folder, agent) if score.build == build.id)
    return sorted(found, key=lambda score: score.scored_at)
