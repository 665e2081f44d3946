"""The work of `ebench calibrate`: a run for each domain and agent, then the levels and the sets."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from ebench.building.pools import Recipe, make_known
from ebench.cli.evaluation_step import update_report
from ebench.cli.level_table import show_levels
from ebench.cli.session import Session
from ebench.models.budget import dollars
from ebench.models.spec import PYTHON
from ebench.run_config import CalibrationSettings
from ebench.running.calibrating import CalibrationRequest, agents_to_calibrate
from ebench.running.request import check_agents
from ebench.running.search_estimates import BASIS, Span
from ebench.scoring.calibrations import calibrations
from ebench.scoring.levels import calibrated_levels
from ebench.store.agents import register_agent


def calibrate_all(session: Session, target: float | None, places: Sequence[str]) -> None:
    """`places` are the flags that another command needs to find this output folder and config."""
    settings = session.settings.part(CalibrationSettings).model_copy(update={"target": target})
    if not settings.dry_run:
        check_agents(session.config)
    requests = _requests(session, target)
    if settings.dry_run:
        _estimate(session, requests, settings)
        return
    sets = [(request, _calibrate(session, request, settings)) for request in requests]
    session.show_spending()
    _show(session, requests)
    for request, facts in sets:
        if "name" in facts:
            _show_set(session, request, facts, places)
    if report := update_report(session):
        print(f"Report: {report}")


def _requests(session: Session, target: float | None) -> list[CalibrationRequest]:
    """Every YAML is checked before anything is played."""
    folder, config = session.folder, session.config
    recipes = [Recipe.read(folder, name, config) for name in make_known(folder, config, session.unflagged)]
    if config.build:
        session.say(f'The config\'s build "{config.build}" is not used: tasks are built from the domains.')
    for recipe in recipes:
        for note in recipe.mix.notes:
            session.say(note)
    agents = agents_to_calibrate(config)
    for agent in agents:
        register_agent(folder, agent)
    label = session.settings.label
    return [
        CalibrationRequest(recipe, agent, config, label, target) for recipe in recipes for agent in agents
    ]


def _estimate(
    session: Session, requests: Sequence[CalibrationRequest], settings: CalibrationSettings
) -> None:
    total = Span()
    for request in requests:
        run = session.runner.calibrate(request.recipe.spec.name, request.agent, settings)
        if session.passed(request.title, run):
            total += Span(**run.metadata["levels"]["span"])
    print(f"\nDry run: {total}. No model was called.")
    if total.tokens[-1]:
        print(BASIS)
    if (budget := session.config.budget) is not None and total.cost and total.cost[-1] > budget:
        verb = "would" if total.cost[0] > budget else "may"
        print(f"The budget of {dollars(budget)} {verb} stop the search early.")


def _calibrate(
    session: Session, request: CalibrationRequest, settings: CalibrationSettings
) -> Mapping[str, Any]:
    """Returns what is known of its set."""
    if not request.target and _is_up_to_date(session, request):
        session.say(f"{request.title}: is up to date")
        return {}
    run = session.runner.calibrate(request.recipe.spec.name, request.agent, settings)
    facts = run.metadata.get("levels", {})
    if unfinished := facts.get("unfinished"):
        session.warn(f"{request.title} is not finished. {unfinished}")
        session.exit_code = 1
    if facts.get("played") or unfinished:
        session.say(f"{request.title}: {facts['played']} trials run")
    elif "played" in facts and not run.failures:
        session.say(f"{request.title}: is up to date")
    session.passed(request.title, run)
    return run.metadata.get("target_set", {})


def _is_up_to_date(session: Session, request: CalibrationRequest) -> bool:
    """Whether a run would store nothing new. A model's context may have grown, which only a run finds out."""
    stored = request.stored()
    if not request.is_done(stored) or any(each.search.unfit or not each.search.finished for each in stored):
        return False
    labels = {each.series.subject.label for each in stored}
    latest = [each.search for each in calibrations(session.folder, labels) if each.current]
    return all(
        any(each.search.model_copy(update={"asked_at": other.asked_at}) == other for other in latest)
        for each in stored
    )


def _show(session: Session, requests: Sequence[CalibrationRequest]) -> None:
    stored = [(request, each) for request in requests for each in request.stored()]
    show_levels(calibrated_levels(each for _, each in stored))
    for request, each in stored:
        for note in each.notes:
            session.say(f"{request.title}, {each.kind}: {note}")


def _show_set(
    session: Session, request: CalibrationRequest, facts: Mapping[str, Any], places: Sequence[str]
) -> None:
    agent = request.agent
    who = ["--agent", agent.model.removeprefix(PYTHON)] if agent.is_function else ["--model", agent.model]
    given = {
        "--api-base": session.settings.api_base,
        "--mode": agent.mode if session.config.modes != ("tools",) or session.settings.modes else None,
        "--perturb": ",".join(session.settings.perturb or ()),
        "--max-turns": session.settings.max_turns,
    }
    flags = [word for name, value in given.items() if value for word in (name, str(value))]
    session.say(
        f"\n{request.title} should pass about {facts['expected rate']:.0%} of the set {facts['name']}."
    )
    session.say(f"  Tasks: {facts['shares']}")
    for reason in facts["left out"]:
        session.say(f"  Left out, as the rate cannot be reached: {reason}")
    session.say("  " + shlex.join(["ebench", "run", "--build", facts["name"], *who, *flags, *places]))
