"""What `ebench check` and a small build make of a draft, in words for its drafter."""

import json
import re
from collections import Counter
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
from ebench.tasks.advice import advice
from ebench.tasks.catalog import Catalog
from ebench.tasks.kinds.trying import declared_kinds

FEWEST_TASKS = 10
_SHOWN_TASKS = 15
_CANDIDATES = 60
_MOST_ROWS = 200_000
_SHOWN_NOTES = 8
_CELL = 60


@dataclass(frozen=True)
class SmallBuild:
    problems: str = ""
    """Empty if it passed."""
    tasks: Sequence[str] = ()
    reference: dict[str, list[str]] = field(default_factory=dict)
    """By heading, lines that need to be read only once: rows, parts and advice."""


def small_build(file: Path, fixed: Fixed, seed: int) -> SmallBuild:
    """On the rows of a default build. `seed` draws the tasks."""
    try:
        domain, document = read_domain(file)
        document.refuse(fixed.problems(domain))  # before `data` is looked for
        with TemporaryDirectory() as scratch:
            try:
                return _build(file, Path(scratch) / "database.sqlite", seed)
            except ProblemError as error:
                raise InputError(document.message(error.problem)) from None
    except InputError as error:
        return SmallBuild(_with_lines(str(error), file))


def _build(file: Path, database: Path, seed: int) -> SmallBuild:
    whole, document = checked_document(file)
    domain, data = whole.for_kinds(["change"]), data_file(whole, file)
    if not data and expected_rows(whole, 1) > _MOST_ROWS:
        document.refuse([Problem(("tables",), f"ask for more than {_MOST_ROWS:,} rows", "Lower `rows`.")])
    notes = tried_on_rows(whole, document, data, (0, 1), declared_kinds(whole))
    counts = copy_rows(domain, data, database) if data else fill(domain, database, seed=0)
    environment = Environment(domain, database)
    document.refuse(_build_problems(environment))
    candidates = islice(compose(environment, seed=seed), _CANDIDATES + len(domain.tasks))
    judgements = list(validate(environment, candidates, _SHOWN_TASKS + len(domain.tasks)))
    passed = [judgement.candidate for judgement in judgements if judgement.task]
    too_few = (
        f"Only {len(passed)} of {len(judgements)} candidates became tasks, and {FEWEST_TASKS} are needed. "
        "Allow more actions, sources and filters, or add rows."
    ) * (len(passed) < FEWEST_TASKS)
    return SmallBuild(
        too_few,
        [f"{' '.join(each.instruction.split())}\n   parts: {each.shape}" for each in passed],
        {
            "Rows": [_sample(environment, name, count) for name, count in counts.items()],
            "Derived parts": [*_derived(domain)],
            "Candidates that the gates rejected": [*_rejections(judgements)],
            "What would unlock more tasks": _notes([*notes, *advice(domain)] if too_few else notes),
            "Actions that none of these tasks has, by chance or because no rows suit them": _unused(
                domain, passed
            ),
        },
    )


def _build_problems(environment: Environment) -> Iterator[Problem]:
    """What a build refuses and `check` does not."""
    for name in () if environment.domain.has_faces else unreachable_tables(environment.domain):
        yield Problem(("tables", name), "is reached by no tool", "Add a tool that reads it.")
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
    for gate, count in Counter(filter(None, (each.failed_gate for each in judgements))).items():
        first = next(each for each in judgements if each.failed_gate == gate)
        yield f"{count} of {len(judgements)} by {gate}, as in {first.candidate.shape}: {first.reason}"


def _unused(domain: Domain, tasks: Sequence[Candidate]) -> list[str]:
    used = {name for task in tasks for name in re.findall(r"[\w.]+", task.shape)}
    actions = (name for name, part in Catalog(domain).parts.items() if part.kind == "action" and part.weight)
    unused = ", ".join(name for name in actions if name not in used)
    return [unused] if unused else []


def _notes(problems: Sequence[Problem]) -> list[str]:
    return [str(problem).replace("\n", " ") for problem in problems[:_SHOWN_NOTES]]


def _with_lines(message: str, file: Path) -> str:
    """The drafter never sees the merged file, so each line that a message names is quoted."""
    lines = file.read_text(encoding="utf-8").split("\n")

    def quoting(found: re.Match[str]) -> str:
        return f"line {found[1]}: {found[2]}\n  > {''.join(lines[int(found[1]) - 1 :][:1]).strip()[:300]}"

    return re.sub(rf"^{re.escape(str(file))}:(\d+): (.*)", quoting, message, flags=re.M).replace(
        str(file), file.name
    )
