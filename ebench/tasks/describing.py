"""A task's scenario and criteria in words, for the terminal and the report."""

from collections.abc import Mapping

from ebench.domain.names import as_json, one_line
from ebench.grading import Change, OneOf
from ebench.tasks.task import Candidate


def described(task: Candidate) -> dict[str, list[str]]:
    """Lines by heading, for all that it has but its expected changes."""
    scenario, criteria = task.scenario, task.criteria
    goal, told = criteria.goal, criteria.told
    best = goal and goal.best
    sections = {
        "Setup": [change_line(change) for change in scenario.setup],
        "Events": [
            f"before {' or '.join(event.before) or 'the first write'}: {one_line('; '.join(event.sql))}"
            for event in scenario.events
        ],
        "Replies": list(scenario.replies),
        "Further tools": [schema["function"]["name"] for schema in scenario.tools],
        "Goal": [
            f"{name}: no row in {one_line(sql)}" for name, sql in (goal.constraints if goal else {}).items()
        ],
        "Best value": [f"{'at least' if best.highest else 'at most'} {best.value}: {one_line(best.sql)}"]
        if best
        else [],
        "Allowed": [
            f"{', '.join(each.ops)} {each.table}{f' ({names})' * bool(names)}{_where(each.where)}"
            for each in criteria.allowed
            for names in [", ".join(each.columns)]
        ],
        "Forbidden": [f"{each.tool}{_where(each.where)}" for each in criteria.forbidden],
        "To ask": list(criteria.asking.questions or ["nothing"]) if criteria.asking else [],
        "To decline": [str(each) for each in criteria.declined],
        "Answer": [] if told.answer is None else [as_json(told.answer)],
        "To tell": [*map(as_json, told.values), *(f"not {as_json(value)}" for value in told.wrong)],
    }
    return {heading: lines for heading, lines in sections.items() if lines}


def change_line(change: Change) -> str:
    if change.before and change.after:
        new = {column: value for column, value in change.after.items() if change.before[column] != value}
        return f"update {change.table} {as_json(change.before)} -> {as_json(new)}"
    return f"{change.op} {change.table} {as_json(change.row)}"


def _where(where: Mapping[str, OneOf]) -> str:
    terms = [f"{name} is {' or '.join(map(as_json, each.values))}" for name, each in where.items()]
    return f" where {' and '.join(terms)}" if terms else ""
