"""Confirming an archive of results: each trial is played again from its transcript, graded and scored."""

import json
import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from ebench.agents import Trial
from ebench.agents.replaying import replay
from ebench.building.publishing import is_true_to_id
from ebench.checking import stored_domain_problems
from ebench.environment.perturbations import Perturbation
from ebench.errors import InputError
from ebench.grading import GRADER_VERSION, Activity
from ebench.scoring.exporting import figures_of, outcomes_of
from ebench.scoring.records import Score
from ebench.scoring.scores import score
from ebench.scoring.verdicts import trial_id
from ebench.store.activities import ACTIVITY, activity_columns, activity_of
from ebench.store.archives import UNREADABLE, UnusableArchive, import_archive
from ebench.store.builds import INTERFACE, Build
from ebench.store.folder import Folder
from ebench.store.results import INDEX, Index, Result, altered_files, read_attempts
from ebench.store.retired import retire
from ebench.store.series import COLUMNS, PART_ROWS, Record, Series, write_rows
from ebench.workflows.problems import problems

_MALFORMED = (*UNREADABLE, TypeError, AttributeError, IndexError, OverflowError, InputError)


@dataclass
class Verification:
    faults: list[str] = field(default_factory=list)
    """With any, nothing in the archive is confirmed."""
    notes: list[str] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    replayed: int = 0


def verify(file: Path, advance: Callable[[], None] = lambda: None) -> Verification:
    """Reads nothing but the file, and leaves nothing behind."""
    found = Verification()
    try:
        with ZipFile(file) as archive:
            if INDEX not in archive.namelist():
                raise ValueError(f"it holds no {INDEX}")
            index = Index.read(archive)
    except UNREADABLE as error:
        raise InputError(
            f"{file} cannot be read as results: {_cause(error)}.\nWrite it again with `ebench export results`."
        ) from None
    with TemporaryDirectory() as scratch, ZipFile(file) as archive:
        folder = Folder(scratch)
        try:
            builds = {build.id: build for build in import_archive(folder, file, stored_domain_problems)}
        except InputError as error:
            cause = error.cause if isinstance(error, UnusableArchive) else _cause(error)
            return Verification([f"A build is not as it was exported: {cause}."])
        try:
            _check_builds(folder, builds, index, found)
            for result in index.results:
                _Check(archive, folder, builds, result, found, advance).run()
            found.faults += [f"{name} does not match its checksum." for name in altered_files(archive)]
        except _MALFORMED as error:
            found.faults.append(f"It cannot be read to its end: {_cause(error)}.")
    if not index.results:
        found.faults.append("It holds no score.")
    if index.grader_version != GRADER_VERSION:
        found.notes.append(
            f"It was graded by version {index.grader_version} of the grader, and this is {GRADER_VERSION}."
        )
    return found


def _check_builds(folder: Folder, builds: dict[str, Build], index: Index, found: Verification) -> None:
    for build in builds.values():
        if INTERFACE not in build.manifest.checksums:
            found.notes.append(
                f"The build {build.id} is of format 1, so its id was not checked against its content."
            )
        elif not is_true_to_id(build):
            found.faults.append(
                f"The build {build.id} does not hold the rows, tools and tasks that its id stands for."
            )
    for each in index.retired:
        retire(folder, each.domain, each.task, each.reason)
        found.notes.append(
            f"The task {each.task} of {each.domain} is retired, and in no score: {each.reason}"
        )


