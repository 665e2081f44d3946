"""The rest of `ebench run`: each agent's trials and score, and the report."""

from collections.abc import Sequence
from pathlib import Path

from ebench.cli.session import Session
from ebench.report import is_current
from ebench.report.freshness import PAGE
from ebench.running.request import RolloutRequest
from ebench.scoring.records import Score
from ebench.scoring.scores import all_scores, is_scored
from ebench.store.agents import register_agent


def evaluate(session: Session, requests: Sequence[RolloutRequest]) -> list[Score]:
    """The scores that passed their checks. One that is incomplete fails the command."""
    scores = [
        score
        for request in requests
        if _evaluate(session, request)
        for score in all_scores(session.folder, request.agent.slug)
        if (score.build, score.label) == (request.build.id, request.series.subject.label)
    ]
    session.show_spending()
    if not all(score.complete for score in scores):
        session.exit_code = 1
    return scores


def _evaluate(session: Session, request: RolloutRequest) -> bool:
    register_agent(session.folder, request.agent)
    if is_scored(request.series, request.build, request.plan):
        session.say(f"{request.title}: is up to date")
        return True
    run = session.runner.evaluate(request.build, request.agent, session.settings)
    if counts := run.trial_counts:
        if counts.stopped:
            session.warn(f"{request.title} was stopped. {counts.stopped}")
        missing = f", {counts.not_evaluated} not evaluated" if counts.not_evaluated else ""
        ran = counts.played - counts.not_evaluated
        session.say(f"{request.title}: {ran} trials run, {counts.reused} reused{missing}")
        if counts.cut_offs:
            session.warn(
                f"{request.title}: replies cut off at the output limit: {counts.cut_offs}. "
                "To allow longer ones, raise max_tokens in the model's parameters."
            )
    return session.passed(request.title, run)


def update_report(session: Session) -> Path | None:
    if is_current(session.folder) or session.passed("report", session.runner.report()):
        return session.folder.root / PAGE
    return None
