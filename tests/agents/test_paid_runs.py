"""`ebench run` against providers that misbehave."""

import json
import random
import threading
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
import tenacity

import ebench
from ebench.models import client, destinations
from ebench.models.budget import dollars
from tests.agents.servers import LONG_NUMBER, Server, call, fails, says
from tests.cli.test_commands import command

KEY = "sk-never-0123456789"
PRICES = {"input": 2, "cached": 0.5, "output": 10}


@pytest.fixture
def run(folder, build, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "_backoff", tenacity.wait_none())

    def run(models, *flags):
        with chdir(tmp_path):
            Path("benchmark.yaml").write_text(json.dumps({"models": models}))
            return command("run", "--build", build.id, "--out", str(folder.root), *flags)

    return run


def entry(server, model="openai/test", **settings):
    return {"model": model, "api_base": server.url, "prices": PRICES, **settings}


def test_a_refused_key_stops_one_model_and_reaches_no_file_or_log(
    run, server, folder, tmp_path, monkeypatch, capfd, caplog
):
    monkeypatch.setenv("REFUSED", "")  # so that what .env sets is undone afterwards
    monkeypatch.delenv("REFUSED")
    (tmp_path / ".env").write_text(f"REFUSED={KEY}\n")
    monkeypatch.setenv("GEMINI_API_KEY", f"{KEY}-gemini")
    monkeypatch.setattr(
        destinations, "is_loopback", lambda host: False
    )  # the servers stand for foreign hosts
    with Server() as refusing:
        refusing.probed = fails(401, f"Incorrect API key provided: {KEY}")
        server.respond = lambda request: fails(500, f"Upstream failed for {KEY}-gemini")
        models = [
            entry(refusing, "openai/refused", api_key_env="REFUSED"),
            entry(server, "gemini/gemini-2.5-pro", retries=1),
            "baseline/reference",
        ]
        code, printed = run(models, "--limit", "1")
    stops = [line for line in printed.splitlines() if "openai/refused" in line and "stopped" in line]
    assert (code, len(stops), len(refusing.probes), refusing.requests) == (1, 1, 1, [])
    assert "Check the key in REFUSED" in stops[0]
    assert printed.index("the key in REFUSED will be sent to 127.0.0.1") < printed.index(stops[0])
    assert ebench.scores(folder.root).set_index("model").avg.dropna().to_dict() == {"baseline/reference": 1}

    files = [file for file in folder.root.rglob("*") if file.is_file()]
    stored = {file: file.read_bytes() for file in files}
    stored |= {f: pd.read_parquet(f).to_json().encode() for f in files if f.suffix == ".parquet"}
    assert not [file for file, content in stored.items() if KEY.encode() in content]
    assert KEY not in printed + caplog.text + "".join(capfd.readouterr())
    # The search does reach the places that keep the provider's words.
    assert any("dagster" in f.parts and b"provided: $REFUSED" in content for f, content in stored.items())
    assert any(f.suffix == ".parquet" and b"Upstream failed for" in content for f, content in stored.items())


def test_a_server_without_tool_calls_gets_no_score_unless_the_probe_is_skipped(run, server, folder):
    server.probed = says("Certainly!")
    server.models = [{"id": "test", "max_model_len": 300}]
    code, printed = run([entry(server)], "--limit", "1")
    assert (code, server.requests, set(ebench.trials(folder.root).outcome)) == (1, [], {"not_evaluated"})
    assert ebench.scores(folder.root).avg.isna().all()
    assert printed.index("300 tokens is too small") < printed.index("--no-probe")

    assert run([entry(server)], "--limit", "1", "--no-probe")[0] == 0
    score = ebench.scores(folder.root).iloc[0]
    assert (len(server.probes), len(server.requests), score.avg) == (3, 3, 0)
    assert score.cost == pytest.approx((3 + 3) * 0.0019)


@pytest.mark.slow
def test_a_models_own_concurrency_replaces_the_configs(run, server):
    together, over = threading.Barrier(9, timeout=60), []

    def respond(request):
        try:
            together.wait()
        except threading.BrokenBarrierError:
            over.append(request)
        return says("Done.")

    server.respond = respond
    assert run([entry(server, concurrency=9)], "--limit", "3")[0] == 0
    assert (len(server.requests), over) == (9, [])


def test_a_run_through_every_fault_scores_as_a_clean_one_and_costs_what_was_billed(
    run, server, folder, build, monkeypatch
):
    def answer(request):
        messages = request["messages"]
        task = next(task for task in build.tasks if task.instruction in messages[1]["content"])
        turn = sum("error" not in message["content"] for message in messages if message["role"] == "tool")
        if turn >= len(task.reference) - build.tasks.index(task) % 2:  # every other task is left unfinished
            return says("Done.")
        return says(calls=[call(task.reference[turn].tool, task.reference[turn].arguments, f"id{turn}")])

    wrong = call("create_shelf", {"name": "Pi"}, "wrong")  # if it ran, its trial would fail
    providers = [
        *(
            says(calls=[wrong], finish=reason)
            for reason in ("abort", "error", "insufficient_system_resource")
        ),
        fails(429, Retry_After=1),
        fails(500),
        fails(503),
    ]
    models_own = [
        says(calls=[wrong], finish="length"),
        says(calls=[call("create_shelf", {"name": LONG_NUMBER})]),
        fails(500, "XML syntax error on line 8: element <function> closed by </parameter>"),
        fails(500, "Failed to parse tool call arguments as JSON"),
        fails(424, "Model produced invalid sequence as part of ToolUse."),
    ]
    chance = random.Random(0)
    faults = chance.sample((providers + models_own) * 2, 22)
    # First a trial runs out of retries. Near the end moderation stops an unfinished one, and then credit runs out.
    script = [*providers[:3], *(step for fault in faults for step in (fault, None))]
    endings = {
        "Pile 3": fails(403, "This model requires moderation on OpenAI. Your input was flagged."),
        "Pile 5": fails(429, "See your plan.", "insufficient_quota"),
    }

    def faulty(request):
        if script:
            return script.pop(0) or answer(request)
        name = next((name for name in endings if name in request["messages"][1]["content"]), None)
        return endings.pop(name) if name else answer(request)

    monkeypatch.setattr(client, "_wait", tenacity.wait_none())
    models, flags = [entry(server, concurrency=1, retries=2)], ("--trials", "2", "--budget", "10")
    server.respond = answer
    assert run(models, "--label", "clean", *flags)[0] == 0
    server.respond, server.billed = faulty, []
    code, printed = run(models, "--label", "faulty", *flags)
    assert (code, script, endings) == (1, [], {})
    assert "out of credit" in printed and "cut off at the output limit: 2" in printed
    assert f"{dollars(billed(server))} of" in printed
    assert run(models, "--label", "faulty", *flags)[0] == 0

    scores = ebench.scores(folder.root).set_index("label")
    clean, faulted = scores.loc[["clean", "faulty"], ["avg", "pass_at_k", "pass_hat_k", "coverage"]].to_dict(
        "records"
    )
    assert (faulted, clean["avg"]) == (clean, 0.5)
    assert scores.cost["faulty"] == pytest.approx(billed(server))


def billed(server):
    cached = sum(usage.get("prompt_tokens_details", {}).get("cached_tokens", 0) for usage in server.billed)
    prompt, output = (
        sum(usage[name] for usage in server.billed) for name in ("prompt_tokens", "completion_tokens")
    )
    return ((prompt - cached) * PRICES["input"] + cached * PRICES["cached"] + output * PRICES["output"]) / 1e6
