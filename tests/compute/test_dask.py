"""`ebench run` on a real scheduler with two worker processes."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from itertools import pairwise

import pytest
from distributed import Client

import ebench
from ebench.store import Folder
from ebench.store.series import Series
from tests.agents.servers import call, says, server

__all__ = ["server"]
pytestmark = pytest.mark.slow
DIME_A_REPLY = {"input": 0, "output": 2000}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Cluster:
    def __init__(self, root, stack):
        self.root, self._stack, port = root, stack, free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self._start("scheduler", "--port", str(port), "--dashboard-address", "127.0.0.1:0")
        self.workers = [self.add_worker() for _ in range(2)]
        self.client = stack.enter_context(Client(self.address, timeout=120))
        self.client.wait_for_workers(2, timeout=120)

    def add_worker(self):
        return self._start(
            "worker", self.address, "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"
        )

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        process = self._stack.enter_context(
            subprocess.Popen(command, cwd=self.root, stderr=subprocess.DEVNULL)
        )
        self._stack.callback(process.kill)
        return process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    def watch_files():
        sys.opened = []
        sys.addaudithook(
            lambda event, given: event in ("open", "sqlite3.connect") and sys.opened.append(str(given[0]))
        )

    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("elsewhere"), stack)
        cluster.client.run(watch_files)
        yield cluster


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("project")


def run(project, out, **config):
    (project / "benchmark.yaml").write_text(json.dumps({"domains": ["starter"], "tasks": 8} | config))
    done = subprocess.run(
        [sys.executable, "-m", "ebench", "run", "--out", out],
        cwd=project,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout + done.stderr


def attempts(out, columns):
    found = (
        row | {"agent": s.subject.agent} for s in Series.stored(Folder(out)) for row in s.attempts(columns)
    )
    return sorted(json.dumps(row | {"attempt": None}) for row in found)


def model(server, **settings):
    return [{"model": "openai/test", "api_base": server.url, "prices": DIME_A_REPLY, "retries": 0} | settings]


def test_results_equal_a_local_runs_and_workers_never_touch_the_output_folder(cluster, project):
    settings = {"modes": ["tools", "code"], "models": ["baseline/careless"]}
    for out, compute in (("here", {}), ("there", {"scheduler": cluster.address}), ("own", {"workers": 2})):
        code, printed = run(project, out, compute=compute, **settings)
        assert code == 0, printed
        assert ebench.load(project / out, "starter").tasks == ebench.load(project / "here", "starter").tasks
        columns = ["task_id", "trial", "changes", "messages", "calls", "agreement"]
        assert attempts(project / out, columns) == attempts(project / "here", columns) != []
    for opened in cluster.client.run(lambda: sys.opened).values():
        assert any("database.sqlite" in path for path in opened)
        assert not any(str(project) in path for path in opened)


def test_a_rate_limit_and_a_budget_hold_across_workers(cluster, project, server):
    arrivals = []
    server.respond = lambda request: arrivals.append(time.monotonic()) or says("Done.")
    settings = {"compute": {"scheduler": cluster.address}}
    run(project, "there", models=model(server, revision="warm"), **settings)
    arrivals.clear()
    code, printed = run(
        project, "there", models=model(server, requests_per_minute=60), budget=1.04, **settings
    )
    assert code == 1 and "Spent $1.04 of the budget of $1.04 on 12 requests" in printed, printed
    # With a pace of its own, each worker would send one a second.
    assert len(arrivals) == 10 and sum(b - a for a, b in pairwise(arrivals)) > 7


def test_a_budget_stops_a_trial_on_a_worker_at_a_request_and_it_goes_on(cluster, project, server):
    server.respond = lambda request: (
        says(calls=[call("list_my_shelves", {})]) if len(request["messages"]) < 12 else says("Done.")
    )
    settings = {
        "models": model(server),
        "probe": False,
        "trials": 1,
        "compute": {"scheduler": cluster.address},
    }
    assert (run(project, "there", budget=0.25, **settings)[0], len(server.requests)) == (1, 3)
    assert (run(project, "there", budget=10, **settings)[0], len(server.requests)) == (0, 8 * 6)


def test_killing_a_worker_loses_and_doubles_nothing(cluster, project, server):
    tasks, release = ebench.load(project / "there", "starter").tasks, threading.Event()
    waiting = []

    def respond(request):
        task = next(task for task in tasks if task.instruction == request["messages"][1]["content"])
        if len(request["messages"]) == 2:
            return says(calls=[call(c.tool, c.arguments, f"call_{n}") for n, c in enumerate(task.reference)])
        waiting.append(task.id)
        if len(waiting) == 14:  # six trials have ended, and all eight in flight are half done
            time.sleep(1)
            cluster.workers[0].kill()
            release.set()
        if len(waiting) > 6:
            release.wait(120)
        return says("Done.")

    server.respond = respond
    compute = {"scheduler": cluster.address}
    code, printed = run(project, "there", models=model(server), budget=100, probe=False, compute=compute)
    assert code == 0, printed
    [series] = [
        s
        for s in Series.stored(Folder(project / "there"))
        if s.subject.settings.get("api_base") == server.url
    ]
    stored = [(row["task_id"], row["trial"]) for row in series.attempts(["task_id", "trial"])]
    assert sorted(stored) == sorted((task.id, number) for task in tasks for number in (1, 2, 3))
    assert ebench.scores(project / "there").set_index("agent").avg[series.subject.agent] == 1
    repeated = len(waiting) - 24
    assert (
        0 < repeated < 8 and f"on {48 + repeated} requests" in printed
    )  # the dead worker's replies are charged


def test_a_scheduler_that_does_not_answer_is_named(project):
    code, printed = run(project, "none", compute={"scheduler": f"tcp://127.0.0.1:{free_port()}"})
    assert code == 2 and "No Dask scheduler answers at" in printed
