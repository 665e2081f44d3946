"""What a witness could know at each call, and the calls of a passing trial that follow from it."""

from collections.abc import Iterator
from typing import Any

from ebench.domain import Cell
from ebench.environment import Environment
from ebench.environment.user_tools import ASK_USER, DECLINE
from ebench.tasks.execution import Run, Step
from ebench.tasks.task import Call


class Shown:
    """The values that results have shown, each with the first round that did. A key counts for its own table."""

    def __init__(self, environment: Environment, actor: Cell) -> None:
        self._environment, domain = environment, environment.domain
        self._any: dict[Any, int] = {actor: 0}
        self._keys: dict[tuple[str | None, Any], int] = {}
        """Under None are the values that could be a key of any table."""
        if domain.actor:
            self._keys[
                domain.keyed_table(domain.actor, domain.tables[domain.actor].primary_key[0]), actor
            ] = 0

    def round_of(self, value: Cell, keys_of: str | None) -> int | None:
        if keys_of is None:
            return self._any.get(value)
        rounds = (self._keys.get((table, value)) for table in (keys_of, None))
        return min((each for each in rounds if each is not None), default=None)

    def add(self, step: Step, turn: int = 0) -> None:
        if step.result is None:
            return
        tool = self._environment.tools[step.tool]
        tables = tool.keys_shown
        for row in step.result["items"] if tool.spec.paged else [step.result]:
            for name, cell in row.items():
                self._any.setdefault(cell, turn)
                if name not in tool.plain_numbers:
                    self._keys.setdefault((tables.get(name), cell), turn)


def keys_passed(environment: Environment, step: Step) -> Iterator[tuple[str, Cell]]:
    """The surrogate keys among a call's arguments, each with its table."""
    for argument in environment.tools[step.tool].arguments:
        if argument.keys_of and (value := step.arguments.get(argument.name)) is not None:
            yield argument.keys_of, argument.read(value)


def reference_of(environment: Environment, run: Run) -> tuple[Call, ...]:
    """The calls, each in the first round in which a solver could make it, without writes that change nothing.

    A call waits for the results that first showed its arguments, and a later page for the first one.
    Writes keep their order, and wait for every read before them; so do reads for writes. Everything waits
    for a reply or a refusal.
    """
    shown = Shown(environment, run.journal.actor)
    first_page: dict[str, int] = {}
    latest = {True: 0, False: 0}
    calls = []
    for step in run.calls:
        tool, refused = environment.tools.get(step.tool), step.result is None
        if tool and step.writes and not (step.changed or refused):
            continue
        listing = repr((step.tool, sorted((k, repr(v)) for k, v in step.arguments.items() if k != "page")))
        after = [
            shown.round_of(value, argument.keys_of) or 0
            for argument in (tool.arguments if tool else ())
            if argument.references or argument.keys_of
            if isinstance(value := step.arguments.get(argument.name), str | int)
        ]
        after += [latest[not step.writes], latest[True] - 1, 0 if step.writes else first_page.get(listing, 0)]
        turn = 1 + max(after if tool or step.tool == DECLINE else latest.values())
        latest[step.writes] = max(latest[step.writes], turn)
        if refused or step.tool == ASK_USER:
            latest = dict.fromkeys(latest, max(latest.values()))
        first_page.setdefault(listing, turn)
        if tool:
            shown.add(step, turn)
        calls.append(Call(step.tool, step.arguments, step.writes, turn, step.part))
    return tuple(sorted(calls, key=lambda call: call.round))
