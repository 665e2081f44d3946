"""The trials that were played to find an agent's level, with their verdicts."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise

from ebench.grading import GRADER_VERSION
from ebench.scoring.curves import Slips
from ebench.scoring.records import MEANS, TOTALS
from ebench.scoring.verdicts import VERDICT, heading, judged, standing
from ebench.store.files import digest
from ebench.store.folder import Folder
from ebench.store.plans import scored_path, scored_rows
from ebench.store.pools import Pool, pool_path
from ebench.store.retired import retirements
from ebench.store.searches import Search, read_search
from ebench.store.series import Record, Series, write_rows

_VERDICT = VERDICT | {"slips": "int64"}
_LIMITS = {"turn_limit": "ran out of turns", "context_overflow": "outgrew the context"}


@dataclass(frozen=True)
class Calibration:
    """One agent under one label, on one kind of one domain."""

    series: Series
    pool: Pool
    search: Search
    attempts: list[Record]
    """All that was paid for, each with its `level`, `outcome` and the `id` of its trial."""
    retired: frozenset[str]
    current: bool = True
    """False once the same was asked for on other rows or tools."""

    @property
    def domain(self) -> str:
        return self.pool.name

    @property
    def kind(self) -> str:
        return self.pool.kinds[0]

    @cached_property
    def trials(self) -> list[Record]:
        """A record for each task that was begun and is not retired. Those not evaluated are among them."""
        return [each for each in self._begun if each["task_id"] not in self.retired]

    @property
    def rows(self) -> list[Record]:
        """Every trial, retired or not, with the columns that say whose it is."""
        whose = heading(self.series, self.pool) | {"kind": self.kind}
        return [each | whose for each in self._begun]

    @property
    def _begun(self) -> list[Record]:
        return standing(each for each in self.attempts if each["stop_reason"] not in ("not_started", "probe"))

    @cached_property
    def outcomes(self) -> list[tuple[int, bool]]:
        """The level of each evaluated trial, and whether it passed."""
        return [(each["level"], each["outcome"] == "passed") for each in self.trials if each["evaluated"]]

    @cached_property
    def slips(self) -> list[Slips]:
        """For each miss that the agent played to its end."""
        misses = (each for each in self.trials if each["outcome"] == "failed" and each.get("slips"))
        return [(each["level"], each["slips"]) for each in misses if each["stop_reason"] == "finished"]

    @property
    def owed(self) -> list[str]:
        """The tasks that were chosen, and have no evaluated trial yet."""
        done = {each["task_id"] for each in self.trials if each["evaluated"]} | self.retired
        return [task for task in self.search.chosen if task not in done]

    @property
    def last_error(self) -> str:
        """Why a trial that is owed was not evaluated."""
        errors = [each["error"] for each in self.trials if not each["evaluated"] and each["error"]]
        return errors[-1] if errors else "it was not begun"

    @property
    def shortfall(self) -> str | None:
        """Why it is incomplete, however far the search has come."""
        if self.owed:
            return f"Trials not evaluated: {len(self.owed)}. The next run retries them. Last error: {self.last_error}"
        return None if self.playable else "No level can be played."

    @property
    def playable(self) -> list[int]:
        """The levels asked for, but for those that have no task or that the agent's limits rule out."""
        search, pool = self.search, self.pool
        asked = range(search.bottom, min(search.top + 1, search.unfit or search.top + 1))
        levels = [level for level in asked if pool.groups(level) or not pool.end(level)]
        # A search climbs two levels at a time, so it never crosses two that have no task.
        return levels[
            : next((place for place, (low, high) in enumerate(pairwise(levels), 1) if high > low + 2), None)
        ]

    @property
    def bottom(self) -> int:
        return min(self._covered)

    @property
    def top(self) -> int:
        return max(self._covered)

    @property
    def _covered(self) -> list[int]:
        return [*self.playable, *(level for level, _ in self.outcomes)] or [self.search.bottom]

    @property
    def notes(self) -> list[str]:
        """What, other than the agent's skill, has shaped the result."""
        search, notes = self.search, []
        for level in range(search.bottom, search.top + 1):
            if end := self.pool.end(level):
                count = len(self.pool.groups(level))
                notes.append(f"Level {level} has {f'only {count}' if count else 'no'} tasks: {end}.")
        if search.unfit:
            notes.append(f"The search stays below level {search.unfit}: {search.why_unfit}.")
        misses = Counter(each["stop_reason"] for each in self.trials if each["outcome"] == "failed")
        return notes + [
            f"{misses[stop]} of the {misses.total()} misses {what}."
            for stop, what in _LIMITS.items()
            if misses[stop]
        ]

    @property
    def verdicts(self) -> list[Record]:
        return [{name: each.get(name) for name in _VERDICT} for each in self.attempts]

    def keep_verdicts(self) -> None:
        """So that readers need not grade again."""
        write_rows(scored_path(self.series, self.pool, "verdicts"), self.verdicts, _VERDICT)


def calibration_of(
    series: Series, pool: Pool, search: Search, verdicts: Iterable[Record] | None = None
) -> Calibration:
    """`verdicts` are taken as they are. The default is those that this grader has stored."""
    if verdicts is None:
        stored = scored_rows(series, pool, "verdicts") or ()
        verdicts = [each for each in stored if each["grader_version"] == GRADER_VERSION]
    chosen = set(search.chosen)
    attempts = [
        each | {"level": pool.levels[task], "id": digest(series.key, task, each["trial"])[:12]}
        for each in judged(series, pool, [*MEANS, *TOTALS, "error", "stage"], verdicts, slips=True)
        if (task := each["task_id"]) in chosen
    ]
    retired = frozenset(each.task for each in retirements(series.folder) if each.domain == pool.name)
    return Calibration(series, pool, search, attempts, retired)


def calibrations(folder: Folder, labels: Collection[str] | None = None) -> list[Calibration]:
    """Every one, the oldest first. Reading writes nothing."""
    opened = cache(lambda pool_id: Pool(pool_path(folder, pool_id)))
    found = [
        calibration_of(series, opened(search.pool), search)
        for series in Series.stored(folder)
        if labels is None or series.subject.label in labels
        if (search := read_search(series)) and pool_path(folder, search.pool).is_dir()
    ]
    found.sort(key=lambda each: each.search.asked_at)
    latest = {_whose(each): each for each in found}
    return [replace(each, current=latest[_whose(each)] is each) for each in found]


def _whose(calibration: Calibration) -> tuple[str, ...]:
    subject = calibration.series.subject
    return calibration.domain, calibration.kind, subject.agent, subject.label
