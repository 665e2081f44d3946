"""The third stage: tasks as the composer or an author proposes them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from ebench.authoring.author import Author
from ebench.authoring.role_models import RoleModels
from ebench.building.draws import Draws
from ebench.building.mix import Share
from ebench.building.outcomes import ROWS_SHOWN, Failure, Outcome, Progress
from ebench.building.stages import PendingBuild
from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.sandbox.parsing import parse
from ebench.store.builds import DATABASE, JUDGEMENTS
from ebench.store.files import save
from ebench.store.records import write_records
from ebench.tasks import Candidate, Judgement, Task, candidates_for, compose
from ebench.tasks.gates.stream import Gates
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.stream import obstacle
from ebench.tasks.written import written_candidates

CANDIDATES = "candidates.parquet"
PLACES = "places.json"
_PREVIEWED = 3


@dataclass(frozen=True)
class CandidatesSummary:
    count: int
    shapes: int
    sample: dict[str, str]
    """The first few instructions, by id."""
    shares: tuple[Share, ...]
    """With the numbers that there are."""

    @classmethod
    def of(cls, candidates: Sequence[Candidate], shares: Sequence[Share]) -> Self:
        sample = {each.id: each.instruction for each in candidates[:ROWS_SHOWN]}
        counted = tuple(replace(share, count=sum(map(share.holds, candidates))) for share in shares)
        return cls(len(candidates), len({each.shape for each in candidates}), sample, counted)


def build_candidates(
    pending: PendingBuild,
    role_models: RoleModels,
    mapper: Callable[[], Mapper],
    progress: Progress,
    expect: Callable[[Sequence[Candidate]], Sequence[Failure]],
    show: Callable[[Task], None] | None = None,
) -> Outcome[CandidatesSummary]:
    """`expect` checks the candidates' fields. That their programs parse is checked here.

    `show` gets an early one that passes the gates, long before the next stage comes to it.
    """
    spec, environment = pending.spec, Environment(pending.domain, pending.passed("database") / DATABASE)

    def work(into: Path) -> Outcome[CandidatesSummary]:
        hopeless = None
        if role := role_models.roles.author:
            author = Author(environment, role_models, role, spec.draw_seed, spec.tasks)
            with progress(f"{spec.name}: authoring tasks", spec.tasks) as advance:
                candidates = _authored(environment, author, spec.tasks, into, advance)
            hopeless = author.hopeless
        else:
            drawn = _drawn(environment, pending, mapper, progress, into)
            candidates = [*_previewed(environment, drawn, show), *drawn] if show else [*drawn]
        write_records(into / CANDIDATES, Candidate, candidates)
        if hopeless:
            found = [Failure(hopeless), Failure(rejected_hint(spec.name))]
        else:
            causes = [] if role else [*_unplanted(environment, pending, candidates)]
            found = [*expect(candidates), *_unparsed(candidates)] if candidates or not causes else []
            found += causes
        summary = CandidatesSummary.of(candidates, pending.mix.shares)
        return Outcome(summary=summary, failures={"well_formed": found}, bill=role_models.bill())

    return pending.make("candidate_tasks", CandidatesSummary, work)


def rejected_hint(domain: str) -> str:
    return f"See why with `ebench tasks --domain {domain} --rejected`."


def _drawn(
    environment: Environment,
    pending: PendingBuild,
    mapper: Callable[[], Mapper],
    progress: Progress,
    into: Path,
) -> Iterator[Candidate]:
    """The composer's come with some to spare. For the others, the next stage replaces what it rejects."""
    spec, shares = pending.spec, pending.mix.shares
    composed = {share.kind: candidates_for(share.count) for share in shares if share.composed}
    others = {share: share.count for share in shares if not share.composed}
    draws = Draws(environment, spec.draw_seed, mapper)
    with progress(f"{spec.name}: composing tasks", sum([*composed.values(), *others.values()])) as advance:
        for kind, wanted in composed.items():
            for candidate in islice(
                compose(environment, seed=spec.draw_seed, kind=kind, mapper=mapper()), wanted
            ):
                advance()
                yield candidate
        yield from draws.take(others, advance)
    save(into / PLACES, draws.places)


def _previewed(
    environment: Environment, drawn: Iterator[Candidate], show: Callable[[Task], None]
) -> Iterator[Candidate]:
    """The first few, up to the one that is shown."""
    for candidate in islice(drawn, _PREVIEWED):
        yield candidate
        if not candidate.pair and (task := Gates(environment).judge(candidate).task):
            show(task)
            return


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


def _unplanted(
    environment: Environment, pending: PendingBuild, candidates: Sequence[Candidate]
) -> Iterator[Failure]:
    for share in pending.mix.shares:
        if not share.count or share.composed or any(map(share.holds, candidates)):
            continue
        fault = obstacle(environment, share.kind, share.level, pending.spec.draw_seed)
        # Where other shares have candidates, the next stage tells all that falls short at once.
        takes = KINDS[share.kind].takes(share.level) if share.level and not candidates else ""
        if fault or takes:
            yield Failure(f"No candidate could be drawn for {share}. {fault or takes}")


def _unparsed(candidates: Sequence[Candidate]) -> Iterator[Failure]:
    for program in ("oracle", "witness"):
        faulty = (each.id for each in candidates if not _parses(getattr(each, program)))
        yield from Failure.naming(f"The {program} is not a program", faulty)


def _parses(program: str) -> bool:
    try:
        return bool(parse(program).body)
    except (SyntaxError, ValueError):
        return False
