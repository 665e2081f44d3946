"""`ebench build` and `ebench run`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from ebench.cli.options import (
    DEFAULT_OUT,
    Agents,
    AllowRealData,
    ApiBase,
    Author,
    Budget,
    Concurrency,
    ConfigFile,
    Domains,
    DryRun,
    Kinds,
    Label,
    Levels,
    MaxTurns,
    Models,
    Modes,
    NoProbe,
    Out,
    Perturb,
    Pinned,
    Questions,
    Scale,
    Seed,
    Tasks,
    agent_names,
    flag,
    listed,
)
from ebench.run_config import RunConfig


def build(
    domain: Domains = None,
    tasks: Tasks = None,
    kind: Kinds = None,
    level: Levels = None,
    questions: Questions = None,
    seed: Seed = None,
    scale: Scale = None,
    author: Author = None,
    api_base: Annotated[str | None, flag("--api-base", "URL", setting="roles_api_base")] = None,
    budget: Budget = None,
    no_probe: NoProbe = False,
    allow_real_data: AllowRealData = False,
    offline: Annotated[bool, flag("--offline")] = False,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Build each domain, from its YAML to validated tasks."""
    from ebench.cli.build_step import build_domains
    from ebench.cli.session import open_session
    from ebench.cli.steps import Steps

    flags = RunConfig(
        domains=domain,
        tasks=tasks,
        kinds=listed(kind),
        levels=level,
        questions=questions,
        seed=seed,
        scale=scale,
        author=author,
        roles_api_base=api_base,
        budget=budget,
        probe=False if no_probe else None,
        allow_real_data=allow_real_data or None,
        offline=offline,
    )
    with open_session(out, config, flags) as session, closing(Steps(session)) as steps:
        build_domains(steps)
        session.show_spending()
    raise typer.Exit(session.exit_code)


def run(
    domain: Domains = None,
    tasks: Tasks = None,
    kind: Kinds = None,
    level: Levels = None,
    questions: Questions = None,
    seed: Seed = None,
    scale: Scale = None,
    author: Author = None,
    model: Models = None,
    agent: Agents = None,
    api_base: ApiBase = None,
    mode: Modes = None,
    perturb: Perturb = None,
    trials: Annotated[int | None, flag("--trials", "K")] = None,
    limit: Annotated[int | None, flag("--limit", "N")] = None,
    max_turns: MaxTurns = None,
    concurrency: Concurrency = None,
    budget: Budget = None,
    no_probe: NoProbe = False,
    dry_run: DryRun = False,
    allow_real_data: AllowRealData = False,
    label: Label = None,
    build: Pinned = None,
    fail_under: Annotated[
        float | None,
        typer.Option(metavar="X", help="Exit with 1 if an agent's Avg@k on a domain is below this fraction."),
    ] = None,
    junit: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write JUnit XML, with a test case for each task."),
    ] = None,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Run the whole pipeline: build, roll out and score. What is already done is not done again."""
    from ebench.cli.build_step import build_domains
    from ebench.cli.dry_run import show_estimates
    from ebench.cli.evaluation_step import Evaluation, update_report
    from ebench.cli.gate_step import Demands
    from ebench.cli.level_table import show_run_levels
    from ebench.cli.score_table import show_scores
    from ebench.cli.session import open_session
    from ebench.cli.steps import Steps
    from ebench.cli.tasks import domain_name
    from ebench.running.request import check_agents, requests_for
    from ebench.store.workflows import read_workflows

    demands = Demands(fail_under, junit)
    demands.prepare(dry_run=dry_run)
    flags = RunConfig(
        domains=domain,
        tasks=tasks,
        kinds=listed(kind),
        levels=level,
        questions=questions,
        seed=seed,
        scale=scale,
        author=author,
        build=build,
        models=agent_names(model, agent),
        api_base=api_base,
        modes=mode,
        perturb=listed(perturb),
        trials=trials,
        limit=limit,
        max_turns=max_turns,
        concurrency=concurrency,
        budget=budget,
        probe=False if no_probe else None,
        allow_real_data=allow_real_data or None,
        label=label,
        dry_run=dry_run,
        offline=dry_run,
    )
    with open_session(out, config, flags) as session, closing(Steps(session)) as steps:
        if not dry_run:
            check_agents(session.config)
        if "workflows" in session.config.modes and not session.config.build:
            for entry in session.config.domains:  # before a build's models are paid for
                read_workflows(session.folder, domain_name(session.folder, entry))
        if dry_run:
            requests = requests_for(session.folder, build_domains(steps), session.config, label)
            show_estimates(requests, session.config.budget)
            raise typer.Exit(session.exit_code)
        evaluation = Evaluation(steps, label)
        requests, scores = evaluation.finish(build_domains(steps, evaluation.begin))
        show_scores(scores)  # whatever becomes of the report
        show_run_levels(session.folder, scores)
        if scores and (report := steps.start(update_report).result()):
            session.say(f"Report: {report}")
        demands.apply(session, requests, scores)
    raise typer.Exit(session.exit_code)
