"""The loop and the client, through real LiteLLM."""

import asyncio
import json

import pytest
import tenacity

from ebench.agents import Agent
from ebench.agents.batch import FAULTS_IN_A_ROW, play_all
from ebench.models import client
from ebench.models.usage import Usage
from tests.agents.builds import shelf_task
from tests.agents.servers import HANG, Response, call, fails, says

KEY = "sk-test-0123456789"


@pytest.fixture
def task(starter):
    return shelf_task(starter, 0)


@pytest.fixture
def run(server, starter, task, monkeypatch):
    monkeypatch.setenv("TEST_PROVIDER", KEY)
    monkeypatch.setattr(client, "_backoff", tenacity.wait_none())

    def run(*responses, trials=1, **settings):
        server.script(*responses)
        defaults = {"model": "openai/test", "api_base": server.url, "api_key_env": "TEST_PROVIDER"}
        kept = []
        work = [(task, number + 1) for number in range(trials)]
        asyncio.run(play_all(Agent(**defaults | settings), starter, work, kept.append))
        return kept[0] if trials == 1 else kept

    return run


def solving(task):
    return says(calls=[call(c.tool, c.arguments, f"id{n}") for n, c in enumerate(task.reference)])


def test_parallel_calls_run_in_order_and_solve_the_task(run, server, starter, task):
    trial = run(solving(task), parameters={"temperature": "0.70"}, system_prompt="Be brief.")
    assert task.grade(starter, trial.activity).passed
    assert (trial.stop_reason, trial.turns, trial.calls, trial.failed_calls) == ("finished", 2, 4, 0)
    assert server.requests[0]["temperature"] == 0.7
    assert server.requests[0]["messages"][0]["content"].endswith("\n\nBe brief.")
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"


def test_missing_and_repeated_ids_are_repaired_and_unique_ones_kept(run, server):
    ids = ["kept", None, "call00003", *["same"] * 37]
    trial = run(*[says(calls=[call("list_my_shelves", "", id) for id in ids])] * 2)
    assert (trial.stop_reason, trial.calls, trial.failed_calls) == ("finished", 80, 0)
    sent = [made["id"] for made in server.requests[-1]["messages"][2]["tool_calls"]]
    assert (sent[0], sent[2], sent[3]) == ("kept", "call00003", "same")


@pytest.mark.parametrize(
    "bad",
    [
        call("create_shelf", '{"name": "Cut of'),
        call("create_shelf", '{"name": "A"} junk'),
        call("create_shelf", "[1]"),
        call("create_shelf", '{"\ud83d": 1}'),
        call("shelves.make new", {}),
        call("", {}),
        call("exec_code", {"code": "1"}),
    ],
)
def test_a_malformed_or_invented_call_goes_back_to_the_model(run, starter, task, bad):
    trial = run(says(calls=[bad]), solving(task))
    assert "error" in json.loads(trial.messages[3]["content"])
    assert trial.messages[2]["tool_calls"][0]["function"]["name"] == bad["function"]["name"]
    assert (trial.stop_reason, trial.failed_calls) == ("finished", 1)
    assert task.grade(starter, trial.activity).passed


@pytest.mark.parametrize(
    ("ending", "stop"),
    [
        (says(None), "empty_turn"),
        (says("I was about to", finish="length"), "output_limit"),
        (says(None, refusal="I cannot help."), "refused"),
        (says(None, finish="content_filter"), "refused"),
        (fails(400, "This model's maximum context length is 8192 tokens."), "context_overflow"),
        (fails(400, "the request exceeds the available context size"), "context_overflow"),
        (fails(400, "Input is too long for requested model."), "context_overflow"),
    ],
)
def test_the_models_own_ending_is_graded_on_the_state_reached(run, server, starter, task, ending, stop):
    trial = run(solving(task), ending)
    assert (trial.stop_reason, trial.evaluated, len(server.requests)) == (stop, True, 2)
    assert task.grade(starter, trial.activity).passed


@pytest.mark.parametrize(
    "error", [fails(500, "error parsing tool call: raw='{'"), fails(400, "tool_use_failed")]
)
def test_a_call_that_the_server_cannot_parse_is_the_models_fault(run, starter, task, error):
    trial = run(error, solving(task), retries=0)
    assert (trial.turns, trial.failed_calls, trial.messages[3]["role"]) == (3, 1, "user")
    assert task.grade(starter, trial.activity).passed
    assert run(*[error] * 9, max_turns=2).stop_reason == "turn_limit"


