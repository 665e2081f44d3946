"""Keys and values of the tasks' answers that a file of workflows holds. It guards against accidents."""

import ast
import json
from collections.abc import Iterable, Iterator

from ebench.domain import Cell
from ebench.environment import Environment
from ebench.sandbox.parsing import parse
from ebench.tasks import Task
from ebench.tasks.execution import cells
from ebench.tasks.stated import states
from ebench.workflows.writing import OWN_WORDS

_COUNTERS = (0, 1)


def leaks(environment: Environment, source: str, tasks: Iterable[Task]) -> Iterator[str]:
    """Each as "line: cause". What the tools' own schemas say, such as the values of an enum, gives nothing away."""
    answers = {value: task.id for task in tasks for value in _answer(task) if str(value).strip()}
    tools = environment.tools.values()
    public = json.dumps([tool.schema() for tool in tools], ensure_ascii=False) + OWN_WORDS
    fields = {name for table in environment.domain.tables.values() for name in table.fields.values()}
    keys = {each.name for tool in tools for each in tool.arguments if each.keys_of or each.references}
    tree = parse(source)
    as_keys = {node.value for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg in keys}
    constants = [node for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    texts = "\n".join(node.value for node in constants if isinstance(node.value, str))
    said = [v for v in answers if str(v) in texts and v not in fields and not states(public, v)]
    for node in sorted(constants, key=lambda node: node.lineno):
        held: list[Cell] = []
        if isinstance(node.value, str):
            held = [value for value in said if value not in _COUNTERS and states(node.value, value)]
        elif type(node.value) in (int, float) and (node in as_keys or node.value not in _COUNTERS):
            held = [value for value in answers if value == node.value]
        for value in held[:1]:
            yield f"{node.lineno}: {value!r} is in the answer to task {answers[value]}. Take it as a parameter."


def _answer(task: Task) -> list[Cell]:
    """A plan has no expected rows, but the writes of its reference are one answer."""
    criteria, told = task.criteria, task.criteria.told
    rows = [change.row for change in criteria.changes] + [c.arguments for c in task.reference if c.writes]
    values = [*(value for row in rows for value in row.values()), told.answer, *told.values]
    values += [name for names in told.lists.values() for name in names]
    return [value for value in cells(values) if value is not None and not isinstance(value, bool)]
