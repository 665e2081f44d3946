"""`ebench build` with models in it."""

import json
import shutil
from pathlib import Path

import pytest

import ebench
from tests.agents.servers import fails, says
from tests.authoring.actors import good_author, role_of
from tests.cli.test_commands import command

pytestmark = pytest.mark.slow

DIME_A_REPLY = {"input": 0, "output": 2000}


@pytest.fixture
def build(troupe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*flags, tasks=3, **roles):
        Path("benchmark.yaml").write_text(
            json.dumps({"domains": ["starter"], "tasks": tasks, "roles": roles})
        )
        return command("build", *flags)

    return run


def instructions(out="ebench-out"):
    return [task.instruction for task in ebench.load(out, "starter").tasks]


def test_an_author_builds_by_flag_and_the_build_replays_offline(build, troupe):
    flags = ["--author", "openai/test", "--api-base", troupe.server.url]
    code, printed = build(*flags)
    assert code == 0, printed
    assert "validator openai/test: requests 12, tokens 12,600, cost unknown" in printed
    assert len(troupe.server.probes) == 2  # one in each stage
    task = ebench.load("ebench-out", "starter").tasks[0]
    assert "author: openai/test" in command("tasks", task.id)[1]

    sent = len(troupe.server.requests)
    code, printed = build(*flags, "--offline", "--out", "again")
    assert code == 1 and "no stored reply" in printed and "Traceback" not in printed
    shutil.copytree("ebench-out/replies", "again/replies")
    assert build(*flags, "--offline", "--out", "again")[0] == 0
    assert instructions("again") == instructions() and len(troupe.server.requests) == sent


def test_an_interrupted_build_and_a_larger_one_pay_for_nothing_twice(build, troupe):
    answered = []

    def respond(request):
        if len(answered) == 5 and broken:
            return fails(503)
        answered.append(json.dumps([request, role_of(request)]))
        return troupe.scripts[role_of(request)](request)

    troupe.server.respond, broken = respond, True
    roles = {"author": troupe.model(concurrency=1), "validators": {"models": [troupe.model("judge")]}}
    code, printed = build(**roles)
    assert code == 1 and "Every reply so far is stored" in printed
    broken = False
    assert build(**roles)[0] == 0
    first = instructions()
    assert build(tasks=4, **roles)[0] == 0
    assert instructions()[:3] == first and len(set(answered)) == len(answered)


def test_an_author_of_garbage_ends_the_build_with_a_clear_message(build, troupe):
    troupe.scripts["author"] = lambda request: says("Lorem ipsum.")
    code, printed = build("--budget", "5", tasks=120, author=troupe.model(prices=DIME_A_REPLY))
    assert code == 1 and "wrote no acceptable task in 8 conversations in a row" in printed
    assert "the author submitted nothing" in printed and "Spent $1.64 of the budget of $5.00" in printed
    assert command("tasks", "--rejected")[1].count("well_formed") == 8


def test_the_budget_is_not_exceeded(build, troupe):
    troupe.scripts["author"] = lambda request: says("Lorem ipsum.")
    code, printed = build(
        "--budget", "0.55", "--no-probe", tasks=120, author=troupe.model(prices=DIME_A_REPLY)
    )
    assert code == 1 and "The budget of $0.55 is spent" in printed and len(troupe.server.requests) == 5


def test_a_dry_run_calls_no_role(build, troupe):
    build("--offline", author=troupe.model())
    assert command("run", "--dry-run")[0] == 1 and not troupe.server.requests + troupe.server.probes


def test_a_users_prompt_replaces_the_bundled_one_and_makes_a_new_build(build, troupe):
    roles = {"author": troupe.model(), "prompts": "prompts"}
    assert command("init", "--prompts")[0] == 0 and build(tasks=1, **roles)[0] == 0
    Path("prompts/author.md").write_text("Mine, for $5: $product", encoding="utf-16")
    troupe.scripts["author"] = lambda r: good_author(r) if "Mine, for $5: Dog-Ear" in str(r) else says("No.")
    assert "starter: built" in build(tasks=1, **roles)[1]
    Path("prompts/author.md").write_text("$prodcut")
    code, printed = command("check", "benchmark.yaml")
    assert code == 2 and 'Did you mean "product"?' in printed


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"author": "baseline/idle"}, "which is a script"),
        ({"author": "openai/a", "validators": {"quorum": 4}}, "quorum of 4, but only 3"),
        ({"validators": {"composed": True}}, "name none"),
        ({"filler": {"model": "openai/a", "writes": {"starter": ["boks"]}}}, 'Did you mean "books"?'),
        ({"author": "openai/a", "prompts": "nowhere"}, "is not a folder"),
    ],
)
def test_bad_roles_are_refused_before_anything_is_built(build, roles, message):
    code, printed = build(**roles)
    assert code == 2 and message in printed and not Path("ebench-out/stages").exists()
