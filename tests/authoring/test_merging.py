"""A fragment of YAML merged into a domain's text."""

import pytest
import yaml

from ebench.authoring.drafter.merging import merged
from ebench.errors import InputError
from tests.conftest import DOMAINS

BASE = """\
# The header.
name: shop

tables:
  # About jobs.
  jobs:
    rows: {per: firm_id, range: [1, 2]}
    columns:
      id: {generated: true}  # opaque
      code: {default: 010, fill: {faker: word}}
    checks:
      - id > 0

# About tools.
tools:
  count:
    query: |-
      SELECT 1
      # not a comment

    description: Zählt 🙂.
"""


def read(text):
    return yaml.load(text, yaml.BaseLoader)


@pytest.mark.parametrize(
    ("fragment", "old", "new"),
    [
        ("name: mall", "name: shop", "name: mall"),
        ("tables: {jobs: {rows: {sql: SELECT 1}}}", "{per: firm_id, range: [1, 2]}", "{sql: SELECT 1}"),
        (
            "tables: {jobs: {columns: {code: {fill: {choice: [no, 1.10]}}}}}",
            "{faker: word}",
            "{choice: [no, 1.10]}",
        ),
        ("tables:\n    jobs:\n        checks: null", "    checks:\n      - id > 0\n", ""),
        ("tables:\n jobs:\n  checks:\n  - id > 1\n", "      - id > 0", "    - id > 1"),
        ("  tools:\r\n    count: {description: 'null'}\r\n", "Zählt 🙂.", "'null'"),
        ('{"tools": {"more": {"a": "é", "b": 2}}}', "🙂.\n", '🙂.\n  "more": {"a": "é", "b": 2}\n'),
        ("tables: {jobs: {columns: {gone: ~}}}", "", ""),
        (
            "tables:\n  jobs:\n    columns:\n      code:\n        description: One, two",
            "code: {default: 010, fill: {faker: word}}",
            "code:\n        default: 010\n        fill: {faker: word}\n        description: One, two",
        ),
    ],
)
def test_only_what_a_fragment_names_changes(fragment, old, new):
    assert merged(BASE, fragment) == BASE.replace(old, new)


@pytest.mark.parametrize("style", [{}, {"default_flow_style": True}, {"default_style": "|"}, {"indent": 7}])
def test_a_whole_domain_reads_the_same_however_its_fragment_is_laid_out(style):
    starter = read((DOMAINS / "starter.yaml").read_text())
    fragment = yaml.dump(yaml.safe_load(yaml.dump(starter, Dumper=Unaliased)), width=60, **style)
    once = merged("name: x\n", fragment)
    assert read(merged(once, fragment)) == read(once) == {"name": "x"} | starter


class Unaliased(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


@pytest.mark.parametrize(
    ("fragment", "message"),
    [
        ("a: 1\nb: {n} stars", "Line 2 of the fragment: this is not valid YAML"),
        ("a: &one 1\nb: *one", "anchors, aliases and tags"),
        ("a: !include other.yaml", "anchors, aliases and tags"),
        ("tables: {jobs: {description: Open, or filled}}", '"or filled" has no value'),
        ("tools:\nname: mall", '"tools" has no value'),
        ("a: 1\na: 2", "a is set twice"),
        ("a: {{n}: 2}", "a key must be text"),
        ("? a\n: 1", "a key must be text"),
        ("- a", "should hold keys with values"),
        ("# nothing", "should hold keys with values"),
        ("a: 1\n---\nb: 2", "not valid YAML"),
        ("a: \x00", "not valid YAML"),
        ("a: " + "[" * 40, "nest deeper"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fragment_that_cannot_be_merged_is_refused_with_its_cause(fragment, message):
    with pytest.raises(InputError, match=message):
        merged(BASE, fragment)


def test_null_removes_a_parameter_and_a_faces_argument():
    text = "tools: {get: {parameters: {id: {}, tag: {}}, face: {arguments: {a: id, b: tag}}}}\n"
    fragment = "tools: {get: {parameters: {id: null}, face: {arguments: {a: null}, fields: {c: null}}}}"
    face = {"arguments": {"b": "tag"}, "fields": {}}
    assert read(merged(text, fragment)) == {"tools": {"get": {"parameters": {"tag": {}}, "face": face}}}
