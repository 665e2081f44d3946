"""The formats of `--tools`, and files that cannot be used."""

import json
import socket

import pytest

from ebench.errors import InputError
from ebench.importing.apis import read_api
from tests.importing.apis.conftest import HERE, imported

DEFINED = json.loads((HERE / "board.functions.json").read_text())
LISTED = [
    {"name": f["name"], "description": f["description"], "inputSchema": f["parameters"]} for f in DEFINED
]


def saved(folder, content):
    (folder / "tools.yaml").write_text(content if isinstance(content, str) else json.dumps(content))
    return folder / "tools.yaml"


def posting(schema, **schemas):
    body = {"content": {"application/json": {"schema": schema}}}
    return {
        "openapi": "3.1.0",
        "paths": {"/jobs": {"post": {"requestBody": body}}},
        "components": {"schemas": schemas},
    }


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "function", "function": function} for function in DEFINED],
        {"tools": [{"type": "function", **function} for function in DEFINED]},
        {"tools": LISTED},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": LISTED}},
    ],
)
def test_every_shape_of_a_list_gives_the_same_tools(tmp_path, content):
    assert read_api(saved(tmp_path, content)) == read_api(HERE / "board.functions.json")


def test_a_body_that_cannot_stand_beside_the_parameters_is_one_argument(tmp_path):
    either = {"oneOf": [{"properties": {"a": {"const": 1}}}, {"type": "array", "prefixItems": [True]}]}
    [operation] = read_api(saved(tmp_path, posting(ref("A"), A=either))).operations
    assert (operation.name, operation.parameters["properties"]) == ("post_jobs", {"body": either})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (posting(ref("A"), A=ref("B"), B=ref("A")), r"POST /jobs has a \$ref that loops: .*A -> .*B -> .*A"),
        (posting(ref("A"), A={"properties": {"parent": ref("A")}}), r"POST /jobs has a \$ref that loops"),
        (posting({"$ref": "common.yaml#/Job"}), "'common.yaml#/Job', outside the file"),
        (posting(ref("Gone")), "which is not in the file"),
        (posting({"$ref": ["a"]}), "outside the file"),
        (
            posting(ref("0"), **{str(n): {"allOf": [ref(n + 1)] * 9} for n in range(9)}, **{"9": {}}),
            "beyond the limit",
        ),
        (
            [{"name": "a", "parameters": {"type": "object", "not": {"$ref": "#"}}}],
            r"of a has a \$ref that loops",
        ),
        ([{"name": "a", "parameters": {"type": "object", "required": "b"}}], "not a valid JSON Schema"),
        ([{"name": "a", "parameters": {"type": "array"}}], "must have the type object"),
        ([{"name": "a-b"}, {"name": "a_b"}], "one name in code"),
        ([{"name": "decline"}], "cannot be a tool's name"),
        ([{"description": "b"}], "tool 1 has no name"),
        ({"swagger": "2.0"}, "only OpenAPI 3"),
        ({"openapi": "3.0.0", "paths": ["/jobs"]}, "paths has"),
        ([], "no tools"),
        ("", "not a description of tools"),
        ("a: [", "not valid JSON or YAML"),
        ("&a [*a]", "beyond the limit"),
        ("[" * 5000, "beyond the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and 0 < len(value) < 40 else "",
)
def test_a_file_that_cannot_be_used_is_named_and_nothing_is_written(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"tools.yaml: .*{cause}"):
        imported(tmp_path, saved(tmp_path, content))
    assert [path.name for path in tmp_path.iterdir()] == ["tools.yaml"]


def test_what_a_provider_may_refuse_is_noted(tmp_path):
    tools = [{"name": "jobs.list"}, {"type": "web_search"}, *({"name": f"t{n}"} for n in range(128))]
    left_out, many, dotted = read_api(saved(tmp_path, tools)).notes
    assert "web_search" in left_out and "129 tools" in many and dotted.endswith("jobs.list.")


def test_a_ref_to_a_server_is_not_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/job.json"
        with pytest.raises(InputError, match="Nothing is fetched"):
            read_api(saved(tmp_path, posting({"properties": {"a": {"$ref": address}}})))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
