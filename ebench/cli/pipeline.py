"""`ebench build` and `ebench run`."""

from typing import Annotated

import typer
from typer import Option

from ebench.cli.options import (
    DEFAULT_OUT,
    AllowRealData,
    ApiBase,
    Author,
    Budget,
    ConfigFile,
    Domains,
    NoProbe,
    Out,
    Pinned,
    Questions,
    Scale,
    Seed,
    Tasks,
)


def build(
    domain: Domains = None,
    tasks: Tasks = None,
    questions: Questions = None,
    seed: Seed = None,
    scale: Scale = None,
    author: Author = None,
    api_base: ApiBase = None,
    budget: Budget = None,
    no_probe: NoProbe = False,
    allow_real_data: AllowRealData = False,
    offline: Annotated[bool, Option("--offline", help="Use stored replies, and call no model.")] = False,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Build each domain, from its YAML to validated tasks."""
    from ebench.cli.session import open_session

    with open_session(
        out,
        config,
        domains=domain,
        tasks=tasks,
        questions=questions,
        seed=seed,
        scale=scale,
        author=author,
        roles_base=api_base,
        budget=budget,
        probe=False if no_probe else None,
        allow_real_data=allow_real_data or None,
    ) as session:
        session.build(offline=offline)
        session.account()
    raise typer.Exit(session.exit_code)


def run(
    domain: Domains = None,
    tasks: Tasks = None,
    questions: Questions = None,
    seed: Seed = None,
    scale: Scale = None,
    author: Author = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="M", help="A LiteLLM name. Repeats. Default: three scripted baselines."),
    ] = None,
    agent: Annotated[
        list[str] | None, Option(metavar="MODULE:FUNCTION", help="A Python agent. Repeats.")
    ] = None,
    api_base: ApiBase = None,
    mode: Annotated[list[str] | None, Option(metavar="tools|code", help="Repeats.")] = None,
    perturb: Annotated[
        list[str] | None, Option(metavar="interface|intent|output|runtime", help="Repeats, to combine them.")
    ] = None,
    trials: Annotated[int | None, Option(metavar="K", help="Trials of each task.")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Run only N of each domain's tasks.")] = None,
    max_turns: Annotated[int | None, Option(metavar="N", help="Model turns in one trial.")] = None,
    concurrency: Annotated[int | None, Option(metavar="N", help="Trials in flight at once.")] = None,
    budget: Budget = None,
    no_probe: NoProbe = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Estimate trials, tokens and cost, and call no model.")
    ] = False,
    allow_real_data: AllowRealData = False,
    label: Annotated[str | None, Option(metavar="L", help="Trials are reused only under one label.")] = None,
    build: Pinned = None,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Run the whole pipeline: build, roll out and score. What is already done is not done again."""
    from ebench.cli.score_table import show_scores
    from ebench.cli.session import open_session
    from ebench.models.spec import PYTHON
    from ebench.store.series import DEFAULT_LABEL

    with open_session(
        out,
        config,
        domains=domain,
        tasks=tasks,
        questions=questions,
        seed=seed,
        scale=scale,
        author=author,
        build=build,
        models=[*(model or ()), *(PYTHON + name.removeprefix(PYTHON) for name in agent or ())],
        api_base=api_base,
        modes=mode,
        perturb=[name for given in perturb or () for name in given.replace("+", ",").split(",")],
        trials=trials,
        limit=limit,
        max_turns=max_turns,
        concurrency=concurrency,
        budget=budget,
        probe=False if no_probe else None,
        allow_real_data=allow_real_data or None,
    ) as session:
        if dry_run:
            session.estimate(session.build(offline=True), label or DEFAULT_LABEL)
            raise typer.Exit(session.exit_code)
        session.check_agents()
        scores = session.evaluate(session.build(), label or DEFAULT_LABEL)
        report = session.report() if scores else None
    show_scores(scores)
    if report:
        print(f"Report: {report}")
    raise typer.Exit(session.exit_code)
