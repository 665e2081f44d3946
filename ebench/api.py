"""The Python interface. Imports wait until they are needed, so that `import ebench` is instant."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from ebench.scoring.frames import By
    from ebench.store import Build
    from ebench.tasks import Task
    from ebench.tasks.split import Split


def load(out: str | os.PathLike[str], domain: str, *, build: str | None = None) -> Build:
    """A domain's current build in an output folder, or the one that a name, an id or an archive pins."""
    from ebench.building.choosing import chosen_build
    from ebench.store import Folder

    return chosen_build(Folder(out), domain, build)


def stream(
    domain: str | os.PathLike[str],
    kind: str = "change",
    level: int | None = None,
    *,
    seed: int = 0,
    split: Split | None = "train",
    share: tuple[int, int] = (0, 1),
) -> Iterator[Task]:
    """Proven tasks without end. Partners follow one another.

    A `split` of None draws from the whole domain. `share` is (worker, workers), with workers counted from 0.
    """
    from ebench.training.stream import stream

    return stream(os.fspath(domain), kind, level, seed, split, share)


def task(address: str) -> Task:
    """The task that has this `address`, from a stream or a build."""
    from ebench.training.stream import task_at

    return task_at(address)


def trials(out: str | os.PathLike[str] = "ebench-out") -> pd.DataFrame:
    """One row for each trial."""
    from ebench.scoring.verdicts import read_trials
    from ebench.store import Folder

    return read_trials(Folder(out).existing())


def scores(out: str | os.PathLike[str] = "ebench-out", *, by: By = "domain") -> pd.DataFrame:
    """One row for each agent, label and domain (or whatever else `by` names). Scores are fractions of 1."""
    from ebench.scoring.frames import read_scores
    from ebench.store import Folder

    return read_scores(Folder(out).existing(), by)


def levels(out: str | os.PathLike[str] = "ebench-out") -> pd.DataFrame:
    """The level at which each agent passes half its trials, with its 95% interval, for each domain and kind.

    A number beyond the levels is NaN. If that is the level itself, `beyond` says "above 10" or "below 1".
    """
    from ebench.scoring.levels import all_levels, level_frame
    from ebench.store import Folder

    return level_frame(all_levels(Folder(out).existing()))
