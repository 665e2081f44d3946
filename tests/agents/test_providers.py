"""Every provider's faults and formats, through real LiteLLM."""

import asyncio
import json

import httpx
import pytest

from ebench.checking import checked_domain
from ebench.configs import domain_source
from ebench.environment import Environment
from ebench.environment.arguments import Argument
from ebench.models import client, pace
from ebench.models.client import Client
from ebench.models.usage import Usage
from tests.agents.providers import ANTHROPIC, GEMINI, HELLO, OPENAI, agent, run, task
from tests.agents.servers import HANG, call, fails, says
from tests.agents.test_client import KEY, solving

__all__ = ["agent", "run", "task"]
every_provider = pytest.mark.parametrize("model", [OPENAI, ANTHROPIC, GEMINI])


@every_provider
@pytest.mark.parametrize("ids", [[f"id{n}" for n in range(40)], [None] * 40, ["same"] * 40])
def test_forty_parallel_calls_are_answered_whatever_their_ids(run, model, ids):
    turn = says(calls=[call("list_my_shelves", {}, id) for id in ids])
    trial = run(model, turn, turn)
    assert (trial.stop_reason, trial.calls, trial.failed_calls) == ("finished", 80, 0)


@every_provider
@pytest.mark.parametrize("bad", [call("create_shelf", '{"name": "Cut of'), call("shelves.make new", {})])
def test_a_model_recovers_from_a_malformed_or_invented_call(run, starter, task, model, bad):
    trial = run(model, says(calls=[bad]), solving(task))
    assert (trial.stop_reason, trial.failed_calls) == ("finished", 1)
    assert task.grade(starter, trial.activity).passed
    assert all(usage.cost for usage in trial.usage)


@every_provider
@pytest.mark.parametrize(
    ("ending", "stop"),
    [
        (says(None), "empty_turn"),
        (says(None, finish="content_filter"), "refused"),
        (says("I was", finish="length"), "output_limit"),
    ],
)
def test_an_empty_refused_or_cut_turn_is_graded(run, task, model, ending, stop):
    trial = run(model, solving(task), ending)
    assert (trial.stop_reason, trial.evaluated, trial.turns) == (stop, True, 2)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (OPENAI, "Your input exceeds the context window of this model."),
        (ANTHROPIC, "prompt is too long: 200403 tokens > 200000 maximum"),
        (ANTHROPIC, "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000"),
        (GEMINI, "The input token count (1200403) exceeds the maximum number of tokens allowed (1048576)."),
    ],
)
def test_overflow_is_graded_in_each_providers_words(run, model, words):
    assert run(model, fails(400, words)).stop_reason == "context_overflow"


@pytest.mark.parametrize("model", [ANTHROPIC, GEMINI])
def test_every_signature_is_sent_back(run, server, task, model):
    look = says("First a look.", calls=[call("list_my_shelves", {})])
    trial = run(model, look, solving(task), parameters={"reasoning_effort": "low"})
    sent = json.dumps(server.requests[-1])
    assert (trial.stop_reason, sum(signature in sent for signature in server.signatures)) == ("finished", 2)


@every_provider
def test_rate_limits_and_server_errors_are_retried_after_the_advised_wait(run, monkeypatch, model):
    waits, wait = [], client._wait
    monkeypatch.setattr(client, "_wait", lambda state: waits.append(wait(state)) or 0)
    trial = run(model, fails(429, Retry_After=17), fails(500), fails(503), fails(529))
    assert (trial.stop_reason, waits) == ("finished", [17, 0, 0, 0])


@every_provider
def test_a_hang_is_tried_again_and_never_graded(run, server, model):
    trial = run(model, HANG, HANG, timeout=0.2, retries=1)
    assert (trial.stop_reason, trial.evaluated) == ("provider_fault", False)


def test_a_reply_that_gemini_breaks_off_is_no_refusal(run):
    assert run(GEMINI, says(None, finish="error")).stop_reason == "finished"


@every_provider
@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        (fails(401, f"Incorrect key:\n{KEY}"), "Check the key in TEST_PROVIDER"),
        (fails(400, f"API key not valid: {KEY}"), "Check the key in TEST_PROVIDER"),
        (fails(404, "No such thing"), "The model is unknown"),
        (fails(400, "invalid model ID"), "The model is unknown"),
    ],
)
def test_a_wrong_key_or_model_gives_one_line_and_no_retry(run, server, model, refusal, advice):
    error = run(model, refusal).error
    assert advice in error
    assert not any(text in error for text in (KEY, "\n", "litellm"))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("key", "echo"), [("abc12", "abc12"), ("abc/def+ghi", "abc%2Fdef%2Bghi"), ("abcd\nefgh", "efgh")]
)
def test_a_short_escaped_or_broken_key_is_not_kept(run, monkeypatch, key, echo):
    monkeypatch.setenv("TEST_PROVIDER", key)
    error = run(OPENAI, fails(401, f"Bad key {echo}.")).error
    assert "TEST_PROVIDER" in error and echo not in error


@every_provider
def test_cached_tokens_count_once(run, model):
    trial = run(model, prices={"input": 2, "cached": 0.5, "output": 10})
    assert trial.usage == (Usage(600, 400, 50, pytest.approx(0.0019)),)


