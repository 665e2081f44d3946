"""The search for an agent's level: a few trials at a time, each on a task that it has not met."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Self

from ebench.agents import Agent
from ebench.agents.batch import FAULTS_IN_A_ROW
from ebench.agents.context import context_need, context_size, cutting_warning
from ebench.agents.routes import scripted_turns
from ebench.building.outcomes import Failure
from ebench.building.pools import Recipe, stored_pool
from ebench.config import Config
from ebench.environment.modes.workflows import refuse
from ebench.environment.perturbations import Perturbation
from ebench.models.destinations import key_notice
from ebench.running.planning import TrialRecords
from ebench.running.real_data import refuse_remote
from ebench.running.request import playable_agent
from ebench.running.rollouts import Launcher, RecordCheck, roll_out, solvability
from ebench.scoring.calibrations import Calibration, calibration_of
from ebench.scoring.curves import Curve
from ebench.store.folder import Folder
from ebench.store.pools import Pool
from ebench.store.searches import Search, read_search, save_search
from ebench.store.series import DEFAULT_LABEL, Series
from ebench.tasks import Task

_TRIES = 2  # in one run, of a trial that is not evaluated

Grow = Callable[[Pool, int, int], Sequence[Failure]]
"""Gives a level of a pool so many tasks, if it can. Returns what their checks found."""


@dataclass(frozen=True)
class CalibrationRequest:
    """One agent on one domain, as a command or a launch asks for it."""

    recipe: Recipe
    agent: Agent
    config: Config
    """With the run's own settings applied."""
    label: str | None = None
    target: float | None = None

    @classmethod
    def load(
        cls, folder: Folder, domain: str, agent: str, config: Config, label: str | None, target: float | None
    ) -> Self:
        """From the slugs of a domain and an agent."""
        return cls(Recipe.read(folder, domain, config), playable_agent(folder, agent), config, label, target)

    @property
    def title(self) -> str:
        return f"{self.recipe.spec.name}: {self.agent.title}"

    @property
    def private(self) -> bool:
        """Whether the domain holds real rows that may not leave this machine."""
        return self.recipe.domain.data is not None and not self.config.allow_real_data

    def calibration(self, pool: Pool) -> Calibration:
        """What is stored, as the start of this search."""
        series = Series.of(self.recipe.folder, pool.fingerprint, self.agent, self.label or DEFAULT_LABEL)
        levels = self.recipe.levels(pool.kinds[0])
        asked: dict[str, Any] = {"asked_at": datetime.now(UTC), "bottom": levels[0], "top": levels[-1]}
        if (known := read_search(series)) and _fits(known, pool):
            return calibration_of(series, pool, known.model_copy(update=asked))
        return calibration_of(series, pool, Search(pool=pool.id, **asked))

    def stored(self) -> list[Calibration]:
        """For each kind that has a pool."""
        return [self.calibration(pool) for base in self.recipe.bases.values() if (pool := stored_pool(base))]

    def is_done(self, stored: Sequence[Calibration]) -> bool:
        return len(stored) == len(self.recipe.bases) and not any(
            each.owed or next_levels(each, 1, self.target) for each in stored
        )


def agents_to_calibrate(config: Config) -> list[Agent]:
    """By default, not the careless baseline: it fails as often at every level, so it has none."""
    if "workflows" in config.modes:
        refuse()
    return [agent for agent in config.agents() if config.models or agent.model != "baseline/careless"]


def search_curve(calibration: Calibration) -> Curve:
    """Over the levels that can be played. Trials from an earlier, wider search are evidence too."""
    levels = calibration.playable
    return Curve(calibration.outcomes, levels[-1], levels[0], calibration.slips)


def next_levels(calibration: Calibration, count: int, target: float | None) -> list[int]:
    """No level once the search is over. One that has no task left gives way to the nearest that may have."""
    pool = calibration.pool
    left = [level for level in calibration.playable if not pool.end(level) or _unplayed(calibration, level)]
    wanted = search_curve(calibration).next_levels(count, target) if left else []
    return [min(left, key=lambda level: abs(level - each)) for each in wanted]


def _unplayed(calibration: Calibration, level: int) -> list[str]:
    """Partners are not independent, so only one of each pair is played, and they take turns."""
    met = calibration.retired.union(calibration.search.chosen)
    ids = (group[place % len(group)] for place, group in enumerate(calibration.pool.groups(level)))
    return [task for task in ids if task not in met]


