"""Every kind, where the agent knows each tool, argument and field by another name than the domain's own."""

import json
import re

import pytest

from ebench.domain.faces import Face
from ebench.environment import Environment
from ebench.environment.face_problems import face_problems
from tests.agents.test_baselines import played
from tests.kinds.conftest import proved


def disguise(tool):
    """Cursors, an envelope, and a body around the arguments."""
    schema = tool.schema()["function"]["parameters"]
    own = [name for name in schema["properties"] if name != "page"]
    body = {
        "type": "object",
        "properties": {f"in-{name}": schema["properties"][name] for name in own},
        "required": [f"in-{name}" for name in schema["required"]],
    }
    paging = {"after": {"type": "string"}} if tool.spec.paged else {}
    return Face(
        name=tool.name.title().replace("_", "-"),
        parameters={
            "type": "object",
            "properties": {"body": body, **paging},
            "required": ["body"] * bool(body["required"]),
        },
        arguments={f"body.in-{name}": name for name in own} | dict.fromkeys(paging, "$cursor"),
        fields={f"row.{field.name}": field.name for field in tool.fields},
        result={"data": "$data"} | dict.fromkeys(paging, "$next"),
    )


@pytest.fixture(scope="module")
def faced(whole):
    plain = whole("starter")
    tools = {
        name: tool.spec.model_copy(update={"face": disguise(tool)}) for name, tool in plain.tools.items()
    }
    domain = plain.domain.model_copy(update={"tools": tools})
    assert not list(face_problems(domain))
    return Environment(domain, plain.path)


@pytest.mark.parametrize("kind", ["cases", "ask", "live", "plan"])
def test_baselines_get_the_verdicts_that_they_get_without_faces(whole, faced, kind):
    plain = whole("starter")
    for before, task in zip(proved(plain, kind, 3), proved(faced, kind, 3), strict=True):
        assert (task.instruction, len(task.reference)) == (before.instruction, len(before.reference))
        habits = {miss.habit for miss in before.near_misses if miss.habit}
        for name in ("reference", *habits):
            for mode in ("tools", "code", "search"):
                [(_, verdict)] = played(faced, task, name, mode=mode)
                assert verdict.passed == (name == "reference"), (name, mode, verdict)


@pytest.mark.parametrize("kind", ["cases", "ask", "live", "plan"])
def test_an_agent_reads_no_name_of_a_tool_that_it_does_not_have(faced, kind):
    declared = re.compile(rf"\b({'|'.join(faced.faces)})\b")
    for task in proved(faced, kind, 3):
        [(trial, _)] = played(faced, task, "reference")
        with task.episode(faced) as episode:
            assert not declared.findall(json.dumps([trial.messages, episode.tools]))
