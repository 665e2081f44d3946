"""Each other mode beside tools mode: one model, on the tasks that it finished in both."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from ebench.environment.modes import mode_named
from ebench.scoring.records import Score, TaskResult
from ebench.scoring.statistics import Difference, paired_difference
from ebench.scoring.summary import heading_of, summary

_ALIKE = attrgetter("build", "model", "label", "perturb")
_NAMED = 10
Both = tuple[float, float]
"""A mean for each trial: in tools mode, and in the other."""


@dataclass(frozen=True)
class Beside:
    tools: Score
    other: Score
    """Both cover only the tasks that they share."""
    gap: Difference
    """The other's Avg minus that of tools mode."""
    tokens: Both | None
    guessed: bool
    """Whether the tokens are those that a model would use to play as the reference does."""

    @property
    def extent(self) -> str:
        return f"{self.gap.tasks:,}" + " (test only)" * mode_named(self.other.mode).learned

    @property
    def turns(self) -> Both | None:
        return _both(self.tools.turns, self.other.turns)

    @property
    def calls(self) -> Both | None:
        return _both(self.tools.calls, self.other.calls)


def beside_tools(scores: Sequence[Score]) -> list[Beside]:
    """A score does not hold its agent's settings, so a model with several has every pairing."""
    scores = [row for row in scores if not row.task_kind]
    found = (
        _beside(tools, other)
        for other in scores
        if other.mode != "tools"
        for tools in scores
        if tools.mode == "tools" and _ALIKE(tools) == _ALIKE(other)
    )
    return [each for each in found if each]


def aid_notes(scores: Sequence[Score]) -> list[str]:
    """A sentence for each domain and mode in which tasks failed the mode's gate."""
    aided: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for row in scores:
        if tasks := [each.task for each in row.task_results if each.effort.get("aided")]:
            aided[row.domain, row.mode] |= dict.fromkeys(tasks)
    return [
        f"{domain}, {mode} mode: in {len(tasks):,} of the tasks {mode_named(mode).aid}: "
        f"{', '.join([*tasks][:_NAMED])}{', ...' if len(tasks) > _NAMED else '.'}"
        for (domain, mode), tasks in aided.items()
    ]


def _beside(*sides: Score) -> Beside | None:
    finished = [_finished(side) for side in sides]
    if not (shared := [task for task in finished[0] if task in finished[1]]):
        return None
    results = [[each[task] for task in shared] for each in finished]
    tools, other = (summary(own, s.k, heading_of([s])) for own, s in zip(results, sides, strict=True))
    before, after = ({each.task: each.tally.passed / each.tally.trials for each in own} for own in results)
    gap = paired_difference(after, before, {each.task: each.pair for each in results[0]})
    if guessed := all("guess" in each.effort for each in results[1]):
        sums = (sum(each.effort[name] for each in results[1]) for name in ("guess_in_tools", "guess"))
        tokens = _both(*(amount / len(shared) for amount in sums))
    else:
        tokens = _both(*(side.tokens and side.tokens / side.trials for side in (tools, other)))
    return Beside(tools, other, gap, tokens, guessed)


def _finished(score: Score) -> dict[str, TaskResult]:
    learned = mode_named(score.mode).learned
    return {
        each.task: each
        for each in score.task_results
        if each.tally.trials and not each.tally.not_evaluated and (each.split == "test" or not learned)
    }


def _both(tools: float | None, other: float | None) -> Both | None:
    return (tools, other) if tools and other else None
