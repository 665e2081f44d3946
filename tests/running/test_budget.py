import subprocess
import sys

import pytest

from ebench.agents import Agent
from ebench.models.budget import known_prices
from ebench.running.planning import pending
from ebench.running.rollouts import roll_out
from ebench.scoring.verdicts import read_trials
from ebench.store.ledger import Ledger
from ebench.store.plans import Plan
from ebench.store.series import Series
from tests.agents.servers import call, fails, says
from tests.running.project import PRICES


def paid(server, **settings):
    return Agent(model="openai/test", api_base=server.url, retries=0, **{"prices": PRICES} | settings)


def play(folder, build, agent, ledger, concurrency=1):
    series = Series.of(folder, build.fingerprint, agent)
    work = pending(series, build, Plan(trials=1))
    return roll_out(series, build, agent, work, concurrency, budget=ledger)


def test_one_budget_covers_a_whole_command_and_the_next_command_goes_on(project, server):
    modes = ("--mode", "tools", "--mode", "code", "--limit", 2)
    code, printed = project.run(*modes, "--budget", 0.3)
    assert (code, project.outcomes()) == (1, {"failed": 3, "not_evaluated": 1})
    assert "(tools): reusing 0 trials, 2 to run (first run)" in printed
    assert "Spent $0.30 of the budget of $0.30 on 3 requests." in printed
    code, printed = project.run(*modes, "--budget", 0.3)
    assert (code, project.outcomes(), len(server.requests)) == (0, {"failed": 4}, 4)
    assert "reusing 1 trials, 1 to run (not evaluated last time)" in printed


def test_trials_in_flight_do_not_multiply_the_overshoot(folder, build, server):
    assert "is spent" in play(folder, build, paid(server), Ledger(folder, "key", 0.25), concurrency=8)
    assert len(server.requests) == 3


def test_each_request_is_charged_as_it_is_paid_though_its_trial_breaks(folder, build, server):
    ledger, seen = Ledger(folder, "key", 0.25), []
    replies = iter([says(calls=[call("list_my_shelves", {})])] * 2 + [fails(500)])
    server.respond = lambda request: seen.append(ledger.read().spent) or next(replies)
    play(folder, build, paid(server), ledger)
    assert seen[:3] == pytest.approx([0, 0.1, 0.2])


def test_a_reply_of_unknown_usage_is_not_free(folder, build, server):
    server.respond = lambda request: says("Done.", usage=None)
    ledger = Ledger(folder, "key", 0.001)
    play(folder, build, paid(server), ledger)
    assert (len(server.requests), ledger.read().guessed) == (1, 1)


@pytest.mark.parametrize("budget", ["-1", "nan"])
def test_a_budget_must_be_an_amount(project, budget):
    code, printed = project.run("--budget", budget)
    assert (code, "budget" in printed) == (2, True)


def test_a_budget_is_refused_for_a_model_without_prices(project, server):
    project.configure(prices=None)
    code, printed = project.run("--budget", 5)
    assert (code, server.requests, project.files()) == (2, [], {})
    assert "openai/test has no known prices" in printed


def test_listed_prices_are_found_and_a_listed_zero_is_unknown():
    assert known_prices(Agent(model="openai/gpt-4o")) == known_prices(Agent(model="gpt-4o")) is not None
    assert known_prices(Agent(model="ollama/llama3")) is None


def test_paid_launches_outside_the_command_line_need_a_budget_and_share_it_by_key(
    materialize, folder, server
):
    assert not materialize(paid(server), limit=1).success
    assert server.requests == []
    for label in ("a", "b"):
        assert materialize(paid(server), limit=1, trials=2, label=label, budget=0.3, budget_key="k").success
    assert read_trials(folder).outcome.value_counts().to_dict() == {"failed": 3, "not_evaluated": 1}


def test_the_runs_of_a_backfill_share_a_budget(folder, server):
    import dagster as dg

    from ebench.assets.spending import open_budget

    @dg.asset
    def spender(context: dg.AssetExecutionContext):
        ledger = open_budget(context, folder, paid(server), 5, None)
        ledger.charge(1)
        return ledger.left()

    launches = [{"dagster/backfill": "one"}, {"dagster/backfill": "one"}, {}, {}]
    assert [dg.materialize([spender], tags=tags).output_for_node("spender") for tags in launches] == [
        4,
        3,
        4,
        4,
    ]


def test_processes_that_charge_at_once_lose_no_charge(folder):
    script = (
        "import sys; from ebench.store import Folder; from ebench.store.ledger import Ledger\n"
        "ledger = Ledger(Folder(sys.argv[1]), 'key', 1); print(flush=True); input()\n"
        "for _ in range(50): ledger.charge(0.01)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    children = [subprocess.Popen([sys.executable, "-c", script, folder.root], **pipes) for _ in range(2)]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.write(b"\n")
        child.stdin.flush()
    for child in children:
        child.communicate()
    assert Ledger(folder, "key", 1).left() == 0
