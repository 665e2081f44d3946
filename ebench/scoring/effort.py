"""The work that trials took, and how that of the passed ones compares with the reference's."""

from collections.abc import Sequence

from ebench.agents.reference_usage import reference_usage
from ebench.environment import Environment
from ebench.environment.modes import mode_named
from ebench.environment.perturbations import perturbation_of
from ebench.scoring.records import MEANS, TOKENS
from ebench.store.series import Record, Subject
from ebench.tasks import Task


def effort_of(environment: Environment, task: Task, attempts: Sequence[Record]) -> dict[str, int]:
    """Sums over one task's evaluated trials. A failure may be short for giving up, so only passes compare."""
    evaluated = [record for record in attempts if record["evaluated"]]
    passed = [record for record in evaluated if record["outcome"] == "passed"]
    metered = [used for record in passed if (used := _tokens(record))]
    return {name: sum(record[name] for record in evaluated) for name in MEANS} | {
        "code_trials": sum(record["code_calls"] > 0 for record in evaluated),
        "passed_calls": sum(each["calls"] - each["code_calls"] + each["inner_calls"] for each in passed),
        "reference_calls": len(passed) * len(task.reference),
        "passed_tokens": sum(metered),
        "reference_tokens": len(metered) * sum(reference_usage(environment, task)) if metered else 0,
    }


def mode_facts(environment: Environment, task: Task, subject: Subject) -> dict[str, int]:
    """What a task adds to a score because of the mode, whatever its trials did."""
    return _guesses(environment, task, subject) | _aid(environment, task, subject)


def _guesses(environment: Environment, task: Task, subject: Subject) -> dict[str, int]:
    """A script uses no tokens. To compare modes without a model, those of the reference are guessed."""
    if subject.model != "baseline/reference" or subject.mode == "tools" or subject.perturb:
        return {}
    mode = subject.stand_in.mode_spec
    if mode.learned and task.split != "test":
        return {}
    return {
        "guess": sum(reference_usage(environment, task, mode)),
        "guess_in_tools": sum(reference_usage(environment, task)),
    }


def _aid(environment: Environment, task: Task, subject: Subject) -> dict[str, int]:
    """Marks a task that fails its mode's gate."""
    if not mode_named(subject.mode).aid:
        return {}
    agent = subject.stand_in
    perturbation = perturbation_of(environment, agent.perturb, agent.perturb_seed)
    with task.episode(environment, agent.mode_spec, perturbation) as episode:
        return {"aided": 1} if episode.equipment.aided() else {}


def _tokens(record: Record) -> int | None:
    counts = [record[name] for name in TOKENS]
    return None if None in counts else sum(counts)
