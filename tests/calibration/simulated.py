"""Python agents whose level is known. They look at the task behind their episode, as no real agent can."""

from random import Random

from ebench.tasks.levels import decisions_at

HALF_WAY = 3
SLIP = 1 - 0.5 ** (1 / decisions_at(HALF_WAY))
COST = 0.1
met = []
"""The id of the task of each trial that was begun."""
before_trial = None


def chance(level):
    return (1 - SLIP) ** decisions_at(level)


def slipping(episode):
    """Slips equally often at each decision."""
    task = episode._episode._grader.func.__self__
    if before_trial:
        before_trial(task)
    met.append(task.id)
    episode.report(cost=COST, input_tokens=100, output_tokens=10)
    if Random(task.id).random() < chance(task.level):
        for call in task.reference:
            episode.call(call.tool, call.arguments)
