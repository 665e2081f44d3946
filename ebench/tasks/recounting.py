"""How a task's scenario played out in one trial, in words, for the terminal and the report."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from ebench.domain.names import as_json
from ebench.environment import Scenario
from ebench.environment.user_tools import ASK_USER, rule_text
from ebench.grading import Activity
from ebench.tasks.describing import in_brief
from ebench.tasks.task import Task

Messages = Sequence[dict[str, Any]]


def recounted(task: Task, activity: Activity, messages: Messages) -> dict[str, list[str]]:
    """Lines by heading, for what the verdict's breaches and the diff leave unsaid."""
    scenario = task.scenario
    disputed = sorted({each.rule for each in {*task.criteria.declined} ^ {*activity.declined}})
    sections = {
        "Rules at issue": [f"{rule}: {text}" for rule in disputed if (text := rule_text(scenario, rule))],
        "With the user": list(_exchanges(scenario, activity, messages)),
        "Others' changes": in_brief(activity.events)
        or ["None: no event took place."] * bool(scenario.events),
    }
    return {heading: lines for heading, lines in sections.items() if lines}


def _exchanges(scenario: Scenario, activity: Activity, messages: Messages) -> Iterator[str]:
    stops = [
        (said.get("content") or "", heard.get("content"))
        for said, heard in pairwise(messages)
        if (said.get("role"), heard.get("role")) == ("assistant", "user")
    ]
    asked = [call.arguments for call in activity.log if call.tool == ASK_USER and not call.fault]
    questions = (arguments.get("question") for arguments in asked if arguments)
    for reply in scenario.replies:
        words = next((said for said, heard in stops if heard == reply), None)
        if words is not None or (words := next(questions, None)) is not None:
            yield f"It said {as_json(words)}, and the user replied {as_json(reply)}"
        else:
            yield f"It never asked, so it never heard {as_json(reply)}"
    for question in questions:
        yield f"It asked {as_json(question)}, and the user had nothing to add."
