"""The JSON Schemas for editors. `python -m tests.domain.schemas` writes them again."""

import json
from pathlib import Path

from pydantic.json_schema import GenerateJsonSchema

from ebench.config import Config
from ebench.domain import Domain
from ebench.models.spec import by_name

FOLDER = Path(__file__).parents[2] / "docs" / "schemas"
NUMERAL = {"type": "string", "pattern": "^[-+]?[0-9_.]+([eE][-+]?[0-9]+)?$"}


class AsWritten(GenerateJsonSchema):
    """Allows the short and loose forms that the reader does."""

    def field_title_should_be_set(self, schema):
        return False

    def str_schema(self, schema):
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def int_schema(self, schema):
        return {"anyOf": [super().int_schema(schema), NUMERAL]}

    def float_schema(self, schema):
        return {"anyOf": [super().float_schema(schema), NUMERAL]}

    def bool_schema(self, schema):
        return {"enum": [True, False, "yes", "no", "on", "off"]}

    def default_schema(self, schema):
        found = super().default_schema(schema)
        default = {"default": found.pop("default")} if "default" in found else {}
        return {"anyOf": [found, {"type": "null"}], **default}

    def model_schema(self, schema):
        found = super().model_schema(schema)
        return found if "required" in found else found | {"type": ["object", "null"]}

    def function_before_schema(self, schema):
        found = super().function_before_schema(schema)
        if found.get("type") == "array":
            return {"anyOf": [found, found["items"]]}
        if schema["function"]["function"] is by_name:
            return {"anyOf": [found, {"type": "string"}]}  # a model, written as its name
        return found

    def tagged_union_schema(self, schema):
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}


def schemas():
    domain, config = (model.model_json_schema(schema_generator=AsWritten) for model in (Domain, Config))
    found = {
        "domain.json": domain
        | {"required": [], "anyOf": [{"required": ["now", "tables"]}, {"required": ["include"]}]},
        "domain-file.json": domain | {"required": [], "title": "One file of a domain's folder"},
        "benchmark.json": config,
    }
    return {name: {"$schema": AsWritten.schema_dialect, **schema} for name, schema in found.items()}


if __name__ == "__main__":
    for name, schema in schemas().items():
        (FOLDER / name).write_text(json.dumps(schema, indent=1) + "\n", encoding="utf-8")
