"""How a script uses workflows: one takes the place of calls if it makes just those, and shows all their results.

The script knows what the route knows. It passes a key only after a result has shown it, and it writes only after
the reads that came before.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ebench.environment.modes import Route, Turn
from ebench.environment.toolbox import call_key
from ebench.environment.user_tools import ASK_USER
from ebench.tasks.execution import Step, cells
from ebench.tasks.reference import Shown
from ebench.workflows.library import Workflow
from ebench.workflows.patterns import list_name


@dataclass(frozen=True, eq=False)
class _Due:
    """A call of the route that is still to be made."""

    step: Step
    turn: int
    key: str


_Use = tuple[tuple[str, dict[str, Any]], list[_Due]]
"""A call to send, and those that it stands for."""


def shortened(route: Route, workflows: Sequence[Workflow]) -> Sequence[Turn]:
    """Turns that come to the same as the route's, in fewer calls."""
    if route.environment.faces:  # their results have no common form, so nothing tells which keys were shown
        return route.turns
    script = _Script(route, workflows)
    return [turn for phase in _phases(script.rehearsed) for turn in script.turns(phase)]


def _phases(turns: Sequence[list[_Due]]) -> Iterator[list[_Due]]:
    """Runs of reads, and runs of writes. One also ends where all that follows waits for a refusal or a reply."""
    phase: list[_Due] = []
    for turn in turns:
        for due in turn:
            if phase and phase[-1].step.writes != due.step.writes:
                yield phase
                phase = []
            phase.append(due)
        if any(due.step.result is None or due.step.tool == ASK_USER for due in turn):
            yield phase
            phase = []
    yield phase


class _Script:
    def __init__(self, route: Route, workflows: Sequence[Workflow]) -> None:
        self._route, self._workflows, self._tools = route, workflows, route.environment.tools
        self._written: list[Step] = []
        self.rehearsed: list[list[_Due]] = [[] for _ in route.turns]
        with route.rehearsal() as episode:
            self._shown = Shown(route.environment, episode.journal.actor)
            for number, turn in enumerate(route.turns):
                for tool, arguments in turn:
                    writes = tool not in self._tools or self._tools[tool].spec.writes
                    step = Step(tool, arguments, writes, episode.call(tool, arguments).value)
                    self.rehearsed[number].append(_Due(step, number, call_key(tool, arguments)))

    def turns(self, pending: list[_Due]) -> Iterator[Turn]:
        while pending:
            now, turn, made = pending[0].turn, [], []
            while ready := next((due for due in pending if self._is_ready(due, now)), None):
                call, covered = max(self._uses(ready, pending, now), key=lambda use: len(use[1]))
                turn.append(call)
                made += covered
                self._written += [due.step for due in covered if due.step.writes]
                pending = [due for due in pending if due not in covered]
            for due in made:
                if due.step.tool in self._tools:
                    self._shown.add(due.step)
            yield turn

    def _is_ready(self, due: _Due, now: int) -> bool:
        """Whether it can be sent in the turn that makes the route's turn `now`. Only a read moves up."""
        if due.turn == now or due.step.writes or (due.step.arguments.get("page") or 1) != 1:
            return due.turn == now
        return all(self._knows(due, name, now) for name in due.step.arguments)

    def _knows(self, due: _Due, name: str, now: int) -> bool:
        takes = self._tools[due.step.tool].arguments
        key = next((each for each in takes if each.name == name and (each.references or each.keys_of)), None)
        value = due.step.arguments[name]
        return (
            due.turn == now
            or not key
            or value is None
            or self._shown.round_of(value, key.keys_of) is not None
        )

    def _uses(self, first: _Due, pending: list[_Due], now: int) -> Iterator[_Use]:
        """The call as it is, and each workflow that starts with it and passes its rehearsal."""
        yield (first.step.tool, first.step.arguments), [first]
        next_calls = {due.step.tool: due for due in [*reversed(pending), first]}
        for workflow in self._workflows:
            if workflow.tools[:1] == (first.step.tool,) and next_calls.keys() >= set(workflow.tools):
                arguments: dict[str, Any] = {}
                for tool in workflow.tools:
                    arguments = self._bound(workflow, next_calls[tool], pending, now) | arguments
                if first in (covered := self._covered(workflow, arguments, pending)):
                    yield (workflow.name, arguments), covered

    def _bound(self, workflow: Workflow, first: _Due, pending: list[_Due], now: int) -> dict[str, Any]:
        """A parameter goes by its name: `song_id` is that argument, and `song_ids` is that of all such calls."""
        parameters, bound = {each.name for each in workflow.parameters}, {}
        for name, value in first.step.arguments.items():
            if list_name(name) in workflow.lists:
                alike = (due for due in _alike(first, name, pending) if self._knows(due, name, now))
                bound[list_name(name)] = list(dict.fromkeys(due.step.arguments[name] for due in alike))
            elif name in parameters and self._knows(first, name, now):
                bound[name] = value
        return bound

    def _covered(self, workflow: Workflow, arguments: dict[str, Any], pending: list[_Due]) -> list[_Due]:
        """The calls that it makes. None if it makes any other, changes the order of writes or hides a result."""
        with self._route.rehearsal() as episode:
            for step in self._written:
                episode.call(step.tool, step.arguments)
            start = len(episode.journal.log) + 1  # after its own entry
            result = episode.call(workflow.name, arguments)
            made = [call_key(entry.tool, entry.arguments) for entry in episode.journal.log[start:]]
        if pending[0].step.writes:
            covered = pending[: len(made)]
            same = made == [due.key for due in covered]
        else:
            distinct = set(made)
            covered = [due for due in pending if due.key in distinct]
            same = distinct == {due.key for due in covered}
        seen = cells([due.step.result for due in covered if due.step.result])
        return covered if result.ok and same and set(seen) <= set(cells(result.value)) else []


def _alike(first: _Due, name: str, pending: list[_Due]) -> Iterator[_Due]:
    """The calls that differ from the first in this argument alone. Of writes, only those that follow it at once."""

    def rest(due: _Due) -> str:
        return call_key(due.step.tool, due.step.arguments | {name: None, "page": None})

    def is_alike(due: _Due) -> bool:
        return (
            due.step.tool == first.step.tool
            and due.step.arguments.get(name) is not None
            and rest(due) == same
        )

    same = rest(first)
    return (
        takewhile(is_alike, pending[pending.index(first) :])
        if first.step.writes
        else filter(is_alike, pending)
    )
