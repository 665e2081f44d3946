import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from mcp import StdioServerParameters

from ebench.running.outside import outside_series
from tests.agents.builds import build, folder  # noqa: F401


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def series(folder, build):  # noqa: F811
    return outside_series(folder, build, "mine", "tools")


def _command(out, flags):
    """OTHER_EBENCH names the command of an installation with another version of the SDK."""
    ebench = [other] if (other := os.environ.get("OTHER_EBENCH")) else [sys.executable, "-m", "ebench"]
    return [*ebench, "serve", "--domain", "starter", "--agent", "mine", "--out", str(out.root), *flags]


@pytest.fixture
def stdio(folder, build):  # noqa: F811
    def parameters(*flags):
        program, *arguments = _command(folder, flags)
        return StdioServerParameters(command=program, args=arguments)

    return parameters


@pytest.fixture
def http(folder, build):  # noqa: F811
    """Starts the command on a free loopback port, and gives its address and its log."""

    @contextmanager
    def running(flags, token):
        command = [*_command(folder, flags), "--http", "0"]
        variables = os.environ | {"EBENCH_TOKEN": token}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=variables) as server:
            try:
                line = server.stderr.readline()
                assert " at http://127.0.0.1:" in line, line + server.stderr.read()
                yield line.split()[-1], server.stderr
            finally:
                server.kill()

    with ExitStack() as stack:
        yield lambda *flags, token="": stack.enter_context(running(flags, token))


async def ask(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return json.loads(result.content[0].text)["error"]


async def solve(client, task, **handle):
    for call in task.reference:
        await ask(client, call.tool, **call.arguments, **handle)
    return await ask(client, "finish", **handle)
