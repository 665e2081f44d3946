import asyncio
import errno
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ebench.compute.signals import run_interruptibly
from ebench.scoring.frames import read_scores
from ebench.store import files
from ebench.store.series import Series
from tests.agents.servers import HANG, call, says


def test_a_full_disk_ends_the_run_with_advice_and_keeps_finished_trials(project, server, monkeypatch):
    sync = files._sync

    def filling(path):
        if len(server.requests) > 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(path)

    with monkeypatch.context() as patch:
        patch.setattr(files, "_sync", filling)
        code, printed = project.run("--concurrency", 1, "--mode", "tools", "--mode", "code")
    assert (code, project.outcomes(), len(server.requests)) == (1, {"failed": 2}, 3)
    assert "the disk is full" in printed
    code, printed = project.run()
    assert (code, project.outcomes(), len(server.requests)) == (0, {"failed": 6}, 6)  # the third was kept
    assert "reusing 2 trials, 4 to run (left unfinished)" in printed


def test_ctrl_c_keeps_finished_trials(project, server):
    def respond(request):
        if len(server.requests) == 3:
            os.kill(os.getpid(), signal.SIGINT)
            return HANG
        return says("Done.")

    server.respond = respond
    code, printed = project.run("--concurrency", 1)
    assert (code, project.outcomes()) == (130, {"failed": 2})
    assert "Interrupted. Finished trials are kept" in printed
    assert (project.run()[0], project.outcomes(), len(server.requests)) == (0, {"failed": 6}, 7)


def test_a_signal_that_lands_in_a_callback_still_stops_the_work():
    class Stopped(BaseException):
        pass

    def handler(*_):
        raise Stopped

    async def work():
        asyncio.get_running_loop().call_soon(signal.raise_signal, signal.SIGTERM)
        await asyncio.sleep(5)
        pytest.fail("The work went on.")

    previous = signal.signal(signal.SIGTERM, handler)
    try:
        with pytest.raises(Stopped):
            run_interruptibly(work())
    finally:
        signal.signal(signal.SIGTERM, previous)


def pile(request):
    return int(re.search(r"Pile (\d+)", json.dumps(request["messages"][1]))[1])


def opens(request):
    return len(request["messages"]) == 2


def two_turns(request):
    return (
        says(calls=[call("create_shelf", {"name": f"Pile {pile(request)}"})])
        if opens(request)
        else says("Done.")
    )


def finished(project):
    return [
        record
        for series in Series.stored(project.folder)
        for record in series.attempts(["task_id", "trial", "evaluated"])
        if record["evaluated"]
    ]


@pytest.mark.slow
def test_a_run_killed_at_twenty_points_loses_no_trial_and_pays_for_none_twice(project, server):
    trials, chance, reached = 40, random.Random(4), threading.Event()
    line = json.dumps(project.arguments("--trials", trials, "--concurrency", 3))
    ids = [task.id for task in project.build.tasks]
    script = Path(__file__).with_name("launcher.py")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    kept, point = [], 0

    def respond(request):
        if len(server.requests) >= point:
            reached.set()
        # Holding the rest back keeps a late kill from finding the run over.
        return HANG if len(server.requests) > point + 4 else two_turns(request)

    server.respond = respond
    with ThreadPoolExecutor() as pool, subprocess.Popen([sys.executable, script], **pipes) as launcher:
        for kill in range(21):
            last = kill == 20
            point = 10**6 if last else chance.randint(1, 20)
            server.requests.clear()
            reached.clear()
            print(line, file=launcher.stdin, flush=True)
            child = int(launcher.stdout.readline())
            ended = pool.submit(launcher.stdout.readline)
            if not last:
                while not reached.wait(0.1):
                    assert not ended.done(), "The run ended before its kill."
                time.sleep(chance.uniform(0, 0.03))  # into a reply, a tool call or a write
                os.killpg(child, signal.SIGKILL)
            assert int(ended.result()) == (0 if last else -signal.SIGKILL)

            now = finished(project)
            assert all(record in now for record in kept)
            assert len({(record["task_id"], record["trial"]) for record in now}) == len(now)
            # A request does not name its trial, so they are counted by task.
            begun = Counter(ids[pile(request)] for request in server.requests if opens(request))
            had = Counter(record["task_id"] for record in kept)
            assert all(begun[task] <= trials - had[task] for task in ids)
            assert begun.total() - (len(now) - len(kept)) <= (0 if last else 3)
            assert not last or len(kept) > 20
            kept = now
    assert len(kept) == trials * len(ids)
    assert list(read_scores(project.folder).complete) == [True]


@pytest.mark.slow
def test_two_runs_on_one_folder_pay_for_each_trial_once(project, server):
    waiting = threading.Event()
    server.respond = lambda request: waiting.wait(300) and says("Done.")

    def run(_):
        command = [sys.executable, "-m", "ebench", *project.arguments("--trials", 2)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            for line in process.stdout:
                if "waiting for another run" in line:
                    waiting.set()
        return process.returncode

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(run, range(2))) == [0, 0]
    assert (waiting.is_set(), project.outcomes(), len(server.requests)) == (True, {"failed": 12}, 12)
