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
from ebench.models import client
from tests.agents.servers import Server, call, fails, says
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


def test_scores_are_those_of_a_clean_run_when_a_third_of_requests_fail(run, server, folder, build):
    def answer(request):
        messages = request["messages"]
        task = next(task for task in build.tasks if task.instruction in messages[1]["content"])
        turn = sum(message["role"] == "assistant" for message in messages)
        if turn >= len(task.reference) - build.tasks.index(task) % 2:  # every other task is left unfinished
            return says("Done.")
        return says(calls=[call(task.reference[turn].tool, task.reference[turn].arguments, f"id{turn}")])

    chance = random.Random(0)
    faults = [fails(429, Retry_After=0), fails(500), fails(502), fails(503), says(None, finish="error")]
    failing = iter([fault for _ in range(100) for fault in chance.sample([True, False, False], 3)])
    models = [entry(server, concurrency=1)]
    server.respond = answer
    assert run(models, "--label", "clean", "--trials", "2")[0] == 0
    needed = len(server.requests)
    server.respond = lambda request: chance.choice(faults) if next(failing) else answer(request)
    assert run(models, "--label", "flaky", "--trials", "2")[0] == 0

    assert len(server.requests) - needed == pytest.approx(needed * 3 / 2, abs=1)
    names = ["avg", "pass_at_k", "pass_hat_k", "coverage", "calls", "turns"]
    clean, flaky = ebench.scores(folder.root).sort_values("label")[names].to_dict("records")
    assert (flaky, clean["avg"]) == (clean, 0.5)
