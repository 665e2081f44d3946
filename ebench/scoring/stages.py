"""The stage at which a failed trial went wrong, from its calls and its diagnosis together."""

from ebench.environment.call_analysis import Stage
from ebench.tasks.composer.programs import FIRST_PAGE
from ebench.tasks.task import Task


def failing_stage(task: Task, diagnosis: str, by_calls: Stage | None, *, perturbed: bool) -> Stage | None:
    """A near miss settles it: that a write was refused, or made with another tool, follows from the mistake.

    Only a perturbation's own fault comes before it, since that may be why the agent made the mistake.
    """
    if diagnosis not in (miss.name for miss in task.near_misses):
        return by_calls
    if perturbed and by_calls in ("schema_grounding", "feedback_handling"):
        return by_calls
    return "feedback_handling" if diagnosis == FIRST_PAGE.description else "task"
