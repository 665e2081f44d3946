"""Deciding what a night runs."""

from contextlib import suppress
from datetime import datetime, timedelta
from itertools import count, product
from pathlib import Path

from ebench.building.choosing import chosen_builds
from ebench.building.specs import build_specs, questions_name, source_name
from ebench.config import Config
from ebench.configs import domain_source
from ebench.domain import read_domain
from ebench.errors import InputError, suggest
from ebench.models.budget import is_free
from ebench.run_config import CalibrationSettings, RolloutSettings
from ebench.running.calibrating import agents_to_calibrate
from ebench.store.agents import register_agent
from ebench.store.files import slug
from ebench.store.folder import Folder
from ebench.store.nights import Night, nights, read_night
from ebench.tasks.task import QUESTION


def plan_night(folder: Folder, config: Config, label: str, started: datetime, *, scheduled: bool) -> Night:
    """Every configured agent, on builds that exist already. A domain without one does not stop the rest."""
    agents, budget = config.agents(), config.night_budget
    if budget is None and (paid := [agent.model for agent in agents if not is_free(agent)]):
        raise InputError(
            f"A night of {paid[0]} needs a budget.\n"
            "Set nightly.budget in the config, or give a model that is free prices of 0."
        )
    builds, faults = {}, []
    if config.build:
        builds = {build.name: build.id for build in chosen_builds(folder, [], config.build)}
    else:
        names = [_domain_name(folder, entry) for entry in config.domains]
        for name in [*names, *(map(questions_name, names) if config.questions else ())]:
            try:
                builds[name] = folder.current(name).id
            except InputError as error:
                faults.append(f"{error} A night never builds.")
    if not builds:
        raise InputError("\n".join(faults))
    for agent in agents:
        register_agent(folder, agent)
    searched = [
        name
        for name, build in builds.items()
        if config.nightly.calibrate and folder.build(build).kind != QUESTION
    ]
    return Night(
        label=label,
        started=started,
        scheduled=scheduled,
        builds=builds,
        agents=tuple(agent.slug for agent in agents),
        trials=config.trials,
        limit=config.limit,
        budget=budget,
        against=config.nightly.against,
        calibrated=tuple(product(searched, (agent.slug for agent in agents_to_calibrate(config)))),
        kinds=config.nightly.calibrate,
        faults=tuple(faults),
    )


def night_settings(night: Night, domain: str) -> RolloutSettings:
    """For each agent's run on the domain. All of a night's runs share one budget."""
    return RolloutSettings(
        label=night.label,
        build=night.builds[domain],
        trials=night.trials,
        limit=night.limit,
        budget=night.budget,
        budget_key=night.label,
    )


def night_calibration(night: Night) -> CalibrationSettings:
    return CalibrationSettings(
        label=night.label, kinds=list(night.kinds), budget=night.budget, budget_key=night.label
    )


def resumed_night(folder: Folder, config: Config, label: str) -> Night:
    """A stored night, under the budget and the agents' prices and keys as the config has them now."""
    known = {night.label: night for night in nights(folder) if night.pairs}
    if label not in known:
        raise InputError(f'{folder.root} holds no night "{label}" to complete. {suggest(label, known)}')
    for agent in config.agents():
        register_agent(folder, agent)
    budget = known[label].budget if config.night_budget is None else config.night_budget
    return known[label].model_copy(update={"budget": budget, "report": None, "scheduled": False})


def free_label(folder: Folder, now: datetime) -> str:
    """For a night that a command starts. It has seconds, which the schedule's labels lack, so the two never meet."""
    labels = (f"night-{now + timedelta(seconds=n):%Y-%m-%d-%H%M%S}" for n in count())
    return next(label for label in labels if not read_night(folder, label))


def _domain_name(folder: Folder, entry: str) -> str:
    """The name under which an entry of the config was built. Its YAML may be renamed inside, broken or gone."""
    source, built = Path(entry), folder.domains()
    with suppress(InputError):
        source = domain_source(entry)
    made = [name for name, spec in build_specs(folder).items() if spec.source == source_name(folder, source)]
    declared = []
    with suppress(InputError):
        declared = [slug(read_domain(source)[0].name)]
    names = [*declared, *made, slug(source.stem)]
    return next((name for name in names if name in built), names[0])
