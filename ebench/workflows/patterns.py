"""The loops in a trial's calls, and the data that flows between them. A pattern has names, and no values."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ebench.domain import Cell, Row
from ebench.environment import Environment
from ebench.environment.toolbox import call_key
from ebench.tasks.execution import Step

MAX_LINKS = 3


@dataclass(frozen=True, order=True)
class Link:
    """One tool, called once or in a loop. A list is always read to its end."""

    tool: str
    each: str = ""
    """The argument that takes each value of a list which the caller gives."""
    fed: str = ""
    field: str = ""
    """The argument `fed` takes each value of this field, from the results of the link before."""


Pattern = tuple[Link, ...]


def list_name(argument: str) -> str:
    """The parameter that takes several values of an argument."""
    return argument + ("_list" if argument.endswith("s") else "s")


@dataclass(frozen=True)
class _Loop:
    """A link as one trial made it."""

    link: Link
    calls: list[Step]

    def values(self, argument: str) -> set[Cell]:
        return {call.arguments.get(argument) for call in self.calls}


def patterns_in(environment: Environment, steps: Sequence[Step]) -> set[Pattern]:
    """Those that stand for more than one call."""
    worked = [step for step in steps if step.result is not None and step.tool in environment.tools]
    loops = list(_loops(worked))
    chains: list[tuple[Pattern, _Loop, int]] = [((loop.link,), loop, len(loop.calls)) for loop in loops]
    for pattern, last, calls in chains:  # it grows meanwhile
        if len(pattern) < MAX_LINKS:
            used, rows = {link.tool for link in pattern}, _rows(environment, last)
            chains += [
                ((*pattern, following.link), following, calls + len(following.calls))
                for loop in loops
                if loop.link.tool not in used and loop.calls[0].writes == last.calls[0].writes
                for following in _fed(environment, last.link.tool, rows, loop)
            ]
    return {pattern for pattern, _, calls in chains if calls > 1}


def _loops(steps: Sequence[Step]) -> Iterator[_Loop]:
    """Calls that differ in nothing but their page, or in one argument too. None is both kinds of loop."""
    groups: defaultdict[tuple[str, str], list[Step]] = defaultdict(list)
    for step in {call_key(step.tool, step.arguments): step for step in steps}.values():
        for name in ("", *_given(step)):
            groups[name, call_key(step.tool, step.arguments | {name: None, "page": None})].append(step)
    loops = [_Loop(Link(calls[0].tool, each), calls) for (each, _), calls in groups.items()]
    several = [loop for loop in loops if len(loop.values(loop.link.each)) > 1]
    looped = {id(call) for loop in several for call in loop.calls}
    yield from several
    yield from (loop for loop in loops if not loop.link.each and id(loop.calls[0]) not in looped)


def _given(step: Step) -> list[str]:
    return [
        name
        for name, value in step.arguments.items()
        if name != "page" and isinstance(value, str | int | float)
    ]


def _rows(environment: Environment, loop: _Loop) -> list[Row]:
    paged = environment.tools[loop.link.tool].spec.paged
    return [row for call in loop.calls for row in (call.result["items"] if paged else [call.result])]


def _fed(environment: Environment, source: str, rows: list[Row], loop: _Loop) -> Iterator[_Loop]:
    """The loop's calls that took a key from the rows, if every row's was taken."""
    shown, each = environment.tools[source].keys_shown, loop.link.each
    for argument in environment.tools[loop.link.tool].arguments:
        for field in rows[0] if rows and (argument.keys_of or argument.references) else ():
            keys = {row.get(field) for row in rows} - {None}
            if not keys or shown.get(field, argument.keys_of) != argument.keys_of:
                continue
            calls = [call for call in loop.calls if call.arguments.get(argument.name) in keys]
            link = replace(
                loop.link, each="" if each == argument.name else each, fed=argument.name, field=field
            )
            # One row of a list may have been picked, or been all that there was: that shows no loop.
            is_loop = len(keys) > 1 if environment.tools[source].spec.paged else True
            if is_loop and keys <= loop.values(argument.name):
                yield _Loop(link, calls)
