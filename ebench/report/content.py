"""Everything that the page shows, gathered from the store one build at a time."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ebench.errors import InputError
from ebench.report.boards import Board, boards
from ebench.report.chart_parts import Chart
from ebench.report.charts import charts
from ebench.report.explorer import Explorer, failures
from ebench.report.health import build_facts, task_facts, unanimous
from ebench.report.levels import LevelTable, level_charts, level_tables, without_earlier_nights
from ebench.report.names import agent_names
from ebench.report.robustness import Run, drops
from ebench.report.side_files import SideFiles
from ebench.report.svg import NotDrawn
from ebench.scoring.levels import all_levels
from ebench.scoring.records import Score
from ebench.scoring.verdicts import current_builds
from ebench.store import Build, Folder
from ebench.store.nights import nights
from ebench.store.retired import retirements
from ebench.store.series import Record, Series
from ebench.tasks.task import QUESTION

_WHOSE = ("build", "domain", "kind", "agent", "mode", "label", "perturb", "baseline", "pairs")


@dataclass(frozen=True)
class Content:
    boards: list[Board]
    names: dict[str, str]
    charts: list[Chart]
    builds: list[Record]
    listings: list[Record]
    """For each score, whose it is and its trials."""
    levels: list[LevelTable]
    level_charts: list[Chart]
    pools: list[Record]
    """What the explorer needs of the calibrations' tasks, in the form of `builds`."""
    undrawn: str = ""
    """Why there are no charts."""

    @property
    def shards(self) -> list[str]:
        return list(dict.fromkeys(name for listing in self.listings for name in listing["shards"]))


def gather(folder: Folder, scores: Sequence[Score], side_files: SideFiles) -> Content:
    starts = {night.label: night.started for night in nights(folder)}
    levels = without_earlier_nights(all_levels(folder, scores), starts)
    current, retired = current_builds(folder), retirements(folder)
    names = agent_names([*scores, *(each.score for each in levels)])
    stored = {(s.subject.environment, s.subject.agent, s.subject.label): s for s in Series.stored(folder)}
    builds: list[Record] = []
    listings: list[Record] = []
    for build_id in current | {row.build for row in scores}:
        build = folder.build(build_id)
        own = [row for row in scores if row.build == build_id]
        facts = _facts(build, side_files)
        explorer, runs = Explorer(build, side_files), []
        for row in own:
            series = stored[build.fingerprint, row.agent, row.label]
            listings.append(_whose(row, names) | explorer.listing(series, row))
            runs.append(Run(row, series, listings[-1]))
        reasons = {each.task: each.reason for each in retired if each.domain == build.name}
        builds.append(
            facts
            | {"id": build_id, "domain": build.name, "kind": build.kind, "created": build.manifest.created}
            | {"current": build_id in current, "real_data": build.real_data, "unanimous": unanimous(own)}
            | {"drops": drops(build, runs, side_files)}
            | {"retired": {task: reason for task, reason in reasons.items() if task in facts["tasks"]}}
        )
    builds.sort(
        key=lambda build: (not build["current"], build["kind"] == QUESTION, build["domain"], build["created"])
    )
    pools: dict[str, Record] = {}
    for each in levels:
        if calibration := each.calibration:
            pool = calibration.pool
            listings.append(
                _whose(each.score, names) | Explorer(pool, side_files).listing(calibration.series, each.score)
            )
            pools[pool.id] = pools.get(pool.id) or {
                **{
                    "id": pool.id,
                    "domain": pool.name,
                    "kind": "pool",
                    "current": True,
                    "real_data": pool.real_data,
                },
                "tasks": task_facts(pool.tasks),
                "retired": {each.task: each.reason for each in retired if each.task in pool.levels},
            }
    order = {build["id"]: number for number, build in enumerate([*builds, *pools.values()])}
    listings.sort(key=lambda each: (each["baseline"], order[each["build"]], each["agent"], each["label"]))
    diagnoses = {
        (listing["agent"], listing["label"], listing["build"]): [line["why"] for line in failures(listing)]
        for listing in listings
    }
    try:
        drawn, curves, undrawn = charts(scores, diagnoses, starts), level_charts(levels), ""
    except NotDrawn as error:
        drawn, curves, undrawn = (
            [],
            [],
            f"The charts could not be drawn, because their renderer stopped: {error}.",
        )
    return Content(
        boards(scores, starts),
        names,
        drawn,
        builds,
        listings,
        level_tables(levels),
        curves,
        [*pools.values()],
        undrawn,
    )


def gather_ahead(series: Series, build: Build, score: Score) -> None:
    """Does a score's share of `gather`, and leaves it where the next writing of the report finds it."""
    side_files = SideFiles(series.folder)
    with suppress(OSError, InputError):  # the writing tries again, and says what is wrong
        _facts(build, side_files)
        Explorer(build, side_files).listing(series, score)


def _facts(build: Build, side_files: SideFiles) -> Record:
    return side_files.kept(["build", build.id, build.manifest.checksums], partial(build_facts, build))


def _whose(row: Score, names: Mapping[str, str]) -> Record:
    return {name: getattr(row, name) for name in _WHOSE} | {
        "name": names[row.agent],
        "evaluated": row.evaluated,
    }
