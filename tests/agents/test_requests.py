"""What goes to a provider, and with which key."""

import asyncio
import json
import os
import socket
from contextlib import suppress
from dataclasses import replace
from unittest.mock import patch

import pytest

from ebench.agents import Agent
from ebench.errors import InputError
from ebench.models.client import Client
from ebench.models.destinations import key_notice, key_variable
from ebench.models.protocol import NoReply
from ebench.store.series import Series
from ebench.training.trace_sets import passing_trials
from tests.agents.builds import publish_tasks
from tests.agents.providers import (
    ANTHROPIC,
    BEDROCK,
    GEMINI,
    HELLO,
    OLLAMA,
    OPENAI,
    OPENROUTER,
    RESPONSES,
    VLLM,
    agent,
    run,
    task,
)
from tests.agents.servers import call, says
from tests.agents.test_client import solving

__all__ = ["agent", "run", "task"]
LOOK = call("list_my_shelves", {})
DETAILS = [{"type": "reasoning.encrypted", "data": "c2lnbmVk"}]


@pytest.fixture
def environ(monkeypatch):
    """Without keys and addresses. Whatever a .env sets is undone afterwards."""
    secret = ("_KEY", "_TOKEN", "_API_BASE", "_BASE_URL")
    kept = {name: value for name, value in os.environ.items() if not name.endswith(secret)}
    with patch.dict(os.environ, kept, clear=True):
        yield os.environ


@pytest.mark.parametrize(
    ("model", "parameters"),
    [(RESPONSES, {}), ("gpt-5.5-pro", {}), ("openai/gpt-5.5", {"reasoning_effort": "low"})],
)
def test_no_tool_is_strict_on_the_responses_api(run, server, model, parameters):
    assert run(model, parameters=parameters).stop_reason == "finished"
    assert {tool["strict"] for tool in server.requests[0]["tools"]} == {False}


def test_a_provider_without_that_api_is_not_told_of_strictness(run, server):
    run(VLLM)
    assert "strict" not in json.dumps(server.requests[0]["tools"])


@pytest.mark.parametrize(
    ("model", "reasoning"),
    [
        (OPENROUTER, {"reasoning": "Look first.", "reasoning_details": DETAILS}),
        (OPENROUTER, {"reasoning_details": DETAILS}),
        ("cerebras/test", {"reasoning": "Look first."}),
        ("groq/test", {"reasoning": "Look first."}),
        ("openai/test", {"reasoning": "Look first."}),
        (VLLM, {"reasoning": "Look first."}),
        (VLLM, {"reasoning_content": "Look first."}),
        ("deepseek/test", {"reasoning_content": "Look first."}),
    ],
)
def test_reasoning_goes_back_in_the_fields_that_it_came_in_and_no_others(run, server, model, reasoning):
    run(model, says("A look.", calls=[LOOK], **reasoning))
    sent = server.requests[1]["messages"][2]
    assert sent == {"role": "assistant", "content": "A look.", "tool_calls": [LOOK], **reasoning}


def test_geminis_signatures_stay_out_of_exported_call_ids(run, folder, starter, task):
    trial, build = run(GEMINI, solving(task)), publish_tasks(folder, starter, [replace(task, side="train")])
    Series.of(folder, build.fingerprint, Agent(model=GEMINI)).add(trial)
    [trace] = passing_trials(folder, build, GEMINI)
    ids = [made["id"] for made in trace.messages[2]["tool_calls"]]
    assert "__thought__" in json.dumps(trial.messages) and "__thought__" not in json.dumps(trace.messages)
    assert [message["tool_call_id"] for message in trace.messages[3:7]] == ids


def test_reasoning_in_tags_goes_back_to_cerebras_in_its_own_field(run, server):
    run("cerebras/test", says("<think>Look first.</think>A look.", calls=[LOOK]))
    sent = server.requests[1]["messages"][2]
    assert (sent["reasoning"], "reasoning_content" in sent) == ("Look first.", False)


@pytest.mark.parametrize(
    ("model", "parameters", "limit"),
    [
        (BEDROCK, {}, 128_000),
        ("bedrock/converse/us.amazon.nova-pro-v1:0", {}, 10_000),
        ("bedrock/zai.glm-5", {}, 100_000),
        (BEDROCK, {"max_tokens": 500}, 500),
        (BEDROCK, {"max_completion_tokens": 500}, 500),
        ("bedrock/converse/unlisted", {}, None),
    ],
)
def test_bedrock_gets_the_models_own_output_limit(agent, server, model, parameters, limit):
    asyncio.run(Client(agent(model, parameters=parameters)).reply(HELLO))
    assert server.requests[0]["inferenceConfig"].get("maxTokens") == limit


