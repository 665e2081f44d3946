"""Running a candidate's oracle or witness on an episode, and recording what it did."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Literal

from ebench.domain import Cell, Row
from ebench.domain.sql import MAX_RESULT_BYTES, cpu_deadline, weight
from ebench.environment import Environment, Episode, Journal, Refusal, Scenario, Twin
from ebench.environment.arguments import named_arguments
from ebench.environment.environment import once_per_environment
from ebench.environment.events import write_as_others
from ebench.environment.toolbox import argument_names
from ebench.environment.user_tools import TELL_USER
from ebench.grading import Activity, Change
from ebench.sandbox import ProgramError, run_program
from ebench.sandbox.parsing import pieces
from ebench.tasks.composer.bindings import keys_in, sql_parameters, values_in
from ebench.tasks.composer.programs import DUE, KEYS, VALUES, WEIGHED
from ebench.tasks.task import Candidate

TELL = "tell"  # how an oracle gives what the closing message must hold
TRIED = "_tried"  # how an oracle reports on clauses that are too many to run it again for each
_MAX_CALLS, _MAX_LEVELLED_CALLS = 1000, 4000  # the first decides which tasks the default build has
_HOST_SECONDS = 30  # of CPU for one program's calls together, which the sandbox's own clock leaves out
_SCALARS = frozenset({str, int, float, bool, type(None)})


class _Stalled(Exception):
    """Ends a program, which could catch a Refusal and go on."""


@dataclass(slots=True)  # not frozen, which takes three times as long to make
class Step:
    tool: str
    arguments: dict[str, Any]
    writes: bool
    result: Any
    """None if the call was refused."""
    part: str = ""
    changed: bool = False
    """Whether it left a row other than it found it."""


class Run:
    """One program's episode. Its methods are the functions that the program is given."""

    def __init__(
        self, environment: Environment, actor: Cell, scenario: Scenario, slipping: bool, max_calls: int
    ) -> None:
        self.environment, self._slipping, self._max_calls = environment, slipping, max_calls
        self._reads = _reads(environment)
        self.episode = Episode(environment, actor, scenario=scenario)
        self.journal, self.meets_events = self.episode.journal, bool(scenario.events)
        self.calls: list[Step] = []
        self.value: Any = None
        """That of the program's last expression."""
        self.error: str | None = None
        self.refusals: list[str] = []
        self.doubts: list[str] = []
        """Names that pick several rows, and ties across a cut-off."""
        self.weighed = 0
        """How many rows it had to decide on, where it reports that."""
        self.clauses: dict[str, bool] = {}
        """Mistakes that it tried out itself, each with whether it made a difference."""
        self.told: list[Cell] = []
        self.wrong: list[Cell] = []
        self.part = ""
        """The function of the program that is running."""
        self._size = 0
        self._before_jobs: list[tuple[Journal, int]] = []
        """The journal, and the number of calls, as each job found them."""

    @cached_property
    def steps(self) -> list[Step]:
        """The calls of the domain's own tools."""
        return [step for step in self.calls if step.tool in self.environment.tools]

    @cached_property
    def activity(self) -> Activity:
        return self.episode.activity()

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.activity.changes

    @cached_property
    def _expired(self) -> Callable[[], bool]:
        return cpu_deadline(_HOST_SECONDS)  # on the thread that makes the calls

    def _keep_time(self, name: str) -> None:
        if self._expired():
            raise _Stalled(f"its calls, up to {name}, passed the time limit of {_HOST_SECONDS} s")

    def timed(self, name: str, function: Callable[..., Any], /, *positional: Any, **named: Any) -> Any:
        self._keep_time(name)
        return function(*positional, **named)

    def call(self, tool: str, takes: list[str], /, *positional: Any, **named: Any) -> Any:
        self._keep_time(tool)
        if len(self.calls) == self._max_calls:
            raise Refusal(f"More than {self._max_calls} calls.")
        arguments, mark = named_arguments(tool, takes, positional, named), len(self.journal.trail)
        writes = tool not in self._reads
        result = self.episode.call_declared(tool, arguments)
        self._size += weight(cells(arguments) + cells(result.value))
        if self._size > MAX_RESULT_BYTES:
            raise _Stalled(f"its calls hold more than the limit of {MAX_RESULT_BYTES / 1e6:,.0f} MB")
        changed = writes and bool(self.journal.changed_since(mark))
        self.calls.append(Step(tool, arguments, writes, result.value, self.part, changed))
        if not result.ok:
            self.refusals.append(f"{tool}: {result.error}")
            if not (self._slipping and writes):
                raise Refusal(result.error)
        return result.value

    def sql(self, statement: str, /, **parameters: Any) -> list[Row]:
        return self.environment.query(self.journal, statement, sql_parameters(parameters))

    def named(self, name: object, matches: int) -> None:
        if matches != 1:
            self.doubts.append(f'the name "{name}" picks {matches} rows')

    def cutoff(self, ranked: list[Any], size: int) -> None:
        if 0 < size < len(ranked) and ranked[size - 1] == ranked[size]:
            self.doubts.append(f"places {size} and {size + 1} of a rank tie at {ranked[size]}")

    def enter(self, part: str) -> None:
        self.part = part

    def tried(self, mistake: str, differs: bool) -> None:
        self.clauses[mistake] = differs

    def weigh(self, rows: int) -> None:
        self.weighed += rows

    def due(self, right: "Run | None", job: int, first_slipping: int) -> bool:
        """The jobs before the one that a slip is about go as they did in the right run."""
        if right is None:
            self._before_jobs.append((journal := Journal(None), len(self.calls)))
            journal.copy_from(self.journal)
        elif job == first_slipping:
            journal, calls = right._before_jobs[job]
            self.journal.copy_from(journal)
            self.calls = right.calls[:calls]
        return right is None or job >= first_slipping

    def tell(self, *values: Any, wrong: Any = ()) -> None:
        others = [wrong] if type(wrong) in _SCALARS else list(wrong)
        if not all(type(value) in (str, int, float) and str(value).strip() for value in (*values, *others)):
            raise Refusal(f"{TELL} takes names, numbers, dates and times.")
        self.told += values
        self.wrong += others
        self.episode.call(TELL_USER, {"message": "; ".join(map(str, self.told))})


