"""What a domain's partition key stands for: its YAML, and how much to build from it."""

import os
from pathlib import Path

from ebench.authoring.prompting import read_overrides
from ebench.authoring.roles import Roles
from ebench.building.locks import domain_lock
from ebench.building.mix import Mix, Share, is_mixed, mix_of, refuse_roles
from ebench.config import Config
from ebench.configs import bundled_domains, domain_source
from ebench.domain import Domain, read_domain
from ebench.errors import InputError
from ebench.run_config import BuildSettings
from ebench.store.files import Stored, digest, if_intact, restore, save, slug
from ebench.store.folder import Folder
from ebench.tasks.levels import levels_in
from ebench.tasks.task import QUESTION

_SPEC = "recipe.json"


class BuildSpec(Stored):
    name: str
    source: str
    """A bundled name, or a path from the output folder."""
    tasks: int
    seed: int
    scale: float
    configured: str
    """A hash of what the config file said at the time. Flags hold until it says something else."""
    kind: str = "change"
    """`question` for a domain's questions, which are built apart."""
    kinds: tuple[str, ...] = ()
    levels: str | None = None
    task_seed: int | None = None
    roles: Roles = Roles()
    prompts: dict[str, str] = {}
    """The user's own texts."""
    shares: tuple[Share, ...] = ()
    """Exactly these, in place of `kinds` and `levels`. Such a build never becomes the current one."""
    spared: tuple[str, ...] = ()
    """The ids of tasks that it must not have."""

    @property
    def mixed(self) -> bool:
        return bool(self.shares) or is_mixed(self.kinds, self.levels)

    @property
    def draw_seed(self) -> int:
        return self.seed if self.task_seed is None else self.task_seed

    def mix(self, domain: Domain) -> Mix:
        """Raises InputError if the domain, or a role, does not allow what is asked for."""
        if self.shares:
            return Mix(self.shares, tuple(dict.fromkeys(share.kind for share in self.shares)))
        if not self.mixed:
            return Mix((Share(self.kind, None, self.tasks),))
        mix = mix_of(domain, self.kinds, levels_in(self.levels), self.tasks)
        refuse_roles(self.roles, mix.shares)
        return mix

    def path(self, folder: Folder) -> Path:
        is_path = self.source.startswith("./")
        return domain_source(os.path.normpath(folder.root / self.source) if is_path else self.source)


def domain_json(domain: Domain, only: set[str] | None = None) -> str:
    """A domain without its comments and layout. The order of its keys has meaning, and is kept."""
    return domain.model_dump_json(exclude_unset=True, by_alias=True, include=only)


def build_specs(folder: Folder) -> dict[str, BuildSpec]:
    """One that is damaged is left out, so that it is registered again."""
    found = (if_intact(file, BuildSpec) for file in sorted(folder.root.glob(f"domains/*/{_SPEC}")))
    return {spec.name: spec for spec in found if spec}


def spec_of(folder: Folder, name: str) -> BuildSpec:
    if not (file := folder.domain_path(name) / _SPEC).is_file():
        raise InputError(
            f'{folder.root} knows no domain "{name}".\nList it in the config, or run `ebench build`.'
        )
    return restore(file, BuildSpec)


def specs_for(folder: Folder, config: Config, unflagged: Config) -> list[BuildSpec]:
    """A spec for each of the config's domains. Two domains never share a name in one output folder."""
    known = build_specs(folder)
    specs: dict[str, BuildSpec] = {}
    prompts = read_overrides(config.roles.prompts)
    for entry in config.domains:
        source = domain_source(entry)
        domain, _ = read_domain(source)
        name = slug(domain.name)
        spec = BuildSpec(
            name=name,
            source=source_name(folder, source),
            tasks=config.tasks,
            kinds=config.kinds,
            levels=config.levels,
            seed=config.seed,
            task_seed=config.task_seed,
            scale=config.scale,
            configured=digest(
                unflagged.tasks,
                unflagged.questions,
                unflagged.seed,
                unflagged.scale,
                unflagged.roles.for_domain(name).model_dump_json(),
                prompts,
                *unflagged.model_dump(
                    include={"kinds", "levels", "task_seed"}, exclude_defaults=True
                ).items(),
            ),
            roles=config.roles.for_domain(name),
            prompts=prompts,
        )
        if filler := spec.roles.filler:
            from ebench.fill.intake import chosen_columns

            chosen_columns(domain, filler.writes[name])
        if (earlier := specs.get(name) or known.get(name)) and _is_another(folder, earlier, spec, domain):
            raise InputError(
                f'{source}: the name "{name}" already stands for {earlier.path(folder)} in {folder.root}.\n'
                "Give one of them another `name:`, or use another --out."
            )
        specs[name] = spec
        if config.questions:
            asking = {"name": questions_name(name), "tasks": config.questions, "kind": QUESTION}
            specs[questions_name(name)] = spec.model_copy(
                update=asking | {"kinds": (), "levels": None, "roles": Roles(filler=spec.roles.filler)}
            )
    return list(specs.values())


def apply_settings(folder: Folder, name: str, settings: BuildSettings, unflagged: Config) -> None:
    """Does to a known domain's spec what the same flags of `ebench build` do. With none given, it stays."""
    if not settings.given():
        return
    known = spec_of(folder, name)
    config = unflagged.with_settings(settings).model_copy(update={"domains": (str(known.path(folder)),)})
    if known.kind == QUESTION:
        config = config.model_copy(update={"questions": config.questions or known.tasks})
    specs = {spec.name: spec for spec in specs_for(folder, config, unflagged)}
    if name not in specs:
        raise InputError(
            f'{known.path(folder)} is no longer named "{name}".\nLaunch "{next(iter(specs))}" instead.'
        )
    # A domain's run also offers its questions as a partition. A run of those leaves the domain alone.
    for spec in [specs[name]] if known.kind == QUESTION else specs.values():
        register_spec(folder, spec)


def questions_name(domain: str) -> str:
    return f"{domain[:50]}-questions"


def register_spec(folder: Folder, spec: BuildSpec) -> None:
    """Waits for a build of the domain that is under way."""
    with domain_lock(folder, spec.name):
        save(folder.domain_path(spec.name) / _SPEC, spec)


def _is_another(folder: Folder, earlier: BuildSpec, spec: BuildSpec, domain: Domain) -> bool:
    """A file that was moved, copied or renamed is still the same domain."""
    if earlier.source == spec.source:
        return False
    try:
        other, _ = read_domain(earlier.path(folder))
    except InputError:
        return False
    return slug(other.name) == spec.name and domain_json(other) != domain_json(domain)


def source_name(folder: Folder, source: Path) -> str:
    for name, path in bundled_domains().items():
        if path == source.resolve():
            return name
    # A link keeps its own name, because a domain is named after its file.
    located = source.resolve() if source.is_dir() else source.parent.resolve() / source.name
    return "./" + Path(os.path.relpath(located, folder.root)).as_posix()
