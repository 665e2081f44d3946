"""What the trial explorer shows: a short line for each trial in the page, and its detail in a shard."""

import json
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from ebench.environment import Scenario
from ebench.grading import Verdict
from ebench.messages import unsigned
from ebench.report.diffs import Differ, answers
from ebench.report.side_files import SideFiles
from ebench.scoring.records import Score
from ebench.scoring.verdicts import judged, standing
from ebench.store import Build, digest
from ebench.store.activities import ACTIVITY, activity_of, graded_columns
from ebench.store.plans import scored_rows
from ebench.store.series import COLUMNS, NESTED, Record, Series
from ebench.tasks import Task
from ebench.tasks.describing import described, differences
from ebench.tasks.recounting import recounted

LINE = ("id", "task_id", "trial", "outcome", "why", "stage", "counted", "turns", "calls", "shard")
"""A trial's line is a list in this order, which keeps the page small."""
_PLAIN = Scenario()
_FACTS = [
    name for name in COLUMNS if name not in (*NESTED, "attempt", "stage", "task_id", "trial", "evaluated")
]


def outcomes_by_task(score: Score) -> dict[str, dict[str, int]]:
    return {result.task: result.outcomes for result in score.task_results}


def failures(listing: Record) -> list[Record]:
    """The lines of the failed trials that the score counts."""
    lines = (dict(zip(LINE, line, strict=True)) for line in listing["lines"])
    return [line for line in lines if line["outcome"] == "failed" and line["counted"]]


class Explorer:
    """The trials of one build."""

    def __init__(self, build: Build, side_files: SideFiles) -> None:
        self._build, self._side_files = build, side_files
        # Trials of one task often end in the same changes, whoever made them.
        self._comparison = lru_cache(maxsize=512)(self._compare)

    def listing(self, series: Series, score: Score) -> Record:
        """The trials behind a score, as `lines` and `shards`. They are read only if the score has changed."""
        return self._side_files.kept(
            ["trials", series.key, self._build.id, score.stamp, score.shares],
            lambda: self._list(series, score),
            lambda kept: all(map(self._side_files.holds, kept["shards"])),
        )

    def _list(self, series: Series, score: Score) -> Record:
        known = scored_rows(series, self._build, "verdicts") or ()
        counted = {task: sum(each.values()) for task, each in outcomes_by_task(score).items()}
        trials: dict[str, Record] = {
            record["attempt"]: record
            | {
                "id": digest(series.key, record["task_id"], record["trial"])[:12],
                "why": record["diagnosis"] or ("" if record["evaluated"] else record["stop_reason"]),
                "counted": int(record["trial"] <= counted.get(record["task_id"], 0)),
            }
            for record in standing(
                judged(series, self._build, ["stop_reason", "stage", "turns", "calls"], known)
            )
        }
        shards = list(self._side_files.write_shards(self._details(series, trials)))
        place = {trial_id: number for number, (_, ids) in enumerate(shards) for trial_id in ids}
        order = {task: number for number, task in enumerate(self._build.task_ids)}
        ordered = sorted(trials.values(), key=lambda trial: (order[trial["task_id"]], trial["trial"]))
        return {
            "shards": [name for name, _ in shards],
            "lines": [[(t | {"shard": place.get(t["id"])})[name] for name in LINE] for t in ordered],
        }

    def _details(self, series: Series, trials: dict[str, Record]) -> Iterator[tuple[str, str]]:
        for record in series.attempts(["messages", *ACTIVITY, *_FACTS]):
            if trial := trials.get(record["attempt"]):
                task, messages = self._build.task(trial["task_id"]), json.loads(record["messages"])
                detail = {
                    "facts": {name: record[name] for name in _FACTS if record[name] is not None},
                    "messages": [_message(message) for message in messages],
                    "inner_calls": _inner_calls(record) if record["inner_calls"] else [],
                    "course": recounted(task, activity_of(record), messages)
                    if task.scenario != _PLAIN
                    else {},
                }
                graded = {name: record[name] for name in graded_columns(task)}
                compared = self._comparison(trial["task_id"], trial["outcome"], **graded)
                yield trial["id"], f"{{{_members(detail)},{compared}}}"

    def _compare(self, task_id: str, outcome: str, **stored: str | None) -> str:
        task, activity = self._build.task(task_id), activity_of(stored)
        verdict = (
            Verdict(True)
            if outcome == "passed"
            else task.grade(self._build.environment, activity, rewarded=False)
        )
        return _members(
            {
                "diff": self._differ.diff(task.criteria.changes, activity.changes, verdict),
                "answers": answers(task.criteria.told.answer, activity.answer),
                "first_wrong": verdict.first_wrong,
                "breaches": [breach.detail for breach in verdict.breaches],
                "task": self._sections(task),
                "outdated": verdict.passed and outcome == "failed",
            }
        )

    def _sections(self, task: Task) -> dict[str, list[str]]:
        sections = {heading: lines for heading, lines in described(task).items() if heading != "Answer"}
        if task.pair and task.pair in self._build.task_ids:
            sections["Against its partner"] = differences(task, self._build.task(task.pair))
        return sections

    @cached_property
    def _differ(self) -> Differ:
        return Differ(self._build.environment)


def _inner_calls(record: Record) -> list[str]:
    return [str(call) for call in activity_of(record).log if call.in_code]


def _members(record: Record) -> str:
    """A JSON object without its braces."""
    return json.dumps(record, separators=(",", ":"), check_circular=False)[1:-1]


def _message(message: Record) -> Record:
    """Only text, whatever shape a provider or an outside agent gave it."""
    calls = [(call.get("id"), call.get("function") or {}) for call in message.get("tool_calls") or ()]
    parts = {
        "role": _text(message.get("role")),
        "text": _text(message.get("content")),
        "thinking": _text(message.get("reasoning_content")),
        "answers": unsigned(_text(message.get("tool_call_id"))),
        "calls": [
            [unsigned(_text(key)), _text(call.get("name")), _text(call.get("arguments"))]
            for key, call in calls
        ],
    }
    return {name: part for name, part in parts.items() if part}


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
