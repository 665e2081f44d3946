"""What a list says of each task, read at a small part of the cost of the tasks."""

from dataclasses import dataclass

from pydantic_core import from_json

from ebench.store.builds import TASKS, Build
from ebench.store.records import read_json


@dataclass(frozen=True)
class Outline:
    instruction: str
    source: str
    kind: str
    level: int | None
    pair: str | None
    calls: int
    """In its reference."""
    changes: int


def outlines(build: Build) -> dict[str, Outline]:
    """By task id."""
    return {task_id: _outline(build, task_id, text) for task_id, text in read_json(build.path / TASKS)}


def _outline(build: Build, task_id: str, text: str) -> Outline:
    try:
        # Near misses come after all that is listed, and are most of a record.
        task = from_json(text.partition(',"near_misses":[')[0] + "}")
        words = task["instruction"], task["source"], task["kind"], task.get("level"), task.get("pair")
        return Outline(*words, len(task["reference"]), len(task.get("criteria", task)["changes"]))
    except (ValueError, KeyError):
        whole = build.task(task_id)
        words = whole.instruction, whole.source, whole.kind, whole.level, whole.pair
        return Outline(*words, len(whole.reference), len(whole.criteria.changes))
