"""When two tasks are the same."""

import hashlib
import json
from dataclasses import fields, is_dataclass, replace
from typing import Any

from ebench.domain import Domain
from ebench.grading import signature
from ebench.tasks.task import Candidate, Task


def task_id(domain: Domain, task: Candidate) -> str:
    """A hash of the request, the scenario and the criteria. The programs that led to them do not count."""
    changes = task.criteria.changes
    quoted = sorted(  # a signature leaves out free text, even where it is graded
        repr((change.table, name, cell))
        for change in changes
        for name, cell in (change.after or {}).items()
        if domain.tables[change.table].columns[name].free_text and name not in change.free
    )
    rest = [_content(part) for part in (task.scenario, replace(task.criteria, changes=()))]
    content = json.dumps(
        [task.instruction, task.actor, signature(domain, changes), quoted, *rest], sort_keys=True
    )
    return hashlib.sha256(content.encode()).hexdigest()[:10]


def diff_of(domain: Domain, task: Task) -> str:
    """Equal for tasks that come to the same work. Two may share an answer, or a refusal, and nothing else."""
    scenario, changes = task.scenario, task.criteria.changes
    plain = not (scenario.setup or scenario.events or scenario.tools)
    return signature(domain, changes) if changes and plain else task.id


def _content(value: Any) -> Any:
    """Without empty fields, so that a field which a later release adds changes no id."""
    if is_dataclass(value):
        found = {each.name: _content(getattr(value, each.name)) for each in fields(value) if each.compare}
        return {name: item for name, item in found.items() if item not in (None, "", [], {})}
    if isinstance(value, dict):
        return {name: _content(item) for name, item in value.items()}
    return [_content(item) for item in value] if isinstance(value, tuple) else value
