"""`ebench check`."""

from collections.abc import Sequence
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
    kind: Annotated[
        list[str] | None,
        typer.Option(metavar="K", help="Try this kind, or all, however many rows that takes."),
    ] = None,
) -> None:
    """Validate a domain or a benchmark config, prove its written tasks and try its kinds, without building."""
    source = Path(file) if Path(file).is_file() else domain_source(file)
    if not _is_config(source):
        _check_domain(source, (seed or 0, scale or 1), kind or (), parts=parts)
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
        domain = _check_domain(path, rows, kind or (), prove=not config.roles.filler)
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
    source: Path, rows: tuple[int, float], kinds: Sequence[str], *, prove: bool = True, parts: bool = False
) -> "Domain":
    """`rows` are a seed and a scale. Tasks cannot be proved on them if a model is to write them."""
    from ebench.checking import checked_document, tried_on_rows
    from ebench.domain.kept import data_file
    from ebench.tasks.advice import advice
    from ebench.tasks.catalog import Catalog
    from ebench.tasks.kinds.registry import KINDS
    from ebench.tasks.kinds.trying import declared_kinds

    domain, document = checked_document(source)
    lacks = {name: kind.lacks(domain) for name, kind in KINDS.items()}
    supported = [name for name in lacks if not lacks[name]]
    data, plain = data_file(domain, source), domain.for_kinds(["change"])
    tried = _kinds_to_try(domain, data, rows[1], kinds) if prove else []
    limits = tried_on_rows(domain, document, data, rows, tried, prove=prove)

    written = f", {len(domain.tasks)} written task{'s' * (len(domain.tasks) > 1)}" if domain.tasks else ""
    print(f"{source} is a valid domain: {len(domain.tables)} tables, {len(domain.tools)} tools{written}.")
    print(f"Kinds of task: {', '.join(supported) or 'none'}.")
    if tried:
        print(f"  Tried on rows: {', '.join(tried)}.")
    if prove and (untried := [kind for kind in declared_kinds(domain) if kind not in tried]):
        print(f"  Not tried on rows, which takes longer: {', '.join(untried)}. Add --kind all for that.")
    print(*(f"  {kind} tasks need {lack}.\n" for kind, lack in lacks.items() if lack), sep="", end="")
    if parts:
        print("\n".join(Catalog(plain).listing()))
    problems = [*limits, *advice(plain)]
    if notes := dict.fromkeys(document.message(note).replace("\n", " ") for note in problems):
        print("\nWhat would unlock more tasks:", *notes, sep="\n  ")
    return domain


def _kinds_to_try(domain: "Domain", data: Path | None, scale: float, named: Sequence[str]) -> list[str]:
    from ebench.building.mix import ALL
    from ebench.tasks.kinds.registry import KINDS
    from ebench.tasks.kinds.trying import declared_kinds, is_quick_to_try

    for name in (name for name in named if name != ALL):
        if name not in KINDS:
            raise InputError(f'--kind cannot be "{name}".\n{suggest(name, [*KINDS, ALL])}')
        if lack := KINDS[name].lacks(domain):
            raise InputError(f"{domain.name}: {name} tasks need {lack}.")
    declared = declared_kinds(domain)
    if named:
        return [kind for kind in declared if kind in named or ALL in named]
    return declared if declared and is_quick_to_try(domain, data, scale) else []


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
