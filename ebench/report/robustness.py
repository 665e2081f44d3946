"""Each perturbed score against the clean run of the same agent."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean
from typing import get_args

from ebench.environment.call_analysis import Stage
from ebench.report.explorer import failures
from ebench.report.side_files import SideFiles
from ebench.scoring.comparison import task_rates
from ebench.scoring.records import Score
from ebench.scoring.statistics import paired_difference
from ebench.store import Build
from ebench.store.series import Record, Series

STAGES: tuple[str, ...] = get_args(Stage)


@dataclass(frozen=True)
class Run:
    """A score, with where its trials lie and how the explorer lists them."""

    score: Score
    series: Series
    listing: Record

    @property
    def unperturbed(self) -> tuple[str, ...]:
        """What a perturbed run and its clean run have in common."""
        subject = self.series.subject
        rest = {
            name: value for name, value in subject.settings.items() if name not in ("perturb", "perturb_seed")
        }
        return subject.model, subject.mode, subject.label, json.dumps(rest, sort_keys=True)


def drops(build: Build, runs: Sequence[Run], side_files: SideFiles) -> list[Record]:
    """A row for each perturbed run on the build. Its `paired` is None if nothing can be compared."""

    def rates(run: Run) -> dict[str, float]:
        key = ["rates", run.series.key, build.id, run.score.stamp, run.score.shares]
        return side_files.kept(key, lambda: task_rates(run.series, build), lambda _: True)

    clean: defaultdict[tuple[str, ...], list[Run]] = defaultdict(list)
    for run in runs:
        if not run.score.perturb:
            clean[run.unperturbed].append(run)
    rows = []
    order = attrgetter("baseline", "model", "mode", "label", "perturb", "agent")
    for run in sorted(runs, key=lambda run: order(run.score)):
        if run.score.perturb:
            clean_run = max(clean[run.unperturbed], key=lambda each: each.score.scored_at, default=None)
            rows.append(
                {
                    "score": run.score,
                    "seed": run.series.subject.settings.get("perturb_seed"),
                    "clean_agent": clean_run.score.agent if clean_run else None,
                    "paired": _paired(rates(clean_run), rates(run), run.score) if clean_run else None,
                    "stages": Counter(line["stage"] for line in failures(run.listing)),
                }
            )
    return rows


def _paired(clean: Mapping[str, float], perturbed: Mapping[str, float], score: Score) -> Record | None:
    if not (shared := clean.keys() & perturbed.keys()):
        return None
    result = paired_difference(clean, perturbed, {each.task: each.pair for each in score.task_results})
    return {
        "tasks": result.tasks,
        "unshared": len(clean.keys() ^ perturbed.keys()),
        "clean": fmean(clean[task] for task in shared),
        "perturbed": fmean(perturbed[task] for task in shared),
        "drop": result.difference,
        "low": result.low,
        "high": result.high,
    }
