"""The manual's reference page, from the code. `python -m tests.reference` writes it again."""

import json
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import dagster as dg
from pydantic import BaseModel
from typer.main import get_command

from ebench.cli.app import app
from ebench.config import Config
from ebench.domain import Domain
from ebench.models.spec import Model
from ebench.pipelines.assembly import assemble

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
OPENING = """\
# Reference

[Commands](#commands), [flags](#flags), the keys of [`benchmark.yaml`](#benchmarkyaml) and of
[a domain](#a-domain), and [Dagster's names](#dagster). The other pages show how to use them.
`python -m tests.reference` writes this page from the code, so change the code and not the page.
"""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join((cell or "").split()).replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def choices(annotation):
    """The only values that a type allows, if it names them."""
    if get_origin(annotation) is Literal:
        return [str(value) for value in get_args(annotation)]
    return [value for inner in get_args(annotation) for value in choices(inner)]


def shown(default):
    """A default as YAML, or nothing for one that only means "not given"."""
    if isinstance(default, BaseModel) or default in (None, "", (), [], {}):
        return ""
    return "`" + json.dumps(default, default=str).replace('"', "") + "`"


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def command_rows():
    for name, command in commands(get_command(app)):
        arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
        yield [f"`{' '.join(['ebench', name, *arguments])}`", command.help]


def flag_rows():
    users = {}
    for name, command in commands(get_command(app)):
        types = get_type_hints(command.callback)
        for flag in (each for each in command.params if each.param_type_name == "option" and not each.hidden):
            usage = f"`{flag.opts[0]} {flag.metavar or '|'.join(choices(types[flag.name]))}".strip() + "`"
            default = "required" if flag.required else "" if flag.is_flag else shown(flag.default)
            users.setdefault((usage, default, flag.help or ""), []).append(name)
    return [[usage, listed(names), *rest] for (usage, *rest), names in sorted(users.items())]


def inner_sections(annotation, place):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation, place
    for inner in get_args(annotation):
        yield from inner_sections(inner, f"{place}.NAME" if get_origin(annotation) is dict else place)


def sections(model, place="", found=None):
    """Each kind of mapping in a file, with the first place where it stands."""
    found = {} if found is None else found
    if model not in found:
        found[model] = place
        for key, field in keys(model).items():
            for inner, at in inner_sections(field.annotation, f"{place}.{key}".lstrip(".")):
                sections(inner, at, found)
    return found


def is_role(model):
    return Model in model.__bases__


def keys(model):
    """Its fields by their names in YAML. Those that a role shares with every model stand once, there."""
    shared = Model.model_fields if is_role(model) else ()
    return {field.alias or name: field for name, field in model.model_fields.items() if name not in shared}


def key_table(model, places):
    rows = []
    for key, field in keys(model).items():
        meaning = [field.description or ""]
        if values := choices(field.annotation):
            meaning.append(f"Takes {listed(values)}.")
        for place in (places[inner] for inner, _ in inner_sections(field.annotation, "") if inner in places):
            meaning.append(f"A mapping here has the keys of [`{place}`](#{place.replace('.', '').lower()}).")
        # The reader supplies a domain's name.
        required = field.is_required() and (model, key) != (Domain, "name")
        default = "" if field.is_required() else shown(field.get_default(call_default_factory=True))
        rows.append([f"`{key}`", "required" if required else default, " ".join(meaning)])
    return table(["Key", "Default", "Meaning"], rows)


def file_tables(root):
    places = sections(root)
    for model, place in places.items():
        if place:
            yield f"### `{place}`\n"
        if is_role(model):
            yield "It also takes the keys of an entry of [`models`](#models).\n"
        yield key_table(model, places)


def dagster_tables():
    definitions = assemble("ebench-out", str(PAGE.parents[1] / "configs" / "benchmark.yaml"))
    graph = definitions.resolve_asset_graph()
    assets = [graph.get(key) for key in graph.toposorted_asset_keys]
    yield table(["Asset", "Is"], [[f"`{each.key.path[-1]}`", each.description] for each in assets])
    checks = [graph.get_check_spec(key) for asset in assets for key in sorted(asset.check_keys)]
    yield table(
        ["Asset", "Check", "Blocks", "Demands"],
        [
            [f"`{c.asset_key.path[-1]}`", f"`{c.name}`", "yes" if c.blocking else "no", c.description]
            for c in checks
        ],
    )
    kinds = {"job": definitions.jobs, "schedule": definitions.schedules, "sensor": definitions.sensors}
    yield table(
        ["Name", "Kind", "Does"],
        [[f"`{each.name}`", kind, each.description] for kind, found in kinds.items() for each in found],
    )
    configs = {f"resources.{name}": type(resource) for name, resource in definitions.resources.items()}
    for asset in definitions.assets:
        if isinstance(asset, dg.AssetsDefinition):
            function = asset.op.compute_fn.decorated_fn
            if config := get_type_hints(function).get("config"):
                configs[f"ops.{asset.op.name}"] = config
    for place, config in configs.items():
        yield f"### `{place}.config`\n"
        if config.__doc__:
            yield " ".join(config.__doc__.split()) + "\n"
        yield key_table(config, {})


def page():
    return "\n".join(
        [
            OPENING,
            "## Commands\n",
            table(["Command", "Does"], command_rows()),
            "## Flags\n",
            table(["Flag", "For", "Default", "Meaning"], flag_rows()),
            "## benchmark.yaml\n",
            *file_tables(Config),
            "## A domain\n",
            *file_tables(Domain),
            "## Dagster\n",
            *dagster_tables(),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
