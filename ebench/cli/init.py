"""`ebench init`."""

from pathlib import Path
from typing import Annotated

import typer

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
) -> None:
    """Write a starter domain to FILE, one drawn from a database, or the files of a project."""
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
        config = BENCHMARK.read_text(encoding="utf-8")
        files = {Path("benchmark.yaml"): config, Path("workspace.yaml"): WORKSPACE}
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
    if file and source is not None:
        from ebench.cli.importing import import_domain

        import_domain(file, source, actor, data[0] if data else None, dialect, tables, tools)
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
    print(f"Next: ebench run --domain {file} --tasks 10" if file else "Next: ebench run, or ebench ui")