def test_the_last_allowed_turns_calls_still_count(run, starter, task):
    trial = run(solving(task), max_turns=1)
    assert (trial.stop_reason, trial.evaluated) == ("turn_limit", True)
    assert task.grade(starter, trial.activity).passed


def test_transient_faults_are_retried_without_repeating_a_call(run, server, starter, task):
    no_choice = Response(says("x").body | {"choices": []})
    trial = run(fails(500), solving(task), fails(429), fails(503), no_choice, says(None, finish="error"))
    assert (trial.stop_reason, trial.turns, trial.calls, len(server.requests)) == ("finished", 2, 4, 7)
    assert task.grade(starter, trial.activity).passed


def test_the_providers_retry_after_is_a_floor_under_a_growing_wait(run, monkeypatch):
    waits, wait = [], client._wait
    monkeypatch.setattr(client, "_backoff", tenacity.wait_exponential())
    monkeypatch.setattr(client, "_wait", lambda state: waits.append(wait(state)) or 0)
    run(fails(429, Retry_After=17), fails(429, Retry_After="soon"), *[fails(429, Retry_After=1)] * 3)
    assert waits == [17, 2, 4, 8, 16]


@pytest.mark.parametrize(
    ("responses", "requests"),
    [([fails(500)] * 9, 3), ([fails(400, "Unsupported value: temperature")], 1)],
)
def test_a_providers_fault_is_not_evaluated(run, server, responses, requests):
    trial = run(*responses, retries=2)
    assert (trial.stop_reason, trial.evaluated, len(server.requests)) == ("provider_fault", False, requests)


def test_a_hang_times_out(run):
    assert run(HANG, timeout=0.2, retries=0).stop_reason == "provider_fault"


@pytest.mark.parametrize(
    "refusal",
    [fails(401, f"Incorrect API key: {KEY}"), fails(404, "No such model"), fails(429, "insufficient_quota")],
)
def test_a_wrong_key_or_model_stops_the_agent_at_once_and_stores_no_key(run, server, refusal):
    trials = run(refusal, trials=3)
    assert [trial.stop_reason for trial in trials] == ["provider_fault", "not_started", "not_started"]
    assert len(server.requests) == 1
    assert KEY not in repr(trials)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"api_key_env": "UNSET_VARIABLE"}, "UNSET_VARIABLE is not set"),
        ({"model": "nobody/nothing"}, "provider/model"),
        ({"model": "anthropic/claude-sonnet-4-5", "api_key_env": None}, "Check the key"),
        ({"model": "openai/gpt-4o", "parameters": {"reasoning_effort": "low"}}, "parameters"),
    ],
)
def test_unusable_settings_stop_the_agent_before_any_request(run, server, monkeypatch, settings, advice):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
    trials = run(trials=2, **settings)
    assert trials[1].stop_reason == "not_started"
    assert advice in trials[1].error
    assert not server.requests


def test_a_provider_that_is_down_is_given_up_on(run, server):
    trials = run(*[fails(502)] * 20, trials=20, retries=0)
    assert len(server.requests) == FAULTS_IN_A_ROW
    assert [trial.evaluated for trial in trials] == [False] * 20


def test_cached_tokens_count_once_and_at_their_own_price(run):
    trial = run(prices={"input": 2, "cached": 0.5, "output": 10})
    assert trial.usage == (Usage(600, 400, 50, pytest.approx(0.0019)),)


def test_a_known_model_is_priced_by_litellm(run):
    assert run(model="openai/gpt-4o").usage[0].cost == pytest.approx((600 * 2.5 + 400 * 1.25 + 50 * 10) / 1e6)


def test_unknown_prices_and_counts_stay_unknown(run):
    assert run().usage == (Usage(600, 400, 50, None),)
    assert run(says("Done.", usage=None), prices={"input": 1, "output": 1}).usage == (Usage(),)


def test_a_local_server_needs_no_key(run, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    assert run(api_key_env=None).stop_reason == "finished"


def test_reasoning_is_sent_back(run, server):
    run(says(calls=[call("list_my_shelves", {})], reasoning_content="Look first."))
    assert server.requests[1]["messages"][2]["reasoning_content"] == "Look first."
