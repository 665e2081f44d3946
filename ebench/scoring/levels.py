"""Each agent's level in each kind, derived from the trials of calibrations and of builds with several levels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from ebench.grading import GRADER_VERSION
from ebench.scoring.breakdowns import by_level
from ebench.scoring.calibrations import Calibration, calibrations
from ebench.scoring.curves import Curve, Estimate, Outcome
from ebench.scoring.effort import effort_of
from ebench.scoring.metrics import Tally
from ebench.scoring.records import Score, TaskResult
from ebench.scoring.scores import all_scores
from ebench.scoring.summary import heading_of, spent_on, summary
from ebench.scoring.verdicts import as_frame, heading
from ebench.store.folder import Folder

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = {
    **dict.fromkeys(("domain", "model", "mode", "kind"), "string"),
    **dict.fromkeys(("level", "level_low", "level_high"), "float64"),
    "trials": "int64",
    **dict.fromkeys(("beyond", "label", "agent", "perturb"), "string"),
    **dict.fromkeys(("baseline", "current", "real_data"), "bool"),
    "not_evaluated": "int64",
    **dict.fromkeys(("cost", "cost_at_level", "calls_vs_reference", "tokens_vs_reference"), "float64"),
}


@dataclass(frozen=True)
class AgentLevel:
    """One agent under one label, on one kind of one domain."""

    score: Score
    """Over the tasks that it rests on. Its Avg depends on which levels were tried, and is not shown."""
    bottom: int
    top: int
    calibration: Calibration | None = None
    """None if it rests on runs."""

    @cached_property
    def curve(self) -> Curve:
        return self._curve(None)

    @cached_property
    def estimate(self) -> Estimate | None:
        """The interval holds however the trials that were not evaluated would have ended."""
        return self.curve.estimate(*(() if self.score.complete else map(self._curve, (False, True))))

    @cached_property
    def by_level(self) -> dict[int, Score]:
        """Those with an evaluated trial."""
        return {level: part for level, part in by_level(self.score).items() if part.evaluated}

    @property
    def place(self) -> float | None:
        """Its level, or the end of the levels that it lies beyond."""
        if not (found := self.estimate):
            return None
        return found.level or (self.top if found.beyond == "above" else self.bottom)

    @property
    def span(self) -> tuple[float, float]:
        """Its interval, cut off at the ends of the levels."""
        if not (found := self.estimate):
            return self.bottom, self.top
        return (
            found.low or (self.top if found.beyond == "above" else self.bottom),
            found.high or (self.bottom if found.beyond == "below" else self.top),
        )

    def spent(self, total: str) -> float | None:
        """The `cost` or `tokens` of one trial at its own level, between the levels on either side."""
        amounts = [getattr(part, total) for part in self.by_level.values()]
        if self.place is None or None in amounts:
            return None
        each = np.divide(amounts, [part.evaluated for part in self.by_level.values()])
        return float(np.interp(self.place, list(self.by_level), each))

    def _curve(self, missing: bool | None) -> Curve:
        slips = self.calibration.slips if self.calibration else ()
        return Curve(outcomes_of(self.score.task_results, missing), self.top, self.bottom, slips)


def outcomes_of(results: Iterable[TaskResult], missing: bool | None = None) -> list[Outcome]:
    """One for each task or pair, since neither repeated trials nor partners are independent.

    Trials that were not evaluated pass or fail as `missing` says, or else are left out.
    """

    def share(tally: Tally) -> float | None:
        if missing is None:
            return tally.passed / (tally.passed + tally.failed) if tally.passed + tally.failed else None
        return (tally.passed + missing * tally.not_evaluated) / tally.trials

    shares = defaultdict(list)
    for result in results:
        if result.level and result.tally.trials and (found := share(result.tally)) is not None:
            shares[result.level, result.unit].append(found)
    return [(level, fmean(found)) for (level, _), found in shares.items()]


def all_levels(folder: Folder, scores: Sequence[Score] | None = None) -> list[AgentLevel]:
    """A calibration stands in the place of the same agent's runs, whose levels were not chosen for it."""
    found = [
        *run_levels(folder, all_scores(folder) if scores is None else scores),
        *calibrated_levels(each for each in calibrations(folder) if each.current),
    ]
    return [each for _, each in sorted({_whose(each.score): each for each in found}.items())]


def level_frame(levels: Iterable[AgentLevel]) -> pd.DataFrame:
    rows = [
        each.score.as_row()
        | {"kind": each.score.task_kind, "trials": each.score.evaluated, "cost_at_level": each.spent("cost")}
        | {
            "level": found and found.level,
            "level_low": found and found.low,
            "level_high": found and found.high,
            "beyond": found.shown if found and found.beyond else None,
        }
        for each in levels
        for found in [each.estimate]
    ]
    return as_frame(rows, _COLUMNS, ("domain", "model", "mode", "kind", "label", "agent"))


def calibrated_levels(found: Iterable[Calibration]) -> list[AgentLevel]:
    return [AgentLevel(_scored(each), each.bottom, each.top, each) for each in found if each.outcomes]


def run_levels(folder: Folder, scores: Iterable[Score]) -> Iterator[AgentLevel]:
    """Builds with the same rows and tools count together, so that `--level 4-6` adds to `--level 1-3`."""
    fingerprint = cache(lambda build: folder.build(build).fingerprint)
    groups: defaultdict[tuple[str, ...], list[tuple[Score, TaskResult]]] = defaultdict(list)
    plain: set[str] = set()  # so that a year of nights without levels is not unpacked
    for score in sorted(scores, key=lambda score: (score.current, score.scored_at)):
        if score.build in plain or not (levelled := [each for each in score.task_results if each.level]):
            plain.add(score.build)
            continue
        for result in levelled:
            if result.tally.trials:
                groups[score.domain, result.kind, score.agent, score.label].append((score, result))
    for (_, kind, *_), group in sorted(groups.items()):
        latest = group[-1][0]
        alike = [pair for pair in group if fingerprint(pair[0].build) == fingerprint(latest.build)]
        results = [*{result.task: result for _, result in alike}.values()]
        if len(tried := {level for level, _ in outcomes_of(results)}) > 1:
            builds = ", ".join(dict.fromkeys(score.build for score, _ in alike))
            whose = heading_of([latest]) | {"task_kind": kind, "build": builds}
            yield AgentLevel(summary(results, 1, whose), min(tried), max(tried))


def _scored(calibration: Calibration) -> Score:
    pool, attempts = calibration.pool, defaultdict(list)
    for record in calibration.attempts:
        attempts[record["task_id"]].append(record)
    results = [
        TaskResult(
            task.id,
            task.capabilities,
            False,
            {trial["outcome"]: 1},
            effort_of(pool.environment, task, attempts[task.id]),
            spent_on(attempts[task.id]),
            task.kind,
            task.level,
            task.pair,
            len(task.products),
        )
        for trial in calibration.trials
        for task in [pool.task(trial["task_id"])]
    ]
    provenance = {"grader_version": GRADER_VERSION, "scored_at": calibration.search.asked_at.isoformat()}
    whose = heading(calibration.series, pool) | {
        "task_kind": calibration.kind,
        "current": calibration.current,
    }
    return summary(results, 1, whose | provenance)


def _whose(score: Score) -> tuple[str, str, bool, str, str]:
    return score.domain, score.task_kind, score.baseline, score.agent, score.label
