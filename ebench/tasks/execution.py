"""Running a candidate's oracle or witness in the sandbox, and recording what it did."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any, Literal

from ebench.domain import Cell, Row
from ebench.domain.sql import MAX_RESULT_BYTES, cpu_deadline, weight
from ebench.environment import Environment, Journal, Refusal, Twin
from ebench.environment.answering import SUBMIT_ANSWER, keep_answer
from ebench.environment.arguments import named_arguments
from ebench.grading import Change
from ebench.sandbox import ProgramError, run_program
from ebench.tasks.composer.bindings import sql_parameters
from ebench.tasks.task import QUESTION, Call, Candidate

_MAX_CALLS = 1000
_HOST_SECONDS = 30  # of CPU for one program's calls together, which the sandbox's own clock leaves out
_SCALARS = frozenset({str, int, float, bool, type(None)})
_DEFINITION = re.compile(r"^def (\w+)\(.*\):\n", re.M)


class _Stalled(Exception):
    """Ends a program, which could catch a Refusal and go on."""


@dataclass(frozen=True)
class Step:
    tool: str
    arguments: dict[str, Any]
    writes: bool
    result: Any
    part: str = ""
    changed: bool = False
    """Whether it left a row other than it found it."""


@dataclass
class Run:
    steps: list[Step] = field(default_factory=list)
    changes: tuple[Change, ...] = ()
    size: int = 0
    """About how many bytes the steps hold."""
    error: str | None = None
    refusals: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Names that pick several rows, and ties across a cut-off."""
    journal: Journal = field(default_factory=lambda: Journal(None))

    part: str = ""
    """The function of the program that is running."""

    @property
    def submission(self) -> tuple[Call, ...]:
        """The call that gives its answer, if it has one."""
        answer = self.journal.answer
        return () if answer is None else (Call(SUBMIT_ANSWER, {"answer": answer}, True),)

    def named(self, name: object, matches: int) -> None:
        if matches != 1:
            self.doubts.append(f'the name "{name}" picks {matches} rows')

    def cutoff(self, ranked: list[Any], size: int) -> None:
        if 0 < size < len(ranked) and ranked[size - 1] == ranked[size]:
            self.doubts.append(f"places {size} and {size + 1} of a rank tie at {ranked[size]}")


def inputs(environment: Environment, candidate: Candidate, slip: str | None = None) -> dict[str, Cell]:
    actor = environment.actor(candidate.actor) if isinstance(environment, Twin) else candidate.actor
    return {**candidate.stated, "me": actor, "now": environment.domain.now, "slip": slip}


def execute(
    environment: Environment,
    candidate: Candidate,
    program: Literal["oracle", "witness"],
    slip: str | None = None,
) -> Run:
    """Runs a program on a fresh episode. Under a slip it runs on past refused writes."""
    given = inputs(environment, candidate, slip)
    run = Run(journal=Journal(given["me"]))
    expired = cpu_deadline(_HOST_SECONDS)

    def timed(name: str, function: Callable[..., Any], /, *positional: Any, **named: Any) -> Any:
        if expired():
            raise _Stalled(f"its calls, up to {name}, passed the time limit of {_HOST_SECONDS} s")
        return function(*positional, **named)

    def call(tool: str, /, *positional: Any, **named: Any) -> Any:
        if len(run.steps) == _MAX_CALLS:
            raise Refusal(f"More than {_MAX_CALLS} calls.")
        names = [argument.name for argument in environment.tools[tool].arguments]
        arguments = named_arguments(tool, names, positional, named)
        writes, result = environment.domain.tools[tool].writes, None
        before = dict(run.journal.rows) if writes else run.journal.rows
        try:
            result = environment.call(run.journal, tool, arguments)
        except Refusal as refusal:
            run.refusals.append(f"{tool}: {refusal}")
            if not (slip and writes):
                raise
        run.size += weight(cells(arguments) + cells(result))
        if run.size > MAX_RESULT_BYTES:
            raise _Stalled(f"its calls hold more than the limit of {MAX_RESULT_BYTES / 1e6:,.0f} MB")
        changed = writes and any(
            now != before.get(place, (None, first))[1] for place, (first, now) in run.journal.rows.items()
        )
        run.steps.append(Step(tool, arguments, writes, result, run.part, changed))
        return result

    def sql(statement: str, /, **parameters: Any) -> list[Row]:
        return environment.query(run.journal, statement, sql_parameters(parameters))

    functions: dict[str, Callable[..., Any]] = {
        name: partial(call, name)
        for name, tool in environment.domain.tools.items()
        if tool.writes or program == "witness"
    }
    if program == "oracle":
        functions |= {"sql": sql, "named": run.named, "cutoff": run.cutoff}
    if candidate.kind == QUESTION:
        functions[SUBMIT_ANSWER] = lambda answer: keep_answer(run.journal, answer)
    code = getattr(candidate, program)
    if program == "witness" and slip is None and candidate.phrases and not environment.twin:
        functions["_entered"] = partial(setattr, run, "part")
        code = _DEFINITION.sub(
            lambda m: m[0] + f"    _entered({m[1]!r})\n" * (m[1] in candidate.phrases), code
        )
    functions = {name: partial(timed, name, function) for name, function in functions.items()}
    try:
        run_program(code, inputs=given, functions=functions, now=environment.domain.now)
    except (ProgramError, _Stalled) as error:
        run.error = str(error)
    run.changes = environment.changes(run.journal)
    return run


def cells(value: Any) -> list[Any]:
    """Every scalar in a tool's result."""
    if isinstance(value, dict):
        # A page's number and total are not data.
        items = [value["items"]] if "items" in value else list(value.values())
    elif isinstance(value, list):
        items = value
    else:
        return [value]
    if _SCALARS.issuperset(map(type, items)):
        return [*items]
    return [*chain.from_iterable(map(cells, items))]


def keys_passed(environment: Environment, step: Step) -> Iterator[tuple[str, Cell]]:
    """The surrogate keys among a call's arguments, each with its table."""
    for argument in environment.tools[step.tool].arguments:
        if argument.keys_of and (value := step.arguments.get(argument.name)) is not None:
            yield argument.keys_of, argument.read(value)


def in_rounds(environment: Environment, run: Run) -> tuple[Call, ...]:
    """The calls, each in the first round in which a solver could make it.

    A call waits for the results that first showed its arguments, and a later page for the first one.
    Writes keep their order, and wait for every read before them; so do reads for writes.
    """
    first_shown: dict[Any, int] = {run.journal.actor: 0}
    first_page: dict[str, int] = {}
    latest = {True: 0, False: 0}
    calls = []
    for step in run.steps:
        listing = repr((step.tool, sorted((k, repr(v)) for k, v in step.arguments.items() if k != "page")))
        arguments = environment.tools[step.tool].arguments
        looked_up = [step.arguments.get(a.name) for a in arguments if a.references or a.keys_of]
        after = [first_shown.get(value, 0) for value in looked_up if isinstance(value, str | int)]
        after += [latest[not step.writes], latest[True] - 1, 0 if step.writes else first_page.get(listing, 0)]
        turn = 1 + max(after)
        latest[step.writes] = max(latest[step.writes], turn)
        first_page.setdefault(listing, turn)
        for cell in cells(step.result):
            if cell is not None:
                first_shown.setdefault(cell, turn)
        calls.append(Call(step.tool, step.arguments, step.writes, turn, step.part))
    calls += [replace(call, round=1 + max(latest.values())) for call in run.submission]
    return tuple(sorted(calls, key=lambda call: call.round))
