"""`ebench build` and `ebench run`."""

from typing import Annotated

import typer
from typer import Option

from ebench.cli.options import (
    DEFAULT_OUT,
    AllowRealData,
    Author,
    Budget,
    ConfigFile,
    Domains,
    Kinds,
    Levels,
    NoProbe,
    Out,
    Pinned,
    Questions,
    Scale,
    Seed,
    Tasks,
    flag,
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

    flags = RunConfig(
        domains=domain,
        tasks=tasks,
        kinds=_listed(kind),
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
    with open_session(out, config, flags) as session:
        build_domains(session)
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
    model: Annotated[list[str] | None, flag("--model", "M", setting="models", repeats=True)] = None,
    agent: Annotated[
        list[str] | None, Option(metavar="MODULE:FUNCTION", help="A Python agent. Repeats.")
    ] = None,
    api_base: Annotated[str | None, flag("--api-base", "URL")] = None,
    mode: Annotated[list[str] | None, flag("--mode", "tools|code", setting="modes", repeats=True)] = None,
    perturb: Annotated[list[str] | None, flag("--perturb", "P", repeats=True)] = None,
    trials: Annotated[int | None, flag("--trials", "K")] = None,
    limit: Annotated[int | None, flag("--limit", "N")] = None,
    max_turns: Annotated[int | None, flag("--max-turns", "N")] = None,
    concurrency: Annotated[int | None, flag("--concurrency", "N")] = None,
    budget: Budget = None,
    no_probe: NoProbe = False,
    dry_run: Annotated[bool, flag("--dry-run")] = False,
    allow_real_data: AllowRealData = False,
    label: Annotated[str | None, flag("--label", "L")] = None,
    build: Pinned = None,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Run the whole pipeline: build, roll out and score. What is already done is not done again."""
    from ebench.cli.build_step import build_domains
    from ebench.cli.dry_run import show_estimates
    from ebench.cli.evaluation_step import evaluate, update_report
    from ebench.cli.score_table import show_scores
    from ebench.cli.session import open_session
    from ebench.models.spec import PYTHON
    from ebench.running.request import check_agents, requests_for

    flags = RunConfig(
        domains=domain,
        tasks=tasks,
        kinds=_listed(kind),
        levels=level,
        questions=questions,
        seed=seed,
        scale=scale,
        author=author,
        build=build,
        models=[*(model or ()), *(PYTHON + name.removeprefix(PYTHON) for name in agent or ())],
        api_base=api_base,
        modes=mode,
        perturb=_listed(perturb),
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
    with open_session(out, config, flags) as session:
        if not dry_run:
            check_agents(session.config)
        requests = requests_for(session.folder, build_domains(session), session.config, label)
        if dry_run:
            show_estimates(requests, session.config.budget)
            raise typer.Exit(session.exit_code)
        scores = evaluate(session, requests)
        show_scores(scores)  # whatever becomes of the report
        report = update_report(session) if scores else None
    if report:
        print(f"Report: {report}")
    raise typer.Exit(session.exit_code)


def _listed(values: list[str] | None) -> list[str] | None:
    """A flag that repeats may also be given once, with its values joined by , or +."""
    return values and [name.strip() for given in values for name in given.replace("+", ",").split(",")]
