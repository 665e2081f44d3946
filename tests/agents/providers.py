"""A trial of any provider's model, on the loopback server."""

import asyncio

import pytest
import tenacity

from ebench.agents import Agent
from ebench.agents.loop import play
from ebench.models import client
from ebench.models.client import Client
from tests.agents.builds import shelf_task
from tests.agents.test_client import KEY

OPENAI, ANTHROPIC, GEMINI = "openai/gpt-4o", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-pro"
RESPONSES, BEDROCK = "openai/responses/gpt-5.5", "bedrock/us.anthropic.claude-sonnet-5"
OPENROUTER, OLLAMA, VLLM = "openrouter/org/test", "ollama_chat/test", "hosted_vllm/test"
HELLO = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello."}]
PRICES = {"input": 2, "cached": 0.5, "output": 10}
REPLY_COST = 0.0019


@pytest.fixture
def task(starter):
    return shelf_task(starter, 0)


@pytest.fixture
def agent(server, monkeypatch):
    monkeypatch.setenv("TEST_PROVIDER", KEY)
    # So that no library looks for a server or for credentials anywhere else.
    monkeypatch.setenv("OLLAMA_API_BASE", server.url)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    monkeypatch.setattr(client, "_backoff", tenacity.wait_none())
    return lambda model, **rest: Agent(model=model, api_base=server.url, api_key_env="TEST_PROVIDER", **rest)


@pytest.fixture
def run(server, starter, task, agent):
    def run(model, *responses, **settings):
        server.script(*responses)
        playing = agent(model, **settings)
        with task.episode(starter, playing.mode) as episode:
            trial = asyncio.run(play(playing, Client(playing), episode, task.id, 1))
        assert not server.objections
        return trial

    return run