class _Check:
    """Of one score."""

    def __init__(
        self,
        archive: ZipFile,
        folder: Folder,
        builds: dict[str, Build],
        result: Result,
        found: Verification,
        advance: Callable[[], None],
    ) -> None:
        if result.build not in builds:
            raise ValueError(f"it lacks the build {result.build}")
        self._archive, self._result, self._found, self._advance = archive, result, found, advance
        self._build, self._series = builds[result.build], Series(folder, result.subject)
        subject = result.subject
        self._agent = subject.stand_in
        self._perturbation = Perturbation(
            self._build.environment, self._agent.perturb, self._agent.perturb_seed
        )
        self._who = f"{subject.agent} (label {subject.label}) on {self._build.name}"
        self._seen: set[str] = set()
        self._retold: list[str] = []

    def run(self) -> None:
        result, series, faults = self._result, self._series, self._found.faults
        shutil.rmtree(series.path, ignore_errors=True)  # builds of one environment share a series
        faults += self._workflow_faults()
        records, parts = self._replayed(), 0
        while part := list(islice(records, PART_ROWS)):
            write_rows(series.path / f"part-{(parts := parts + 1)}.parquet", part, COLUMNS)
        for attempt, listed in result.attempts.items():
            if attempt not in self._seen:
                faults.append(f"{self._name(listed.model_dump())} is missing.")
        if self._retold:
            self._found.notes.append(
                f"{self._who}: the request or a tool's reply now reads differently in {len(self._retold)} trials, "
                f"such as {self._retold[0]}. Another release may word it so, or the transcript was edited."
            )
        self._found.scores.append(scored := score(series, self._build, result.plan).score)
        faults += self._score_faults(scored)

    def _workflow_faults(self) -> Iterator[str]:
        subject, build = self._result.subject, self._build
        if subject.settings.get("workflows") != self._agent.settings.get("workflows"):
            yield f"The workflows of {self._who} are not those that its settings name."
        elif subject.workflows:
            for problem in problems(build.environment, subject.workflows, build.tasks):
                yield f"The workflows of {self._who}, at line {problem}"

    def _replayed(self) -> Iterator[Record]:
        """The records as their replays give them, so that the score rests on nothing that was only stated."""
        for record, checksum in read_attempts(self._archive, self._result.file):
            listed, name = self._result.attempts.get(record["attempt"]), self._name(record)
            faults = ["is there twice"] * (record["attempt"] in self._seen)
            self._seen.add(record["attempt"])
            try:
                faults += self._replay(record)
                yield record
            except _MALFORMED as error:
                faults.append(f"cannot be replayed: {_cause(error)}")
            if not listed or listed.sha256 != checksum:
                faults.append("does not match its checksum" if listed else "was added")
            if faults:
                self._found.faults.append(f"{name} {', and '.join(faults)}.")
            self._advance()

    def _replay(self, record: Record) -> Iterator[str]:
        task, stop = self._build.task(record["task_id"]), record["stop_reason"]
        if record["evaluated"] != Trial(task.id, record["trial"], stop).evaluated:
            yield f"cannot have ended as {stop} and be {'evaluated' if record['evaluated'] else 'unevaluated'}"
        outcome = "not_evaluated"
        if record["evaluated"]:
            with task.episode(self._build.environment, self._agent.mode_spec, self._perturbation) as episode:
                if not replay(episode, json.loads(record["messages"]), stop):
                    self._retold.append(trial_id(self._series, record))
                activity = episode.activity()
            self._found.replayed += 1
            outcome = "passed" if task.judge(self._build.environment, activity).passed else "failed"
            columns = activity_columns(activity)
            was, now = _comparable(activity_of(record)), _comparable(activity_of(columns))
            # Format 1 kept no more than the changes.
            if other := [
                name for name in ACTIVITY if name in record and getattr(was, name) != getattr(now, name)
            ]:
                yield f"differs from its replay in {', '.join(other)}"
            record |= columns
        if outcome != record["outcome"]:
            yield f"is stated as {record['outcome']}, but replays as {outcome}"

    def _score_faults(self, scored: Score) -> Iterator[str]:
        stated, replayed = self._result.outcomes, outcomes_of(scored)
        for task in stated | replayed:
            if stated.get(task) != replayed.get(task):
                yield f"Task {task} of {self._who} is stated as {_told(stated.get(task))}, but replays as {_told(replayed.get(task))}."
        for name, value in figures_of(scored).items():
            if not _same(claimed := self._result.figures.get(name), value):
                yield f"The score of {self._who} states {name} = {claimed}, but its trials give {value}."
                break  # the rest follow from the same cause

    def _name(self, record: Record) -> str:
        place = f"number {record['trial']} of task {record['task_id']}, by {self._who}"
        return f"Trial {trial_id(self._series, record)} ({place})"


def _comparable(activity: Activity) -> Activity:
    """A transcript keeps the spaces around a model's last words, and the episode was given them without."""
    return replace(activity, closing=" ".join(activity.closing.split()))


def _same(stated: float | None, found: float | None) -> bool:
    """Costs are summed in another order."""
    return stated == found if stated is None or found is None else math.isclose(stated, found, abs_tol=1e-12)


def _told(outcomes: dict[str, Any] | None) -> str:
    return " and ".join(f"{count} {name}" for name, count in sorted((outcomes or {}).items())) or "not run"


def _cause(error: Exception) -> str:
    text = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
    return " ".join(text.split("\n")[:2]).rstrip(".")
