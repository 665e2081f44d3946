"""The last stage: the candidates that pass every gate. With them, a build is complete."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ebench.authoring.role_models import RoleModels
from ebench.building.candidates import CandidatesSummary, rejected_hint
from ebench.building.judging import Judging
from ebench.building.locks import domain_lock
from ebench.building.mix import Share, in_fair_order
from ebench.building.outcomes import Failure, Findings, Outcome, Progress
from ebench.building.publishing import publish
from ebench.building.stages import PendingBuild
from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.store.builds import DATABASE, JUDGEMENTS, TASKS
from ebench.store.records import read_records, write_records
from ebench.tasks import CAPABILITIES, Judgement, Task
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.task import WRITTEN, funnel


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
    expect: Callable[[Sequence[Share], Sequence[Task]], Findings],
) -> Outcome[ValidationSummary]:
    """If the checks pass, the build becomes the domain's current one. `expect` checks the tasks' fields."""
    spec, shares = pending.spec, pending.mix.shares
    pending.passed("candidate_tasks")

    def work(into: Path) -> Outcome[ValidationSummary]:
        environment = Environment(pending.domain, pending.passed("database") / DATABASE)
        with progress(f"{spec.name}: validating tasks", spec.tasks) as advance:
            judging = Judging(pending, environment, role_models, mapper, advance)
            judgements = judging.judgements()
        write_records(into / JUDGEMENTS, Judgement, judgements)
        passed = [judgement.task for judgement in judgements if judgement.task]
        write_records(into / TASKS, Task, in_fair_order(passed, shares))
        tasks = read_records(into / TASKS, Task)  # so that it is the stored ones which are checked
        gates = tuple(GateCount(*each) for each in funnel(judgements))
        tagged = {name: sum(name in task.capabilities for task in tasks) for name in CAPABILITIES}
        found = expect(shares, tasks)
        return Outcome(
            summary=ValidationSummary(CandidatesSummary.of(tasks, shares), gates, tagged),
            failures={
                "solvable": [*_refused_written(judgements), *unsolvable(environment, tasks)],
                **found,
                "count": [*found["count"], *_why_short(pending, judgements, judging.hopeless)],
            },
            warnings={"agreement": [*_disagreements(pending, judgements)]},
            bill=role_models.bill(),
        )

    with domain_lock(pending.folder, spec.name):
        outcome = pending.make("validated_tasks", ValidationSummary, work)
        if outcome.passed:
            publish(pending)
    return outcome


def _why_short(pending: PendingBuild, judgements: Sequence[Judgement], hopeless: str | None) -> list[Failure]:
    found = []
    for share in pending.mix.shares:
        own = [judgement for judgement in judgements if share.holds(judgement.candidate)]
        if sum(bool(judgement.task) for judgement in own) < share.count:
            rejected = ", ".join(f"{gate} {count}" for gate, _, count in funnel(own) if count)
            which = f" for {share}" * pending.spec.mixed
            drawn = f"Of {len(own)} candidates{which}, the gates rejected: {rejected}."
            cause = KINDS[share.kind].takes(share.level) if share.level else ""
            text = drawn if rejected else f"Too few candidates could be drawn{which}: {len(own)}."
            found.append(Failure(f"{text} {cause}".strip()))
    advice = (
        hopeless
        or f"Ask for fewer tasks{' or levels' * bool(pending.spec.levels)}, or add rows, tools or parts."
    )
    if any(gate == "tool_gap" and count > len(judgements) / 2 for gate, _, count in funnel(judgements)):
        advice += " Most were too short: a level, such as --level 3, allows short tasks."
    return found and [*found, Failure(f"{rejected_hint(pending.spec.name)} {advice}")]


def _disagreements(pending: PendingBuild, judgements: Sequence[Judgement]) -> Iterator[Failure]:
    """A faulty rule or template only goes missing from a build. The composer's draws may fail by chance."""
    for kind in (kind for kind in pending.mix.kinds if not KINDS[kind].composed):
        own = [judgement for judgement in judgements if judgement.candidate.kind == kind]
        if count := sum(judgement.failed_gate == "solvable" for judgement in own):
            yield Failure(
                f"The gate solvable rejected {count} of {len(own)} candidates for {kind}. Some `code` may disagree "
                f"with its `sql`, and then the tasks that it decides are missing. Find it with "
                f"`ebench check FILE --kind {kind}`."
            )


def _refused_written(judgements: Sequence[Judgement]) -> Iterator[Failure]:
    for judgement in judgements:
        candidate, gate = judgement.candidate, judgement.failed_gate
        if candidate.source == WRITTEN and gate:
            yield Failure(
                f"The written task {candidate.shape} ({candidate.id}) failed the gate {gate}: {judgement.reason}"
            )


def unsolvable(environment: Environment, tasks: Sequence[Task]) -> list[Failure]:
    idle = (task.id for task in tasks if _idle_passes(environment, task))
    failing = (task.id for task in tasks if not _reference_passes(environment, task))
    return Failure.naming("Doing nothing passes", idle) + Failure.naming("The reference fails", failing)


def _idle_passes(environment: Environment, task: Task) -> bool:
    with task.episode(environment) as episode:
        return task.judge(environment, episode.activity()).passed


def _reference_passes(environment: Environment, task: Task) -> bool:
    """Every call is made, reads included. Only an event may get one refused."""
    with task.episode(environment) as episode:
        accepted = [episode.call(call.tool, call.arguments).ok for call in task.reference]
        return bool(all(accepted) or task.scenario.events) and episode.grade().passed
