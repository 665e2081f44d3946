"""The first step of `ebench build` and `ebench run`: a build of each domain."""

from collections.abc import Callable, Sequence
from functools import partial

from ebench.building.locks import domain_lock
from ebench.building.publishing import is_published
from ebench.building.specs import BuildSpec, register_spec, specs_for
from ebench.building.stages import PendingBuild
from ebench.cli.session import Session
from ebench.cli.steps import Steps, as_they_end
from ebench.cli.tasks import selected_builds
from ebench.domain import read_domain
from ebench.errors import InputError
from ebench.models.budget import required_prices
from ebench.running.real_data import build_label
from ebench.store.builds import MIXED, Build


def build_domains(steps: Steps, ready: Callable[[Build], None] = lambda _: None) -> list[Build]:
    """The builds of the domains that passed their checks, each given to `ready` as soon as it is there."""
    session = steps.session
    if session.config.build:
        for build in (builds := _pinned(session, session.config.build)):
            ready(build)
        return builds
    specs = specs_for(session.folder, session.config, session.unflagged)
    # Every YAML is checked before any is built.
    looks = [steps.start(partial(_is_built, spec)) for spec in specs]
    lacking = [spec for spec, look in zip(specs, looks, strict=True) if not look.result()]
    _advise(session, specs)
    started = [steps.start(partial(_build, spec)) for spec in specs if spec not in lacking]
    started += steps.start_all([partial(_build, spec) for spec in lacking])
    built = {}
    for build in filter(None, as_they_end(started)):
        built[build.name] = build
        ready(build)
    return [built[spec.name] for spec in specs if spec.name in built]


def _is_built(spec: BuildSpec, session: Session) -> bool:
    return is_published(PendingBuild.read(session.folder, spec))


def _advise(session: Session, specs: Sequence[BuildSpec]) -> None:
    config = session.config
    for spec in filter(lambda spec: spec.mixed, specs):
        for note in spec.mix(read_domain(spec.path(session.folder))[0]).notes:
            session.say(note)
    if (filler := config.roles.filler) and not any(spec.roles.filler for spec in specs):
        session.warn(
            f"The filler has nothing to write: roles.filler.writes names only {', '.join(filler.writes)}."
        )
    if config.budget is not None and not session.settings.offline:
        for model in (model for spec in specs for model in spec.roles.models):
            required_prices(model)


def _build(spec: BuildSpec, session: Session) -> Build | None:
    folder = session.folder
    with domain_lock(folder, spec.name, session.say):
        register_spec(folder, spec)
        pending = PendingBuild.read(folder, spec)
        if spec.scale != 1 and not pending.domain.scales:
            session.warn(f"{spec.name}: the scale has no effect, since no table has a plain count of rows.")
        unchanged = is_published(pending)
        if not unchanged:
            run = session.runner.build(spec.name, session.settings)
            for warning in run.warnings:
                session.warn(f"{spec.name}: {warning}")
            if not session.passed(spec.name, run):
                return None
        build = folder.current(spec.name)
    _show(session, build, "is up to date" if unchanged else "built")
    for charge in () if unchanged else build.manifest.bill:
        session.say(f"  {charge}")
    return build


def _pinned(session: Session, entry: str) -> list[Build]:
    given = session.settings.given()
    for setting in ("tasks", "kinds", "levels", "questions", "seed", "scale", "author"):
        if setting in given:
            flag = {"kinds": "kind", "levels": "level"}.get(setting, setting)
            raise InputError(f'--{flag} has no meaning for the pinned build "{entry}", which never changes.')
    builds = selected_builds(session.folder, session.settings.domains, entry)
    for build in builds:
        _show(session, build, "pinned")
    return builds


def _show(session: Session, build: Build, state: str) -> None:
    tasks, levels = f"{build.manifest.tasks} tasks", build.manifest.levels
    if build.kind == MIXED:
        tasks += f" of {', '.join(build.kinds)}"
    if levels:
        tasks += f" at levels {levels[0]}-{levels[-1]}" if levels[1:] else f" at level {levels[0]}"
    session.say(f"{build.name}: {state}, {tasks} ({build_label(build)})")
