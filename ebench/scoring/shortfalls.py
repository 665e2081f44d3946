"""Whether a score is good enough to release on: its must-pass tasks, and a least Avg@k."""

from collections.abc import Iterator

from ebench.scoring.records import Score
from ebench.store.builds import Build
from ebench.tasks.task import WRITTEN


def below(score: Score, least: float) -> Iterator[str]:
    if not score.complete:
        yield f"{score.not_evaluated} of {score.trials} trials were not evaluated, so it has no Avg@{score.k}."
    elif score.avg.value < least:
        # Rounding must not make it read "80.0%, which is below 80%".
        shown = score.shown("avg") if round(score.avg.value, 3) < least else f"{score.avg.value:.6%}"
        yield f"Avg@{score.k} is {shown}, which is below {100 * least:g}%."


def must_pass_failures(score: Score, build: Build) -> Iterator[str]:
    for result in score.task_results:
        if (name := build.must_pass.get(result.task)) and (tally := result.tally).passed < tally.trials:
            missing = f" ({tally.not_evaluated} not evaluated)" * bool(tally.not_evaluated)
            yield f'The must-pass task "{name}" ({result.task}) passed {tally.passed} of {tally.trials} trials{missing}.'
    if _holds_written(build):
        for name in _absent(build):
            yield f'The must-pass task "{name}" did not fit into the build. Raise --tasks.'


def must_pass_unplayed(score: Score, build: Build) -> Iterator[str]:
    """The marked tasks that were left out on purpose, each with the reason."""
    for result in score.task_results:
        if (name := build.must_pass.get(result.task)) and not result.tally.trials:
            cause = "it is retired" if result.retired else f"this agent plays only {score.task_kind}"
            yield f'The must-pass task "{name}" was not run: {cause}.'
    for name in () if score.apart or _holds_written(build) else _absent(build):
        yield f'The must-pass task "{name}" was not run: a build of these kinds or levels has no written task.'


def _absent(build: Build) -> list[str]:
    present = build.must_pass.values()
    return [name for name, task in build.domain.tasks.items() if task.must_pass and name not in present]


def _holds_written(build: Build) -> bool:
    return bool(build.domain.tasks) and any(task.source == WRITTEN for task in build.tasks)
