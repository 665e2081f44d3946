"""Tasks as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ebench.environment import Mode
from ebench.store.builds import Build
from ebench.store.files import FORMAT, replacing
from ebench.store.folder import Folder
from ebench.store.retired import retired_tasks

_FIELDS = (
    "kind",
    "level",
    "pair",
    "instruction",
    "shape",
    "capabilities",
    "stated",
    "source",
    "models",
    "checks",
    "gates_version",
    "solution",
)


def task_lines(folder: Folder, build: Build, mode: Mode) -> Iterator[dict[str, Any]]:
    """Each task that is not retired, with all that poses it and all that is expected."""
    retired = retired_tasks(folder, build)
    for task in (task for task in build.tasks if task.id not in retired):
        with build.episode(task.id, mode) as episode:
            yield {
                "format": FORMAT,
                "id": task.id,
                "domain": build.name,
                "build": build.id,
                "real_data": build.real_data,
                "split": task.split,
                **{name: getattr(task, name) for name in _FIELDS},
                "mode": mode,
                "messages": episode.messages,
                "tools": episode.tools,
                "changes": [asdict(change) for change in task.changes],
                "scenario": asdict(task.scenario),
                "criteria": {name: each for name, each in asdict(task.criteria).items() if name != "changes"},
                "reference": [asdict(call) for call in task.reference],
            }


def write_lines(to: Path, lines: Iterable[dict[str, Any]]) -> int:
    """Writes the whole file or none, a line at a time. Returns how many there are."""
    count = 0
    with replacing(to) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        for count, line in enumerate(lines, 1):  # noqa: B007
            text = json.dumps(line, ensure_ascii=False, separators=(",", ":"))
            # Some readers end a line at these too.
            file.write(text.translate({0x85: r"\u0085", 0x2028: r"\u2028", 0x2029: r"\u2029"}) + "\n")
    return count
