"""Who gets the blame for each thing that a server may send, and what is charged for it."""

import asyncio

import pytest

from ebench.models.budget import Metered
from ebench.models.client import Client
from ebench.models.protocol import NoReply
from ebench.models.usage import total
from tests.agents.providers import (
    ANTHROPIC,
    BEDROCK,
    GEMINI,
    HELLO,
    OLLAMA,
    OPENAI,
    OPENROUTER,
    PRICES,
    REPLY_COST,
    RESPONSES,
    VLLM,
    agent,
    run,
    task,
)
from tests.agents.servers import DEEP_LIST, LONG_NUMBER, USAGE, Response, call, fails, says
from tests.agents.test_client import solving

__all__ = ["agent", "run", "task"]
HALF = call("create_shelf", {"name": "Pi"}, "half")


def cost(trial):
    return total(usage.cost for usage in trial.usage)


@pytest.mark.parametrize(
    ("model", "broken"),
    [
        (VLLM, says("I", finish="abort")),
        (VLLM, says(calls=[HALF], finish="abort")),
        ("deepseek/test", says("I", finish="insufficient_system_resource")),
        ("deepseek/test", says("I", finish="aborted")),
        ("mistral/test", says("I", finish="error")),
        (OPENROUTER, says("I", finish="error")),
        (GEMINI, says("I", finish="error")),
        (OPENAI, Response(says().body | {"choices": []})),
        (OPENAI, Response(says().body | {"choices": [{"index": 0, "finish_reason": "stop"}]})),
        (OPENROUTER, Response({"error": {"code": 502, "message": "The host went away."}, "usage": USAGE})),
    ],
)
def test_a_reply_that_the_server_breaks_off_is_paid_for_and_retried_but_never_graded(run, model, broken):
    trial = run(model, broken, broken, retries=1, prices=PRICES)
    assert (trial.evaluated, trial.turns, trial.calls, cost(trial)) == (
        False,
        0,
        0,
        pytest.approx(2 * REPLY_COST),
    )
    trial = run(model, broken, retries=1, prices=PRICES)
    assert (trial.stop_reason, trial.turns, cost(trial)) == ("finished", 1, pytest.approx(2 * REPLY_COST))


@pytest.mark.parametrize(
    ("model", "bad"),
    [
        *(
            (model, says(calls=[call("create_shelf", {"name": LONG_NUMBER})]))
            for model in (OPENAI, VLLM, ANTHROPIC, BEDROCK, OLLAMA, RESPONSES)
        ),
        (OPENAI, says(calls=[call("create_shelf", {"name": DEEP_LIST})])),
        (ANTHROPIC, says(calls=[call("create_shelf", f'{{"name": {"[" * 220}{"]" * 220}}}')])),
        (OPENAI, says(calls=[call("multi_tool_use.parallel", {})])),
        (OLLAMA, fails(500, "XML syntax error on line 8: element <function> closed by </parameter>")),
        (OLLAMA, fails(500, "expected element type <function> but have <parameter>")),
        (OPENAI, fails(500, "Failed to parse tool call arguments as JSON: [json.exception.parse_error.101]")),
        (OPENAI, fails(500, "Failed to parse input at pos 184: <tool_call>prompt is too long")),
        ("groq/test", fails(400, "Failed to call a function.", "tool_use_failed")),
        (BEDROCK, fails(424, "Model produced invalid sequence as part of ToolUse.")),
        (BEDROCK, says(finish="malformed_tool_use")),
        (BEDROCK, says(calls=[HALF], finish="malformed_model_output")),
    ],
)
def test_a_call_that_cannot_be_parsed_is_the_models_fault(run, server, starter, task, model, bad):
    trial = run(model, bad, solving(task), prices={"input": 1, "output": 0})
    assert (trial.stop_reason, trial.failed_calls, len(server.requests)) == ("finished", 1, 3)
    assert task.grade(starter, trial.activity).passed
    assert cost(trial) == pytest.approx(len(server.billed) * 0.001)


@pytest.mark.parametrize("model", [OPENAI, ANTHROPIC])
def test_a_reply_that_cannot_be_parsed_is_priced_by_the_table_too(run, model):
    unread, read = run(model, says(calls=[call("create_shelf", {"name": LONG_NUMBER})])).usage
    assert unread.cost == pytest.approx(read.cost)


