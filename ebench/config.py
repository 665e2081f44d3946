"""benchmark.yaml: what to build, and which agents to run on it."""

from collections.abc import Collection
from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ebench.agents.spec import Agent
from ebench.authoring.roles import Roles, served_at
from ebench.compute.settings import Compute
from ebench.domain import Document, Many, Section, read_document
from ebench.domain.kinds import KindName
from ebench.domain.modes import AgentMode
from ebench.environment.perturbations import Family
from ebench.models.spec import BASELINE, BASELINES, PYTHON, Count, Model, by_name
from ebench.run_config import RunConfig, Settings
from ebench.schedule import Nightly
from ebench.tasks.kinds.registry import habit_kinds
from ebench.tasks.levels import levels_in

CONFIG_NAME = "benchmark.yaml"


def _level_range(given: object) -> str:
    """One spelling for each range, so that another is not taken for an edit."""
    levels = levels_in(str(given))
    return f"{levels[0]}-{levels[-1]}" if len(levels) > 1 else str(levels[0])


class Config(Section):
    domains: Annotated[Many[str], Field(min_length=1)] = ("moba", "music", "meeting")
    """Bundled names, or paths."""
    tasks: Count = 120
    """Per domain, shared evenly among the kinds and levels."""
    kinds: Many[Literal[KindName, "all"]] = ()
    """Kinds of task. `all` stands for those that a domain supports. The default is change."""
    levels: Annotated[str, BeforeValidator(_level_range)] | None = None
    """One level, or a range such as 1-5. Level L takes about 2^(L-1) decisions."""
    questions: Annotated[int, Field(ge=0)] = 0
    """Read-only question tasks per domain, which are built and scored apart, as DOMAIN-questions."""
    seed: int = 0
    """One seed gives the same rows and tasks."""
    task_seed: int | None = None
    """Draws other tasks on the same rows. The default is `seed`."""
    scale: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1.0
    """Multiplies row counts."""
    build: str | None = None
    """A pinned build's name or id, or an archive, to run in place of building the domains."""
    models: Many[Annotated[Model, BeforeValidator(by_name)]] = ()
    """Names, or entries with settings. The default is the scripted baselines."""
    modes: Annotated[Many[AgentMode], Field(min_length=1)] = ("tools",)
    """Every model runs in each."""
    perturb: Many[Family] = ()
    """Families of perturbation, which every agent meets together."""
    perturb_seed: int = 0
    """One seed gives every agent the same perturbation."""
    trials: Count = 3
    """Of each task: the k of the metrics."""
    limit: Count | None = None
    """Run only this many of each domain's tasks."""
    max_turns: Count | None = None
    """Replies in one trial. The default, 100, grows to three for each reference call of a task with a level. A baseline has no limit."""
    concurrency: Count = 8
    """Trials in flight at once."""
    probe: bool = True
    """Check that a model returns tool calls before its first trial."""
    budget: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """US dollars for one command or launch."""
    allow_real_data: bool = False
    """Let a build of real rows go to a model that is not on this machine."""
    roles: Roles = Roles()
    """Models that write or check the data and the tasks."""
    compute: Compute = Compute()
    nightly: Nightly = Nightly()

    @model_validator(mode="after")
    def _workflows_unperturbed(self) -> Self:
        if self.perturb and "workflows" in self.modes:
            raise ValueError(
                "cannot perturb workflows mode, since workflows are written for the tools as they are"
            )
        return self

    @property
    def night_budget(self) -> float | None:
        return self.budget if self.nightly.budget is None else self.nightly.budget

    def agents(self, kinds: Collection[str] = ()) -> list[Agent]:
        """Every model in every mode. If none is named, the three baselines and the habits of these kinds."""
        habits = [BASELINE + habit for habit, kind in habit_kinds().items() if kind in kinds]
        agents = [
            Agent(
                **model.model_dump() | _revision(model),
                mode=mode,
                max_turns=self.max_turns,
                perturb=self.perturb,
                perturb_seed=self.perturb_seed,
            )
            for model in self.models or [Model(model=name) for name in (*BASELINES, *habits)]
            for mode in self.modes
        ]
        return list({agent.identity: agent for agent in agents}.values())

    def with_settings(self, settings: Settings) -> Self:
        """This config under a run's settings. Those that only a run can have, such as its label, are no part of it."""
        known = {*type(self).model_fields, "api_base", "author", "roles_api_base"}
        origin = "the command line" if isinstance(settings, RunConfig) else "the run config"
        return self.with_flags(origin, **settings.model_dump(include=known))

    def with_flags(
        self,
        origin: str = "the command line",
        *,
        api_base: str | None = None,
        author: str | None = None,
        teacher: str | None = None,
        roles_api_base: str | None = None,
        **flags: Any,
    ) -> Self:
        """This config under a command's flags, named as its keys are. None and [] mean "not given".

        `models` is a list of names, and a name that the config lists keeps its settings. So do
        `author` and `teacher`. `api_base` moves those, and `roles_api_base` every role.
        """
        data = self.model_dump() | {key: value for key, value in flags.items() if value not in (None, [], ())}
        if names := flags.get("models"):
            data["models"] = [
                entry
                for name in names
                for entry in [m.model_dump() for m in self.models if m.model == name] or [{"model": name}]
            ]
        if flags.get("concurrency") is not None:
            data["models"] = [entry | {"concurrency": None} for entry in data["models"]]
        if api_base is not None:
            data["models"] = [
                entry if entry["model"].startswith(PYTHON) else entry | {"api_base": api_base}
                for entry in data["models"]
            ]
        for role, name in {"author": author, "teacher": teacher}.items():
            if name is not None:
                entries = filter(None, (getattr(self.roles, role), *self.models))
                entry = next((m.model_dump() for m in entries if m.model == name), {"model": name})
                data["roles"][role] = entry | ({"api_base": api_base} if api_base else {})
        if roles_api_base is not None:
            data["roles"] = served_at(data["roles"], roles_api_base)
        return Document(data, dict.fromkeys(_locations(data), origin)).parse(type(self))


