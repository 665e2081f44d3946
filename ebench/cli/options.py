"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ebench.domain.modes import AGENT_MODES, Mode
from ebench.run_config import RunConfig, Settings

DEFAULT_OUT = Path("ebench-out")


def flag(
    name: str,
    metavar: str | None = None,
    *,
    setting: str | None = None,
    of: type[Settings] = RunConfig,
    repeats: bool = False,
    **limits: Any,
) -> Any:
    """The flag for a setting, which by default has the flag's name."""
    described = of.model_fields[setting or name.removeprefix("--").replace("-", "_")].description
    return Option(name, metavar=metavar, help=f"{described}{' Repeats.' * repeats}", **limits)


Out = Annotated[Path, Option("--out", metavar="DIR", help="The output folder.")]
ConfigFile = Annotated[
    Path | None, Option("--config", metavar="FILE", help="Default: ./benchmark.yaml, else the bundled one.")
]
To = Annotated[Path, Option("--to", metavar="FILE", dir_okay=False, help="The file to write.")]
Domains = Annotated[list[str] | None, flag("--domain", "D", setting="domains", repeats=True)]
Tasks = Annotated[int | None, flag("--tasks", "N")]
Kinds = Annotated[list[str] | None, flag("--kind", "K", setting="kinds", repeats=True)]
Levels = Annotated[str | None, flag("--level", "N|A-B", setting="levels")]
Questions = Annotated[int | None, flag("--questions", "N")]
Seed = Annotated[int | None, flag("--seed", "S")]
Scale = Annotated[float | None, flag("--scale", "X")]
Pinned = Annotated[str | None, flag("--build", "NAME")]
Author = Annotated[str | None, flag("--author", "MODEL")]
Budget = Annotated[float | None, flag("--budget", "USD")]
NoProbe = Annotated[bool, Option("--no-probe", help="Do not check first that each model returns tool calls.")]
AllowRealData = Annotated[bool, flag("--allow-real-data")]
Models = Annotated[list[str] | None, flag("--model", "M", setting="models", repeats=True)]
Agents = Annotated[list[str] | None, Option(metavar="MODULE:FUNCTION", help="A Python agent. Repeats.")]
Modes = Annotated[list[str] | None, flag("--mode", "|".join(AGENT_MODES), setting="modes", repeats=True)]
OneMode = Annotated[Mode, Option(help="How the agent reaches the tools.")]
Perturb = Annotated[list[str] | None, flag("--perturb", "P", repeats=True)]
MaxTurns = Annotated[int | None, flag("--max-turns", "N")]
Concurrency = Annotated[int | None, flag("--concurrency", "N")]
DryRun = Annotated[bool, flag("--dry-run")]
Label = Annotated[str | None, flag("--label", "L")]
ApiBase = Annotated[str | None, flag("--api-base", "URL")]


def listed(values: list[str] | None) -> list[str] | None:
    """A flag that repeats may also be given once, with its values joined by , or +."""
    return values and [name.strip() for given in values for name in given.replace("+", ",").split(",")]


def agent_names(models: list[str] | None, functions: list[str] | None) -> list[str]:
    from ebench.models.spec import PYTHON

    return [*(models or ()), *(PYTHON + name.removeprefix(PYTHON) for name in functions or ())]
