"""The rest of `ebench run`: each agent's trials and score, and the report."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path

from ebench.cli.session import Session
from ebench.cli.steps import Steps
from ebench.report import is_current
from ebench.report.freshness import PAGE
from ebench.running.request import RolloutRequest, requests_for
from ebench.scoring.records import Score
from ebench.scoring.scores import all_scores, is_scored
from ebench.store import Build
from ebench.store.agents import register_agent


class Evaluation:
    """A build's baselines start as soon as it is there. Models wait for all the builds, and then take turns."""

    def __init__(self, steps: Steps, label: str | None) -> None:
        self._steps, self._label = steps, label
        self._asked: dict[str, list[tuple[RolloutRequest, Future[Score | None] | None]]] = {}

    def begin(self, build: Build) -> None:
        steps, session = self._steps, self._steps.session
        evaluate = _evaluate_and_gather if steps.side_by_side else _evaluate
        requests = requests_for(session.folder, [build], session.config, self._label)
        scripted = (request for request in requests if request.agent.is_baseline)
        # The quickest last, so that the lanes end together.
        ordered = sorted(
            scripted, key=lambda each: steps.side_by_side and each.agent.model == "baseline/idle"
        )
        started = {request.agent.slug: steps.start(partial(evaluate, request)) for request in ordered}
        self._asked[build.name] = [(request, started.get(request.agent.slug)) for request in requests]

    def finish(self, builds: list[Build]) -> tuple[list[RolloutRequest], list[Score]]:
        """What was asked for, and the scores that passed their checks. One that is incomplete fails the command."""
        session, asked = self._steps.session, [each for build in builds for each in self._asked[build.name]]
        scripted = {started: started.result() for _, started in asked if started}
        if len(scripted) < len(asked):
            self._steps.close()  # they would only hold memory
        found = (scripted[started] if started else _evaluate(request, session) for request, started in asked)
        scores = [score for score in found if score]
        session.show_spending()
        if not all(score.complete for score in scores):
            session.exit_code = 1
        return [request for request, _ in asked], scores


def _evaluate(request: RolloutRequest, session: Session) -> Score | None:
    register_agent(session.folder, request.agent)
    if is_scored(request.series, request.build, request.plan):
        session.say(f"{request.title}: is up to date")
        return _score(request)
    run = session.runner.evaluate(request.build, request.agent, session.settings)
    score = None if run.failures else _score(request)
    if counts := run.trial_counts:
        if counts.stopped:
            session.warn(f"{request.title} was stopped. {counts.stopped}")
        missing = f", {counts.not_evaluated} not evaluated" if counts.not_evaluated else ""
        ran = counts.played - counts.not_evaluated
        result = f"; Avg@{score.k} {score.shown('avg')}" if score else ""
        session.say(f"{request.title}: {ran} trials run, {counts.reused} reused{missing}{result}")
        if counts.cut_offs:
            session.warn(
                f"{request.title}: replies cut off at the output limit: {counts.cut_offs}. "
                "To allow longer ones, raise max_tokens in the model's parameters."
            )
    session.passed(request.title, run)
    return score


def _score(request: RolloutRequest) -> Score | None:
    wanted = (request.build.id, request.series.subject.label)
    scores = all_scores(request.folder, request.agent.slug)
    return next((score for score in scores if (score.build, score.label) == wanted), None)


def _evaluate_and_gather(request: RolloutRequest, session: Session) -> Score | None:
    """Most of the report's work is on the trials, and it would do that on one core."""
    from ebench.report.content import gather_ahead

    if (score := _evaluate(request, session)) and not is_current(session.folder):
        gather_ahead(request.series, request.build, score)
    return score


def update_report(session: Session) -> Path | None:
    if is_current(session.folder) or session.passed("report", session.runner.report()):
        return session.folder.root / PAGE
    return None