def inputs(environment: Environment, candidate: Candidate, slip: str | None = None) -> dict[str, Cell]:
    actor = environment.actor(candidate.actor) if isinstance(environment, Twin) else candidate.actor
    return {**candidate.stated, "me": actor, "now": environment.domain.now, "slip": slip}


def execute(
    environment: Environment,
    candidate: Candidate,
    program: Literal["oracle", "witness"],
    slip: str | None = None,
    right: Run | None = None,
    seeing: Callable[[str], str] = str,
) -> Run:
    """Runs a program on a fresh episode. Under a slip it runs on past refused writes.

    `right` is the oracle's own run, which saves doing again what comes before the slip. `seeing` rewrites
    each of an oracle's queries.
    """
    given, scenario, code = (
        inputs(environment, candidate, slip),
        candidate.scenario,
        getattr(candidate, program),
    )
    # An oracle knows what is to come, so for it the events have taken place.
    played = replace(scenario, events=()) if program == "oracle" and scenario.events else scenario
    limit = _MAX_LEVELLED_CALLS if candidate.level else _MAX_CALLS
    run = Run(environment, given["me"], played, slipping=slip is not None, max_calls=limit)
    offered = _argument_names(environment) | argument_names(scenario.tools)
    reads = () if program == "witness" else _reads(environment)
    functions: dict[str, Callable[..., Any]] = {
        tool: partial(run.call, tool, takes) for tool, takes in offered.items() if tool not in reads
    }
    if program == "oracle":

        def query(read: Callable[[list[Row]], object], statement: str, /, **parameters: Any) -> object:
            return read(run.sql(seeing(statement), **parameters))

        own: dict[str, Callable[..., Any]] = {
            "sql": partial(query, list),
            KEYS: partial(query, keys_in),
            VALUES: partial(query, values_in),
            "named": run.named,
            "cutoff": run.cutoff,
            WEIGHED: run.weigh,
            TRIED: run.tried,
            DUE: partial(run.due, right),
        }
        own |= {TELL: run.tell} if scenario.offers(TELL_USER) else {}
        functions |= {name: partial(run.timed, name, function) for name, function in own.items()}
    elif slip is None and candidate.phrases and not environment.twin:
        code, functions["_entered"] = _announcing(code, candidate.phrases), run.enter
    try:
        for place, event in enumerate(scenario.events if program == "oracle" else ()):
            write_as_others(environment, run.journal, event.sql, place, event.values)
        run.value = run_program(code, inputs=given, functions=functions, now=environment.domain.now)
    except Refusal as refusal:
        run.error = f"an event cannot take place: {refusal}"
    except (ProgramError, _Stalled) as error:
        run.error = str(error)
    return run


@once_per_environment
def _argument_names(environment: Environment) -> dict[str, list[str]]:
    return argument_names(environment.interface.tools)


@once_per_environment
def _reads(environment: Environment) -> set[str]:
    return {name for name, tool in environment.domain.tools.items() if not tool.writes}


def _announcing(code: str, parts: Collection[str]) -> str:
    """The composer's program, in which each part's function first calls `_entered` with its name."""
    heads = tuple(f"def {name}(" for name in parts)
    return "".join(_announced(piece) if piece.startswith(heads) else piece for piece in pieces(code))


def _announced(function: str) -> str:
    head, _, body = function.partition("\n")
    name = head.removeprefix("def ").partition("(")[0]
    return f"{head}\n    _entered(part={name!r})\n{body}"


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
