"""`ebench calibrate`."""

from typing import Annotated

import typer

from ebench.cli.options import (
    DEFAULT_OUT,
    Agents,
    AllowRealData,
    ApiBase,
    Budget,
    Concurrency,
    ConfigFile,
    Domains,
    DryRun,
    Label,
    MaxTurns,
    Models,
    NoProbe,
    Out,
    Perturb,
    Scale,
    Seed,
    agent_names,
    flag,
    listed,
)
from ebench.domain.modes import MODES
from ebench.domain.names import and_list
from ebench.run_config import CalibrationSettings, RunConfig


def calibrate(
    domain: Domains = None,
    kind: Annotated[
        list[str] | None, flag("--kind", "K", setting="kinds", of=CalibrationSettings, repeats=True)
    ] = None,
    level: Annotated[str | None, flag("--level", "A-B", setting="levels", of=CalibrationSettings)] = None,
    target: Annotated[float | None, flag("--target", "P", of=CalibrationSettings)] = None,
    tasks: Annotated[int | None, flag("--tasks", "N", of=CalibrationSettings)] = None,
    seed: Seed = None,
    scale: Scale = None,
    model: Models = None,
    agent: Agents = None,
    api_base: ApiBase = None,
    mode: Annotated[
        list[str] | None,
        typer.Option("--mode", metavar="|".join(MODES), help=f"Any of {and_list(MODES)}. Repeats."),
    ] = None,
    perturb: Perturb = None,
    max_turns: MaxTurns = None,
    concurrency: Concurrency = None,
    budget: Budget = None,
    no_probe: NoProbe = False,
    dry_run: DryRun = False,
    allow_real_data: AllowRealData = False,
    label: Label = None,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Find the level at which each agent passes half its trials. With --target, build a set that is hard for it."""
    from ebench.cli.calibration_step import calibrate_all
    from ebench.cli.session import open_session
    from ebench.running.targets import check_target

    check_target(target)
    flags = RunConfig(
        domains=domain,
        tasks=tasks,
        kinds=listed(kind),
        levels=level,
        seed=seed,
        scale=scale,
        models=agent_names(model, agent),
        api_base=api_base,
        modes=mode,
        perturb=listed(perturb),
        max_turns=max_turns,
        concurrency=concurrency,
        budget=budget,
        probe=False if no_probe else None,
        allow_real_data=allow_real_data or None,
        label=label,
        dry_run=dry_run,
    )
    with open_session(out, config, flags) as session:
        if tasks is not None and target is None:
            session.warn("--tasks has no effect without --target: the search takes as many as it needs.")
        places = ["--out", str(out)] * (out != DEFAULT_OUT) + ["--config", str(config)] * bool(config)
        calibrate_all(session, target, places)
    raise typer.Exit(session.exit_code)
