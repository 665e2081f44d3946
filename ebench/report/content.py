"""Everything that the page shows, gathered from the store one build at a time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import partial

from ebench.report.boards import Board, boards
from ebench.report.explorer import Explorer, failures
from ebench.report.health import build_facts, unanimous
from ebench.report.names import agent_names
from ebench.report.robustness import Run, drops
from ebench.report.side_files import SideFiles
from ebench.scoring.records import Score
from ebench.scoring.verdicts import current_builds
from ebench.store import Folder
from ebench.store.nights import nights
from ebench.store.retired import retirements
from ebench.store.series import Record, Series

_WHOSE = ("build", "domain", "kind", "agent", "mode", "label", "perturb", "baseline")


@dataclass(frozen=True)
class Content:
    boards: list[Board]
    names: dict[str, str]
    charts: list[Record]
    builds: list[Record]
    listings: list[Record]
    """For each score, whose it is and its trials."""

    @property
    def shards(self) -> list[str]:
        return list(dict.fromkeys(name for listing in self.listings for name in listing["shards"]))


def gather(folder: Folder, scores: Sequence[Score], side_files: SideFiles) -> Content:
    current, retired, names = current_builds(folder), retirements(folder), agent_names(scores)
    stored = {(s.subject.environment, s.subject.agent, s.subject.label): s for s in Series.stored(folder)}
    builds, listings = [], []
    for build_id in current | {row.build for row in scores}:
        build = folder.build(build_id)
        own = [row for row in scores if row.build == build_id]
        facts = side_files.kept(["build", build_id, build.manifest.checksums], partial(build_facts, build))
        explorer, runs = Explorer(build, side_files), []
        for row in own:
            series = stored[build.fingerprint, row.agent, row.label]
            listings.append(
                {name: getattr(row, name) for name in _WHOSE}
                | {"name": names[row.agent], "evaluated": row.trials - row.not_evaluated}
                | explorer.listing(series, row)
            )
            runs.append(Run(row, series, listings[-1]))
        builds.append(
            facts
            | {"id": build_id, "domain": build.name, "kind": build.kind, "created": build.manifest.created}
            | {"current": build_id in current, "real_data": build.real_data, "unanimous": unanimous(own)}
            | {"drops": drops(build, runs, side_files)}
            | {
                "retired": {
                    r.task: r.reason for r in retired if r.domain == build.name and r.task in facts["tasks"]
                }
            }
        )
    builds.sort(key=lambda build: (not build["current"], build["kind"], build["domain"], build["created"]))
    order = {build["id"]: number for number, build in enumerate(builds)}
    listings.sort(key=lambda each: (each["baseline"], order[each["build"]], each["agent"], each["label"]))
    starts = {night.label: night.started for night in nights(folder)}
    return Content(boards(scores, starts), names, _charts(scores, listings, starts), builds, listings)


def _charts(
    scores: Sequence[Score], listings: Sequence[Record], starts: Mapping[str, datetime]
) -> list[Record]:
    from ebench.report.charts import charts

    diagnoses = []
    for listing in listings:
        found = Counter(line["why"] for line in failures(listing))
        whose = {name: listing[name] for name in ("agent", "label", "build")}
        diagnoses += [whose | {"diagnosis": name, "trials": count} for name, count in found.items()]
    return [asdict(chart) for chart in charts(scores, diagnoses, starts)]
