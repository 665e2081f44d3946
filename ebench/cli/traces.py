"""`ebench export traces`."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import typer
from typer import Option

from ebench.cli.options import (
    DEFAULT_OUT,
    AllowRealData,
    Budget,
    ConfigFile,
    Domains,
    Out,
    Pinned,
    To,
    flag,
)
from ebench.cli.tasks import selected_builds
from ebench.domain.modes import MODES
from ebench.errors import InputError
from ebench.run_config import RunConfig, TraceSettings

_DEFAULT = TraceSettings.model_fields


def traces(
    to: To,
    domain: Domains = None,
    count: Annotated[int, flag("--count", "N", of=TraceSettings, min=1)] = _DEFAULT["count"].default,
    mode: Annotated[
        list[str] | None, flag("--mode", "|".join(MODES), setting="modes", of=TraceSettings, repeats=True)
    ] = None,
    kind: Annotated[
        list[str] | None, flag("--kind", "K", setting="kinds", of=TraceSettings, repeats=True)
    ] = None,
    level: Annotated[str | None, flag("--level", "N|A-B", setting="levels", of=TraceSettings)] = None,
    questions: Annotated[float | None, flag("--questions", "SHARE", of=TraceSettings, min=0, max=1)] = None,
    supervision: Annotated[
        Literal["masked", "full"], Option(help="Whether reasoning is in the loss.")
    ] = "masked",
    seed: Annotated[int, flag("--seed", "S", of=TraceSettings)] = _DEFAULT["seed"].default,
    model: Annotated[str | None, flag("--model", "M", of=TraceSettings)] = None,
    teacher: Annotated[str | None, flag("--teacher", "MODEL", of=TraceSettings)] = None,
    api_base: Annotated[str | None, flag("--api-base", "URL", of=TraceSettings)] = None,
    budget: Budget = None,
    allow_real_data: AllowRealData = False,
    build: Pinned = None,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Write training traces as chat JSON Lines, with an index of their sources beside them."""
    from ebench.cli.session import open_session
    from ebench.running.real_data import build_label
    from ebench.store import Folder
    from ebench.tasks.task import QUESTION
    from ebench.training.task_lines import write_lines
    from ebench.training.trace import chat_line
    from ebench.training.trace_sets import passing_trials, read_traces, trace_id, traces_path
    from ebench.training.trace_tasks import trace_shares

    if math.isnan(questions or 0):
        raise InputError("--questions should be a share from 0 to 1.")
    if model and teacher:
        raise InputError("A model's trials keep their own reasoning.\nLeave out --teacher or --model.")
    if model and (kind or level):
        raise InputError("--model takes all of its passed trials.\nLeave out --kind and --level, or --model.")
    folder = Folder(out) if build else Folder(out).existing()
    builds = [
        each for each in selected_builds(folder, domain, build) if domain or model or each.kind != QUESTION
    ]
    if model and not domain:
        without = [each for each in builds if not any(passing_trials(folder, each, model))]
        if without != builds:  # otherwise the asset's check says that there is nothing to export
            builds = [each for each in builds if each not in without]
            for each in without:
                print(f"{each.name}: left out, since {model} has no passed trial on its train split")
    for each in builds:  # before a teacher is paid for any
        trace_shares(each, kind or (), level, questions)
    asked = TraceSettings(
        count=count,
        modes=mode or _DEFAULT["modes"].default,
        kinds=kind or None,
        levels=level,
        questions=questions,
        seed=seed,
        model=model,
        teacher=teacher,
        api_base=api_base,
    )
    with open_session(
        out, config, RunConfig(budget=budget, allow_real_data=allow_real_data or None)
    ) as session:
        runs = ((each, session.runner.traces(each, asked, session.settings)) for each in builds)
        made = [
            (each, traces_path(folder, run.traces_key))
            for each, run in runs
            if session.passed(each.name, run)
        ]
        session.show_spending()
    if session.exit_code:
        raise typer.Exit(session.exit_code)

    def sources() -> Iterator[dict[str, Any]]:
        for each, path in made:
            for trace in read_traces(path, each):
                task = {
                    name: getattr(trace.task, name)
                    for name in ("kind", "level", "pair", "shape", "capabilities")
                }
                place = {"domain": each.name, "build": each.id, "real_data": each.real_data}
                yield {
                    "id": trace_id(trace),
                    **place,
                    "source": trace.source,
                    "mode": trace.mode,
                    "task_id": trace.task.id,
                    "address": trace.task.address,
                    **task,
                }

    lines = (
        chat_line(each.environment, trace, supervision)
        for each, path in made
        for trace in read_traces(path, each)
    )
    written, index = write_lines(to, lines), to.with_suffix(".index.jsonl")
    write_lines(index, sources())
    print(
        f"Wrote {to} and {index}: {written:,} traces of {', '.join(f'{b.name} ({build_label(b)})' for b in builds)}"
    )
