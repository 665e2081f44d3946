"""Steps in processes of their own, alone and under `ebench run`."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, nullcontext
from functools import partial

import psutil
import pytest

import ebench
from ebench.compute.lanes import Lanes
from ebench.errors import InputError, Unfinished
from ebench.fill.database import FillError
from tests.pipeline.project import STARTER


def meet(folder, name, send):
    """Ends only once another step is under way."""
    send(name)
    (folder / name).touch()
    while len([*folder.iterdir()]) < 2:
        time.sleep(0.01)
    return os.getpid()


def fail(how, send):
    if how == "input":
        raise FillError(("tables", "shop"), "cannot be filled")
    return os._exit(3) if how == "death" else 1 / 0


def linger(file, send):
    try:
        send("begun")
        time.sleep(600)
    finally:
        file.touch()


def test_steps_run_side_by_side_and_send_their_news_and_their_errors(tmp_path):
    news = []
    with closing(Lanes(2, nullcontext)) as lanes:
        started = [lanes.submit(partial(meet, tmp_path, name), news.append) for name in "abc"]
        processes = {each.result() for each in started}
        for how, error, words in (
            ("input", InputError, "cannot be filled"),
            ("bug", RuntimeError, "(?s)in fail.*ZeroDivisionError"),
            ("death", Unfinished, "ended with status 3"),
        ):
            with pytest.raises(error, match=words):
                lanes.submit(partial(fail, how), print).result()
    assert sorted(news) == [*"abc"] and len(processes - {os.getpid()}) == 2
    assert not any(map(psutil.pid_exists, processes))


def test_closing_interrupts_a_step_and_starts_no_other(tmp_path):
    begun = threading.Event()
    with closing(Lanes(1, nullcontext)) as lanes:
        for name in "ab":
            lanes.submit(partial(linger, tmp_path / name), lambda _: begun.set())
        assert begun.wait(120)
    assert [file.name for file in tmp_path.iterdir()] == ["a"]


@pytest.mark.slow
def test_a_run_in_lanes_leaves_no_process_after_ctrl_c_or_a_kill_and_then_goes_on(tmp_path):
    def start():
        command = [sys.executable, "-m", "ebench", "run", "--model", "baseline/reference"]
        return subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    config = {"domains": ["a.yaml", "b.yaml", "c.yaml"], "tasks": 3, "compute": {"processes": 2}}
    (tmp_path / "benchmark.yaml").write_text(json.dumps(config))
    for name in "abc":
        (tmp_path / f"{name}.yaml").write_text(STARTER.replace("rows: 240", f"rows: {150 + ord(name)}"))
    for stop, code in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        with start() as run:
            assert next(line for line in run.stdout if ": built" in line or "trials run" in line)
            children = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(stop)
            printed = run.stdout.read()  # until the last process that could write has ended
        assert run.returncode == code and "Traceback" not in printed, printed
        _, alive = psutil.wait_procs(children, timeout=1)
        assert len(children) >= 2 and all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    with start() as run:
        printed = run.stdout.read()
    assert run.returncode == 0 and "Report: " in printed, printed
    assert list(ebench.trials(tmp_path / "ebench-out").outcome) == ["passed"] * 3 * 3 * 3