@pytest.mark.parametrize("model", [OPENAI, ANTHROPIC])
def test_a_connection_is_kept_alive(run, monkeypatch, model):
    kept_alive, connect = [], socket.socket.connect

    def connecting(own, address):
        kept_alive.append(bool(own.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)))
        return connect(own, address)

    monkeypatch.setattr(socket.socket, "connect", connecting)
    run(model)
    assert kept_alive == [True]


@pytest.mark.parametrize(
    ("settings", "variables", "notice"),
    [
        ({"api_base": "https://gateway.example/v1"}, {}, "OPENAI_API_KEY will be sent to gateway.example."),
        ({"api_base": "https://notopenai.com"}, {}, "sent to notopenai.com."),
        ({"api_base": "https://api.openai.com.example"}, {}, "sent to api.openai.com.example."),
        ({}, {"OPENAI_BASE_URL": "https://gateway.example"}, "sent to gateway.example."),
        ({"api_base": "https://gateway.example", "api_key_env": "MINE"}, {"MINE": "1"}, "key in MINE will"),
        ({"api_base": "https://gateway.example", "model": "gpt-5.5"}, {}, "OPENAI_API_KEY"),
        ({"api_base": "https://gateway.example", "model": VLLM}, {}, None),
        ({"api_base": "https://gateway.example"}, {"OPENAI_API_KEY": ""}, None),
        ({"api_base": "https://eu.api.openai.com/v1"}, {}, None),
        ({"api_base": "http://localhost:8000"}, {}, None),
        ({"api_base": "http://[::1]:8000"}, {}, None),
        ({"model": "cerebras/test"}, {}, "OPENAI_API_KEY will be sent to cerebras.ai."),
        ({"model": "cerebras/test"}, {"CEREBRAS_API_KEY": "1"}, None),
        ({}, {}, None),
    ],
)
def test_only_a_key_for_a_foreign_host_gets_a_notice(environ, settings, variables, notice):
    environ.update({"OPENAI_API_KEY": "sk-own"} | variables)
    line = key_notice(Agent(**{"model": OPENAI} | settings))
    assert notice in line if notice else line is None


@pytest.mark.parametrize(
    "model",
    [
        OPENAI,
        ANTHROPIC,
        GEMINI,
        OPENROUTER,
        VLLM,
        OLLAMA,
        *(
            f"{name}/test"
            for name in [
                "cerebras",
                "deepseek",
                "groq",
                "mistral",
                "together_ai",
                "lm_studio",
                "litellm_proxy",
                "xai",
                "fireworks_ai",
            ]
        ),
    ],
)
@pytest.mark.parametrize("has_own", [True, False])
def test_the_notice_names_the_variable_whose_key_is_sent(environ, agent, server, model, has_own):
    own = f"{model.partition('/')[0].removesuffix('_chat').upper()}_API_KEY"
    keys = {"OPENAI_API_KEY": "sk-first"} | ({own: "sk-second"} if has_own else {})
    environ.update(keys)
    playing = Agent(model=model, api_base=server.url, retries=0)
    with suppress(NoReply):
        asyncio.run(
            Client(playing).reply(
                HELLO, [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}]
            )
        )
    headers = "".join(map(str, server.headers))
    assert key_variable(playing) == next((name for name, key in keys.items() if key in headers), None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_dotenv_file_is_read_as_it_was_saved(environ, server, tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_bytes("MY_KEY=sk-saved\r\n# clé\r\n".encode(encoding))
    asyncio.run(Client(Agent(model=OPENAI, api_base=server.url, api_key_env="MY_KEY")).reply(HELLO))
    assert server.headers[0]["Authorization"] == "Bearer sk-saved"


def test_a_dotenv_file_in_latin_1_is_named_with_its_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_bytes("MY_KEY=sk-saved\n# clé\n".encode("latin-1"))
    with pytest.raises(InputError, match=r"\.env:2: this is not UTF-8"):
        Client(Agent(model=OPENAI))


def test_a_folder_named_dotenv_is_passed_over(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").mkdir()
    assert run(OPENAI).stop_reason == "finished"
