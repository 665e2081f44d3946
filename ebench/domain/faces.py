"""A tool as the product's own agent knows it: its name, its schema, its paging and its replies."""

import builtins
import json
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import BeforeValidator

from ebench.domain.base import Section
from ebench.domain.json_schemas import JsonSchema, Path, flattened, inlined, properties_in, takes_null
from ebench.domain.scalars import as_json

POSITIONS = ("$page", "$offset", "$cursor")
PAGING = (*POSITIONS, "$size")
OF_A_PAGE = ("$total", "$has_more", "$next", "$page", "$offset", "$size")
OF_AN_ERROR = ("$message", "$status")

Template = Annotated[Any, BeforeValidator(as_json)]


def _schema(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else as_json(value)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"is not valid JSON: {error}") from None


@dataclass(frozen=True)
class Slot:
    """A place in the agent's arguments, and what it is mapped to."""

    path: Path
    schema: JsonSchema
    required: bool
    nullable: bool
    target: str | None


class Face(Section):
    """How the agent sees and calls a tool. Parts, oracles and witnesses go on using the tool as declared."""

    name: str | None = None
    """The name that the agent calls. The default is the tool's own."""
    parameters: Annotated[dict[str, Any], BeforeValidator(_schema)] = {"type": "object", "properties": {}}
    """The JSON Schema of its arguments, or that schema as JSON text. It is shown as it is, and enforced."""
    arguments: dict[str, str] = {}
    """For each of those, or a path such as `job.title`: the tool's own argument, or `$page`, `$offset`,
    `$cursor` or `$size`. A call that uses any other is refused."""
    fields: dict[str, str] = {}
    """For each field of a row, or a path such as `owner.id`: the tool's own field. The rest keep their names."""
    result: Template = "$data"
    """The reply, in which `$data` is the row or rows. A list also has `$total`, `$has_more`, `$next`, `$page`,
    `$offset` and `$size`."""

    @cached_property
    def schema_in_full(self) -> JsonSchema:
        """Raises BadReference."""
        whole: JsonSchema = inlined(self.parameters, self.parameters)
        return whole

    @cached_property
    def slots(self) -> dict[str, Slot]:
        """By dotted path. What lies inside a mapped object has none."""
        found: dict[Path, Slot] = {}
        for path, schema, required in properties_in(self.schema_in_full):
            if len(path) == 1 or (path[:-1] in found and not found[path[:-1]].target):
                found[path] = Slot(
                    path, flattened(schema), required, takes_null(schema), self.arguments.get(".".join(path))
                )
        return {".".join(path): slot for path, slot in found.items()}

    def slot_for(self, *targets: str) -> Slot | None:
        return next((slot for slot in self.slots.values() if slot.target in targets), None)

    def path_of(self, argument: str) -> str:
        """What the agent calls one of the tool's own arguments."""
        return ".".join(map(str, slot.path)) if (slot := self.slot_for(argument)) else argument

    @cached_property
    def first_page(self) -> int:
        schema = slot.schema if (slot := self.slot_for("$page")) else {}
        return 0 if schema.get("default", schema.get("minimum")) == 0 else 1

    @cached_property
    def nulls(self) -> tuple[Path, ...]:
        """Arguments that must be sent though they have no value, as in OpenAI's strict mode."""
        schemas: dict[Path, JsonSchema] = {(): flattened(self.schema_in_full)}
        schemas |= {slot.path: slot.schema for slot in self.slots.values() if slot.required}
        return tuple(
            slot.path
            for slot in self.slots.values()
            if not slot.required and slot.path[-1] in schemas.get(slot.path[:-1], {}).get("required", ())
        )


def python_name(name: str) -> str:
    """What code calls a tool: `list-jobs` is `list_jobs`, and `import` is `import_`."""
    plain = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)
    return plain + "_" * (keyword.iskeyword(plain) or hasattr(builtins, plain))


def placeholders(
    template: Any, at: tuple[str | int, ...] = ()
) -> Iterator[tuple[str, tuple[str | int, ...]]]:
    """Each text that starts with `$`, and its place."""
    if isinstance(template, dict | list):
        for key, inner in template.items() if isinstance(template, dict) else enumerate(template):
            yield from placeholders(inner, (*at, key))
    elif isinstance(template, str) and template.startswith("$"):
        yield template, at


def filled(template: Any, values: dict[str, Any]) -> Any:
    if isinstance(template, dict):
        return {key: filled(inner, values) for key, inner in template.items()}
    if isinstance(template, list):
        return [filled(inner, values) for inner in template]
    return values.get(template, template)
