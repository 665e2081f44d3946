"""The third stage: tasks as the composer or an author proposes them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

from ebench.authoring.author import Author
from ebench.authoring.role_models import RoleModels
from ebench.building.outcomes import ROWS_SHOWN, Failure, Outcome, Progress
from ebench.building.stages import PendingBuild
from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.sandbox.parsing import parse
from ebench.store.builds import DATABASE, JUDGEMENTS
from ebench.store.records import write_records
from ebench.tasks import Candidate, Judgement, candidates_for, compose
from ebench.tasks.written import written_candidates

CANDIDATES = "candidates.parquet"


@dataclass(frozen=True)
class CandidatesSummary:
    count: int
    shapes: int
    sample: dict[str, str]
    """The first few instructions, by id."""

    @classmethod
    def of(cls, candidates: Sequence[Candidate]) -> Self:
        sample = {each.id: each.instruction for each in candidates[:ROWS_SHOWN]}
        return cls(len(candidates), len({each.shape for each in candidates}), sample)


def build_candidates(
    pending: PendingBuild,
    role_models: RoleModels,
    mapper: Callable[[], Mapper],
    progress: Progress,
    expect: Callable[[Sequence[Candidate]], Sequence[Failure]],
) -> Outcome[CandidatesSummary]:
    """`expect` checks the candidates' fields. That their programs parse is checked here."""
    spec, environment = pending.spec, Environment(pending.domain, pending.passed("database") / DATABASE)

    def work(into: Path) -> Outcome[CandidatesSummary]:
        hopeless = None
        if role := role_models.roles.author:
            author = Author(environment, role_models, role, spec.seed, spec.tasks)
            with progress(f"{spec.name}: authoring tasks", spec.tasks) as advance:
                candidates = _authored(environment, author, spec.tasks, into, advance)
            hopeless = author.hopeless
        else:
            candidates, wanted = [], candidates_for(spec.tasks)
            with progress(f"{spec.name}: composing tasks", wanted) as advance:
                stream = compose(environment, seed=spec.seed, kind=spec.kind, mapper=mapper())
                for candidate in islice(stream, wanted):
                    candidates.append(candidate)
                    advance()
        write_records(into / CANDIDATES, Candidate, candidates)
        if hopeless:
            found = [Failure(hopeless), Failure(rejected_hint(spec.name))]
        else:
            found = [*expect(candidates), *_unparsed(candidates)]
        summary = CandidatesSummary.of(candidates)
        return Outcome(summary=summary, failures={"well_formed": found}, bill=role_models.bill())

    return pending.make("candidate_tasks", CandidatesSummary, work)


def rejected_hint(domain: str) -> str:
    return f"See why with `ebench tasks --domain {domain} --rejected`."


def _authored(
    environment: Environment, author: Author, wanted: int, into: Path, advance: Callable[[], None]
) -> list[Candidate]:
    """The written tasks, then the author's. All that it submitted is stored, for the next stage to go on from."""
    candidates, submissions = list(written_candidates(environment)), []
    for judgement in author.submissions(lambda: wanted - len(candidates)):
        submissions.append(judgement)
        if judgement.task and judgement.candidate.id not in {each.id for each in candidates}:
            candidates.append(judgement.candidate)
            advance()
    write_records(into / JUDGEMENTS, Judgement, submissions)
    return candidates


def _unparsed(candidates: Sequence[Candidate]) -> Iterator[Failure]:
    for program in ("oracle", "witness"):
        faulty = (each.id for each in candidates if not _parses(getattr(each, program)))
        yield from Failure.naming(f"The {program} is not a program", faulty)


def _parses(program: str) -> bool:
    try:
        return bool(parse(program).body)
    except (SyntaxError, ValueError):
        return False
