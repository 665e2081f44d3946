import json

import pytest
from jsonschema import Draft202012Validator

from ebench.domain import read_document
from tests.conftest import DOMAINS
from tests.domain.schemas import FOLDER, schemas


def faults(schema, data):
    validator = Draft202012Validator(json.loads((FOLDER / schema).read_text(encoding="utf-8")))
    return [error.json_path for error in validator.iter_errors(data)]


def test_the_published_schemas_are_current():
    published = {file.name: json.loads(file.read_text(encoding="utf-8")) for file in FOLDER.glob("*.json")}
    assert published == json.loads(json.dumps(schemas())), "Run: python -m tests.domain.schemas"


@pytest.mark.parametrize(
    "file", sorted(DOMAINS.parent.rglob("*.yaml")), ids=lambda f: f"{f.parent.name}/{f.name}"
)
def test_the_schemas_accept_the_bundled_yaml(file):
    schema = {DOMAINS.parent: "benchmark.json", DOMAINS: "domain.json"}.get(file.parent, "domain-file.json")
    assert faults(schema, read_document([file]).data) == []


def test_the_schemas_refuse_mistakes_and_allow_short_forms():
    assert faults("domain.json", {"tables": {"t": {"columns": {"id": None}}}}) == ["$"]
    assert faults("domain-file.json", {"tables": {"t": {"columns": {"id": {"type": "txt"}}}}})
    assert faults("domain-file.json", {"tools": {"t": {"kind": "get", "description": "", "tabel": "t"}}})
    assert faults("benchmark.json", {"trials": 0})
    assert not faults("benchmark.json", {"models": "openai/gpt-5", "modes": "code", "tasks": "1_000"})
