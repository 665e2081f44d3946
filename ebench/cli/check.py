"""`ebench check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ebench.configs import domain_source
from ebench.errors import InputError, suggest

if TYPE_CHECKING:
    from ebench.domain import Domain


def check(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A domain's file, folder or name, or a config.")
    ],
    parts: Annotated[bool, typer.Option("--parts", help="List the domain's derived parts.")] = False,
    seed: Annotated[int | None, typer.Option(help="Of the rows on which tasks are proved.")] = None,
    scale: Annotated[float | None, typer.Option(min=0.001, help="Of those rows.")] = None,
) -> None:
    """Validate a domain or a benchmark config, prove its written tasks and try its kinds, without building."""
    source = Path(file) if Path(file).is_file() else domain_source(file)
    if not _is_config(source):
        _check_domain(source, (seed or 0, scale or 1), parts=parts)
        return
    from ebench.authoring.prompting import read_overrides
    from ebench.building.mix import is_mixed, mix_of, refuse_roles
    from ebench.config import load_config
    from ebench.fill.intake import chosen_columns
    from ebench.store import slug
    from ebench.tasks.levels import levels_in

    config = load_config(source)
    read_overrides(config.roles.prompts)
    domains = {}
    for entry in config.domains:
        try:
            path = domain_source(entry)
        except InputError as error:
            raise InputError(f"{source}: domains: {error}") from None
        rows = (config.seed if seed is None else seed, scale or config.scale)
        domain = _check_domain(path, rows, prove=not config.roles.filler)
        domains[slug(domain.name)] = domain
        if is_mixed(config.kinds, config.levels):
            refuse_roles(
                config.roles, mix_of(domain, config.kinds, levels_in(config.levels), config.tasks).shares
            )
    for name, choices in config.roles.filler.writes.items() if config.roles.filler else ():
        if name not in domains:
            raise InputError(
                f'{source}: roles.filler.writes names "{name}", which is not in `domains`.\n{suggest(name, domains)}'
            )
        chosen_columns(domains[name], choices)
    print(f"{source} is a valid config. Domains: {len(config.domains)}, agents: {len(config.agents())}.")


def _check_domain(
    source: Path, rows: tuple[int, float], *, prove: bool = True, parts: bool = False
) -> "Domain":
    """`rows` are a seed and a scale. Tasks cannot be proved on them if a model is to write them."""
    from ebench.checking import checked_document
    from ebench.domain.kept import data_file
    from ebench.fill.database import FillError
    from ebench.fill.sampling import limit_problems
    from ebench.tasks.advice import advice
    from ebench.tasks.catalog import Catalog
    from ebench.tasks.written.proving import rejections

    domain, document = checked_document(source)
    data = data_file(domain, source)
    document.refuse(() if data else limit_problems(domain, *rows))
    try:
        document.refuse(rejections(domain.for_kinds(()), data, *rows) if prove else ())
        kinds = _kinds_report(domain, data, rows, prove=prove)
    except FillError as error:
        document.refuse([error.problem])
    written = f", {len(domain.tasks)} written task{'s' * (len(domain.tasks) > 1)}" if domain.tasks else ""
    print(f"{source} is a valid domain: {len(domain.tables)} tables, {len(domain.tools)} tools{written}.")
    print(*kinds, sep="\n")
    if parts:
        print("\n".join(Catalog(domain).listing()))
    if notes := [document.message(note).replace("\n", " ") for note in advice(domain)]:
        print("\nWhat would unlock more tasks:", *notes, sep="\n  ")
    return domain


def _kinds_report(domain: "Domain", data: Path | None, rows: tuple[int, float], *, prove: bool) -> list[str]:
    from ebench.tasks.kinds.registry import KINDS
    from ebench.tasks.kinds.trying import declared_kinds, is_quick_to_try, tried_kinds

    lacks = {name: kind.lacks(domain) for name, kind in KINDS.items()}
    lines = [f"Kinds of task: {', '.join(name for name in lacks if not lacks[name]) or 'none'}."]
    if prove and declared_kinds(domain) and is_quick_to_try(domain, data, rows[1]):
        faults = dict(tried_kinds(domain, data, *rows))
        if proved := [kind for kind in faults if not faults[kind]]:
            lines.append(f"  A task of level 1 passed the gates for: {', '.join(proved)}.")
        lines += [
            f"  No {kind} task could be made: {fault.rstrip('.')}." for kind, fault in faults.items() if fault
        ]
    return lines + [f"  {kind} tasks need {lack}." for kind, lack in lacks.items() if lack]


def _is_config(source: Path) -> bool:
    """Whichever format knows more of the keys, so that a file with a typo gets the right error."""
    if source.is_dir():
        return False
    from ebench.domain import Domain, read_document

    data = read_document([source]).data
    if "tables" in data and data.keys() <= Domain.model_fields.keys():
        return False  # without importing all that a config can name
    from ebench.config import Config

    as_config, as_domain = (len(data.keys() & kind.model_fields.keys()) for kind in (Config, Domain))
    # Both have `tasks`: a config's is a number.
    return as_config > as_domain or (
        as_config == as_domain and (source.stem == "benchmark" or isinstance(data.get("tasks"), int))
    )
