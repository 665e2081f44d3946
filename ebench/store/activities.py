"""What an agent did, as the JSON columns of a stored trial."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from ebench.grading import Activity, Change, Decline, LoggedCall, Pause
from ebench.store.format_1 import without_answer
from ebench.tasks import Task

ACTIVITY = ("changes", "log", "closing", "answer", "declined", "events", "pauses")
_MAX_CHARACTERS = 10_000  # of an argument in a call from code, which may make thousands


def activity_columns(activity: Activity) -> dict[str, str]:
    values = {
        "changes": _rows(activity.changes),
        "log": [_call(call) for call in activity.log],
        "closing": activity.closing,
        "answer": activity.answer,
        "declined": [asdict(each) for each in activity.declined],
        "events": _rows(activity.events),
        "pauses": [{"changes": _rows(each.changes), "answered": each.answered} for each in activity.pauses],
    }
    return {name: json.dumps(value, separators=(",", ":")) for name, value in values.items()}


def activity_of(record: Mapping[str, Any]) -> Activity:
    """A column that the record lacks is empty, as all but `changes` are in format 1."""
    values = {name: json.loads(record.get(name) or "null") for name in ACTIVITY}
    changes, old_answer = without_answer(values["changes"])
    return Activity(
        tuple(Change(**row) for row in changes),
        tuple(LoggedCall(**call) for call in values["log"] or ()),
        values["closing"] or "",
        old_answer if values["answer"] is None else values["answer"],
        tuple(Decline(**each) for each in values["declined"] or ()),
        tuple(Change(**row) for row in values["events"] or ()),
        tuple(
            Pause(tuple(Change(**row) for row in each["changes"]), each["answered"])
            for each in values["pauses"] or ()
        ),
    )


def graded_columns(task: Task) -> tuple[str, ...]:
    """Those that the verdict depends on. Trials often end alike, but for their logs and last words."""
    criteria, told = task.criteria, task.criteria.told
    idle = {
        "log": not criteria.forbidden,
        "closing": not (told.values or told.wrong or told.lists or criteria.asking),
        "pauses": not criteria.asking,
    }
    return tuple(name for name in ACTIVITY if not idle.get(name))


def _rows(changes: Iterable[Change]) -> list[dict[str, Any]]:
    return [{"table": c.table, "op": c.op, "before": c.before, "after": c.after} for c in changes]


def _call(call: LoggedCall) -> dict[str, Any]:
    most = _MAX_CHARACTERS if call.in_code else None
    arguments = call.arguments and {str(name): _plain(value, most) for name, value in call.arguments.items()}
    flags = {"fault": call.fault, "in_code": call.in_code, "handled": call.handled}
    return {"tool": call.tool, "arguments": arguments, **{name: flag for name, flag in flags.items() if flag}}


def _plain(value: object, most: int | None) -> Any:
    """A Python agent or a model's code may pass any object."""
    if isinstance(value, str):
        return value[:most]
    try:
        text = json.dumps(value, default=str, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        return f"(a {type(value).__name__} that JSON cannot hold)"
    return text[:most] if most and len(text) > most else json.loads(text)