def _revision(model: Model) -> dict[str, Any]:
    if model.revision or not model.is_function:
        return {}
    from ebench.agents.functions import source_revision

    return {"revision": source_revision(model)}


def load_config(path: Path | None = None) -> Config:
    """Reads the given file, else ./benchmark.yaml, else the bundled one."""
    if path is None and not Path(CONFIG_NAME).exists():
        with as_file(files("ebench.configs") / CONFIG_NAME) as bundled:
            return load_config(bundled)
    path = path or Path(CONFIG_NAME)
    document = read_document([path])
    # A key with nothing after it is what commenting out its entries leaves.
    document.data = {key: value for key, value in document.data.items() if value is not None}
    config = document.parse(Config)
    if config.build and (archive := path.absolute().parent / config.build).is_file():
        config = config.model_copy(update={"build": str(archive)})
    if config.roles.prompts:
        prompts = str(path.absolute().parent / Path(config.roles.prompts).expanduser())
        config = config.model_copy(update={"roles": config.roles.model_copy(update={"prompts": prompts})})
    return config.model_copy(update={"domains": tuple(_beside(path, name) for name in config.domains)})


def _beside(config: Path, domain: str) -> str:
    """A path in a config is relative to that file. A bare word is a bundled name."""
    path = Path(domain).expanduser()
    if path.suffix.lower() in (".yaml", ".yml") or path.name != domain:
        return str(config.absolute().parent / path)
    return domain


def _locations(value: Any, at: tuple[str | int, ...] = ()) -> list[tuple[str | int, ...]]:
    if isinstance(value, list | tuple):
        value = dict(enumerate(value))
    inner = value.items() if isinstance(value, dict) else ()
    return [at, *(place for key, item in inner for place in _locations(item, (*at, key)))]