def test_claude_is_asked_to_cache_the_prompt_the_last_request_and_this_one(run, server):
    turn = says(calls=[call("list_my_shelves", {}, None)] * 40)
    run(ANTHROPIC, turn, turn, turn)
    request = server.requests[-1]
    marked = [n for n, message in enumerate(request["messages"]) if "cache_control" in message["content"][-1]]
    assert ("cache_control" in request["system"][-1], marked) == (True, [4, 6])


@pytest.mark.parametrize(
    ("prices", "write_price"),
    [
        (None, 3.75),
        ({"input": 3, "cached": 0.3, "output": 15}, 3.75),
        ({"input": 3, "cached": 0.3, "cache_write": 6, "output": 15}, 6),
    ],
)
def test_a_write_to_the_cache_has_its_own_price(run, prices, write_price):
    details = {"cached_tokens": 400, "cache_write_tokens": 500}
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": details}
    cost = (100 * 3 + 500 * write_price + 400 * 0.3 + 50 * 15) / 1e6
    trial = run(ANTHROPIC, says("Done.", usage=usage), prices=prices)
    assert trial.usage == (Usage(600, 400, 50, pytest.approx(cost)),)


@every_provider
def test_a_client_needs_no_tools(agent, server, model):
    assert asyncio.run(Client(agent(model)).reply(HELLO)).message["content"] == "Done."
    assert "tools" not in server.requests[0]


@pytest.mark.parametrize("domain", ["starter", "music", "moba", "meeting"])
def test_every_provider_takes_a_bundled_domains_tools(agent, server, starter, task, tmp_path, domain):
    environment = Environment(checked_domain(domain_source(domain)), tmp_path / "unread.sqlite")
    with task.episode(starter, "code") as episode:
        tools = [*(tool.schema() for tool in environment.tools.values()), episode.tools[-1]]
    for model in (OPENAI, ANTHROPIC, GEMINI):
        assert asyncio.run(Client(agent(model)).reply(HELLO, tools)).stop == "finished"
        assert all(tool["function"]["name"] in json.dumps(server.requests[-1]) for tool in tools)


def _schema(inner):
    return {"type": "object", "properties": {"a": inner}}


_USE = {"type": "tool_use", "id": "a", "name": "f", "input": {}}
_ANSWER = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a"}]}


@pytest.mark.parametrize(
    ("path", "body", "objection"),
    [
        ("chat/completions", {"tools": [{"function": {"name": "f", "parameters": {"anyOf": []}}}]}, "union"),
        (
            "chat/completions",
            {"tools": [{"function": {"name": "f", "parameters": _schema({"type": "array"})}}]},
            "items",
        ),
        ("messages", {"messages": [{"role": "assistant", "content": [_USE]}]}, "tool_result"),
        ("messages", {"messages": [{"role": "assistant", "content": [_USE]}, _ANSWER] * 2}, "unique"),
        (
            "messages",
            {
                "thinking": {"type": "enabled"},
                "messages": [{"role": "assistant", "content": [_USE]}, _ANSWER],
            },
            "thinking",
        ),
        ("m:generateContent", {"contents": [{"parts": [{"functionCall": {"name": "f"}}]}]}, "signature"),
        (
            "m:generateContent",
            {"tools": [{"functionDeclarations": [{"name": "f", "parameters": _schema({"enum": [""]})}]}]},
            "enum",
        ),
    ],
)
def test_the_servers_do_refuse(server, path, body, objection):
    response = httpx.post(f"{server.url}/{path}", json={"max_tokens": 1} | body)
    assert (response.status_code, objection in response.text) == (400, True)


def test_a_rate_limit_spaces_requests_and_saves_up_no_burst(monkeypatch):
    clock = iter([100, 100, 100, 101, 500, 500])
    monkeypatch.setattr(pace, "monotonic", lambda: next(clock))
    limit = pace.Pace(30)
    assert [limit.reserve() for _ in range(6)] == [0, 2, 4, 5, 0, 2]


def test_retries_count_against_the_rate_limit(run, monkeypatch):
    delays, reserve = [], pace.Pace.reserve
    monkeypatch.setattr(pace, "monotonic", lambda: 100)
    monkeypatch.setattr(pace.Pace, "reserve", lambda limit: delays.append(reserve(limit)))
    run(OPENAI, fails(500), fails(429), requests_per_minute=6)
    assert delays == [0, 10, 20]


@pytest.mark.parametrize(("kind", "values"), [("text", ("", "open")), ("integer", (1, 2))])
def test_choices_that_gemini_refuses_as_an_enum_still_reach_the_model(agent, server, kind, values):
    function = {"name": "f", "parameters": _schema(Argument("a", kind, values=values).schema())}
    asyncio.run(Client(agent(GEMINI)).reply(HELLO, [{"type": "function", "function": function}]))
    assert "One of: " in json.dumps(server.requests[0]["tools"])


def test_an_empty_list_of_marks_turns_caching_off(run, server):
    assert run(ANTHROPIC, parameters={"cache_control_injection_points": []}).stop_reason == "finished"
    assert "cache_control" not in json.dumps(server.requests)
