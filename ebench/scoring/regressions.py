"""A night's trials against those of earlier nights or of a pinned label, and the night's report."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ebench.scoring.drops import Drop, measure_drop
from ebench.scoring.metrics import Tally
from ebench.scoring.night_levels import level_findings
from ebench.scoring.records import Score
from ebench.scoring.scores import all_scores
from ebench.scoring.shortfalls import must_pass_failures, must_pass_unplayed
from ebench.scoring.verdicts import judged
from ebench.store.agents import read_agent
from ebench.store.builds import Build
from ebench.store.folder import Folder
from ebench.store.nights import Finding, Night, Report, nights, read_night
from ebench.store.plans import read_plan
from ebench.store.retired import retired_tasks
from ebench.store.series import Series

EARLIER_NIGHTS = 7
_ALPHA = 0.01
_ALPHA_OF_A_NIGHT = 0.05
_NAMED = 20


@dataclass(frozen=True)
class Regression:
    drop: Drop | None
    """None if there was nothing to compare."""
    text: str
    lacks_pin: bool = False
    """The pinned label has no trials to compare with, so it guards nothing."""

    @property
    def regressed(self) -> bool:
        return self.drop is not None and self.drop.regressed


def regression_of(folder: Folder, build: Build, score: Score) -> Regression:
    if not (night := read_night(folder, score.label)) or not night.pairs:
        return Regression(None, "These trials are not a night's, so nothing was compared.")
    return regression(folder, night, build, score.agent)


def regression(folder: Folder, night: Night, build: Build, slug: str) -> Regression:
    played = [
        series
        for series in Series.stored(folder)
        if (series.subject.environment, series.subject.agent, series.subject.label)
        == (build.fingerprint, slug, night.label)
    ]
    tonight = _tallies(played, build)
    if not tonight:
        return Regression(None, "No trial was evaluated, so nothing was compared.")
    reference = _reference(folder, night, build, slug)
    alpha = min(_ALPHA, _ALPHA_OF_A_NIGHT / len(night.pairs))
    if drop := measure_drop(_tallies(reference, build), tonight, alpha):
        labels = {series.subject.label for series in reference}
        nightly = f"{len(labels)} earlier night{'s' * (len(labels) > 1)}"
        against = f'the label "{night.against}"' if night.against else nightly
        changed = ", under other settings" if reference[0].subject.agent != slug else ""
        return Regression(drop, drop_wording(drop, against + changed))
    if night.against:
        text = f'nightly.against is "{night.against}", but that label has no trials of this agent on these tasks.'
        return Regression(None, text, lacks_pin=True)
    return Regression(None, "No earlier night ran this agent on these tasks, so nothing was compared.")


def night_report(folder: Folder, night: Night, failures: Mapping[tuple[str, str], str]) -> Report:
    """`failures` says why runs failed, by domain and agent."""
    rows = {(row.build, row.agent): row for row in all_scores(folder) if row.label == night.label}
    findings, levels = [], [*level_findings(folder, night)]
    for domain, slug in night.pairs:
        agent, row = read_agent(folder, slug), rows.get((night.builds[domain], slug))
        troubles, words, drop = [], [f"{domain}: {agent.title}:"], None
        if failure := failures.get((domain, slug)):
            troubles.append("failed")
            words.append(failure)
        elif row is None:
            troubles.append("incomplete")
            words.append("It was not scored.")
        if row:
            words.append(f"Avg@{row.k} is {row.shown('avg')}.")
            if not row.complete:
                troubles.append("incomplete")
                words.append(f"{row.not_evaluated} of {row.trials} trials were not evaluated.")
            build = folder.build(night.builds[domain])
            found = regression(folder, night, build, slug)
            words.append(found.text)
            drop = found.drop
            if found.regressed:
                troubles.append("regressed")
            if found.lacks_pin and not failure:
                troubles.append("failed")
            if not row.baseline:  # some are meant to fail
                faults = [*must_pass_failures(row, build)]
                faults += ["It passed no trial."] * (_passed_nothing(row) and not found.regressed)
                words += [*faults, *must_pass_unplayed(row, build)]
                troubles += ["failed"] * bool(faults)
        for _, trouble, sentence in (each for each in levels if each[0] == (domain, slug)):
            words.append(sentence)
            if trouble and trouble not in troubles:
                troubles.append(trouble)
        findings.append(
            Finding(
                domain=domain,
                agent=slug,
                troubles=tuple(dict.fromkeys(troubles)),
                text=" ".join(words),
                newly_failing=drop.newly_failing if drop else (),
                passed_nothing=bool(row and _passed_nothing(row)),
                compared=drop is not None,
            )
        )
    return Report(faults=night.faults, findings=tuple(findings))


def _passed_nothing(score: Score) -> bool:
    return score.complete and score.avg.value == 0


def _reference(folder: Folder, night: Night, build: Build, slug: str) -> list[Series]:
    """The agent's own earlier trials. After a change of its settings, those of the agent that it replaced."""
    earlier = [other.label for other in nights(folder) if other.started < night.started]
    labels = [night.against] if night.against else earlier
    agent = read_agent(folder, slug)
    earlier_series = [
        series
        for series in Series.stored(folder)
        if (subject := series.subject).label in labels
        and (subject.environment, subject.model, subject.mode) == (build.fingerprint, agent.model, agent.mode)
        and subject.perturb == "+".join(agent.perturb)
        and (subject.agent == slug or subject.agent not in night.agents)
        and _has_evidence(series, build)
    ]
    earlier_series.sort(key=lambda series: (series.subject.agent == slug, labels.index(series.subject.label)))
    return [series for series in earlier_series if series.subject.agent == earlier_series[-1].subject.agent][
        -EARLIER_NIGHTS:
    ]


def _has_evidence(series: Series, build: Build) -> bool:
    """A night of outage must not push one with evidence out of the comparison."""
    plan = read_plan(series, build)
    return not (plan and plan.failures) and any(row["evaluated"] for row in series.attempts(["evaluated"]))


def _tallies(pooled: Sequence[Series], build: Build) -> dict[str, Tally]:
    """Graded afresh, so that a new version of the grader cannot look like a change in the agent."""
    outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for series in pooled:
        retired = retired_tasks(series.folder, build)
        for record in judged(series, build, []):
            if record["evaluated"] and record["task_id"] not in retired:
                outcomes[record["task_id"]][record["outcome"]] += 1
    return {task: Tally(count["passed"], count["failed"]) for task, count in sorted(outcomes.items())}


def drop_wording(drop: Drop, against: str) -> str:
    calm = "No drop beyond noise" if drop.now else "Nothing passed, and no drop can be shown"
    words = [
        f"{'Regressed' if drop.regressed else calm} against {against}: "
        f"{drop.before:.1%} then, {drop.now:.1%} now, on {drop.tasks} shared task{'s' * (drop.tasks > 1)} "
        f"(p = {drop.p_value:.2g}, flagged at {drop.alpha:.2g})."
    ]
    if drop.detectable is not None:
        words.append(f"The smallest drop that it could detect is about {drop.detectable * 100:.0f} points.")
    elif not drop.regressed:
        words.append("There are too few passed trials to detect any drop.")
    if drop.regressed and (tasks := drop.newly_failing):
        more = f" and {len(tasks) - _NAMED} more" if len(tasks) > _NAMED else ""
        words.append(f"Newly failing: {', '.join(tasks[:_NAMED])}{more}.")
    return " ".join(words)
