"""From passed trials to the workflows that recur in them, and that hold on other tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from ebench.environment import Environment, Refusal
from ebench.environment.modes import Route
from ebench.environment.user_tools import USER_TOOLS
from ebench.grading import Activity
from ebench.tasks import Task
from ebench.tasks.execution import Run
from ebench.tasks.reference import reference_of
from ebench.tasks.task import rounds
from ebench.workflows.mode import offering, workflows_for
from ebench.workflows.patterns import Pattern, patterns_in
from ebench.workflows.shortening import shortened
from ebench.workflows.writing import is_writable, named, source_of

RECURRING = 2  # tasks that must show a pattern. Those after them are left for its replay
MAX_WORKFLOWS = 40  # each costs tokens in every turn, and some providers take only 128 tools


@dataclass(frozen=True)
class Passed:
    """A trial that passed. Of its task, the miner uses only what it takes to play and grade an episode."""

    task: Task
    activity: Activity


@dataclass(frozen=True)
class Kept:
    name: str
    tasks: int
    """Those on which it was replayed, none of which it was mined from."""
    saved: int
    """The calls that it saved there."""


@dataclass(frozen=True)
class Mined:
    source: str
    recurring: int
    kept: tuple[Kept, ...]
    """The most useful first."""


def mine(
    environment: Environment, trials: Sequence[Passed], advance: Callable[[], None] = lambda: None
) -> Mined:
    """There is one trial for each task."""
    runs = [_rerun(environment, trial) for trial in trials]
    seen_in: defaultdict[Pattern, list[str]] = defaultdict(list)
    for trial, run in zip(trials, runs, strict=True):
        for pattern in patterns_in(environment, run.calls):
            seen_in[pattern].append(trial.task.id)
    recurring = [p for p, tasks in seen_in.items() if len(tasks) >= RECURRING and is_writable(environment, p)]
    names = named(environment, recurring)
    source, tasks, saved = source_of(environment, names), Counter[str](), Counter[str]()
    for trial, run in zip(trials, runs, strict=True):
        others = {
            names[pattern] for pattern in recurring if trial.task.id not in seen_in[pattern][:RECURRING]
        }
        savings = _replay(environment, trial, run, source, others)
        tasks.update(savings.keys())
        saved.update(savings)
        advance()
    best = [name for name, _ in saved.most_common(MAX_WORKFLOWS)]
    return Mined(
        source_of(environment, {pattern: name for pattern, name in names.items() if name in best}),
        len(recurring),
        tuple(Kept(name, tasks[name], saved[name]) for name in best),
    )


def _rerun(environment: Environment, trial: Passed) -> Run:
    """A log holds no results, so its calls are made again."""
    task, log = trial.task, trial.activity.log
    run = Run(environment, task.actor, task.scenario, slipping=True, max_calls=len(log))
    for call in log:
        if call.fault in (None, "refused") and (call.tool in environment.tools or call.tool in USER_TOOLS):
            with suppress(Refusal):
                run.call(call.tool, [], **call.arguments or {})
    return run


def _replay(
    environment: Environment, trial: Passed, run: Run, source: str, allowed: set[str]
) -> Counter[str]:
    """The calls saved by each workflow that could take their place. None count unless the trial still passes."""
    turns = rounds(reference_of(environment, run))
    opened = partial(trial.task.episode, environment, offering(source))
    workflows = [each for each in workflows_for(environment, source) if each.name in allowed]
    savings = Counter[str]()
    with opened() as episode:
        for tool, arguments in chain(*shortened(Route(environment, turns, None, opened), workflows)):
            before = episode.inner_calls
            episode.call(tool, arguments)
            if tool in allowed:
                savings[tool] += episode.inner_calls - before - 1
        now = episode.activity()
    activity = replace(trial.activity, changes=now.changes, log=now.log, events=now.events)
    return savings if trial.task.judge(environment, activity).passed else Counter()
