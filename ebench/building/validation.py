"""The last stage: the candidates that pass every gate. With them, a build is complete."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ebench.authoring.author import Author
from ebench.authoring.review import Review
from ebench.authoring.role_models import RoleModels
from ebench.authoring.submission import together
from ebench.building.candidates import CANDIDATES, CandidatesSummary, rejected_hint
from ebench.building.locks import domain_lock
from ebench.building.outcomes import Failure, Outcome, Progress
from ebench.building.publishing import publish
from ebench.building.specs import BuildSpec
from ebench.building.stages import PendingBuild
from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.store.builds import DATABASE, JUDGEMENTS, TASKS
from ebench.store.records import read_records, write_records
from ebench.tasks import CAPABILITIES, Candidate, Judgement, Task, candidates_for, compose
from ebench.tasks.gates.stream import Gates
from ebench.tasks.task import WRITTEN, funnel

_PATIENCE = 6  # times as many candidates as were stored


@dataclass(frozen=True)
class GateCount:
    gate: str
    reached: int
    rejected: int


@dataclass(frozen=True)
class ValidationSummary:
    tasks: CandidatesSummary
    funnel: tuple[GateCount, ...]
    capabilities: dict[str, int]
    """How many tasks have each."""


def build_tasks(
    pending: PendingBuild,
    role_models: RoleModels,
    mapper: Callable[[], Mapper],
    progress: Progress,
    expect: Callable[[Sequence[Task]], Sequence[Failure]],
) -> Outcome[ValidationSummary]:
    """If the checks pass, the build becomes the domain's current one. `expect` counts the tasks."""
    spec, proposed = pending.spec, pending.passed("candidate_tasks")

    def work(into: Path) -> Outcome[ValidationSummary]:
        environment = Environment(pending.domain, pending.passed("database") / DATABASE)
        with progress(f"{spec.name}: validating tasks", spec.tasks) as advance:
            judgements, hopeless = _judged(environment, spec, proposed, role_models, mapper, advance)
        write_records(into / JUDGEMENTS, Judgement, judgements)
        write_records(into / TASKS, Task, [judgement.task for judgement in judgements if judgement.task])
        tasks = read_records(into / TASKS, Task)  # so that it is the stored ones which are checked
        gates = tuple(GateCount(*each) for each in funnel(judgements))
        tagged = {name: sum(name in task.capabilities for task in tasks) for name in CAPABILITIES}
        advice = _why_short(spec, gates, len(judgements), hopeless) if len(tasks) < spec.tasks else []
        return Outcome(
            summary=ValidationSummary(CandidatesSummary.of(tasks), gates, tagged),
            failures={
                "solvable": [*_refused_written(judgements), *_unsolvable(environment, tasks)],
                "count": [*expect(tasks), *advice],
            },
            bill=role_models.bill(),
        )

    with domain_lock(pending.folder, spec.name):
        outcome = pending.make("validated_tasks", ValidationSummary, work)
        if outcome.passed:
            publish(pending)
    return outcome


def _judged(
    environment: Environment,
    spec: BuildSpec,
    proposed: Path,
    role_models: RoleModels,
    mapper: Callable[[], Mapper],
    advance: Callable[[], None],
) -> tuple[list[Judgement], str | None]:
    """The judgements, and the reason if a model's work was given up."""
    stored = read_records(proposed / CANDIDATES, Candidate)
    review = Review(environment, role_models, spec.tasks)
    if not (role := role_models.roles.author):
        return review.select(_composed(environment, spec, stored, mapper), advance), review.hopeless
    held = read_records(proposed / JUDGEMENTS, Judgement)
    author = Author(environment, role_models, role, spec.seed, spec.tasks, held)
    written = [candidate for candidate in stored if candidate.source == WRITTEN]
    stream = together(environment, written, chain(held, author.submissions(lambda: review.lacking)))
    return review.select(stream, advance), review.hopeless or author.hopeless


def _composed(
    environment: Environment, spec: BuildSpec, stored: Sequence[Candidate], mapper: Callable[[], Mapper]
) -> Iterator[Judgement]:
    """Where the gates reject unusually many, the same stream is drawn further before giving up."""
    gates = Gates(environment)
    # One after the other, because a mapper draws ahead, and drawing further repeats the stored draws.
    yield from gates.judge_all(stored, mapper())
    if len(stored) >= candidates_for(spec.tasks):
        more = compose(environment, seed=spec.seed, kind=spec.kind, mapper=mapper())
        yield from gates.judge_all(islice(more, len(stored), _PATIENCE * len(stored)), mapper())


def _why_short(
    spec: BuildSpec, gates: Sequence[GateCount], judged: int, hopeless: str | None
) -> list[Failure]:
    rejected = ", ".join(f"{each.gate} {each.rejected}" for each in gates if each.rejected)
    advice = hopeless or "Ask for fewer tasks, or add rows, tools or parts."
    return [
        Failure(f"Of {judged} candidates, the gates rejected: {rejected or 'none'}."),
        Failure(f"{rejected_hint(spec.name)} {advice}"),
    ]


def _refused_written(judgements: Sequence[Judgement]) -> Iterator[Failure]:
    for judgement in judgements:
        candidate, gate = judgement.candidate, judgement.failed_gate
        if candidate.source == WRITTEN and gate:
            yield Failure(
                f"The written task {candidate.shape} ({candidate.id}) failed the gate {gate}: {judgement.reason}"
            )


def _unsolvable(environment: Environment, tasks: Sequence[Task]) -> list[Failure]:
    idle = (task.id for task in tasks if _idle_passes(environment, task))
    failing = (task.id for task in tasks if not _reference_passes(environment, task))
    return Failure.naming("Doing nothing passes", idle) + Failure.naming("The reference fails", failing)


def _idle_passes(environment: Environment, task: Task) -> bool:
    with task.episode(environment) as episode:
        return episode.grade().passed


def _reference_passes(environment: Environment, task: Task) -> bool:
    """Every call is made, reads included. Only an event may get one refused."""
    with task.episode(environment) as episode:
        accepted = [episode.call(call.tool, call.arguments).ok for call in task.reference]
        return bool(all(accepted) or task.scenario.events) and episode.grade().passed