def test_a_reply_whose_counts_cannot_be_read_is_not_free(run):
    trial = run(ANTHROPIC, says(calls=[call("create_shelf", {"name": DEEP_LIST})]), prices=PRICES)
    assert (trial.stop_reason, trial.failed_calls, cost(trial)) == ("finished", 1, None)


@pytest.mark.parametrize("model", [OPENAI, ANTHROPIC, GEMINI, RESPONSES, BEDROCK, OLLAMA])
def test_no_call_of_a_cut_off_reply_runs_and_the_model_is_told(run, starter, task, model):
    cut = says(calls=[HALF, call("list_my_shelves", {})], finish="length")
    trial = run(model, cut, solving(task), says("I have", finish="length"))
    assert all("cut off" in message["content"] for message in trial.messages[3:5])
    assert (trial.cut_offs, trial.failed_calls, trial.stop_reason) == (2, 2, "output_limit")
    assert task.grade(starter, trial.activity).passed


@pytest.mark.parametrize(
    ("finish", "stop"), [("content_filter", "refused"), ("model_context_window_exceeded", "context_overflow")]
)
def test_no_call_runs_of_a_reply_that_a_filter_or_the_context_ended(run, finish, stop):
    trial = run(ANTHROPIC, says(calls=[HALF], finish=finish), prices=PRICES)
    assert (trial.stop_reason, trial.calls, cost(trial)) == (stop, 0, pytest.approx(REPLY_COST))


@pytest.mark.parametrize(
    ("model", "refusal"),
    [
        *((model, fails(429, "See your plan.", "insufficient_quota")) for model in (OPENAI, RESPONSES, VLLM)),
        ("moonshot/test", fails(429, "Your account is suspended.", "exceeded_current_quota_error")),
        (OPENAI, fails(429, "Insufficient balance or no resource package. Please recharge.", "1113")),
        (OPENROUTER, fails(402)),
    ],
)
def test_spent_credit_stops_at_once(run, server, model, refusal):
    assert ("out of credit" in run(model, refusal).error, len(server.requests)) == (True, 1)


@pytest.mark.parametrize(
    ("model", "fault"),
    [
        (
            OPENAI,
            fails(429, "Allocated quota exceeded, please increase your quota limit.", "insufficient_quota"),
        ),
        (OPENAI, fails(429, "The prompt is too long for your tokens per minute.")),
        (BEDROCK, fails(424, "The system encountered an unexpected error during processing.")),
    ],
)
def test_a_passing_fault_that_looks_like_another_is_retried_at_no_cost(run, model, fault):
    trial = run(model, fault, prices=PRICES)
    assert (trial.stop_reason, trial.failed_calls, cost(trial)) == ("finished", 0, pytest.approx(REPLY_COST))


@pytest.mark.parametrize(
    ("model", "refusal"),
    [
        (
            OPENROUTER,
            fails(403, 'org/test requires moderation on OpenAI. Your input was flagged for "x".', 403),
        ),
        (OPENAI, fails(403, "Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_BIO")),
        (
            OPENAI,
            fails(400, "Invalid prompt: your prompt was flagged as potentially violating our usage policy."),
        ),
    ],
)
def test_moderation_refuses_one_trial_and_not_the_agent(agent, server, model, refusal):
    server.script(refusal)
    speaker = Client(agent(model))
    with pytest.raises(NoReply) as ending:
        asyncio.run(speaker.reply(HELLO))
    assert (ending.value.stop, asyncio.run(speaker.reply(HELLO)).stop) == ("refused", "finished")


def test_any_other_403_is_a_refused_key(run):
    assert "Check the key" in run(OPENROUTER, fails(403, "Key limit exceeded.")).error


def test_each_request_is_charged_at_once_and_a_gate_can_stop_its_retry(agent, server):
    charged, playing = [], agent(OPENAI, prices=PRICES)

    async def gate():
        if len(charged) == 2:
            raise NoReply("not_started", "The budget is spent.")

    server.respond = lambda request: says("I", finish="error")
    speaker = Metered(Client(playing), playing.prices, lambda cost, guessed: charged.append(cost), gate)
    with pytest.raises(NoReply, match="budget") as ending:
        asyncio.run(speaker.reply(HELLO, ()))
    assert (len(server.requests), ending.value.usage.cost) == (2, sum(charged))
