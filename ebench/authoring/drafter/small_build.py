"""What `ebench check` and a small build make of a draft, in words for its drafter."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ebench.authoring.drafter.fixed import Fixed
from ebench.checking import checked_document, tried_on_rows
from ebench.domain import Domain, Problem, read_domain
from ebench.domain.base import ProblemError
from ebench.domain.kept import data_file
from ebench.domain.names import quoted
from ebench.domain.parts import WORDING, Part
from ebench.environment import Environment, Journal, unreachable_tables
from ebench.errors import InputError
from ebench.fill import copy_rows, fill
from ebench.fill.invariants import broken_invariants
from ebench.fill.size import expected_rows
from ebench.tasks import Candidate, Judgement, compose, validate
from ebench.tasks.advice import advice, idle_tools
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer.stream import candidates_for
from ebench.tasks.kinds.tried_parts import commonest, crash_in, parts_in
from ebench.tasks.kinds.trying import declared_kinds

FEWEST_TASKS = 10
_SHOWN_TASKS = 15
_PATIENCE = 2  # less than a build has
_MOST_ROWS = 200_000
_SHOWN_NOTES = 10
_CELL = 60


@dataclass(frozen=True)
class SmallBuild:
    problems: str = ""
    """Empty if it passed."""
    count: int = 0
    tasks: Sequence[str] = ()
    """A sample from all over the build, whose later tasks may be compound."""
    reference: dict[str, list[str]] = field(default_factory=dict)
    """By heading, lines that need to be read only once: rows, parts and advice."""
    losses: dict[str, list[str]] = field(default_factory=dict)
    """By heading, why there are no more tasks."""


def small_build(file: Path, fixed: Fixed, seed: int, wanted: int | None) -> SmallBuild:
    """On the rows of a default build. `seed` draws the `wanted` tasks, or else just enough to show."""
    try:
        domain, document = read_domain(file)
        document.refuse(fixed.problems(domain))  # before `data` is looked for
        with TemporaryDirectory() as scratch:
            try:
                return _build(file, Path(scratch) / "database.sqlite", seed, wanted)
            except ProblemError as error:
                raise InputError(document.message(error.problem)) from None
    except InputError as error:
        return SmallBuild(_with_lines(str(error), file))


def _build(file: Path, database: Path, seed: int, wanted: int | None) -> SmallBuild:
    whole, document = checked_document(file)
    domain, data = whole.for_kinds(["change"]), data_file(whole, file)
    if not data and expected_rows(whole, 1) > _MOST_ROWS:
        document.refuse([Problem(("tables",), f"ask for more than {_MOST_ROWS:,} rows", "Lower `rows`.")])
    notes = tried_on_rows(whole, document, data, (0, 1), declared_kinds(whole))
    counts = copy_rows(domain, data, database) if data else fill(domain, database, seed=0)
    environment = Environment(domain, database)
    document.refuse(_build_problems(environment))
    size = max(wanted, FEWEST_TASKS) if wanted else _SHOWN_TASKS
    candidates = islice(compose(environment, seed=seed), _PATIENCE * candidates_for(size))
    judgements = list(validate(environment, candidates, size))
    document.refuse(filter(None, (crash_in(environment, judgement) for judgement in judgements)))
    passed = [judgement.candidate for judgement in judgements if judgement.task]
    too_few = (
        f"Only {len(passed)} of {len(judgements)} candidates became tasks, and {FEWEST_TASKS} are needed. "
        "Allow more actions, sources and filters, or add rows."
    ) * (len(passed) < FEWEST_TASKS)
    shown = passed[:: max(1, len(passed) // _SHOWN_TASKS)][:_SHOWN_TASKS]
    return SmallBuild(
        too_few,
        len(passed),
        [f"{' '.join(each.instruction.split())}\n   parts: {each.shape}" for each in shown],
        {
            "Rows": [_sample(environment, name, count) for name, count in counts.items()],
            "Derived parts": [*_derived(domain)],
            "What would unlock more tasks": _notes(
                [*advice(domain)] if too_few else [*idle_tools(Catalog(domain))]
            ),
        },
        {
            "Entries of yours that fall short": _notes([n for n in notes if not _gave(n, passed)]),
            "Candidates that the gates rejected": [*_rejections(judgements)],
            "Actions that no task has": _unused(domain, passed) if wanted else [],
        },
    )


def _gave(note: Problem, tasks: Sequence[Candidate]) -> bool:
    """A part may give nothing in its few tries by chance."""
    return note.at[0] == "parts" and any(note.at[1] in parts_in(task) for task in tasks)


def _build_problems(environment: Environment) -> Iterator[Problem]:
    """What a build refuses and `check` does not."""
    if not environment.domain.has_faces and (unreached := unreachable_tables(environment.domain)):
        advice = "Each table needs one that reads it, even if no task is about it."
        yield Problem(("tools",), f"do not reach {', '.join(unreached)}", advice)
    with environment.open_file() as connection:
        for broken in broken_invariants(environment.domain, connection, 1):
            yield Problem(("invariants", broken.name), f"is broken by {broken.count} rows")


def _sample(environment: Environment, table: str, count: int) -> str:
    query = f"SELECT * FROM {quoted(table)} LIMIT 1 OFFSET :skipped"
    rows = [environment.query(Journal(None), query, {"skipped": n}) for n in sorted({0, count // 2})]
    cells = [[c[:_CELL] if isinstance(c, str) else c for c in row[0].values()] for row in rows if row]
    return f"{table} ({count}): {json.dumps(cells, ensure_ascii=False, separators=(',', ':'))[1:-1]}"


def _derived(domain: Domain) -> Iterator[str]:
    for name, part in Catalog(domain).derived.items():
        wordings = [key for key in WORDING[part.kind] if getattr(part, key)]
        if part.weight and (wordings or part.kind == "recipe"):
            words = getattr(part, wordings[0])[0] if wordings else ""
            yield f"{name} ({part.kind}{f' of {part.of}' if part.of else ''}{_needs(part)}): {words}"


def _needs(part: Part) -> str:
    takes = [f"{name}: {'set' if want.set else 'row'} of {want.table}" for name, want in part.takes.items()]
    return "".join(f"; {each}" for each in (*takes, *(f"states {name}" for name in part.states)))


def _rejections(judgements: Sequence[Judgement]) -> Iterator[str]:
    """By action and gate, lest one cause hide the others."""
    groups = defaultdict[tuple[str, str], list[Judgement]](list)
    for each in judgements:
        if each.failed_gate:
            groups[parts_in(each.candidate)[0], each.failed_gate].append(each)
    for group in sorted(groups.values(), key=len, reverse=True)[:_SHOWN_NOTES]:
        yield f"{len(group)} of {len(judgements)} failed {commonest(group)}"


def _unused(domain: Domain, tasks: Sequence[Candidate]) -> list[str]:
    used = {name for task in tasks for name in parts_in(task)}
    actions = (name for name, part in Catalog(domain).parts.items() if part.kind == "action" and part.weight)
    unused = ", ".join(name for name in actions if name not in used)
    return [unused] if unused else []


def _notes(problems: Sequence[Problem]) -> list[str]:
    more = [f"... and {len(problems) - _SHOWN_NOTES} more."] * (len(problems) > _SHOWN_NOTES)
    return [str(problem).replace("\n", " ") for problem in problems[:_SHOWN_NOTES]] + more


def _with_lines(message: str, file: Path) -> str:
    """The drafter never sees the merged file, so each line that a message names is quoted."""
    lines = file.read_text(encoding="utf-8").split("\n")

    def quoting(found: re.Match[str]) -> str:
        return f"line {found[1]}: {found[2]}\n  > {''.join(lines[int(found[1]) - 1 :][:1]).strip()[:300]}"

    return re.sub(rf"^{re.escape(str(file))}:(\d+): (.*)", quoting, message, flags=re.M).replace(
        str(file), file.name
    )
