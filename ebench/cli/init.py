"""`ebench init`."""

from pathlib import Path
from typing import Annotated

import typer

from ebench.cli.options import DEFAULT_OUT, AllowRealData, Budget, ConfigFile, NoProbe, Out
from ebench.configs import BENCHMARK, domain_source
from ebench.errors import InputError

WORKSPACE = """\
# For `dagster dev -w workspace.yaml`. `ebench ui` loads the same definitions.
load_from:
  - python_module:
      module_name: ebench.pipelines.definitions
      location_name: ebench
"""


def init(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="The domain is named after it.")] = None,
    project: Annotated[
        bool, typer.Option("--project", help="Write ./benchmark.yaml and ./workspace.yaml.")
    ] = False,
    prompts: Annotated[
        bool, typer.Option("--prompts", help="Write the roles' prompts to ./prompts.")
    ] = False,
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="SOURCE", help="A SQLite file, a database URL or a DDL file."),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Of a DDL file: postgres, mysql, sqlite or tsql. Default: detected."
        ),
    ] = None,
    tables: Annotated[
        str | None, typer.Option(metavar="A,B", help="Import only these tables. Default: all.")
    ] = None,
    actor: Annotated[
        str | None, typer.Option(metavar="TABLE|none", help="The acting users. Default: the evident table.")
    ] = None,
    keep_data: Annotated[
        bool, typer.Option("--keep-data", help="Use the source's real rows, not synthetic ones.")
    ] = False,
    tools: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The real tools: OpenAPI, OpenAI functions or an MCP tool list."),
    ] = None,
    drafter: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="A model that improves the import, or drafts from --about."),
    ] = None,
    about: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the product is and who uses it, for the drafter.")
    ] = None,
    api_base: Annotated[str | None, typer.Option(metavar="URL", help="Where the drafter is served.")] = None,
    max_turns: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The drafter's turns. Default: 12.")
    ] = None,
    budget: Budget = None,
    allow_real_data: AllowRealData = False,
    no_probe: NoProbe = False,
    config: ConfigFile = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Write a starter domain to FILE, one drawn from a database or a description, or the files of a project."""
    for_drafter = {
        "--about": about,
        "--api-base": api_base,
        "--max-turns": max_turns,
        "--budget": budget,
        "--allow-real-data": allow_real_data or None,
        "--no-probe": no_probe or None,
        "--config": config,
        "--out": None if out == DEFAULT_OUT else out,
    }
    for name in (name for name, value in for_drafter.items() if drafter is None and value is not None):
        raise InputError(f"{name} is for a model that drafts the domain.\nName one with --drafter.")
    about = (about or "").strip()
    if drafter is not None and source is None and not about:
        raise InputError("--drafter needs something to draft from.\nGive --from SOURCE or --about TEXT.")
    if about and not file:
        raise InputError("Name the file to write, as in `ebench init shop.yaml --about ...`.")
    if source is None and (keep_data or actor is not None):
        raise InputError("--actor and --keep-data need a database.\nName one with --from.")
    if source is None and (dialect, tables) != (None, None):
        raise InputError("--dialect and --tables need a database.\nName one with --from.")
    if source is None and tools:
        raise InputError("--tools needs a database to bind them to.\nName one with --from.")
    if source is not None and not file:
        raise InputError("Name the file to write, as in `ebench init shop.yaml --from shop.sqlite`.")
    if not (file or project or prompts):
        raise InputError("Name a file, as in `ebench init shop.yaml`, or use --project.")
    files = {}
    if project:
        bundled = BENCHMARK.read_text(encoding="utf-8")
        files = {Path("benchmark.yaml"): bundled, Path("workspace.yaml"): WORKSPACE}
    if prompts:
        from ebench.authoring.prompting import PROMPTS, bundled_prompt

        files |= {Path("prompts", f"{name}.md"): bundled_prompt(name) for name in PROMPTS}
    if file:
        if file.suffix not in (".yaml", ".yml") or file in files:
            raise InputError(f"{file}: a domain needs a .yaml file of its own, such as shop.yaml.")
        files[file] = domain_source("starter").read_text(encoding="utf-8")
    data = [file.with_suffix(".data.sqlite")] if file and keep_data else []
    if taken := [str(path) for path in (*files, *data) if path.exists() or path.is_symlink()]:
        raise InputError(
            f"{', '.join(taken)} already exists, so nothing was written.\nMove it, or choose another name."
        )
    model, drafted = None, None
    if drafter is not None:
        from ebench.cli.drafting import Drafter
        from ebench.config import load_config

        settings = load_config(config).with_flags(
            models=[drafter],
            api_base=api_base,
            budget=budget,
            allow_real_data=allow_real_data or None,
            probe=False if no_probe else None,
        )
        model = Drafter(settings, out, about, max_turns)
    if file and source is not None:
        from ebench.cli.importing import import_domain

        drafted = import_domain(file, source, actor, data[0] if data else None, dialect, tables, tools, model)
        del files[file]
    elif file and model:
        from ebench.cli.importing import describe_domain

        drafted = describe_domain(file, model)
        del files[file]
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None
        print(f"Wrote {path}")
    if prompts:
        print("To use them, set `roles: {prompts: prompts}` in benchmark.yaml.")
    if file and model and drafted:
        if drafted.shortfall:
            print(drafted.shortfall)
        model.require_finished(drafted, file)
    print(f"Next: ebench run --domain {file} --tasks 10" if file else "Next: ebench run, or ebench ui")
