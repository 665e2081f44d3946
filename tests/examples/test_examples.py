"""The examples run as written, against a model that solves every other task."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ebench.tasks.split import split_of
from tests.agents.builds import build, folder
from tests.agents.servers import call, says, server
from tests.cli.test_commands import command

__all__ = ["build", "folder", "server"]
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(build, server, tmp_path):
    def respond(request):
        task = next(task for task in build.tasks if task.instruction == request["messages"][1]["content"])
        if len(request["messages"]) > 2 or task.near_misses:
            return says("Done.")
        return says(
            calls=[call(each.tool, each.arguments, f"call_{n}") for n, each in enumerate(task.reference)]
        )

    def start(*arguments):
        server.respond = respond
        keys = {"OPENAI_API_KEY": "none"}
        environment = os.environ | keys | {"XDG_DATA_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return start


@pytest.mark.slow
def test_the_plain_loop(run, folder, server):
    assert "Mean reward: 0.50" in run(
        EXAMPLES / "plain_loop.py", folder.root, "starter", "openai/test", server.url
    )


def test_episodes_on_many_threads_do_not_mix(build):
    def reward(number):
        task = build.tasks[number % 6]
        with build.episode(task.id) as episode:
            for each in task.reference[: None if number % 5 else -1]:
                assert episode.call(each.tool, each.arguments).ok
            return episode.grade().passed

    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(reward, range(300))) == [bool(number % 5) for number in range(300)]


def test_exported_tasks_hold_what_poses_and_what_solves_them(build, folder, tmp_path):
    def export(*flags):
        assert (
            command("export", "tasks", "--to", str(tmp_path / "t.jsonl"), "--out", str(folder.root), *flags)[
                0
            ]
            == 0
        )
        return [json.loads(line) for line in (tmp_path / "t.jsonl").read_text(encoding="utf-8").splitlines()]

    command("retire", build.tasks[0].id, "--reason", "unfair", "--out", str(folder.root))
    lines = export()
    assert [line["id"] for line in lines] == [task.id for task in build.tasks[1:]]
    for line in lines:
        with build.episode(line["id"]) as episode:
            assert (line["messages"], line["tools"]) == (episode.messages, episode.tools)
            for each in line["reference"]:
                episode.call(each["tool"], each["arguments"])
            assert [change.after for change in episode.changes()] == [
                change["after"] for change in line["changes"]
            ]
    assert (export("--split", "train"), export("--split", "test")) == (lines, [])


def test_a_shape_is_on_one_side_for_good():
    held_out = [number for number in range(1000) if split_of(f"shape {number}") == "test"]
    assert held_out[:4] == [5, 6, 11, 16] and 170 < len(held_out) < 230
