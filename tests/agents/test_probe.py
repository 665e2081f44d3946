"""What happens before any money is spent on trials."""

import asyncio

import pytest

from ebench.agents import Agent
from ebench.agents.batch import play_all
from ebench.agents.context import context_size, context_warning
from ebench.agents.probe import PROBE_TOOL, TRIES
from ebench.config import Config
from tests.agents.builds import shelf_task
from tests.agents.servers import call, fails, says


@pytest.fixture
def task(starter):
    return shelf_task(starter, 0)


@pytest.fixture
def run(server, starter, task):
    def run(trials=2, model="openai/test"):
        kept, agent = [], Agent(model=model, api_base=server.url, api_key_env="TEST_PROVIDER", retries=0)
        work = [(task, number + 1) for number in range(trials)]
        return asyncio.run(play_all(agent, starter, work, kept.append, 2, probing=True)), kept

    return run


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("TEST_PROVIDER", "sk-test-0123456789")


@pytest.mark.parametrize("model", ["openai/test", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-pro"])
def test_one_probe_comes_before_the_trials(run, server, model):
    stopped, kept = run(model=model)
    assert (stopped, len(server.probes)) == (None, 1)
    assert [(t.stop_reason, t.evaluated) for t in kept] == [("probe", False), *[("finished", True)] * 2]


@pytest.mark.parametrize(
    ("reply", "advice", "probes"),
    [
        (says(f'<tool_call>{{"name": "{PROBE_TOOL}"}}</tool_call>'), "Turn on tool calling", TRIES),
        (says(calls=[call(PROBE_TOOL, "")]), "tool parser", TRIES),
        (says("Let me think", finish="length"), "max_tokens", TRIES),
        (fails(400, "Unsupported value: temperature"), "temperature", 1),
        (fails(400, "This model's maximum context length is 16 tokens."), "context", 1),
        (fails(401), "Check the key", 1),
    ],
)
def test_a_failed_probe_leaves_every_trial_not_evaluated(run, server, reply, advice, probes):
    server.probed = reply
    stopped, kept = run()
    assert advice in stopped and "\n" not in stopped
    assert [trial.stop_reason for trial in kept] == ["probe", "not_started", "not_started"]
    assert (len(server.probes), server.requests) == (probes, [])


def test_a_server_that_refuses_its_own_reply_in_a_history_is_found_out_by_the_probe(run, server):
    server.confirmed = fails(400, "property 'messages.1.assistant.thinking' is unsupported")
    stopped, kept = run()
    assert "second turn" in stopped and "is unsupported" in stopped
    assert ([trial.stop_reason for trial in kept], server.requests) == (["probe", *["not_started"] * 2], [])


def test_a_probe_keeps_what_was_billed_for_replies_that_were_broken_off(run, server):
    server.confirmed = says("Do", finish="abort")
    assert [usage.output_tokens for usage in run()[1][0].usage] == [10, 50]


def test_there_is_no_probe_without_work_or_for_a_baseline(run, server):
    assert run(trials=0) == (None, [])
    assert len(run(model="baseline/idle")[1]) == 2
    assert not server.probes


def test_a_context_is_known_from_parameters_the_server_or_the_table(server):
    server.models = [{"id": "other", "max_model_len": 1}, {"id": "org/small", "max_model_len": 4096}]
    assert context_size(Agent(model="hosted_vllm/org/small", api_base=server.url)) == 4096
    assert context_size(Agent(model="openai/unlisted", api_base=server.url)) is None
    assert context_size(Agent(model="openai/gpt-4o")) == 128_000
    assert context_size(Agent(model="ollama_chat/qwen3", parameters={"num_ctx": 8192})) == 8192


@pytest.mark.parametrize("name", ["smollm2", "any-name"])
def test_llama_cpp_gives_the_context_that_it_was_started_with(server, name):
    server.models = [{"id": "smollm2", "owned_by": "llamacpp", "meta": {"n_ctx": 4096, "n_ctx_train": 8192}}]
    assert context_size(Agent(model=f"openai/{name}", api_base=server.url)) == 4096


@pytest.mark.parametrize(
    ("parameters", "warning"),
    [({"num_ctx": 200}, "200 tokens is too small for 1 of 1"), ({"num_ctx": 30_000}, None), ({}, "num_ctx")],
)
def test_only_a_context_that_may_be_too_small_gets_a_warning(starter, task, parameters, warning):
    line = context_warning(Agent(model="ollama_chat/qwen3", parameters=parameters), starter, [task, task])
    assert warning in line if warning else line is None


def test_limits_are_no_part_of_an_agents_identity():
    limited = Agent(model="openai/test", concurrency=2, requests_per_minute=30)
    assert limited.identity == Agent(model="openai/test").identity


def test_the_concurrency_flag_overrides_a_models_own():
    config = Config(models=[{"model": "openai/test", "concurrency": 2}])
    assert config.with_flags(trials=1).agents()[0].concurrency == 2
    assert config.with_flags(concurrency=5).agents()[0].concurrency is None
