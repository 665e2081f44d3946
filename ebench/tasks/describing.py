"""A task's scenario and criteria in words, for the terminal and the report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ebench.domain.names import as_json, one_line
from ebench.environment.scenario import Event
from ebench.grading import Change, Goal, OneOf
from ebench.tasks.task import Candidate

_BRIEF = 4


def described(task: Candidate) -> dict[str, list[str]]:
    """Lines by heading, for all that it has but its expected changes."""
    scenario, criteria = task.scenario, task.criteria
    goal, told = criteria.goal, criteria.told
    best = goal and goal.best
    tools = ", ".join(schema["function"]["name"] for schema in scenario.tools)
    sections = {
        "Setup": in_brief(scenario.setup),
        "Events": [_event_line(event) for event in scenario.events],
        "Replies": list(scenario.replies),
        "Further tools": [tools] if tools else [],
        "Goal": list(goal.constraints) if goal else [],
        "Best value": [f"{'at least' if best.highest else 'at most'} {best.value}"] if best else [],
        "Allowed": [
            f"{', '.join(each.ops)} {each.table}{f' ({names})' * bool(names)}{_where(each.where)}"
            for each in criteria.allowed
            for names in [", ".join(each.columns)]
        ],
        "Forbidden": [f"{each.tool}{_where(each.where)}" for each in criteria.forbidden],
        "Decisions": [each.right for each in task.decisions],
        "To ask": list(criteria.asking.questions or ["nothing"]) if criteria.asking else [],
        "To decline": [str(each) for each in criteria.declined],
        "Answer": [] if told.answer is None else [as_json(told.answer)],
        "To tell": [
            *map(as_json, told.values),
            *(f"not {as_json(value)}" for value in told.wrong),
            *(f"{label or 'in no list'}: {', '.join(names)}" for label, names in told.lists.items() if names),
        ],
    }
    return {heading: lines for heading, lines in sections.items() if lines}


def goal_in_sql(goal: Goal) -> list[str]:
    constraints = [f"{name}: no row in {one_line(sql)}" for name, sql in goal.constraints.items()]
    return [*constraints, f"best value: {one_line(goal.best.sql)}"] if goal.best else constraints


def differences(task: Candidate, partner: Candidate) -> list[str]:
    """The fact in which two partners differ: what each one's agent meets, and the other's does not."""
    here, there = _met(task), _met(partner)
    return [
        f"only {side}: {line}"
        for side, own, other in (("here", here, there), ("there", there, here))
        for line in _first([line for line in own if line not in other])
    ]


def _met(task: Candidate) -> list[str]:
    scenario = task.scenario
    return [
        f"the request {as_json(task.instruction)}",
        f"the acting user {task.actor}",
        *map(change_line, scenario.setup),
        *(f"the event {_event_line(event)}" for event in scenario.events),
        *(f"the reply {as_json(reply)}" for reply in scenario.replies),
        *scenario.guidance.splitlines(),
    ]


def in_brief(changes: Iterable[Change]) -> list[str]:
    """The first few of each operation on each table."""
    groups = defaultdict(list)
    for change in changes:
        groups[change.op, change.table].append(change_line(change))
    return [line for lines in groups.values() for line in _first(lines)]


def _first(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _BRIEF + 1 else [*lines[:_BRIEF], f"and {len(lines) - _BRIEF:,} more"]


def _event_line(event: Event) -> str:
    call = " or ".join(event.before) or "the first write"
    passing = f" with {as_json(event.values[event.takes])}" if event.takes else ""
    return f"before {call}{passing}: {event.words or one_line('; '.join(event.sql))}"


def change_line(change: Change) -> str:
    if change.before and change.after:
        new = {column: value for column, value in change.after.items() if change.before[column] != value}
        return f"update {change.table} {as_json(change.before)} -> {as_json(new)}"
    return f"{change.op} {change.table} {as_json(change.row)}"


def _where(where: Mapping[str, OneOf]) -> str:
    terms = [f"{name} is {' or '.join(map(as_json, each.values))}" for name, each in where.items()]
    return f" where {' and '.join(terms)}" if terms else ""
