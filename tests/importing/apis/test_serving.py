"""A product's own tools over MCP, with the official client."""

import json
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from ebench.store import Folder
from tests.agents.builds import publish_tasks
from tests.importing.apis.test_reading import LISTED
from tests.importing.apis.test_tasks import proved
from tests.serving.conftest import refusal, solve


@pytest.mark.slow
def test_a_client_sees_the_tools_word_for_word_and_solves_a_task(functions, tmp_path):
    [task] = proved(functions, "change", 1)
    publish_tasks(Folder(tmp_path), functions, [task])
    flags = ["serve", "--domain", "starter", "--agent", "mine", "--out", str(tmp_path), "--task", task.id]

    async def use():
        async with Client(
            StdioServerParameters(command=sys.executable, args=["-m", "ebench", *flags])
        ) as client:
            tools = (await client.list_tools()).tools
            shown = [json.loads(tool.model_dump_json(by_alias=True, exclude_unset=True)) for tool in tools]
            assert [tool for tool in LISTED if tool not in shown] == []
            assert "nothing was done" in await refusal(client, "import", jobs=[])
            assert (await solve(client, task))["passed"]

    anyio.run(use)
