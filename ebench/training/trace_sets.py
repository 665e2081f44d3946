"""Sets of training traces on disk, a Parquet part at a time."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any, cast

from ebench.domain.modes import Mode
from ebench.messages import Message, unsigned
from ebench.store.activities import ACTIVITY, activity_of
from ebench.store.builds import Build
from ebench.store.files import digest
from ebench.store.folder import Folder
from ebench.store.records import dump, parse
from ebench.store.retired import retired_tasks
from ebench.store.series import Series, read_rows, write_rows
from ebench.tasks import Task
from ebench.tasks.identity import diff_of
from ebench.training.recording import closing
from ebench.training.stream import Draw
from ebench.training.trace import Trace

_PART_ROWS = 100
_COLUMNS = dict.fromkeys(("id", "mode", "source", "task", "draw", "messages"), "string")


def traces_path(folder: Folder, key: str) -> Path:
    return folder.root / "traces" / key


def trace_id(trace: Trace) -> str:
    return digest(trace.messages)


def write_traces(into: Path, traces: Iterable[Trace]) -> None:
    rows = (
        {
            "id": trace_id(trace),
            "mode": trace.mode,
            "source": trace.source,
            "task": dump(Task, replace(trace.task, near_misses=())),
            "draw": json.dumps(_draw_of(trace.task)),
            "messages": json.dumps(trace.messages, ensure_ascii=False),
        }
        for trace in traces
    )
    for number in count():
        if not (part := list(islice(rows, _PART_ROWS))):
            return
        write_rows(into / f"part-{number:06d}.parquet", part, _COLUMNS)


def _draw_of(task: Task) -> dict[str, Any] | None:
    """Without the build's path, since an output folder may move."""
    if not isinstance(task.origin, Draw):
        return None
    return {name: value for name, value in vars(task.origin).items() if name != "rows"}


def read_traces(path: Path, build: Build) -> Iterator[Trace]:
    for part in sorted(path.glob("part-*.parquet")):
        for row in read_rows(part):
            draw = json.loads(row.get("draw", "null"))  # earlier releases kept none
            task = replace(parse(Task, row["task"]), origin=Draw(build.rows, **draw) if draw else build.rows)
            yield Trace(task, row["mode"], tuple(json.loads(row["messages"])), row["source"])


def held_out(folder: Folder, build: Build) -> list[Task]:
    """The tasks of every build on the same rows, questions included."""
    rows = build.manifest.checksums[build.database.name]
    same = (other for other in folder.builds() if other.manifest.checksums[build.database.name] == rows)
    return list({task.id: task for other in same for task in other.tasks}.values())


def passing_trials(folder: Folder, build: Build, model: str) -> Iterator[Trace]:
    """A model's distinct passed trials on the train split, from runs without a perturbation or workflows."""
    retired, seen = retired_tasks(folder, build), set()
    tested = {diff_of(build.domain, t) for t in held_out(folder, build) if t.split != "train"}
    train = (t for t in build.tasks if t.split == "train" and t.id not in retired)
    tasks = {t.id: t for t in train if diff_of(build.domain, t) not in tested}
    for series in Series.stored(folder):
        subject = series.subject
        if (subject.environment, subject.model) != (build.fingerprint, model):
            continue
        if subject.perturb or subject.workflows:
            continue
        for record in series.attempts(["task_id", "evaluated", "messages", *ACTIVITY]):
            task = tasks.get(record["task_id"])
            if task and record["evaluated"] and task.grade(build.environment, activity_of(record)).passed:
                messages = [_plain(message) for message in json.loads(record["messages"])]
                if not messages[-1].get("content") and messages[-1]["role"] == "assistant":
                    messages.pop()
                ending = [] if messages[-1]["role"] == "assistant" else [closing(task)]
                trace = Trace(task, cast(Mode, subject.mode), (*messages, *ending), model)
                if _is_trainable(trace) and trace_id(trace) not in seen:
                    seen.add(trace_id(trace))
                    yield trace


def _plain(message: Message) -> Message:
    """Without what only its provider wants back."""
    kept: dict[str, Any] = {name: message[name] for name in ("role", "content") if name in message}
    if "tool_call_id" in message:
        kept["tool_call_id"] = unsigned(message["tool_call_id"])
    if calls := message.get("tool_calls"):
        kept["content"] = "\n\n".join(
            filter(None, [message.get("reasoning_content"), message.get("content")])
        )
        functions = ({name: call["function"][name] for name in ("name", "arguments")} for call in calls)
        kept["tool_calls"] = [
            {"id": unsigned(call["id"]), "type": "function", "function": function}
            for call, function in zip(calls, functions, strict=True)
        ]
    return kept


def _is_trainable(trace: Trace) -> bool:
    """A malformed call is not something to teach, and trainers refuse it."""
    calls = [call["function"] for message in trace.messages for call in message.get("tool_calls", ())]
    try:
        well_formed = all(isinstance(json.loads(call["arguments"]), dict) for call in calls)
    except (ValueError, RecursionError):
        return False
    said = sum(message["role"] == "user" for message in trace.messages)
    return well_formed and said <= 1 + len(trace.task.scenario.replies)