@dataclass
class Searching:
    """One run's searches for one agent. A spent budget or a failing provider ends them all."""

    request: CalibrationRequest
    launcher: Launcher
    grow: Grow
    check: RecordCheck
    played: int = 0
    stopped: str | None = None
    failures: dict[str, Sequence[Failure]] = field(default_factory=dict)
    """By check."""
    _tries: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        if self.request.private:
            refuse_remote(self.request.recipe.spec.name, self.request.agent)
        self._budget = self.launcher.budget()

    @property
    def ended(self) -> bool:
        return bool(self.stopped or any(self.failures.values()))

    def search(self, pool: Pool) -> Calibration:
        request, title = self.request, f"{self.request.title}, {pool.kinds[0]}"
        series = request.calibration(pool).series
        with (
            series.claimed(lambda: self.launcher.tell(f"{title}: waiting for another run")),
            self.launcher.progress(title, None) as advance,
        ):
            pool.refresh()  # another run may have gone on meanwhile
            now = request.calibration(pool)
            if (known := read_search(series)) and not _fits(known, pool):
                now = self._carried_over(known, now)
                kept = f"{len(now.search.chosen)} of {len(known.chosen)} are the same, and keep their trials"
                self.launcher.tell(f"{title}: its tasks were built again, of which {kept}")
            outdated = now.search.unfit and now.search.context != self._context
            now = _revised(now, finished=False, unfit=None if outdated else now.search.unfit)
            while not self.ended:
                if work := [task for task in now.owed if self._tries[task] < _TRIES]:
                    self._play(now, work, advance)
                    now = _revised(now)
                elif len(now.owed) >= FAULTS_IN_A_ROW:
                    self.stopped = f"{len(now.owed)} trials could not be evaluated: {now.last_error}"
                elif levels := next_levels(now, request.agent.concurrency or self._at_once, request.target):
                    now = self._choose(now, levels)
                else:
                    now = _revised(now, finished=not now.shortfall)
                    break
            if records := _records(now):
                self.failures["one_record_per_trial"] = [
                    *self.failures.get("one_record_per_trial", ()),
                    *self.check(records),
                ]
            now.keep_verdicts()
        return now

    @property
    def _at_once(self) -> int:
        return self.request.config.concurrency

    @cached_property
    def _context(self) -> int | None:
        agent = self.request.agent
        return None if agent.is_baseline or agent.is_function else context_size(agent)

    def _carried_over(self, known: Search, now: Calibration) -> Calibration:
        """After an edit, an upgrade or damage, there is another pool."""
        for level, depth in known.depths.items():
            if failures := self.grow(now.pool, level, depth):
                self.failures["valid_tasks"] = failures
        chosen = tuple(task for task in known.chosen if task in now.pool.levels)
        return _revised(now, chosen=chosen, depths=known.depths)

    def _choose(self, now: Calibration, levels: Sequence[int]) -> Calibration:
        """Adds the next tasks to the search, or else learns that a level cannot be played."""
        pool, chosen, depths = now.pool, list[str](), dict(now.search.depths)
        for level, count in sorted(Counter(levels).items()):
            wanted = len(pool.groups(level)) + count - len(_unplayed(now, level))
            if failures := self.grow(pool, level, wanted):
                self.failures["valid_tasks"] = failures
                return now
            if not (ids := _unplayed(now, level)[:count]):
                return now
            for task in map(pool.task, ids):
                if why := self._unfit(pool, task):
                    return _revised(now, unfit=level, why_unfit=why, context=self._context)
            chosen += ids
            depths[level] = max(wanted, depths.get(level, 0))
        return _revised(now, chosen=(*now.search.chosen, *chosen), depths=depths)

    def _unfit(self, pool: Pool, task: Task) -> str | None:
        """Why even a flawless agent would fail it under this one's limits."""
        agent = self.request.agent.for_task(task)
        # Each call of a Python agent is a turn. A model may make a round's calls in one.
        played = scripted_turns(Perturbation(pool.environment), task, agent.mode_spec)
        turns = sum(map(len, played)) if agent.is_function else len(played)
        if agent.turn_limit and turns > agent.turn_limit:
            return f"a task there takes {turns} turns, and max_turns is {agent.turn_limit}"
        if self._context and (need := context_need(agent, pool.environment, task)) > self._context:
            return f"a task there takes about {need:,} tokens, and the context holds {self._context:,}"
        return None

    def _play(self, now: Calibration, ids: Sequence[str], advance: Callable[[], None]) -> None:
        agent, config, pool = self.request.agent, self.request.config, now.pool
        work, first = [(pool.task(task), 1) for task in ids], not self._tries
        if failures := solvability(pool, agent, work).failures:  # before anything is paid for
            self.failures["solvable_when_perturbed"] = failures
            return
        if first and (notice := key_notice(agent)):
            self.launcher.tell(notice)
        if first and (warning := cutting_warning(agent)):
            self.launcher.tell(f"Warning: {warning}")
        self._tries.update(ids)
        self.stopped = roll_out(
            now.series,
            pool,
            agent,
            work,
            config.concurrency,
            advance,
            self._budget,
            probing=config.probe and first,
            mapper=self.launcher.mapper(len(work)),
        )
        self.played += len(set(ids) - set(_revised(now).owed))


def _fits(search: Search, pool: Pool) -> bool:
    return search.pool == pool.id and all(task in pool.levels for task in search.chosen)


def _revised(now: Calibration, **changes: object) -> Calibration:
    """With these changes to its search, which are stored, and with the trials that have ended since."""
    search = now.search.model_copy(update=changes)
    save_search(now.series, search)
    return calibration_of(now.series, now.pool, search, now.verdicts)


def _records(calibration: Calibration) -> list[TrialRecords]:
    counts = Counter(trial["task_id"] for trial in calibration.trials)
    return [
        TrialRecords(f"task {task}", True, counts[task], trial["evaluated"], trial["stop_reason"])
        for task, trial in {trial["task_id"]: trial for trial in calibration.trials}.items()
    ]
