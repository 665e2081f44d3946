"""Requests of a given size: one job or, at high levels, several that build on one another."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from random import Random

from ebench.domain import Row
from ebench.environment import Environment, Scenario
from ebench.environment.environment import once_per_environment
from ebench.environment.journal import Journal, Place, journal_after
from ebench.grading import Change
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer import wording
from ebench.tasks.composer.actions import main_tables
from ebench.tasks.composer.bindings import Composition, DeadEnd
from ebench.tasks.composer.jobs import Job, candidate_of
from ebench.tasks.composer.requests import Request
from ebench.tasks.composer.sizing import Sizing, decisions_for, is_plain
from ebench.tasks.composer.stream import Composer, draw_alone
from ebench.tasks.execution import Run, execute
from ebench.tasks.gates.evidence import rehearse
from ebench.tasks.kinds.composed.jobs import (
    FIRST_SEQUENCE_LEVEL,
    demands,
    for_a_busy_user,
    patience,
    slips_of,
    with_only,
)
from ebench.tasks.kinds.composed.size import decisions_in, has_its_size, lacks_search, what_it_takes
from ebench.tasks.kinds.kind import Kind
from ebench.tasks.split import Split, effort
from ebench.tasks.task import Candidate, Switch

_FIRST_BRANCHING_LEVEL = 5
_PATTERNS = {"alone": 0.5, "both": 0.2, "branch": 0.3}
_ATTEMPTS = 6  # at one action, each for another user
_HARDLY_EVER = 0.02
_SEEKING = 5  # later jobs that are turned down for not depending on the earlier ones
_MISREADINGS = 6  # near misses that prove no clause. Each costs a run of its job and of all later ones
_composer = once_per_environment(Composer)
_Rows = dict[Place, tuple[Row | None, Row | None]]  # as in a journal


def draw(environment: Environment, level: int, rng: Random, split: Split | None) -> tuple[Candidate]:
    composer = _composer(environment, is_plain(environment.domain, level, rng))
    if not (weights := {name: weight for name, weight in composer.weights.items() if composer.actors[name]}):
        raise DeadEnd
    sizing = Sizing(level, decisions_for(level))
    if sizing.names_rows:
        weights = {name: w * _odds_by_name(composer.catalog, name) for name, w in weights.items()}
    [name] = rng.choices(list(weights), list(weights.values()))
    if level >= FIRST_SEQUENCE_LEVEL:
        composition = for_a_busy_user(composer, rng, composer.actors[name], level, split)
        apt = {name: w for name, w in weights.items() if composition.journal.actor in composer.actors[name]}
        return (_Sequence(composition, level, apt).candidate(),)
    for _ in range(_ATTEMPTS * effort(split)):
        composition = composer.composition(rng, rng.choice(composer.actors[name]), split).for_job(sizing)
        with suppress(DeadEnd):
            candidate = replace(_request(composition, name, level).candidate(), level=level)
            if _went_well(rehearse(environment, candidate), sizing):
                return (candidate,)
    raise DeadEnd


def _odds_by_name(catalog: Catalog, action: str) -> float:
    """Beside other rows, a list whose rows cannot be named is hardly ever short enough for a low level."""
    tables = [want.table for want in catalog.parts[action].takes.values() if want.table]
    return 1 if len(tables) < 2 or catalog.finders.keys() >= {*tables} else _HARDLY_EVER


def _request(composition: Composition, name: str, level: int) -> Request:
    [pattern] = composition.rng.choices(list(_PATTERNS), list(_PATTERNS.values()))
    request = Request(composition)
    request.add(name, pattern if level >= _FIRST_BRANCHING_LEVEL else "alone")
    return request


def _went_well(run: Run, sizing: Sizing) -> bool:
    faulty = run.error or run.refusals or run.doubts or not run.changes
    return not faulty and decisions_in(run) in sizing.decisions


@dataclass
class _Sequence:
    """Jobs, each drawn on the data as the earlier ones leave it."""

    composition: Composition
    level: int
    weights: dict[str, float]

    def __post_init__(self) -> None:
        self._jobs: list[Job] = []
        self._changes: tuple[Change, ...] = ()
        self._weighed = self._writes = 0
        self._made: set[str] = set()
        self._rehearsals: list[tuple[Candidate, Run]] = []
        self._telling: list[_Rows] = []
        """For each clause, the rows that show whether a solver heeded it, as one who did not leaves them."""
        self._dependent, self._seeking = False, _SEEKING

    def candidate(self) -> Candidate:
        rng, wanted = self.composition.rng, decisions_for(self.level)
        for demand in demands(self.level, self.composition.split):
            [name] = rng.choices(list(self.weights), list(self.weights.values()))
            sizing = demand.sizing(max(self._weighed, self._writes))
            with suppress(DeadEnd):
                self._add(name, sizing)
                self.weights[name] /= 10  # to ask for the same again is a last resort
            # Lest an action that this user cannot ask for take every attempt.
            self.weights[name] *= 0.8 ** (1 / effort(self.composition.split))
            if max(self._weighed, self._writes) in wanted:
                jobs = (f"{place}. {job.text}" for place, job in enumerate(self._jobs, 1))
                opening = wording.say(rng, wording.IN_ORDER, {"n": len(self._jobs)})
                instruction = "\n\n".join([opening, *jobs])
                whole = candidate_of(self.composition, self._jobs, instruction, self._dependent)
                return with_only(whole, list(islice(self._misreadings(), _MISREADINGS)))
        raise DeadEnd

    def _add(self, name: str, sizing: Sizing) -> None:
        environment = self.composition.environment
        composition = self.composition.for_job(sizing)
        request = _request(composition, name, self.level)
        job = request.job()
        if job.weighed < sizing.decisions.start:
            raise DeadEnd
        must_depend = bool(self._jobs) and not self._dependent and self._seeking > 0
        self._seeking -= must_depend
        may_depend = not request.tables_read().isdisjoint(change.table for change in self._changes)
        if must_depend and not may_depend:
            raise DeadEnd
        alone = candidate_of(composition, [job], job.text)
        in_turn = replace(alone, scenario=Scenario(setup=self._changes))
        run = execute(environment, in_turn, "oracle")
        if not _went_well(run, sizing) or self._undoes(job, run):
            raise DeadEnd
        depends = (
            may_depend
            and not self._dependent
            and self._differs(run, execute(environment, alone, "oracle", ""))
        )
        if must_depend and not depends:
            raise DeadEnd
        telling = self._telling_after(in_turn, run)
        clauses = self._slips_of(with_only(in_turn, ()), run)
        heeded = (other for other in clauses.values() if not other.refusals)
        self._telling = [*telling, *filter(None, (_rows_apart(run, other) for other in heeded))]
        self._rehearsals.append((in_turn, run))
        self._jobs.append(job)
        self._changes += run.changes
        self.composition = composition.after(journal_after(environment.domain, alone.actor, self._changes))
        self._weighed += run.weighed
        self._writes += len(run.steps)
        self._made |= self._writes_of(run)
        self._dependent |= depends

    def _slips_of(self, job: Candidate, run: Run) -> dict[Switch, Run]:
        right = self._writes_of(run)
        return slips_of(self.composition.environment, job, lambda other: self._writes_of(other) == right)

    def _misreadings(self) -> Iterator[Switch]:
        """Those of the last jobs come first, since little has to be done again after them."""
        for job, run in reversed(self._rehearsals):
            for switch in (switch for switch in job.switches if not switch.clause):
                yield from self._slips_of(replace(job, switches=(switch,)), run)

    def _telling_after(self, job: Candidate, run: Run) -> list[_Rows]:
        """Raises DeadEnd if a job may write over all that an earlier clause decides.

        It may do so only for a solver who ignored the clause: by unpinning what was wrongly pinned, say. One run
        after all such mistakes together finds most of that. The gates find the rest, but lose every job with it.
        """
        written = set(run.journal.changed_since(0))
        tables = {table for table, _ in written}
        at_risk = [rows for rows in self._telling if tables.issuperset(table for table, _ in rows)]
        if mistaken := {place: row for rows in at_risk for place, row in rows.items()}:
            setup = Journal(job.actor, self.composition.journal.rows | mistaken).changes(
                self.composition.domain
            )
            after_them = replace(job, scenario=Scenario(setup=setup))
            misled = execute(self.composition.environment, after_them, "oracle", "")
            written.update(misled.journal.changed_since(0))
        telling = [{place: rows[place] for place in rows if place not in written} for rows in self._telling]
        if not all(telling):
            raise DeadEnd
        return telling

    def _differs(self, in_turn: Run, at_first: Run) -> bool:
        """Whether a job picks other rows for coming later. It is not enough that some are done by then."""
        apart = self._writes_of(in_turn) ^ self._writes_of(at_first)
        return not (at_first.error or at_first.refusals or apart <= self._made)

    def _writes_of(self, run: Run) -> set[str]:
        """Without the keys of new rows, which are an accident."""
        tables = self.composition.domain.tables
        new = {
            str(c.row[key]) for c in run.changes if c.op == "insert" and (key := tables[c.table].surrogate)
        }
        return {
            repr((step.tool, [item for item in step.arguments.items() if str(item[1]) not in new]))
            for step in run.steps
            if step.changed
        }

    def _undoes(self, job: Job, run: Run) -> bool:
        """Nobody asks for a write and then for its reverse, and a solver could fairly leave out both."""
        domain = self.composition.domain
        tables = main_tables(
            self.composition, [use.part for each in (*self._jobs, job) for use in each.actions]
        )

        def row(change: Change) -> tuple[object, ...]:
            return change.table, *(change.row[key] for key in domain.tables[change.table].primary_key)

        changed = {row(change) for change in self._changes if change.table in tables}
        return any(row(change) in changed for change in run.changes)


def _rows_apart(right: Run, other: Run) -> _Rows:
    """Each row on which two runs differ: as the build has it, and as the other leaves it."""
    mine, theirs = right.journal.rows, other.journal.rows
    untouched = {place: (built, built) for place, (built, _) in mine.items()}
    return {
        place: row for place, row in (untouched | theirs).items() if row != mine.get(place, (row[0],) * 2)
    }


CHANGE = Kind(
    "change",
    draw,
    proof=has_its_size,
    composed=partial(draw_alone, Composer),
    takes=what_it_takes,
    patience=patience,
    first_level_lacks=lacks_search,
)
